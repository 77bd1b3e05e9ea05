import { own } from '../../core/json';
import { NESTED_STACK } from '../../core/resource-types';
import { updatesInPlace } from '../../protocol/change-set';
import type { ResourceAddress } from '../../protocol/operation';
import { exportsOf } from '../../store/cdkd/exports';
import { referencesOf, waitsOf } from '../../template/expression';
import type { Expression } from '../../template/model';
import type { Run } from '../model/run';
import { plannedResource } from '../model/run';
import { addressKey } from '../state/working-state';
import { withdrawnExports } from '../values/outputs';
import type { Simulation } from './simulate';

/** By stack, the exports that are gone or different at the end of a simulation. */
export function exportsLost(run: Run, { end }: Simulation): Map<string, string[]> {
  const lost = Object.entries(run.state.stacks).map(([stackName, state]) => {
    const after = exportsOf(own(end.state.stacks, stackName));
    return [stackName, withdrawnExports(run, state, after)] as const;
  });
  return new Map(lost.filter(([, names]) => names.length > 0));
}

/** Whether a value can follow from one of these resources. What crosses the edge of a nested stack is taken to. */
function followsFrom(run: Run, sources: readonly ResourceAddress[], stackName: string, value: Expression): boolean {
  const keys = new Set(sources.map(addressKey));
  const isAnyElsewhere = sources.some((source) => source.stackName !== stackName);
  const seen = new Set<string>();
  const queue = [value];
  for (const expression of queue) {
    if (isAnyElsewhere && [...waitsOf(expression)].some(({ name }) => name !== 'Ref' && name !== 'Fn::GetAtt')) {
      return true;
    }
    for (const { logicalId } of referencesOf(expression)) {
      const address = { stackName, logicalId };
      const resource = plannedResource(run, address);
      if (keys.has(addressKey(address)) || (isAnyElsewhere && resource?.type === NESTED_STACK)) return true;
      if (resource && !seen.has(logicalId)) queue.push(Object.values(resource.properties));
      seen.add(logicalId);
    }
  }
  return false;
}

/**
 * By stack, the exports that a run might change or remove. Besides those that the simulation shows, Cloud Control and
 * CloudFormation may refuse an update only once they are asked, and the resource is then replaced.
 */
export function exportsAtRisk(run: Run, possible: Simulation): Map<string, string[]> {
  const atRisk = exportsLost(run, possible);
  const updated = possible.changes
    .filter((change) => updatesInPlace(change) && change.provisionedBy !== 'sdk')
    .map(({ stackName = run.spec.stackName, logicalId }) => ({ stackName, logicalId }));
  for (const [stackName, { outputs }] of updated.length > 0 ? Object.entries(run.spec.stacks) : []) {
    const held = exportsOf(own(run.state.stacks, stackName));
    for (const { exportName, value } of Object.values(outputs)) {
      if (exportName === undefined || !Object.hasOwn(held, exportName)) continue;
      if (!followsFrom(run, updated, stackName, value)) continue;
      atRisk.set(stackName, [...new Set([...(atRisk.get(stackName) ?? []), exportName])]);
    }
  }
  return atRisk;
}
