import { Stack } from 'aws-cdk-lib';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import { Schedule, type ScheduleExpression, ScheduleTargetInput } from 'aws-cdk-lib/aws-scheduler';
import { StepFunctionsStartExecution } from 'aws-cdk-lib/aws-scheduler-targets';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { EVENT_SOURCE } from '../../functions/events/bus-event';
import { DRIFT_WORK_PREFIX, driftOutputKey } from '../../functions/store/drift/stored';
import { driftDefinition } from '../../statemachines/drift';
import { executionArns, machine } from '../machine';
import { Permissions, under } from '../permissions';
import type { Storage } from '../storage';
import { type SharedProps, TaskFunction } from '../task-function';
import type { Reader } from './reader';

/** The Drift function reads states and writes only results. It leaves every call to a resource to the Read function. */
function grant(drift: TaskFunction, storage: Storage): void {
  const { stateBucket, stackPatterns, workBucket } = storage;
  drift.allowReading(stateBucket, ...stackPatterns);
  drift.allowKeys(stateBucket, ['s3:PutObject', 's3:DeleteObject'], ...storage.inStacks('*/drift.json'));
  drift.allowReading(workBucket, ...under(DRIFT_WORK_PREFIX));
  drift.allowKeys(workBucket, ['s3:PutObject'], ...under(DRIFT_WORK_PREFIX));
  const bus = Stack.of(drift.function).formatArn({ service: 'events', resource: 'event-bus', resourceName: 'default' });
  drift.allow(['events:PutEvents'], [bus], { StringEquals: { 'events:source': EVENT_SOURCE } });
}

/** The `drift` state machine, with its function and its schedule. */
export class DriftDetector extends Construct {
  readonly stateMachine: StateMachine;

  constructor(
    scope: Construct,
    id: string,
    private readonly shared: SharedProps,
    reader: Reader,
    schedule?: ScheduleExpression,
  ) {
    super(scope, id);
    const drift = new TaskFunction(this, 'Tasks', shared, {
      handler: 'drift',
      description: "Has stacks' resources read, and stores what has drifted",
      timeoutSeconds: 900,
      memoryMb: 1_024,
      environment: { CDKPLANE_READ_FUNCTION: reader.function.functionName },
    });
    grant(drift, shared.storage);
    reader.grantInvoke(drift.function);
    this.stateMachine = machine(this, shared.prefix, 'drift', (states) => driftDefinition(states, drift.function));
    if (!schedule) return;
    new Schedule(this, 'Schedule', {
      scheduleName: `${shared.prefix}-drift`,
      description: 'Checks every stack for drift',
      schedule,
      target: new StepFunctionsStartExecution(this.stateMachine, { input: ScheduleTargetInput.fromObject({}) }),
    });
  }

  grantDetecting(grantee: IGrantable): void {
    const permissions = new Permissions(grantee);
    permissions.allow(['states:StartExecution'], [this.stateMachine.stateMachineArn]);
    permissions.allow(['states:DescribeExecution'], executionArns(this, this.shared.prefix, ['drift']));
    // An output that is too large for an execution is read from here.
    permissions.allowKeys(this.shared.storage.workBucket, ['s3:GetObject'], driftOutputKey('*'));
  }
}
