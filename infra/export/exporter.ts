import { Stack } from 'aws-cdk-lib';
import { PermissionsBoundary } from 'aws-cdk-lib/aws-iam';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { EVENT_SOURCE } from '../../functions/events/bus-event';
import { WORK_FOLDERS } from '../../functions/store/keys';
import { PINS_PREFIX } from '../../functions/store/pins';
import { releasesFolder, sourcesFolder } from '../../functions/store/releases';
import { exportDefinition } from '../../statemachines/export';
import { executionArns, machine } from '../machine';
import { acknowledge } from '../nag';
import { under } from '../permissions';
import { grantLookups } from '../planning-grants';
import type { ControlPlaneProps } from '../props';
import { type SharedProps, TaskFunction } from '../task-function';
import { grantExporting } from './grants';

type ProvisioningProps = Pick<ControlPlaneProps, 'provisioningPolicies' | 'permissionsBoundary'>;

function grantStorage(task: TaskFunction, { prefix, storage }: SharedProps): void {
  const { stateBucket, workBucket, assetBucket, sealingKey } = storage;
  const written = [...storage.stackPatterns, `${PINS_PREFIX}*/export-*`];
  const releases = storage.inEachAccount((keys) => under(releasesFolder(keys), sourcesFolder(keys)));
  task.allowReading(stateBucket, ...written, ...releases, ...storage.markerPatterns);
  task.allowKeys(stateBucket, ['s3:PutObject', 's3:DeleteObject'], ...written);
  const { requests, outcomes, cache, cancels } = WORK_FOLDERS;
  const plans = `${requests}*/_export.json`;
  task.allowReading(workBucket, plans, ...under(cache, cancels));
  task.allowKeys(workBucket, ['s3:PutObject'], plans, `${outcomes}output-*`, ...under(cache));
  // CloudFormation reads a template with its caller's permissions.
  task.allowKeys(assetBucket, ['s3:PutObject', 's3:GetObject'], '*.json');
  storage.reach.grantAssets(task, 'read', 'upload');
  task.allow(['kms:Decrypt'], [sealingKey.keyArn]);
  const stack = Stack.of(stateBucket);
  const bus = stack.formatArn({ service: 'events', resource: 'event-bus', resourceName: 'default' });
  task.allow(['events:PutEvents'], [bus], { StringEquals: { 'events:source': EVENT_SOURCE } });
  task.allow(['states:DescribeExecution'], executionArns(stack, prefix, ['export']));
}

/** CloudFormation reads, tags and creates the resources with its caller's permissions, which are a deploy's at most. */
function grantResources(task: TaskFunction, { provisioningPolicies, permissionsBoundary }: ProvisioningProps): void {
  if (permissionsBoundary) PermissionsBoundary.of(task.role).apply(permissionsBoundary);
  for (const policy of provisioningPolicies ?? []) task.role.addManagedPolicy(policy);
  if (provisioningPolicies) return;
  task.allow(['*'], ['*'], { 'ForAnyValue:StringEquals': { 'aws:CalledVia': ['cloudformation.amazonaws.com'] } });
  acknowledge(task.role, 'IAM5', 'A stack may hold any resource. Only CloudFormation can use this permission.');
}

/** The `export` state machine. It has a function of its own, because no other may create stacks of any name. */
export class Exporter extends Construct {
  readonly function: LambdaFunction;
  readonly stateMachine: StateMachine;

  constructor(
    scope: Construct,
    id: string,
    shared: SharedProps,
    environment: Record<string, string>,
    props: ProvisioningProps,
  ) {
    super(scope, id);
    const task = new TaskFunction(this, 'Task', shared, {
      handler: 'export',
      targetRole: 'deploy',
      description: 'Hands a stack to CloudFormation',
      timeoutSeconds: 300,
      memoryMb: 1_024,
      environment,
    });
    grantStorage(task, shared);
    grantLookups(task, shared.storage.reach);
    grantExporting(task, shared.storage.reach);
    grantResources(task, props);
    this.function = task.function;
    this.stateMachine = machine(this, shared.prefix, 'export', (states) => exportDefinition(states, task.function));
  }
}
