import { bootstrapNamesIn, nameRedirector } from '../../assembly/redirect';
import { CdkplaneError } from '../../core/errors';
import { own } from '../../core/json';
import { fullAddress, prepareTakeOver, type Run } from '../../engine';
import type { Refusal } from '../../protocol/change-set';
import type { TakeOverRequest } from '../../protocol/take-over/request';
import type { CloudFormationStack } from '../../protocol/take-over/task';
import { fingerprintOf } from '../../providers/take-over/deployed';
import { isDeployed } from './first-deploy';
import type { AccountLookups } from './lookups/account';
import { cloudFormationStack } from './lookups/cloudformation';
import { type Planning, prepareRun } from './prepare-run';
import { Refused } from './refusal';
import { checkAttributesReadable, dataOutputsOf } from './take-over/custom-data';
import { type DeployedStack, readTree } from './take-over/deployed-tree';
import { listed } from './take-over/differences';
import { findMissing } from './take-over/missing';
import { blocked, checkStable, findObstacles } from './take-over/obstacles';
import { deployedSource } from './take-over/source';
import { warningsOf } from './take-over/warnings';

/** The two sides evaluate the same conditions, so they differ only if a value that CloudFormation hides was given wrongly. */
function checkSameResources({ spec }: Run, { stackName, resources }: DeployedStack): Refusal[] {
  const planned = Object.keys(own(spec.stacks, stackName)?.resources ?? {});
  const deployed = resources.filter(({ physicalId }) => physicalId !== '').map(({ logicalId }) => logicalId);
  const odd = [...planned, ...deployed].filter((id) => planned.includes(id) !== deployed.includes(id));
  if (odd.length === 0) return [];
  return [
    blocked(
      `CloudFormation's template of ${stackName} and its list of resources disagree about ${listed(odd)}. Check the ` +
        'values of the NoEcho parameters that conditions use, or deploy the stack with CloudFormation once more.',
    ),
  ];
}

/** Plans a run that makes a record of each resource in CloudFormation's template. */
async function recordingRun(
  planning: Planning,
  { givenIds, earlierStacks, imports }: TakeOverRequest,
  stackId: string,
  lookups: AccountLookups,
  refusals: Refusal[],
): Promise<Run> {
  const { backend, target, request, identity } = planning;
  const { environment } = target;
  const tree = await readTree(target, request.stackName, stackId);
  const [root] = tree;
  if (!root || !request.deploy) throw new CdkplaneError('INTERNAL_ERROR', 'A take-over needs a stack and an app.');
  const unstable = checkStable(target, root);
  // By the time of a real run, the stacks before it have to be gone.
  const obstacles = await findObstacles(target, tree, identity ? [] : earlierStacks);
  // Its template and its resources need not match.
  if (unstable.length > 0) throw new Refused([...unstable, ...obstacles]);
  lookups.basis.expectSame(`CloudFormation's stack ${root.stackName}`, tree.map(fingerprintOf));

  const storage = request.markedStorage ?? backend.defaultAssetStorage;
  const deployed = deployedSource(tree, request.deploy, { environment, storage });
  refusals.push(...obstacles, ...deployed.refusals);
  const stackIds = Object.fromEntries(tree.map((stack) => [stack.stackName, stack.stackId]));
  const deploy = { ...deployed.source, settings: request.deploy.settings, stackIds };
  const run = await prepareRun({ ...planning, request: { ...request, deploy } }, lookups, refusals);

  const stacks = tree.flatMap((stack): CloudFormationStack[] => {
    const { stackName } = stack;
    const planned = own(run.spec.stacks, stackName);
    if (!planned) return [];
    refusals.push(...checkSameResources(run, stack), ...checkAttributesReadable(stackName, planned));
    // The exporter is still CloudFormation's, so planning did not note these. They keep it from being destroyed.
    for (const { sourceStack, exportName } of imports.filter((one) => one.stackName === stackName)) {
      planned.imports = [...(planned.imports ?? []), { sourceStack, sourceRegion: environment.region, exportName }];
    }
    const [fingerprint, characters] = [fingerprintOf(stack), deployed.characters[stackName]];
    return [{ stackName, stackId: stack.stackId, fingerprint, characters, dataOutputs: dataOutputsOf(planned) }];
  });
  const physicalIds = tree.flatMap(({ stackName, resources }) =>
    resources.map(({ logicalId, physicalId }) => [fullAddress({ stackName, logicalId }), physicalId]),
  );
  const redirect = nameRedirector(environment, storage);
  // A compiled template has joined the names that were in parts, but may have encoded others.
  const named = bootstrapNamesIn([run.spec.stacks, tree.map(({ template }) => template)], environment);
  const bootstrapNames = named.filter((name) => redirect(name) !== name);
  const spec = {
    stackId,
    stacks,
    physicalIds: Object.fromEntries(physicalIds),
    givenIds,
    bootstrapStorage: Object.fromEntries(bootstrapNames.map((name) => [name, redirect(name)])),
  };
  prepareTakeOver(run, spec);
  if (!identity) refusals.push(...(await findMissing(planning, run)));
  run.result.warnings = [...warningsOf(root, spec, deployed.differences), ...deployed.warnings];
  return run;
}

/** Plans a run that only sees CloudFormation's stack deleted, after an earlier one has saved the records. */
async function finishingRun(
  planning: Planning,
  stackId: string,
  lookups: AccountLookups,
  refusals: Refusal[],
): Promise<Run> {
  const run = await prepareRun({ ...planning, request: { ...planning.request, deploy: undefined } }, lookups, refusals);
  const nothing = { stacks: [], physicalIds: {}, givenIds: {}, bootstrapStorage: {} };
  prepareTakeOver(run, { ...nothing, stackId, isRecorded: true });
  run.result.warnings = ['This only finishes its take-over. The next deploy applies the app.'];
  return run;
}

/** Takes the place of `prepareRun` for a request that takes its stack over. */
export async function prepareTakeOverRun(
  planning: Planning,
  takeOver: TakeOverRequest,
  lookups: AccountLookups,
  refusals: Refusal[],
): Promise<Run> {
  const { target, request, tree, identity } = planning;
  const { stackName } = request;
  const state = await tree.load();
  // Another execution may have finished the take-over meanwhile.
  const recordedId = state?.isInCloudFormation || isDeployed(state) ? state?.cloudFormationStackId : undefined;
  const stack = await cloudFormationStack(target, recordedId ?? stackName);
  const isGoing = !stack || stack.StackStatus?.startsWith('DELETE_');
  let run: Run;
  if (recordedId !== undefined && isGoing) {
    run = await finishingRun(planning, recordedId, lookups, refusals);
  } else if (stack?.StackId && (state?.isInCloudFormation || !isDeployed(state))) {
    run = await recordingRun(planning, takeOver, stack.StackId, lookups, refusals);
  } else {
    throw new CdkplaneError('IMPORT_FAILED', `${stackName} changed while its take-over was waiting. Deploy again.`);
  }
  const remarks = [
    !identity &&
      "It would be taken over, and none of its resources would change. CloudFormation's stack would be " +
        'deleted once it retains them all.',
    takeOver.leftOut.length > 0 &&
      `A take-over deploys nothing, so it leaves out ${listed(takeOver.leftOut)}. Deploy again afterwards.`,
  ];
  const warnings = [...remarks.filter((remark) => remark !== false), ...(run.result.warnings ?? [])];
  run.result.warnings = warnings.length > 0 ? warnings : undefined;
  return run;
}
