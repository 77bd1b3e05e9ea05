import * as z from 'zod';
import {
  GC_REPORT_ID,
  gcFailureSchema,
  gcKindSchema,
  gcResultSchema,
  gcStorageSchema,
  tallySchema,
} from '../protocol/gc';
import type { Bucket } from './bucket';
import { formatDocument, readDocument } from './document';

export const GC_PREFIX = 'cdkplane/gc/';
export const GC_DETAILS_PREFIX = `${GC_PREFIX}details/`;
const REPORTS_PREFIX = `${GC_PREFIX}reports/`;

/** How many items a report names itself. The rest are only in its detail files. */
export const REPORT_SAMPLE_SIZE = 100;

const itemSchema = z.object({
  kind: gcKindSchema,
  /** An object's key, or an image's digest. */
  id: z.string(),
  bytes: z.number(),
  /** When it was uploaded or pushed, in epoch milliseconds. */
  createdAt: z.number().optional(),
  tags: z.array(z.string()).optional(),
});

const keepReasonSchema = z.enum([
  'referenced',
  'release',
  'pinned',
  'superseded',
  'recent',
  'attached',
  'inFlight',
  'notInPlan',
  'postponed',
]);

export const reportSchema = gcResultSchema.extend({
  reportVersion: z.literal(1),
  olderThan: z.string(),
  /** How many of each live stack's releases kept their assets. A report from before releases were kept has none. */
  keepReleases: z.number().optional(),
  /** The dry run that this run was limited to. */
  planId: z.string().optional(),
  startedAt: z.string(),
  finishedAt: z.string(),
  result: z.enum(['SUCCEEDED', 'FAILED']),
  error: gcFailureSchema.optional(),
  /** Absent when the region has no marker. */
  storage: gcStorageSchema.optional(),
  /** The state files, journals, pins and releases whose references were collected. */
  scanned: z.number(),
  /** How many of those the scan read, and how many it knew from the last gc. An earlier release's report has neither. */
  read: z.number().optional(),
  unchanged: z.number().optional(),
  kept: z.array(tallySchema.extend({ kind: gcKindSchema, reason: keepReasonSchema })),
  /** The largest items that gc deleted, or would delete in a dry run. */
  largest: z.array(itemSchema),
  /** The largest items that gc kept. An earlier release's report names none. */
  largestKept: z.array(itemSchema.extend({ reason: keepReasonSchema })).optional(),
  /** The folder, in the state bucket, that names every item. */
  detailsPrefix: z.string(),
});

export type Tally = z.infer<typeof tallySchema>;
export type GcItem = z.infer<typeof itemSchema>;
export type GcKind = GcItem['kind'];
export type KeepReason = z.infer<typeof keepReasonSchema>;

/** A report's size does not grow with the number of assets. */
export type GcReport = z.infer<typeof reportSchema>;
export type GcReportSummary = Omit<GcReport, 'largest' | 'kept' | 'largestKept'>;

/** S3 lists in ascending order only, so a key starts with the id's time counted backwards. */
export function gcReportKey(id: string): string {
  const countdown = id.slice(0, id.indexOf('Z')).replace(/\d/g, (digit) => String(9 - Number(digit)));
  return `${REPORTS_PREFIX}${countdown}_${id}.json`;
}

export const gcDetailsPrefix = (id: string): string => `${GC_DETAILS_PREFIX}${id}/`;

export async function writeGcReport(bucket: Bucket, report: GcReport): Promise<void> {
  await bucket.put(gcReportKey(report.reportId), formatDocument(report));
}

const readAt = async (bucket: Bucket, key: string): Promise<GcReport | undefined> =>
  (await readDocument(bucket, reportSchema, key))?.document;

export async function readGcReport(bucket: Bucket, id: string): Promise<GcReport | undefined> {
  return GC_REPORT_ID.test(id) ? readAt(bucket, gcReportKey(id)) : undefined;
}

/** Lists the reports of every region, newest first. The cursor is the id of the previous page's last report. */
export async function listGcReports(
  bucket: Bucket,
  { limit, cursor }: { limit: number; cursor?: string },
): Promise<{ reports: GcReportSummary[]; nextCursor?: string }> {
  const keys: string[] = [];
  for await (const { key } of bucket.list(REPORTS_PREFIX, { startAfter: cursor && gcReportKey(cursor) })) {
    if (keys.push(key) > limit) break;
  }
  const page = await Promise.all(keys.slice(0, limit).map((key) => readAt(bucket, key)));
  const reports = page
    .filter((report) => report !== undefined)
    .map(({ largest, kept, largestKept, ...summary }) => summary);
  return { reports, nextCursor: keys.length > limit ? reports.at(-1)?.reportId : undefined };
}
