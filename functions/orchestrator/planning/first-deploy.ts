import { isAccessDenied } from '../../core/aws-errors';
import type { Target } from '../../core/target';
import { isEmptied, type Run } from '../../engine';
import type { Refusal } from '../../protocol/change-set';
import type { Backend, Connection } from '../../store/backend';
import { findOtherPrefix } from '../../store/prefixes/find';
import type { StackState } from '../../store/state';
import { newExports } from './exports';
import type { AccountLookups } from './lookups/account';
import type { StackRequest } from './request';

/** A first deploy that was rolled back leaves an empty state, and the next one is a first deploy again. */
export const isDeployed = (state: StackState | undefined): boolean =>
  !isEmptied(state) || Object.keys(state?.outputs ?? {}).length > 0;

async function checkNotInCloudFormation(target: Target, stackName: string): Promise<Refusal | undefined> {
  const stack = await (await import('./lookups/cloudformation')).cloudFormationStack(target, stackName);
  if (!stack) return undefined;
  return {
    code: 'STACK_IN_CLOUDFORMATION',
    message:
      `CloudFormation has a stack named ${stackName} in ${target.environment.region} (${stack.StackStatus}). ` +
      'This deploy would create a second, empty set of its resources. To take over those that it has, pass ' +
      '--from-cloud-formation ("fromCloudFormation": true), at first with --dry-run. ' +
      'To create the second set anyway, pass --ignore-cloud-formation ("ignoreCloudFormation": true).',
  };
}

/** Both sides have the resources, so a change by either would leave the other's records wrong. */
function checkTakeOverFinished(stackName: string, state: StackState | undefined): Refusal[] {
  if (!state?.isInCloudFormation) return [];
  const message =
    `The take-over of ${stackName} from CloudFormation is not finished. ` +
    'Deploy it with --from-cloud-formation ("fromCloudFormation": true) first, which changes no resource.';
  return [{ code: 'STACK_IN_CLOUDFORMATION', message }];
}

async function checkNotUnderOtherPrefix({ state, region }: Backend, stackName: string): Promise<Refusal | undefined> {
  const prefix = await findOtherPrefix(state, { stackName, region }).catch((error: unknown) => {
    // A shared bucket's policy may hide the other folders, and the deploy itself needs none of them.
    if (isAccessDenied(error)) return undefined;
    throw error;
  });
  if (prefix === undefined) return undefined;
  return {
    code: 'STACK_UNDER_OTHER_PREFIX',
    message:
      `${stackName} has state under s3://${state.name}/${prefix}/, and this control plane's state prefix is ` +
      `${state.keys.prefix}. A deploy would create a second, empty set of its resources. ` +
      'Deploy it with a control plane that is installed with that --state-prefix, or give this stack another name. ' +
      'To create the second set anyway, pass --ignore-other-prefixes ("ignoreOtherPrefixes": true).',
  };
}

/** Refuses to create a stack that is already managed somewhere else. Later deploys make no call for this. */
export async function checkFirstDeploy(
  { backend, target }: Connection,
  { command, stackName, options, takeOver }: StackRequest,
  state: StackState | undefined,
): Promise<Refusal[]> {
  if (state?.isInCloudFormation && !takeOver) return checkTakeOverFinished(stackName, state);
  if (command !== 'deploy' || isDeployed(state)) return [];
  const refusals = await Promise.all([
    options.ignoreCloudFormation ? undefined : checkNotInCloudFormation(target, stackName),
    options.ignoreOtherPrefixes ? undefined : checkNotUnderOtherPrefix(backend, stackName),
  ]);
  return refusals.filter((refusal) => refusal !== undefined);
}

/** For the first deploy of an export. Ours are looked up first, so one of the same name would repoint its importers. */
export async function checkNotExportedByCloudFormation(run: Run, lookups: AccountLookups): Promise<Refusal[]> {
  // A take-over's exports are those of the stack that it deletes.
  const wanted = run.spec.takeOver ? [] : newExports(run);
  const foreign = wanted.length > 0 ? await lookups.foreignExports() : undefined;
  return wanted.flatMap(({ name }) => {
    const holder = foreign?.get(name)?.stackName;
    const message = `The CloudFormation stack ${holder} already exports ${name}. Give this export another name.`;
    return holder === undefined ? [] : { code: 'EXPORT_NAME_TAKEN', message };
  });
}
