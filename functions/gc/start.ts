import { ageInMs } from '../core/age';
import { parseInput } from '../core/input';
import { newTimedId } from '../core/timed-id';
import type { Job } from '../protocol/gc';
import { DEFAULT_AGE, DEFAULT_LOCK_TIMEOUT_SECONDS, gcInputSchema } from '../protocol/gc';
import { readAssetStorage } from '../store/asset-storage';
import { inEnvironment } from '../store/backend';
import { readGcReport } from '../store/gc-reports';
import { readApprovedDryRun } from './shared/approved-dry-run';
import type { Collector } from './shared/job';

type Settings = Pick<Job, 'olderThan' | 'keepReleases' | 'dryRun' | 'lockTimeoutSeconds'>;

/** Each environment has its own report and cutoff. The job has no storage yet. */
export function newJob({ olderThan, keepReleases, dryRun, lockTimeoutSeconds }: Settings, environment?: string): Job {
  const startedAt = Date.now();
  const times = { reportId: newTimedId(startedAt), startedAt, cutoff: startedAt - ageInMs(olderThan) };
  return { ...times, olderThan, keepReleases, dryRun, lockTimeoutSeconds, environment };
}

/** Checks the input, and makes the job of the first environment. An input that names none is for them all. */
export async function start(home: Collector, typed: unknown): Promise<{ job: Job }> {
  const input = parseInput(gcInputSchema, typed);
  const { reportId } = input;
  const reported = reportId && !input.environment ? await readGcReport(home.backend.state, reportId) : undefined;
  const { backend } = inEnvironment(home, input.environment ?? reported?.environment);
  const storage = await readAssetStorage(backend);
  const approved = reportId ? await readApprovedDryRun(backend, reportId, storage) : undefined;
  const settings = {
    olderThan: input.olderThan ?? approved?.olderThan ?? DEFAULT_AGE,
    keepReleases: input.keepReleases ?? approved?.keepReleases ?? home.keepReleases,
    dryRun: input.dryRun ?? false,
    lockTimeoutSeconds: input.lockTimeoutSeconds ?? DEFAULT_LOCK_TIMEOUT_SECONDS,
  };
  const others = reportId || input.environment ? [] : backend.environments.all();
  const remaining = others.flatMap((other) => other.backend.environment ?? []);
  const series = remaining.length > 0 ? { remaining, reportIds: [] } : undefined;
  return { job: { ...newJob(settings, backend.environment), planId: approved?.reportId, storage, series } };
}
