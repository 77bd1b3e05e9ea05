import type { Alarm } from 'aws-cdk-lib/aws-cloudwatch';
import { EventField, Rule, RuleTargetInput } from 'aws-cdk-lib/aws-events';
import { SfnStateMachine } from 'aws-cdk-lib/aws-events-targets';
import { Schedule, ScheduleTargetInput } from 'aws-cdk-lib/aws-scheduler';
import { StepFunctionsStartExecution } from 'aws-cdk-lib/aws-scheduler-targets';
import type { IStateMachine, StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { dailyAt, failureAlarm } from '../machine';

/** Starts recovery when an execution fails or is stopped. It also runs daily, because status events can be lost. */
export class RecoveryTriggers extends Construct {
  readonly failureAlarm: Alarm;

  constructor(scope: Construct, id: string, prefix: string, recover: StateMachine, watched: readonly IStateMachine[]) {
    super(scope, id);
    // The event also holds the execution's input, which is not passed on.
    const input = RuleTargetInput.fromObject({ endedExecutionArn: EventField.fromPath('$.detail.executionArn') });
    new Rule(this, 'OnEnd', {
      description: 'Recovers a run whose execution ended before the run did',
      eventPattern: {
        source: ['aws.states'],
        detailType: ['Step Functions Execution Status Change'],
        detail: {
          status: ['ABORTED', 'TIMED_OUT', 'FAILED'],
          stateMachineArn: watched.map(({ stateMachineArn }) => stateMachineArn),
        },
      },
      targets: [new SfnStateMachine(recover, { input })],
    });
    new Schedule(this, 'Daily', {
      scheduleName: `${prefix}-recover`,
      description: 'Recovers any run that no status event reported',
      schedule: dailyAt(2),
      target: new StepFunctionsStartExecution(recover, { input: ScheduleTargetInput.fromObject({}) }),
    });
    this.failureAlarm = failureAlarm(
      this,
      recover,
      `${prefix}-recover-failed`,
      `An interrupted run could not be recovered. Read the cause in ${prefix}-recover, fix it, and start that with {}.`,
    );
  }
}
