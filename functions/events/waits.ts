import type { StoredEvent } from './stored';

const LONG_WAIT_MS = 5_000;

function latestOfEach(events: readonly StoredEvent[]): StoredEvent[] {
  return [...new Map(events.map((event) => [`${event.stackName}/${event.logicalId}`, event])).values()];
}

/** Returns the `RESOURCE_WAITING` events that are still the latest event of their resource. */
export function openWaits(events: readonly StoredEvent[]): StoredEvent[] {
  return latestOfEach(events).filter(({ eventType }) => eventType === 'RESOURCE_WAITING');
}

/** After these, nothing that was held back will start. */
const ENDS_QUEUE = ['RESOURCE_FAILED', 'ROLLBACK_STARTED', 'ROLLBACK_FINISHED', 'RUN_FINISHED'];

/** Returns what a live run is holding back now, and why. Until its first resource, that may be its assets. */
export function queuedIn(events: readonly StoredEvent[]): NonNullable<StoredEvent['queued']> {
  const last = events.findLast(({ eventType, queued }) => queued || ENDS_QUEUE.includes(eventType));
  return last?.eventType === 'RUN_STARTED' && events.length > 1 ? [] : (last?.queued ?? []);
}

/** Whether a slow resource has just succeeded and no other is under way. The run then often ends within a moment. */
export function hasEndedLongWait(events: readonly StoredEvent[]): boolean {
  const last = events.at(-1);
  if (last?.eventType !== 'RESOURCE_SUCCEEDED' || (last.durationMs ?? 0) < LONG_WAIT_MS) return false;
  return !latestOfEach(events).some(
    ({ eventType }) => eventType === 'RESOURCE_STARTED' || eventType === 'RESOURCE_WAITING',
  );
}
