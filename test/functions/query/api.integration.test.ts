import Ajv from 'ajv/dist/2020';
import { handler } from '../../../functions/handlers/query';
import { encryptedToken } from '../../../functions/secrets/tokens';
import { writeGcReport } from '../../../functions/store/gc-reports';
import { planFormat, planKeys } from '../../../functions/store/plans';
import { at, event, resourceEvent, runIdAt, stackRef, started, wholeRun } from '../../support/events';
import { gcReport } from '../../support/gc-report';
import { useHistory } from '../../support/history';
import { stateKeys } from '../../support/keys';
import { planOf, RISKY } from '../../support/plan-views';

const history = useHistory();
const { get } = history;
const SECRET = 'hunter2-in-a-property';
const BUSY_RUNS = 45;
const shop = stackRef('Shop');
const record = {
  physicalId: 'id',
  resourceType: 'AWS::SQS::Queue',
  ...Object.fromEntries(['properties', 'attributes', 'observedProperties'].map((field) => [field, { Key: SECRET }])),
};
const failure = resourceEvent(5, 'FAILED', 'Jobs', { error: { name: 'Denied', message: 'No.' } });
const failedRun = [
  started(),
  { ...failure, properties: { Key: SECRET } },
  event(9, 'RUN_FINISHED', { result: 'FAILED' }),
];
const busyIds = Array.from({ length: BUSY_RUNS }, (_, age) => runIdAt(BUSY_RUNS - 1 - age));

async function allPages(path: string, field: string, request = get) {
  const items = [];
  for (let cursor = ''; ; ) {
    const { body } = await request(path + cursor);
    items.push(...body[field]);
    if (!body.nextCursor) return items;
    cursor = `&cursor=${body.nextCursor}`;
  }
}

beforeAll(async () => {
  await history.putState(shop, {
    resources: { Jobs: record, constructor: { ...record, provisionedBy: 'cc-api' } },
    outputs: { Url: 'https://shop', Password: `pw=${encryptedToken({ wrappedKey: 'key', data: 'data' })}` },
    pendingDeletes: [{ logicalId: 'Old', cause: 'replaced', record }],
  });
  await history.bucket.put(stateKeys.lock(shop), JSON.stringify({ owner: 'dev@laptop:1', timestamp: 1, expiresAt: 2 }));
  await history.putRun(shop, runIdAt(0), wholeRun());
  await history.putRun(shop, runIdAt(1), failedRun);
  await history.putState(stackRef('Shop~Child'));
  await history.putRun(stackRef('Gone', 'eu-west-1'), runIdAt(0), wholeRun('SUCCEEDED', 'destroy'));
  await history.putState(stackRef('Twice', 'eu-west-1'), { resources: { Eu: record } });
  await history.putState(stackRef('Twice'));
  await history.bucket.put(stateKeys.regionlessState('Ancient'), JSON.stringify({ resources: { A: record } }));
  await history.bucket.put(stateKeys.state(stackRef('Damaged')), `{"resources": "${SECRET}"}`);
  for (let minute = 0; minute < BUSY_RUNS; minute++) {
    const run = wholeRun(minute % 10 === 0 ? 'FAILED' : 'SUCCEEDED', minute === 3 ? 'rollback' : 'deploy');
    await history.putRun(stackRef('Busy'), runIdAt(minute), run, { indexed: minute === BUSY_RUNS - 1 });
  }
  for (const minute of [0, 1, 2]) await writeGcReport(history.bucket, gcReport(runIdAt(minute)));
  await history.work.put(planKeys.plan(runIdAt(1)), planFormat.format(planOf(runIdAt(1), [RISKY])));
});

