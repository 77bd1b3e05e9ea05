import { CdkplaneError, type Failure } from '../../core/errors';
import { type GcOutput, type GcState, gcResultSchema, type Job } from '../../protocol/gc';
import { readAssetStorage } from '../../store/asset-storage';
import { type Backend, inEnvironment } from '../../store/backend';
import { type GcReport, gcReportKey, readGcReport } from '../../store/gc-reports';
import { type Collector, newJob } from '../shared/job';
import { storeReport } from './report';

// One execution collects the environments one after another. A failure in one does not keep it from the next.

/** A Fail state's cause holds 32,768 characters. */
const LONGEST_CAUSE = 30_000;

type Ending = { output: GcOutput } | { failure: Failure } | { next: { job: Job } };

const urlOf = ({ state }: Backend, { reportId }: GcReport): string => `s3://${state.name}/${gcReportKey(reportId)}`;

function describeFailure(backend: Backend, report: GcReport): string {
  const { dryRun, objects, images, placeholders, error } = report;
  const deleted = dryRun ? 0 : objects.count + images.count + placeholders.count;
  const soFar = deleted === 0 ? 'Nothing was deleted.' : `Deleted so far: ${deleted}.`;
  return `${error?.message} ${soFar} The report is ${urlOf(backend, report)}`;
}

function conclude(backend: Backend, [first, ...others]: readonly [GcReport, ...GcReport[]]): Ending {
  const failed = [first, ...others].filter(({ error }) => error);
  const code = failed[0]?.error?.code;
  if (!code) {
    const resultOf = (report: GcReport): GcOutput => ({
      ...gcResultSchema.parse(report),
      reportUrl: urlOf(backend, report),
    });
    return {
      output: others.length > 0 ? { ...resultOf(first), otherEnvironments: others.map(resultOf) } : resultOf(first),
    };
  }
  if (others.length === 0) return { failure: { code, message: describeFailure(backend, first) } };
  const lines = [
    `gc failed in ${failed.length} of ${others.length + 1} environments, and collected the others.`,
    ...failed.map((report) => `${report.environment ?? report.region}: ${describeFailure(backend, report)}`),
  ];
  return { failure: { code, message: lines.join('\n').slice(0, LONGEST_CAUSE) } };
}

/** Stores the report of one environment. It then gives the job of the next, or ends the execution. */
export async function report(collector: Collector, ending: GcState<'report'>): Promise<Ending> {
  const { backend } = collector;
  const stored = await storeReport(collector, ending);
  const { remaining: [uri, ...remaining] = [], reportIds = [] } = ending.job.series ?? {};
  if (uri === undefined) {
    const earlier = await Promise.all(reportIds.map((id) => readGcReport(backend.state, id)));
    const [first = stored, ...others] = [...earlier.filter((one) => one !== undefined), stored];
    return conclude(backend, [first, ...others]);
  }

  const next = inEnvironment(collector, uri);
  const job = { ...newJob(ending.job, uri), series: { remaining, reportIds: [...reportIds, stored.reportId] } };
  try {
    return { next: { job: { ...job, storage: await readAssetStorage(next.backend) } } };
  } catch (error) {
    if (!(error instanceof CdkplaneError)) throw error;
    return report(next, { job, failure: error.toFailure() });
  }
}
