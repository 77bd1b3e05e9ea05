import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import type { IStringParameter } from 'aws-cdk-lib/aws-ssm';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { PLAN_UPLOADS_PREFIX } from '../../functions/assembly/upload-status';
import { ANNOUNCEMENTS_PREFIX } from '../../functions/store/announcements';
import { WORK_FOLDERS } from '../../functions/store/keys';
import { PINS_PREFIX } from '../../functions/store/pins';
import { planKeys } from '../../functions/store/plans';
import { PUSH_IMAGES } from '../asset-grants';
import { Permissions, under } from '../permissions';
import { PLAN_DOCUMENTS } from '../planning-grants';
import type { Storage } from '../storage';
import type { Preview } from './preview';
import type { QueryApi } from './query';

/** The command line uses these resources. */
export interface CliResources {
  readonly storage: Storage;
  readonly installation: IStringParameter;
  readonly api: QueryApi;
  readonly machines: readonly IStateMachine[];
  readonly executionArns: string[];
  readonly preview: Preview;
}

export function grantReading(grantee: IGrantable, { storage, installation, api }: CliResources): void {
  const permissions = new Permissions(grantee);
  permissions.allow(['ssm:GetParameter'], [installation.parameterArn]);
  permissions.allowReading(storage.stateBucket, ...storage.inStacks('*/state.json'));
  permissions.allowReading(storage.workBucket, ...PLAN_DOCUMENTS);
  api.grantQuerying(grantee);
}

/** Nothing can be listed. A random name therefore keeps an upload, or an execution's input, from other holders. */
export function grantPlanning(grantee: IGrantable, { storage, installation, preview }: CliResources): void {
  const permissions = new Permissions(grantee);
  permissions.allow(['ssm:GetParameter'], [installation.parameterArn]);
  permissions.allowKeys(storage.workBucket, ['s3:PutObject', 's3:AbortMultipartUpload'], ...under(PLAN_UPLOADS_PREFIX));
  permissions.allow(['states:StartExecution'], [preview.stateMachine.stateMachineArn]);
  permissions.allow(['states:DescribeExecution'], preview.executionArns);
  // A plan that is too large for an execution's output is read from here.
  permissions.allowKeys(storage.workBucket, ['s3:GetObject'], planKeys.plan('*'));
}

export function grantDeploying(grantee: IGrantable, resources: CliResources): void {
  const { stateBucket, workBucket } = resources.storage;
  const permissions = new Permissions(grantee);
  grantReading(grantee, resources);
  grantPlanning(grantee, resources);
  grantPublishing(permissions, resources.storage);
  permissions.allowKeys(workBucket, ['s3:PutObject'], ...under(WORK_FOLDERS.uploads, WORK_FOLDERS.cancels));
  permissions.allow(
    ['states:StartExecution'],
    resources.machines.map(({ stateMachineArn }) => stateMachineArn),
  );
  // The command line needs these to follow a run.
  permissions.allow(['states:DescribeExecution'], resources.executionArns);
  permissions.allowReading(stateBucket, ...resources.storage.stackPatterns);
  permissions.allowReading(workBucket, ...under(WORK_FOLDERS.outcomes));
}

function grantPublishing(permissions: Permissions, storage: Storage): void {
  const { stateBucket, markerPatterns, assetBuckets, assetRepositoryArns, reach } = storage;
  // The command line may write only its own pins, because a run's pin protects the assets that a rollback needs.
  const written = [...markerPatterns, ...under(`${PINS_PREFIX}*/cli-`)];
  permissions.allowReading(stateBucket, ...written, ...under(ANNOUNCEMENTS_PREFIX));
  permissions.allowKeys(stateBucket, ['s3:PutObject'], ...written);
  for (const bucket of assetBuckets) {
    permissions.allowReading(bucket, '*');
    permissions.allowKeys(bucket, ['s3:PutObject', 's3:AbortMultipartUpload'], '*');
    // The CDK's publisher asks whose bucket it is, and how it is encrypted.
    permissions.allow(['s3:GetBucketLocation', 's3:GetEncryptionConfiguration'], [bucket.bucketArn]);
  }
  permissions.allow(PUSH_IMAGES, assetRepositoryArns);
  permissions.allow(['ecr:GetAuthorizationToken'], ['*']);
  reach.grantAssets(permissions, 'read', 'push');
  reach.grantAssuming(permissions, 'assets');
}
