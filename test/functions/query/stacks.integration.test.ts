import { formatEvents } from '../../../functions/protocol/event';
import { modified, putDrift } from '../../support/drift';
import { runIdAt, stackRef, wholeRun } from '../../support/events';
import { useHistory } from '../../support/history';
import { stateKeys } from '../../support/keys';

const [HOME, DEV, PROD] = ['123456789012', '111111111111', '222222222222'];
const history = useHistory({
  environments: [`aws://${PROD}/us-east-1`, `aws://${DEV}/us-east-1`, `aws://${HOME}/eu-west-1`],
});
const get = async (path: string) => (await history.get(`/v1/${path}`)).body;
const bucketOf = (account: string) => history.environments.connect(`aws://${account}/us-east-1`).backend.state;

async function everyStack(limit: number) {
  const stacks = [];
  for (let cursor = ''; cursor !== undefined; ) {
    const page = await get(`stacks?limit=${limit}${cursor && `&cursor=${cursor}`}`);
    stacks.push(...page.stacks);
    cursor = page.nextCursor;
  }
  return stacks;
}

describe('status and drift', () => {
  beforeAll(async () => {
    const { bucket } = history;
    const names = ['Calm', 'Clean', 'Drifted', 'Drifted~Child', 'Failed', 'Half', 'Half~Child', 'Locked', 'Torn'];
    for (const name of names) await history.putState(stackRef(name));
    await putDrift(bucket, stackRef('Clean'), { inSync: 2 });
    const drifted = [modified('Jobs'), modified('Inner', { stackName: 'Drifted~Child' })];
    await putDrift(bucket, stackRef('Drifted'), { drifted }, ['Drifted~Child']);
    await putDrift(bucket, stackRef('Half'), { drifted });
    await bucket.put(stateKeys.journal(stackRef('Half')), '{}');
    await bucket.put(stateKeys.drift(stackRef('Torn')), '{');
    await bucket.put(
      stateKeys.lock(stackRef('Locked')),
      JSON.stringify({ owner: 'cdkd', expiresAt: Date.now() + 1e6 }),
    );
    await history.putRun(stackRef('Failed'), runIdAt(0), wholeRun('FAILED'));
    await history.putRun(stackRef('Gone'), runIdAt(0), wholeRun('SUCCEEDED', 'destroy'));
  });

  test.each([100, 1])('each stack has its status, and a nested one that of its root, in pages of %i', async (limit) => {
    expect(Object.fromEntries((await everyStack(limit)).map(({ stackName, status }) => [stackName, status]))).toEqual({
      Calm: 'healthy',
      Clean: 'healthy',
      Drifted: 'drifted',
      'Drifted~Child': 'drifted',
      Failed: 'failed',
      Gone: 'destroyed',
      Half: 'needs-rollback',
      'Half~Child': 'needs-rollback',
      Locked: 'running',
      Torn: 'healthy',
    });
  });

  test('a stack that was never checked is not shown as clean, and a damaged result is an error', async () => {
    expect(await get('stacks/Clean/drift')).toMatchObject({ status: 'IN_SYNC', inSync: 2, unchecked: [] });
    expect(await get('stacks/Calm/drift')).toMatchObject({ status: 'NOT_CHECKED', unchecked: [{}] });
    expect((await get('stacks/Torn/drift')).error.code).toBe('STATE_UNREADABLE');
    expect((await get('stacks/Gone/drift')).error.code).toBe('STACK_NOT_FOUND');
  });

  test("a change of a nested stack's state outdates the root's result", async () => {
    expect((await get('stacks/Drifted~Child/drift')).drifted).toMatchObject([{ logicalId: 'Inner' }]);
    await history.putState(stackRef('Drifted~Child'), { lastModified: 1 });
    expect(await get('stacks/Drifted/drift')).toMatchObject({ status: 'NOT_CHECKED', outdated: true, drifted: [] });
    const listed = (await everyStack(100)).find(({ stackName }) => stackName === 'Drifted');
    expect([listed.status, listed.drift]).toEqual(['healthy', undefined]);
  });

  test('a result that is too large for a reply is cut, and says so', async () => {
    const differences = [{ path: 'Policy', expected: 'a'.repeat(2_000), actual: 'b'.repeat(2_000) }];
    const drifted = Array.from({ length: 1_000 }, (_, index) => modified(`Queue${index}`, { differences }));
    await putDrift(history.bucket, stackRef('Calm'), { drifted });
    const reply = await get('stacks/Calm/drift');
    expect(reply).toMatchObject({ status: 'DRIFTED', truncated: true });
    expect(reply.drifted.length).toBeGreaterThan(300);
  });
});

