import { same } from '../../core/json';
import type { StackState } from '../../store/state';
import type { Request } from './request';

// Every run loads this file. The rest of the folder is loaded only for a stack that has to do with moves.

export const isGivenMoves = ({ options }: Request): boolean => !same(options.moves, {});

/** A rollback needs none of it, because no move is made while there is a journal. */
export function mayMove(request: Request, root: StackState | undefined): boolean {
  return request.command !== 'rollback' && (isGivenMoves(request) || (root?.moved ?? root?.outgoing) !== undefined);
}

/** The version of a state that a plan is made on. A receiver's marks do not count, or it would make its own plan stale. */
export function versionOf(stored: { state: StackState; etag: string } | undefined): string | null {
  return stored?.state.outgoing?.find(({ markedOn }) => markedOn)?.markedOn ?? stored?.etag ?? null;
}
