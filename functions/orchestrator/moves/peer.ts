import type { PastMove } from '../../protocol/moves/schemas';
import type { OutgoingMove } from '../../store/state';
import { isAt } from './address';
import type { States } from './states';

/** Another root stack of the environment, as it was read without its lock. */
export interface Peer {
  states: States;
  etags: Record<string, string>;
  history: readonly PastMove[];
  outgoing: readonly OutgoingMove[];
  hasJournal: boolean;
  /** Its states may lag behind that run. */
  hasOpenRun: boolean;
}

/** Whether a stack with this history has recorded the resource of an outgoing move. */
export const hasReceived = (history: readonly PastMove[], { id, from }: OutgoingMove): boolean =>
  history.some((move) => move.receiptFor === id && isAt(move.from, from));