describe('several accounts', () => {
  const RUNS = { [HOME]: runIdAt(1), [DEV]: runIdAt(2), [PROD]: runIdAt(3) };

  async function put(account: string, stackName: string, region = 'us-east-1') {
    const [bucket, stack] = [bucketOf(account), stackRef(stackName, region)];
    await bucket.put(bucket.keys.state(stack), JSON.stringify({ resources: {}, outputs: { account } }));
    await bucket.put(bucket.keys.runFile(stack, RUNS[account]), formatEvents(wholeRun()));
  }

  beforeAll(async () => {
    for (const account of [HOME, DEV, PROD]) await put(account, 'Shop');
    for (const account of [DEV, PROD]) await put(account, 'Staged');
    await put(PROD, 'Billing');
    await put(HOME, 'Certificate', 'eu-west-1');
    await putDrift(bucketOf(PROD), stackRef('Shop'), { drifted: [modified('Jobs')] });
  });

  test.each([100, 2])('the list has each stack once, with its environment, in pages of %i', async (limit) => {
    const stacks = (await everyStack(limit)).filter(({ stackName }) => /^(Shop|Staged|Billing|Cert)/.test(stackName));
    expect(
      stacks.map(({ stackName, account, environment, status }) => [stackName, account, environment, status]),
    ).toEqual([
      ['Certificate', HOME, `aws://${HOME}/eu-west-1`, 'healthy'],
      ['Shop', HOME, undefined, 'healthy'],
      ['Shop', DEV, `aws://${DEV}/us-east-1`, 'healthy'],
      ['Staged', DEV, `aws://${DEV}/us-east-1`, 'healthy'],
      ['Billing', PROD, `aws://${PROD}/us-east-1`, 'healthy'],
      ['Shop', PROD, `aws://${PROD}/us-east-1`, 'drifted'],
      ['Staged', PROD, `aws://${PROD}/us-east-1`, 'healthy'],
    ]);
  });

  test.each([HOME, DEV, PROD])('every route gives the stack of the account %s', async (account) => {
    const paths = ['', '/runs', '/runs/latest', '/releases', '/drift'];
    const replies = await Promise.all(paths.map((path) => get(`stacks/Shop${path}?account=${account}`)));
    expect(replies).toMatchObject([
      { account, outputs: { account } },
      { account, runs: [{ runId: RUNS[account] }] },
      { account, run: { runId: RUNS[account] } },
      { account },
      { account, status: account === PROD ? 'DRIFTED' : 'NOT_CHECKED' },
    ]);
  });

  test.each([
    ['Shop', { account: HOME }],
    ['Shop?region=us-east-1', { account: HOME }],
    ['Billing', { account: PROD }],
    ['Staged', { error: { code: 'INVALID_INPUT', message: expect.stringContaining(`${DEV} and ${PROD}`) } }],
    [`Billing?account=${DEV}`, { error: { code: 'STACK_NOT_FOUND' } }],
    ['Billing?region=eu-west-1', { error: { message: expect.stringContaining('is in us-east-1, not in eu-west-1') } }],
    ['Shop?account=333333333333', { error: { code: 'STACK_NOT_FOUND' } }],
    ['Shop?account=prod', { error: { code: 'INVALID_INPUT' } }],
  ])('%s gives %j', async (path, reply) => {
    expect(await get(`stacks/${path}`)).toMatchObject(reply);
  });
});
