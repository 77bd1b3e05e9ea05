import { log } from '../../../../functions/core/log';
import { listReleases } from '../../../../functions/store/releases';
import { expectReleases } from '../../../crash/releases';
import { stateKeys } from '../../../support/keys';
import { parameter, REGION, ref } from '../../../support/stacks';
import { MemoryRuns } from '../memory-runs';
import { stateKey } from '../region';

const SHOP = { stackName: 'Shop', region: REGION };
const FAILED = { status: 'failed', error: { name: 'Refused', message: 'No' } };
const version = (value) => ({ First: parameter(value), Second: parameter(ref('First')) });

let runs: MemoryRuns;
beforeEach(() => {
  runs = new MemoryRuns();
  jest.spyOn(log, 'warn').mockReturnValue();
});
afterEach(() => jest.restoreAllMocks());

const releases = async () => (await listReleases(runs.backend.state, SHOP, { limit: 100 })).releases;
const releaseIds = async () => (await releases()).map(({ runId }) => runId);
const sources = () => runs.state.keys('cdkplane/release-sources/');
const isReleaseWrite = ({ name, input }) => name === 'PutObject' && input.Key.startsWith('cdkplane/release');

function deploy(Resources, fields = {}) {
  runs.now += 1_000;
  return runs.run('deploy', Resources, fields);
}

test('a deploy is kept with who made it and why, and without its one-off options', async () => {
  await deploy(version('a'));
  const origin = { caller: 'ann', gitCommit: 'abc123', message: 'Ship it' };
  const { runId } = await deploy(version('b'), { ...origin, allowDataLoss: 'First', noRollback: true });
  const [latest, first] = await releases();
  expect(latest).toEqual({
    runId,
    ...origin,
    deployedAt: expect.stringMatching(/^\d{4}-.*Z$/),
    counts: { created: 0, updated: 1, deleted: 0 },
    sourceDigest: expect.not.stringMatching(first.sourceDigest),
  });
  expect(JSON.stringify(sources().map((key) => runs.state.json(key)))).not.toMatch(/allowDataLoss|noRollback|Ship it/);
});

test('a release tells what its deploy changed besides resources', async () => {
  await deploy(version('a'));
  await deploy(undefined, { template: { Resources: version('a'), Outputs: { Answer: { Value: '42' } } } });
  const { First, Second } = version('a');
  await deploy({ First, Renamed: Second }, { moves: { Second: 'Renamed' } });
  await deploy({ First }, { retain: 'Renamed' });
  expect((await releases()).slice(0, 3)).toMatchObject([
    { counts: { retained: 1 } },
    { counts: { moved: 1 } },
    { changedOnly: ['outputs'] },
  ]);
});

test('each deploy of one source is a release, and one with no changes makes one call for it', async () => {
  const ids = [(await deploy(version('a'), { tags: { a: '1', b: '2' } })).runId];
  const from = runs.calls.length;
  for (const message of ['again', 'and again']) {
    ids.unshift((await deploy(version('a'), { message, tags: { b: '2', a: '1' } })).runId);
  }
  expect(sources().map((key) => runs.state.versions.get(key).length)).toEqual([1]);
  const calls = runs.calls.slice(from).filter(({ input }) => (input.Key ?? input.Prefix).includes('release'));
  expect([calls.length, await releaseIds()]).toEqual([2, ids]);
});

test('a deploy with no changes stores a source that is new, or that the history has forgotten', async () => {
  await deploy(version('a'));
  const template = { Description: 'Only this differs', Resources: version('a') };
  await deploy(undefined, { template });
  expect(sources()).toHaveLength(2);

  for (const key of [...sources(), stateKeys.runIndex(SHOP)]) runs.state.remove(key);
  await deploy(undefined, { template });
  expect(sources().map((key) => runs.state.json(key).template)).toEqual([template]);
});

