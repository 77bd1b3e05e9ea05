import { plural } from '../../../review/text';
import { h, update } from '../shared/dom';
import { duration } from '../shared/format';
import { pathOf } from '../shared/names';
import { card, choice, empty, filter } from '../shared/parts';
import type { Span } from './lanes';
import { type Chart, Row } from './row';

const TICK_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 15e3, 3e4, 6e4, 12e4, 3e5, 6e5, 18e5, 36e5];
const MOST_TICKS = 7;
const SHOW = { all: 'All resources', critical: 'Critical path', running: 'In progress', trouble: 'Failed or skipped' };
const LEGEND = {
  critical: 'Critical path',
  succeeded: 'Done',
  running: 'In progress',
  unfinished: 'Unfinished',
  failed: 'Failed',
  undone: 'Rolled back',
  skipped: 'Skipped or retained',
};

/** Shows one row for each resource. A redraw reuses the rows, so the focus and the expanded rows are kept. */
export class Timeline {
  private chart: Chart = { lanes: [], critical: new Set(), start: 0, end: 0, running: false };
  private readonly rows = new Map<string, Row>();
  private readonly search = filter('Filter resources', () => this.applyFilters());
  private readonly show = choice('Show', SHOW, () => this.applyFilters());
  private readonly axis = h('div.track');
  private readonly count = h('span');
  private readonly list = h('div.lanes');
  private readonly nothing = empty();
  private readonly legend = h('p.legend');
  private readonly body = h('div.timeline', {}, h('div.axis', {}, this.count, this.axis), this.list);
  readonly element = card('Timeline', [this.legend, this.show, this.search.element], this.body, this.nothing);

  constructor() {
    this.list.addEventListener('keydown', (event) => this.moveFocus(event));
    this.list.addEventListener('focusin', ({ target }) => this.setTabStop(target));
  }

  draw(chart: Chart): void {
    this.chart = chart;
    let next = this.list.firstElementChild;
    for (const lane of chart.lanes) {
      const row = this.rows.get(lane.key) ?? new Row(lane);
      this.rows.set(lane.key, row);
      if (row.element === next) next = next.nextElementSibling;
      else this.list.insertBefore(row.element, next);
      row.draw(lane, chart);
    }
    this.drawScale(Math.max(chart.end - chart.start, 1));
    const used = Object.entries(LEGEND).filter(([kind]) => this.list.querySelector(`.bar[data-kind=${kind}]`));
    update(this.legend, ...used.map(([kind, text]) => h('span', { 'data-kind': kind }, text)));
    this.applyFilters();
  }

  /** Expands a resource's row and scrolls to it. */
  reveal(key: string): void {
    this.search.element.value = '';
    this.show.value = 'all';
    this.applyFilters();
    this.rows.get(key)?.reveal();
  }

  private drawScale(total: number): void {
    const step = TICK_STEPS.find((ms) => total / ms <= MOST_TICKS) ?? 36e5 * Math.ceil(total / MOST_TICKS / 36e5);
    this.body.style.setProperty('--total', `${total}`);
    this.body.style.setProperty('--step', `${step}`);
    const ticks = Array.from({ length: Math.ceil(total / step - 0.4) }, (_, index) => duration(index * step));
    update(this.axis, ...ticks.map((label, index) => h('span', {}, index === 0 ? '0' : label)));
  }

  private applyFilters(): void {
    const { lanes, critical, running } = this.chart;
    const wanted: Record<string, (span: Span) => boolean> = {
      critical: (span) => critical.has(span),
      running: (span) => span.end === undefined,
      trouble: (span) => span.outcome === 'failed' || span.outcome === 'skipped',
    };
    const isWanted = wanted[this.show.value];
    for (const lane of lanes) {
      const shown =
        this.search.matches(pathOf(lane), lane.logicalId, lane.resourceType) &&
        (!isWanted || lane.spans.some(isWanted));
      this.rows.get(lane.key)?.element.toggleAttribute('hidden', !shown);
    }
    const visible = this.summaries();
    const all = plural(lanes.length, 'resource');
    update(this.count, visible.length < lanes.length ? `${visible.length} of ${all}` : all);
    const idle = running ? 'No resource has started yet.' : 'This run changed no resources.';
    update(this.nothing, lanes.length > 0 ? 'No resource matches.' : idle);
    this.nothing.hidden = visible.length > 0;
    this.body.hidden = visible.length === 0;
    if (!visible.some(({ tabIndex }) => tabIndex === 0)) this.setTabStop(visible[0]);
  }

  private summaries(): HTMLElement[] {
    return [...this.list.querySelectorAll<HTMLElement>('details:not([hidden]) > summary')];
  }

  /** All rows together are one stop for the Tab key. The arrow keys move among them. */
  private setTabStop(target: unknown): void {
    if (!(target instanceof HTMLElement) || target.localName !== 'summary') return;
    for (const stop of this.list.querySelectorAll<HTMLElement>('summary[tabindex="0"]')) stop.tabIndex = -1;
    target.tabIndex = 0;
  }

  private moveFocus(event: KeyboardEvent): void {
    const summaries = this.summaries();
    const at = summaries.findIndex((summary) => summary.matches(':focus'));
    const moves: Record<string, number> = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: summaries.length - 1 };
    const target = at === -1 ? undefined : summaries[moves[event.key] ?? -1];
    if (!target) return;
    event.preventDefault();
    target.focus();
  }
}
