import { S3Client } from '@aws-sdk/client-s3';
import type { Connection } from '../backend';
import { Bucket } from '../bucket';

/**
 * Stores a template that is too large for a call, and gives the URL from which CloudFormation reads it. It reads with
 * its caller's rights, and another account has none in the work bucket. There the template goes to the asset bucket.
 */
export async function uploadTemplate({ backend, target }: Connection, key: string, text: string): Promise<string> {
  const { account, urlSuffix } = target.environment;
  const isHome = account === backend.environments.home.backend.account;
  const bucket = isHome
    ? backend.work
    : new Bucket(target.client(S3Client), backend.defaultAssetStorage.bucket, account);
  await bucket.put(key, text);
  return `https://${bucket.name}.s3.${isHome ? backend.homeRegion : backend.region}.${urlSuffix}/${key}`;
}
