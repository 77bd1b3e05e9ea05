import { uniq } from 'es-toolkit/array';
import type { Environment } from '../../core/environment';
import { own } from '../../core/json';
import { NESTED_STACK } from '../../core/resource-types';
import {
  emptyState,
  fullAddress,
  isEmptied,
  nestedStackArn,
  type PlannedStack,
  retireGenerationOf,
} from '../../engine';
import type { ResourceAddress } from '../../protocol/operation';
import { traitsOf } from '../../resource-types/traits';
import { stackIdOf } from '../../store/cdkd/stack-id';
import { parentAddress } from '../../store/keys';
import { type ResourceRecord, recordsOf, type StackState } from '../../store/state';
import { addressOf, type Move } from './address';

export type States = Readonly<Record<string, StackState>>;

export const recordAt = (states: States, { stackName, logicalId }: ResourceAddress): ResourceRecord | undefined =>
  own(own(states, stackName)?.resources, logicalId);

/** The record at this address, with a note of where it was created, unless an earlier move has made one. */
export function withOrigin(
  record: ResourceRecord,
  address: ResourceAddress,
  states: States,
  environment: Environment,
): ResourceRecord {
  const state = own(states, address.stackName);
  const stackId = stackIdOf(environment, address.stackName, state);
  const origin = { ...addressOf(address), stackId, stackInstanceId: state?.stackInstanceId };
  return { ...record, origin: record.origin ?? origin };
}

/** A copy of the states of one root stack and its nested stacks, which moves rewrite. It calls nothing. */
export class RewrittenStates {
  readonly states: Record<string, StackState>;
  readonly changed = new Set<string>();

  constructor(
    stored: States,
    private readonly rootName: string,
    private readonly planned: Readonly<Record<string, PlannedStack>>,
    private readonly environment: Environment,
  ) {
    this.states = structuredClone(stored);
  }

  get root(): StackState | undefined {
    return own(this.states, this.rootName);
  }

  /** The stack's state, made if need be. A nested stack's is found through its parent's record, so that is made too. */
  change(stackName: string): StackState {
    const instanceId = own(this.planned, stackName)?.stackInstanceId;
    const state = own(this.states, stackName) ?? emptyState(stackName, this.environment.region, instanceId);
    const parent = parentAddress(stackName);
    if (parent && own(this.planned, stackName) && !recordAt(this.states, parent)) {
      this.change(parent.stackName).resources[parent.logicalId] = {
        physicalId: nestedStackArn(this.environment, parent),
        resourceType: NESTED_STACK,
        properties: {},
        provisionedBy: 'sdk',
        // An earlier deploy retained what it holds. The commit sets the real policy.
        deletionPolicy: isEmptied(state) ? undefined : 'Retain',
      };
    }
    this.states[stackName] = state;
    this.changed.add(stackName);
    return state;
  }

  /** Takes a record out. A new resource at its address will not be given its name. */
  take(address: ResourceAddress): ResourceRecord | undefined {
    const record = recordAt(this.states, address);
    if (!record) return undefined;
    const state = this.change(address.stackName);
    delete state.resources[address.logicalId];
    retireGenerationOf(state, address.logicalId, record);
    return withOrigin(record, address, this.states, this.environment);
  }

  /** Takes out a record that goes to another root stack. Nothing that stays here may empty its resource. */
  release(address: ResourceAddress): ResourceRecord | undefined {
    const record = this.take(address);
    for (const [stackName, state] of record ? Object.entries(this.states) : []) {
      for (const { record: other } of recordsOf(state)) {
        const emptying = traitsOf(other.resourceType).emptiesOnDelete;
        if (!emptying || own(other.properties, emptying.property) !== record?.physicalId) continue;
        Object.assign(other, { deletionPolicy: 'Retain', updateReplacePolicy: 'Retain' });
        this.changed.add(stackName);
      }
    }
    return record;
  }

  /**
   * Makes all these moves at once, so that two resources can swap. Those of `arriving` bring their own records. Any
   * other takes its pending deletes along.
   */
  move(within: readonly Move[], arriving: readonly (Move & { record: ResourceRecord })[]): void {
    const taken = within.flatMap((move) => {
      const record = this.take(move.from);
      return record ? [{ ...move, record, pending: this.takePending(move.from) }] : [];
    });
    const [renamed, renamedThere] = [destinationsOf(within), destinationsOf(arriving)];
    for (const stackName of uniq(within.map(({ from }) => from.stackName))) {
      for (const { record } of recordsOf(this.change(stackName))) follow(record, stackName, stackName, renamed);
    }
    for (const { from, to, record, pending } of taken) {
      for (const one of [record, ...pending.map((entry) => entry.record)]) {
        follow(one, from.stackName, to.stackName, renamed);
      }
      const state = this.put(to, record);
      const entries = pending.map((entry) => ({ ...entry, logicalId: to.logicalId }));
      if (entries.length > 0) state.pendingDeletes = [...(state.pendingDeletes ?? []), ...entries];
    }
    for (const { from, to, record } of structuredClone(arriving)) {
      follow(record, from.stackName, to.stackName, renamedThere);
      this.put(to, record);
    }
  }

  private put({ stackName, logicalId }: ResourceAddress, record: ResourceRecord): StackState {
    const { constructPath } = own(own(this.planned, stackName)?.resources, logicalId) ?? {};
    const state = this.change(stackName);
    state.resources[logicalId] = { ...record, constructPath };
    return state;
  }

  private takePending(address: ResourceAddress): NonNullable<StackState['pendingDeletes']> {
    const state = this.change(address.stackName);
    const all = state.pendingDeletes ?? [];
    const taken = all.filter(({ logicalId }) => logicalId === address.logicalId);
    state.pendingDeletes = taken.length < all.length ? all.filter((entry) => !taken.includes(entry)) : undefined;
    for (const entry of taken) {
      retireGenerationOf(state, address.logicalId, entry.record);
      entry.record = withOrigin(entry.record, address, this.states, this.environment);
    }
    return taken;
  }
}

const destinationsOf = (moves: readonly Move[]): Map<string, ResourceAddress> =>
  new Map(moves.map(({ from, to }) => [fullAddress(from), to]));

/** Rewrites a record's dependencies, which are logical ids of its own stack. One that ends up in another is dropped. */
function follow(record: ResourceRecord, was: string, is: string, renamed: ReadonlyMap<string, ResourceAddress>): void {
  const dependencies = (record.dependencies ?? [])
    .map((logicalId) => ({ stackName: was, logicalId }))
    .map((address) => renamed.get(fullAddress(address)) ?? address)
    .flatMap(({ stackName, logicalId }) => (stackName === is ? logicalId : []));
  record.dependencies = dependencies.length > 0 ? dependencies : undefined;
}
