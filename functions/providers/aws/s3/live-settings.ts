import {
  GetBucketAccelerateConfigurationCommand,
  GetBucketAclCommand,
  GetBucketCorsCommand,
  GetBucketEncryptionCommand,
  GetBucketLifecycleConfigurationCommand,
  GetBucketLoggingCommand,
  GetBucketNotificationConfigurationCommand,
  GetBucketOwnershipControlsCommand,
  GetBucketTaggingCommand,
  GetBucketVersioningCommand,
  GetBucketWebsiteCommand,
  GetPublicAccessBlockCommand,
  type LifecycleRule,
  type NotificationConfigurationFilter,
  type S3Client,
} from '@aws-sdk/client-s3';
import { unlessMissing } from '../../../core/aws-errors';
import { own, stringsOf } from '../../../core/json';
import type { LiveProperties } from '../../contract';
import { inShapeOf } from '../../kit/from-api';
import { sameIgnoringCase } from '../../kit/spelling';
import { type BucketProperties, bucketProperties } from './bucket-properties';
import { isShared, liveLock } from './bucket-settings';
import { utcDate } from './lifecycle';

/** By the template's name: S3's name, where that differs. */
const RENAMED = {
  AccelerationStatus: 'Status',
  CorsRules: 'CORSRules',
  ExposedHeaders: 'ExposeHeaders',
  MaxAge: 'MaxAgeSeconds',
  RedirectRule: 'Redirect',
  RoutingRuleCondition: 'Condition',
  ServerSideEncryptionByDefault: 'ApplyServerSideEncryptionByDefault',
  ServerSideEncryptionConfiguration: 'Rules',
  DestinationBucketName: 'TargetBucket',
  LogFilePrefix: 'TargetPrefix',
};

/** The canned ACLs, by what they grant to others than the owner. */
const CANNED: Record<string, string> = {
  'AllUsers READ': 'PublicRead',
  'AllUsers READ,AllUsers WRITE': 'PublicReadWrite',
  'AuthenticatedUsers READ': 'AuthenticatedRead',
  'LogDelivery READ_ACP,LogDelivery WRITE': 'LogDeliveryWrite',
};

async function cannedAcl(s3: S3Client, Bucket: string, declared: BucketProperties): Promise<string | undefined> {
  const { Grants = [], Owner } = await s3.send(new GetBucketAclCommand({ Bucket }));
  const granted = Grants.filter(({ Grantee }) => Grantee?.URI || Grantee?.ID !== Owner?.ID)
    .map(({ Grantee, Permission }) => `${Grantee?.URI?.split('/').at(-1) ?? 'account'} ${Permission}`)
    .sort()
    .join();
  if (granted === '') return isShared(declared) ? 'Private' : declared.AccessControl;
  if (granted === 'account READ' && declared.AccessControl === 'AwsExecRead') return declared.AccessControl;
  return own(CANNED, granted) ?? `Grants: ${granted}`;
}

function fromLifecycleRule(rule: LifecycleRule, declared: BucketProperties): object {
  const { Filter = {}, Expiration } = rule;
  const { Prefix = rule.Prefix, ObjectSizeGreaterThan, ObjectSizeLessThan } = Filter.And ?? Filter;
  const spellings = [...stringsOf(declared.LifecycleConfiguration)];
  const spelled = (date: Date | undefined): string | undefined =>
    date && (spellings.find((text) => utcDate(text)?.getTime() === date.getTime()) ?? date.toISOString());
  return {
    ...rule,
    Prefix,
    ObjectSizeGreaterThan,
    ObjectSizeLessThan,
    TagFilters: Filter.And?.Tags ?? (Filter.Tag && [Filter.Tag]),
    ExpirationDate: spelled(Expiration?.Date),
    ExpirationInDays: Expiration?.Days,
    ExpiredObjectDeleteMarker: Expiration?.ExpiredObjectDeleteMarker,
    NoncurrentVersionExpirationInDays: rule.NoncurrentVersionExpiration?.NoncurrentDays,
    Transitions: rule.Transitions?.map((one) => ({
      ...one,
      TransitionDate: spelled(one.Date),
      TransitionInDays: one.Days,
    })),
    NoncurrentVersionTransitions: rule.NoncurrentVersionTransitions?.map((one) => ({
      ...one,
      TransitionInDays: one.NoncurrentDays,
    })),
  };
}

