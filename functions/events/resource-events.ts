import { isNotUpdatable } from '../core/aws-errors';
import type { EventType, RunEvent } from '../protocol/event';
import type { CallbackContext } from '../protocol/operation';
import type { TaskEnd, TaskRequest } from '../protocol/task';

/** A timeout may be set to more than a date can hold. */
const LAST_DATE_MS = Date.UTC(9999, 11, 31);

export type Subject = Pick<
  TaskRequest,
  'stackName' | 'logicalId' | 'constructPath' | 'operation' | 'eventOptions' | 'startedAt' | 'waits' | 'queued'
>;

function about(subject: Subject, eventType: EventType, at: number): RunEvent {
  const { stackName, logicalId, constructPath, operation, eventOptions } = subject;
  return {
    timestamp: new Date(at).toISOString(),
    eventType,
    stackName,
    operation: eventOptions?.operation ?? 'UPDATE',
    ...(eventOptions?.replacement && { replacement: true }),
    logicalId,
    resourceType: operation.resourceType,
    ...(constructPath && { constructPath }),
    ...(eventOptions?.rollback && { rollbackAction: operation.verb === 'update' ? 'RESTORE' : 'DELETE' }),
    provisionedBy: operation.layer,
    ...(eventOptions?.snapshotId && {
      snapshotId: eventOptions.snapshotId,
      reason: `final snapshot ${eventOptions.snapshotId}`,
    }),
  };
}

export function startedEvent(request: TaskRequest, at: number): RunEvent {
  const { eventOptions, after, waits, queued } = request;
  return { ...about(request, 'RESOURCE_STARTED', at), reason: eventOptions?.notice, after, waits, queued };
}

export function waitingEvent(subject: Subject, at: number, waitingFor: string, untilMs: number): RunEvent {
  const until = new Date(Math.min(untilMs, LAST_DATE_MS)).toISOString();
  const reason = `Waiting for ${waitingFor}, until ${until} at the latest.`;
  return { ...about(subject, 'RESOURCE_WAITING', at), waitingFor, until, reason };
}

function outcomeEvent(subject: Subject, ending: TaskEnd, at: number): RunEvent | undefined {
  const { operation, eventOptions } = subject;
  if (!eventOptions) return undefined;
  const prefix = eventOptions.rollback ? 'ROLLBACK_' : '';
  const physicalId = operation.verb === 'create' ? undefined : operation.existing.physicalId;
  const durationMs = at - subject.startedAt;
  const skipped = (reason: string): RunEvent => ({
    ...about(subject, `${prefix}RESOURCE_SKIPPED`, at),
    physicalId: eventOptions.rollback ? undefined : physicalId,
    reason,
  });
  switch (ending.status) {
    case 'pending':
      return undefined;
    case 'skipped':
      return skipped(ending.reason);
    case 'failed':
      if (eventOptions.mayReplace && isNotUpdatable(ending.error)) return undefined;
      if (eventOptions.failsAsSkip) {
        return skipped(`the resource that was replaced could not be deleted: ${ending.error.message}`);
      }
      return { ...about(subject, `${prefix}RESOURCE_FAILED`, at), durationMs, error: ending.error };
    case 'done':
      if (eventOptions.unfinished) return undefined;
      return {
        ...about(subject, `${prefix}RESOURCE_SUCCEEDED`, at),
        physicalId: ending.identity.physicalId ?? physicalId,
        durationMs,
      };
  }
}

/** The events for how a task ended. A guard that could not answer is reported only if the delete succeeded. */
export function endedEvents(
  subject: Subject,
  ending: TaskEnd,
  callbackContext: CallbackContext | undefined,
  at: number,
): RunEvent[] {
  const unverified = ending.status === 'done' ? callbackContext?.unverified : undefined;
  const guard: RunEvent | undefined = unverified && {
    ...about(subject, 'RESOURCE_GUARD_INDETERMINATE', at),
    operation: 'DELETE',
    ...unverified,
  };
  const outcome = outcomeEvent(subject, ending, at);
  // In a rollback, the end of an operation is its first event.
  const { eventOptions, waits, queued } = subject;
  return [guard, outcome && eventOptions?.rollback ? { ...outcome, waits, queued } : outcome].filter(
    (event) => event !== undefined,
  );
}
