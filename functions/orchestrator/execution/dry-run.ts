import { uniq, uniqBy } from 'es-toolkit/array';
import { enforceLimit } from '../../core/limits';
import { declaredNames, type HeldClaim, resourceCount } from '../../engine';
import type { ChangeSet, Refusal } from '../../protocol/change-set';
import { type DryRunOutput, dryRunOutputOf } from '../../protocol/output';
import type { QueuedStack } from '../../protocol/stack-queue';
import { rateOf } from '../../resource-types/services';
import { isGivenMoves } from '../moves/needed';
import { checkOptionsOfAllStacks, writtenIn } from '../planning/check-options';
import { checkExportedOnce } from '../planning/exports';
import type { PlannedRun } from '../planning/plan-run';
import type { PlanningContext } from '../planning/prepare-run';
import type { StackRequest } from '../planning/request';
import { StackTree } from '../planning/stack-tree';
import { withConsumersFirst } from './consumers-first';
import { type ShownStack, withEarlierChanges } from './earlier-changes';
import { arrange } from './order';
import type { StackPlan } from './plan-stacks';
import { planStacks } from './plan-stacks';
import { withPlannedOrder } from './planned-order';
import type { Requests } from './requests';

function outputOf({ request: { stackName, environment }, planned, shown = planned, note }: ShownStack): DryRunOutput {
  return shown ? { ...dryRunOutputOf(shown.changeSet), note } : { stackName, environment, changes: [], note };
}

/** Two stacks that both have a name on record already may go on deploying. */
function* checkNamedOnce(plans: readonly PlannedRun[]): Generator<Refusal> {
  const created = new Set(plans.flatMap(({ claims }) => claims.added.map(({ id }) => id)));
  const holders = new Map<string, HeldClaim>();
  for (const { possible } of plans) {
    const names = declaredNames(possible).filter(({ id }) => created.has(id));
    for (const { id, stackName, logicalId } of names) {
      const rival = holders.get(id);
      if (!rival) continue;
      const message = `${rival.logicalId} of ${rival.stackName} and ${logicalId} of ${stackName} both declare the ${id}. Rename one.`;
      yield { code: 'INVALID_TEMPLATE', message, stackName, logicalId };
    }
    for (const name of names) holders.set(name.id, name);
  }
}

/** A refusal of one stack among several says which. */
function refusalsOf({ request: { stackName }, refusals }: StackPlan): Refusal[] {
  return refusals.map((refusal) => ({ ...refusal, stackName: refusal.stackName ?? stackName }));
}

/** Exports and names can clash only within one environment. */
function refusalsByEnvironment(stacks: readonly StackPlan[]): Refusal[] {
  return uniq(stacks.map(({ request }) => request.environment)).flatMap((environment) => {
    const here = stacks.filter(({ request }) => request.environment === environment);
    const plans = here.flatMap(({ planned }) => planned ?? []);
    return [
      ...here.flatMap(refusalsOf),
      ...here.flatMap(({ inUse }) => inUse?.refusal ?? []),
      ...checkExportedOnce(plans.map(({ run }) => run.spec)),
      ...checkNamedOnce(plans),
    ].map((refusal) => (environment ? { ...refusal, environment } : refusal));
  });
}

function ratesOf({ changes }: ChangeSet): string[] {
  return uniq(changes.flatMap(({ resourceType, provisionedBy: layer }) => rateOf({ resourceType, layer }) ?? []));
}

export interface DryRun {
  /** The order in which the stacks were planned. */
  waves: StackRequest[][];
  /** In the same order, each with the stacks that it has to wait for. */
  queued: QueuedStack[];
  outputs: DryRunOutput[];
  /** It lacks the stacks that could not be planned, or not in full. */
  plans: PlannedRun[];
  changeSets: ChangeSet[];
  refusals: Refusal[];
}

interface Purpose {
  /** Nobody will see or judge the changes, so no stack is planned a second time to show them all. */
  isUnseen?: boolean;
  /** The options were checked before, perhaps against more stacks than these. */
  hasCheckedOptions?: boolean;
}

/**
 * Plans every stack, and decides their order. A real execution of several stacks does this first too, so that a fault
 * in its last stack is found before the first has changed.
 */
export async function dryRun(
  context: PlanningContext,
  requests: Pick<Requests, 'waves' | 'dependencies'>,
  { isUnseen, hasCheckedOptions }: Purpose = {},
): Promise<DryRun> {
  const all = requests.waves.flat();
  const moves = all.length > 1 && all.some(isGivenMoves) ? await import('../moves/several-stacks') : undefined;
  await moves?.assignMoves(context, all, (backend, { stackName, deploy }) => ({
    tree: new StackTree(backend, stackName),
    written: deploy ? writtenIn(stackName, deploy.template, deploy.nestedTemplates) : [],
  }));
  const asGiven = await planStacks(context, requests.waves);
  const isRefused = asGiven.some(({ refusals }) => refusals.length > 0);
  const reordered = isRefused ? undefined : withConsumersFirst(asGiven, requests.dependencies);
  const waves = reordered ? arrange(requests.waves.flat(), reordered) : requests.waves;
  const inOrder = reordered ? await planStacks(context, waves) : asGiven;
  const inWaves = waves.map((wave) => inOrder.filter(({ request }) => wave.includes(request)));
  const stacks: ShownStack[] = isUnseen ? inOrder : await withEarlierChanges(context, inWaves);

  const runs = stacks.flatMap(({ planned }) => planned?.run ?? []);
  const specs = runs.map(({ spec }) => spec);
  const found = refusalsByEnvironment(stacks);
  // A stack knows only its own resources, so its refusal may hide that an address is ambiguous among them all.
  if (!hasCheckedOptions)
    await checkOptionsOfAllStacks(context.backend, waves.flat(), found.length > 0 ? undefined : runs);
  enforceLimit('runResources', resourceCount(specs.flatMap((spec) => Object.values(spec.stacks))), 'This deploy');

  const refusals = uniqBy(
    found,
    ({ message, logicalId, stackName, environment }) => `${environment} ${logicalId && stackName} ${message}`,
  );
  const order = withPlannedOrder(inWaves, reordered ?? requests.dependencies);
  const queued = stacks.map(({ name, planned }) => ({
    stackName: name,
    after: order.get(name) ?? [],
    rates: planned && ratesOf(planned.changeSet),
  }));
  moves?.takeTurns(queued, all);
  return {
    waves,
    queued,
    outputs: stacks.map(outputOf),
    plans: stacks.flatMap(({ shown }) => shown ?? []),
    changeSets: stacks.flatMap(({ planned, shown = planned }) => shown?.changeSet ?? []),
    refusals,
  };
}
