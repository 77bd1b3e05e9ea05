import { omit } from 'es-toolkit/object';
import type { CallbackContext, Identity, Operation, ResourceAddress } from '../../protocol/operation';
import { layerOf, type ResourceRecord } from '../../store/state';
import { claimsOf, nameClaimOf } from '../claims/claims';
import { markChildrenLost } from '../claims/lost-children';
import { noteWrites } from '../claims/overwrites';
import { isKnownAsMadeElsewhere } from '../claims/ownership';
import { forgetRetained } from '../claims/retention';
import type { Run } from '../model/run';
import { plannedResource } from '../model/run';
import type { ActiveOperation, RecordDraft, RecordKey, Recreation, StateChange, Step, Task } from '../model/step';
import { attributesAfterUpdate, definedOnly } from '../state/attributes';
import { replacePolicyOf } from '../state/deletion-policy';
import { isUncommittedImport } from '../state/imported';
import { journalOperation } from '../state/journal';
import { addPending, dropRecord, findPending, putRecord, recordOf } from '../state/working-state';
import { applyTakeOverSuccess } from './take-over-success';

// What a task's success does to the state and the journal.

export function newRecord(
  draft: RecordDraft,
  { physicalId = '', attributes, refValue, madeElsewhere }: Partial<Identity>,
): ResourceRecord {
  const { resourceType, properties, ...rest } = draft;
  const record = { physicalId, resourceType, properties, attributes: definedOnly(attributes), ...rest, refValue };
  return madeElsewhere ? { ...record, madeElsewhere } : record;
}

/** Moves a record to the pending deletes, under the policy of the template that replaces it. */
export function supersede(run: Run, address: ResourceAddress, old: ResourceRecord): void {
  const resource = plannedResource(run, address);
  const followsTemplate = resource && !isUncommittedImport(run, address);
  const record = followsTemplate ? { ...old, updateReplacePolicy: replacePolicyOf(old, resource) } : old;
  addPending(run, address, 'replaced', record, { uncommitted: true });
}

/** Drops the attributes that creating or deleting this resource changes on others, so that they are read again. */
function forgetChangedAttributes(run: Run, { stackName }: Step, record: ResourceRecord | undefined): void {
  const changed = record && run.types.get(record.resourceType).changesAttributesOfParent;
  if (!changed) return;
  for (const logicalId of record.dependencies ?? []) {
    const address = { stackName, logicalId };
    const parent = recordOf(run, address);
    if (parent) putRecord(run, address, { ...parent, attributes: omit(parent.attributes ?? {}, changed) });
  }
}

type Result = Partial<Identity> & Pick<CallbackContext, 'displaced'>;

/** Whether the step's create takes the place of a resource that existed when the run began. */
export function isReplacement(step: Step, old: ResourceRecord | undefined): boolean {
  const recreation = step.kind === 'apply' ? step.recreation : undefined;
  return old !== undefined || (recreation !== undefined && !recreation.wasGone);
}

function created(run: Run, step: Step, draft: RecordDraft, identity: Result): void {
  const old = recordOf(run, step);
  const { madeElsewhere = isKnownAsMadeElsewhere(run, draft) } = identity;
  if (old) supersede(run, step, old);
  putRecord(run, step, newRecord(draft, { ...identity, madeElsewhere }));
  forgetChangedAttributes(run, step, recordOf(run, step));
  journalOperation(run, step, old, { how: old && 'replaced', displaced: identity.displaced });
  const name = nameClaimOf(run.types, draft);
  if (name) forgetRetained(run, (retained) => nameClaimOf(run.types, retained) === name);
  run.result.counts[isReplacement(step, old) ? 'updated' : 'created']++;
}

function updatedRecord(
  run: Run,
  base: ResourceRecord,
  physicalId: string,
  identity: Partial<Identity>,
): ResourceRecord {
  const { physicalId: newId = physicalId } = identity;
  const refAt = (id: string): string => run.types.ref({ ...base, physicalId: id, refValue: undefined });
  // A recorded `Ref` outlasts a change to a part of the id that it does not depend on, such as a record set's type.
  const keepsRef = newId === physicalId || (base.refValue !== undefined && refAt(newId) === refAt(physicalId));
  return {
    ...base,
    physicalId: newId,
    attributes: attributesAfterUpdate(run, base, identity.attributes),
    refValue: identity.refValue ?? (keepsRef ? base.refValue : undefined),
    attemptedProperties: undefined,
    // Drift detection compares against this, and would now report our own change.
    observedProperties: undefined,
  };
}

