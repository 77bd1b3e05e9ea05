import { sortBy } from 'es-toolkit/array';
import type { StoredEvent } from '../../functions/events/stored';
import { isUnderWay } from './words';

export interface Operation {
  /** The latest event of its resource. */
  event: StoredEvent;
  since: number;
}

export const timeOf = (event: StoredEvent | undefined): number => Date.parse(event?.timestamp ?? '');

/** What a run is at work on, longest first, and what it has done, latest first. A rollback starts both lists anew. */
export function activityOf(events: readonly StoredEvent[]): { underWay: Operation[]; succeeded: StoredEvent[] } {
  // Tasks write their events apart, so a resource's start can be read after its end.
  const inOrder = sortBy(events, [timeOf]);
  const rollback = inOrder.findIndex(({ eventType }) => eventType === 'ROLLBACK_STARTED');
  const current = inOrder.slice(rollback + 1).filter(({ logicalId }) => logicalId);

  const open = new Map<string, Operation>();
  for (const event of current) {
    const key = `${event.stackName}/${event.logicalId}`;
    if (isUnderWay(event)) open.set(key, { event, since: open.get(key)?.since ?? timeOf(event) });
    else open.delete(key);
  }
  const succeeded = current.filter(({ eventType }) => eventType.endsWith('_SUCCEEDED')).reverse();
  return { underWay: [...open.values()], succeeded };
}
