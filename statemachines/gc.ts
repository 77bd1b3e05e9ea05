import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import type { GcTask } from '../functions/protocol/gc';
import { failInternally, failWith, idempotentTask } from './tasks';

/** This leaves room for deploys in a new account, where Lambda may allow only ten concurrent invocations. */
const TASKS_AT_ONCE = 8;

const refused = sfn.Condition.isPresent('$.failure');
const goesOn = sfn.Condition.isPresent('$.next');
const locked = sfn.Condition.isPresent('$.waitSeconds');

/** In each environment gc prepares, scans, sweeps, deletes and reports. A failure skips ahead to the report. */
export function gcDefinition(scope: Construct, gc: LambdaFunction): sfn.IChainable {
  const task = (id: string, name: GcTask): sfn.TaskStateBase =>
    idempotentTask(scope, id, gc, { task: name, 'state.$': '$' });
  const pause = (id: string): sfn.Wait => new sfn.Wait(scope, id, { time: sfn.WaitTime.secondsPath('$.waitSeconds') });
  const broken = failInternally(scope, 'Broken');
  const failed = failWith(scope, 'Failed', '$.failure');
  const report = task('Report', 'report').addCatch(broken);
  const toReport = [report, { resultPath: '$.caught' }] as const;

  const fanOut = (id: string, list: string, item: string): sfn.Map =>
    new sfn.Map(scope, id, {
      itemsPath: `$.${list}`,
      itemSelector: { 'job.$': '$.job', [`${item}.$`]: '$$.Map.Item.Value' },
      resultPath: sfn.JsonPath.DISCARD,
      maxConcurrency: TASKS_AT_ONCE,
    }).addCatch(...toReport);

  const scan = fanOut('Scan state', 'shards', 'shard').itemProcessor(
    task('Scan a shard', 'scan').next(
      new sfn.Choice(scope, 'Shard read?')
        .when(refused, failWith(scope, 'Shard failed', '$.failure'))
        .otherwise(new sfn.Pass(scope, 'Shard done')),
    ),
  );

  const sweepPage = task('Judge a page', 'sweep');
  const sweep = fanOut('Find garbage', 'parts', 'part').itemProcessor(
    sweepPage.next(
      new sfn.Choice(scope, 'More pages?')
        .when(refused, failWith(scope, 'Page failed', '$.failure'))
        .when(sfn.Condition.isPresent('$.part'), sweepPage)
        .otherwise(new sfn.Pass(scope, 'Range done')),
    ),
  );

  const remove = task('Announce, check again, delete', 'delete').addCatch(...toReport);
  remove.next(
    new sfn.Choice(scope, 'More to delete?')
      .when(refused, report)
      .when(locked, pause('Wait to delete').next(remove))
      .when(sfn.Condition.booleanEquals('$.more', true), remove)
      .otherwise(report),
  );
  const unlessDryRun = new sfn.Choice(scope, 'Dry run?')
    .when(sfn.Condition.booleanEquals('$.job.dryRun', true), report)
    .otherwise(remove);

  const prepare = task('Prepare', 'prepare').addCatch(...toReport);
  prepare.next(
    new sfn.Choice(scope, 'Prepared?')
      .when(refused, report)
      .when(locked, pause('Wait to scan').next(prepare))
      .otherwise(scan.next(sweep).next(unlessDryRun)),
  );

  report.next(
    new sfn.Choice(scope, 'Succeeded?')
      .when(refused, failed)
      .when(goesOn, new sfn.Pass(scope, 'Next environment', { outputPath: '$.next' }).next(prepare))
      .otherwise(new sfn.Succeed(scope, 'Succeeded', { outputPath: '$.output' })),
  );
  return task('Check the input', 'start')
    .addCatch(broken)
    .next(new sfn.Choice(scope, 'Accepted?').when(refused, failed).otherwise(prepare));
}
