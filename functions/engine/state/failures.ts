import type { ErrorCode, Failure } from '../../core/errors';
import type { EventError, OperationType } from '../../protocol/event';
import { NESTED_SEPARATOR } from '../../store/keys';
import type { Halt } from '../model/checkpoint';
import type { Run } from '../model/run';
import type { Step, StepSubject } from '../model/step';
import { emitEvent, noteChange } from './history';

export function labelOf(run: Run, { stackName, logicalId }: Step): string {
  return stackName === run.spec.stackName
    ? logicalId
    : `${stackName.slice(run.spec.stackName.length + 1).replaceAll(NESTED_SEPARATOR, '/')}/${logicalId}`;
}

/** Only the first failure is kept, because it usually causes the later ones. */
export function noteFailure(run: Run, code: ErrorCode, message: string, error?: EventError): void {
  run.result.failure ??= { code, message, error: error ?? { name: code, message } };
}

/** An interruption or a conflict overrides a failure, because it also rules out the rollback. */
export function halt(run: Run, reason: Halt): void {
  const isFinal = (candidate: Halt | undefined): boolean => candidate === 'interrupted' || candidate === 'conflict';
  if (run.schedule.halt === undefined || (isFinal(reason) && !isFinal(run.schedule.halt))) run.schedule.halt = reason;
}

const VERBS: Record<OperationType, string> = {
  CREATE: 'created',
  UPDATE: 'updated',
  DELETE: 'deleted',
  IMPORT: 'imported',
};

/** A deploy stops at its first failure. A cleanup or a rollback goes on with whatever does not depend on it. */
export function failStep(
  run: Run,
  step: Step,
  operation: OperationType,
  error: EventError,
  code: ErrorCode = 'RESOURCE_FAILED',
): void {
  const { schedule, result } = run;
  step.status = 'failed';
  const aws = [error.awsErrorCode, error.requestId && `request ${error.requestId}`].filter(Boolean).join(', ');
  const problem = `${error.message}${aws && ` (${aws})`}`;
  const subject = `${labelOf(run, step)} (${step.resourceType})`;
  if (schedule.phase === 'rollback') {
    result.rollback?.failed.push(`${subject}: ${problem}`);
    return;
  }
  const failed = `${subject} could not be ${VERBS[operation]}`;
  result.counts.failed++;
  noteFailure(run, code, `${failed}: ${problem}`, { ...error, message: `${failed}: ${error.message}` });
  if (schedule.phase === 'apply') halt(run, 'failed');
}

/** Fails a step that a guard refuses during the run, when it has the values that planning lacked. */
export function refuseStep(run: Run, step: Step, operation: OperationType, refusal: Failure): void {
  const { stackName, logicalId, resourceType } = step;
  if (step.kind === 'outputs' || step.kind === 'commit') {
    step.status = 'failed';
    const context = step.kind === 'outputs' ? 'The outputs cannot be worked out: ' : '';
    noteFailure(run, refusal.code, context + refusal.message);
    halt(run, 'failed');
    return;
  }
  const error = { name: refusal.code, message: refusal.message };
  const eventType = run.schedule.phase === 'rollback' ? 'ROLLBACK_RESOURCE_FAILED' : 'RESOURCE_FAILED';
  emitEvent(run, { eventType, stackName, logicalId, resourceType, operation, durationMs: 0, error });
  failStep(run, step, operation, error, refusal.code);
}

/** Reports a resource that a rollback leaves as the failed deploy left it. */
export function reportRollbackSkip(run: Run, subject: StepSubject, operation: OperationType, reason: string): void {
  const { stackName, logicalId, resourceType } = subject;
  emitEvent(run, { eventType: 'ROLLBACK_RESOURCE_SKIPPED', stackName, logicalId, resourceType, operation, reason });
  noteChange(run, subject, { action: 'UPDATE', provisionedBy: 'sdk', note: `will be skipped: ${reason}` });
}

/** For what cannot be undone. Its operation stays in the journal. */
export function skipRollback(run: Run, step: Step, operation: OperationType, reason: string): 'skipped' {
  reportRollbackSkip(run, step, operation, reason);
  run.result.rollback?.skipped.push(`${labelOf(run, step)} (${reason})`);
  return 'skipped';
}

/**
 * If nothing failed, the run may count as done, so each delete that waited for a skipped one is reported as skipped.
 */
export function reportBlockedDeletes(run: Run): void {
  const { result, schedule } = run;
  if (result.failure || schedule.halt) return;
  for (const { kind, status, stackName, logicalId, resourceType } of schedule.steps) {
    if (kind !== 'delete' || status !== 'waiting') continue;
    result.counts.skipped++;
    const reason = 'a resource that depends on it could not be deleted';
    emitEvent(run, { eventType: 'RESOURCE_SKIPPED', stackName, logicalId, resourceType, operation: 'DELETE', reason });
  }
}