test.each([
  ['is rolled back', {}],
  ['is left as it is', { noRollback: true }],
])('a deploy that fails and %s is no release', async (_, fields) => {
  runs.endingOf = ({ logicalId }) => (logicalId === 'Second' ? FAILED : undefined);
  expect(await deploy(version('a'), fields)).toMatchObject({ failed: true });
  expect([await releases(), sources()]).toEqual([[], []]);
});

test('a deploy whose cleanup fails is no release, and the one that finishes it is', async () => {
  const first = await deploy(version('a'));
  runs.endingOf = () => FAILED;
  expect(await deploy({ First: parameter('a') })).toMatchObject({ failed: true });
  runs.endingOf = () => undefined;
  const again = await deploy({ First: parameter('a') });
  expect(await releaseIds()).toEqual([again.runId, first.runId]);
});

test('a deploy whose last save meets a foreign state is no release', async () => {
  runs.once(
    ({ name, input }) => name === 'PutObject' && input.Key === stateKey('Shop'),
    () => runs.store('Shop', {}),
  );
  expect((await deploy({ First: parameter('a') })).outcome.failure.code).toBe('STATE_CONFLICT');
  expect(await releases()).toEqual([]);
});

test('a destroy is no release, and leaves those that there are', async () => {
  const { runId } = await deploy(version('a'));
  await runs.run('destroy', undefined, { purgeEvents: true });
  expect(await releaseIds()).toEqual([runId]);
});

test.each(['cdkplane/release-sources/', 'cdkplane/releases/'])(
  'a deploy succeeds although %s cannot be written, and the next one makes up for it',
  async (folder) => {
    runs.deny((call) => isReleaseWrite(call) && call.input.Key.startsWith(folder));
    for (let count = 0; count < 2; count++) expect(await deploy(version('a'))).toMatchObject({ failed: false });
    expect(await releases()).toEqual([]);
    expect(log.warn).toHaveBeenCalledWith(expect.stringContaining('could not be kept'), expect.anything());

    runs.deny(() => false);
    const { runId } = await deploy(version('a'));
    expect([await releaseIds(), sources().length]).toEqual([[runId], 1]);
  },
);

test('after a crash at any call of the close, the recovery keeps the release', async () => {
  const isLastRound = ({ name, input }) => name === 'PutObject' && input.Body?.includes('"closed"');
  const marker = stateKeys.openRun(SHOP);
  let crashes = 0;
  for (; ; crashes++) {
    runs = new MemoryRuns();
    let left: number | undefined;
    runs.before = async (call) => {
      if (left === undefined) left = isLastRound(call) ? crashes : undefined;
      else if (left-- <= 0) throw new Error('Crashed');
    };
    await deploy({ First: parameter('a') }).catch(() => undefined);
    runs.before = async () => {};
    const isOpen = runs.state.current(marker) !== undefined;
    if (isOpen) await runs.recover();
    expect({ crashes, releases: (await releases()).length, sources: sources().length }).toEqual({
      crashes,
      releases: 1,
      sources: 1,
    });
    if (!isOpen) break;
  }
  expect(crashes).toBeGreaterThan(5);
});

test('a deploy that is stopped before its end is no release', async () => {
  runs.afterRound = async () => {
    runs.afterRound = async () => {};
    throw new Error('Stopped');
  };
  await expect(deploy(version('a'))).rejects.toThrow('Stopped');
  await runs.recover();
  expect([runs.state.current(stateKeys.openRun(SHOP)), await releases()]).toEqual([undefined, []]);
});

test("the crash sweep's check passes after any runs, and notices a release or a source that is lost", async () => {
  await deploy(version('a'));
  await deploy(version('a'));
  runs.endingOf = () => FAILED;
  await deploy(version('b'));
  const check = () => expectReleases(runs.backend.state, 'Shop');
  await check();
  for (const key of [runs.state.keys('cdkplane/releases/').at(-1), ...sources()]) {
    const { body } = runs.state.current(key);
    runs.state.remove(key);
    await expect(check()).rejects.toThrow();
    runs.state.put(key, body);
  }
});
