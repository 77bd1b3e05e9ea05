import { describeRollback } from '../../../events/rollback-words';
import type { StoredEvent } from '../../../events/stored';
import type { TimeSpan } from '../../../events/time/spans';
import { timeOf } from '../shared/format';

type Outcome = 'running' | 'succeeded' | 'failed' | 'skipped' | 'retained' | 'undone';

/** A span is one operation on a resource. Times are in milliseconds since the epoch. */
export interface Span {
  lane: Lane;
  operation: string;
  rollback: boolean;
  outcome: Outcome;
  start: number;
  /** The end is missing until an event reports it, which may never happen in an interrupted run. */
  end?: number;
  /** What a rollback did, such as "deleted" or "not restored". */
  undoing?: string;
}

/** A lane holds all that a run did to one resource. A replaced or rolled-back resource has several spans. */
export interface Lane {
  key: string;
  stackName: string;
  logicalId: string;
  constructPath?: string;
  resourceType?: string;
  spans: Span[];
  events: StoredEvent[];
}

const OUTCOMES = new Map<string, Outcome>([
  ['RESOURCE_SUCCEEDED', 'succeeded'],
  ['RESOURCE_FAILED', 'failed'],
  ['RESOURCE_SKIPPED', 'skipped'],
  ['RESOURCE_RETAINED', 'retained'],
  ['ROLLBACK_RESOURCE_SUCCEEDED', 'undone'],
  ['ROLLBACK_RESOURCE_FAILED', 'failed'],
  ['ROLLBACK_RESOURCE_SKIPPED', 'skipped'],
]);

export const laneKey = ({ stackName, logicalId }: Pick<StoredEvent, 'stackName' | 'logicalId'>): string =>
  `${stackName}~${logicalId}`;

/** Returns the lanes in the order in which they began. */
export function lanesOf(events: readonly StoredEvent[]): Lane[] {
  const lanes = new Map<string, Lane>();
  const timed = events.filter(({ timestamp }) => !Number.isNaN(timeOf(timestamp)));
  for (const event of timed.sort((left, right) => timeOf(left.timestamp) - timeOf(right.timestamp))) {
    const { stackName = '', logicalId, resourceType } = event;
    if (logicalId === undefined) continue;
    const key = laneKey(event);
    const lane = lanes.get(key) ?? { key, stackName, logicalId, resourceType, spans: [], events: [] };
    lanes.set(key, lane);
    lane.constructPath ??= event.constructPath;
    lane.events.push(event);
    record(lane, event);
  }
  return [...lanes.values()];
}

function record(lane: Lane, event: StoredEvent): void {
  const time = timeOf(event.timestamp);
  const { eventType, operation = '', durationMs = 0 } = event;
  const rollback = eventType.startsWith('ROLLBACK_');
  const open = lane.spans.filter((span) => span.end === undefined && span.rollback === rollback);
  const same = open.find((span) => span.operation === operation);
  const outcome = OUTCOMES.get(eventType);
  if (outcome) {
    // A rollback records no start event, so its span's start is worked out from the duration.
    const ended = same ?? (operation ? undefined : open[0]);
    if (ended) {
      ended.outcome = outcome;
      ended.end = time;
    } else {
      lane.spans.push({
        lane,
        operation,
        rollback,
        outcome,
        start: time - durationMs,
        end: time,
        undoing: describeRollback(event),
      });
    }
  } else if (eventType === 'RESOURCE_STARTED' && !same) {
    lane.spans.push({ lane, operation, rollback, outcome: 'running', start: time });
  }
}

/** Returns the operations that the run waited for until their end, first to last, without any rollback. */
export function criticalPath(lanes: readonly Lane[], times: readonly TimeSpan[]): Span[] {
  const byKey = new Map(lanes.map((lane) => [lane.key, lane]));
  return times.flatMap(({ event, end }) => {
    const spans = (event && byKey.get(laneKey(event))?.spans) ?? [];
    return spans.find((span) => !span.rollback && span.start < end && (span.end ?? end) === end) ?? [];
  });
}
