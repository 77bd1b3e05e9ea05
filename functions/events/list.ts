import type { StateBucket } from '../store/state-bucket';
import { describeRun, type HistoryRef, type Run, readLiveRun, withNextStep } from './read';
import { listRunIds, readRunFile } from './run-files';
import { INDEX_SIZE, readIndex } from './run-index';

const PARALLEL_READS = 10;
/** This bounds the work for a filter that matches few runs. The caller continues from `next`. */
const MOST_RUNS_EXAMINED = 200;

interface RunQuery {
  limit: number;
  /** Only runs that are older than this one are listed. */
  before?: string;
  matches?: (run: Run) => boolean;
}

interface RunPage {
  runs: Run[];
  /** This is the `before` of the next page, which may turn out to be empty. */
  next?: string;
}

/**
 * Lists runs, newest first. The run files decide which runs exist and the index only saves reads, so a missing or stale
 * index hides nothing. The runs in a complete index take three calls, however long the history is.
 */
export async function listRuns(bucket: StateBucket, stack: HistoryRef, query: RunQuery): Promise<RunPage> {
  const { limit, before, matches = () => true } = query;
  const [live, index] = await Promise.all([readLiveRun(bucket, stack), readIndex(bucket, stack)]);
  const indexed = new Map(index.map((run) => [run.runId, run]));
  const oldestIndexed = index.length >= INDEX_SIZE ? index.at(-1)?.runId : undefined;

  async function summaryOf(runId: string): Promise<Run | undefined> {
    const entry = indexed.get(runId);
    // A refusal that rebuilds the index while a run is live lists that run too, without an end.
    if (entry && (entry.finishedAt || runId !== live?.runId)) return entry;
    const events = await readRunFile(bucket, stack, runId);
    return events || runId === live?.runId ? describeRun(runId, events ?? [], live) : undefined;
  }

  const runs: Run[] = [];
  let last = before;
  let examined = 0;
  // The range that a full index covers is listed first. Older files are listed only if the page still has room.
  const startsInIndex = oldestIndexed !== undefined && (before === undefined || before > oldestIndexed);
  for (const oldest of startsInIndex ? [oldestIndexed, undefined] : [undefined]) {
    const known = [...(await listRunIds(bucket, stack, oldest)), ...indexed.keys(), ...(live ? [live.runId] : [])];
    const bound = last;
    const waiting = [...new Set(known)].filter((runId) => bound === undefined || runId < bound).sort();
    while (waiting.length > 0 && runs.length < limit && examined < MOST_RUNS_EXAMINED) {
      const batch = waiting.splice(-Math.min(PARALLEL_READS, limit - runs.length)).reverse();
      const summaries = await Promise.all(batch.map(summaryOf));
      const found = summaries.filter((run) => run !== undefined).filter(matches);
      runs.push(...found.map((run) => withNextStep(run, stack, live ? [live, ...index] : index)));
      examined += batch.length;
      last = batch.at(-1);
    }
    if (waiting.length > 0 || (oldest !== undefined && runs.length >= limit)) return { runs, next: last };
  }
  return { runs };
}

/** The live run, or else the newest. A run that was refused while another had the stack is newer than that one. */
export async function latestRun(bucket: StateBucket, stack: HistoryRef): Promise<Run | undefined> {
  const [newest] = (await listRuns(bucket, stack, { limit: 1 })).runs;
  const live = newest?.ending === 'refused' ? await readLiveRun(bucket, stack) : undefined;
  if (!live) return newest;
  return describeRun(live.runId, (await readRunFile(bucket, stack, live.runId)) ?? [], live);
}

/** For a stack without a state: whether its name is known only from runs that were refused. */
export async function wasOnlyRefused(bucket: StateBucket, stack: HistoryRef, last: Run | undefined): Promise<boolean> {
  return last?.ending === 'refused' && (await readIndex(bucket, stack)).every(({ ending }) => ending === 'refused');
}
