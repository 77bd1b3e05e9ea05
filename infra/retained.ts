import { Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { type IRepository, Repository, TagMutability } from 'aws-cdk-lib/aws-ecr';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { BlockPublicAccess, Bucket, BucketEncryption, type BucketProps, type IBucket } from 'aws-cdk-lib/aws-s3';
import type { Construct } from 'constructs';
import { acknowledge } from './nag';

// Each of these functions refers to the existing storage if it is given a name for that, and otherwise creates it.

/** The rollback of a failed first install deletes the storage, which is still empty. Nothing else does. */
export const KEPT = RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;

export function keptBucket(
  scope: Construct,
  id: string,
  existingName: string | undefined,
  props: BucketProps,
): IBucket {
  if (existingName) return Bucket.fromBucketName(scope, id, existingName);
  const bucket = new Bucket(scope, id, {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    encryption: BucketEncryption.S3_MANAGED,
    enforceSSL: true,
    removalPolicy: KEPT,
    ...props,
  });
  // The policy enforces TLS, so it is retained with the bucket.
  bucket.policy?.applyRemovalPolicy(KEPT);
  acknowledge(
    bucket,
    'S1',
    "Access logs need a bucket of the owner's choosing. CloudTrail data events can record access.",
  );
  return bucket;
}

export function assetBucket(scope: Construct, bucketName: string, existingName: string | undefined): IBucket {
  return keptBucket(scope, 'Assets', existingName, {
    bucketName,
    lifecycleRules: [{ abortIncompleteMultipartUploadAfter: Duration.days(1) }],
  });
}

export function assetRepository(
  scope: Construct,
  repositoryName: string,
  existingName: string | undefined,
): IRepository {
  if (existingName) return Repository.fromRepositoryName(scope, 'Images', existingName);
  const repository = new Repository(scope, 'Images', {
    repositoryName,
    imageTagMutability: TagMutability.IMMUTABLE,
    removalPolicy: KEPT,
  });
  // Lambda pulls a function's image as itself, not with the function's role.
  const { partition, region, account } = Stack.of(scope);
  repository.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal('lambda.amazonaws.com')],
      actions: ['ecr:BatchGetImage', 'ecr:GetDownloadUrlForLayer'],
      conditions: { ArnLike: { 'aws:sourceArn': `arn:${partition}:lambda:${region}:${account}:function:*` } },
    }),
  );
  return repository;
}
