import { isNotFound, isNotUpdatable } from '../../core/aws-errors';
import type { EventError } from '../../protocol/event';
import type { OperationEnd } from '../../protocol/task';
import { retainedNamesake } from '../claims/retention';
import type { Run } from '../model/run';
import { fullAddress } from '../state/addresses';
import { failStep, labelOf, refuseStep } from '../state/failures';
import { recordOf } from '../state/working-state';
import { applyFailure } from '../steps/apply-failure';
import { applySuccess } from '../steps/apply-success';
import { operationOf } from './move-steps';
import { observeWait } from './polling';
import { noteChangeTime } from './propagation';
import { checkReportedIdentity } from './reported-identity';
import { type ActiveStep, endOperation } from './select-tasks';

const isNameTaken = ({ awsErrorCode = '', message }: EventError): boolean =>
  awsErrorCode.includes('AlreadyExists') || /already exists/i.test(message);

const adding = (error: EventError, advice: string): EventError => ({
  ...error,
  message: `${error.message.replace(/\.?$/, '.')} ${advice}`,
});

/** Adds what only the state can tell. "Not found" may be about something else, so that advice starts with "if". */
function withAdvice(run: Run, step: ActiveStep, error: EventError): EventError {
  const { operation, stateChange } = step.active;
  const address = stateChange.kind === 'read' ? stateChange.of : step;
  if (
    stateChange.kind === 'create' &&
    error.awsErrorCode === 'AlreadyExists' &&
    retainedNamesake(run, stateChange.draft)
  ) {
    const message =
      'An earlier rollback retained a resource of this name, which cannot be taken back because a create-only ' +
      'property differs. Delete it, undo that change, or choose another name.';
    return { ...error, message };
  }
  if (stateChange.kind === 'create' && isNameTaken(error) && !recordOf(run, step)) {
    return adding(
      error,
      `To make it a part of this stack instead, deploy with --import ${fullAddress(step)}=ID or --import-existing.`,
    );
  }
  const isAboutRecord = run.schedule.phase === 'apply' && (operation.verb === 'update' || operation.verb === 'read');
  if (!isAboutRecord || !isNotFound({ name: error.awsErrorCode })) return error;
  const name = fullAddress(address);
  return adding(
    error,
    `If it was deleted by hand, deploy with recreate: ${name} (--recreate ${name}) to make it again.`,
  );
}

function failTask(run: Run, step: ActiveStep, { error, code }: OperationEnd & { status: 'failed' }): void {
  const { active } = step;
  const { operation, stateChange, eventOptions } = active;
  const operationType = eventOptions?.operation ?? operationOf(step, run);
  if (operation.verb === 'exists') {
    // Without an answer it is taken to exist, which is what the state says.
    applySuccess(run, step, active);
  } else if (stateChange.kind === 'read') {
    const message = `${stateChange.of.logicalId} could not be read for an attribute: ${withAdvice(run, step, error).message}`;
    refuseStep(run, step, operationType, { code: 'ATTRIBUTE_UNAVAILABLE', message });
  } else if (step.kind === 'apply' && eventOptions?.mayReplace && isNotUpdatable(error)) {
    step.notUpdatable = true;
    step.finalProperties = undefined;
  } else {
    // An SDK provider refuses someone else's setting before its first write, and undoing that would remove it.
    const wroteNothing =
      operation.verb === 'update' && operation.layer === 'sdk' && error.awsErrorCode === 'AlreadyExists';
    applyFailure(run, step, active, wroteNothing ? {} : active.callbackContext);
    if (eventOptions?.failsAsSkip) {
      step.status = 'failed';
      run.result.counts.skipped++;
    } else {
      failStep(run, step, operationType, withAdvice(run, step, error), code);
    }
  }
}

/** Applies the end of a step's task to the run. */
export function endTask(run: Run, step: ActiveStep, ending: OperationEnd, at: number): void {
  const { schedule, result } = run;
  checkReportedIdentity(run, step, ending.status === 'done' ? ending.identity : undefined);
  if (ending.status === 'done') {
    observeWait(run, step.active, at);
    noteChangeTime(schedule, step.active.operation, ending.identity.physicalId, at);
    applySuccess(run, step, step.active, ending.identity);
    step.last = { stackName: step.stackName, logicalId: step.logicalId, at };
  } else if (ending.status === 'skipped') {
    step.status = 'skipped';
    if (schedule.phase === 'rollback') result.rollback?.skipped.push(`${labelOf(run, step)} (${ending.reason})`);
    else result.counts.skipped++;
  } else {
    failTask(run, step, ending);
  }
  endOperation(step);
}
