import type { Queued, Wait } from '../../protocol/event';
import type { Schedule } from '../model/checkpoint';
import type { ActiveOperation } from '../model/step';
import type { Selection } from './select-tasks';

// An operation that is ready may be held back. Its first event says for how long, so the record costs no call.

function openWait(active: ActiveOperation | undefined): Wait | undefined {
  const last = active?.waits?.at(-1);
  return last?.durationMs === undefined ? last : undefined;
}

export function endHold(active: ActiveOperation, now: number): void {
  const wait = openWait(active);
  if (wait) wait.durationMs = now - Date.parse(wait.startedAt);
}

export function noteHolds({ held }: Selection, now: number): void {
  for (const [{ active }, hold] of held) {
    if (openWait(active)?.cause === hold.cause) continue;
    endHold(active, now);
    active.waits = [...(active.waits ?? []), { ...hold, startedAt: new Date(now).toISOString() }];
  }
}

/** What is held back, with the largest group first. */
export function queuedNow({ steps }: Schedule): Queued[] {
  const groups = new Map<string, Queued>();
  for (const { cause, service } of steps.flatMap(({ active }) => openWait(active) ?? [])) {
    const key = `${cause} ${service}`;
    groups.set(key, { cause, service, count: (groups.get(key)?.count ?? 0) + 1 });
  }
  return [...groups.values()].sort((a, b) => b.count - a.count);
}
