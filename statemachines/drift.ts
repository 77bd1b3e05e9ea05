import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import { failAsTooLarge, failInternally, failWith, idempotentTask, TOO_LARGE } from './tasks';

/** With the Read invocations of each, this makes eight, and a new account may have only ten at once. */
const ACCOUNTS_AT_ONCE = 2;

/** Defines `drift`. Each iteration of its Map checks one account's stacks, in as many tasks as that takes. */
export function driftDefinition(scope: Construct, drift: LambdaFunction): sfn.IChainable {
  const broken = failInternally(scope, 'Broken');
  const done = new sfn.Pass(scope, 'Account done', { result: sfn.Result.fromObject({}) });
  // The report lists as unchecked whatever a failed task has left, and the other accounts go on.
  const check = idempotentTask(scope, 'Check stacks', drift, { task: 'check', 'job.$': '$.job', 'turn.$': '$.turn' });
  check
    .addCatch(done)
    .next(new sfn.Choice(scope, 'More to check?').when(sfn.Condition.isPresent('$.turn'), check).otherwise(done));
  const accounts = new sfn.Map(scope, 'Check each account', {
    itemsPath: '$.turns',
    itemSelector: { 'job.$': '$.job', 'turn.$': '$$.Map.Item.Value' },
    resultPath: sfn.JsonPath.DISCARD,
    maxConcurrency: ACCOUNTS_AT_ONCE,
  }).itemProcessor(check);
  const report = idempotentTask(scope, 'Report', drift, { task: 'report', 'job.$': '$.job', 'turns.$': '$.turns' })
    .addCatch(broken)
    .next(new sfn.Succeed(scope, 'Succeeded', { outputPath: '$.output' }));

  const input = { task: 'start', 'input.$': '$', 'executionArn.$': '$$.Execution.Id' };
  return idempotentTask(scope, 'Select stacks', drift, input)
    .addCatch(failAsTooLarge(scope), TOO_LARGE)
    .addCatch(broken)
    .next(
      new sfn.Choice(scope, 'Accepted?')
        .when(sfn.Condition.isPresent('$.failure'), failWith(scope, 'Failed', '$.failure'))
        .otherwise(accounts.next(report)),
    );
}
