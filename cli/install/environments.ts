import { RegionInfo } from 'aws-cdk-lib/region-info';
import { isAccessDenied, unlessMissing } from '../../functions/core/aws-errors';
import { collect } from '../../functions/core/collect';
import { environmentUri } from '../../functions/core/environment';
import { CdkplaneError, messageOf } from '../../functions/core/errors';
import { same } from '../../functions/core/json';
import { markerKey, readAssetStorage } from '../../functions/store/asset-storage';
import type { Backend, Connection } from '../../functions/store/backend';
import { assetStorageNames } from '../../functions/store/environments/names';
import { listOpenRuns } from '../../functions/store/open-run';
import { listStacks } from '../../functions/store/stacks';
import { parseEnvironments } from '../../infra/environments';
import { connectAs, type InstallRecord } from './record';
import { type Site, siteIn } from './site';
import { inspectAssets } from './target-assets';
import { planStorage, type StoragePlan } from './target-storage';
import { commandAt, someOf } from './text';

export interface EnvironmentFlags {
  environment?: string[];
  removeEnvironment?: string[];
}

const invalid = (message: string): CdkplaneError => new CdkplaneError('INVALID_INPUT', message);
const urisOf = (uris: string[] | undefined, flag: string): string[] =>
  parseEnvironments(uris ?? [], flag).map(environmentUri);

/** The earlier list, with what the flags add and remove. The home environment is never in it. */
export function listedAfter(site: Site, earlier: string[] = [], flags: EnvironmentFlags): string[] | undefined {
  const home = environmentUri(site.environment);
  const added = urisOf(flags.environment, '--environment').filter((uri) => uri !== home);
  const removed = urisOf(flags.removeEnvironment, '--remove-environment');
  for (const uri of removed) {
    if (added.includes(uri)) throw invalid(`${uri} is given to both --environment and --remove-environment.`);
    if (earlier.includes(uri)) continue;
    throw invalid(
      `--remove-environment: ${uri} is not listed. Beside ${home}, it lists ${earlier.join(', ') || 'none'}.`,
    );
  }
  for (const { region } of parseEnvironments(added, '--environment')) {
    const { partition = site.environment.partition } = RegionInfo.get(region);
    if (partition === site.environment.partition) continue;
    throw invalid(`--environment: ${region} is in the partition ${partition}, which needs a control plane of its own.`);
  }
  const listed = urisOf([...earlier.filter((uri) => !removed.includes(uri)), ...added], '--environment');
  return listed.length > 0 ? listed : undefined;
}

/** The names of the stacks that have state or an open run. */
export async function stacksIn({ state, region }: Backend): Promise<string[]> {
  // A first deploy has a marker before it has state, so the markers are read first.
  const open = (await unlessMissing(listOpenRuns(state, region))) ?? [];
  const listed = (await unlessMissing(collect(listStacks(state)))) ?? [];
  const stored = listed.filter((stack) => stack.hasState && stack.region === region);
  return [...new Set([...open, ...stored].map(({ stackName }) => stackName))];
}

/** Nothing could update or destroy the stacks of an environment that is no longer listed. */
export async function refuseRemovals(site: Site, record: InstallRecord, flags: EnvironmentFlags): Promise<void> {
  const environment = urisOf(flags.removeEnvironment, '--remove-environment');
  const { environments } = connectAs(site, { ...record, settings: { ...record.settings, environment } }).backend;
  for (const uri of environment) {
    const stackNames = await stacksIn(environments.connect(uri).backend);
    if (stackNames.length === 0) continue;
    throw invalid(`${uri} cannot be removed while it has stacks: ${someOf(stackNames)}. Destroy or export them first.`);
  }
}

/** Returns what is still to be done there. Assets without a marker belong to the state in some other bucket. */
async function checkAdded(site: Site, connection: Connection): Promise<string[]> {
  const { backend, target } = connection;
  const { account, region, environment: uri, defaultAssetStorage: own } = backend;
  const isHome = account === site.environment.account;
  const marked = await unlessMissing(readAssetStorage(backend));
  const usable = [own, ...(isHome ? [assetStorageNames('cdkd', target.environment)] : [])];
  if (marked && !usable.some((storage) => same(storage, marked))) {
    const marker = `s3://${backend.state.name}/${markerKey(backend)}`;
    throw invalid(`${marker} names ${marked.bucket}, which only a control plane in ${uri} can use. Install one there.`);
  }
  const { bucket, repository } = await inspectAssets(target, own);
  if (!marked && [bucket, repository].includes('in use')) {
    throw invalid(
      `${bucket === 'in use' ? own.bucket : own.repository} holds assets that this control plane did not publish, so ` +
        `its gc would delete them. Empty it, or give the control planes that deploy to ${uri} different prefixes.`,
    );
  }
  if (isHome || ![bucket, repository].includes('missing')) return [];
  const command = commandAt(site, region, `install --target --trust ${site.environment.account}`);
  return [`${uri} has no asset storage yet. Run ${command} in account ${account}.`];
}

/** A target may be set up later, and whoever installs need not have the right to look into it. */
function noteUnreachable(site: Site, { backend }: Connection, error: unknown): string[] {
  const isRefused = isAccessDenied(error) || (error instanceof CdkplaneError && error.code === 'TARGET_UNREACHABLE');
  if (!isRefused || backend.account === site.environment.account) throw error;
  const command = commandAt(site, backend.region, `install --target --trust ${site.environment.account}`);
  const reason = isAccessDenied(error) ? messageOf(error) : 'its role for assets is missing, or does not admit you';
  return [
    `${backend.environment} was not checked: ${reason}. If you have not yet, run ${command} in account ${backend.account}.`,
  ];
}

/** Checks the environments that the flags add, and finds the storage to deploy in the home account's other regions. */
export async function prepareEnvironments(
  site: Site,
  record: InstallRecord,
  flags: EnvironmentFlags,
): Promise<{ notes: string[]; storage: StoragePlan[] }> {
  const listed = connectAs(site, record).backend.environments.all().slice(1);
  const atHome = listed.filter(({ backend }) => backend.account === site.environment.account);
  const storage = await Promise.all(atHome.map(({ backend }) => planStorage(siteIn(site, backend.region))));
  const given = urisOf(flags.environment, '--environment');
  const notes = listed
    .filter(({ backend }) => given.includes(backend.environment ?? ''))
    .map((added) => checkAdded(site, added).catch((error: unknown) => noteUnreachable(site, added, error)));
  return { notes: (await Promise.all(notes)).flat(), storage };
}
