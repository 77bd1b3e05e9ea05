import type { PastMove } from '../../protocol/moves/schemas';
import type { ResourceAddress } from '../../protocol/operation';
import { isAt, type Move } from './address';

// A root stack's state lists its moves, oldest first. The moves of one run all happen at once, as in a swap.

const MOST_KEPT = 1_000;

/** Those of the latest run are all kept, because repeating its command depends on them. */
export function withMoves(history: readonly PastMove[], added: readonly PastMove[]): PastMove[] {
  return [...history, ...added].slice(-Math.max(MOST_KEPT, added.length));
}

/** Whether the resource at `to` came from `from`. It takes the history of the stack that `to` is in. */
export function cameFrom(history: readonly PastMove[], { from, to }: Move): boolean {
  const [arrival] = movesOf(history, to);
  return arrival !== undefined && isAt(arrival.from, from);
}

/** The moves that brought a resource to this address, the latest first. */
export function movesOf(history: readonly PastMove[], address: ResourceAddress): PastMove[] {
  const index = history.findLastIndex(({ to }) => isAt(to, address));
  const arrival = history[index];
  if (!arrival) return [];
  const hasLeft = history.slice(index).some(({ from, runId }) => runId !== arrival.runId && isAt(from, address));
  if (hasLeft) return [];
  const earlier = history.slice(0, index).filter(({ runId }) => runId !== arrival.runId);
  // What came from another root stack has its earlier moves there.
  return [arrival, ...(arrival.receiptFor === undefined ? movesOf(earlier, arrival.from) : [])];
}
