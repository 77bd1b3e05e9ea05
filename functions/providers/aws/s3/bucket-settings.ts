import {
  type BucketCannedACL,
  DeleteBucketCorsCommand,
  DeleteBucketEncryptionCommand,
  DeleteBucketLifecycleCommand,
  DeleteBucketOwnershipControlsCommand,
  DeleteBucketWebsiteCommand,
  GetObjectLockConfigurationCommand,
  type ObjectLockConfiguration,
  PutBucketAccelerateConfigurationCommand,
  PutBucketAclCommand,
  PutBucketCorsCommand,
  PutBucketEncryptionCommand,
  PutBucketLifecycleConfigurationCommand,
  PutBucketLoggingCommand,
  PutBucketNotificationConfigurationCommand,
  PutBucketOwnershipControlsCommand,
  PutBucketVersioningCommand,
  PutBucketWebsiteCommand,
  PutObjectLockConfigurationCommand,
  PutPublicAccessBlockCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { unlessMissing } from '../../../core/aws-errors';
import { same } from '../../../core/json';
import type { Sync } from '../../kit/changes';
import { changed } from '../../kit/changes';
import { ignoreError, retryOn } from '../../kit/refusals';
import type { BucketProperties } from './bucket-properties';
import { toLifecycleRule } from './lifecycle';
import { toNotifications } from './notifications';
import { toCorsRule, toWebsite } from './website';

/** S3 gives a new bucket these settings. A create need not send them. */
const NEW_BUCKET = {
  PublicAccessBlockConfiguration: {
    BlockPublicAcls: true,
    BlockPublicPolicy: true,
    IgnorePublicAcls: true,
    RestrictPublicBuckets: true,
  },
  OwnershipControls: { Rules: [{ ObjectOwnership: 'BucketOwnerEnforced' }] },
} satisfies BucketProperties;

/** S3 tests a notification's destination, and a new policy there may not be in force yet. */
const DESTINATION_REFUSED = /Unable to validate the following destination/;
const DESTINATION_SECONDS = 60;

/** The last two are for objects. S3 ignores them on a bucket. */
const OWNER_ONLY = ['Private', 'BucketOwnerRead', 'BucketOwnerFullControl'];

export const isShared = ({ AccessControl = 'Private' }: BucketProperties): boolean =>
  !OWNER_ONLY.includes(AccessControl);

/** A writer puts one whole setting, or resets it when it is not declared. */
type Writer = (s3: S3Client, Bucket: string, declared: BucketProperties) => Promise<unknown>;

const WRITERS = {
  /** Removing the property blocks public access again, whereas CloudFormation leaves the bucket as it is. */
  PublicAccessBlockConfiguration(s3, Bucket, declared) {
    const { PublicAccessBlockConfiguration = NEW_BUCKET.PublicAccessBlockConfiguration } = declared;
    return s3.send(new PutPublicAccessBlockCommand({ Bucket, PublicAccessBlockConfiguration }));
  },

  OwnershipControls: (s3, Bucket, { OwnershipControls }) =>
    OwnershipControls
      ? s3.send(new PutBucketOwnershipControlsCommand({ Bucket, OwnershipControls }))
      : s3.send(new DeleteBucketOwnershipControlsCommand({ Bucket })),

  AccessControl(s3, Bucket, declared) {
    if (!isShared(declared)) {
      return ignoreError(
        /^AccessControlListNotSupported/,
        s3.send(new PutBucketAclCommand({ Bucket, ACL: 'private' })),
      );
    }
    const ACL = declared.AccessControl?.replace(/\B[A-Z]/g, '-$&').toLowerCase() as BucketCannedACL;
    return s3.send(new PutBucketAclCommand({ Bucket, ACL }));
  },

  BucketEncryption(s3, Bucket, { BucketEncryption }) {
    if (!BucketEncryption) return s3.send(new DeleteBucketEncryptionCommand({ Bucket }));
    const Rules = BucketEncryption.ServerSideEncryptionConfiguration.map(
      ({ ServerSideEncryptionByDefault, ...rest }) => ({
        ...rest,
        ApplyServerSideEncryptionByDefault: ServerSideEncryptionByDefault,
      }),
    );
    return s3.send(new PutBucketEncryptionCommand({ Bucket, ServerSideEncryptionConfiguration: { Rules } }));
  },

  VersioningConfiguration: (s3, Bucket, { VersioningConfiguration = { Status: 'Suspended' } }) =>
    s3.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration })),

  /** S3 can turn the lock on, once the bucket keeps versions, but never off. */
  async ObjectLockEnabled(s3, Bucket, { ObjectLockEnabled }) {
    if (ObjectLockEnabled && !(await liveLock(s3, Bucket))) await lockWithoutRetention(s3, Bucket);
  },

  ObjectLockConfiguration(s3, Bucket, declared) {
    if (!declared.ObjectLockConfiguration) return dropRetention(s3, Bucket);
    const { ObjectLockEnabled = 'Enabled', Rule } = declared.ObjectLockConfiguration;
    return s3.send(
      new PutObjectLockConfigurationCommand({ Bucket, ObjectLockConfiguration: { ObjectLockEnabled, Rule } }),
    );
  },

  LifecycleConfiguration(s3, Bucket, { LifecycleConfiguration }) {
    if (!LifecycleConfiguration?.Rules.length) return s3.send(new DeleteBucketLifecycleCommand({ Bucket }));
    const { Rules, TransitionDefaultMinimumObjectSize } = LifecycleConfiguration;
    return s3.send(
      new PutBucketLifecycleConfigurationCommand({
        Bucket,
        LifecycleConfiguration: { Rules: Rules.map(toLifecycleRule) },
        TransitionDefaultMinimumObjectSize,
      }),
    );
  },

  CorsConfiguration(s3, Bucket, { CorsConfiguration }) {
    if (!CorsConfiguration?.CorsRules.length) return s3.send(new DeleteBucketCorsCommand({ Bucket }));
    const CORSRules = CorsConfiguration.CorsRules.map(toCorsRule);
    return s3.send(new PutBucketCorsCommand({ Bucket, CORSConfiguration: { CORSRules } }));
  },

  WebsiteConfiguration(s3, Bucket, { WebsiteConfiguration }) {
    if (!WebsiteConfiguration) return s3.send(new DeleteBucketWebsiteCommand({ Bucket }));
    return s3.send(new PutBucketWebsiteCommand({ Bucket, WebsiteConfiguration: toWebsite(WebsiteConfiguration) }));
  },

  LoggingConfiguration(s3, Bucket, { LoggingConfiguration: logging }) {
    const LoggingEnabled = logging && {
      TargetBucket: logging.DestinationBucketName ?? Bucket,
      TargetPrefix: logging.LogFilePrefix ?? '',
      TargetObjectKeyFormat: logging.TargetObjectKeyFormat,
    };
    return s3.send(new PutBucketLoggingCommand({ Bucket, BucketLoggingStatus: { LoggingEnabled } }));
  },

  AccelerateConfiguration(s3, Bucket, { AccelerateConfiguration }) {
    const Status = AccelerateConfiguration?.AccelerationStatus ?? 'Suspended';
    return s3.send(new PutBucketAccelerateConfigurationCommand({ Bucket, AccelerateConfiguration: { Status } }));
  },

  NotificationConfiguration(s3, Bucket, declared) {
    const NotificationConfiguration = toNotifications(declared.NotificationConfiguration);
    return s3.send(new PutBucketNotificationConfigurationCommand({ Bucket, NotificationConfiguration }));
  },
} satisfies Partial<Record<keyof BucketProperties, Writer>>;

