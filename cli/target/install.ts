import { environmentUri } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import { targetRoleName } from '../../functions/store/environments/names';
import { TARGET_ROLES } from '../../infra/names';
import type { TargetSettings } from '../../infra/targets/stacks';
import { refuseFlags } from '../install/settings';
import { openSite, type Site } from '../install/site';
import { deployStorage, planStorage } from '../install/target-storage';
import { commandAt, permissionLines, row } from '../install/text';
import { controlPlaneFlags } from '../shared/command-text';
import { confirm } from '../shared/confirm';
import type { GlobalOptions } from '../shared/options';
import { printResult, progress } from '../shared/output';
import { damageTo, deployRoles, type FoundRoles, findRoles } from './roles';
import { givenTargetSettings } from './settings';

const ROLE_FLAGS = ['provisioningPolicy', 'permissionsBoundary', 'readPolicy', 'uploader'];

const invalid = (message: string): CdkplaneError => new CdkplaneError('INVALID_INPUT', message);

function mergeSettings({ site, settings: earlier }: FoundRoles, given: Partial<TargetSettings>): TargetSettings {
  const trust = given.trust ?? earlier?.trust;
  if (!trust) throw invalid('--target needs --trust ACCOUNT, the account that the control plane is installed in.');
  if (earlier && earlier.trust !== trust) {
    const uninstall = commandAt(site, site.environment.region, 'uninstall --target');
    throw invalid(
      `This account trusts the control plane ${site.prefix} of account ${earlier.trust}, and two cannot share a ` +
        `prefix here. Give the control plane of ${trust} another --prefix, or run ${uninstall} first.`,
    );
  }
  const settings = { ...earlier, ...given, trust };
  const stranger = settings.uploader?.find((arn) => !arn.includes(`:iam::${trust}:`));
  if (stranger) throw invalid(`--uploader ${stranger} is not in the trusted account, ${trust}.`);
  return settings;
}

/** Says why this command makes no roles, if it makes none. */
function whyNoRoles(site: Site, { stack, roles }: FoundRoles, { trust }: TargetSettings): string | undefined {
  if (trust === site.environment.account) return 'a control plane needs no role in its own account';
  return !stack && roles.length > 0 ? `${roles[0]?.role.RoleName} was made by an app of yours` : undefined;
}

function roleLines(found: FoundRoles, settings: TargetSettings): string[] {
  const { prefix, environment } = found.site;
  const { deleted, edited } = damageTo(found);
  const names = TARGET_ROLES.map((kind) => targetRoleName(prefix, kind)).join(', ');
  return [
    row('Roles', `${names} (${found.settings ? `from a stack in ${environment.region}` : 'new'})`),
    row('Uploaders', settings.uploader?.join(', ') ?? `whoever account ${settings.trust} allows`),
    ...(settings.readPolicy?.length ? [row('Reads also use', settings.readPolicy.join(', '))] : []),
    ...permissionLines(settings),
    ...deleted.map((kind) => `${targetRoleName(prefix, kind)} was deleted, and will be created again.`),
    ...edited.map((kind) => `The trust policy of ${targetRoleName(prefix, kind)} was changed, and will be put back.`),
  ];
}

/** Sets up this account and region for a control plane elsewhere, or upgrades what an earlier command set up. */
export async function installTarget(options: GlobalOptions & { yes?: boolean }): Promise<void> {
  const given = givenTargetSettings(options);
  const site = await openSite(options.prefix);
  const found = await findRoles(site);
  const settings = mergeSettings(found, given);
  const noRoles = whyNoRoles(site, found, settings);
  if (noRoles) refuseFlags(options, ROLE_FLAGS, `would have no effect, because ${noRoles}`);
  const storage = await planStorage(site);

  const { prefix, environment } = site;
  const uri = environmentUri(environment);
  const lines = noRoles ? [`No role is made or changed, because ${noRoles}.`] : roleLines(found, settings);
  for (const line of [...storage.lines, ...lines]) progress(line);
  if (!(await confirm(`Let the control plane ${prefix} of account ${settings.trust} deploy to ${uri}?`, options))) {
    return printResult(options, { declined: true }, ['Nothing was changed.']);
  }

  if (!noRoles) await deployRoles(found, settings);
  await deployStorage(storage);
  printResult(options, { prefix, environment: uri, trust: settings.trust }, [
    `${uri} is a target of ${prefix} in account ${settings.trust}.`,
    "Unless the control plane lists it already, run this in that account and the control plane's region:",
    `  cdkplane install --environment ${uri}${controlPlaneFlags({ prefix })}`,
  ]);
}
