import { Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { UPLOAD_STATUS_PREFIX } from '../../functions/assembly/upload-status';
import { CdkplaneError } from '../../functions/core/errors';
import { EVENT_SOURCE } from '../../functions/events/bus-event';
import { formatRules } from '../../functions/protocol/approval';
import { RESPONSES_PREFIX, WORK_FOLDERS } from '../../functions/store/keys';
import { PINS_PREFIX } from '../../functions/store/pins';
import { planKeys } from '../../functions/store/plans';
import { releasesFolder, sourcesFolder } from '../../functions/store/releases';
import { workKeys } from '../../functions/store/work-keys';
import { executionArns } from '../machine';
import { functionName } from '../names';
import { under } from '../permissions';
import { grantLookups, grantTransforms, READ_SOURCE } from '../planning-grants';
import type { ControlPlaneProps } from '../props';
import { attachProvisioningPolicies, grantProvisioningLayers } from '../provisioning-grants';
import type { Storage } from '../storage';
import { type SharedProps, TaskFunction } from '../task-function';

const DEFAULT_TASK_SECONDS = 20;
/** An execution fails at 25,000 history events. The margin leaves room for one more round, and for retries. */
const HISTORY_BUDGET = 18_000;
/** In other buckets of the account, only keys with these suffixes may be read as an assembly or a template. */
const ASSEMBLY_SUFFIXES = ['zip'];
const TEMPLATE_SUFFIXES = ['json', 'yaml', 'yml', 'template'];

/** Lambda allows 4 KB for all of a function's variables, and Plan's others take about one. */
const LONGEST_LISTS = 3_000;

function checkVariablesFit(approvalRules: string, environments: readonly string[]): void {
  const length = approvalRules.length + environments.join(',').length;
  if (length <= LONGEST_LISTS) return;
  throw new CdkplaneError(
    'INVALID_INPUT',
    `requireApproval and environments take ${length} characters together, and at most ${LONGEST_LISTS} fit. ` +
      'Cover several stacks with one pattern, such as Prod*.',
  );
}

/** Creates the four functions that carry out a run, each with only the permissions that it needs. */
export class RunFunctions extends Construct {
  readonly plan: TaskFunction;
  readonly publish: TaskFunction;
  readonly advance: TaskFunction;
  readonly provision: TaskFunction;
  /** This holds the `RunSettings` of each function that plans or runs. */
  readonly environment: Record<string, string>;
  private readonly storage: Storage;

  constructor(scope: Construct, id: string, shared: SharedProps, props: ControlPlaneProps) {
    super(scope, id);
    this.storage = shared.storage;
    const taskSeconds = props.sliceSeconds ?? DEFAULT_TASK_SECONDS;
    const approvalRules = formatRules(props.requireApproval ?? [], 'requireApproval');
    checkVariablesFit(approvalRules, this.storage.reach.uris);
    const environment = {
      CDKPLANE_SEALING_KEY: this.storage.sealingKey.keyArn,
      CDKPLANE_SLICE_SECONDS: String(taskSeconds),
      CDKPLANE_HISTORY_BUDGET: String(HISTORY_BUDGET),
      CDKPLANE_READ_FUNCTION: functionName(shared.prefix, 'read'),
    };
    this.environment = environment;

    // Lambda gives a full core at 1,769 MB. These two functions are on the critical path of every round.
    this.plan = new TaskFunction(this, 'Plan', shared, {
      handler: 'plan',
      targetRole: 'deploy',
      description: 'Checks an input, takes the lock and plans a run',
      timeoutSeconds: 600,
      memoryMb: 1_769,
      environment: {
        ...environment,
        ...(approvalRules && { CDKPLANE_APPROVAL_RULES: approvalRules }),
        CDKPLANE_PROVISION_FUNCTION: functionName(shared.prefix, 'provision'),
        CDKPLANE_ADVANCE_FUNCTION: functionName(shared.prefix, 'advance'),
      },
    });
    this.advance = new TaskFunction(this, 'Advance', shared, {
      handler: 'advance',
      description: 'Commits one round of a run, and closes the run after the last',
      timeoutSeconds: 300,
      memoryMb: 1_769,
      environment,
    });
    this.publish = new TaskFunction(this, 'Publish', shared, {
      handler: 'publish',
      targetRole: 'assets',
      description: 'Publishes the file assets of a zipped assembly',
      timeoutSeconds: 900,
      memoryMb: 1_024,
    });
    this.provision = new TaskFunction(this, 'Provision', shared, {
      handler: 'provision',
      targetRole: 'deploy',
      description: 'Runs one task for one resource',
      timeoutSeconds: 2 * taskSeconds + 10,
      memoryMb: 1_024,
      environment,
    });

    // An upgrade replaces the functions one at a time, also during a run. Each reads the messages of earlier releases,
    // so a function is replaced before those that write to it.
    this.advance.function.node.addDependency(this.provision.function, this.publish.function);
    this.plan.function.node.addDependency(this.advance.function);

    this.grantRounds(this.plan);
    this.grantRounds(this.advance);
    // Advance deletes the custom resource responses that a crashed task left behind. It never reads them.
    this.advance.allowKeys(this.storage.stateBucket, ['s3:DeleteObjectVersion'], ...under(RESPONSES_PREFIX));
    // A run notes in its execution's queue which rates it uses.
    this.advance.allowKeys(this.storage.workBucket, ['s3:GetObject', 's3:PutObject'], workKeys.stackQueue('*'));
    this.grantPlanning(shared.prefix);
    grantTransforms(this.plan, this.storage.reach);
    this.grantPublishing();
    this.grantProvisioning(props);
  }

  /** Plan needs these permissions too, because it commits the first round and closes a run that has nothing to do. */
  private grantRounds(task: TaskFunction): void {
    const { stateBucket, stackPatterns, workBucket, sealingKey } = this.storage;
    const { runs, cancels, outcomes, cache } = WORK_FOLDERS;
    task.allowReading(stateBucket, ...this.storage.inStacks('*'), ...under('cdkplane/'));
    task.allowKeys(stateBucket, ['s3:PutObject', 's3:DeleteObject'], ...stackPatterns, ...under(PINS_PREFIX));
    task.allowKeys(
      stateBucket,
      ['s3:PutObject'],
      ...this.storage.inEachAccount((keys) => under(releasesFolder(keys), sourcesFolder(keys))),
    );
    task.allow(['s3:ListBucketVersions'], [stateBucket.bucketArn]);
    task.allowKeys(stateBucket, ['s3:DeleteObjectVersion'], ...this.storage.inStacks('*/deployments/*'));
    task.allowReading(workBucket, ...under(runs, cancels, outcomes, cache), planKeys.applied('*'));
    task.allowKeys(workBucket, ['s3:PutObject'], ...under(runs, outcomes, cache));
    task.allowKeys(workBucket, ['s3:DeleteObject'], ...under(runs), planKeys.applied('*'));
    task.allow(['kms:Decrypt'], [sealingKey.keyArn]);
    const bus = Stack.of(this).formatArn({ service: 'events', resource: 'event-bus', resourceName: 'default' });
    task.allow(['events:PutEvents'], [bus], { StringEquals: { 'events:source': EVENT_SOURCE } });
  }

  private grantPlanning(prefix: string): void {
    const { stateBucket, workBucket, sealingKey } = this.storage;
    this.grantSources(this.plan, [...ASSEMBLY_SUFFIXES, ...TEMPLATE_SUFFIXES]);
    this.plan.allowReading(workBucket, ...under(UPLOAD_STATUS_PREFIX));
    this.plan.allowKeys(workBucket, ['s3:PutObject'], ...under(WORK_FOLDERS.requests, WORK_FOLDERS.names));
    this.plan.allowKeys(workBucket, ['s3:PutObject', 's3:AbortMultipartUpload'], ...under(WORK_FOLDERS.plans));
    // An older version of the state shows what a stack imported before a failed deploy, if the journal does not.
    this.plan.allowKeys(stateBucket, ['s3:GetObjectVersion'], ...this.storage.inStacks('*/state.json'));
    this.plan.allowKeys(stateBucket, ['s3:GetObject', 's3:PutObject'], ...this.storage.markerPatterns);
    this.plan.allow(['kms:GenerateDataKey'], [sealingKey.keyArn]);
    this.plan.allow(
      ['states:DescribeExecution'],
      executionArns(this, prefix, ['deploy', 'destroy', 'rollback', 'recover', 'export']),
    );
    // This wakes a slot that waits for a stack. The action takes no resource, and works only with the wait's token.
    this.plan.allow(['states:SendTaskSuccess'], ['*']);
    // After a cold start, Plan has Lambda start these two ahead of the first round.
    this.plan.allow(
      ['lambda:InvokeFunction'],
      [this.provision.function.functionArn, this.advance.function.functionArn],
    );
    // Before a plan or a release is applied, its images must be there.
    this.plan.allow(['ecr:DescribeImages'], this.storage.assetRepositoryArns);
    this.storage.reach.grantAssets(this.plan, 'read');
    grantLookups(this.plan, this.storage.reach);
  }

  private grantSources(task: TaskFunction, suffixes: string[]): void {
    const { workBucket, assetBuckets } = this.storage;
    const { partition, account } = Stack.of(this);
    for (const bucket of [workBucket, ...assetBuckets]) {
      task.allow(['s3:ListBucket'], [bucket.bucketArn]);
      task.allowKeys(bucket, READ_SOURCE, '*');
    }
    const elsewhere = suffixes.map((suffix) => `arn:${partition}:s3:::*/*.${suffix}`);
    task.allow(READ_SOURCE, elsewhere, { StringEquals: { 'aws:ResourceAccount': account } });
  }

  private grantPublishing(): void {
    const { assetBuckets, assetRepositoryArns } = this.storage;
    this.grantSources(this.publish, ASSEMBLY_SUFFIXES);
    for (const bucket of assetBuckets) this.publish.allowKeys(bucket, ['s3:PutObject', 's3:AbortMultipartUpload'], '*');
    this.publish.allow(['ecr:DescribeImages'], assetRepositoryArns);
    this.storage.reach.grantAssets(this.publish, 'read', 'upload');
  }

  /** Grants all that the function itself needs, so that the provisioning policies need only cover the user's stacks. */
  private grantProvisioning(props: ControlPlaneProps): void {
    const { stateBucket, workBucket, sealingKey, assetBuckets, assetRepositoryArns } = this.storage;
    const task = this.provision;
    attachProvisioningPolicies(task.role, props);

    task.allowReading(workBucket, ...under(WORK_FOLDERS.runs, WORK_FOLDERS.cache));
    task.allowKeys(workBucket, ['s3:PutObject'], `${WORK_FOLDERS.runs}*/receipts/*`, ...under(WORK_FOLDERS.cache));
    task.allowKeys(stateBucket, ['s3:PutObject'], ...this.storage.inStacks('*/deployments/*.parts/*'));
    task.allowReading(stateBucket, ...under(RESPONSES_PREFIX));
    task.allowKeys(
      stateBucket,
      ['s3:PutObject', 's3:DeleteObject', 's3:DeleteObjectVersion'],
      ...under(RESPONSES_PREFIX),
    );
    task.allow(['s3:ListBucketVersions'], [stateBucket.bucketArn]);
    // Lambda and similar services fetch an asset with the caller's permissions.
    for (const bucket of assetBuckets) task.allowKeys(bucket, ['s3:GetObject'], '*');
    task.allow(['ecr:BatchGetImage', 'ecr:GetDownloadUrlForLayer'], assetRepositoryArns);
    task.allow(['kms:Decrypt', 'kms:GenerateDataKey'], [sealingKey.keyArn]);
    this.storage.reach.grantAssets(task, 'fetch');
    grantProvisioningLayers(task, this.storage.reach);
  }
}
