import { own } from '../../core/json';
import { fullAddress, type PlannedStack } from '../../engine';
import type { PastMove } from '../../protocol/moves/schemas';
import type { ResourceAddress } from '../../protocol/operation';
import { addressOf, isAt, isBetweenRoots, type Move } from './address';
import { movesOf } from './history';
import { recordAt, type States } from './states';

// A template from before a move would delete the resource and create it again under its old address. So it moves back.

export interface Deployed {
  states: States;
  history: readonly PastMove[];
  planned: Readonly<Record<string, PlannedStack>>;
  /** The run id of the release that is deployed again, if it is one. */
  release?: string;
}

export const declaredType = (
  planned: Deployed['planned'],
  { stackName, logicalId }: ResourceAddress,
): string | undefined => own(own(planned, stackName)?.resources, logicalId)?.type;

/** The moves that a return to the release undoes. Run ids sort by their start. */
export const movesSince = (history: readonly PastMove[], address: ResourceAddress, release: string): PastMove[] =>
  movesOf(history, address).filter(({ runId }) => runId > release);

/** An earlier address of the resource that the templates declare. For a release, only the one of its day will do. */
function formerAddress({ states, history, planned, release }: Deployed, address: ResourceAddress): Move | undefined {
  const moves = release === undefined ? movesOf(history, address) : movesSince(history, address, release).slice(-1);
  const type = recordAt(states, address)?.resourceType;
  const found = moves.find((move) => !isBetweenRoots(move) && declaredType(planned, move.from) === type);
  return type && found && !isAt(found.from, address) ? { from: address, to: addressOf(found.from) } : undefined;
}

/** The moves back that the templates ask for. Those that are `given` come first. */
export function movesBack(deployed: Deployed, given: readonly Move[]): Move[] {
  const { states, history, planned, release } = deployed;
  const moves = new Map(given.map((move) => [fullAddress(move.from), move]));
  const targets = new Set(given.map(({ to }) => fullAddress(to)));
  const arrivals = history.map(({ to }) => addressOf(to));
  for (const start of arrivals.filter((one) => release !== undefined || !declaredType(planned, one))) {
    // If the old address is in use, what is there has to move back too.
    const chain: Move[] = [];
    const isFree = (address: ResourceAddress): boolean =>
      !recordAt(states, address) || moves.has(fullAddress(address)) || chain.some(({ from }) => isAt(from, address));
    for (let at = start; !isFree(at); ) {
      const move = formerAddress(deployed, at);
      if (!move || targets.has(fullAddress(move.to)) || chain.some(({ to }) => isAt(to, move.to))) {
        // A release must find the resource that it had, so there the chain stays, to be refused for its last address.
        if (release === undefined) chain.length = 0;
        break;
      }
      chain.push(move);
      at = move.to;
    }
    for (const move of chain) {
      moves.set(fullAddress(move.from), move);
      targets.add(fullAddress(move.to));
    }
  }
  return [...moves.values()].slice(given.length);
}
