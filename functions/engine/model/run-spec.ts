import { type Environment, qualifiedName } from '../../core/environment';
import type { Json } from '../../core/json';
import type { Bounds } from '../../protocol/bounds';
import type { Risks } from '../../protocol/change-set';
import type { Command, RunOptions } from '../../protocol/input';
import type { ResourceAddress } from '../../protocol/operation';
import type { TakeOverSpec } from '../../protocol/take-over/task';
import type { TypeFacts } from '../../resource-types/schema/facts';
import type { AssetSet } from '../../store/asset-marks';
import type { StackRef } from '../../store/keys';
import type { ParameterValues, ResourceRecord, StackState } from '../../store/state';
import type { CompiledOutput, CompiledResource } from '../../template/model';

export interface PlannedResource extends CompiledResource {
  /** The attributes that the rest of the template reads from it. */
  wantedAttributes: string[];
}

/** What a stack reads from other stacks. */
export type Reads = Pick<StackState, 'imports' | 'outputReads'>;

export type StackSettings = Required<Pick<StackState, 'terminationProtection' | 'stackDependencies'>>;

export interface PlannedStack extends Reads {
  /** It makes generated names unique. An older stack has none, and its generated names never change. */
  stackInstanceId?: string;
  resources: Record<string, PlannedResource>;
  outputs: Record<string, CompiledOutput>;
  /** The values of its Number parameters. */
  numbers?: string[];
}

/** A record that planning put at this address, before any step. */
export interface StateEdit extends ResourceAddress {
  action: 'IMPORT' | 'MOVE';
  movedFrom?: ResourceAddress;
  /** For the change set and the events. */
  note?: string;
}

/** The record has the live properties. */
export type ResourceToImport = ResourceAddress & { record: ResourceRecord };

/** All that is fixed when a run starts. Nested stacks are listed beside the root, as `parent~LogicalId`. */
export interface RunSpec {
  runId: string;
  command: Command;
  stackName: string;
  environment: Environment;
  /** The same as a URI, unless it is the home environment. */
  environmentUri?: string;
  startedAt: number;
  options: RunOptions;
  /** What should exist afterwards. Empty for a destroy and a rollback. */
  stacks: Record<string, PlannedStack>;
  /** The root stack's settings, saved if the deploy succeeds. A bare template has none, and changes none. */
  settings?: StackSettings;
  /** The root stack's tags, which go on every resource that takes tags. */
  tags?: Record<string, string>;
  /** The root stack's, saved if the deploy succeeds. A run that an earlier release started has none. */
  parameters?: ParameterValues;
  /** The stacks that had state when the run began. */
  before: Record<string, Reads & { etag: string; hadExports: boolean }>;
  /** How the state of round 0 differs from the stored one. The records are as they were then. */
  stateEdits?: (StateEdit & Pick<ResourceRecord, 'resourceType' | 'physicalId' | 'provisionedBy'>)[];
  /** By `addressKey`: what `import` and `importExisting` found. Each joins the state when its step is reached. */
  toImport?: Record<string, ResourceToImport>;
  /** By `addressKey`: what `revertDrift` found deleted. The state of round 0 no longer has these. */
  foundDeleted?: Record<string, ResourceRecord>;
  /** The root stack, and every nested one that the template or the state has. */
  locked: string[];
  /** The imports that no stack of this run has recorded yet, with the values that were planned on. */
  newImports: { sourceStack: string; exportName: string; value: Json }[];
  /** The exports that this run is certain to change or remove. */
  removedExports: string[];
  /** By `claimId`: another stack whose records claim what this run would remove. */
  claimedElsewhere?: Record<string, string>;
  /** What planning found that a reviewer should see. The run's output repeats it. */
  risks?: Risks;
  /** Present if the run may do no more than a plan showed. Without a `planId`, that is its own change set. */
  approved?: { planId?: string; bounds: Bounds };
  /** By stack, the ETags of the states of the other root stacks that resources move here from. */
  giverETags?: Record<string, string>;
  /** Present if the run takes its stack over from CloudFormation. `stacks` are then CloudFormation's templates. */
  takeOver?: TakeOverSpec;
  /** In a stack that was taken over: its policies are to cover our asset storage as well as the CDK's. */
  widensAssetPolicies?: boolean;
  hasPin: boolean;
  /** What is kept if the deploy succeeds. `source` is a file's text, and is absent if that is stored already. */
  release?: { sourceDigest: string; source?: string; assets: AssetSet };
  types: Record<string, TypeFacts>;
  /** The values of plain `ssm` references, read while planning. */
  ssmValues: Record<string, string>;
  /** How long AWS took in earlier runs, by `timingKey`. */
  usualMs: Record<string, number>;
  /** The version of the file that `usualMs` came from. */
  timingsETag?: string;
}

export function resourceCount(stacks: readonly PlannedStack[]): number {
  return stacks.reduce((sum, { resources }) => sum + Object.keys(resources).length, 0);
}

export const rootOf = ({ stackName, environment }: RunSpec): StackRef => ({ stackName, region: environment.region });

/** The name that a command takes for the root stack, or for another stack of its environment. */
export const nameInCommands = (spec: RunSpec, stackName = spec.stackName): string =>
  qualifiedName({ stackName, environment: spec.environmentUri });
