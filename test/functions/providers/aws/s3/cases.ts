import {
  GetBucketCorsCommand,
  GetBucketEncryptionCommand,
  GetBucketLifecycleConfigurationCommand,
  GetBucketOwnershipControlsCommand,
  GetBucketPolicyCommand,
  GetBucketTaggingCommand,
  GetBucketVersioningCommand,
  GetBucketWebsiteCommand,
  GetPublicAccessBlockCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { unlessMissing } from '../../../../../functions/core/aws-errors';
import { ownAccount } from '../../harness/arns';
import type { Case } from '../../harness/case';
import { awsError } from '../../harness/drive';

const blocking = (on: boolean) => ({
  BlockPublicAcls: on,
  BlockPublicPolicy: on,
  IgnorePublicAcls: on,
  RestrictPublicBuckets: on,
});
const trigger = { Event: 's3:ObjectCreated:*', Filter: { S3Key: { Rules: [{ Name: 'prefix', Value: 'in/' }] } } };

const everything = {
  AccelerateConfiguration: { AccelerationStatus: 'Enabled' },
  AccessControl: 'LogDeliveryWrite',
  OwnershipControls: { Rules: [{ ObjectOwnership: 'ObjectWriter' }] },
  BucketEncryption: {
    ServerSideEncryptionConfiguration: [
      {
        BucketKeyEnabled: true,
        ServerSideEncryptionByDefault: { SSEAlgorithm: 'aws:kms', KMSMasterKeyID: 'key' },
        BlockedEncryptionTypes: { EncryptionType: ['SSE-C'] },
      },
    ],
  },
  CorsConfiguration: {
    CorsRules: [
      {
        Id: 'a',
        AllowedHeaders: ['*'],
        AllowedMethods: ['GET'],
        AllowedOrigins: ['*'],
        ExposedHeaders: ['ETag'],
        MaxAge: 5,
      },
    ],
  },
  LifecycleConfiguration: {
    TransitionDefaultMinimumObjectSize: 'varies_by_storage_class',
    Rules: [
      {
        Id: 'old',
        Status: 'Enabled',
        Prefix: 'logs/',
        TagFilters: [{ Key: 'kind', Value: 'log' }],
        ObjectSizeGreaterThan: 1,
        ObjectSizeLessThan: 100,
        ExpirationDate: '2040-01-01T00:00:00',
        NoncurrentVersionExpiration: { NoncurrentDays: 90, NewerNoncurrentVersions: 2 },
        Transitions: [{ StorageClass: 'GLACIER', TransitionDate: '2039-01-01T00:00:00' }],
        NoncurrentVersionTransitions: [{ StorageClass: 'GLACIER', TransitionInDays: 30, NewerNoncurrentVersions: 1 }],
      },
      {
        Status: 'Enabled',
        AbortIncompleteMultipartUpload: { DaysAfterInitiation: 1 },
        ExpiredObjectDeleteMarker: true,
        NoncurrentVersionExpirationInDays: 5,
        Transitions: [{ StorageClass: 'GLACIER', TransitionInDays: 30 }],
      },
    ],
  },
  LoggingConfiguration: {
    DestinationBucketName: 'logs',
    LogFilePrefix: 'access/',
    TargetObjectKeyFormat: { PartitionedPrefix: { PartitionDateSource: 'EventTime' } },
  },
  NotificationConfiguration: {
    EventBridgeConfiguration: { EventBridgeEnabled: true },
    LambdaConfigurations: [{ ...trigger, Function: 'arn:function' }],
    QueueConfigurations: [{ ...trigger, Queue: 'arn:queue' }],
    TopicConfigurations: [{ ...trigger, Topic: 'arn:topic' }],
  },
  ObjectLockEnabled: true,
  ObjectLockConfiguration: {
    ObjectLockEnabled: 'Enabled',
    Rule: { DefaultRetention: { Mode: 'GOVERNANCE', Days: 1 } },
  },
  WebsiteConfiguration: {
    IndexDocument: 'index.html',
    ErrorDocument: 'error.html',
    RoutingRules: [
      {
        RedirectRule: {
          HostName: 'example.com',
          HttpRedirectCode: '301',
          Protocol: 'https',
          ReplaceKeyPrefixWith: 'b/',
        },
        RoutingRuleCondition: { HttpErrorCodeReturnedEquals: '404', KeyPrefixEquals: 'a/' },
      },
      { RedirectRule: { ReplaceKeyWith: 'moved.html' } },
    ],
  },
};

const alternatives = {
  ObjectLockEnabled: false,
  LoggingConfiguration: { TargetObjectKeyFormat: { SimplePrefix: {} } },
  ObjectLockConfiguration: { Rule: { DefaultRetention: { Mode: 'GOVERNANCE', Years: 1 } } },
  WebsiteConfiguration: { RedirectAllRequestsTo: { HostName: 'example.com', Protocol: 'https' } },
};

const bucket: Case = {
  type: 'AWS::S3::Bucket',
  arrange: ({ name: Bucket, client }) => ({
    async observe() {
      const s3 = client(S3Client);
      const { Status } = await s3.send(new GetBucketVersioningCommand({ Bucket }));
      const get = (Command) => unlessMissing<Record<string, object>>(s3.send(new Command({ Bucket })));
      return {
        Status,
        tags: (await get(GetBucketTaggingCommand))?.TagSet,
        // S3 reports its own AES256 where no encryption is set.
        kms: (await get(GetBucketEncryptionCommand))?.ServerSideEncryptionConfiguration.Rules.find(
          (rule) => rule.ApplyServerSideEncryptionByDefault.SSEAlgorithm !== 'AES256',
        ),
        ownership: (await get(GetBucketOwnershipControlsCommand))?.OwnershipControls,
        block: (await get(GetPublicAccessBlockCommand))?.PublicAccessBlockConfiguration,
        lifecycle: (await get(GetBucketLifecycleConfigurationCommand))?.Rules,
        cors: (await get(GetBucketCorsCommand))?.CORSRules,
        index: (await get(GetBucketWebsiteCommand))?.IndexDocument,
      };
    },
    created: {
      properties: {
        BucketName: Bucket,
        VersioningConfiguration: { Status: 'Enabled' },
        Tags: [{ Key: 'team', Value: 'a' }],
      },
      live: { Status: 'Enabled', tags: [{ Key: 'team', Value: 'a' }] },
    },
    updated: {
      properties: {
        BucketName: Bucket,
        VersioningConfiguration: { Status: 'Enabled' },
        Tags: [{ Key: 'env', Value: 'b' }],
        AccessControl: everything.AccessControl,
        OwnershipControls: everything.OwnershipControls,
        BucketEncryption: {
          ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: { SSEAlgorithm: 'aws:kms' } }],
        },
        PublicAccessBlockConfiguration: blocking(false),
        LifecycleConfiguration: { Rules: [{ Id: 'old', Status: 'Enabled', Prefix: 'logs/', ExpirationInDays: '30' }] },
        CorsConfiguration: everything.CorsConfiguration,
        WebsiteConfiguration: { IndexDocument: 'index.html' },
      },
      live: {
        tags: [{ Key: 'env', Value: 'b' }],
        kms: { ApplyServerSideEncryptionByDefault: { SSEAlgorithm: 'aws:kms' } },
        ownership: everything.OwnershipControls,
        block: blocking(false),
        lifecycle: [{ ID: 'old', Filter: { Prefix: 'logs/' }, Expiration: { Days: 30 } }],
        cors: [{ AllowedMethods: ['GET'], ExposeHeaders: ['ETag'], MaxAgeSeconds: 5 }],
        index: { Suffix: 'index.html' },
      },
    },
    reduced: {
      properties: { BucketName: Bucket },
      live: {
        Status: 'Suspended',
        tags: undefined,
        kms: undefined,
        ownership: undefined,
        block: blocking(true),
        lifecycle: undefined,
        cors: undefined,
        index: undefined,
      },
    },
    variants: [
      { BucketName: Bucket, ...everything },
      { BucketName: Bucket, ...alternatives },
    ],
  }),
};

const bucketPolicy: Case = {
  type: 'AWS::S3::BucketPolicy',
  async arrange(world) {
    const { name: Bucket, make, client, environment } = world;
    await make('AWS::S3::Bucket', { BucketName: Bucket });
    const Resource = `arn:${environment.partition}:s3:::${Bucket}/*`;
    const stage = (Action: string) => {
      const Statement = [{ Effect: 'Allow', Principal: ownAccount(world), Action, Resource }];
      return { properties: { Bucket, PolicyDocument: { Statement } }, live: { Statement } };
    };
    return {
      observe: async () =>
        JSON.parse((await client(S3Client).send(new GetBucketPolicyCommand({ Bucket }))).Policy ?? ''),
      created: stage('s3:GetObject'),
      updated: stage('s3:PutObject'),
      offlineReplies: { GetBucketPolicy: () => Promise.reject(awsError('NoSuchBucketPolicy')) },
    };
  },
};

export const cases = [bucket, bucketPolicy];
