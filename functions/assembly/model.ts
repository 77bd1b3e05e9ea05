import type { Environment } from '../core/environment';
import type { AssemblySource, StackAssets } from '../protocol/assets';
import type { AssetStorage } from '../store/backend';
import type { Template } from '../template/model';

export interface LoadedStack {
  template: Template;
  /** The templates nested at any depth, each keyed by both its `aws:asset:path` and its object key. */
  nestedTemplates: Record<string, Template>;
  assets: StackAssets;
}

export interface AssemblyStack<Loaded = LoadedStack> {
  stackName: string;
  /** The construct path, such as `Prod/Shop`. */
  displayName: string;
  /** `unknown-account` and `unknown-region` for a stack that deploys anywhere. */
  environment: { account: string; region: string };
  dependencies: AssemblyStack<Loaded>[];
  parameters: Record<string, string>;
  tags: Record<string, string>;
  terminationProtection: boolean;
  /** Its templates and assets come back pointing at `storage`. */
  load(environment: Environment, storage: AssetStorage): Promise<Loaded>;
}

export interface Assembly {
  source: AssemblySource;
  stacks: AssemblyStack[];
  close(): void;
}

/** An assembly's files, zipped or on disk. Paths start at its root and use forward slashes. */
export interface AssemblyFiles {
  /** Names the assembly in messages. */
  readonly origin: string;
  /** `undefined` when there is no such file. The size comes first, so that a huge file is refused unread. */
  find(path: string): Promise<{ size: number; read(): Promise<Buffer> } | undefined>;
}
