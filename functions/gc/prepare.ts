import { range } from 'es-toolkit/math';
import type { DividedJob, GcState, Job, Part } from '../protocol/gc';
import { markerKey } from '../store/asset-storage';
import type { Backend } from '../store/backend';
import { listOpenRunsOfBucket } from '../store/open-run';
import { countRanges } from './assets/bucket';
import { type CachedRange, findingsKey, readLastScan, saveRanges } from './scan/cache';
import { intoRanges, type KeyRange, type Shard } from './scan/shards';
import { type Collector, writeJobFile } from './shared/job';
import { Summary } from './shared/summary';
import { listState } from './state/list-state';
import { type LockWait, liveCdkdLock, waitFor } from './state/locks';

interface Prepared {
  job: DividedJob;
  shards: number[];
  parts: Part[];
}

/** Tells each scan task its files and where the last scan's findings for them are. Notes where its own will be. */
async function saveShards(
  backend: Backend,
  job: Job,
  shards: KeyRange[],
  lastScan: CachedRange[],
  openRunIds: string[],
): Promise<void> {
  const saveShard = ({ first, last, ...files }: KeyRange, index: number): Promise<void> => {
    const cached = lastScan.filter((range) => range.first <= last && range.last >= first).map(({ file }) => file);
    return writeJobFile(backend, job, `shards/${index}`, { ...files, openRunIds, cached } satisfies Shard);
  };
  const ranges = shards.map(({ first, last }, index) => ({ file: findingsKey(job, index), first, last }));
  await Promise.all([saveRanges(backend, job, ranges), ...shards.map(saveShard)]);
}

/** Divides the job into scan and sweep tasks, or asks to wait while cdkd holds a lock. */
export async function prepare(
  collector: Collector,
  { job, lockedSince }: GcState<'prepare'>,
): Promise<Prepared | ({ job: Job } & LockWait)> {
  const { backend } = collector;
  await backend.environments.assertReachable(backend.account);
  const [{ files, splits }, openRuns, ranges, lastScan] = await Promise.all([
    listState(collector, job),
    // Open runs are listed before any pin is read. Any other run has closed its pin, or pins after this job's start.
    listOpenRunsOfBucket(backend.state, backend.region),
    job.storage ? countRanges(collector, job) : 0,
    readLastScan(backend, job),
  ]);
  const held = await liveCdkdLock(collector, files);
  if (held) return { job, ...waitFor(held, job, lockedSince) };

  const openRunIds = openRuns.map(({ runId }) => runId);
  const shards = job.storage ? intoRanges(collector, job, files) : [];
  const summary = new Summary();
  if (!job.storage) summary.warn(`There is no ${markerKey(backend)}, so this region has no assets to collect.`);
  else if (ranges === 0) summary.warn(`The asset bucket ${job.storage.bucket} does not exist.`);
  await Promise.all([
    summary.save(backend, job, 'prepare'),
    writeJobFile(backend, job, 'splits', splits),
    saveShards(backend, job, shards, lastScan, openRunIds),
  ]);

  const parts: Part[] = [
    // Every environment's placeholders are in one folder of the state bucket.
    ...(job.environment ? [] : [{ kind: 'placeholders', range: 0, page: 0 } as const]),
    ...(job.storage ? [{ kind: 'images', range: 0, page: 0 } as const] : []),
    ...range(ranges).map((index): Part => ({ kind: 'objects', range: index, page: 0 })),
  ];
  return { job: { ...job, shards: shards.length, ranges }, shards: range(shards.length), parts };
}
