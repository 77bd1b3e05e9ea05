import { partition } from 'es-toolkit/array';
import { type Environment, qualifiedName } from '../../core/environment';
import { own } from '../../core/json';
import { addressesOf, fullAddress } from '../../engine';
import type { Refusal } from '../../protocol/change-set';
import type { Command, RunOptions } from '../../protocol/input';
import { holdsMasked } from '../../protocol/masked';
import type { PastMove } from '../../protocol/moves/schemas';
import type { ResourceAddress } from '../../protocol/operation';
import { parentAddress } from '../../store/keys';
import type { OutgoingMove, ResourceRecord } from '../../store/state';
import { addressOf, isAt, isBetweenRoots, type Move, rootAt } from './address';
import { type Deployed, declaredType, movesBack, movesSince } from './going-back';
import { cameFrom, movesOf, withMoves } from './history';
import { hasReceived, type Peer } from './peer';
import * as refuse from './refusals';
import { RewrittenStates, recordAt, type States, withOrigin } from './states';

// Works out one root stack's states after its moves. It calls nothing.
//
// Two root stacks have no common commit point, so a move between them has three steps:
//   1. The giver's state lists the move in `outgoing`. From then on the giver never deletes the resource.
//   2. The receiver records the resource, with a receipt in `moved`.
//   3. The giver forgets it, once it has seen that receipt.
// If the giver deploys first, its run does step 1 and keeps the record in `outgoing`, and the receiver's run does step 3
// as it closes. Otherwise the receiver's run does step 1 before its first round, and the giver's run does step 3.

export interface Situation extends Pick<Deployed, 'planned'> {
  command: Command;
  rootName: string;
  runId: string;
  environment: Environment;
  /** The same as a URI, unless it is the home environment. */
  environmentUri?: string;
  options: Pick<RunOptions, 'release' | 'retain'>;
  stored: States;
  hasJournal: boolean;
  /** The moves that were asked for, and that begin or end in this root stack. */
  given: readonly Move[];
  /** Each other root stack that those, or the state's outgoing moves, name. */
  peers: ReadonlyMap<string, Peer>;
}

/** A move to this root stack that the run makes. */
export interface Arrival extends Move, Pick<PastMove, 'receiptFor'> {
  record: ResourceRecord;
}

export interface Rewrite {
  states: States;
  changed: string[];
  arrivals: Arrival[];
  refusals: Refusal[];
  warnings: string[];
}

const NO_PEER: Peer = { states: {}, etags: {}, history: [], outgoing: [], hasJournal: false, hasOpenRun: false };

const isPendingAt = (states: States, { stackName, logicalId }: ResourceAddress): boolean =>
  own(states, stackName)?.pendingDeletes?.some((entry) => entry.logicalId === logicalId) ?? false;

class Rewriter {
  private readonly rewritten: RewrittenStates;
  private readonly history: readonly PastMove[];
  private readonly outgoing: OutgoingMove[] = [];
  /** The moves that took a record out of this root stack, or gave it back. */
  private readonly departures: PastMove[] = [];
  private readonly takenBack: Arrival[] = [];
  private readonly refusals: Refusal[] = [];
  private readonly warnings: string[] = [];

  constructor(private readonly situation: Situation) {
    const { stored, rootName, planned, environment } = situation;
    this.rewritten = new RewrittenStates(stored, rootName, planned, environment);
    this.history = this.rewritten.root?.moved ?? [];
  }

  rewrite(): Rewrite {
    const { rewritten, history, refusals, warnings } = this;
    const { rootName, given, planned, options, command } = this.situation;
    const { states } = rewritten;
    const toDo = given.filter((move) => !this.isDone(move));
    for (const entry of rewritten.root?.outgoing ?? []) this.settle(entry);

    const [between, within] = partition(toDo, isBetweenRoots);
    const [incoming, leaving] = partition(between, ({ to }) => rootAt(to) === rootName);
    for (const move of leaving) this.give(move);
    const received = [...incoming.flatMap((move) => this.receive(move) ?? []), ...this.takenBack];
    const asked = within.filter(({ from }) => recordAt(states, from));
    const deployed = { states, history, planned, release: options.release };
    const back = command === 'deploy' ? movesBack(deployed, [...asked, ...received]) : [];
    const local = [...asked, ...back].flatMap((move): Arrival[] => {
      const record = recordAt(states, move.from);
      return record ? [{ ...move, record }] : [];
    });

    const arrivals = [...local, ...received];
    const vacated = new Set(local.map(({ from }) => fullAddress(from)));
    for (const arrival of arrivals) this.checkArrival(arrival, vacated);
    if (command !== 'forget') this.checkNothingLost(vacated);
    if (refusals.length === 0) {
      rewritten.move(local, received);
      this.saveLists(arrivals);
      for (const { from } of received) this.inheritStorage(from);
    }
    return { states, changed: [...rewritten.changed], arrivals, refusals, warnings };
  }

