import { type Failure, knownCode, messageOf, messageOfCause } from '../../core/errors';
import { log } from '../../core/log';
import type { GcState } from '../../protocol/gc';
import { type GcReport, gcDetailsPrefix, writeGcReport } from '../../store/gc-reports';
import { saveAsLastScan } from '../scan/cache';
import { listIndexKey } from '../shared/approved-dry-run';
import type { Collector } from '../shared/job';
import { Summary } from '../shared/summary';
import { cleanUp } from './cleanup';

const LONGEST_CAUSE = 8_000;

function failureOf(
  { failure, caught }: GcState<'report'>,
  { entries: { failed, failures } }: Summary,
): Failure | undefined {
  if (failure) return failure;
  if (caught) {
    const name = caught.Error ?? undefined;
    const [code, words] = [knownCode(name), messageOfCause(caught.Cause ?? '')];
    if (code) return { code, message: words };
    return { code: 'INTERNAL_ERROR', message: `A task of gc kept failing with ${name}: ${words}. Run gc again.` };
  }
  if (failed === 0) return undefined;
  return {
    code: 'GC_DELETE_FAILED',
    message: `${failed} could not be deleted: ${failures.join('; ')}. Remove the cause, and run gc again.`,
  };
}

/** Leaves the job's findings to the next gc, unless its scan may have failed. It returns any warning. */
async function keepScan({ backend }: Collector, { job, caught }: GcState<'report'>): Promise<string[]> {
  try {
    if ('shards' in job && !caught) await saveAsLastScan(backend, job);
    return [];
  } catch (error) {
    return [`gc could not keep what it found, so the next gc reads the same files again: ${messageOf(error)}`];
  }
}

/** Stores the report of a run, however it ended. */
export async function storeReport(collector: Collector, ending: GcState<'report'>): Promise<GcReport> {
  const { backend } = collector;
  const { job } = ending;
  const completed = !job.dryRun && !ending.failure && !ending.caught && 'shards' in job;
  const cleanup = completed ? cleanUp(collector, job) : [];
  const [summary, ...warnings] = await Promise.all([Summary.sum(collector, job), cleanup, keepScan(collector, ending)]);
  for (const warning of warnings.flat()) summary.warn(warning);
  const failure = failureOf(ending, summary);
  if (job.dryRun) await backend.state.put(listIndexKey(job.reportId), JSON.stringify(summary.entries.lists));

  const { failed, failures, lists, scanned, unchanged = 0, kept, largest, largestKept, ...totals } = summary.entries;
  const { reportId, dryRun } = job;
  const { region, environment } = backend;
  const error = failure && { code: failure.code, message: failure.message.slice(0, LONGEST_CAUSE) };
  const report: GcReport = {
    reportVersion: 1,
    reportId,
    region,
    environment,
    dryRun,
    olderThan: job.olderThan,
    keepReleases: job.keepReleases,
    planId: job.planId,
    startedAt: new Date(job.startedAt).toISOString(),
    finishedAt: new Date().toISOString(),
    result: error ? 'FAILED' : 'SUCCEEDED',
    error,
    storage: job.storage,
    scanned,
    read: scanned - unchanged,
    unchanged,
    ...totals,
    kept,
    largest,
    largestKept,
    detailsPrefix: gcDetailsPrefix(reportId),
  };
  await writeGcReport(backend.state, report);
  log.info('gc ended', { reportId, environment, dryRun, errorCode: error?.code, ...totals });
  return report;
}
