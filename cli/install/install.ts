import { CdkplaneError } from '../../functions/core/errors';
import { VERSION } from '../../functions/core/version';
import { FUNCTION_URL_REGIONS } from '../../infra/function-url-regions';
import { targetStackNames } from '../../infra/names';
import { confirm } from '../shared/confirm';
import type { GlobalOptions } from '../shared/options';
import { printResult, progress } from '../shared/output';
import { installerApp } from './app';
import { bundleBucketName, deleteBucket, ensureBundleBucket } from './bundle-bucket';
import { readStack } from './cloudformation';
import { deployAssembly } from './deploy';
import { type EnvironmentFlags, listedAfter, prepareEnvironments, refuseRemovals } from './environments';
import { withOutdir } from './outdir';
import { findStack, type InstallRecord, recallSettings, rememberSettings } from './record';
import { givenSettings, refuseFlags, type Settings } from './settings';
import { describeSite, openSite, type Site } from './site';
import { checkStatePrefix } from './state-prefix';
import { findExistingStorage, inspectBucket, keepStorage } from './storage';
import { deployStorage } from './target-storage';
import { settingsLines, storageLines, welcome } from './text';

/** Merges the given settings into the earlier ones, and finds the storage that goes with them. */
async function recordToInstall(
  site: Site,
  given: Settings & EnvironmentFlags,
  live: InstallRecord | undefined,
): Promise<InstallRecord> {
  const earlier = live?.settings ?? (await recallSettings(site));
  // A different state bucket does not refer to the earlier assets, so gc would delete them.
  const movesState = !live && (given.stateBucket ?? earlier.stateBucket) !== earlier.stateBucket;
  const { removeEnvironment: _, ...flags } = given;
  const settings = {
    ...earlier,
    ...(movesState && { assetBucket: undefined, assetRepository: undefined }),
    ...flags,
    environment: listedAfter(site, earlier.environment, given),
  };
  const existing = live ? keepStorage(site, live, given) : await findExistingStorage(site, settings);
  return { version: VERSION, settings, existing };
}

/** The user decides whether to share cdkd's bucket, and cannot change that later without uninstalling. */
async function mentionCdkd(site: Site): Promise<void> {
  const name = `cdkd-state-${site.environment.account}`;
  if (!(await inspectBucket(site, name).catch(() => undefined))) return;
  progress(`cdkd keeps state in ${name}. To take over its stacks, install with --state-bucket ${name} instead.`);
}

/** If CloudFormation made no stack, `uninstall` would find nothing, and so would never delete the bundles. */
async function cleanUpAfter(site: Site, error: unknown): Promise<never> {
  try {
    if (!(await findStack(site))) await deleteBucket(site, bundleBucketName(site));
  } catch {
    // The deploy's own error says more than this one.
  }
  throw error;
}

async function refuseInTarget(site: Site): Promise<void> {
  if (!(await readStack(site, targetStackNames(site.prefix).storage))?.isLive) return;
  throw new CdkplaneError(
    'INVALID_INPUT',
    `Another control plane deploys here, and has the asset storage of ${describeSite(site)}. To upgrade its target, ` +
      'add --target. To change that control plane, use its account and --region. To add one, choose another --prefix.',
  );
}

export async function install(options: GlobalOptions & EnvironmentFlags & { yes?: boolean }): Promise<void> {
  refuseFlags(options, ['trust', 'uploader'], 'needs --target');
  const given = { ...givenSettings(options), removeEnvironment: options.removeEnvironment };
  const site = await openSite(options.prefix);
  const stack = await findStack(site);
  const live = stack?.isLive ? stack.record : undefined;
  if (!live) await refuseInTarget(site);
  // An existing URL proves that the region has them, and scripts may depend on it.
  const keepsUrl = stack?.hasFunctionUrl && !FUNCTION_URL_REGIONS.includes(site.environment.region);
  const record = await recordToInstall(site, { ...(keepsUrl && { functionUrl: true }), ...given }, live);
  const otherPrefixes = await checkStatePrefix(site, record, live);
  await refuseRemovals(site, record, options);
  // After an uninstall the state bucket may be another, so every environment is checked as if it were new.
  const { notes, storage } = await prepareEnvironments(site, record, live ? options : record.settings);

  await withOutdir(async (outdir) => {
    // Synthesis comes before the prompt, because the construct validates its properties.
    installerApp(site, record, outdir).synth();
    for (const line of storageLines(site, record.existing, live ? '' : ' (new)')) progress(line);
    for (const line of [
      ...storage.flatMap(({ lines }) => lines),
      ...settingsLines(record.settings),
      ...otherPrefixes,
      ...notes,
    ])
      progress(line);
    if (!live && !record.existing.stateBucket) await mentionCdkd(site);
    const question = live
      ? `Update ${describeSite(site)} from ${live.version} to ${VERSION}?`
      : `Install ${describeSite(site)}, version ${VERSION}?`;
    if (!(await confirm(question, options))) return printResult(options, { declined: true }, ['Nothing was changed.']);

    // A deploy may have started while the prompt was waiting.
    if (!options.yes) await refuseRemovals(site, record, options);

    for (const regional of storage) await deployStorage(regional);
    await ensureBundleBucket(site);
    const { ApiUrl } = await deployAssembly(site, outdir, site.prefix).catch((error: unknown) =>
      cleanUpAfter(site, error),
    );
    await rememberSettings(site, record.settings);
    const { document, lines } = welcome(site, ApiUrl);
    printResult(options, { ...document, environments: record.settings.environment ?? [] }, lines);
  });
}
