import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { SchedulerClient } from '@aws-sdk/client-scheduler';
import { Api } from '../../cli/shared/api';
import { markerOf } from '../../functions/orchestrator/export/phases/export-run';
import { inTemplate } from '../../functions/orchestrator/export/plan/obstacles';
import { rewriteStates } from '../../functions/orchestrator/moves/rewrite';
import { planChanges } from '../../functions/orchestrator/planning/plan-run';
import { StackTree } from '../../functions/orchestrator/planning/stack-tree';
import { runOptionsSchema } from '../../functions/protocol/input';
import { findStack } from '../../functions/query/shared/locate';
import { storageOf } from '../../functions/query/shared/storage';
import type { Connection } from '../../functions/store/backend';
import { formatDocument } from '../../functions/store/document';
import { connect } from '../../functions/store/environments/connect';
import { memoryS3 } from '../support/memory-s3';

// A stack of another environment is never taken for the one of its name at home, above all in a command to paste.

jest.mock('../../cli/run/open-runs', () => ({ hasStopped: async () => true }));
jest.mock('../../cli/shared/output', () => ({ printResult: () => {}, progress: (line) => mockSaid.push(line) }));
jest.mock('../../cli/shared/session', () => ({ openSession: async () => mockSession, requireFeature: () => {} }));
jest.mock('../../functions/orchestrator/export/phases/history', () => ({ recordEnd: async () => {} }));
jest.mock('../../functions/store/gc-reports', () => ({ listGcReports: async () => ({ reports: mockReports }) }));

// An import would be loaded before the mocks.
const { controlPlaneChecks } = require('../../cli/doctor/control-plane');
const { pruneRuns } = require('../../cli/events/prune');
const { showReleases } = require('../../cli/releases/show');
const { close } = require('../../functions/orchestrator/export/phases/close');

const ACCOUNT = '123456789012';
const EUROPE = `aws://${ACCOUNT}/eu-west-1`;
const SHOP = `${EUROPE}/Shop`;
const RUN = '20300102T030405678Z-0123abcd';

let mockSession: Connection;
let there: Connection;
let mockReports: object[];
let mockSaid: string[];

beforeEach(async () => {
  const home = connect({
    place: { account: ACCOUNT, region: 'us-east-1', partition: 'aws', urlSuffix: 'amazonaws.com' },
    stateBucket: 'state',
    workBucket: 'work',
    defaultAssetStorage: { bucket: 'assets', repository: 'images' },
    environments: [EUROPE],
  });
  memoryS3()(home.backend.s3);
  for (const Bucket of ['state', 'work']) await home.backend.s3.send(new CreateBucketCommand({ Bucket }));
  mockSession = { ...home, prefix: 'cdkplane', flags: '', features: ['release'] };
  there = home.backend.environments.connect(EUROPE);
  mockSaid = [];
});
afterEach(() => jest.restoreAllMocks());

const put = (key: string, document: object) => mockSession.backend.state.put(key, formatDocument(document));
const putState = (region: string, fields = {}) =>
  put(`cdkd/Shop/${region}/state.json`, { version: 8, resources: {}, ...fields });

describe('doctor', () => {
  test('names the interrupted run to cancel', async () => {
    const run = { runId: RUN, stackName: 'Shop', region: 'eu-west-1', environment: EUROPE, startedAt: 0 };
    const marker = { openRunVersion: 1, ...run, command: 'deploy', executionArn: 'e', driverArn: 'd' };
    await put('cdkplane/open/eu-west-1/Shop.json', marker);
    expect((await controlPlaneChecks(mockSession).recovery()).remedy).toContain(`cdkplane cancel ${SHOP}`);
  });

  test("does not take another account's gc for that of the home region", async () => {
    mockReports = [
      { region: 'us-east-1', environment: 'aws://210987654321/us-east-1', result: 'SUCCEEDED' },
      { region: 'us-east-1', result: 'FAILED' },
    ];
    jest.spyOn(SchedulerClient.prototype, 'send').mockResolvedValue({});
    expect((await controlPlaneChecks(mockSession).gc()).status).toBe('warning');
  });
});

