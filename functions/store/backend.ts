import type { S3Client } from '@aws-sdk/client-s3';
import type { Environment } from '../core/environment';
import type { Target } from '../core/target';
import type { Bucket } from './bucket';
import type { StateBucket } from './state-bucket';

export interface AssetStorage {
  readonly bucket: string;
  readonly repository: string;
}

/** What the construct decides about one control plane. Functions get it in their environment, the CLI from SSM. */
export interface Installation {
  /** The home environment. The name is part of the SSM parameter's format. */
  readonly place: Environment;
  readonly stateBucket: string;
  /** Absent in an installation of release 0.1.0, which used the default. */
  readonly statePrefix?: string;
  readonly workBucket: string;
  /** Written to the region's marker when there is none. An existing marker wins. */
  readonly defaultAssetStorage: AssetStorage;
  /** The construct's. The roles and the asset storage of other environments are named after it. */
  readonly prefix?: string;
  /** The URIs of the other environments that it may deploy to. */
  readonly environments?: readonly string[];
}

/** The environments of one installation. */
export interface Environments {
  /** The control plane's own services, such as its key and its state machines, are called through this one. */
  readonly home: Connection;
  /** The home environment comes first. */
  all(): Connection[];
  /** Without a URI it gives the home environment. One that the installation does not list is `WRONG_ENVIRONMENT`. */
  connect(uri: string | undefined): Connection;
  /** The role that this caller assumes in an account, unless that is the home account. */
  roleArnIn(account: string): string | undefined;
  /** A run calls this with its start, so that it never inherits a session that has been revoked since an earlier one. */
  forgetSessionBefore(account: string, time: number): void;
  /** Assumes the role anew, because a session goes on working for a while after its trust is removed. */
  assertReachable(account: string): Promise<void>;
}

/** Where the state of one environment's stacks, and all else that the control plane keeps for it, lives. */
export interface Backend {
  readonly account: string;
  /** The stacks' region, which is the region in its keys. */
  readonly region: string;
  /** The stacks' environment as a URI. It is absent for the home environment, as it is in every stored file. */
  readonly environment?: string;
  /** The control plane's own region. */
  readonly homeRegion: string;
  /** It always has the credentials of the home account, where the state bucket and the work bucket are. */
  readonly s3: S3Client;
  readonly state: StateBucket;
  readonly work: Bucket;
  readonly defaultAssetStorage: AssetStorage;
  readonly environments: Environments;
  /** Set while planning for someone who may not deploy. Only a plan and its pin are written, and only uploads read. */
  readonly readOnly?: boolean;
}

/** Both sides of a deploy, in one environment. A function that needs only one of them takes only that one. */
export interface Connection {
  readonly backend: Backend;
  readonly target: Target;
}

/** The same context for the stacks of another environment. Without a URI, that is the home environment. */
export function inEnvironment<Context extends Connection>(context: Context, uri: string | undefined): Context {
  const { environment, environments, readOnly } = context.backend;
  if (uri === environment) return context;
  const { backend, target } = environments.connect(uri);
  return { ...context, target, backend: readOnly ? { ...backend, readOnly } : backend };
}
