import type { StoredEvent } from './stored';

export interface Progress {
  /** Once a rollback has begun, the figures are its own. */
  isRollback: boolean;
  /** The resources that are finished with, however that went. One that is replaced counts once. */
  done: number;
  /** Absent for a run that recorded none. */
  total?: number;
}

const ENDS_RESOURCE = /RESOURCE_(SUCCEEDED|FAILED|RETAINED|SKIPPED)$/;

/** Counts "done out of total". Planning counts all that may change, so a run that succeeds can end with a lower total. */
export function progressOf(events: readonly StoredEvent[]): Progress {
  const rollback = events.findIndex(({ eventType }) => eventType === 'ROLLBACK_STARTED');
  const current = events.slice(Math.max(rollback, 0));
  const ended = current.filter(({ eventType }) => ENDS_RESOURCE.test(eventType));
  const done = new Set(ended.map(({ stackName, logicalId }) => `${stackName}/${logicalId}`)).size;
  const planned = current[0]?.total;
  const isComplete = current.some(({ result, ending }) => result === 'SUCCEEDED' || ending === 'rolled-back');
  const total = planned === undefined ? undefined : Math.max(done, isComplete ? 0 : planned);
  return { isRollback: rollback !== -1, done, total };
}
