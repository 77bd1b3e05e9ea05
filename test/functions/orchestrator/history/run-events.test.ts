import { log } from '../../../../functions/core/log';
import { readRunFile } from '../../../../functions/events/run-files';
import { readIndex } from '../../../../functions/events/run-index';
import { cancelKey } from '../../../../functions/store/keys';
import { stateKeys } from '../../../support/keys';
import { parameter, REGION, ref } from '../../../support/stacks';
import { MemoryRuns } from '../memory-runs';
import { stateKey } from '../region';

const SHOP = { stackName: 'Shop', region: REGION };
const ORIGIN = { caller: 'arn:aws:iam::123456789012:user/ana', gitCommit: 'f00d', message: 'Raise the limit' };
const TWO_ROUNDS = { First: parameter('x'), Second: parameter(ref('First')) };
const REFUSED = { First: parameter(ref('Missing')) };
const FAILURE = { status: 'failed', error: { name: 'Refused', message: 'No' } };

let runs: MemoryRuns;
beforeEach(() => {
  runs = new MemoryRuns();
  jest.spyOn(log, 'warn').mockReturnValue();
});
afterEach(() => jest.restoreAllMocks());

const details = () => runs.sent.map(({ Detail }) => Detail);
const stop = () => Promise.reject(new Error('Stopped'));

/** Stops a deploy at the first call that matches, and lets all later calls through. */
async function stopAt(isTheCall, Resources = TWO_ROUNDS) {
  runs.before = async (call) => (isTheCall(call) ? stop() : undefined);
  await expect(runs.run('deploy', Resources, ORIGIN)).rejects.toThrow('Stopped');
  runs.before = async () => {};
}
const removesMarker = ({ name, input }) => name === 'DeleteObject' && input.Key === stateKeys.openRun(SHOP);

const ENDINGS = {
  'a deploy': [{ status: 'SUCCEEDED', counts: { created: 2 } }, () => runs.run('deploy', TWO_ROUNDS, ORIGIN)],
  'an unchanged deploy': [
    { status: 'UNCHANGED', result: 'SUCCEEDED' },
    async () => {
      await runs.run('deploy', TWO_ROUNDS);
      await runs.run('deploy', TWO_ROUNDS, ORIGIN);
    },
  ],
  'a deploy that changes only the state': [
    { status: 'SUCCEEDED', counts: { created: 0, updated: 0, deleted: 0 } },
    async () => {
      await runs.run('deploy', TWO_ROUNDS);
      await runs.run('deploy', { ...TWO_ROUNDS, First: parameter('x', {}, { DeletionPolicy: 'Retain' }) }, ORIGIN);
    },
  ],
  'a failed deploy': [
    { status: 'FAILED', result: 'FAILED', error: { code: 'RESOURCE_FAILED' }, counts: { failed: 1 } },
    async () => {
      runs.endingOf = () => FAILURE;
      await runs.run('deploy', TWO_ROUNDS, ORIGIN);
    },
  ],
  'a cancelled deploy': [
    { status: 'CANCELLED', result: 'FAILED', error: { code: 'CANCELLED' } },
    async () => {
      runs.afterRound = async ({ run }) => runs.buckets.work.put(cancelKey(run.runId), '');
      await runs.run('deploy', TWO_ROUNDS, ORIGIN);
    },
  ],
  'a refused deploy': [
    { status: 'REFUSED', result: 'FAILED', error: { code: 'INVALID_TEMPLATE' } },
    async () => {
      await runs.run('deploy', TWO_ROUNDS);
      await runs.run('deploy', REFUSED, ORIGIN);
    },
  ],
  'a recovered deploy': [
    { status: 'INTERRUPTED', result: 'UNKNOWN', error: { code: 'RUN_INTERRUPTED' } },
    async () => {
      runs.afterRound = stop;
      await expect(runs.run('deploy', TWO_ROUNDS, ORIGIN)).rejects.toThrow('Stopped');
      runs.afterRound = async () => {};
      await runs.recover();
    },
  ],
  'a deploy that was stopped before its first round': [
    { status: 'INTERRUPTED', result: 'UNKNOWN', error: { code: 'RUN_INTERRUPTED' } },
    async () => {
      await stopAt(({ name, input }) => name === 'PutObject' && input.Key.startsWith('runs/'));
      await runs.recover();
    },
  ],
  'a destroy': [
    { status: 'SUCCEEDED', command: 'destroy', counts: { deleted: 2 } },
    async () => {
      await runs.run('deploy', TWO_ROUNDS);
      await runs.run('destroy', undefined, ORIGIN);
    },
  ],
  'a rollback': [
    { status: 'SUCCEEDED', command: 'rollback' },
    async () => {
      runs.endingOf = ({ logicalId }) => (logicalId === 'Second' ? FAILURE : undefined);
      await runs.run('deploy', TWO_ROUNDS, { noRollback: true });
      await runs.run('rollback', undefined, ORIGIN);
    },
  ],
};

