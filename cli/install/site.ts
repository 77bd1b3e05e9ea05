import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import { SSMClient } from '@aws-sdk/client-ssm';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { RegionInfo } from 'aws-cdk-lib/region-info';
import type { Environment } from '../../functions/core/environment';
import type { Connection } from '../../functions/store/backend';
import { connect } from '../../functions/store/environments/connect';
import { DEFAULT_STATE_PREFIX } from '../../functions/store/keys';
import { StateBucket } from '../../functions/store/state-bucket';
import { checkPrefix, type StorageNames, storageNames } from '../../infra/names';
import { regionOf } from '../shared/region';

/** A site is the environment and prefix that a control plane is installed in. Its stack is named after the prefix. */
export interface Site extends Connection {
  readonly prefix: string;
  readonly environment: Environment;
  /** The stack gives these names to the storage that it creates. */
  readonly names: StorageNames;
  readonly cloudFormation: CloudFormationClient;
  readonly ssm: SSMClient;
  bucket(name: string, statePrefix?: string): StateBucket;
}

export async function openSite(prefix: string): Promise<Site> {
  checkPrefix(prefix);
  const sts = new STSClient({});
  const region = await regionOf(sts);
  const { Account: account = '', Arn = '' } = await sts.send(new GetCallerIdentityCommand());
  const urlSuffix = RegionInfo.get(region).domainSuffix ?? 'amazonaws.com';
  return siteAt(prefix, { account, region, partition: Arn.split(':')[1] ?? 'aws', urlSuffix });
}

/** The same account and prefix in another region. */
export const siteIn = ({ prefix, environment }: Site, region: string): Site =>
  siteAt(prefix, { ...environment, region });

function siteAt(prefix: string, environment: Environment): Site {
  const { account } = environment;
  const names = storageNames(prefix, environment);
  const defaultAssetStorage = { bucket: names.assetBucket, repository: names.assetRepository };
  const { backend, target } = connect({ place: environment, ...names, defaultAssetStorage });
  return {
    prefix,
    environment,
    names,
    backend,
    target,
    cloudFormation: target.client(CloudFormationClient),
    ssm: target.client(SSMClient),
    bucket: (name, statePrefix = DEFAULT_STATE_PREFIX) => new StateBucket(backend.s3, name, account, statePrefix),
  };
}

export const describeSite = ({ prefix, environment }: Site): string =>
  `${prefix} in ${environment.account}/${environment.region}`;
