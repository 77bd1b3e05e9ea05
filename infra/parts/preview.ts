import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { ANNOUNCEMENTS_PREFIX } from '../../functions/store/announcements';
import { WORK_FOLDERS } from '../../functions/store/keys';
import { PINS_PREFIX } from '../../functions/store/pins';
import { planKeys } from '../../functions/store/plans';
import { releasesFolder, sourcesFolder } from '../../functions/store/releases';
import { planDefinition } from '../../statemachines/plan';
import { executionArns, machine } from '../machine';
import { under } from '../permissions';
import { denyHelperOutputs, grantLookups, READ_SOURCE } from '../planning-grants';
import type { Storage } from '../storage';
import { type SharedProps, TaskFunction } from '../task-function';

/** Preview works on templates that nobody has reviewed, so it writes only a plan and that plan's pin. */
function grant(preview: TaskFunction, storage: Storage): void {
  const { stateBucket, reach, workBucket, sealingKey, assetBuckets, assetRepositoryArns } = storage;
  const pins = `${PINS_PREFIX}*/plan-*`;
  preview.allowReading(
    stateBucket,
    pins,
    ...storage.inStacks('*'),
    ...storage.markerPatterns,
    ...under(ANNOUNCEMENTS_PREFIX),
  );
  preview.allowKeys(stateBucket, ['s3:PutObject'], pins);
  preview.allowReading(workBucket, ...under(WORK_FOLDERS.cache));
  preview.allowKeys(workBucket, READ_SOURCE, ...under(WORK_FOLDERS.uploads));
  preview.allowKeys(workBucket, ['s3:PutObject'], planKeys.plan('*'), planKeys.requests('*'));
  preview.allowKeys(workBucket, ['s3:PutObject', 's3:AbortMultipartUpload', 's3:GetObject'], planKeys.assets('*'));
  preview.allow(['kms:Decrypt', 'kms:GenerateDataKey'], [sealingKey.keyArn]);
  preview.allowReading(
    stateBucket,
    ...storage.inEachAccount((keys) => under(releasesFolder(keys), sourcesFolder(keys))),
  );
  // It looks which assets are published. HeadObject has no action of its own.
  for (const bucket of assetBuckets) preview.allowReading(bucket, '*');
  preview.allow(['ecr:DescribeImages'], assetRepositoryArns);
  reach.grantAssets(preview, 'read');
  grantLookups(preview, reach);
  denyHelperOutputs(preview, reach);
}

/** The `plan` state machine, with a function of its own, because IAM cannot tell a dry run from a deploy. */
export class Preview extends Construct {
  readonly function: LambdaFunction;
  readonly stateMachine: StateMachine;
  readonly executionArns: string[];

  constructor(scope: Construct, id: string, shared: SharedProps, environment: Record<string, string>) {
    super(scope, id);
    const preview = new TaskFunction(this, 'Task', shared, {
      handler: 'preview',
      targetRole: 'read',
      description: 'Stores a plan, and changes nothing else',
      timeoutSeconds: 600,
      memoryMb: 1_769,
      environment,
    });
    grant(preview, shared.storage);
    this.function = preview.function;
    this.stateMachine = machine(this, shared.prefix, 'plan', (states) => planDefinition(states, preview.function));
    this.executionArns = executionArns(this, shared.prefix, ['plan']);
  }
}
