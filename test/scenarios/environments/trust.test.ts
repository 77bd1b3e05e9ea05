import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { resolveAssetStorage } from '../../../functions/store/asset-storage';
import { listGcReports } from '../../../functions/store/gc-reports';
import { assemblyOf, zipped } from '../../functions/assembly/fixtures';
import { assetKey } from '../../functions/gc/support/account';
import { upload } from '../../support/assembly';
import { getAtt, inlineHandler, parameter, queue, resource, table, topic } from '../../support/stacks';
import { accountOf, DEV, EUROPE, PROD, useEnvironments } from './setup';

const { local, deployed, stateIn } = useEnvironments();
const prod = () => local.cloud.targetAccount(accountOf(PROD));
beforeEach(() => local.cloud.reset());

test('a role that cannot be assumed fails the execution while planning, even on a warm function', async () => {
  await deployed('Warm', { Queue: queue() }, { environment: PROD });
  await prod().removeTrust();
  const template = { Resources: { Queue: queue({ QueueName: 'early' }) } };
  const stacks = { First: { template }, Last: { template, environment: PROD, dependencies: ['First'] } };
  const assembly = await upload(local.backend, 'app.zip', await zipped(assemblyOf(stacks)));
  expect(await local.run('deploy', { assembly })).toMatchObject({
    error: 'TARGET_UNREACHABLE',
    cause: expect.stringMatching(
      /222222222222:role\/cdkplane-target .* trust arn:aws:iam::123456789012:role\/.*install --target/,
    ),
  });
  expect(await stateIn(undefined, 'First')).toBeUndefined();
  expect((await local.client(SQS).listQueues({ QueueNamePrefix: 'early' })).QueueUrls ?? []).toEqual([]);
});

const ANSWER = `const response = require('./cfn-response');
  exports.handler = (event, context) => response.send(event, context, response.SUCCESS, {}, 'id');`;
const LATER = {
  ...inlineHandler(ANSWER),
  Custom: resource('Custom::Thing', { ServiceToken: getAtt('Handler') }),
  Bucket: resource('S3::Bucket', { BucketName: 'trust-bucket' }),
  Table: table({ TableName: 'trust' }),
  Topic: topic(),
  Value: parameter('value'),
  Logs: resource('Logs::LogGroup', { LogGroupName: 'trust' }),
  ThroughCloudControl: resource('Athena::WorkGroup', { Name: 'trust' }),
};

test('losing the trust in the middle of a destroy drops no record', async () => {
  const First = queue({ QueueName: 'first' }, { DependsOn: Object.keys(LATER) });
  await deployed('Shop', { ...LATER, First }, { environment: PROD });
  const held = local.cloud.faults.hold({ operation: 'sqs:DeleteQueue' }, 'after');
  const destroying = local.run('destroy', { stackName: 'Shop', environment: PROD });
  await held.struck;
  await prod().removeTrust();
  await prod().revokeSessions();
  held.release();
  expect((await destroying).status).toBe('FAILED');

  const { resources, pendingDeletes = [] } = await stateIn(PROD, 'Shop');
  const recorded = [...Object.keys(resources), ...pendingDeletes.map(({ logicalId }) => logicalId)];
  expect(recorded).toEqual(expect.arrayContaining(Object.keys(LATER)));
  const live = async () => [
    (await local.client(DynamoDB, PROD).listTables({})).TableNames.length,
    (await local.client(CloudWatchLogs, PROD).describeLogGroups({ logGroupNamePrefix: 'trust' })).logGroups.length,
    (await local.client(S3, PROD).listBuckets({})).Buckets.filter(({ Name }) => Name === 'trust-bucket').length,
    local.cloud.cloudControlResources(PROD).filter(({ type }) => type === 'AWS::Athena::WorkGroup').length,
  ];
  expect(await live()).toEqual([1, 1, 1, 1]);

  await prod().restoreTrust();
  const { status, cause } = await local.run('destroy', { stackName: 'Shop', environment: PROD });
  expect({ status, cause }).toEqual({ status: 'SUCCEEDED' });
  expect([await live(), await stateIn(PROD, 'Shop')]).toEqual([[0, 0, 0, 0], undefined]);
});

test('gc keeps what any environment refers to, and deletes nothing in one that it cannot reach', async () => {
  const environments = [undefined, EUROPE, DEV, PROD];
  const buckets = await Promise.all(
    environments.map(async (uri) => {
      const { bucket } = await resolveAssetStorage(local.backend.environments.connect(uri).backend, {
        writeMarker: true,
      });
      for (const Key of ['own.txt', 'shared.txt', assetKey('dead')])
        await local.client(S3, uri).putObject({ Bucket: bucket, Key, Body: Key });
      return bucket;
    }),
  );
  const keys = () =>
    Promise.all(
      environments.map(async (uri, index) =>
        (await local.client(S3, uri).listObjectsV2({ Bucket: buckets[index] })).Contents?.map(({ Key }) =>
          Key.slice(-7),
        ),
      ),
    );
  await deployed(
    'User',
    { Own: parameter(`s3://${buckets[2]}/own.txt`), Shared: parameter(`s3://${buckets[1]}/shared.txt`) },
    { environment: DEV },
  );
  const before = await keys();
  await prod().removeTrust();

  expect(await local.run('gc', { olderThan: '0s', keepReleases: 0 })).toMatchObject({
    error: 'TARGET_UNREACHABLE',
    cause: expect.stringMatching(/1 of 4 environments.*\n.*222222222222.*Nothing was deleted/),
  });
  expect(await keys()).toEqual([undefined, ['red.txt'], ['own.txt'], before[3]]);
  const { reports } = await listGcReports(local.backend.state, { limit: 10 });
  expect(reports.map(({ environment, result }) => [environment, result]).reverse()).toEqual(
    environments.map((uri) => [uri, uri === PROD ? 'FAILED' : 'SUCCEEDED']),
  );

  await prod().restoreTrust();
  const { output } = await local.run('gc', { olderThan: '0s', keepReleases: 0, dryRun: true });
  const { reportId, environment, objects } = output.otherEnvironments.at(-1);
  expect([environment, objects.count]).toEqual([PROD, 3]);
  expect((await local.run('gc', { reportId })).output).toMatchObject({ environment: PROD, objects: { count: 3 } });
  expect((await keys())[3]).toBeUndefined();
});
