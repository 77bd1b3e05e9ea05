import type { Conditions } from 'aws-cdk-lib/aws-iam';
import { assetStorageNames } from '../functions/store/environments/names';
import type { Permissions, Regions } from './permissions';

export const PUSH_IMAGES = [
  'ecr:DescribeRepositories',
  'ecr:DescribeImages',
  'ecr:BatchGetImage',
  'ecr:GetDownloadUrlForLayer',
  'ecr:BatchCheckLayerAvailability',
  'ecr:InitiateLayerUpload',
  'ecr:UploadLayerPart',
  'ecr:CompleteLayerUpload',
  'ecr:PutImage',
];

const UPLOAD = ['s3:PutObject', 's3:AbortMultipartUpload'];

const ACTIONS = {
  /** Looking which assets are published, and reading a nested stack's template. */
  read: { bucket: ['s3:ListBucket'], object: ['s3:GetObject', 's3:GetObjectVersion'], image: ['ecr:DescribeImages'] },
  /** Lambda and similar services fetch an asset with the caller's permissions. */
  fetch: { bucket: [], object: ['s3:GetObject'], image: ['ecr:BatchGetImage', 'ecr:GetDownloadUrlForLayer'] },
  upload: { bucket: [], object: UPLOAD, image: [] },
  /** The CDK's publisher asks whose bucket it is, and how it is encrypted. */
  push: { bucket: ['s3:GetBucketLocation', 's3:GetEncryptionConfiguration'], object: UPLOAD, image: PUSH_IMAGES },
  collect: {
    bucket: ['s3:ListBucket', 's3:ListBucketVersions', 's3:GetBucketVersioning'],
    object: ['s3:DeleteObject', 's3:DeleteObjectVersion'],
    image: ['ecr:DescribeImages', 'ecr:BatchGetImage', 'ecr:BatchDeleteImage'],
  },
};

export type AssetUse = keyof typeof ACTIONS;

/** Allows these uses of the asset storage that each prefix names in each region. */
export function grantAssets(
  permissions: Permissions,
  { partition, account, regions }: Regions,
  prefixes: string[],
  uses: AssetUse[],
  conditions?: Conditions,
): void {
  const storage = regions.flatMap((region) =>
    prefixes.map((prefix) => ({ region, ...assetStorageNames(prefix, { account, region }) })),
  );
  const resources = {
    bucket: storage.map(({ bucket }) => `arn:${partition}:s3:::${bucket}`),
    object: storage.map(({ bucket }) => `arn:${partition}:s3:::${bucket}/*`),
    image: storage.map(
      ({ region, repository }) => `arn:${partition}:ecr:${region}:${account}:repository/${repository}`,
    ),
  };
  for (const kind of ['bucket', 'object', 'image'] as const) {
    const actions = uses.flatMap((use) => ACTIONS[use][kind]);
    if (actions.length > 0) permissions.allow(actions, resources[kind], conditions);
  }
  if (uses.includes('push')) permissions.allow(['ecr:GetAuthorizationToken'], ['*']);
}