describe('stacks', () => {
  it('are listed with their last run, destroyed ones too, whole or page by page', async () => {
    const { stacks } = (await get('/v1/stacks')).body;
    expect(stacks).toMatchObject([
      { stackName: 'Ancient' },
      { stackName: 'Busy' },
      { stackName: 'Damaged' },
      { stackName: 'Gone', region: 'eu-west-1', destroyed: true, lastRun: { command: 'destroy' } },
      { stackName: 'Shop', destroyed: false, lastRun: { runId: runIdAt(1), result: 'FAILED' } },
      { stackName: 'Shop~Child', parentStack: 'Shop' },
      { stackName: 'Twice', region: 'eu-west-1' },
      { stackName: 'Twice', region: 'us-east-1' },
    ]);
    expect(await allPages('/v1/stacks?limit=3', 'stacks')).toEqual(stacks);
  });

  it('show resources, layers, pending deletes, outputs and the lock, and hide encrypted values', async () => {
    const resource = { resourceType: 'AWS::SQS::Queue', physicalId: 'id', provisionedBy: 'sdk' };
    const resources = [
      { logicalId: 'Jobs', ...resource },
      { logicalId: 'constructor', ...resource, provisionedBy: 'cc-api' },
    ];
    expect((await get('/v1/stacks/Shop')).body).toEqual({
      ...shop,
      destroyed: false,
      lastRun: expect.objectContaining({ result: 'FAILED' }),
      resources,
      pendingDeletes: [{ logicalId: 'Old', ...resource, cause: 'replaced' }],
      outputs: { Url: 'https://shop', Password: 'pw=****' },
      lock: { owner: 'dev@laptop:1', timestamp: 1, expiresAt: 2, expired: true },
    });
    expect(await allPages('/v1/stacks/Shop?limit=1', 'resources')).toEqual(resources);
  });

  it('that were destroyed keep their history, with the region found from the keys', async () => {
    expect((await get('/v1/stacks/Gone')).body).toMatchObject({ region: 'eu-west-1', destroyed: true, resources: [] });
    expect((await get('/v1/stacks/Gone/runs/latest')).body.run).toMatchObject({ command: 'destroy' });
  });

  it('in several regions are chosen with region', async () => {
    expect((await get('/v1/stacks/Twice?region=eu-west-1')).body.resources).toMatchObject([{ logicalId: 'Eu' }]);
  });

  it('of version 1 have resources and no runs', async () => {
    expect((await get('/v1/stacks/Ancient')).body.resources).toMatchObject([{ logicalId: 'A' }]);
    expect((await get('/v1/stacks/Ancient/runs')).body.runs).toEqual([]);
  });
});

describe('runs', () => {
  it('cost at most 4 S3 calls to list when the index is whole, and no listing goes back past the index', async () => {
    const listing = jest.spyOn(history.bucket, 'list');
    const { body } = await get('/v1/stacks/Busy/runs');
    expect(body.runs.map(({ runId }) => runId)).toEqual(busyIds.slice(0, 20));
    expect(history.calls.length).toBeLessThanOrEqual(4);
    expect(listing.mock.calls).toMatchObject([
      [expect.anything(), { startAfter: expect.stringContaining(busyIds[19]) }],
    ]);
    listing.mockRestore();
  });

  it.each([7, 20, 200])('are paged beyond the index, %i at a time', async (limit) => {
    expect((await allPages(`/v1/stacks/Busy/runs?limit=${limit}`, 'runs')).map(({ runId }) => runId)).toEqual(busyIds);
  });

  it('are filtered by result and by command, beyond the index too', async () => {
    const ids = async (query) => (await allPages(`/v1/stacks/Busy/runs?${query}`, 'runs')).map(({ runId }) => runId);
    expect(await ids('result=FAILED&limit=3')).toEqual([40, 30, 20, 10, 0].map(runIdAt));
    expect(await ids('command=rollback&result=SUCCEEDED')).toEqual([runIdAt(3)]);
  });

  it('come with their root cause, even when after skips it', async () => {
    expect((await get('/v1/stacks/Shop/runs/latest?after=2')).body).toMatchObject({
      run: { runId: runIdAt(1), result: 'FAILED', eventCount: 3 },
      events: [{ eventType: 'RUN_FINISHED' }],
      settled: 3,
      rootCause: failure,
    });
    expect((await get(`/v1/stacks/Shop/runs/${runIdAt(0)}`)).body).not.toHaveProperty('rootCause');
  });

  it('come as rows with format=text', async () => {
    const { text, headers } = await get('/v1/stacks/Shop/runs/latest?format=text&after=1&limit=1');
    expect(text).toBe(`${at(5)} RESOURCE_FAILED Jobs (AWS::SQS::Queue) CREATE\n    Denied: No.\n`);
    expect(Object.fromEntries(headers)).toMatchObject({
      'content-type': 'text/plain; charset=utf-8',
      'x-next-cursor': '2',
    });
  });
});

