import { DescribeImagesCommand, ECRClient } from '@aws-sdk/client-ecr';
import { S3Client } from '@aws-sdk/client-s3';
import { unlessMissing } from '../../functions/core/aws-errors';
import type { Target } from '../../functions/core/target';
import type { AssetStorage } from '../../functions/store/backend';
import { Bucket } from '../../functions/store/bucket';

type Presence = 'missing' | 'empty' | 'in use';

function presenceOf(holdsAny: boolean | undefined): Presence {
  if (holdsAny === undefined) return 'missing';
  return holdsAny ? 'in use' : 'empty';
}

/** Makes only the calls that a target's role for assets allows. */
export async function inspectAssets(
  target: Target,
  storage: AssetStorage,
): Promise<Record<keyof AssetStorage, Presence>> {
  const bucket = new Bucket(target.client(S3Client), storage.bucket, target.environment.account);
  const images = new DescribeImagesCommand({ repositoryName: storage.repository, maxResults: 1 });
  const [firstKey, page] = await Promise.all([
    unlessMissing(bucket.list('').next()),
    unlessMissing(target.client(ECRClient).send(images)),
  ]);
  return {
    bucket: presenceOf(firstKey && !firstKey.done),
    repository: presenceOf(page && Boolean(page.imageDetails?.length)),
  };
}
