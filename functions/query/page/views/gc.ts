import { formatBytes } from '../../../core/bytes';
import { plural } from '../../../review/text';
import type { GcItem, GcKind, GcReport, GcReportSummary, KeepReason, Tally } from '../../../store/gc-reports';
import type { GcReportList } from '../../routes/gc';
import { get, getPages } from '../shared/api';
import { type Child, h, update } from '../shared/dom';
import { links } from '../shared/links';
import { resultBadge } from '../shared/outcome';
import {
  type Column,
  card,
  code,
  empty,
  facts,
  heading,
  lengthOf,
  link,
  moreButton,
  muted,
  notice,
  table,
  when,
} from '../shared/parts';
import { POLL_MS, type RefreshNow, type View } from '../shared/view';

const KINDS: Record<GcKind, string> = { objects: 'object', images: 'image', placeholders: 'placeholder' };
const REASONS: Record<KeepReason, string> = {
  referenced: 'A stack refers to it',
  pinned: 'A run has pinned it',
  release: 'Used by a recent release',
  superseded: 'Superseded, but within its grace period',
  recent: 'Younger than the cutoff',
  attached: 'Belongs to an image that stays',
  inFlight: 'In use by an open run',
  postponed: 'Left for the next collection',
  notInPlan: 'Not listed by the dry run',
};

const totalBytes = ({ objects, images, placeholders }: GcReportSummary): number =>
  objects.bytes + images.bytes + placeholders.bytes;
const tally = ({ count, bytes }: Tally): string => `${count.toLocaleString('en')} · ${formatBytes(bytes)}`;
const dryRunTag = ({ dryRun }: GcReportSummary): Child => dryRun && h('span.tag', {}, 'dry run');

export function gcListView(refreshNow: RefreshNow): View {
  let wantedPages = 1;
  const list = h('div');
  const more = moreButton('Show older reports', () => {
    wantedPages++;
    refreshNow();
  });
  return {
    title: 'Garbage collection',
    element: h('div.view', {}, heading([], 'Garbage collection'), card('Reports', [], list, more)),
    async refresh(): Promise<number> {
      const pages = await getPages<GcReportList>(['gc'], {}, ({ length }) => length >= wantedPages);
      const reports = pages.flatMap((page) => page.reports);
      more.hidden = pages.at(-1)?.nextCursor === undefined;
      const nothing = empty('No reports yet. See what would be deleted with ', code('cdkplane gc --dry-run'), '.');
      update(list, reports.length > 0 ? reportTable(reports) : nothing);
      return 6 * POLL_MS.idle;
    },
  };
}

function reportTable(reports: readonly GcReportSummary[]): HTMLElement {
  return table(reports, [
    ['Report', (report) => [link(links.gcReport(report.reportId), code(report.reportId)), dryRunTag(report)]],
    ['Result', resultBadge],
    ['Environment', ({ environment, region }) => muted(environment ?? region)],
    ['Started', ({ startedAt }) => when(startedAt)],
    ['Objects', ({ objects }) => objects.count.toLocaleString('en'), 'number'],
    ['Images', ({ images }) => images.count.toLocaleString('en'), 'number'],
    ['Placeholders', ({ placeholders }) => placeholders.count.toLocaleString('en'), 'number'],
    ['Size', (report) => formatBytes(totalBytes(report)), 'number'],
  ]);
}

export function gcReportView(reportId: string): View {
  const element = h('div.view');
  return {
    title: `gc ${reportId}`,
    element,
    async refresh(): Promise<undefined> {
      const report = await get<GcReport>(['gc', reportId]);
      update(element, ...reportSummary(report), deletedCard(report), keptCard(report));
    },
  };
}

function reportSummary(report: GcReport): Child[] {
  const { dryRun, error, warnings, planId } = report;
  const title = `${formatBytes(totalBytes(report))} ${dryRun ? 'would be deleted' : 'deleted'}`;
  const trail = [link(links.gcReports, 'Garbage collection'), code(report.reportId)];
  return [
    heading(trail, title, resultBadge(report), dryRunTag(report)),
    facts([
      ['Objects', tally(report.objects)],
      ['Images', tally(report.images)],
      ['Placeholders', tally(report.placeholders)],
      ['Left as old versions', report.bytesHidden > 0 && formatBytes(report.bytesHidden)],
      ['Older than', report.olderThan],
      ['Environment', report.environment ?? report.region],
      ['Scanned', plural(report.scanned, 'file')],
      ['Started', when(report.startedAt)],
      ['Took', lengthOf(report)],
      ['Limited to', planId && link(links.gcReport(planId), 'a dry run')],
    ]),
    error && notice('bad', error.code, h('p.message', {}, error.message)),
    warnings.length > 0 && notice('warn', 'Warnings', ...warnings.map((warning) => h('p', {}, warning))),
  ];
}

const ITEM_COLUMNS: Column<GcItem>[] = [
  ['Key or digest', ({ id, tags = [] }) => [code(id), ...tags.map((tag) => h('span.tag', {}, tag))], 'long'],
  ['Kind', ({ kind }) => muted(KINDS[kind])],
  ['Uploaded', ({ createdAt }) => createdAt !== undefined && when(new Date(createdAt).toISOString())],
  ['Size', (item) => formatBytes(item.bytes), 'number'],
];

/** A report names only its largest items. */
function sampleNote(shown: number, total: number, folder: string): Child {
  const extent =
    shown === 0
      ? 'This report names none of them.'
      : `Only the ${shown} largest of ${plural(total, 'item')} are shown.`;
  return (
    shown < total && h('p.note', {}, `${extent} For 30 days, the state bucket lists all under `, code(folder), '.')
  );
}

function deletedCard({ largest, dryRun, detailsPrefix, objects, images, placeholders }: GcReport): Child {
  const total = objects.count + images.count + placeholders.count;
  const note = sampleNote(largest.length, total, `${detailsPrefix}${dryRun ? 'garbage' : 'deleted'}/`);
  return (
    largest.length > 0 &&
    card(dryRun ? 'To delete' : 'Deleted', [], note, h('div.sample', {}, table(largest, ITEM_COLUMNS)))
  );
}

function keptCard({ kept, largestKept = [], detailsPrefix }: GcReport): Child {
  const reasons = table(kept, [
    ['Why', ({ reason }) => REASONS[reason]],
    ['What', ({ count, kind }) => plural(count, KINDS[kind])],
    ['Size', (entry) => formatBytes(entry.bytes), 'number'],
  ]);
  const total = kept.reduce((sum, { count }) => sum + count, 0);
  const note = sampleNote(largestKept.length, total, `${detailsPrefix}kept/`);
  const items =
    largestKept.length > 0 && table(largestKept, [...ITEM_COLUMNS, ['Why', ({ reason }) => REASONS[reason], 'text']]);
  return kept.length > 0 && card('Kept', [], reasons, note, h('div.sample', {}, items));
}
