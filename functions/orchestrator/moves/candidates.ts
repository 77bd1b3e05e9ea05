import { uniqBy } from 'es-toolkit/array';
import { type Addressable, addressesOf, fullAddress, type PlannedStack } from '../../engine';
import type { StackState } from '../../store/state';
import { addressOf } from './address';

/** A resource that an address in `moves` may stand for. */
export interface Candidate extends Addressable {
  /** A URI, also for the home environment. */
  environment: string;
  type?: string;
}

/** What the stacks of one deploy have, had and declare. */
export interface Inventory {
  /** Each root stack. */
  stacks: { stackName: string; environment: string }[];
  recorded: Candidate[];
  /** Where resources were before earlier moves. */
  former: Candidate[];
  declared: Candidate[];
  /** `declared` is as the templates are written, without what a loop or a template in S3 adds. */
  isPartial?: boolean;
}

export const keyOf = (candidate: Candidate): string => `${candidate.environment}/${fullAddress(candidate)}`;

/** `states` are those of one root stack and its nested stacks, by name. */
export function recordedIn(
  environment: string,
  states: Readonly<Record<string, StackState>>,
): Pick<Inventory, 'recorded' | 'former'> {
  const entries = Object.entries(states).flatMap(([stackName, { resources, outgoing = [] }]) => [
    ...outgoing.flatMap(({ from, record }) => (record ? [{ ...addressOf(from), record }] : [])),
    ...Object.entries(resources).map(([logicalId, record]) => ({ stackName, logicalId, record })),
  ]);
  const recorded = entries.map(({ record: { resourceType: type, constructPath }, ...address }) => ({
    ...address,
    environment,
    type,
    constructPath,
  }));
  const former = Object.values(states)
    .flatMap(({ moved = [] }) => moved)
    .map(({ from, constructPath }) => ({ ...addressOf(from), environment, constructPath }));
  return { recorded: uniqBy(recorded, keyOf), former };
}

export function declaredIn(environment: string, stacks: Readonly<Record<string, PlannedStack>>): Candidate[] {
  return Object.entries(stacks).flatMap(([stackName, { resources }]) =>
    Object.entries(resources).map(([logicalId, { type, constructPath }]) => ({
      environment,
      stackName,
      logicalId,
      type,
      constructPath,
    })),
  );
}

/** An address as it was typed, without the environment that may come before it. */
export interface Typed {
  text: string;
  environment?: string;
}

export function parseTyped(address: string): Typed {
  const [, environment, text = address] = /^(aws:\/\/[^/]+\/[^/]+)\/(.+)$/s.exec(address) ?? [];
  return { text: text.replace(/^\/|\/$/g, ''), environment };
}

/** Finds candidates by what people type, without a search through all of them for each address. */
export class CandidateIndex {
  private readonly byAddress = new Map<string, Candidate[]>();
  private readonly byConstruct = new Map<string, Candidate[]>();
  private readonly byStack = new Map<string, Candidate[]>();

  constructor(candidates: readonly Candidate[]) {
    const add = (index: Map<string, Candidate[]>, key: string, candidate: Candidate): void => {
      if (!index.get(key)?.push(candidate)) index.set(key, [candidate]);
    };
    for (const candidate of candidates) {
      const { stackName, logicalId, constructPath = '' } = candidate;
      // `cdk refactor` writes a dot between the two.
      for (const form of new Set([...addressesOf(candidate), `${stackName}.${logicalId}`])) {
        add(this.byAddress, form, candidate);
      }
      for (const slash of constructPath.matchAll(/\//g)) {
        add(this.byConstruct, constructPath.slice(0, slash.index), candidate);
      }
      add(this.byStack, stackName, candidate);
    }
  }

  get addresses(): Iterable<string> {
    return this.byAddress.keys();
  }

  named(typed: Typed): Candidate[] {
    return lookUp(this.byAddress, typed);
  }

  /** The resources below a construct. */
  under(typed: Typed): Candidate[] {
    return lookUp(this.byConstruct, typed);
  }

  has(typed: Typed): boolean {
    return this.named(typed).length + this.under(typed).length > 0;
  }

  inStack(stackName: string, environment: string): Candidate[] {
    return lookUp(this.byStack, { text: stackName, environment });
  }
}

function lookUp(index: ReadonlyMap<string, Candidate[]>, { text, environment }: Typed): Candidate[] {
  const found = index.get(text) ?? [];
  return environment === undefined ? found : found.filter((one) => one.environment === environment);
}