  private peerAt(address: ResourceAddress): Peer {
    return this.situation.peers.get(rootAt(address)) ?? NO_PEER;
  }

  private journalRefusal(move: Move, stackName: string): Refusal {
    return refuse.hasJournal(move, qualifiedName({ stackName, environment: this.situation.environmentUri }));
  }

  /** The receiver's history decides, so that both stacks agree, also about a swap. */
  private isDone(move: Move): boolean {
    const { rootName, stored } = this.situation;
    const receiver = rootAt(move.to) === rootName ? { states: stored, history: this.history } : this.peerAt(move.to);
    const isDone = recordAt(receiver.states, move.to) !== undefined && cameFrom(receiver.history, move);
    const isSwap = this.situation.given.some(({ from, to }) => isAt(from, move.to) && isAt(to, move.from));
    if (isDone && isSwap && fullAddress(move.from) < fullAddress(move.to)) {
      this.warnings.push(
        `${fullAddress(move.from)} and ${fullAddress(move.to)} have swapped already, and stay as they are.`,
      );
    }
    return isDone;
  }

  private asPast(move: Move, record: ResourceRecord): PastMove {
    const [from, to] = [addressOf(move.from), addressOf(move.to)];
    return { from, to, runId: this.situation.runId, constructPath: record.constructPath };
  }

  private release(move: Move): ResourceRecord | undefined {
    const record = this.rewritten.release(move.from);
    if (record) this.departures.push(this.asPast(move, record));
    return record;
  }

  /** Deals with a move that an earlier run began, whether or not this run was given it. */
  private settle(entry: OutgoingMove): void {
    const { command, given, planned } = this.situation;
    const { from, to, id } = entry;
    const present = recordAt(this.rewritten.states, from);
    const record = entry.record ?? present;
    if (!record) return;
    const receiver = this.peerAt(to);
    const asked = given.find((move) => isAt(move.from, from));
    const isGiven = asked !== undefined && isBetweenRoots(asked);
    const isReused = (entry.record && present) || given.some((move) => isAt(move.to, from));
    const isWanted = asked ? !isGiven : !isReused && declaredType(planned, from) === record.resourceType;

    if (!receiver.hasOpenRun && hasReceived(receiver.history, entry)) {
      if (isWanted) this.refusals.push(refuse.stillDeclared(entry));
      else if (!entry.record) this.release(entry);
    } else if (!isWanted && command === 'deploy') {
      this.outgoing.push({ from, to, id, record: entry.record ?? this.release(entry) });
      if (!isGiven) this.warnings.push(refuse.onItsWay(entry));
    } else if (receiver.hasOpenRun) {
      this.refusals.push(refuse.isBusy(entry, rootAt(to)));
    } else if (!isWanted) {
      this.refusals.push(refuse.notYetReceived(entry));
    } else if (entry.record) {
      this.takenBack.push({ from, to: asked?.to ?? from, record });
    }
  }

  private give(move: Move): void {
    const { hasJournal, rootName, runId } = this.situation;
    const begun = this.outgoing.find(({ from }) => isAt(from, move.from));
    if (begun && rootAt(begun.to) !== rootAt(move.to)) this.refusals.push(refuse.promisedElsewhere(move, begun));
    if (begun || !recordAt(this.rewritten.states, move.from)) return;
    if (hasJournal) this.refusals.push(this.journalRefusal(move, rootName));
    // What awaits its delete may be the very same resource.
    if (isPendingAt(this.rewritten.states, move.from)) this.refusals.push(refuse.hasPendingDeletes(move));
    this.outgoing.push({ ...move, id: runId, record: this.release(move) });
  }

