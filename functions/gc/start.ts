import { parseInput } from '../core/input';
import type { Job } from '../protocol/gc';
import { DEFAULT_AGE, DEFAULT_LOCK_TIMEOUT_SECONDS, gcInputSchema } from '../protocol/gc';
import { readAssetStorage } from '../store/asset-storage';
import { inEnvironment } from '../store/backend';
import { readGcReport } from '../store/gc-reports';
import { readApprovedDryRun } from './shared/approved-dry-run';
import { type Collector, newJob } from './shared/job';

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
