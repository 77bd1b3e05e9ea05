import * as z from 'zod';
import { GC_REPORT_ID } from '../../protocol/gc';
import { listGcReports, readGcReport, reportSchema } from '../../store/gc-reports';
import { ApiError } from '../shared/api-error';
import { fitting, pagedReply } from '../shared/paging';
import { cursorParameter, limitParameter } from '../shared/parameters';
import { defineRoute } from '../shared/route';

const listSchema = pagedReply({
  reports: z.array(reportSchema.omit({ largest: true, kept: true, largestKept: true })),
});

export type GcReportList = z.infer<typeof listSchema>;

export const listGcReportsRoute = defineRoute({
  operationId: 'listGcReports',
  path: '/v1/gc',
  summary: 'Reports of garbage collections and their dry runs, newest first',
  input: z.object({ limit: limitParameter(20, 100), cursor: cursorParameter(GC_REPORT_ID) }),
  output: listSchema,
  async handle(input, { state: bucket }) {
    const page = await listGcReports(bucket, input);
    const reports = fitting(page.reports);
    return { reports, nextCursor: reports.length < page.reports.length ? reports.at(-1)?.reportId : page.nextCursor };
  },
});

export const getGcReportRoute = defineRoute({
  operationId: 'getGcReport',
  path: '/v1/gc/{id}',
  summary: 'One report: what was deleted, what was kept, and why',
  input: z.object({ id: z.string().regex(GC_REPORT_ID, 'must be a reportId, like 20260813T051530123Z-1a2b3c4d') }),
  output: reportSchema,
  async handle({ id }, { state: bucket }) {
    const report = await readGcReport(bucket, id);
    if (!report) throw new ApiError('REPORT_NOT_FOUND', `There is no gc report ${id}. /v1/gc lists them.`);
    return report;
  },
});
