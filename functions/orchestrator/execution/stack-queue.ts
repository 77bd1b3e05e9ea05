import { withShares } from '../../engine';
import type { QueuedStack, Slot, StackQueue } from '../../protocol/stack-queue';
import { STACKS_AT_ONCE } from '../../protocol/stack-queue';

// The decisions about which slot runs which stack. No stack is ever ready while a slot waits, and a slot that ends a
// stack takes the next one itself. The queue therefore empties even if only one slot ever runs at a time.

/** The stacks of a chain never overlap, so more slots than chains would only wait. */
function chainsIn(stacks: readonly QueuedStack[]): number {
  const ends = new Set<string>();
  for (const { stackName, after } of stacks) {
    const continued = after.findLast((name) => ends.has(name));
    if (continued) ends.delete(continued);
    ends.add(stackName);
  }
  return ends.size;
}

const withSlot = (queue: StackQueue, index: number, slot: Slot): StackQueue => ({
  ...queue,
  slots: queue.slots.with(index, slot),
});

const isIdle = (slot: Slot | undefined): slot is Slot => slot !== undefined && !slot.stack && !slot.closed;

/** Gives a slot the first stack that is ready, with a share of its rates. With nothing queued, the slot is closed. */
function offer(queue: StackQueue, index: number, slot: Slot, now: number): StackQueue {
  const stack = queue.queued.find(({ after }) => after.length === 0);
  if (!stack) return withSlot(queue, index, queue.queued.length > 0 ? slot : { ...slot, closed: true });
  return {
    ...withSlot(queue, index, { ...slot, stack }),
    queued: queue.queued.filter((other) => other !== stack),
    shares: withShares({ stackName: stack.stackName, shares: queue.shares }, { taken: stack.rates }, now),
  };
}

type NewQueue = Omit<StackQueue, 'finished' | 'slots' | 'shares'> & { concurrency?: number };

/** The queue with its first stacks in their slots. Each of `queued` comes after all that it waits for. */
export function newQueue({ concurrency = STACKS_AT_ONCE, ...fields }: NewQueue, now: number): StackQueue {
  const length = Math.min(concurrency, STACKS_AT_ONCE, chainsIn(fields.queued));
  const slots = Array.from({ length }, (): Slot => ({}));
  const empty: StackQueue = { ...fields, finished: {}, slots, shares: [] };
  return slots.reduce<StackQueue>((queue, slot, index) => offer(queue, index, slot, now), empty);
}

export interface Ending {
  stackName: string;
  /** Absent unless the run succeeded. */
  runId?: string;
  isCancelled: boolean;
}

/** Hands out what a stack's end has made ready. It changes nothing if it is repeated, or if no other stack would care. */
export function afterEnd(before: StackQueue, index: number, ending: Ending, now: number): StackQueue | undefined {
  const { stackName, runId, isCancelled } = ending;
  if (before.slots[index]?.stack?.stackName !== stackName) return undefined;
  const held = before.shares.filter(({ until }) => until === undefined);
  const isSharing = held.some(
    (own) => own.stackName === stackName && held.some((other) => other !== own && other.rate === own.rate),
  );
  if (before.queued.length === 0 && !isSharing) return undefined;

  const queued = before.queued.map((stack) => ({ ...stack, after: stack.after.filter((name) => name !== stackName) }));
  const ended = {
    ...before,
    queued: runId && !isCancelled ? queued : [],
    finished: { ...before.finished, ...(runId && { [stackName]: runId }) },
    shares: withShares({ stackName, shares: before.shares }, {}, now),
  };
  let queue = offer(ended, index, {}, now);
  // The first pass may take the last stack after it has passed over a slot, which the second then closes.
  for (const other of [...before.slots.keys(), ...before.slots.keys()]) {
    const slot = queue.slots[other];
    if (isIdle(slot) && slot.token) queue = offer(queue, other, { token: slot.token, wokenBy: stackName }, now);
  }
  return queue;
}

/** An idle slot takes a stack that became ready meanwhile, or else leaves its token. */
export function afterAsking(queue: StackQueue, index: number, token: string, now: number): StackQueue | undefined {
  return isIdle(queue.slots[index]) ? offer(queue, index, { token }, now) : undefined;
}

/** Closes an idle slot, unless there is a stack for it after all. */
export function afterGivingUp(queue: StackQueue, index: number, now: number): StackQueue | undefined {
  if (!isIdle(queue.slots[index])) return undefined;
  const offered = offer(queue, index, {}, now);
  return offered.slots[index]?.stack ? offered : withSlot(offered, index, { closed: true });
}
