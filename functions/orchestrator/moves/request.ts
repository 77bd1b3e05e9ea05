import { mapValues } from 'es-toolkit/object';
import type { StackLocation } from '../../core/environment';
import type { Command, RunOptions } from '../../protocol/input';
import type { AssignedMoves } from '../../protocol/moves/schemas';
import type { StackState } from '../../store/state';

// What this folder needs of planning's requests and trees. Planning imports this folder, and not the other way round.

export interface Request extends StackLocation {
  command: Command;
  options: RunOptions;
  moves?: AssignedMoves;
}

export interface Tree {
  readonly stored: ReadonlyMap<string, { state: StackState; etag: string }>;
  load(): Promise<unknown>;
}

export const statesOf = (tree: Tree): Record<string, StackState> =>
  mapValues(Object.fromEntries(tree.stored), ({ state }) => state);