it('gc reports are listed newest first, and read by id', async () => {
  expect((await allPages('/v1/gc?limit=2', 'reports')).map(({ reportId }) => reportId)).toEqual([2, 1, 0].map(runIdAt));
  expect((await get(`/v1/gc/${runIdAt(1)}`)).body).toEqual(gcReport(runIdAt(1)));
});

describe('errors', () => {
  it.each([
    ['/v1/stacks/Shopp', 404, 'STACK_NOT_FOUND', 'Did you mean "Shop"?'],
    ['/v1/stacks/Shop/runs?region=eu-west-1', 404, 'STACK_NOT_FOUND', 'is in us-east-1, not in eu-west-1'],
    [`/v1/stacks/Shop/runs/${runIdAt(9)}`, 404, 'RUN_NOT_FOUND', runIdAt(9)],
    ['/v1/stacks/Shop~Child/runs/latest', 404, 'RUN_NOT_FOUND', 'see "Shop"'],
    [`/v1/gc/${runIdAt(9)}`, 404, 'REPORT_NOT_FOUND', runIdAt(9)],
    ['/v2', 404, 'ROUTE_NOT_FOUND', '/openapi.json'],
    ['/v1/stacks/Twice', 400, 'INVALID_INPUT', 'eu-west-1 and us-east-1'],
    ['/v1/stacks?limt=1', 400, 'INVALID_INPUT', 'Did you mean "limit"?'],
    ['/v1/stacks?limit=0', 400, 'INVALID_INPUT', '"limit" must be a whole number from 1 to 1000.'],
    ['/v1/stacks?cursor=abc', 400, 'INVALID_INPUT', '"cursor"'],
    ['/v1/stacks/Shop/runs?result=BAD', 400, 'INVALID_INPUT', 'one of SUCCEEDED, FAILED, UNKNOWN'],
    ['/v1/stacks/Shop/runs/latest?after=-1', 400, 'INVALID_INPUT', '"after"'],
    ['/v1/stacks/Damaged', 500, 'STATE_UNREADABLE', 'cdkd/Damaged/us-east-1/state.json'],
  ])('%s is %i %s', async (path, status, code, words) => {
    expect(await get(path)).toMatchObject({
      status,
      body: { error: { code, message: expect.stringContaining(words) } },
    });
  });

  it.each(['POST', 'PUT', 'DELETE'])('%s is 405', async (method) => {
    const { status, body, headers } = await get('/v1/stacks/Shop', { method });
    expect([status, body.error.code, headers.get('allow')]).toEqual([405, 'METHOD_NOT_ALLOWED', 'GET, HEAD']);
  });
});

describe('what a reply can reach', () => {
  it.each([
    '/v1/stacks/..%2F..%2Fcdkd-bootstrap',
    '/v1/stacks/Shop%2Fus-east-1',
    '/v1/stacks/Shop%5C..',
    '/v1/stacks/Shop%00',
    '/v1/stacks/_index/runs',
    '/v1/stacks/Gone?region=../Shop/us-east-1',
    '/v1/stacks/Gone/runs?cursor=../../../Shop',
    '/v1/stacks/Gone/runs/..%2Fstate.json',
    '/v1/stacks/Gone/runs/index',
    '/v1/stacks/Gone/runs?stack=Shop',
    '/v1/gc/..%2F..%2Fpins',
  ])('%s is refused before any call to S3', async (path) => {
    expect((await get(path)).status).toBe(400);
    expect(history.calls).toEqual([]);
  });

  it("a stack's routes read only its own prefix and its open-run marker", async () => {
    for (const path of ['', '/runs', '/runs/latest']) await get(`/v1/stacks/Shop${path}`);
    const outside = history.calls.map(({ key }) => key).filter((key) => !key.startsWith('cdkd/Shop/'));
    expect([...new Set(outside)]).toEqual([stateKeys.openRun(shop)]);
  });

  it.each(['', '/Shop', '/Ancient', '/Damaged', '/Shop/runs/latest', '/Shop/runs/latest?format=text'])(
    '/v1/stacks%s holds no property',
    async (path) => {
      expect((await get(`/v1/stacks${path}`)).text).toMatch(new RegExp(`^(?!.*${SECRET}).{100,}`, 's'));
    },
  );
});

