import { Resource, Stack } from 'aws-cdk-lib';
import { type Conditions, Effect, type IGrantable, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IBucket } from 'aws-cdk-lib/aws-s3';

/** The regions of one account that a grant covers. `*` stands for all. */
export interface Regions {
  readonly partition: string;
  readonly account: string;
  readonly regions: readonly string[];
}

/** The ARN in each of the regions. `owner` is the account's field, where that is not the account itself. */
export const inRegions = (where: Regions, service: string, resource: string, owner = where.account): string[] =>
  where.regions.map((region) => `arn:${where.partition}:${service}:${region}:${owner}:${resource}`);

/** Returns the patterns that match every key under these prefixes. */
export const under = (...prefixes: string[]): string[] => prefixes.map((prefix) => `${prefix}*`);

/** Adds statements to one principal's policy. Actions are listed by name, because the CDK's grants are too broad. */
export class Permissions {
  constructor(private readonly grantee: IGrantable) {}

  allow(actions: string[], resources: string[], conditions?: Conditions): void {
    this.grantee.grantPrincipal.addToPrincipalPolicy(new PolicyStatement({ actions, resources, conditions }));
  }

  deny(actions: string[], resources: string[], conditions?: Conditions): void {
    const statement = new PolicyStatement({ effect: Effect.DENY, actions, resources, conditions });
    this.grantee.grantPrincipal.addToPrincipalPolicy(statement);
  }

  /** Each pattern is a key with `*` in it. */
  allowKeys(bucket: IBucket, actions: string[], ...patterns: string[]): void {
    this.allow(
      actions,
      patterns.map((pattern) => bucket.arnForObjects(pattern)),
    );
    if (Resource.isOwnedResource(bucket)) return;
    if (actions.includes('s3:GetObject')) this.allowEncryption(bucket, 'kms:Decrypt');
    if (actions.includes('s3:PutObject')) this.allowEncryption(bucket, 'kms:GenerateDataKey');
  }

  /** Also allows ListBucket, without which S3 answers 403 instead of 404 for a missing key. */
  allowReading(bucket: IBucket, ...patterns: string[]): void {
    this.allow(['s3:ListBucket'], [bucket.bucketArn]);
    this.allowKeys(bucket, ['s3:GetObject'], ...patterns);
  }

  /** An existing bucket may use any KMS key. S3 gives KMS the object's ARN, or the bucket's if bucket keys are on. */
  private allowEncryption(bucket: IBucket, action: string): void {
    this.allow([action], [`arn:${Stack.of(bucket).partition}:kms:*:*:key/*`], {
      StringLike: {
        'kms:ViaService': 's3.*.amazonaws.com',
        'kms:EncryptionContext:aws:s3:arn': [bucket.bucketArn, bucket.arnForObjects('*')],
      },
    });
  }
}
