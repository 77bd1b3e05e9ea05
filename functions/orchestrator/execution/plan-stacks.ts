import { memoize } from 'es-toolkit/function';
import pLimit from 'p-limit';
import { qualifiedName } from '../../core/environment';
import { CdkplaneError, type Failure } from '../../core/errors';
import { own } from '../../core/json';
import { exportInUse } from '../../engine';
import type { Refusal } from '../../protocol/change-set';
import { STACKS_AT_ONCE } from '../../protocol/stack-queue';
import { type Backend, inEnvironment } from '../../store/backend';
import { rootNameOf } from '../../store/keys';
import type { StackState } from '../../store/state';
import { NeedsEarlierStack } from '../../template/refusal';
import { findImporters } from '../planning/exports';
import { ExportNotFound } from '../planning/lookups/account';
import { RegionStates } from '../planning/lookups/region-states';
import { type PlannedRun, planChanges } from '../planning/plan-run';
import type { PlanningContext } from '../planning/prepare-run';
import { ReadAhead } from '../planning/read-ahead';
import { refusalsIn } from '../planning/refusal';
import type { StackRequest } from '../planning/request';
import { StackTree } from '../planning/stack-tree';

export interface StackPlan {
  request: StackRequest;
  /** Its qualified name. */
  name: string;
  /** Its environment's. */
  backend: Backend;
  /** Its own and its nested stacks', as they are stored. */
  states: StackState[];
  /** Absent when it cannot be planned. Either `refusals` say why, or `note` says that earlier stacks must deploy first. */
  planned?: PlannedRun;
  note?: string;
  refusals: readonly Refusal[];
  /** It is refused in this order, though perhaps not in another. */
  inUse?: { refusal: Failure; importers: Record<string, string[]> };
}

async function exportsInUse(others: RegionStates, { run: { spec } }: PlannedRun): Promise<StackPlan['inUse']> {
  if (spec.removedExports.length === 0 || others.earlier?.incomplete) return undefined;
  const importers = await findImporters(others, spec);
  const refusal = exportInUse(spec.removedExports, importers, spec.environmentUri);
  return refusal && { refusal, importers };
}

/** A stack that goes on importing what an earlier one removes does not find it. The fault is the earlier one's. */
function causeOf(error: CdkplaneError, importing: StackRequest, earlier: readonly StackPlan[]): readonly Refusal[] {
  const { stackName, environment } = importing;
  const isCause = ({ request, inUse }: StackPlan): boolean =>
    error instanceof ExportNotFound &&
    request.environment === environment &&
    (own(inUse?.importers, error.exportName) ?? []).some((importer) => rootNameOf(importer) === stackName);
  const refusal = earlier.find(isCause)?.inUse?.refusal;
  return refusal ? [refusal] : refusalsIn(error);
}

async function planStack(
  context: PlanningContext,
  { request, tree }: { request: StackRequest; tree: StackTree },
  others: RegionStates,
  earlier: readonly StackPlan[],
): Promise<StackPlan> {
  const stack = { request, name: qualifiedName(request), backend: others.backend };
  try {
    const planned = await planChanges({ ...inEnvironment(context, request.environment), request, tree, others });
    const { refusals } = planned.changeSet;
    return { ...stack, states: tree.states, planned, refusals, inUse: await exportsInUse(others, planned) };
  } catch (error) {
    if (!(error instanceof CdkplaneError)) throw error;
    const unplanned = { ...stack, states: tree.states };
    if (!(error instanceof NeedsEarlierStack)) return { ...unplanned, refusals: causeOf(error, request, earlier) };
    const note = `It can be planned only once the stacks before it are deployed: ${error.message}`;
    return { ...unplanned, refusals: [], note };
  }
}

/** Plans every stack without a lock, each seeing how those before it would end. */
export async function planStacks(context: PlanningContext, waves: readonly StackRequest[][]): Promise<StackPlan[]> {
  const plans: StackPlan[] = [];
  const states = new Map<string, StackState | undefined>();
  const limit = pLimit(STACKS_AT_ONCE);
  const backendOf = (environment: string | undefined): Backend => inEnvironment(context, environment).backend;
  // A later stack's own files are read while those before it are planned.
  const trees = waves.map((wave, position) =>
    wave.map((request) => {
      const backend = backendOf(request.environment);
      const files = position > 0 ? new ReadAhead(backend, request.stackName) : undefined;
      return { request, tree: new StackTree(backend, request.stackName, undefined, files) };
    }),
  );
  for (const [position, wave] of trees.entries()) {
    const incomplete = plans.some(({ planned }) => !planned);
    // A copy, because the stacks of one wave may run at once and cannot count on each other.
    const earlier = position > 0 ? { states: new Map(states), incomplete } : undefined;
    const othersIn = memoize((environment: string | undefined) => new RegionStates(backendOf(environment), earlier));
    const planning = wave.map((stack) => limit(planStack, context, stack, othersIn(stack.request.environment), plans));
    for (const plan of await Promise.all(planning)) {
      const { planned, request } = plan;
      for (const stackName of planned?.run.spec.locked ?? [])
        states.set(qualifiedName({ ...request, stackName }), own(planned?.certain.end.state.stacks, stackName));
      plans.push(plan);
    }
  }
  return plans;
}
