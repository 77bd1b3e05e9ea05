import { range } from 'es-toolkit/math';
import { ageInMs } from '../../core/age';
import { CdkplaneError } from '../../core/errors';
import { newTimedId } from '../../core/timed-id';
import { DEFAULT_KEEP_RELEASES, type DividedJob, type Job } from '../../protocol/gc';
import type { AssetStorage, Backend, Connection } from '../../store/backend';
import { WORK_FOLDERS } from '../../store/keys';

/** These limits bound the memory and the time of one task. */
export const SIZES = {
  documentsPerShard: 25,
  mostShards: 40,
  readsAtOnce: 25,
  /** An asset bucket with more objects than this is swept in ranges. */
  objectsInOneRange: 1_000,
  objectsPerSweep: 10_000,
  /** One delete task reads this many bytes of garbage lists, which is about 10,000 objects. */
  listBytesPerDelete: 1_000_000,
  keysPerListRange: 3_000,
};

/** What every task of gc is given besides its event. */
export interface Collector extends Connection {
  readonly sizes: typeof SIZES;
  /** The installation's setting, for an input that has none. */
  readonly keepReleases: number;
}

export function collectorFor(connection: Connection, keepReleases = DEFAULT_KEEP_RELEASES): Collector {
  return { ...connection, sizes: SIZES, keepReleases };
}

type Settings = Pick<Job, 'olderThan' | 'keepReleases' | 'dryRun' | 'lockTimeoutSeconds'>;

/** Each environment has its own report and cutoff. The job has no storage yet. */
export function newJob({ olderThan, keepReleases, dryRun, lockTimeoutSeconds }: Settings, environment?: string): Job {
  const startedAt = Date.now();
  const times = { reportId: newTimedId(startedAt), startedAt, cutoff: startedAt - ageInMs(olderThan) };
  return { ...times, olderThan, keepReleases, dryRun, lockTimeoutSeconds, environment };
}

/** Tasks pass data to each other in these files. The work bucket's lifecycle rule removes them. */
export const jobKey = (job: Job, name: string): string => `${WORK_FOLDERS.gc}${job.reportId}/${name}`;

export async function writeJobFile(backend: Backend, job: Job, name: string, content: unknown): Promise<void> {
  await backend.work.put(jobKey(job, name), JSON.stringify(content));
}

/** A missing file is an error. If it counted as empty, the assets that it references would look unused. */
export async function readJobFile<T>(backend: Backend, job: Job, name: string): Promise<T> {
  const content = await backend.work.getOwn<T>(jobKey(job, name));
  if (content !== undefined) return content;
  throw new CdkplaneError('INTERNAL_ERROR', `${jobKey(job, name)} is gone from the work bucket. Run gc again.`);
}

/** Reads the file of this name that each scan task wrote. */
export function readOfEveryShard<T>(backend: Backend, job: DividedJob, name: string): Promise<T[]> {
  return Promise.all(range(job.shards).map((shard) => readJobFile<T>(backend, job, `${name}/${shard}`)));
}

export function storageOf(job: Job): AssetStorage {
  if (job.storage) return job.storage;
  throw new CdkplaneError('INTERNAL_ERROR', 'A task that needs the asset storage ran in a region without any.');
}
