import type { Json, JsonObject } from '../../core/json';
import { VERSION } from '../../core/version';
import type { OperationType } from '../../protocol/event';
import type { Operation, ResourceAddress } from '../../protocol/operation';
import type { JournalOperation, Segment } from '../../store/journal';
import type { ResourceRecord } from '../../store/state';
import type { Run } from '../model/run';
import { rootOf } from '../model/run-spec';
import { importsBefore } from './imports';
import { ListIndex } from './list-index';
import { addressKey, recordOf } from './working-state';

function identify(
  run: Run,
  { stackName, logicalId }: ResourceAddress,
): Pick<JournalOperation, 'logicalId' | 'stackName'> {
  return { logicalId, stackName: stackName === run.spec.stackName ? undefined : stackName };
}

/** A segment's operations and then its failed ones. A step's `entry` is an index into this list. */
export function entriesOf(segment: Segment): JournalOperation[] {
  return [...segment.operations, ...(segment.failedOperations ?? [])];
}

type Displaced = { entry: number; key: string; value: Json };

/** A segment's entries never change in place, so this can be cached. */
const displacedBySegment = new WeakMap<Segment, Displaced[]>();

/** The settings that a segment's entries overwrote. */
export function displacedBy(segment: Segment): readonly Displaced[] {
  const all =
    displacedBySegment.get(segment) ??
    entriesOf(segment).flatMap(({ displaced = {} }, entry) =>
      Object.entries(displaced).map(([key, value]) => ({ entry, key, value })),
    );
  displacedBySegment.set(segment, all);
  return all;
}

const keyOf = ({ stackName = '', logicalId }: Pick<JournalOperation, 'logicalId' | 'stackName'>): string =>
  addressKey({ stackName, logicalId });

const byResource = new ListIndex<JournalOperation>(keyOf);

/** What this deploy has done to a resource so far. */
export function operationOn(run: Run, address: ResourceAddress): JournalOperation | undefined {
  return byResource.find(run.journal.operations, keyOf(identify(run, address))).at(-1);
}

/** Merges what tasks overwrote. The earliest find wins, because a later task may have found our own value. */
function displacedIn(...tasks: (JsonObject | undefined)[]): JsonObject | undefined {
  const found = tasks.toReversed().flatMap((task = {}) => Object.entries(task).filter(([, value]) => value !== null));
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

function changeTypeOf(before: ResourceRecord | undefined, after: ResourceRecord | undefined): OperationType {
  if (!after) return 'DELETE';
  return before ? 'UPDATE' : 'CREATE';
}

/**
 * Notes a change that has just been made to a record. A resource has one entry however many tasks it took:
 * from the record that the deploy found, to the one there is now.
 */
export function journalOperation(
  run: Run,
  address: ResourceAddress,
  before: ResourceRecord | undefined,
  details: Pick<JournalOperation, 'how' | 'revivedFrom' | 'takenBack' | 'imported' | 'displaced' | 'updatePolicy'> = {},
): void {
  const { operations } = run.journal;
  const identity = identify(run, address);
  const earlier = operationOn(run, address);
  if (earlier) byResource.remove(operations, earlier);
  const previousState = earlier ? earlier.previousState : structuredClone(before);
  const record = recordOf(run, address);
  const subject = record ?? previousState;
  if (!subject) return;
  byResource.add(operations, {
    ...identity,
    changeType: changeTypeOf(previousState, record),
    resourceType: subject.resourceType,
    provisionedBy: subject.provisionedBy,
    previousState,
    physicalId: subject.physicalId,
    properties: record?.properties,
    how: earlier ? earlier.how : details.how,
    revivedFrom: earlier?.revivedFrom ?? details.revivedFrom,
    takenBack: earlier?.takenBack ?? details.takenBack,
    imported: earlier?.imported ?? details.imported,
    displaced: displacedIn(earlier?.displaced, details.displaced),
    updatePolicy: details.updatePolicy,
  });
}

/** Notes a failed create, or a failed update that may have changed something. */
export function journalFailure(
  run: Run,
  address: ResourceAddress,
  operation: Operation,
  attemptedProperties: JsonObject,
  { physicalId, how, displaced }: Pick<JournalOperation, 'physicalId' | 'how' | 'displaced'>,
): void {
  run.journal.failedOperations.push({
    ...identify(run, address),
    changeType: operation.verb === 'create' ? 'CREATE' : 'UPDATE',
    resourceType: operation.resourceType,
    provisionedBy: operation.layer,
    previousState: operation.verb === 'create' ? undefined : structuredClone(recordOf(run, address)),
    physicalId,
    attemptedProperties,
    how,
    displaced: displacedIn(displaced),
    updatePolicy: operation.verb === 'update' ? operation.updatePolicy : undefined,
  });
}

export function setSegments(run: Run, segments: Segment[]): void {
  const { journal, spec } = run;
  if (!journal.file && segments.length === 0) return;
  const file = { ...journal.file, journalVersion: 1 as const, ...rootOf(spec), segments };
  journal.file = segments.length > 0 ? file : undefined;
  journal.changedIn = run.round;
}

/** Moves what this deploy did into the journal. False when it did nothing. */
export function closeSegment(
  run: Run,
  reason: 'no-rollback-failure' | 'interrupted' | 'auto-rollback-started',
): boolean {
  const { journal, spec } = run;
  const [operations, failedOperations] = [journal.operations.splice(0), journal.failedOperations.splice(0)];
  if (operations.length + failedOperations.length === 0) return false;
  const initialDeploy = !Object.hasOwn(spec.before, spec.stackName);
  const segment = {
    runId: spec.runId,
    timestamp: run.now,
    reason,
    initialDeploy,
    importsBefore: importsBefore(run),
    cdkdVersion: VERSION,
    operations,
    failedOperations,
  };
  setSegments(run, [...(journal.file?.segments ?? []), segment]);
  return true;
}