test.each(Object.keys(ENDINGS))('%s has its origin in the history, and sends one event', async (name) => {
  const [expected, act] = ENDINGS[name];
  await act();
  const index = await readIndex(runs.backend.state, SHOP);
  const { runId, result, startedAt } = index.find(({ caller }) => caller);
  expect(index.find((run) => run.runId === runId)).toMatchObject(ORIGIN);
  expect((await readRunFile(runs.backend.state, SHOP, runId))[0]).toMatchObject({
    eventType: 'RUN_STARTED',
    ...ORIGIN,
  });
  expect(details().filter((detail) => detail.runId === runId)).toMatchObject([
    { stackName: 'Shop', result, startedAt, ...ORIGIN, ...expected },
  ]);
});

test('a refused first deploy sends its event, and leaves a history but no state', async () => {
  await runs.run('deploy', REFUSED, ORIGIN);
  expect(details()).toMatchObject([{ status: 'REFUSED', ...ORIGIN }]);
  expect(await readIndex(runs.backend.state, SHOP)).toMatchObject([{ ending: 'refused' }]);
  expect(runs.state.current(stateKey('Shop'))).toBeUndefined();
});

test('a field that is blank is left out', async () => {
  await runs.run('deploy', TWO_ROUNDS, { caller: '', message: ' \r\n' });
  const [run] = await readIndex(runs.backend.state, SHOP);
  expect(JSON.stringify([run, details()])).not.toMatch(/caller|message/);
});

test('no event is sent while the state cannot be saved, and the recovery that saves it sends one', async () => {
  await stopAt(({ name, input }) => name === 'PutObject' && input.Key === stateKey('Shop'));
  expect(details()).toEqual([]);
  await runs.recover();
  expect([details(), runs.savedIds]).toMatchObject([[{ status: 'SUCCEEDED' }], ['First', 'Second']]);
});

test('the marker stays until EventBridge has answered, so that a crash cannot lose the event', async () => {
  let marker: unknown;
  runs.before = async ({ name }) => {
    if (name !== 'PutEvents') return;
    await new Promise(setImmediate);
    marker = runs.state.current(stateKeys.openRun(SHOP));
  };
  await runs.run('deploy', TWO_ROUNDS);
  expect(marker).toBeDefined();
});

test.each([
  ['SUCCEEDED', { First: parameter('changed') }],
  ['UNCHANGED', TWO_ROUNDS],
  ['REFUSED', REFUSED],
])('a run that is stopped as it ends %s sends the same event again', async (status, Resources) => {
  await runs.run('deploy', TWO_ROUNDS);
  await stopAt(removesMarker, Resources);
  await runs.recover();
  const [, first, ...again] = details();
  expect(first.status).toBe(status);
  expect(again).toEqual([first]);
});

test('a run succeeds although EventBridge fails', async () => {
  runs.before = async ({ name }) => (name === 'PutEvents' ? stop() : undefined);
  expect(await runs.run('deploy', TWO_ROUNDS)).toMatchObject({ next: 'done', failed: false });
  expect(runs.state.current(stateKeys.openRun(SHOP))).toBeUndefined();
});
