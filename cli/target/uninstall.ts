import { environmentUri } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import { targetStackNames } from '../../infra/names';
import { deleteStack, readStack, refuseWhileChanging } from '../install/cloudformation';
import { openSite } from '../install/site';
import { commandAt } from '../install/text';
import { confirm } from '../shared/confirm';
import type { GlobalOptions } from '../shared/options';
import { printResult } from '../shared/output';
import { findRoles } from './roles';

/** Deletes this region's stacks. The roles go only in the region that has their stack, because they serve all. */
export async function uninstallTarget(options: GlobalOptions & { yes?: boolean }): Promise<void> {
  const site = await openSite(options.prefix);
  const { prefix, environment, names } = site;
  const uri = environmentUri(environment);
  const [found, storage] = await Promise.all([findRoles(site), readStack(site, targetStackNames(prefix).storage)]);
  const { region } = found.site.environment;
  const roles = region === environment.region ? found.stack : undefined;
  const elsewhere =
    found.stack && !roles
      ? [`The account's roles stay. ${commandAt(site, region, 'uninstall --target')} removes them.`]
      : [];
  if (!roles && !storage) {
    const advice = elsewhere[0] ?? 'Check --profile, --region and --prefix.';
    throw new CdkplaneError('NOT_INSTALLED', `${uri} has no stack of a target of ${prefix}. ${advice}`);
  }
  if (storage) refuseWhileChanging(storage);
  const cutOff = roles
    ? ' The control plane will reach no region of this account, and its open runs here will fail.'
    : '';
  if (!(await confirm(`Remove the target ${uri}?${cutOff} Assets and deployed stacks stay.`, options))) {
    return printResult(options, { declined: true }, ['Nothing was changed.']);
  }

  for (const stack of [roles, storage]) if (stack) await deleteStack(site, stack);
  printResult(options, { prefix, environment: uri, uninstalled: true, rolesRemoved: roles !== undefined }, [
    `The target ${uri} is uninstalled${roles ? ", with the account's roles" : ''}.`,
    ...elsewhere,
    `The bucket ${names.assetBucket} and the repository ${names.assetRepository} are kept.`,
  ]);
}
