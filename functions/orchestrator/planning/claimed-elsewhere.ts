import { type HeldClaim, type RunSpec, sharedClaimIdsOf } from '../../engine';
import { claimRuleOf } from '../../resource-types/claims';
import { namespaceOf } from '../../resource-types/names/unique';
import type { Connection } from '../../store/backend';
import type { ResourceRecord, StackState } from '../../store/state';
import { readUnlessUnrelated, registryOf } from './lookups/other-stacks';
import type { RegionStates } from './lookups/region-states';

/** What a stack is deleting is not among them, but what a rollback may yet put back is. */
function recordsKept({ resources, pendingDeletes = [] }: StackState): ResourceRecord[] {
  const restorable = pendingDeletes.filter(({ cause, attempted }) => cause === 'replaced' && !attempted);
  return [...Object.values(resources), ...restorable.map(({ record }) => record)];
}

/** Of the claims that a run would give up, those that another stack of the region holds too, with that stack. */
export async function findClaimedElsewhere(
  connection: Connection,
  states: RegionStates,
  spec: RunSpec,
  removed: readonly HeldClaim[],
): Promise<Record<string, string>> {
  const ids = new Set(removed.map(({ id }) => id));
  const namespaces = new Set(removed.map(({ record }) => namespaceOf(record.resourceType)));
  const hasSettings = removed.some(({ parent }) => parent !== undefined);
  const mayOverlap = ({ resourceType }: ResourceRecord): boolean =>
    namespaces.has(namespaceOf(resourceType)) || (hasSettings && claimRuleOf(resourceType) !== undefined);

  // A stack that gives a resource to this one may not have forgotten it yet.
  const isOursNow = ({ resourceType, physicalId }: ResourceRecord): boolean =>
    spec.stateEdits?.some(
      (edit) => edit.movedFrom && edit.resourceType === resourceType && edit.physicalId === physicalId,
    ) ?? false;

  const read = async (stackName: string): Promise<{ stackName: string; record: ResourceRecord }[]> => {
    const state = await readUnlessUnrelated(states, stackName, removed);
    return (state ? recordsKept(state) : [])
      .filter((record) => mayOverlap(record) && !isOursNow(record))
      .map((record) => ({ stackName, record }));
  };
  const theirs = (await Promise.all((await states.names(spec.locked)).map(read))).flat();
  const types = await registryOf(connection, spec, [...new Set(theirs.map(({ record }) => record.resourceType))]);
  return Object.fromEntries(
    theirs.flatMap(({ stackName, record }) =>
      sharedClaimIdsOf(types, record).flatMap((id) => (ids.has(id) ? [[id, stackName]] : [])),
    ),
  );
}