type Setting = keyof typeof WRITERS;

export async function liveLock(s3: S3Client, Bucket: string): Promise<ObjectLockConfiguration | undefined> {
  return (await unlessMissing(s3.send(new GetObjectLockConfigurationCommand({ Bucket }))))?.ObjectLockConfiguration;
}

function lockWithoutRetention(s3: S3Client, Bucket: string): Promise<unknown> {
  return s3.send(
    new PutObjectLockConfigurationCommand({ Bucket, ObjectLockConfiguration: { ObjectLockEnabled: 'Enabled' } }),
  );
}

/** Writing a lock's configuration turns the lock on for good, so a bucket that has none is left alone. */
async function dropRetention(s3: S3Client, Bucket: string): Promise<void> {
  if ((await liveLock(s3, Bucket))?.Rule) await lockWithoutRetention(s3, Bucket);
}

/** Gives the declared settings that a new bucket already has. */
export function alreadySet(declared: BucketProperties): BucketProperties {
  const { PublicAccessBlockConfiguration, OwnershipControls, AccessControl, ObjectLockEnabled } = declared;
  return {
    ObjectLockEnabled,
    ...(same(PublicAccessBlockConfiguration, NEW_BUCKET.PublicAccessBlockConfiguration) && {
      PublicAccessBlockConfiguration,
    }),
    ...(same(OwnershipControls, NEW_BUCKET.OwnershipControls) && { OwnershipControls }),
    ...(!isShared(declared) && { AccessControl }),
  };
}

/** The calls go one after another, because S3 refuses concurrent changes to a bucket. */
export const writeSettings: Sync<BucketProperties> = async (context, Bucket, before, after) => {
  const s3 = context.client(S3Client);
  // Ownership must allow ACLs before one is granted, and a grant must be removed before ownership forbids ACLs.
  const order = new Set<Setting>(isShared(after) ? [] : ['AccessControl']);
  for (const name of Object.keys(WRITERS) as Setting[]) order.add(name);
  for (const name of order) {
    if (!changed(before, after, name)) continue;
    const write = context.call(name, () => WRITERS[name](s3, Bucket, after));
    await retryOn(context, DESTINATION_REFUSED, DESTINATION_SECONDS, write);
  }
};
