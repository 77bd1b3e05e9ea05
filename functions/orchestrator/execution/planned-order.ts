import { SSM_PARAMETER } from '../../core/resource-types';
import { exportsOf } from '../../store/cdkd/exports';
import { sourceRootOf } from '../../store/environments/locate';
import { parametersReadBy } from './consumers-first';
import type { Dependencies } from './order';
import type { StackPlan } from './plan-stacks';

// Each stack is planned against the results of all earlier waves, whether or not it declares that it needs them. It may
// start sooner than they end only if the two have nothing to do with each other.

/** What a stack may change, and what it reads. The names of each kind have their own prefix. */
function footprintOf(plan: StackPlan): { writes: Set<string>; uses: string[] } {
  const { name: own, backend, states, planned } = plan;
  const moments = [...states, ...Object.values(planned?.possible.end.state.stacks ?? {})];
  const compiled = Object.values(planned?.run.spec.stacks ?? {});
  const exported = [
    ...states.flatMap((state) => Object.keys(exportsOf(state))),
    ...compiled.flatMap(({ outputs }) => Object.values(outputs).flatMap(({ exportName }) => exportName ?? [])),
  ];
  const parameters = moments
    .flatMap(({ resources }) => Object.values(resources))
    .filter(({ resourceType }) => resourceType === SSM_PARAMETER)
    .flatMap(({ physicalId, properties: { Name } }) => (typeof Name === 'string' ? [physicalId, Name] : physicalId));

  const here = (kind: string) => (name: string) => `${kind} ${backend.account} ${backend.region} ${name}`;
  // Only one stack at a time can hold these.
  const held = [
    ...exported.map(here('export')),
    // Some names, such as a role's, are the same in every region.
    ...(planned?.claims.contested ?? []).map(({ id }) => `claim ${backend.account} ${id}`),
  ];
  const reads = [
    ...[...states, ...compiled]
      .flatMap(({ imports = [], outputReads = [] }) => [...imports, ...outputReads])
      .map((source) => `stack ${sourceRootOf(backend, source)}`),
    ...parametersReadBy(plan).map(here('parameter')),
  ];
  const provided = [`stack ${own}`, ...parameters.map(here('parameter'))];
  return { writes: new Set([...held, ...provided]), uses: [...held, ...reads] };
}

/** Adds what only planning shows: two stacks keep the order of their waves if one changes what the other uses. */
export function withPlannedOrder(
  waves: readonly (readonly StackPlan[])[],
  dependencies: Dependencies,
): Map<string, string[]> {
  const stacks = waves.flatMap((plans, wave) =>
    plans.map((plan) => ({ name: plan.name, wave, isPlanned: !!plan.planned, ...footprintOf(plan) })),
  );
  type Stack = (typeof stacks)[number];
  // Nothing is known of a stack that cannot be planned yet.
  const affects = (one: Stack, other: Stack): boolean => !one.isPlanned || other.uses.some((it) => one.writes.has(it));
  const follows = (later: Stack, earlier: Stack): boolean =>
    earlier.wave < later.wave &&
    (dependencies.get(later.name)?.includes(earlier.name) || affects(earlier, later) || affects(later, earlier));
  return new Map(
    stacks.map((later) => [later.name, stacks.filter((it) => follows(later, it)).map(({ name }) => name)]),
  );
}
