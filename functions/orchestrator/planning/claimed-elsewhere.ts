import { CdkplaneError } from '../../core/errors';
import { type HeldClaim, type RunSpec, sharedClaimIdsOf } from '../../engine';
import { sdkProviderFor } from '../../providers/aws';
import { loadTypeFacts } from '../../providers/cloud-control/registry';
import { claimRuleOf } from '../../resource-types/claims';
import { namespaceOf } from '../../resource-types/names/unique';
import { TypeRegistry } from '../../resource-types/type-registry';
import type { Connection } from '../../store/backend';
import type { ResourceRecord, StackState } from '../../store/state';
import type { RegionStates } from './lookups/region-states';

/** What a stack is deleting is not among them, but what a rollback may yet put back is. */
function recordsKept({ resources, pendingDeletes = [] }: StackState): ResourceRecord[] {
  const restorable = pendingDeletes.filter(({ cause, attempted }) => cause === 'replaced' && !attempted);
  return [...Object.values(resources), ...restorable.map(({ record }) => record)];
}

/** Another stack may hold the same thing through a type that this run has no facts about. */
export async function registryOf(
  connection: Connection,
  spec: RunSpec,
  types: readonly string[],
): Promise<TypeRegistry> {
  const [facts, providers] = await Promise.all([
    Promise.all(types.map((type) => spec.types[type] ?? loadTypeFacts(connection, type, { askRegistry: false }))),
    Promise.all(types.map(sdkProviderFor)),
  ]);
  return new TypeRegistry(
    Object.fromEntries(facts.flatMap((one) => (one ? [[one.type, one]] : []))),
    new Map(providers.flatMap((one) => (one ? [[one.type, one]] : []))),
    spec.environment,
  );
}

/** A damaged state stops only the runs whose resources it mentions. */
export async function readUnlessUnrelated(
  states: RegionStates,
  stackName: string,
  claims: readonly { record: ResourceRecord }[],
): Promise<StackState | undefined> {
  try {
    return await states.get(stackName);
  } catch (error) {
    if (!(error instanceof CdkplaneError)) throw error;
    const { state: bucket, region } = states.backend;
    const text = (await bucket.get(bucket.keys.state({ stackName, region })))?.text ?? '';
    if (claims.some(({ record }) => text.includes(record.physicalId))) throw error;
    return undefined;
  }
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