describe('the OpenAPI description', () => {
  it('describes every route, and each real reply fits it', async () => {
    const { paths } = (await get('/openapi.json')).body;
    expect(Object.keys(paths)).toHaveLength(10);
    const ajv = new Ajv({ validateFormats: false });
    for (const [path, { get: operation }] of Object.entries(paths)) {
      const { body } = await get(path.replace('{stack}', 'Shop').replace(/\{\w+\}/, runIdAt(1)));
      ajv.validate(operation.responses[200].content['application/json'].schema, body);
      expect([path, ajv.errors]).toEqual([path, null]);
    }
  });

  it('has the parameters and bounds that requests are held to', async () => {
    const { paths } = (await get('/openapi.json')).body;
    expect(paths['/v1/stacks/{stack}/runs'].get.parameters).toMatchObject([
      { name: 'stack', in: 'path', required: true },
      { name: 'region', in: 'query', required: false },
      { name: 'account', in: 'query', required: false },
      { name: 'result', schema: { enum: ['SUCCEEDED', 'FAILED', 'UNKNOWN'] } },
      { name: 'command' },
      { name: 'limit', schema: { type: 'integer', minimum: 1, maximum: 200, default: 20 } },
      { name: 'cursor' },
    ]);
  });
});

describe('the Lambda function', () => {
  /** Fails on any result that Lambda would refuse to return. */
  async function invoke(url: string) {
    const [rawPath, rawQueryString = ''] = url.split('?');
    const requestContext = { domainName: 'id.lambda-url.us-east-1.on.aws', http: { method: 'GET' } };
    const request = { version: '2.0', rawPath, rawQueryString, headers: {}, requestContext };
    const result = await handler(request, { invokedFunctionArn: 'arn' });
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(6_000_000);
    return { ...result, body: rawPath === '/' ? result.body : JSON.parse(result.body) };
  }

  beforeAll(() => {
    const settings = { ACCOUNT: '123456789012', PARTITION: 'aws', URL_SUFFIX: 'amazonaws.com', STATE_BUCKET: 'state' };
    const unused = { WORK_BUCKET: '-', ASSET_BUCKET: '-', ASSET_REPOSITORY: '-' };
    for (const [name, value] of Object.entries({ ...settings, ...unused })) process.env[`CDKPLANE_${name}`] = value;
  });

  it('serves the page under a policy that allows no other host and no inline code but its own', async () => {
    const { body, headers } = await invoke('/');
    expect(body).toMatch(/^<!doctype html>/);
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'sha256-[^ ]+'; /);
    expect(headers['content-security-policy']).not.toMatch(/unsafe|http|\*/);
  });

  it('pages a run that is past 6 MB, even when every character needs escaping', async () => {
    const events = Array.from({ length: 250 }, (_, n) =>
      resourceEvent(n, 'SKIPPED', `R${n}`, { reason: '"'.repeat(15_000) }),
    );
    await history.putRun(stackRef('Wordy'), runIdAt(0), events, { indexed: false });
    const served = await allPages(`/v1/stacks/Wordy/runs/${runIdAt(0)}?after=0`, 'events', invoke);
    expect(served.map(({ logicalId }) => logicalId)).toEqual(events.map(({ logicalId }) => logicalId));
  });

  it('cuts a huge message short, and says when outputs do not fit', async () => {
    const huge = 'x'.repeat(6_500_000);
    await history.putRun(stackRef('Huge'), runIdAt(0), [{ ...failure, error: { name: 'E', message: huge } }]);
    await history.putState(stackRef('Huge'), { outputs: { Small: 'x', Huge: huge } });
    expect((await invoke('/v1/stacks/Huge/runs/latest')).body.rootCause.error.message).toMatch(/^x{16383}…$/);
    expect((await invoke('/v1/stacks/Huge')).body).toMatchObject({ outputs: { Small: 'x' }, truncated: true });
  });

  it('names the limit when one item alone is past it', async () => {
    await history.putState(stackRef('Huge'), { resources: { A: { ...record, physicalId: 'x'.repeat(6_500_000) } } });
    expect((await invoke('/v1/stacks/Huge')).body.error.code).toBe('LIMIT_EXCEEDED');
  });
});