function updated(run: Run, step: Step, operation: Operation, draft: RecordDraft, identity: Result): void {
  const old = recordOf(run, step);
  if (!old || operation.verb !== 'update') return;
  if (identity.supersedes) supersede(run, step, old);
  // What others refer to must survive a move between layers, whose identifiers may differ.
  const refValue = layerOf(old) === operation.layer ? old.refValue : run.types.ref(old);
  const base = { ...old, ...draft, refValue, overwritten: undefined, propertiesBeforeDrift: undefined };
  putRecord(run, step, updatedRecord(run, base, operation.existing.physicalId, identity));
  journalOperation(run, step, old, {
    how: identity.supersedes ? 'replaced' : 'in-place',
    displaced: identity.displaced,
    updatePolicy: operation.updatePolicy,
  });
  run.result.counts.updated++;
}

function reverted(
  run: Run,
  step: Step,
  operation: Operation,
  wanted: ResourceRecord,
  identity: Partial<Identity>,
): void {
  const live = recordOf(run, step);
  if (!live || operation.verb !== 'update') return;
  if (identity.supersedes) addPending(run, step, 'remnant', live, { complete: true });
  // An id from the other layer is of no use to the record that comes back.
  const isOwnLayer = layerOf(wanted) === operation.layer;
  const result = isOwnLayer ? identity : { attributes: identity.attributes };
  const base = { ...wanted, lostWithParent: live.lostWithParent };
  putRecord(
    run,
    step,
    updatedRecord(run, base, isOwnLayer ? operation.existing.physicalId : wanted.physicalId, result),
  );
}

function learned(
  run: Run,
  { of: address, forStep, check }: StateChange & { kind: 'read' },
  { attributes, gone }: Partial<Identity>,
): void {
  if (check !== undefined) {
    run.state.existence ??= {};
    run.state.existence[check] = !gone;
    return;
  }
  const reader = forStep === undefined ? undefined : run.schedule.steps[forStep];
  if (reader) {
    reader.ssmValues = { ...reader.ssmValues, ...definedOnly(attributes) };
    return;
  }
  const record = recordOf(run, address);
  if (record) putRecord(run, address, { ...record, attributes: { ...definedOnly(attributes), ...record.attributes } });
}

function deleted(run: Run, step: Step, recordKey: RecordKey): void {
  const wasRemoved = !recordKey.pending || findPending(run, step, recordKey)?.cause === 'removed';
  const record = dropRecord(run, step, recordKey);
  forgetChangedAttributes(run, step, record);
  // A create that failed late may have had children, and its successor is about to take its name.
  if (record && step.kind === 'apply' && layerOf(record) === 'sdk') {
    markChildrenLost(run, { stackName: step.stackName, logicalId: step.logicalId, record });
  }
  // The step may go on to another record, which needs a snapshot of its own.
  step.snapshot = undefined;
  if (wasRemoved && run.schedule.phase === 'cleanup') run.result.counts.deleted++;
}

/** The first half of a replacement that keeps its name, whether this run deleted the old resource or found it gone. */
export function deletedBeforeCreate(run: Run, step: Step, recreation: Recreation): void {
  const record = dropRecord(run, step);
  if (record) markChildrenLost(run, { stackName: step.stackName, logicalId: step.logicalId, record });
  journalOperation(run, step, record, { how: 'recreated' });
  if (step.kind === 'apply') step.recreation = recreation;
}

export function applySuccess(
  run: Run,
  step: Step,
  task: Task & Pick<ActiveOperation, 'callbackContext'>,
  identity: Partial<Identity> = {},
): void {
  const { operation, stateChange, callbackContext } = task;
  const result = { ...identity, displaced: callbackContext?.displaced };
  switch (stateChange.kind) {
    case 'create':
      created(run, step, stateChange.draft, result);
      break;
    case 'update':
      updated(run, step, operation, stateChange.draft, result);
      break;
    case 'revert':
      reverted(run, step, operation, stateChange.record, identity);
      break;
    case 'delete':
      deleted(run, step, stateChange.recordKey);
      return;
    case 'take-over':
      applyTakeOverSuccess(run, step, { operation, draft: stateChange.draft }, identity);
      return;
    case 'snapshot':
      step.snapshot = { id: identity.snapshotId };
      return;
    case 'read':
      learned(run, stateChange, identity);
      // If it has changed nothing yet it starts afresh, and not at all if the run has halted meanwhile.
      if (step.startedAt === undefined) step.status = 'waiting';
      return;
    case 'delete-before-create':
      deletedBeforeCreate(run, step, stateChange.recreation);
      return;
  }
  if (step.kind === 'apply') step.applied = true;
  if (step.kind === 'undo' || step.kind === 'revert-failed' || step.kind === 'rewrite') step.reverted = true;
  const record = recordOf(run, step);
  if (record) noteWrites(run, record, [...claimsOf(run, step, record).values()]);
}
