import { h, update } from '../shared/dom';
import { duration, shortType } from '../shared/format';
import { pathOf } from '../shared/names';
import { eventTable } from './event-text';
import type { Lane, Span } from './lanes';

/** A chart is a run laid out in time. */
export interface Chart {
  lanes: Lane[];
  critical: ReadonlySet<Span>;
  start: number;
  /** This is the current time while the run is live. */
  end: number;
  running: boolean;
}

const DONE = new Map([
  ['CREATE', 'created'],
  ['UPDATE', 'updated'],
  ['DELETE', 'deleted'],
  ['IMPORT', 'imported'],
  ['MOVE', 'moved'],
]);

export const lengthOfSpan = ({ start, end }: Span, chart: Chart): number => Math.max((end ?? chart.end) - start, 0);

/** Chooses the style of a span's bar. Failed and running take precedence over being on the critical path. */
function kindOf(span: Span, chart: Chart): string {
  if (span.outcome === 'running' && !chart.running) return 'unfinished';
  if (span.outcome === 'retained') return 'skipped';
  return span.outcome === 'succeeded' && chart.critical.has(span) ? 'critical' : span.outcome;
}

function describe(span: Span, chart: Chart): string {
  const operation = span.operation.toLowerCase();
  if (span.undoing) return span.undoing;
  if (span.outcome === 'undone') return 'rolled back';
  if (span.outcome === 'succeeded') return DONE.get(span.operation) ?? operation;
  if (span.outcome === 'running') return chart.running ? `${operation}…` : 'unfinished';
  return span.rollback ? `rollback ${span.outcome}` : span.outcome;
}

/** After an update, only the resource that it replaced can be deleted or retained. */
function wasReplaced({ spans }: Lane): boolean {
  const [change, removal] = spans.slice(-2);
  if (change?.outcome !== 'succeeded' || removal?.operation !== 'DELETE' || removal.undoing) return false;
  return removal.outcome === 'succeeded' || removal.outcome === 'retained';
}

function barOf(span: Span, chart: Chart, title: string): HTMLElement {
  const bar = h('span.bar', { 'data-kind': kindOf(span, chart), title });
  bar.style.setProperty('--from', `${Math.max(span.start - chart.start, 0)}`);
  // A bar with no end reaches the edge, so it needs no redrawing as time passes.
  bar.style.setProperty('--to', span.end === undefined ? 'var(--total)' : `${span.end - chart.start}`);
  return bar;
}

/** A row shows one resource's bars, and expands to show its events. */
export class Row {
  private readonly track = h('span.track');
  private readonly status = h('span.status');
  private readonly took = h('span.took');
  private readonly summary: HTMLElement;
  private readonly details = h('div.unfolded');
  private drawDetails = (): void => {};
  readonly element: HTMLDetailsElement;

  constructor(lane: Lane) {
    const path = pathOf(lane);
    const cut = path.lastIndexOf('/') + 1;
    const parts = [cut > 0 && h('span.nesting', {}, path.slice(0, cut)), h('span.id', {}, path.slice(cut))];
    const name = h('span.name', { title: lane.constructPath ? `${path} (${lane.logicalId})` : path }, ...parts);
    const type = h('span.type', { title: lane.resourceType }, shortType(lane.resourceType));
    this.summary = h('summary', { tabindex: '-1' }, name, type, this.track, this.status, this.took);
    this.element = h('details.lane', {}, this.summary, this.details);
    this.element.addEventListener('toggle', () => this.drawDetails());
  }

  draw(lane: Lane, chart: Chart): void {
    update(this.track, ...lane.spans.map((span) => barOf(span, chart, describe(span, chart))));
    const last = lane.spans.findLast(({ outcome }) => outcome === 'failed') ?? lane.spans.at(-1);
    const critical = lane.spans.some((span) => chart.critical.has(span));
    this.element.classList.toggle('critical', critical);
    this.status.dataset.kind = last && kindOf(last, chart);
    update(
      this.status,
      wasReplaced(lane) ? 'replaced' : last && describe(last, chart),
      critical && h('span.unseen', {}, ', on the critical path'),
    );
    const total = lane.spans.reduce((sum, span) => sum + lengthOfSpan(span, chart), 0);
    update(this.took, total > 0 && duration(total));
    // The table is built only for rows that are expanded.
    this.drawDetails = (): void => update(this.details, this.element.open && eventTable(lane.events, chart.start));
    this.drawDetails();
  }

  reveal(): void {
    this.element.open = true;
    this.summary.focus({ preventScroll: true });
    this.summary.scrollIntoView({ block: 'center' });
  }
}
