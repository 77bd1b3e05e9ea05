import { type ActiveStep, addressableIn, type Run } from '../../engine';
import type { Subject } from '../../events/resource-events';

/** For an event about a step's operation that no task is there to write. */
export function subjectOf(run: Run, step: ActiveStep): Subject {
  const { operation, eventOptions, startedAt = run.now, waits } = step.active;
  return { ...addressableIn(run, step), operation, eventOptions, startedAt, waits };
}
