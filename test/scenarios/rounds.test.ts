import { DescribeTableCommand, DynamoDBClient, ListTablesCommand } from '@aws-sdk/client-dynamodb';
import { ListQueuesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { useCloud } from '../support/cloud';
import { getAtt, parameter, queue, ref, resource, stacksIn, table } from '../support/stacks';
import { wide } from '../support/workloads';

const local = useCloud({
  settleMs: { 'AWS::DynamoDB::Table': 4_000 },
  plane: { sliceSeconds: 10 },
  editTemplate({ Resources }) {
    for (const { Properties } of Object.values(Resources)) {
      const variables = Properties?.Environment?.Variables;
      if (variables?.CDKPLANE_HISTORY_BUDGET) variables.CDKPLANE_HISTORY_BUDGET = '150';
    }
  },
});
const { client } = local;
const { deploy, deployed, rows, state, events } = stacksIn(local);
afterEach(() => local.cloud.faults.clear());

test('a chain finishes while a resource that it does not depend on takes many rounds', async () => {
  const chain = { A: queue(), B: parameter(ref('A')), C: parameter(ref('B')), D: parameter(ref('C')) };
  const { outputs } = await deployed(
    'Slow',
    { Table: table(), After: parameter(getAtt('Table')), ...chain },
    {},
    { Outputs: { Table: { Value: ref('Table') } } },
  );
  const order = (await rows('Slow'))
    .filter((row) => row.startsWith('RESOURCE_SUCCEEDED'))
    .map((row) => row.split(' ')[1]);
  expect(order).toEqual(['A', 'B', 'C', 'D', 'Table', 'After']);
  expect(local.cloud.calls()['dynamodb:DescribeTable'].count).toBeGreaterThan(1);
  expect(
    (await client(DynamoDBClient).send(new DescribeTableCommand({ TableName: outputs.Table }))).Table?.TableStatus,
  ).toBe('ACTIVE');
  const started = (await events('Slow')).find(
    ({ eventType, logicalId }) => eventType === 'RESOURCE_STARTED' && logicalId === 'After',
  );
  expect(started.after).toEqual({ stackName: 'Slow', logicalId: 'Table' });
});

test('a run that fills its history goes on in another execution, as the same run', async () => {
  const chain = Object.fromEntries(
    Array.from({ length: 18 }, (_, index) => [`P${index}`, parameter(index === 0 ? 'x' : ref(`P${index - 1}`))]),
  );
  const { executionArn, output } = await deploy('Long', chain);
  const children = local.cloud.executions('run').filter(({ parent }) => parent?.arn === executionArn);
  expect(children.length).toBeGreaterThan(1);
  for (const { history } of children) expect(history.length).toBeLessThan(150 + 30);
  // Each child adds a task and a choice to the history of the execution that began the run.
  expect(local.cloud.execution(executionArn).history.length).toBeLessThan(150 + 30 + 8 * children.length);
  expect((await rows('Long', output.runId)).filter((row) => row.startsWith('RESOURCE_SUCCEEDED'))).toHaveLength(18);
});

test('a failure waits for its siblings, which are recorded and then rolled back', async () => {
  const Bad = resource('Lambda::Permission', {
    Action: 'lambda:InvokeFunction',
    FunctionName: 'none',
    Principal: 'sns.amazonaws.com',
  });
  expect(await deploy('Siblings', { Table: table(), Bad, Never: parameter(ref('Table')) })).toMatchObject({
    error: 'RESOURCE_FAILED',
  });
  const told = await rows('Siblings');
  expect(
    told.slice(told.indexOf('RESOURCE_FAILED Bad CREATE')).filter((row) => !row.startsWith('RESOURCE_STARTED')),
  ).toEqual([
    'RESOURCE_FAILED Bad CREATE',
    'RESOURCE_SUCCEEDED Table CREATE',
    'ROLLBACK_STARTED',
    'ROLLBACK_RESOURCE_SUCCEEDED Table CREATE',
    'ROLLBACK_FINISHED',
    'RUN_FINISHED',
  ]);
  expect((await client(DynamoDBClient).send(new ListTablesCommand({}))).TableNames?.join()).not.toContain('Siblings');
});

test('a resource that passes its deadline fails, and what it left is cleaned up', async () => {
  const { error, cause } = await deploy('Late', { Table: table() }, { resourceTimeoutSeconds: 1 });
  expect({ error, cause }).toEqual({
    error: 'RESOURCE_FAILED',
    cause: expect.stringMatching(/Table.*within 1 s.*resourceTimeoutSeconds/),
  });
  expect((await client(DynamoDBClient).send(new ListTablesCommand({}))).TableNames?.join()).not.toContain('Late');
  expect((await state('Late')).pendingDeletes).toBeUndefined();
});

test('with a fifth of all calls throttled, 48 resources deploy, each of them once', async () => {
  const throttling = local.cloud.faults.throttleFraction(0.2, 7);
  const { counts } = await deployed('Throttled', wide(8));
  expect(counts).toEqual({ created: 48, updated: 0, deleted: 0 });
  expect(throttling.hits.length).toBeGreaterThan(48);
  expect(
    (await client(SQSClient).send(new ListQueuesCommand({ QueueNamePrefix: 'Throttled' }))).QueueUrls,
  ).toHaveLength(8);
  expect(
    (await client(DynamoDBClient).send(new ListTablesCommand({}))).TableNames?.filter((name) =>
      name.startsWith('Throttled'),
    ),
  ).toHaveLength(8);
});
