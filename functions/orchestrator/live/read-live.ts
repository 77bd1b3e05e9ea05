import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import type { Reading, ResourceToRead } from '../../protocol/reading';
import type { Connection } from '../../store/backend';
import { invokeRead } from './invoke-read';
import { Pacer } from './pacer';

const BATCH_RESOURCES = 40;
/** Lambda takes 6 MB each way, and a reply may repeat a value three times. */
const BATCH_BYTES = 1_000_000;
const MOST_TRIES = 5;
const FIRST_RETRY_MS = 500;
const IDLE_MS = 250;
/** Planning has ten minutes in all. */
const LONGEST_MS = 6 * 60_000;

const OUT_OF_TIME: Reading = { status: 'UNCHECKED', reason: 'The time for reading ran out before its turn came.' };

const pacer = new Pacer();

export type ReadingContext = Connection & { settings: { readFunction?: string } };

interface Job {
  resource: ResourceToRead;
  bytes: number;
  tries: number;
  /** It is `undefined` once the reading is final. */
  dueAt?: number;
  reading: Reading;
}

function nextBatch(jobs: readonly Job[], environment: Environment): Job[] {
  const [batch, now]: [Job[], number] = [[], Date.now()];
  let bytes = 0;
  for (const job of jobs) {
    if (job.dueAt === undefined || job.dueAt > now) continue;
    if (batch.length > 0 && bytes + job.bytes > BATCH_BYTES) continue;
    if (!pacer.admit(job.resource, environment, now)) continue;
    bytes += job.bytes;
    if (batch.push(job) === BATCH_RESOURCES) break;
  }
  return batch;
}

function record(job: Job, reading: Reading): void {
  job.reading = reading;
  job.tries += 1;
  const retries = reading.status === 'UNCHECKED' && reading.temporary && job.tries < MOST_TRIES;
  job.dueAt = retries ? Date.now() + FIRST_RETRY_MS * 2 ** job.tries * (0.5 + Math.random() / 2) : undefined;
}

/**
 * Has the Read function compare resources of the context's environment with their properties, within each service's
 * rate. The readings are in the order of the resources. It throws only if the environment cannot be reached.
 */
export async function readLive(context: ReadingContext, resources: readonly ResourceToRead[]): Promise<Reading[]> {
  if (resources.length === 0) return [];
  const { readFunction } = context.settings;
  if (readFunction === undefined) {
    throw new CdkplaneError('INTERNAL_ERROR', 'The control plane is being upgraded. Try again once that has ended.');
  }
  const notAfter = Date.now() + LONGEST_MS;
  const jobs = resources.map((resource): Job => {
    const bytes = Buffer.byteLength(JSON.stringify(resource));
    return { resource, bytes, tries: 0, dueAt: 0, reading: OUT_OF_TIME };
  });
  while (Date.now() < notAfter && jobs.some(({ dueAt }) => dueAt !== undefined)) {
    const batch = nextBatch(jobs, context.target.environment);
    if (batch.length === 0) {
      await sleep(IDLE_MS);
      continue;
    }
    const asked = batch.map(({ resource }) => resource);
    const readings = await invokeRead(context.backend, readFunction, asked);
    for (const [index, job] of batch.entries()) record(job, readings[index] ?? OUT_OF_TIME);
  }
  return jobs.map(({ reading }) => reading);
}