interface Notification {
  Events?: string[];
  Filter?: NotificationConfigurationFilter;
}

async function notifications(s3: S3Client, Bucket: string, declared: BucketProperties): Promise<object> {
  const live = await s3.send(new GetBucketNotificationConfigurationCommand({ Bucket }));
  // S3 gives a filter's name a capital letter.
  const spellings = [...stringsOf(declared.NotificationConfiguration)];
  const triggers = ({ Events = [], Filter }: Notification, destination: object): object[] => {
    const Rules = Filter?.Key?.FilterRules?.map(({ Name = '', Value }) => ({
      Name: spellings.find((text) => sameIgnoringCase(text, Name)) ?? Name.toLowerCase(),
      Value,
    }));
    return Events.map((Event) => ({ ...destination, Event, Filter: Rules && { S3Key: { Rules } } }));
  };
  return {
    EventBridgeConfiguration: { EventBridgeEnabled: live.EventBridgeConfiguration !== undefined },
    LambdaConfigurations: live.LambdaFunctionConfigurations?.flatMap((one) =>
      triggers(one, { Function: one.LambdaFunctionArn }),
    ),
    QueueConfigurations: live.QueueConfigurations?.flatMap((one) => triggers(one, { Queue: one.QueueArn })),
    TopicConfigurations: live.TopicConfigurations?.flatMap((one) => triggers(one, { Topic: one.TopicArn })),
  };
}

type Reader = (s3: S3Client, Bucket: string, declared: BucketProperties) => Promise<unknown>;

/** A setting that a bucket has never had counts as suspended. */
const orSuspended = ({ Status = 'Suspended' }: { Status?: string }): object => ({ Status });

const READERS: Record<Exclude<keyof BucketProperties, 'BucketName'>, Reader> = {
  AccelerateConfiguration: (s3, Bucket) =>
    s3.send(new GetBucketAccelerateConfigurationCommand({ Bucket })).then(orSuspended),
  AccessControl: cannedAcl,
  BucketEncryption: async (s3, Bucket) =>
    (await s3.send(new GetBucketEncryptionCommand({ Bucket }))).ServerSideEncryptionConfiguration,
  CorsConfiguration: (s3, Bucket) => s3.send(new GetBucketCorsCommand({ Bucket })),
  async LifecycleConfiguration(s3, Bucket, declared) {
    const live = await s3.send(new GetBucketLifecycleConfigurationCommand({ Bucket }));
    return { ...live, Rules: live.Rules?.map((rule) => fromLifecycleRule(rule, declared)) };
  },
  async LoggingConfiguration(s3, Bucket) {
    return (await s3.send(new GetBucketLoggingCommand({ Bucket }))).LoggingEnabled;
  },
  NotificationConfiguration: notifications,
  ObjectLockConfiguration: liveLock,
  ObjectLockEnabled: async (s3, Bucket) => (await liveLock(s3, Bucket))?.ObjectLockEnabled === 'Enabled',
  OwnershipControls: async (s3, Bucket) =>
    (await s3.send(new GetBucketOwnershipControlsCommand({ Bucket }))).OwnershipControls,
  PublicAccessBlockConfiguration: async (s3, Bucket) =>
    (await s3.send(new GetPublicAccessBlockCommand({ Bucket }))).PublicAccessBlockConfiguration,
  Tags: async (s3, Bucket) => (await s3.send(new GetBucketTaggingCommand({ Bucket }))).TagSet,
  VersioningConfiguration: (s3, Bucket) => s3.send(new GetBucketVersioningCommand({ Bucket })).then(orSuspended),
  async WebsiteConfiguration(s3, Bucket) {
    const live = await s3.send(new GetBucketWebsiteCommand({ Bucket }));
    return { ...live, IndexDocument: live.IndexDocument?.Suffix, ErrorDocument: live.ErrorDocument?.Key };
  },
};

/** Each setting takes one call, so only the declared ones are read. S3 says "not found" of one that is not set. */
export async function liveSettings(s3: S3Client, Bucket: string, declared: BucketProperties): Promise<LiveProperties> {
  const reads = Object.entries(READERS)
    .filter(([name]) => Object.hasOwn(declared, name))
    .map(async ([name, read]) => [name, await unlessMissing(read(s3, Bucket, declared))]);
  const settings = { ...Object.fromEntries(await Promise.all(reads)), BucketName: Bucket };
  return inShapeOf(bucketProperties, settings, { renamed: RENAMED });
}
