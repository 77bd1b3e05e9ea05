import type { Environment } from '../../core/environment';
import type { JsonObject } from '../../core/json';
import { own, same } from '../../core/json';
import { NESTED_STACK } from '../../core/resource-types';
import type { ResourceAddress } from '../../protocol/operation';
import type { ResourceRecord } from '../../store/state';
import { isRetainedWhole } from '../graph/delete';
import type { Run } from '../model/run';
import { plannedResource } from '../model/run';
import type { PlannedResource } from '../model/run-spec';
import type { Step, StepOf } from '../model/step';
import { skipRollback } from '../state/failures';
import { emitEvent, noteChange } from '../state/history';
import { journalOperation } from '../state/journal';
import {
  changeState,
  dropRecord,
  findPending,
  isEmptied,
  isSameAddress,
  nestedName,
  pendingOf,
  putRecord,
  recordKeyOf,
  recordOf,
  removeState,
  stateOf,
} from '../state/working-state';
import type { Outputs } from '../values/outputs';
import { evaluateOutputs } from '../values/outputs';
import { resolveProperties } from '../values/resolve';
import { templateFields } from './apply';
import { aboutRecord } from './delete';
import type { Next } from './next';
import { whenKnown } from './next';

// A nested stack is no task: its resources are steps of the same run, and these keep its record in its parent.

type Bracket = StepOf<'enter' | 'leave'>;

export const nestedStackArn = ({ region, account }: Environment, { stackName, logicalId }: ResourceAddress): string =>
  `arn:cdkd-local:${region}:${account}:nested-stack/${stackName}/${logicalId}`;

/** Records the nested stack before anything in it exists, since the record is how its state is found. */
export function enterNested(step: Bracket, run: Run): Next {
  const resource = plannedResource(run, step);
  if (!resource) return 'done';
  return whenKnown(step, resolveProperties(run, step, resource), (properties) =>
    recordNested(step, resource, properties, run),
  );
}

function recordNested(step: Bracket, resource: PlannedResource, properties: JsonObject, run: Run): Next {
  const record = recordOf(run, step);
  if (record && same(run.reveal(record.properties), run.reveal(properties))) return 'done';

  const physicalId = record?.physicalId ?? nestedStackArn(run.spec.environment, step);
  const [awaitingDelete] = pendingOf(run, step).filter((entry) => entry.record.resourceType === NESTED_STACK);
  if (awaitingDelete) dropRecord(run, step, recordKeyOf(awaitingDelete.record));
  // What an earlier stack retained is taken back, and a rollback must leave it retained.
  // The commit sets the real policy.
  const wasRetained =
    !record && (awaitingDelete ? isRetainedWhole(awaitingDelete.record) : !isEmptied(stateOf(run, nestedName(step))));
  const entered = {
    ...record,
    physicalId,
    resourceType: NESTED_STACK,
    properties,
    ...templateFields(resource),
    ...(record && { deletionPolicy: record.deletionPolicy, updateReplacePolicy: record.updateReplacePolicy }),
    ...(wasRetained && { deletionPolicy: 'Retain' }),
    constructPath: resource.constructPath,
    provisionedBy: 'sdk' as const,
  };
  putRecord(run, step, entered);
  changeState(run, nestedName(step));
  journalOperation(run, step, record, { how: record && 'in-place', revivedFrom: awaitingDelete && 'removed' });

  step.operation = record ? 'UPDATE' : 'CREATE';
  step.startedAt = run.now;
  emitEvent(run, {
    eventType: 'RESOURCE_STARTED',
    ...aboutRecord(step, entered),
    physicalId: undefined,
    operation: step.operation,
  });
  return 'done';
}

function entranceOf(step: Step, run: Run): Bracket | undefined {
  return run.schedule.steps.find((other): other is Bracket => other.kind === 'enter' && isSameAddress(other, step));
}