test('releases says how to return to one of the stack that it listed', async () => {
  const counts = { created: 0, updated: 0, deleted: 0 };
  const releases = [{ runId: RUN, sourceDigest: 'a', deployedAt: '2030-01-02T03:04:05.678Z', counts }];
  jest.spyOn(Api.prototype, 'get').mockResolvedValue({ region: 'eu-west-1', environment: EUROPE, releases });
  await showReleases(SHOP, { limit: 1 });
  expect(mockSaid.join()).toContain(`cdkplane deploy ${SHOP} --release`);
});

describe('events prune', () => {
  beforeEach(() => put(`cdkd/Shop/eu-west-1/deployments/${RUN}.jsonl`, {}));

  test('leaves the history of a namesake alone', async () => {
    await expect(pruneRuns('Shop', { all: true, yes: true })).rejects.toMatchObject({ code: 'STACK_NOT_FOUND' });
  });

  test('names the stack to prune again', async () => {
    jest.spyOn(there.backend.state, 'deleteMany').mockResolvedValue([{ key: 'k', code: 'AccessDenied', message: '' }]);
    await expect(pruneRuns(SHOP, { all: true, yes: true })).rejects.toThrow(`events prune ${SHOP}`);
  });
});

test('to the API, a plain name means the stack at home when there is one', async () => {
  const { state, work, environments } = mockSession.backend;
  const regionOf = async (input) => (await findStack(storageOf(state, work, environments), input)).stack.region;
  await putState('eu-west-1');
  expect(await regionOf({ stack: 'Shop' })).toBe('eu-west-1');
  await putState('us-east-1');
  expect(await regionOf({ stack: 'Shop' })).toBe('us-east-1');
  expect(await regionOf({ stack: 'Shop', region: 'eu-west-1' })).toBe('eu-west-1');
});

describe('an export', () => {
  const exporting = { exportId: RUN, runId: RUN, stacks: [] };

  test('that is not finished is named by the run that it refuses', async () => {
    await putState('eu-west-1', { exporting });
    const context = { ...there, settings: {}, executionArn: 'e' };
    const request = { command: 'destroy', stackName: 'Shop', environment: EUROPE, options: runOptionsSchema.parse({}) };
    const tree = new StackTree(there.backend, 'Shop', async () => {});
    await expect(planChanges({ ...context, request, tree })).rejects.toThrow(`cdkplane export ${SHOP}`);
  });

  test('that could not be undone says how to go on', async () => {
    await putState('eu-west-1', { exporting });
    const job = { stackName: 'Shop', environment: EUROPE, runId: RUN, startedAt: 0, executionArn: 'e' };
    const task = { ...there, cursor: { job, problem: { code: 'EXPORT_FAILED', message: '' } } };
    await put('cdkplane/open/eu-west-1/Shop.json', markerOf(task));
    expect((await close(task)).failure.message).toContain(`cdkplane export ${SHOP}`);
  });

  test('names each stack to export first', () => {
    const outputReads = ['us-east-1', 'eu-west-1'].map((sourceRegion) => ({ sourceStack: 'Data', sourceRegion }));
    const run = { spec: { stacks: { Shop: { outputReads } } } };
    expect([...inTemplate(there.backend, run, 'Shop', { Resources: { A: {} } })].map(({ message }) => message)).toEqual(
      [expect.stringContaining('Export Data first'), expect.stringContaining(`Export ${EUROPE}/Data first`)],
    );
  });
});

test('a move names the stack to roll back', () => {
  const resourceType = 'AWS::SQS::Queue';
  const { refusals } = rewriteStates({
    command: 'deploy',
    rootName: 'Shop',
    runId: RUN,
    environment: there.target.environment,
    environmentUri: EUROPE,
    options: { retain: [] },
    planned: { Shop: { resources: { New: { type: resourceType } } } },
    stored: { Shop: { resources: { Old: { resourceType, physicalId: 'q', properties: {} } }, outputs: {} } },
    hasJournal: true,
    given: [{ from: { stackName: 'Shop', logicalId: 'Old' }, to: { stackName: 'Shop', logicalId: 'New' } }],
    peers: new Map(),
  });
  expect(refusals[0].message).toContain(`cdkplane rollback ${SHOP}`);
});
