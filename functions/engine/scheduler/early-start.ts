import { own } from '../../core/json';
import { earlyStartOf, isOutboundRouting } from '../../resource-types/early-start';
import { referencesOf } from '../../template/expression';
import { plannedResource, type Run } from '../model/run';
import type { PlannedResource } from '../model/run-spec';
import type { Step } from '../model/step';
import { recordToImport } from '../state/imported';
import { isNewResource, unstableRecord } from '../state/unstable';
import { pendingOf, recordOf } from '../state/working-state';
import { needsOf } from './reported-identity';

// A step waits until all that it depends on is stable, directly or not. Only the first create of a listed type may start
// sooner. An update never does, because its resource may be serving.

/** Whether the resource can be created although this dependency has not finished. */
function canPrecede(run: Run, resource: PlannedResource, need: Step): boolean {
  const needed = need.kind === 'apply' ? plannedResource(run, need) : undefined;
  if (!needed) return false;
  const unstable = unstableRecord(run, need);
  if (!unstable && !isOutboundRouting(needed.type, needed.properties)) return false;
  const uses = referencesOf(Object.values(resource.properties)).filter(({ logicalId }) => logicalId === need.logicalId);
  if (!unstable) return uses.length === 0;
  if (uses.length === 0 || resource.dependsOn?.includes(need.logicalId)) return false;
  return uses.every(({ attribute }) => attribute === undefined || own(unstable.attributes, attribute) !== undefined);
}

function hasNewParents(run: Run, { stackName }: Step, resource: PlannedResource, property: string): boolean {
  const parents = [own(resource.properties, property) ?? null].flat().map(referencesOf);
  return parents.every(
    (uses) => uses.length > 0 && uses.every(({ logicalId }) => isNewResource(run, { stackName, logicalId })),
  );
}

/** Whether a waiting step may start before all that it depends on is stable. */
export function mayStartEarly(run: Run, step: Step): boolean {
  const rule = step.kind === 'apply' ? earlyStartOf(step.resourceType) : undefined;
  const resource = rule && plannedResource(run, step);
  if (!resource || recordOf(run, step) || recordToImport(run, step)) return false;
  // After a late failure, the rollback would leave such a resource behind.
  if ([resource.deletionPolicy, resource.updateReplacePolicy].includes('Retain')) return false;
  return (
    needsOf(run, step).every((need) => need.status === 'done' || canPrecede(run, resource, need)) &&
    pendingOf(run, step).length === 0 &&
    (rule.parent === undefined || hasNewParents(run, step, resource, rule.parent))
  );
}