/** Hands the nested stack's outputs to its parent. */
export function leaveNested(step: Bracket, run: Run): Next {
  const record = recordOf(run, step);
  const planned = own(run.spec.stacks, nestedName(step));
  if (!record || !planned) return 'done';
  return whenKnown(step, evaluateOutputs(run, nestedName(step)), (outputs) =>
    recordOutputs(step, record, outputs, run),
  );
}

function recordOutputs(step: Bracket, record: ResourceRecord, { values }: Outputs, run: Run): Next {
  const attributes = Object.fromEntries(Object.entries(values).map(([name, value]) => [`Outputs.${name}`, value]));
  if (!same(record.attributes ?? {}, attributes)) {
    putRecord(run, step, { ...record, attributes });
    journalOperation(run, step, record, { how: 'in-place' });
  }
  const { operation, startedAt = run.now } = entranceOf(step, run) ?? {};
  if (!operation) return 'done';
  noteChange(run, step, { action: operation, provisionedBy: 'sdk' });
  run.result.counts[operation === 'CREATE' ? 'created' : 'updated']++;
  emitEvent(run, {
    eventType: 'RESOURCE_SUCCEEDED',
    ...aboutRecord(step, record),
    operation,
    durationMs: run.now - startedAt,
  });
  return 'done';
}

/** Ends the events of nested stacks that a halted deploy entered and never left. */
export function abandonNested(run: Run): void {
  for (const step of run.schedule.steps.filter(({ kind, status }) => kind === 'leave' && status === 'waiting')) {
    const { operation, startedAt = run.now } = entranceOf(step, run) ?? {};
    if (!operation) continue;
    const { stackName, logicalId, resourceType } = step;
    const error = { name: 'NestedStackIncomplete', message: 'The run stopped before this nested stack was complete.' };
    emitEvent(run, {
      eventType: 'RESOURCE_FAILED',
      stackName,
      logicalId,
      resourceType,
      operation,
      durationMs: run.now - startedAt,
      error,
    });
  }
}

/** Removes a nested stack's record and state once nothing is left in it. */
export function deleteNested(step: StepOf<'delete-nested'>, run: Run): Next {
  const { recordKey, undoes } = step;
  const record = recordKey && (recordKey.pending ? findPending(run, step, recordKey)?.record : recordOf(run, step));
  if (!record) return 'done';
  const about = { ...aboutRecord(step, record), operation: undoes ?? 'DELETE' };
  if (isRetainedWhole(record, undoes)) {
    emitEvent(run, { eventType: 'RESOURCE_RETAINED', ...about });
    noteChange(run, step, { action: 'DELETE', provisionedBy: 'sdk', note: 'retained' });
  } else if (isEmptied(stateOf(run, nestedName(step)))) {
    removeState(run, nestedName(step));
    noteChange(run, step, { action: 'DELETE', provisionedBy: 'sdk' });
    if (!undoes) run.result.counts.deleted++;
    emitEvent(run, { eventType: undoes ? 'ROLLBACK_RESOURCE_SUCCEEDED' : 'RESOURCE_SUCCEEDED', ...about });
  } else {
    const reason = 'the nested stack still has resources that were not deleted';
    if (undoes) return skipRollback(run, step, undoes, reason);
    run.result.counts.skipped++;
    emitEvent(run, { eventType: 'RESOURCE_SKIPPED', ...about, reason });
    return 'skipped';
  }
  dropRecord(run, step, recordKey);
  return 'done';
}

/** A nested stack whose own deletes began and then failed or were stopped is itself a skip. */
export function reportBlockedNested(run: Run): void {
  const { steps } = run.schedule;
  for (const step of steps) {
    if (step.kind !== 'delete-nested' || step.status !== 'waiting' || !step.recordKey) continue;
    const began = step.needs.some((need) => steps[need]?.kind === 'barrier' && steps[need].status === 'done');
    if (began) deleteNested(step, run);
  }
}
