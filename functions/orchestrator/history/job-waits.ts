import type { Job } from '../../protocol/cursor';
import type { Wait, WaitCause } from '../../protocol/event';

// A job that has to wait has no run yet, so its cursor remembers the waits until `RUN_STARTED` can record them.

/** The cursor must stay small. Further waits count as part of the last. */
const MOST_WAITS = 20;

export interface Waiting {
  cause: WaitCause;
  since: number;
}

export const waitingFor = (cause: WaitCause, since = Date.now()): { waiting: Waiting } => ({
  waiting: { cause, since },
});

export function withWait({ waits = [] }: Job, waiting: Waiting): Job['waits'] {
  return waits.at(-1)?.cause === waiting.cause || waits.length >= MOST_WAITS ? waits : [...waits, waiting];
}

/** Each lasts until the next, and the last until `end`. */
export function timedWaits(waits: readonly Waiting[], end: number): Wait[] {
  return waits.map(({ cause, since }, index) => ({
    cause,
    startedAt: new Date(since).toISOString(),
    durationMs: Math.max(0, (waits[index + 1]?.since ?? end) - since),
  }));
}
