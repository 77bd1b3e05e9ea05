import { ListBucketsCommand, S3Client } from '@aws-sdk/client-s3';
import { ListQueuesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { collect } from '../../functions/core/collect';
import { useCloud } from '../support/cloud';
import { failing, parameter, queue, resource, stacksIn } from '../support/stacks';

const local = useCloud();
const { client, run } = local;
const { deploy, deployed, events, rows, runIds, state, index, editState } = stacksIn(local);
afterEach(() => local.cloud.faults.clear());

const DENIED = { code: 'AccessDenied', message: 'Access Denied', status: 403 };
const ISO = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
const destroy = (stackName: string, options = {}) => run('destroy', { stackName, ...options });
const ofType = async (stackName: string, type: string) =>
  (await events(stackName)).filter(({ eventType }) => eventType === type);
const versionsOf = async (stackName: string) =>
  (await collect(local.backend.state.versions(`cdkd/${stackName}/us-east-1/deployments/`))).map(({ key }) => key);

test('each event has its documented fields, and none has a property', async () => {
  const { runId } = await deployed('Fields', { P: parameter('a-property-value', { Name: '/fields' }) });
  const subject = {
    timestamp: ISO,
    stackName: 'Fields',
    operation: 'CREATE',
    logicalId: 'P',
    resourceType: 'AWS::SSM::Parameter',
    provisionedBy: 'sdk',
  };
  const all = await events('Fields', runId);
  expect(all).toMatchObject([
    {
      timestamp: ISO,
      eventType: 'RUN_STARTED',
      stackName: 'Fields',
      command: 'deploy',
      region: 'us-east-1',
      cdkdVersion: expect.any(String),
    },
    { eventType: 'RESOURCE_STARTED', ...subject },
    { eventType: 'RESOURCE_SUCCEEDED', ...subject, physicalId: '/fields', durationMs: expect.any(Number) },
    {
      timestamp: ISO,
      eventType: 'RUN_FINISHED',
      stackName: 'Fields',
      result: 'SUCCEEDED',
      durationMs: expect.any(Number),
    },
  ]);
  expect(all.at(-1).counts).toEqual({ created: 1, updated: 0, deleted: 0 });
  expect(JSON.stringify(all)).not.toContain('a-property-value');
  expect(runId.slice(0, 19)).toBe(all[0].timestamp.replace(/[-:.]/g, ''));
  expect(await index('Fields')).toMatchObject({
    indexVersion: 1,
    runs: [
      {
        runId,
        command: 'deploy',
        startedAt: all[0].timestamp,
        finishedAt: all[3].timestamp,
        result: 'SUCCEEDED',
        eventCount: 4,
      },
    ],
  });
});

test('no part, and no version of one, outlives its run', async () => {
  await deployed('Parts', { Queue: queue() });
  expect(
    local.cloud.callLog.some(
      ({ operation, resource: key }) => operation === 's3:PutObject' && /Parts.*\.parts\//.test(key),
    ),
  ).toBe(true);
  await local.cloud.idle();
  expect((await versionsOf('Parts')).filter((key) => key.includes('.parts'))).toEqual([]);
});

test('a failure carries the code and request id of the AWS error behind it, and is counted', async () => {
  await deploy('Failure', { Bad: failing() });
  const error = {
    name: expect.any(String),
    awsErrorCode: 'NotFoundException',
    requestId: expect.stringMatching(/\w{8}/),
  };
  expect(await ofType('Failure', 'RESOURCE_FAILED')).toMatchObject([{ error, durationMs: expect.any(Number) }]);
  expect(await ofType('Failure', 'RUN_FINISHED')).toMatchObject([{ result: 'FAILED', counts: { failed: 1 }, error }]);
});

test('a refusal while planning is in the history, and a dry run records nothing', async () => {
  await deployed('Refused', { Queue: queue() });
  await deploy('Refused', { Queue: queue({ DelaySeconds: 2 }) }, { dryRun: true });
  expect(await runIds('Refused')).toHaveLength(1);
  await deploy('Refused', { Queue: queue({ Nonsense: 1 }) });
  expect(await ofType('Refused', 'RUN_FINISHED')).toMatchObject([
    { result: 'FAILED', error: { name: 'INVALID_TEMPLATE' } },
  ]);
});

test('the index holds the newest 20 runs, newest first, and older run files stay', async () => {
  for (let count = 0; count < 22; count++) await deployed('Many', { Queue: queue() });
  const ids = await runIds('Many');
  expect(ids).toHaveLength(22);
  expect((await index('Many')).runs.map(({ runId }) => runId)).toEqual(ids.slice(2).reverse());
});

test('when events cannot be written, the run warns once and succeeds', async () => {
  local.cloud.faults.fail({ operation: 's3:PutObject', text: 'Mute/us-east-1/deployments/' }, DENIED);
  const { counts } = await deployed('Mute', { A: queue(), B: queue({}, { DependsOn: 'A' }) });
  expect(counts.created).toBe(2);
  expect(local.cloud.logs().match(/Events could not be recorded/g)).toHaveLength(1);
});

test('a write of the run file that hangs does not hold the run up', async () => {
  const hung = local.cloud.faults.hold({
    operation: 's3:PutObject',
    text: /Hung.*\.jsonl/,
    caller: 'plan',
    where: ({ resource: key }) => key.includes('/deployments/'),
  });
  await deployed('Hung', { Queue: queue() });
  expect(hung.hits).toHaveLength(1);
  expect((await rows('Hung')).at(-1)).toBe('RUN_FINISHED');
});

test('a retained resource is recorded as retained, and is not counted as deleted', async () => {
  await deployed('Retain', { Kept: queue({}, { DeletionPolicy: 'Retain' }) });
  expect((await destroy('Retain')).output.counts.deleted).toBe(0);
  expect(await rows('Retain')).toEqual(['RUN_STARTED', 'RESOURCE_RETAINED Kept DELETE', 'RUN_FINISHED']);
  expect((await client(SQSClient).send(new ListQueuesCommand({ QueueNamePrefix: 'Retain' }))).QueueUrls).toHaveLength(
    1,
  );
});

describe('a resource that was not deleted', () => {
  const MALFORMED = { physicalId: 'no-separator', resourceType: 'AWS::Glue::Table', properties: {} };
  const LACKING = { physicalId: 'Statement', resourceType: 'AWS::Lambda::Permission', properties: {} };
  async function stackWith(stackName: string, Odd: object) {
    await deployed(stackName, { Queue: queue() });
    await editState(stackName, ({ resources }) => Object.assign(resources, { Odd }));
  }

  test.each([
    ['a malformed physical id', 'Malformed', MALFORMED, 'glue:'],
    ['a record that lacks what the delete needs', 'Lacking', LACKING, 'lambda:RemovePermission'],
  ])(
    'is skipped for %s, with a reason, no error and no call, and the run is recorded FAILED',
    async (_, stackName, record, operation) => {
      await stackWith(stackName, record);
      expect(await destroy(stackName)).toMatchObject({
        error: 'RESOURCES_SKIPPED',
        cause: expect.stringContaining('Odd'),
      });
      const [skip] = await ofType(stackName, 'RESOURCE_SKIPPED');
      expect(skip).toMatchObject({
        logicalId: 'Odd',
        operation: 'DELETE',
        physicalId: record.physicalId,
        reason: expect.stringContaining('no delete issued'),
      });
      expect(skip.error).toBeUndefined();
      expect(await ofType(stackName, 'RUN_FINISHED')).toMatchObject([
        { result: 'FAILED', counts: { deleted: 1, skipped: 1 } },
      ]);
      expect(local.cloud.callLog.filter((call) => call.operation.startsWith(operation))).toEqual([]);
      expect(Object.keys((await state(stackName)).resources)).toEqual(['Odd']);
    },
  );

  test('is skipped by a deploy that removes it too, and allowUnaddressed changes only how the execution ends', async () => {
    await stackWith('Allowed', LACKING);
    const { status, output } = await deploy('Allowed', { Queue: queue() }, { allowUnaddressed: true });
    expect({ status, ...output }).toMatchObject({ status: 'SUCCEEDED', result: 'FAILED', counts: { skipped: 1 } });
    expect((await index('Allowed')).runs[0].result).toBe('FAILED');
  });

  test('is skipped beside the success of its replacement', async () => {
    await deployed('Replaced', { Queue: queue() });
    const old = (await state('Replaced')).resources.Queue.physicalId;
    local.cloud.faults.fail({ operation: 'sqs:DeleteQueue' }, DENIED);
    expect(await deploy('Replaced', { Queue: queue({ FifoQueue: true }) })).toMatchObject({
      error: 'RESOURCES_SKIPPED',
    });
    expect(await ofType('Replaced', 'RESOURCE_SUCCEEDED')).toMatchObject([
      { logicalId: 'Queue', physicalId: expect.stringMatching(/\.fifo$/) },
    ]);
    expect(await ofType('Replaced', 'RESOURCE_SKIPPED')).toMatchObject([{ logicalId: 'Queue', physicalId: old }]);
  });

  test('stops purgeEvents from deleting the history', async () => {
    await stackWith('Unpurged', LACKING);
    await destroy('Unpurged', { purgeEvents: true, allowUnaddressed: true });
    expect(await runIds('Unpurged')).toHaveLength(2);
  });
});

test('history survives a destroy, unless purgeEvents removes it with all its versions', async () => {
  await deployed('Purged', { Queue: queue() });
  await destroy('Purged');
  expect(await runIds('Purged')).toHaveLength(2);
  await deployed('Purged', { Queue: queue() });
  expect(await destroy('Purged', { purgeEvents: true })).toMatchObject({ status: 'SUCCEEDED' });
  expect(await versionsOf('Purged')).toEqual([]);
});

describe('a delete whose guard cannot answer', () => {
  const bucket = (properties = {}) => resource('S3::Bucket', properties);
  const blindGuard = () => local.cloud.faults.fail({ operation: 's3:GetBucketLocation' }, DENIED);
  const bucketsOf = async (prefix: string) =>
    (await client(S3Client).send(new ListBucketsCommand({}))).Buckets?.filter(({ Name }) => Name?.startsWith(prefix));

  test('goes ahead, and is recorded beside its outcome without changing the counts or the result', async () => {
    await deployed('Guard', { Bucket: bucket() });
    blindGuard();
    expect((await destroy('Guard')).output).toMatchObject({
      result: 'SUCCEEDED',
      counts: { deleted: 1 },
      unverified: ['Bucket'],
    });
    expect((await rows('Guard')).slice(2, 4)).toEqual([
      'RESOURCE_GUARD_INDETERMINATE Bucket DELETE',
      'RESOURCE_SUCCEEDED Bucket DELETE',
    ]);
    expect(await ofType('Guard', 'RESOURCE_GUARD_INDETERMINATE')).toMatchObject([
      {
        guard: expect.stringContaining('delete-region-identity'),
        reason: expect.stringContaining('s3:GetBucketLocation'),
      },
    ]);
    expect(await bucketsOf('guard')).toEqual([]);
  });

  test('is recorded as a DELETE inside a recreate, and a deploy adds no count for it', async () => {
    await deployed('Inside', { Bucket: bucket() });
    blindGuard();
    const output = await deployed(
      'Inside',
      { Bucket: bucket() },
      { recreateViaCcApi: 'Bucket', yes: true, forceStatefulRecreation: true },
    );
    expect(output.unverified).toBeUndefined();
    expect((await rows('Inside')).slice(1, -1)).toEqual([
      'RESOURCE_STARTED Bucket UPDATE',
      'RESOURCE_GUARD_INDETERMINATE Bucket DELETE',
      'RESOURCE_SUCCEEDED Bucket UPDATE',
    ]);
  });

  test('is recorded by a rollback beside its own row', async () => {
    blindGuard();
    await deploy('Undone', { Bucket: bucket(), Bad: failing('Bucket') });
    expect((await rows('Undone')).slice(-4, -2)).toEqual([
      'RESOURCE_GUARD_INDETERMINATE Bucket DELETE',
      'ROLLBACK_RESOURCE_SUCCEEDED Bucket CREATE',
    ]);
  });

  test('has no guard event when the delete itself fails', async () => {
    await deployed('Thrown', { Bucket: bucket() });
    blindGuard();
    local.cloud.faults.fail({ operation: 's3:DeleteBucket' }, DENIED);
    await destroy('Thrown');
    expect(await rows('Thrown')).toEqual([
      'RUN_STARTED',
      'RESOURCE_STARTED Bucket DELETE',
      'RESOURCE_FAILED Bucket DELETE',
      'RUN_FINISHED',
    ]);
  });
});
