import { qualifiedName } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import { type Json, type JsonObject, own, same } from '../../core/json';
import { UNKNOWN } from '../../core/unknown';
import { type Run, stateOf } from '../../engine';
import { holdsSecret } from '../../secrets/tokens';
import { inEnvironment } from '../../store/backend';
import { locateSource, sourceRootOf } from '../../store/environments/locate';
import type { StackState } from '../../store/state';
import { type Earlier, RegionStates } from '../planning/lookups/region-states';
import { type PlannedRun, planChanges } from '../planning/plan-run';
import type { PlanningContext } from '../planning/prepare-run';
import { StackTree } from '../planning/stack-tree';
import { parametersReadBy, parameterValue } from './consumers-first';
import type { StackPlan } from './plan-stacks';

// A later stack is first planned with what the earlier ones are certain to leave, so that its refusals are certain too.
// If it reads an output or an SSM parameter that they may change, it is planned again, to show all that may follow.

export interface ShownStack extends StackPlan {
  /** All that may change. Absent if that cannot be told until the stacks before it are deployed. */
  shown?: PlannedRun;
}

const outputsIn = (end: Run | undefined, stackName: string): JsonObject =>
  (end && stateOf(end, stackName)?.outputs) ?? {};

/** The states that the earlier stacks leave, with the outputs that they may have. */
function possibleStates(stack: StackPlan, earlier: readonly ShownStack[]): Earlier['states'] {
  const imported = stack.states.flatMap(({ imports = [] }) => imports.map(({ exportName }) => exportName));
  const states = new Map<string, StackState | undefined>();
  for (const { request, planned, shown = planned } of earlier) {
    const fixed = request.environment === stack.request.environment ? imported : [];
    for (const name of planned?.run.spec.locked ?? []) {
      const state = planned && stateOf(planned.certain.end, name);
      // An export cannot change while it is imported.
      const changing = Object.entries(outputsIn(shown?.possible.end, name)).filter(([id]) => !fixed.includes(id));
      const outputs = { ...state?.outputs, ...Object.fromEntries(changing) };
      states.set(qualifiedName({ ...request, stackName: name }), state && { ...state, outputs });
    }
  }
  return states;
}

/** Of the outputs and exports that the stack reads, those that it was planned with another value of. */
function changingOutputs(stack: StackPlan, earlier: readonly ShownStack[], states: Earlier['states']): string[] {
  const { backend, planned } = stack;
  const reads = Object.values(planned?.run.spec.stacks ?? {}).flatMap(({ imports = [], outputReads = [] }) => [
    ...imports.map((source) => ({ source, name: source.exportName })),
    ...outputReads.map((source) => ({ source, name: source.outputName })),
  ]);
  return reads.flatMap(({ source, name }) => {
    const producer = earlier.find((other) => other.name === sourceRootOf(backend, source))?.planned;
    const sourceName = qualifiedName(locateSource(backend, source));
    const before = own(outputsIn(producer?.certain.end, source.sourceStack), name);
    return producer && !same(before, own(states.get(sourceName)?.outputs, name)) ? `${sourceName}.${name}` : [];
  });
}

const asText = (value: Json): string => (typeof value === 'object' || holdsSecret(value) ? UNKNOWN : String(value));

/** The SSM parameters that the stack reads and an earlier one may write, with their new values. */
function changingParameters(stack: StackPlan, earlier: readonly ShownStack[]): Map<string, string> {
  const parameters = new Map<string, string>();
  const neighbours = earlier.filter(({ request }) => request.environment === stack.request.environment);
  for (const name of parametersReadBy(stack)) {
    for (const { planned, shown = planned } of neighbours) {
      const value = shown && parameterValue(shown.possible.end, name);
      if (shown && value !== undefined && !same(value, parameterValue(shown.run, name)))
        parameters.set(name, asText(value));
    }
  }
  return parameters;
}

async function show(home: PlanningContext, stack: StackPlan, earlier: readonly ShownStack[]): Promise<ShownStack> {
  const { request, planned } = stack;
  if (!planned) return stack;
  const [states, parameters] = [possibleStates(stack, earlier), changingParameters(stack, earlier)];
  const changing = [...changingOutputs(stack, earlier, states), ...parameters.keys()];
  if (changing.length === 0) return { ...stack, shown: planned };

  // The stack's own run tells whether it stays within its plan, since only that has the values.
  const refusals = stack.refusals.filter(({ code }) => code !== 'PLAN_EXCEEDED');
  const context = inEnvironment(home, request.environment);
  const { backend } = context;
  const others = new RegionStates(backend, { states, parameters, incomplete: earlier.some((one) => !one.planned) });
  try {
    const again = await planChanges({ ...context, request, tree: new StackTree(backend, request.stackName), others });
    return { ...stack, refusals, shown: { ...again, changeSet: { ...again.changeSet, refusals } } };
  } catch (error) {
    // A condition, for one, needs the real value.
    if (!(error instanceof CdkplaneError)) throw error;
    return { ...stack, refusals, note: `More may change, with the value of ${changing.join(' and ')}.` };
  }
}

/** Takes the stacks in the waves that they were planned in, and adds what each may change. */
export async function withEarlierChanges(
  context: PlanningContext,
  waves: readonly (readonly StackPlan[])[],
): Promise<ShownStack[]> {
  const stacks: ShownStack[] = [];
  for (const wave of waves) {
    const earlier = [...stacks];
    stacks.push(...(await Promise.all(wave.map((stack) => show(context, stack, earlier)))));
  }
  return stacks;
}
