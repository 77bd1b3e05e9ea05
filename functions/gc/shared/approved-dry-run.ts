import { CdkplaneError } from '../../core/errors';
import { same } from '../../core/json';
import type { AssetStorage, Backend } from '../../store/backend';
import { type GcItem, type GcKind, type GcReport, gcDetailsPrefix, readGcReport } from '../../store/gc-reports';

/** Describes one garbage list by its lowest and highest id, so that a reader can skip irrelevant lists. */
export interface Span {
  key: string;
  kind: GcKind;
  first: string;
  last: string;
}

export const listIndexKey = (reportId: string): string => `${gcDetailsPrefix(reportId)}index.json`;

export function spanOf(items: readonly GcItem[]): Pick<Span, 'first' | 'last'> {
  const ids = items.map(({ id }) => id).sort();
  return { first: ids[0] ?? '', last: ids.at(-1) ?? '' };
}

function unusable(reportId: string, problem: string): CdkplaneError {
  return new CdkplaneError(
    'INVALID_INPUT',
    `"reportId": ${reportId} ${problem}. Start gc with "dryRun": true, and give the reportId of its output.`,
  );
}

export async function readApprovedDryRun(
  backend: Backend,
  reportId: string,
  storage?: AssetStorage,
): Promise<GcReport> {
  const report = await readGcReport(backend.state, reportId);
  if (!report) throw unusable(reportId, 'is not a stored report');
  if (!report.dryRun || report.result !== 'SUCCEEDED') throw unusable(reportId, 'is not a dry run that succeeded');
  if (report.region !== backend.region || report.environment !== backend.environment)
    throw unusable(reportId, `is a dry run for ${report.environment ?? report.region}`);
  if (!same(report.storage, storage)) throw unusable(reportId, 'is a dry run for other asset storage');
  return report;
}

/** Returns the ids that the dry run listed as garbage. Only the lists that overlap these items are read. */
export async function approvedAmong(
  backend: Backend,
  reportId: string,
  kind: GcKind,
  items: readonly GcItem[],
): Promise<Set<string>> {
  const spans = await backend.state.getOwn<Span[]>(listIndexKey(reportId));
  if (!spans) throw unusable(reportId, 'is so old that its list is gone');
  const { first, last } = spanOf(items);
  const approved = new Set<string>();
  for (const span of spans.filter((span) => span.kind === kind && span.first <= last && span.last >= first)) {
    for (const { id } of (await backend.state.getOwn<GcItem[]>(span.key)) ?? []) approved.add(id);
  }
  return approved;
}
