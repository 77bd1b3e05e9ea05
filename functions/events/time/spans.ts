import { maxBy, minBy } from 'es-toolkit/array';
import type { StoredEvent } from '../stored';
import { type Activity, activitiesOf, type Interval, keyOf, timeOf, waitsOf } from './activities';

/** A stretch of a run, and what took it. */
export interface TimeSpan extends Interval {
  /** `resource`, `rollback`, `control-plane`, or the cause of a recorded wait. */
  cause: string;
  /** Whose rate limit it is. */
  service?: string;
  /** For an operation on the critical path: its first event, which names the resource. */
  event?: StoredEvent;
}

/** Operations that end this close together are taken to have ended in one round. */
const SAME_ROUND_MS = 1_000;

const latest = (times: readonly number[]): number => times.reduce((a, b) => Math.max(a, b), -Infinity);

const readyAt = ({ start, waits }: Activity): number => waits.reduce((at, wait) => Math.min(at, wait.start), start);

const causeOf = ({ event }: Activity): string =>
  event.rollbackAction || event.eventType.startsWith('ROLLBACK_') ? 'rollback' : 'resource';

/** The operation that `next` could not start without: its dependency, or else whatever ended last before `time`. */
function predecessor(activities: readonly Activity[], time: number, next: Activity | undefined): Activity | undefined {
  const begun = activities.filter((one) => readyAt(one) < time && one.start <= Math.min(time, one.end));
  const awaited = next?.event.after && keyOf(next.event.after);
  const dependencies = begun.filter(({ key }) => key === awaited);
  const lastEnd = latest(begun.map(({ end }) => (end <= time ? end : -Infinity)));
  const dependency = maxBy(dependencies, ({ start }) => start);
  // A round waits for all of its tasks, so another task may have held `next` up for longer than its dependency did.
  if (dependency && lastEnd - dependency.end <= Math.min(SAME_ROUND_MS, dependency.end - dependency.start)) {
    return dependency;
  }
  const last = begun.filter(({ end }) => lastEnd === -Infinity || end === lastEnd);
  return minBy(last, readyAt);
}

/** The time that a round spent on its other tasks after `from`. The result is last to first. */
function restOfRound(activities: readonly Activity[], from: number, to: number): TimeSpan[] {
  return activities
    .filter(({ end }) => from < end && end <= to)
    .map((one) => ({ cause: causeOf(one), start: Math.max(one.start, from), end: one.end }))
    .sort((a, b) => b.end - a.end);
}

/** Walks back from `end` along what each operation waited for. The result is last to first. */
function criticalPath(activities: readonly Activity[], end: number): TimeSpan[] {
  const path: TimeSpan[] = [];
  let time = end;
  let next: Activity | undefined;
  for (let one = predecessor(activities, time, next); one; one = predecessor(activities, time, next)) {
    path.push(
      ...restOfRound(activities, one.end, time),
      { cause: causeOf(one), event: one.event, start: one.start, end: one.end },
      ...one.waits.toReversed(),
    );
    time = readyAt(one);
    next = one;
  }
  return path;
}

/** Lays the spans, which come last to first, over the whole. What none of them covers is the control plane's. */
function tile(spans: readonly TimeSpan[], whole: Interval): TimeSpan[] {
  const tiles: TimeSpan[] = [];
  let time = whole.end;
  const add = (span: Omit<TimeSpan, keyof Interval>, from: number): void => {
    const start = Math.max(from, whole.start);
    if (start >= time) return;
    tiles.push({ ...span, start, end: time });
    time = start;
  };
  for (const span of spans) {
    add({ cause: 'control-plane' }, span.end);
    add(span, span.start);
  }
  add({ cause: 'control-plane' }, whole.start);
  return tiles.reverse();
}

/**
 * Says what took a run's time. The spans follow each other without a gap or an overlap, from the moment that the run
 * began to queue until its end. Pass `now` for a live run. A stopped one ends with its last event.
 */
export function timeSpans(all: readonly StoredEvent[], now?: number): TimeSpan[] {
  const events = all.filter((event) => Number.isFinite(timeOf(event)));
  const [first] = events;
  if (!first) return [];
  const finish = events.findLast(({ eventType }) => eventType === 'RUN_FINISHED');
  const end = finish ? timeOf(finish) : latest([...events.map(timeOf), now ?? -Infinity]);
  const secondAt = events.slice(1).reduce((at, event) => Math.min(at, timeOf(event)), end);
  const opening = first.eventType === 'RUN_STARTED' ? waitsOf(first, secondAt) : [];
  const start = Math.min(timeOf(first), ...opening.map((wait) => wait.start));
  const path = criticalPath(activitiesOf(events, end), end);
  return tile([...path, ...opening.toReversed()], { start, end });
}
