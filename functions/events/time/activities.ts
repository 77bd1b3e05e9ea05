import { NESTED_STACK } from '../../core/resource-types';
import type { StoredEvent } from '../stored';

/** In milliseconds since the epoch. */
export interface Interval {
  start: number;
  end: number;
}

export type TimedWait = Interval & { cause: string; service?: string };

/** One operation on one resource, from its first call to its end. */
export interface Activity extends Interval {
  key: string;
  /** Its first event. */
  event: StoredEvent;
  waits: TimedWait[];
}

export const timeOf = ({ timestamp }: StoredEvent): number => Date.parse(timestamp ?? '');

export const keyOf = ({ stackName, logicalId }: Pick<StoredEvent, 'stackName' | 'logicalId'>): string =>
  `${stackName}/${logicalId}`;

/** A wait that has no duration lasts until `next`. */
export function waitsOf({ waits = [] }: StoredEvent, next: number): TimedWait[] {
  return waits.flatMap(({ cause, service, startedAt, durationMs }) => {
    const start = Date.parse(startedAt);
    const end = durationMs === undefined ? next : start + durationMs;
    return end > start ? [{ cause, service, start, end }] : [];
  });
}

/** An operation that has not ended lasts until `end`. A nested stack is left out, because its resources take the time. */
export function activitiesOf(events: readonly StoredEvent[], end: number): Activity[] {
  const activities: Activity[] = [];
  const open = new Map<string, Activity>();
  const begin = (event: StoredEvent, start: number): Activity => {
    const activity = { key: keyOf(event), event, start, end, waits: waitsOf(event, start) };
    activities.push(activity);
    return activity;
  };
  for (const event of events) {
    const { eventType, logicalId, resourceType, durationMs = 0 } = event;
    if (logicalId === undefined || resourceType === NESTED_STACK) continue;
    const [key, at] = [keyOf(event), timeOf(event)];
    if (eventType === 'RESOURCE_STARTED') {
      // An update that turns into a replacement starts again without having ended.
      const earlier = open.get(key);
      if (earlier) earlier.end = at;
      open.set(key, begin(event, at));
    } else if (eventType === 'RESOURCE_WAITING') {
      if (!open.has(key)) open.set(key, begin(event, at));
    } else if (/_(SUCCEEDED|FAILED|SKIPPED)$/.test(eventType)) {
      // A rollback's operations have no event for their start.
      const started = open.get(key);
      const activity = started ?? begin(event, at - durationMs);
      if (started?.event.eventType === 'RESOURCE_WAITING') {
        activity.start = Math.min(activity.start, at - durationMs);
        activity.waits = waitsOf(event, activity.start);
      }
      activity.end = at;
      open.delete(key);
    }
  }
  return activities;
}
