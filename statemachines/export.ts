import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { Choice, Condition, type IChainable, Succeed, Wait, WaitTime } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import { failInternally, failWith, idempotentTask } from './tasks';

/** Defines `export`: one task takes a cursor further until it gives an output or a failure. */
export function exportDefinition(scope: Construct, task: LambdaFunction): IChainable {
  const broken = failInternally(scope, 'Broken');
  const cursor = { 'cursor.$': '$' };
  // It turns the error of a task that keeps failing into an undo, and makes no call itself.
  const giveUp = idempotentTask(scope, 'Give up the step', task, cursor).addCatch(broken);
  const step = idempotentTask(scope, 'Take a step', task, cursor).addCatch(giveUp, { resultPath: '$.caught' });
  const wait = new Wait(scope, 'Wait for CloudFormation or the lock', { time: WaitTime.secondsPath('$.waitSeconds') });
  const next = new Choice(scope, 'What next?')
    .when(Condition.isPresent('$.failure'), failWith(scope, 'Failed', '$.failure'))
    .when(Condition.isPresent('$.output'), new Succeed(scope, 'Succeeded', { outputPath: '$.output' }))
    .when(Condition.isPresent('$.waitSeconds'), wait.next(step))
    .otherwise(step);
  step.next(next);
  giveUp.next(next);
  return idempotentTask(scope, 'Check the input', task, { 'input.$': '$', 'executionArn.$': '$$.Execution.Id' })
    .addCatch(broken)
    .next(next);
}
