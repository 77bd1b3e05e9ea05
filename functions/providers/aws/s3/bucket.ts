import {
  type BucketLocationConstraint,
  CreateBucketCommand,
  DeleteBucketCommand,
  DeleteBucketTaggingCommand,
  GetBucketTaggingCommand,
  HeadBucketCommand,
  PutBucketTaggingCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { isNotFound, statusOf, unlessMissing } from '../../../core/aws-errors';
import type { Environment } from '../../../core/environment';
import { type ProviderContext, ProvisioningError } from '../../contract';
import { changed } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, named } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import type { Tag } from '../../kit/tags';
import { type BucketProperties, bucketProperties } from './bucket-properties';
import { alreadySet, writeSettings } from './bucket-settings';
import { displacedOwnership, displaceOwnership } from './ownership';
import { guardBucketRegion } from './region-guard';

/** A new bucket takes a moment to be known throughout S3. */
const VISIBLE_SECONDS = 30;

/** Later regions have a dot in their website endpoints where these have a hyphen. */
const HYPHENATED_WEBSITE =
  /^(us-east-1|us-west-[12]|eu-west-1|ap-southeast-[12]|ap-northeast-1|sa-east-1|us-gov-west-1)$/;

function identify({ partition, region, urlSuffix }: Environment, name: string): FullIdentity {
  return {
    physicalId: name,
    attributes: {
      Arn: `arn:${partition}:s3:::${name}`,
      DomainName: `${name}.s3.${urlSuffix}`,
      DualStackDomainName: `${name}.s3.dualstack.${region}.${urlSuffix}`,
      RegionalDomainName: `${name}.s3.${region}.${urlSuffix}`,
      WebsiteURL: `http://${name}.s3-website${HYPHENATED_WEBSITE.test(region) ? '-' : '.'}${region}.${urlSuffix}`,
    },
  };
}

function head(context: ProviderContext, Bucket: string): Promise<unknown> {
  return context
    .client(S3Client)
    .send(new HeadBucketCommand({ Bucket, ExpectedBucketOwner: context.environment.account }));
}

/** In us-east-1, creating a bucket that the account has already succeeds. So a denial must not count as absence. */
async function isTaken(context: ProviderContext, Bucket: string): Promise<boolean> {
  try {
    await head(context, Bucket);
    return true;
  } catch (error) {
    if (isNotFound(error)) return false;
    if (statusOf(error) !== 403 && statusOf(error) !== 301) throw error;
    throw new ProvisioningError(
      `The bucket ${Bucket} already exists, in another account or region or closed to this role. Choose another name.`,
      { awsErrorCode: 'BucketAlreadyExists' },
    );
  }
}

/** S3 writes a bucket's tags as one set, so those that others put on it are carried over. */
async function retag(s3: S3Client, Bucket: string, before: Tag[] = [], after: Tag[] = []): Promise<unknown> {
  const live = await unlessMissing(s3.send(new GetBucketTaggingCommand({ Bucket })));
  const ours = [...before, ...after];
  const theirs = (live?.TagSet ?? []).filter(({ Key }) => !ours.some((tag) => tag.Key === Key));
  const TagSet = [...theirs, ...after];
  if (TagSet.length === 0) return s3.send(new DeleteBucketTaggingCommand({ Bucket }));
  return s3.send(new PutBucketTaggingCommand({ Bucket, Tagging: { TagSet } }));
}

async function configure(context: ProviderContext, Bucket: string, properties: BucketProperties): Promise<void> {
  const { Tags: TagSet = [] } = properties;
  if (TagSet.length > 0) {
    await context.call('Tags', () =>
      context.client(S3Client).send(new PutBucketTaggingCommand({ Bucket, Tagging: { TagSet } })),
    );
  }
  await writeSettings(context, Bucket, alreadySet(properties), properties);
}

export const bucket = defineProvider({
  type: 'AWS::S3::Bucket',
  client: S3Client,
  properties: bucketProperties,
  changesInPlace: ['ObjectLockEnabled'],
  usualSeconds: 2,
  describe: ({ physicalId }, context) => head(context, physicalId),
  ordered: ['CorsConfiguration.CorsRules', 'WebsiteConfiguration.RoutingRules'],
  toProperties: async (_, { physicalId, properties }, context) =>
    (await import('./live-settings')).liveSettings(context.client(S3Client), physicalId, properties),

  async create(properties, context) {
    const Bucket = named(properties.BucketName, 'BucketName');
    const { region } = context.environment;
    const identity = identify(context.environment, Bucket);
    const command = new CreateBucketCommand({
      Bucket,
      ObjectLockEnabledForBucket: properties.ObjectLockEnabled,
      CreateBucketConfiguration:
        region === 'us-east-1' ? undefined : { LocationConstraint: region as BucketLocationConstraint },
    });
    await context.create({
      foundBy: 'name',
      find: async () => ((await isTaken(context, Bucket)) ? identity : undefined),
      create: () => context.send(command).then(() => identity),
    });
    await retryOn(context, /^NoSuchBucket:/, VISIBLE_SECONDS, configure(context, Bucket, properties));
    return identity;
  },

  async update({ physicalId: Bucket, properties: before }, after, context) {
    if (after.OwnershipControls && !before.OwnershipControls) await displaceOwnership(context, Bucket);
    const { OwnershipControls = displacedOwnership(context) } = after;
    await writeSettings(context, Bucket, before, { ...after, OwnershipControls });
    if (changed(before, after, 'Tags')) {
      await context.call('Tags', () => retag(context.client(S3Client), Bucket, before.Tags, after.Tags));
    }
  },

  async delete({ physicalId: Bucket }, context) {
    await guardBucketRegion(context, Bucket, 'sdk-delete-region-identity');
    const ExpectedBucketOwner = context.environment.account;
    await unlessMissing(context.send(new DeleteBucketCommand({ Bucket, ExpectedBucketOwner })));
  },

  readAttributes: async ({ physicalId }, context) => identify(context.environment, physicalId).attributes,
});
