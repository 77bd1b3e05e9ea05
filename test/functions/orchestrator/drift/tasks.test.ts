import timers from 'node:timers/promises';
import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { LambdaClient } from '@aws-sdk/client-lambda';
import { mockClient } from 'aws-sdk-client-mock';
import { runDriftTask } from '../../../../functions/orchestrator/drift/tasks';
import { Account } from '../../gc/support/account';

mockClient(EventBridgeClient).resolves({});

const IN_SYNC = { status: 'IN_SYNC', differences: [], skipped: [], properties: {} };
const executionArn = 'arn:aws:states:us-east-1:123456789012:execution:cdkplane-drift:1';

let account: Account;
let reads: { logicalId: string; at: number }[];
let answer: (resource) => object;
let clock = Date.now();

beforeEach(() => {
  // The rates that an earlier test spent are long past.
  clock += 86_400_000;
  jest.spyOn(Date, 'now').mockImplementation(() => clock);
  // Waiting moves the clock, and takes no time.
  jest.spyOn(timers, 'setTimeout').mockImplementation(async (ms) => {
    clock += ms;
  });
  account = new Account();
  account.state.HeadObject = account.state.GetObject;
  [reads, answer] = [[], () => IN_SYNC];
});
afterEach(() => jest.restoreAllMocks());

const keyOf = (stackName: string, file = 'state.json') => `cdkd/${stackName}/us-east-1/${file}`;

function putStack(stackName: string, count: number, fields = {}) {
  const record = (id) => ({ resourceType: 'AWS::Logs::LogGroup', physicalId: id, properties: {}, ...fields });
  const ids = Array.from({ length: count }, (_, index) => `${stackName}${index}`);
  account.state.put(
    keyOf(stackName),
    JSON.stringify({ resources: Object.fromEntries(ids.map((id) => [id, record(id)])) }),
  );
}

/** Does what the state machine does. `between` runs after each check task, and ends the checks by returning false. */
async function detect(input = {}, between = (): unknown => true) {
  const { backend, target } = account.collector();
  backend.environments.home.target.client(LambdaClient).send = async ({ input: { Payload } }) => {
    const { resources } = JSON.parse(Payload);
    reads.push(...resources.map(({ logicalId }) => ({ logicalId, at: Date.now() })));
    return { Payload: { transformToString: () => JSON.stringify({ readings: resources.map(answer) }) } };
  };
  const context = { backend, target, settings: { readFunction: 'cdkplane-read' }, workMs: 10_000 };
  const { job, turns, failure } = await runDriftTask(context, { task: 'start', input, executionArn });
  if (failure) return { failure };
  let tasks = 0;
  for (let [turn] = turns; turn && (tasks === 0 || between() !== false); tasks++) {
    ({ turn } = await runDriftTask(context, { task: 'check', job, turn }));
  }
  const { output } = await runDriftTask(context, { task: 'report', job, turns });
  const whole = output.outputUrl ? await backend.work.getOwn(output.outputUrl.replace('s3://work/', '')) : output;
  return { ...whole, output, tasks };
}

test("a large stack and many small ones take several tasks, which read each resource once, within the service's rate", async () => {
  putStack('Large', 1_000);
  for (let index = 0; index < 50; index++) putStack(`Small${index}x`, 2);
  const { stacks, tasks } = await detect();
  expect(tasks).toBeGreaterThan(3);
  expect(stacks.map(({ status, inSync }) => [status, inSync])).toEqual([
    ['IN_SYNC', 1_000],
    ...Array(50).fill(['IN_SYNC', 2]),
  ]);
  expect([reads.length, new Set(reads.map(({ logicalId }) => logicalId)).size]).toEqual([1_100, 1_100]);
  // The clock can move between a batch's admission and its call, by one pause of each stack beside it.
  const busiest = Math.max(
    ...reads.map(({ at }) => reads.filter((read) => read.at >= at && read.at < at + 500).length),
  );
  expect(busiest).toBe(10);
  expect(reads.at(-1).at - reads[0].at).toBeGreaterThan(108_000);
});

