import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { RetentionDays } from 'aws-cdk-lib/aws-logs';
import { ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import { GarbageCollector } from '../../infra/parts/gc';
import { Storage } from '../../infra/storage';

function synthesize(props) {
  const stack = new Stack(new App(), 'Plane', { env: { account: '123456789012', region: 'us-east-1' } });
  const names = { stateBucketName: 'state', workBucketName: 'work', assetBucketName: 'assets' };
  const storage = new Storage(stack, 'Storage', 'cdkplane', names);
  new GarbageCollector(stack, 'Gc', { prefix: 'cdkplane', storage, logRetention: RetentionDays.ONE_DAY }, props);
  return Template.fromStack(stack);
}

const defaults = synthesize({});

test('the schedule is daily, and its time, age and dry run are properties', () => {
  defaults.hasResourceProperties('AWS::Scheduler::Schedule', { ScheduleExpression: 'cron(0 3 * * ? *)' });
  const schedule = ScheduleExpression.cron({ minute: '0', hour: '5' });
  synthesize({ schedule, olderThan: '7d', dryRun: true }).hasResourceProperties('AWS::Scheduler::Schedule', {
    ScheduleExpression: 'cron(0 5 * * ? *)',
    Target: { Input: '{"olderThan":"7d","dryRun":true}' },
  });
  synthesize({ schedule: false }).resourceCountIs('AWS::Scheduler::Schedule', 0);
});

test('the number of releases is a setting of the function, so it holds for every execution', () => {
  const keeping = (count) => ({ Environment: { Variables: { CDKPLANE_KEEP_RELEASES: count } } });
  defaults.hasResourceProperties('AWS::Lambda::Function', keeping('10'));
  synthesize({ keepReleases: 0, schedule: false }).hasResourceProperties('AWS::Lambda::Function', keeping('0'));
  expect(() => synthesize({ keepReleases: -1 })).toThrow('"keepReleases": expected a whole number');
});

test('a bad age fails the synthesis', () => {
  expect(() => synthesize({ olderThan: '30 days' })).toThrow('"olderThan": expected a number');
});

test('gc can delete only assets, placeholders and its own files, and write only its own', () => {
  const keysFor = (action) =>
    Object.values(defaults.findResources('AWS::IAM::Policy'))
      .flatMap(({ Properties }) => Properties.PolicyDocument.Statement)
      .filter(({ Action }) => [Action].flat().some((name) => name.startsWith(action) || name.includes('*')))
      .flatMap(({ Resource }) => [Resource].flat())
      .map((arn) => /:s3:::([^"]+)/.exec(JSON.stringify(arn))[1]);
  expect(keysFor('s3:Delete')).toEqual([
    'state/custom-resource-responses/cdkd-*',
    'state/cdkplane/pins/*',
    'state/cdkplane/announcements/*',
    'state/cdkplane/gc/details/*',
    'assets/*',
    'cdkd-assets-123456789012-us-east-1/*',
  ]);
  expect(keysFor('s3:Put')).toEqual(['state/cdkplane/announcements/*', 'state/cdkplane/gc/*', 'work/gc/*']);
});

test('a failed execution raises an alarm', () => {
  defaults.hasResourceProperties('AWS::CloudWatch::Alarm', { MetricName: 'ExecutionsFailed', Threshold: 1 });
});
