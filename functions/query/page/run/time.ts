import type { StoredEvent } from '../../../events/stored';
import type { TimeSpan } from '../../../events/time/spans';
import { describeCause, timeTotals } from '../../../events/time/totals';
import { plural, visible } from '../../../review/text';
import { type Child, h } from '../shared/dom';
import { duration } from '../shared/format';
import { pathOf } from '../shared/names';
import { card, muted } from '../shared/parts';
import { longest } from './notices';
import type { Chart } from './row';

/** Where no wait was recorded, a gap may as well have been a rate limit. */
const asUnrecorded = (span: TimeSpan): TimeSpan =>
  span.cause === 'control-plane' ? { ...span, cause: 'unrecorded' } : span;

function labelOf(cause: Pick<TimeSpan, 'cause' | 'service'>): string {
  if (cause.cause === 'unrecorded') return 'Not recorded';
  const words = visible(describeCause(cause));
  const isWork = ['resource', 'rollback', 'planning', 'control-plane'].includes(cause.cause);
  return isWork ? `${words.charAt(0).toUpperCase()}${words.slice(1)}` : `Waiting for ${words}`;
}

function segment(span: TimeSpan): HTMLElement {
  const title = `${span.event ? pathOf(span.event) : labelOf(span)}: ${duration(span.end - span.start)}`;
  const element = h('span', { 'data-cause': span.cause, title });
  element.style.flexGrow = `${span.end - span.start}`;
  return element;
}

/** Accounts for the run's whole duration: in order on a ribbon, and in sum for each cause. */
export function timeNotice(events: readonly StoredEvent[], times: readonly TimeSpan[], chart: Chart): Child {
  const recordsWaits = events.some(({ total, waits }) => total !== undefined || waits !== undefined);
  const spans = recordsWaits ? times : times.map(asUnrecorded);
  const totals = timeTotals(spans);
  const whole = totals.reduce((sum, { durationMs }) => sum + durationMs, 0);
  if (whole === 0) return undefined;
  const items = totals.map((total) => {
    const percent = Math.round((100 * total.durationMs) / whole);
    const share = muted(percent === 0 ? '<1%' : `${percent}%`);
    return h('li', { 'data-cause': total.cause }, labelOf(total), h('strong', {}, duration(total.durationMs)), share);
  });
  const path = [...chart.critical];
  const body = [
    h('div.ribbon', { 'aria-hidden': 'true' }, ...spans.map(segment)),
    h('ul.chips.causes', {}, ...items),
    path.length > 0 &&
      h(
        'div.subject.critical-path',
        {},
        muted(`Critical path, ${plural(path.length, 'operation')}:`),
        longest(path, chart),
      ),
  ];
  return card(`What took the ${duration(whole)}`, [], h('div.time', {}, ...body));
}
