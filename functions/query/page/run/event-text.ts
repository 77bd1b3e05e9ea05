import { withPaths } from '../../../events/paths';
import { describeRollback } from '../../../events/rollback-words';
import type { StoredEvent } from '../../../events/stored';
import { type Child, h } from '../shared/dom';
import { duration, timeOf } from '../shared/format';
import { pathOf } from '../shared/names';
import { code, muted, type Tone, table } from '../shared/parts';

function toneOf({ eventType, result }: StoredEvent): Tone {
  const word = result ?? eventType;
  if (word.endsWith('FAILED')) return 'bad';
  if (/^ROLLBACK_|_(SKIPPED|RETAINED|INDETERMINATE)$/.test(word)) return 'warn';
  return word.endsWith('SUCCEEDED') ? 'good' : 'quiet';
}

/** A resource's own error is left as AWS worded it, because a logical id may be the resource's real name there. */
export function withPathsInError(event: StoredEvent, events: readonly StoredEvent[]): StoredEvent {
  const { error, logicalId } = event;
  return error && !logicalId ? { ...event, error: { ...error, message: withPaths(error.message, events) } } : event;
}

/** Shows an event's error or reason, with the details that AWS Support would ask for. */
export function explanation({ reason, guard, error }: StoredEvent): Child[] {
  const details = Object.entries({
    Error: error?.name,
    'AWS code': error?.awsErrorCode,
    'Request id': error?.requestId,
    Guard: guard,
  });
  const given = details.flatMap(([label, value]) => (value ? [h('span', {}, `${label} `, code(value))] : []));
  return [
    ...[reason, error?.message].map((text) => (text ? h('p.message', {}, text) : undefined)),
    given.length > 0 && h('p.particulars', {}, ...given),
  ];
}

/** A rollback's event says what the rollback did, and not which operation it undid. */
function subject(event: StoredEvent): string {
  const name = event.logicalId && pathOf(event);
  const undoing = describeRollback(event);
  return (
    undoing
      ? [name, undoing]
      : [event.operation ?? event.command ?? event.result, name, event.replacement && '(replacement)']
  )
    .filter(Boolean)
    .join(' ');
}

export function eventTable(events: readonly StoredEvent[], origin: number): HTMLElement {
  const offset = ({ timestamp }: StoredEvent): string => duration(timeOf(timestamp) - origin);
  return table(events, [
    ['At', (event) => h('time.muted', { title: event.timestamp }, offset(event) || '?'), 'number'],
    ['Event', (event) => h('code.toned', { 'data-tone': toneOf(event) }, event.eventType)],
    [
      'Details',
      (event) => [
        subject(event),
        event.physicalId && h('p.particulars', {}, code(event.physicalId)),
        ...explanation(event),
      ],
      'long',
    ],
    ['Layer', ({ provisionedBy }) => provisionedBy && muted(provisionedBy)],
    ['Took', ({ durationMs }) => durationMs !== undefined && duration(durationMs), 'number'],
  ]);
}
