import { omitBy } from 'es-toolkit/object';
import * as z from 'zod';
import { qualifiedName, type StackLocation } from '../core/environment';
import { Cache } from '../store/cache';
import type { StackRef } from '../store/keys';
import { type OpenRun, readMarker } from '../store/open-run';
import type { StateBucket } from '../store/state-bucket';
import { nextStepOf, nextStepSchema } from './next-step';
import { EventReader } from './reader';
import { rootCauseOf } from './root-cause';
import { readIndex } from './run-index';
import { finishOf, type StoredEvent, storedRunSchema, summarize } from './stored';
import { openWaits } from './waits';

/** Whoever follows an open run asks again each second, and a warm function then reads only what is new. */
const readers = new Cache<EventReader>(8);

export const runSchema = storedRunSchema.extend({
  running: z.literal(true).optional().describe('Present while the run is live. Its result is UNKNOWN until it ends.'),
  nextStep: nextStepSchema.optional().describe('For a run that did not succeed, until a later run makes it stale.'),
});

export type Run = z.infer<typeof runSchema>;

/** The environment is for the commands that a run's next step gives. */
export type HistoryRef = StackRef & StackLocation;

export interface RunHistory {
  run: Run;
  events: StoredEvent[];
  /** This many events have their final position. The rest come from tasks' part files, and may still move. */
  settled: number;
  rootCause?: StoredEvent;
  /** The run, or its recovery, is in these long waits now. */
  waiting?: StoredEvent[];
}

/** Returns `undefined` when the stack has no such run. */
export async function readRun(bucket: StateBucket, stack: HistoryRef, runId: string): Promise<RunHistory | undefined> {
  // The open-run marker is read first, because the run file is final once the marker is gone.
  const open = await readMarker(bucket, stack);
  const live = open?.recovering ? undefined : open;
  const key = `${bucket.name}/${bucket.keys.runFile(stack, runId)}`;
  const kept = readers.take(key);
  const reader = (open?.runId === runId && kept) || new EventReader(bucket, stack, runId);
  const [index] = await Promise.all([readIndex(bucket, stack), reader.poll()]);
  const { filed, events, isFinished: finished } = reader;
  if (open?.runId === runId) readers.set(key, reader);
  const indexed = index.find((entry) => entry.runId === runId);
  if (!filed && events.length === 0 && !indexed && live?.runId !== runId) return undefined;

  const derived = describeRun(runId, events, live);
  // cdkd's rollback command writes its result to the index only.
  const summary =
    indexed && !derived.running
      ? {
          ...derived,
          ...omitBy(indexed, (value) => value === undefined),
          result: finished ? derived.result : indexed.result,
          // The index may know of an end that the run's file lacks.
          ending: finished || indexed.result === 'UNKNOWN' ? derived.ending : indexed.ending,
          eventCount: events.length,
        }
      : derived;
  const run = withNextStep(summary, stack, live ? [live, ...index] : index);
  const rootCause = run.result === 'SUCCEEDED' ? undefined : rootCauseOf(events);
  const waiting = open?.runId === runId && !finished ? openWaits(events) : [];
  return { run, events, settled: filed?.length ?? 0, rootCause, ...(waiting.length > 0 && { waiting }) };
}

/** Returns the run in progress. A run under recovery does not count, and a damaged marker is ignored. */
export async function readLiveRun(bucket: StateBucket, stack: StackRef): Promise<OpenRun | undefined> {
  const open = await readMarker(bucket, stack);
  return open?.recovering ? undefined : open;
}

export function describeRun(runId: string, events: readonly StoredEvent[], live: OpenRun | undefined): Run {
  const summary = summarize(runId, events);
  if (live?.runId !== runId || finishOf(events)) return summary;
  const startedAt = summary.startedAt ?? new Date(live.startedAt).toISOString();
  return { ...summary, command: live.command, startedAt, ending: undefined, running: true };
}

/** A refused run changed nothing, so what an earlier run left behind still needs its next step. */
export function withNextStep(run: Run, stack: HistoryRef, others: readonly Pick<Run, 'runId' | 'ending'>[]): Run {
  const isStale = others.some(
    ({ runId, ending }) => runId > run.runId && (ending !== 'refused' || run.ending === 'refused'),
  );
  const nextStep = isStale ? undefined : nextStepOf(run, qualifiedName(stack));
  return nextStep ? { ...run, nextStep } : run;
}
