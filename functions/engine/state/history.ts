import type { RollbackAction, RunEvent } from '../../protocol/event';
import { UNDOING } from '../../protocol/undoing';
import type { Run } from '../model/run';
import type { ChangeDescription, StepSubject } from '../model/step';
import { addressableIn } from './addresses';

type Untimed = Omit<RunEvent, 'timestamp'>;

function rollbackActionOf({ eventType, operation }: Untimed): RollbackAction | undefined {
  if (eventType !== 'RESOURCE_RETAINED') return operation && UNDOING.get(operation);
  return operation === 'FORGET' ? 'FORGET' : 'RETAIN';
}

/** For what the engine decides by itself. A task writes the events of its own operation. */
export function emitEvent(run: Run, event: Untimed): void {
  const { stackName, logicalId } = event;
  const constructPath = logicalId && addressableIn(run, { stackName, logicalId }).constructPath;
  const rollbackAction = run.schedule.phase === 'rollback' ? rollbackActionOf(event) : undefined;
  run.history.events.push({
    timestamp: new Date(run.now).toISOString(),
    ...event,
    ...(constructPath && { constructPath }),
    ...(rollbackAction && { rollbackAction }),
  });
}

export function warn({ result }: Run, warning: string | undefined): void {
  if (warning && !result.warnings?.includes(warning)) result.warnings = [...(result.warnings ?? []), warning];
}

/** A step calls this for a change that takes no task. For any other, the scheduler does. */
export function noteChange(
  run: Run,
  { stackName, logicalId, resourceType }: StepSubject,
  description: ChangeDescription,
  callsAws = false,
): void {
  run.changes.push({ stackName, logicalId, resourceType, ...description, callsAws });
}
