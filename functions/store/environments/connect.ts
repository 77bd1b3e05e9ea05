import { S3Client } from '@aws-sdk/client-s3';
import { memoize } from 'es-toolkit/function';
import { retryingConfig } from '../../core/clients';
import { environmentUri, parseEnvironmentUri } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import { targetAt } from '../../core/target';
import type { Backend, Connection, Environments, Installation } from '../backend';
import { Bucket } from '../bucket';
import { DEFAULT_STATE_PREFIX } from '../keys';
import { StateBucket } from '../state-bucket';
import { notListed, notTrusted } from './advice';
import { type RoleSession, sessionOf } from './assume-role';
import { accountFolder, assetStorageNames, type TargetRole, targetRoleArn } from './names';

/** Who is connecting. It decides which role is assumed in another account. */
interface Access {
  role: TargetRole;
  sessionName: string;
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
