import { minBy } from 'es-toolkit/array';
import { same, stringsOf } from '../../core/json';
import { NESTED_STACK } from '../../core/resource-types';
import { maskedNames } from '../../protocol/masked';
import type { Layer } from '../../protocol/operation';
import type { JournalOperation } from '../../store/journal';
import { layerOf, type ResourceRecord } from '../../store/state';
import { describeProperties } from '../diff/property-changes';
import type { Run } from '../model/run';
import type { Step, StepOf } from '../model/step';
import { existenceTask, isGone } from '../state/existence';
import { skipRollback } from '../state/failures';
import { warn } from '../state/history';
import { isResultOf, isSameResource } from '../state/identity';
import { stepsOf } from '../state/steps';
import { addPending, dropRecord, pendingOf, putRecord, recordKeyOf, recordOf } from '../state/working-state';
import { forgetImport } from './import';
import { withLastSent } from './masked';
import type { Next } from './next';
import { updateOperation } from './update';

const UNRECORDED = 'cdkd left no record of what it changed inside the nested stack';

function revertTask(
  step: StepOf<'undo' | 'revert-failed'>,
  layer: Layer,
  live: ResourceRecord,
  wanted: ResourceRecord,
  run: Run,
): Next {
  const { from, properties: sent, lacking } = withLastSent(run, live, wanted.properties);
  if (lacking.length > 0)
    return skipRollback(run, step, 'UPDATE', `the state holds only a mask for ${lacking.join(', ')}`);
  const kept = maskedNames(wanted.properties);
  if (kept.length > 0) {
    const [value, reason] = wanted.hasUnreadValues
      ? ['value', 'the earlier one could not be read']
      : ['NoEcho value', 'the state held only a mask for the earlier one'];
    warn(
      run,
      `${step.logicalId} keeps the ${value} that the failed deploy gave ${kept.join(', ')}, because ${reason}.`,
    );
  }
  const update = updateOperation(step, layer, from, { ...wanted, properties: sent }, run);
  const described = describeProperties(run, update.operation.existing.properties, sent);
  const { updatePolicy } = step.kind === 'undo' ? step.operation : step;
  return {
    ...update,
    operation: { ...update.operation, isRollback: true, ...(updatePolicy && { updatePolicy }) },
    change: { action: 'UPDATE', provisionedBy: layer, ...described },
    stateChange: { kind: 'revert', record: wanted },
    eventOptions: { operation: 'UPDATE', rollback: true },
  };
}

export function revertFailed(step: StepOf<'revert-failed'>, run: Run): Next {
  if (step.reverted) return 'done';
  const record = recordOf(run, step);
  if (!record) return skipRollback(run, step, 'UPDATE', 'the operation failed and there is nothing to revert it to');
  if (record.resourceType === NESTED_STACK) {
    return skipRollback(run, step, 'UPDATE', UNRECORDED);
  }
  const layer = step.layer === 'cc-api' ? 'cc-api' : run.types.layerFor(record);
  // Unless a later deploy has succeeded in updating it, the record has this attempt among its own.
  record.attemptedProperties ??= step.attempted;
  return revertTask(step, layer, record, record, run);
}

/** The old resource is among the pending deletes, so going back to it takes no more than seeing that it is there. */
function swapBack(
  step: Step,
  { revivedFrom }: JournalOperation,
  current: ResourceRecord,
  previous: ResourceRecord,
  run: Run,
): Next {
  const old = pendingOf(run, step).findLast(({ record }) => isSameResource(record, previous, run));
  if (!old || old.attempted || isGone(run, old.record)) {
    return skipRollback(run, step, 'UPDATE', 'the resource that it replaced has been deleted');
  }
  const check = existenceTask(step, old.record, run);
  if (check) return check;
  dropRecord(run, step, recordKeyOf(old.record));
  dropRecord(run, step);
  addPending(run, step, revivedFrom ?? 'remnant', current, revivedFrom ? {} : { complete: true });
  // What happened to it while it waited is still so.
  const { attemptedProperties, overwritten } = old.record;
  putRecord(run, step, { ...previous, attemptedProperties, overwritten });
  return 'done';
}

/** A resource that these properties point at, and that the rollback could not bring back. */
function missingDependency({ stackName }: Step, previous: ResourceRecord, run: Run): string | undefined {
  const texts = [...stringsOf(previous.properties)];
  const steps = (previous.dependencies ?? []).flatMap((logicalId) => stepsOf(run, { stackName, logicalId }));
  const missing = steps.filter((other) => {
    if (other.kind !== 'undo' || other.status !== 'skipped') return false;
    const [old, current] = [other.operation.previousState, recordOf(run, other)];
    if (!old || !current) return false;
    const stillValid = [...stringsOf([current.physicalId, current.attributes])];
    const stale = [...stringsOf([old.physicalId, old.attributes])].filter(
      (id) => id !== '' && !stillValid.includes(id),
    );
    return old.physicalId !== current.physicalId && stale.some((id) => texts.some((text) => text.includes(id)));
  });
  return minBy(missing, (other) => run.schedule.steps.indexOf(other))?.logicalId;
}

function undoUpdate(step: StepOf<'undo'>, run: Run): Next {
  const { operation } = step;
  const { previousState: previous, how } = operation;
  const current = recordOf(run, step);
  const skip = (reason: string): Next => skipRollback(run, step, 'UPDATE', reason);
  if (!current) return skip('the state record is missing');
  if (!previous) return skip('the properties to return to were not recorded');
  if (how === 'recreated') return skip('the deploy deleted the old resource, which a rollback cannot create again');
  if (!isResultOf(operation, current, run)) {
    // An earlier rollback may have swapped it back already.
    if (how === 'replaced' && isSameResource(current, previous, run)) return 'done';
    return skip('a later attempt changed the physical id');
  }
  const missing = missingDependency(step, previous, run);
  if (missing) return skip(`it would point at the old ${missing}, which is gone`);
  if (how === 'replaced') return swapBack(step, operation, current, previous, run);
  if (current.resourceType === NESTED_STACK) {
    if (operation.unrecordedInside) return skip(UNRECORDED);
    putRecord(run, step, previous);
    return 'done';
  }
  // Only the layer that made the change is sure to handle every property in it.
  const layer = layerOf(current) === 'cc-api' ? 'cc-api' : run.types.layerFor(current);
  return revertTask(step, layer, current, previous, run);
}

/** Puts the resource back as it was found, and then forgets it. */
function undoImport(step: StepOf<'undo'>, run: Run): Next {
  const current = recordOf(run, step);
  if (!current) return 'done';
  const isAsFound = !current.attemptedProperties && same(current.properties, step.operation.previousState?.properties);
  return step.reverted || isAsFound ? forgetImport(step, current, run) : undoUpdate(step, run);
}

/** Undoes one journalled operation, other than a plain create, whose undo is a delete. */
export function undo(step: StepOf<'undo'>, run: Run): Next {
  const { changeType, revivedFrom } = step.operation;
  if (step.operation.imported) return undoImport(step, run);
  if (step.reverted) return 'done';
  if (changeType === 'UPDATE') return undoUpdate(step, run);
  if (changeType === 'DELETE') {
    return skipRollback(run, step, 'DELETE', 'the deploy deleted the resource, which a rollback cannot create again');
  }

  const current = recordOf(run, step);
  if (!current) return 'done';
  if (!isResultOf(step.operation, current, run) || !revivedFrom) {
    return skipRollback(run, step, 'CREATE', 'a later attempt changed the physical id');
  }
  dropRecord(run, step);
  addPending(run, step, revivedFrom, current);
  return 'done';
}