  private receive(move: Move): Arrival | undefined {
    const { rootName, runId, environment } = this.situation;
    const { from } = move;
    const giver = this.peerAt(from);
    // An entry that the giver has only yet to forget says nothing of the resource that is at its address now.
    const entry = giver.outgoing.find((one) => isAt(one.from, from) && !(one.record && hasReceived(this.history, one)));
    const record = entry?.record ?? recordAt(giver.states, from);
    if (!record || (entry && hasReceived(this.history, entry))) return undefined;
    if (entry && rootAt(entry.to) !== rootName) this.refusals.push(refuse.promisedElsewhere(move, entry));
    if (!entry && giver.hasJournal) this.refusals.push(this.journalRefusal(move, rootAt(from)));
    const root = own(giver.states, rootAt(from));
    if (root?.isInCloudFormation || root?.exporting) this.refusals.push(refuse.inCloudFormation(move));
    if (!entry && isPendingAt(giver.states, from)) this.refusals.push(refuse.hasPendingDeletes(move));
    const arrived = { ...withOrigin(record, from, giver.states, environment), justReceived: true };
    return { ...move, record: arrived, receiptFor: entry?.id ?? runId };
  }

  private checkArrival(arrival: Arrival, vacated: ReadonlySet<string>): void {
    const { planned, hasJournal, rootName } = this.situation;
    const { states } = this.rewritten;
    const { from, to, record } = arrival;
    const add = (refusal: Refusal): void => void this.refusals.push(refusal);
    if (declaredType(planned, to) !== record.resourceType) add(refuse.notDeclared(arrival, record.resourceType));
    else if (recordAt(states, to) && !vacated.has(fullAddress(to))) add(refuse.occupied(arrival));
    // A journal names resources by their addresses. One refusal says it for all.
    else if (hasJournal && this.refusals.length === 0) add(this.journalRefusal(arrival, rootName));
    // Whether asterisks are a mask depends on the version of the state that they are in.
    else if (from.stackName !== to.stackName && holdsMasked(record)) add(refuse.masked(arrival));
    for (let parent = parentAddress(to.stackName); parent; parent = parentAddress(parent.stackName)) {
      if (isPendingAt(states, parent)) add(refuse.hasPendingDeletes(arrival));
    }
  }

  /** A template from before a move between root stacks lacks the resource, and this run alone cannot move it back. */
  private checkNothingLost(vacated: ReadonlySet<string>): void {
    const { planned, options } = this.situation;
    const { release, retain } = options;
    for (const [stackName, { resources }] of Object.entries(this.rewritten.states)) {
      for (const [logicalId, record] of Object.entries(resources)) {
        const address = { stackName, logicalId };
        if (!record.origin || declaredType(planned, address) || vacated.has(fullAddress(address))) continue;
        const isRetained = addressesOf({ ...address, ...record }).some((form) => retain.includes(form));
        const since = release === undefined ? [] : movesSince(this.history, address, release);
        const receipt = (record.justReceived ? movesOf(this.history, address) : since).find(isBetweenRoots);
        if (!receipt || isRetained) continue;
        const when = record.justReceived ? 'in a deploy that did not succeed' : 'after that release';
        this.refusals.push(refuse.wouldBeLost({ from: receipt.from, to: address }, when));
      }
    }
  }

  /** A record that was taken over from CloudFormation may name the CDK's asset storage, and must not be replaced for it. */
  private inheritStorage(from: ResourceAddress): void {
    const theirs = own(this.peerAt(from).states, rootAt(from))?.bootstrapStorage;
    if (!theirs) return;
    const root = this.rewritten.change(this.situation.rootName);
    root.bootstrapStorage = { ...theirs, ...root.bootstrapStorage };
  }

  private saveLists(arrivals: readonly Arrival[]): void {
    const { rewritten, outgoing } = this;
    const added = [
      ...this.departures,
      ...arrivals
        .filter(({ from, to }) => !isAt(from, to))
        .map((arrival) => ({ ...this.asPast(arrival, arrival.record), receiptFor: arrival.receiptFor })),
    ];
    if (added.length === 0 && !rewritten.root?.outgoing) return;
    const root = rewritten.change(this.situation.rootName);
    if (added.length > 0) root.moved = withMoves(this.history, added);
    root.outgoing = outgoing.length > 0 ? outgoing : undefined;
  }
}

export const rewriteStates = (situation: Situation): Rewrite => new Rewriter(situation).rewrite();
