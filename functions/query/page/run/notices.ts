import { progressOf } from '../../../events/progress';
import { describeRollback } from '../../../events/rollback-words';
import type { StoredEvent } from '../../../events/stored';
import { describeCause } from '../../../events/time/totals';
import { queuedIn } from '../../../events/waits';
import { plural, visible } from '../../../review/text';
import { type Child, h } from '../shared/dom';
import { duration, shortType, timeOf } from '../shared/format';
import { type Named, pathOf } from '../shared/names';
import { code, muted, notice } from '../shared/parts';
import { explanation } from './event-text';
import { laneKey, type Span } from './lanes';
import { type Chart, lengthOfSpan } from './row';

const MOST_NAMED = 3;

/** Returns a button that moves to the resource's row. */
function jump(resource: Named): HTMLElement {
  return h('button.jump', { type: 'button', 'data-lane': laneKey(resource) }, pathOf(resource));
}

export function longest(spans: readonly Span[], chart: Chart): HTMLElement {
  const sorted = spans.toSorted((left, right) => lengthOfSpan(right, chart) - lengthOfSpan(left, chart));
  const named = sorted.slice(0, MOST_NAMED).sort((left, right) => left.start - right.start);
  const items = named.map((span) => {
    const what = `${shortType(span.lane.resourceType)} · ${duration(lengthOfSpan(span, chart))}`;
    return h('li', {}, jump(span.lane), muted(what));
  });
  const rest = spans.length - items.length;
  return h('ul.chips', {}, ...items, rest > 0 && h('li', {}, muted(`and ${rest} shorter`)));
}

export function rootCauseNotice(cause: StoredEvent, chart: Chart): HTMLElement {
  const at = duration(timeOf(cause.timestamp) - chart.start);
  const verb = cause.eventType.endsWith('_SKIPPED') ? 'was skipped' : 'failed';
  const action = cause.eventType.startsWith('ROLLBACK_') ? 'rollback' : (cause.operation?.toLowerCase() ?? 'operation');
  const story = [cause.resourceType, `${action} ${verb}${at && `, ${at} into the run`}`].filter(Boolean).join(' · ');
  const subject = cause.logicalId !== undefined && h('p.subject', {}, jump(cause), muted(story));
  return notice('bad', 'Root cause', subject, ...explanation(cause));
}

/** Names the first few resources, each with a remark. */
function firstFew(events: readonly StoredEvent[], remark: (event: StoredEvent) => Child[]): Child[] {
  const lines = events.slice(0, MOST_NAMED).map((event) => h('p.subject', {}, jump(event), ...remark(event)));
  const rest = events.length - lines.length;
  return [...lines, rest > 0 && h('p', {}, muted(`and ${rest} more`))];
}

export function waitingNotice(waits: readonly StoredEvent[]): HTMLElement {
  return notice('warn', 'Waiting', ...firstFew(waits, ({ reason = '' }) => [muted(reason)]));
}

/** An address that the command line accepts, and that needs no quotes in a shell. */
function addressOf({ stackName = '', logicalId, constructPath = '' }: Named): string {
  if (/^[\w./-]+$/.test(constructPath)) return constructPath;
  return visible([...stackName.split('~').slice(1), logicalId].join('/'));
}

/** Lists what a rollback could not undo and why, each with the flag that leaves it out of the next rollback. */
export function notUndone(events: readonly StoredEvent[]): Child[] {
  const left = events.filter(({ eventType }) => /^ROLLBACK_RESOURCE_(FAILED|SKIPPED)$/.test(eventType));
  return firstFew(left, (event) => [
    muted([describeRollback(event), event.error?.message ?? event.reason].filter(Boolean).join(': ')),
    event.eventType.endsWith('_FAILED') && code(`--skip ${addressOf(event)}`),
  ]);
}

function heldBack(events: readonly StoredEvent[]): HTMLElement[] {
  return queuedIn(events).map((queued) => {
    const count = plural(queued.count, queued.cause === 'publish' ? 'asset' : 'resource');
    return h('p', {}, `Waiting for ${visible(describeCause(queued))} `, muted(`(${count})`));
  });
}

export function progressNotice(events: readonly StoredEvent[], chart: Chart): HTMLElement {
  const { isRollback, done, total } = progressOf(events);
  const active = chart.lanes.flatMap((lane) => lane.spans).filter(({ end }) => end === undefined);
  const held = heldBack(events);
  const count = `${done}${total === undefined ? '' : ` of ${total}`} done`;
  const bar = !!total && h('progress', { value: `${done}`, max: `${total}`, 'aria-label': count });
  if (isRollback) {
    const latest = events.filter(({ eventType }) => eventType.startsWith('ROLLBACK_RESOURCE_')).slice(-MOST_NAMED);
    const lines = firstFew(latest.reverse(), (event) => [muted(describeRollback(event) ?? '')]);
    return notice('live', `Rolling back: ${count}`, bar, ...held, ...lines);
  }
  if (chart.lanes.length === 0 && held.length === 0) {
    return notice('live', 'Now', h('p', {}, 'Planning, and publishing assets.'));
  }
  const title = `Now: ${count}${active.length > 0 ? `, ${active.length} in progress` : ''}`;
  return notice('live', title, bar, ...held, active.length > 0 && longest(active, chart));
}
