import { maxBy, minBy } from 'es-toolkit/array';
import type { StoredEvent } from '../stored';
import { queuedIn } from '../waits';
import { type Activity, activitiesOf, type Interval, keyOf, type TimedWait, timeOf, waitsOf } from './activities';

/** A stretch of a run, and what took it. */
export interface TimeSpan extends Interval {
  /**
   * `resource`, `dependency` (a resource that the next one waited for), `rollback`, `control-plane`, or the cause of a
   * recorded wait.
   */
  cause: string;
  /** Whose rate limit it is. */
  service?: string;
  /** For the first three causes: the operation's first event, which names the resource. */
  event?: StoredEvent;
}

/** Operations that end this close together are taken to have ended in one round. */
const SAME_ROUND_MS = 1_000;

const latest = (times: readonly number[]): number => times.reduce((a, b) => Math.max(a, b), -Infinity);

const readyAt = ({ start, waits }: Activity): number => waits.reduce((at, wait) => Math.min(at, wait.start), start);

function causeOf({ key, event }: Activity, next: Activity | undefined): string {
  if (event.rollbackAction || event.eventType.startsWith('ROLLBACK_')) return 'rollback';
  return next?.event.after && keyOf(next.event.after) === key ? 'dependency' : 'resource';
}

/** The operation that `next` could not start without: its dependency, or else whatever ended last before `time`. */
function predecessor(activities: readonly Activity[], time: number, next: Activity | undefined): Activity | undefined {
  const begun = activities.filter((one) => readyAt(one) < time && one.start <= Math.min(time, one.end));
  const awaited = next?.event.after && keyOf(next.event.after);
  const dependencies = begun.filter(({ key }) => key === awaited);
  const lastEnd = latest(begun.map(({ end }) => (end <= time ? end : -Infinity)));
  const dependency = maxBy(dependencies, ({ start }) => start);
  // A round waits for all of its tasks, so a dependency that ended long ago does not explain the time since.
  if (dependency && dependency.end >= lastEnd - SAME_ROUND_MS) return dependency;
  const last = begun.filter(({ end }) => lastEnd === -Infinity || end === lastEnd);
  return minBy(last, readyAt);
}

/** Walks back from `end` along what each operation waited for. The result is last to first. */
function criticalPath(activities: readonly Activity[], end: number): TimeSpan[] {
  const path: TimeSpan[] = [];
  let time = end;
  let next: Activity | undefined;
  for (let one = predecessor(activities, time, next); one; one = predecessor(activities, time, next)) {
    path.push(
      { cause: causeOf(one, next), event: one.event, start: one.start, end: one.end },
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

/** What a live run still holds back has no event yet. It has waited since its cause first held anything back. */
function openWaits(events: readonly StoredEvent[], end: number): TimedWait[] {
  const [queued] = queuedIn(events);
  if (!queued) return [];
  const isSame = ({ cause, service }: typeof queued): boolean => cause === queued.cause && service === queued.service;
  // The first event has its own wait for what it holds back.
  const reports = events.slice(1).filter((event) => event.queued);
  const first = reports[reports.findLastIndex((event) => !event.queued?.some(isSame)) + 1];
  return first ? [{ cause: queued.cause, service: queued.service, start: timeOf(first), end }] : [];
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

  const activities = activitiesOf(events, end);
  const held = finish || now === undefined ? [] : openWaits(events, end);
  const path = criticalPath(activities, held[0]?.start ?? end);
  return tile([...held, ...path, ...opening.toReversed()], { start, end });
}
