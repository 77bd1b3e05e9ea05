import { createHash } from 'node:crypto';
import { type Json, own } from '../../core/json';
import type { ResourceAddress } from '../../protocol/operation';
import { NESTED_SEPARATOR, parentAddress } from '../../store/keys';
import { NEW_STATE_VERSION, type PendingDelete, type ResourceRecord, type StackState } from '../../store/state';
import type { WorkingState } from '../model/checkpoint';
import type { Run } from '../model/run';
import type { RecordKey } from '../model/step';
import { ListIndex } from './list-index';

// Every change to a stack's state goes through `changeState`, which marks that state to be saved.

export const nestedName = ({ stackName, logicalId }: ResourceAddress): string =>
  `${stackName}${NESTED_SEPARATOR}${logicalId}`;

export const addressKey = ({ stackName, logicalId }: ResourceAddress): string => `${stackName}/${logicalId}`;

export const isSameAddress = (left: ResourceAddress, right: ResourceAddress): boolean =>
  left.stackName === right.stackName && left.logicalId === right.logicalId;

export function stateOf(run: Run, stackName: string): StackState | undefined {
  return own(run.state.stacks, stackName);
}

export function emptyState(stackName: string, region: string, stackInstanceId: string | undefined): StackState {
  const parent = parentAddress(stackName);
  return {
    version: NEW_STATE_VERSION,
    region,
    stackName,
    resources: {},
    outputs: {},
    exportNames: [],
    stackInstanceId,
    ...(parent && { parentStack: parent.stackName, parentLogicalId: parent.logicalId, parentRegion: region }),
  };
}

/** The stack's state, made if need be, and marked to be saved this round. */
export function changeState(run: Run, stackName: string): StackState {
  const { environment, stacks } = run.spec;
  const state =
    stateOf(run, stackName) ?? emptyState(stackName, environment.region, own(stacks, stackName)?.stackInstanceId);
  run.state.stacks[stackName] = state;
  // A take-over saves all of its records or none.
  if (!run.spec.takeOver || run.schedule.phase === 'cleanup') run.state.changedIn[stackName] = run.round;
  state.lastModified = run.now;
  return state;
}

export function removeState(run: Run, stackName: string): void {
  delete run.state.stacks[stackName];
  run.state.changedIn[stackName] = run.round;
}

export function isEmptied(state: StackState | undefined): boolean {
  return !state || (Object.keys(state.resources).length === 0 && !state.pendingDeletes?.length);
}

export function recordOf(run: Run, { stackName, logicalId }: ResourceAddress): ResourceRecord | undefined {
  return own(stateOf(run, stackName)?.resources, logicalId);
}

type Added = ResourceAddress & { record: ResourceRecord };

const added = new WeakMap<WorkingState, Added[]>();

/** The records that were put into a state since the first call. The list grows, so that an index of them can keep up. */
export function addedRecords({ state }: Run): readonly Added[] {
  const records = added.get(state) ?? [];
  added.set(state, records);
  return records;
}

export function putRecord(run: Run, { stackName, logicalId }: ResourceAddress, record: ResourceRecord): void {
  changeState(run, stackName).resources[logicalId] = record;
  added.get(run.state)?.push({ stackName, logicalId, record });
}

const pendingById = new ListIndex<PendingDelete>(({ logicalId }) => logicalId);

export function pendingOf(run: Run, { stackName, logicalId }: ResourceAddress): PendingDelete[] {
  return pendingById.find(stateOf(run, stackName)?.pendingDeletes, logicalId);
}

export const digestOf = (value: Json): string => createHash('sha256').update(JSON.stringify(value)).digest('base64');

/** An id alone does not tell pending deletes apart: a stage has the same one in every API. */
export function recordKeyOf({
  resourceType,
  physicalId,
  properties,
}: Pick<ResourceRecord, 'resourceType' | 'physicalId' | 'properties'>): RecordKey {
  return { pending: digestOf([resourceType, physicalId, properties]) };
}

/** If two entries are alike this gives the later one, which is the one that a rollback has just added. */
export function findPending(run: Run, address: ResourceAddress, { pending }: RecordKey): PendingDelete | undefined {
  return pendingOf(run, address).findLast(({ record }) => recordKeyOf(record).pending === pending);
}

export function addPending(
  run: Run,
  { stackName, logicalId }: ResourceAddress,
  cause: PendingDelete['cause'],
  record: ResourceRecord,
  flags: Pick<PendingDelete, 'uncommitted' | 'complete'> = {},
): void {
  const state = changeState(run, stackName);
  state.pendingDeletes ??= [];
  pendingById.add(state.pendingDeletes, { logicalId, cause, record, ...flags });
  added.get(run.state)?.push({ stackName, logicalId, record });
}

/** A generated name is never used twice, because its resource may have been retained or may still be going. */
export function retireName(run: Run, { stackName, logicalId }: ResourceAddress, generation: number | undefined): void {
  if (generation !== undefined) retireGeneration(changeState(run, stackName), logicalId, generation);
}

/** For a record that leaves its logical id. */
export const retireGenerationOf = (state: StackState, logicalId: string, record: ResourceRecord): void =>
  retireGeneration(state, logicalId, generationOf(record));

function retireGeneration(state: StackState, logicalId: string, generation: number | undefined): void {
  if (generation === undefined) return;
  const highest = Math.max(generation, own(state.retiredNameGenerations, logicalId) ?? 0);
  state.retiredNameGenerations ??= {};
  state.retiredNameGenerations[logicalId] = highest;
}

const generationOf = (record: ResourceRecord | undefined): number | undefined =>
  record?.nameGenerationHigh === undefined
    ? record?.nameGeneration
    : Math.max(record.nameGenerationHigh, record.nameGeneration ?? 0);

export function nextNameGeneration(run: Run, address: ResourceAddress): number {
  const used = [
    own(stateOf(run, address.stackName)?.retiredNameGenerations, address.logicalId),
    generationOf(recordOf(run, address)),
    ...pendingOf(run, address).map(({ record }) => generationOf(record)),
  ];
  return Math.max(-1, ...used.filter((generation) => generation !== undefined)) + 1;
}

/** Takes a record out of the state, and returns it. */
export function dropRecord(run: Run, address: ResourceAddress, recordKey: RecordKey = {}): ResourceRecord | undefined {
  const entry = recordKey.pending ? findPending(run, address, recordKey) : undefined;
  const record = recordKey.pending ? entry?.record : recordOf(run, address);
  if (!record) return undefined;
  const state = changeState(run, address.stackName);
  if (entry && state.pendingDeletes) {
    pendingById.remove(state.pendingDeletes, entry);
    if (state.pendingDeletes.length === 0) state.pendingDeletes = undefined;
  } else {
    delete state.resources[address.logicalId];
  }
  retireGenerationOf(state, address.logicalId, record);
  return record;
}