test('a stack that changes between two tasks is unchecked, and nothing is stored', async () => {
  putStack('Large', 300);
  const { stacks } = await detect({}, () => putStack('Large', 301));
  expect(stacks).toMatchObject([{ status: 'NOT_CHECKED', inSync: 0 }]);
  expect(await account.collector().backend.state.get(keyOf('Large', 'drift.json'))).toBeUndefined();
});

test('what a failed task has left is unchecked', async () => {
  putStack('Large', 300);
  const { stacks } = await detect({}, () => false);
  expect(stacks).toMatchObject([
    { status: 'NOT_CHECKED', unchecked: [{ reason: expect.stringContaining('kept failing') }] },
  ]);
});

test('a read that stays throttled is tried five times, and is then unchecked', async () => {
  putStack('Shop', 2);
  answer = ({ logicalId }) =>
    logicalId === 'Shop0' ? { status: 'UNCHECKED', reason: 'Slow', temporary: true } : IN_SYNC;
  const { stacks } = await detect();
  expect(stacks).toMatchObject([
    { status: 'PARTLY_CHECKED', inSync: 1, unchecked: [{ logicalId: 'Shop0', reason: 'Slow' }] },
  ]);
  expect(reads).toHaveLength(6);
});

test('a resource whose update failed is not read', async () => {
  putStack('Shop', 1, { attemptedProperties: { RetentionInDays: 1 } });
  expect((await detect()).stacks).toMatchObject([{ status: 'PARTLY_CHECKED', inSync: 0 }]);
  expect(reads).toEqual([]);
});

test('long findings are cut, and an output that is too large is stored', async () => {
  putStack('Shop', 5);
  const differences = Array(60).fill({ path: 'Policy', expected: 'a', actual: 'b'.repeat(3_000) });
  answer = () => ({ ...IN_SYNC, status: 'MODIFIED', differences });
  const { output, stacks } = await detect();
  expect(Object.keys(output)).toEqual(['outputUrl']);
  const [{ truncated, differences: kept }] = stacks[0].drifted;
  expect([truncated, kept.length, kept[0].actual.length]).toEqual([true, 50, 2_001]);
});

test('a long text is cut so that its first change shows', async () => {
  putStack('Shop', 1);
  const same = Array.from({ length: 500 }, (_, index) => `line ${index}\n`).join('');
  const differences = [{ path: 'Definition', expected: `${same}old`, actual: `${same}new` }];
  answer = () => ({ ...IN_SYNC, status: 'MODIFIED', differences });
  const context = '…\nline 497\nline 498\nline 499\n';
  expect((await detect()).stacks[0].drifted).toMatchObject([
    { truncated: true, differences: [{ expected: `${context}old`, actual: `${context}new` }] },
  ]);
});

test('a check of all stacks deletes the result of one that another tool destroyed', async () => {
  account.state.put(keyOf('Gone', 'drift.json'), '{}');
  account.state.put(keyOf('Gone', 'deployments/index.json'), '{}');
  expect((await detect()).stacks).toEqual([]);
  expect(await account.collector().backend.state.get(keyOf('Gone', 'drift.json'))).toBeUndefined();
});

test.each([
  [{ stackname: 'Shop' }, 'INVALID_INPUT', /Did you mean/],
  [[], 'INVALID_INPUT', /JSON object/],
  [{ stackName: '../Shop' }, 'INVALID_INPUT', /must start with a letter/],
  [{ stackNames: 'Shop, Shopp' }, 'STACK_NOT_FOUND', /no stack Shopp .*Did you mean/],
  [{ environment: 'aws://210987654321/eu-west-1' }, 'WRONG_ENVIRONMENT', /install/],
])('%j is refused', async (input, code, message) => {
  putStack('Shop', 1);
  expect((await detect(input)).failure).toEqual({ code, message: expect.stringMatching(message) });
});
