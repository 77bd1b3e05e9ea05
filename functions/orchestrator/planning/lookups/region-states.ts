import pLimit from 'p-limit';
import { parseQualifiedName, qualifiedName } from '../../../core/environment';
import type { Backend } from '../../../store/backend';
import { locateSource, type StackSource } from '../../../store/environments/locate';
import { listStackNames } from '../../../store/stacks';
import { readState, type StackState } from '../../../store/state';
import type { StateBucket } from '../../../store/state-bucket';

const READS_AT_ONCE = 32;

/** In a dry run of several stacks: how the stacks before this one would end up. */
export interface Earlier {
  /** By qualified name, in every environment. `undefined` for a stack that would be gone. */
  states: ReadonlyMap<string, StackState | undefined>;
  /** One of them could not be planned, so anything that is missing may yet be created. */
  incomplete: boolean;
  /** By name, the values that they may give to SSM parameters. */
  parameters?: ReadonlyMap<string, string>;
}

/** The states of one environment's stacks, each read at most once. */
export class RegionStates {
  private readonly reads = new Map<string, Promise<StackState | undefined>>();
  private readonly limit = pLimit(READS_AT_ONCE);
  private listing?: Promise<string[]>;

  constructor(
    readonly backend: Backend,
    readonly earlier?: Earlier,
  ) {}

  async get(stackName: string): Promise<StackState | undefined> {
    const name = qualifiedName({ stackName, environment: this.backend.environment });
    return this.earlier?.states.has(name) ? this.earlier.states.get(name) : this.stored(stackName);
  }

  /** A stack in any region of an account, whose states `bucket` has. */
  async getSource(source: StackSource, bucket: StateBucket): Promise<StackState | undefined> {
    const { stackName, environment } = locateSource(this.backend, source);
    if (environment === this.backend.environment) return this.get(stackName);
    const name = qualifiedName({ stackName, environment });
    if (this.earlier?.states.has(name)) return this.earlier.states.get(name);
    return (await readState(bucket, { stackName, region: source.sourceRegion }))?.state;
  }

  private stored(stackName: string): Promise<StackState | undefined> {
    const { state, region } = this.backend;
    const read =
      this.reads.get(stackName) ?? this.limit(async () => (await readState(state, { stackName, region }))?.state);
    this.reads.set(stackName, read);
    return read;
  }

  /** The stacks that may have state. */
  async names(except: readonly string[] = []): Promise<string[]> {
    this.listing ??= listStackNames(this.backend.state);
    const earlier = [...(this.earlier?.states.keys() ?? [])]
      .map(parseQualifiedName)
      .filter(({ environment }) => environment === this.backend.environment);
    const names = new Set([...earlier.map(({ stackName }) => stackName), ...(await this.listing)]);
    return [...names].filter((name) => !except.includes(name));
  }

  async all(except: readonly string[] = []): Promise<[string, StackState][]> {
    const found = await Promise.all((await this.names(except)).map(async (name) => [name, await this.get(name)]));
    return found.filter((entry): entry is [string, StackState] => entry[1] !== undefined);
  }

  /** Every state as it is now, whatever the earlier stacks would do to it. */
  async allStored(): Promise<StackState[]> {
    const found = await Promise.all((await this.names()).map((name) => this.stored(name)));
    return found.filter((state) => state !== undefined);
  }
}
