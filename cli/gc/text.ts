import { formatAge } from '../../functions/core/age';
import { formatBytes } from '../../functions/core/bytes';
import { clean } from '../../functions/events/render';
import type { GcItem, GcReport, Tally } from '../../functions/store/gc-reports';

const KINDS = ['objects', 'images', 'placeholders'] as const;

export const countOf = (totals: Record<GcItem['kind'], Tally>): number =>
  KINDS.reduce((sum, kind) => sum + totals[kind].count, 0);

export function summary(totals: Record<GcItem['kind'], Tally>): string {
  const phrase = (kind: GcItem['kind'], { count, bytes }: Tally): string =>
    `${count} ${count === 1 ? kind.slice(0, -1) : kind} (${formatBytes(bytes)})`;
  return KINDS.map((kind) => phrase(kind, totals[kind])).join(', ');
}

export function planLines(stateBucket: string, plan: GcReport): string[] {
  const row = ({ kind, id, bytes, createdAt = 0, tags }: GcItem): string => {
    const name = clean(tags?.length ? `${id} (${tags.join(', ')})` : id);
    const uploaded = formatAge(Date.parse(plan.startedAt) - createdAt);
    return `  ${kind.slice(0, -1).padEnd(11)} ${formatBytes(bytes).padStart(10)} ${uploaded.padStart(5)} old  ${name}`;
  };
  const unlisted = countOf(plan) - plan.largest.length;
  const lists = `s3://${stateBucket}/${plan.detailsPrefix}garbage/`;
  const storage = plan.storage ? [`Bucket: ${plan.storage.bucket}`, `Repository: ${plan.storage.repository}`] : [];
  const { scanned, read = scanned, unchanged = 0 } = plan;
  return [
    `State files, journals, pins and releases: ${read} read, ${unchanged} unchanged since the last gc.`,
    ...storage.map(clean),
    clean(`Unused for more than ${plan.olderThan} in ${plan.environment ?? plan.region}:`),
    ...plan.largest.map(row),
    ...(unlisted > 0 ? [`  and ${unlisted} smaller ones, listed in ${lists}`] : []),
    countOf(plan) === 0 ? 'Nothing to delete.' : `To delete: ${summary(plan)}.`,
    ...plan.kept.map(({ kind, reason, count, bytes }) => `Kept ${kind}, ${reason}: ${count} (${formatBytes(bytes)})`),
  ];
}
