import { S3Client } from '@aws-sdk/client-s3';
import { memoize } from 'es-toolkit/function';
import { retryingConfig } from '../core/clients';
import { type Environment, environmentUri, parseEnvironmentUri } from '../core/environment';
import { CdkplaneError } from '../core/errors';
import { type Target, targetAt } from '../core/target';
import { Bucket } from './bucket';
import { notListed, notTrusted } from './environments/advice';
import { type RoleSession, sessionOf } from './environments/assume-role';
import { accountFolder, assetStorageNames, type TargetRole, targetRoleArn } from './environments/names';
import { DEFAULT_STATE_PREFIX } from './keys';
import { StateBucket } from './state-bucket';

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

/** Who is connecting. It decides which role is assumed in another account. */
export interface Access {
  role: TargetRole;
  sessionName: string;
}

/** The same context for the stacks of another environment. Without a URI, that is the home environment. */
export function inEnvironment<Context extends Connection>(context: Context, uri: string | undefined): Context {
  const { environment, environments, readOnly } = context.backend;
  if (uri === environment) return context;
  const { backend, target } = environments.connect(uri);
  return { ...context, target, backend: readOnly ? { ...backend, readOnly } : backend };
}

/** Connects to the home environment. Every client gets `clientConfig`, over its own settings. */
export function connect(
  installation: Installation,
  clientConfig: object = {},
  { role, sessionName }: Access = { role: 'assets', sessionName: 'cdkplane' },
): Connection {
  const { place, stateBucket, statePrefix = DEFAULT_STATE_PREFIX, prefix = 'cdkplane' } = installation;
  const homeUri = environmentUri(place);
  const listed = (installation.environments ?? []).filter((uri) => uri !== homeUri);
  // cdkd keeps one state bucket for the whole account, so it may be in another region.
  const s3 = new S3Client({ ...retryingConfig(place.region), followRegionRedirects: true, ...clientConfig });
  const work = new Bucket(s3, installation.workBucket, place.account);
  const homeTarget = targetAt(place, clientConfig);

  const roleArnIn = (account: string): string | undefined =>
    account === place.account ? undefined : targetRoleArn(prefix, role, { ...place, account });
  const sessionIn = memoize((account: string): RoleSession | undefined => {
    const roleArn = roleArnIn(account);
    if (!roleArn) return undefined;
    const { region } = listed.map(parseEnvironmentUri).find((one) => one?.account === account) ?? place;
    const refusal = (): Promise<string> => notTrusted(homeTarget, prefix, roleArn, { account, region });
    return sessionOf(homeTarget, { roleArn, sessionName, refusal });
  });

  const connectTo = memoize((uri: string): Connection => {
    const isHome = uri === homeUri;
    const parsed = isHome ? place : parseEnvironmentUri(uri);
    if (!parsed || !(isHome || listed.includes(uri))) {
      throw new CdkplaneError('WRONG_ENVIRONMENT', notListed({ home: place, prefix, listed }, uri));
    }
    const environment = { ...place, ...parsed };
    const folder = environment.account === place.account ? '' : accountFolder(environment.account);
    const backend: Backend = {
      account: environment.account,
      region: environment.region,
      environment: isHome ? undefined : uri,
      homeRegion: place.region,
      s3,
      state: new StateBucket(s3, stateBucket, place.account, statePrefix, folder),
      work,
      defaultAssetStorage: isHome ? installation.defaultAssetStorage : assetStorageNames(prefix, environment),
      environments,
    };
    const session = sessionIn(environment.account);
    const config = session ? { ...clientConfig, credentials: session.credentials } : clientConfig;
    return { backend, target: isHome ? homeTarget : targetAt(environment, config) };
  });

  const environments: Environments = {
    get home(): Connection {
      return connectTo(homeUri);
    },
    all: () => [homeUri, ...listed].map((uri) => connectTo(uri)),
    connect: (uri) => connectTo(uri ?? homeUri),
    roleArnIn,
    forgetSessionBefore: (account, time) => sessionIn(account)?.forgetBefore(time),
    async assertReachable(account) {
      environments.forgetSessionBefore(account, Date.now());
      await sessionIn(account)?.credentials();
    },
  };
  return environments.home;
}
