import timers from 'node:timers/promises';
import { log } from '../../../../functions/core/log';
import { progressOf } from '../../../../functions/events/progress';
import { renderEvent, renderRun } from '../../../../functions/events/render';
import { summarize } from '../../../../functions/events/stored';
import { timeSpans } from '../../../../functions/events/time/spans';
import { timeTotals } from '../../../../functions/events/time/totals';
import { queuedIn } from '../../../../functions/events/waits';
import { validateInput } from '../../../../functions/orchestrator/execution/validate-input';
import { createApp } from '../../../../functions/query/app';
import { cancelKey } from '../../../../functions/store/keys';
import { getAtt, inlineHandler, parameter, ref, resource } from '../../../support/stacks';
import { MemoryRuns } from '../memory-runs';
import { stateKey } from '../region';

const FAILURE = { status: 'failed', error: { name: 'Refused', message: 'No' } };
const at = (path) => ({ Metadata: { 'aws:cdk:path': `Shop/${path}/Resource` } });
const BEFORE = { Kept: parameter('old', {}, at('Kept')) };
const AFTER = {
  Kept: parameter('new', {}, at('Kept')),
  Added: parameter('x', {}, at('Added')),
  Retained: parameter('x', {}, { DeletionPolicy: 'Retain', ...at('Retained') }),
  Bad: parameter(ref('Added'), {}, at('Bad')),
};
const REFUSED = { First: parameter(ref('Missing')) };

let runs: MemoryRuns;
beforeEach(() => {
  runs = new MemoryRuns();
  jest.spyOn(log, 'warn').mockReturnValue();
  jest.spyOn(timers, 'setTimeout').mockImplementation(async (ms) => {
    runs.now += ms;
  });
});
afterEach(() => jest.restoreAllMocks());

const get = async (path) => (await createApp(runs.backend.state).request(`/v1/stacks${path}`)).json();
const latest = () => get('/Shop/runs/latest');
const failsIf = (isBad) => {
  runs.endingOf = (request) => (isBad(request) ? FAILURE : undefined);
};
const isBad = ({ logicalId }) => logicalId === 'Bad';

/** Runs that start in the same millisecond have no order. */
function run(...request: Parameters<MemoryRuns['run']>) {
  runs.now += 1_000;
  return runs.run(...request);
}

test('a failed deploy and its rollback each have a total, and their events name constructs and what was done', async () => {
  await run('deploy', BEFORE);
  failsIf(isBad);
  await run('deploy', AFTER);
  const { events } = await latest();
  for (const { logicalId, constructPath } of events.filter(({ logicalId }) => logicalId))
    expect(constructPath).toBe(`Shop/${logicalId}/Resource`);
  const start = events.findIndex(({ eventType }) => eventType === 'ROLLBACK_STARTED');
  expect([1, start, start + 1, events.length - 1].map((count) => progressOf(events.slice(0, count)))).toEqual([
    { isRollback: false, done: 0, total: 4 },
    { isRollback: false, done: 4, total: 4 },
    { isRollback: true, done: 0, total: 3 },
    { isRollback: true, done: 3, total: 3 },
  ]);
  const rows = events.slice(start + 1, -2).map((event) => renderEvent(event).split(' ').slice(1, 5).join(' '));
  expect(rows.sort()).toEqual([
    'RESOURCE_RETAINED Retained (AWS::SSM::Parameter) retained',
    'ROLLBACK_RESOURCE_SUCCEEDED Added (AWS::SSM::Parameter) deleted',
    'ROLLBACK_RESOURCE_SUCCEEDED Kept (AWS::SSM::Parameter) restored',
  ]);
});

test('a destroy takes the paths from the state', async () => {
  await run('deploy', BEFORE);
  await run('destroy');
  const constructPath = 'Shop/Kept/Resource';
  expect((await latest()).events).toMatchObject([{ total: 1 }, { constructPath }, { constructPath }, {}]);
});

test('the time of many log groups goes to their rate limit, which is known while the run is live', async () => {
  const live = [];
  runs.afterRound = async () => live.push(queuedIn((await latest()).events));
  await run('deploy', Object.fromEntries(Array.from({ length: 45 }, (_, n) => [`G${n}`, resource('Logs::LogGroup')])));
  const { events } = await latest();
  const [longest] = timeTotals(timeSpans(events));
  expect(longest).toEqual({ cause: 'rate-limit', service: 'Logs', durationMs: 4_000 });
  expect(live.flat()).toEqual([35, 25, 15, 5].map((count) => ({ cause: 'rate-limit', service: 'Logs', count })));
  expect(queuedIn(events.slice(0, -1))).toEqual([]);
});

test('a handler that waits for a new permission says so, though no task is sent meanwhile', async () => {
  const live = [];
  runs.afterRound = async () => live.push(...queuedIn((await latest()).events));
  runs.endingOf = ({ logicalId }) => ({
    status: 'done',
    identity: { physicalId: logicalId, attributes: { Arn: 'arn:aws:lambda:us-east-1:123456789012:function:handler' } },
  });
  const PolicyDocument = { Statement: [{ Effect: 'Allow', Action: 's3:GetObject', Resource: '*' }] };
  await run('deploy', {
    ...inlineHandler('exports.handler = () => {}'),
    Policy: resource('IAM::Policy', { PolicyName: 'read', PolicyDocument, Roles: [ref('Role')] }),
    Thing: resource('Custom::Thing', { ServiceToken: getAtt('Handler') }, { DependsOn: ['Policy'] }),
  });
  expect(live).toContainEqual({ cause: 'permissions', count: 1 });
  const [{ cause, durationMs }] = timeTotals(timeSpans((await latest()).events));
  expect([cause, durationMs > 11_000]).toEqual(['permissions', true]);
});

test.each([
  ['nothing', { Resources: BEFORE }, undefined],
  ['an output', { Resources: BEFORE, Outputs: { Name: { Value: 'x' } } }, ['outputs']],
  ['a policy', { Resources: { Kept: { ...BEFORE.Kept, DeletionPolicy: 'Retain' } } }, ['settings']],
  ['a resource too', { Resources: { Kept: AFTER.Kept }, Outputs: { Name: { Value: 'x' } } }, undefined],
])('a deploy that changes %s', async (_, template, expected) => {
  await run('deploy', BEFORE);
  const { outcome } = await run('deploy', undefined, { template });
  const [summary] = (await get('/Shop/runs')).runs;
  expect([outcome.output.changedOnly, summary.changedOnly]).toEqual([expected, expected]);
  expect(/changed only (.*)/.exec(renderRun(summary))?.[1]).toBe(expected?.[0]);
});

const stop = () => Promise.reject(new Error('Stopped'));
const ENDINGS = {
  refused: ['deploy', () => run('deploy', REFUSED)],
  'rolled-back': ['deploy', () => run('deploy', AFTER)],
  'not-rolled-back': ['rollback', () => run('deploy', AFTER, { noRollback: true })],
  'rollback-incomplete': [
    'rollback',
    () => {
      failsIf((request) => isBad(request) || request.operation.verb === 'delete');
      return run('deploy', AFTER);
    },
  ],
  cancelled: [
    'deploy',
    () => {
      runs.afterRound = async (next) => runs.buckets.work.put(cancelKey(next.run.runId), '');
      return run('deploy', AFTER);
    },
  ],
  interrupted: [
    'rollback',
    async () => {
      runs.afterRound = async (next) => next.run.round === 1 && stop();
      await expect(run('deploy', AFTER)).rejects.toThrow('Stopped');
      expect((await latest()).run).toEqual(expect.not.objectContaining({ ending: 'interrupted' }));
      runs.afterRound = async () => {};
      await runs.recover();
    },
  ],
};

test.each(Object.keys(ENDINGS))(
  'a run that ends as %s says so everywhere, with a next step that works',
  async (ending) => {
    const [command, act] = ENDINGS[ending];
    await run('deploy', BEFORE);
    failsIf(isBad);
    await act();
    const [list, one, stack, all] = await Promise.all([get('/Shop/runs'), latest(), get('/Shop'), get('')]);
    const expected = { ending, nextStep: { command: `cdkplane ${command} Shop` } };
    expect([list.runs[0], one.run, stack.lastRun, all.stacks[0].lastRun]).toMatchObject(Array(4).fill(expected));
    const asReleased = one.events.map(({ ending: _ending, needsRollback: _needsRollback, ...event }) => event);
    expect(summarize('id', asReleased).ending).toBe(ending === 'not-rolled-back' ? undefined : ending);

    failsIf(() => false);
    runs.afterRound = async () => {};
    expect(await run(command, command === 'deploy' ? AFTER : undefined)).toMatchObject({ failed: false });
    expect((await get('/Shop/runs')).runs.filter(({ nextStep }) => nextStep)).toEqual([]);
  },
);

test('a refusal does not make the advice to roll back stale', async () => {
  failsIf(isBad);
  await run('deploy', AFTER, { noRollback: true });
  await run('deploy', REFUSED);
  const commands = (await get('/Shop/runs')).runs.map(({ nextStep }) => nextStep.command);
  expect(commands).toEqual(['cdkplane deploy Shop', 'cdkplane rollback Shop']);
});

test('a name with only refused runs is never deployed, until it is', async () => {
  await run('deploy', REFUSED);
  const expected = { destroyed: true, neverDeployed: true, lastRun: { error: { name: 'INVALID_TEMPLATE' } } };
  expect([await get('/Shop'), ...(await get('')).stacks]).toMatchObject([expected, expected]);
  runs.cloudFormation.Shop = 'CREATE_COMPLETE';
  expect(await run('deploy', BEFORE)).toMatchObject({ refusal: { code: 'STACK_IN_CLOUDFORMATION' } });
  runs.cloudFormation = {};
  for (const request of [['deploy', BEFORE], ['destroy'], ['deploy', REFUSED]]) await run(...request);
  expect((await get('')).stacks.map(({ destroyed, neverDeployed }) => [destroyed, neverDeployed])).toEqual([
    [true, undefined],
  ]);
});

test('a damaged state does not hide the history', async () => {
  await run('deploy', BEFORE);
  runs.state.put(stateKey('Shop'), '{');
  await run('destroy');
  expect((await get('/Shop/runs')).runs).toMatchObject([{ ending: 'refused' }, { result: 'SUCCEEDED' }]);
  expect([(await latest()).run, (await get('')).stacks[0].lastRun]).toMatchObject(Array(2).fill({ ending: 'refused' }));
});

describe('an input that is refused before any run', () => {
  async function recordedBy(command, input) {
    runs.store('Shop', {});
    const task = { task: 'start', command, input, executionArn: 'arn:execution' };
    expect(await validateInput(runs.context, task)).toHaveProperty('failure');
    return (await get('')).stacks.flatMap(({ stackName, lastRun }) => (lastRun?.ending === 'refused' ? stackName : []));
  }
  const unreadable = { template: '{' };

  test.each([
    ['a new stack with its template', 'deploy', { stackName: 'New', ...unreadable }, ['New']],
    ['a dry run', 'deploy', { stackName: 'New', ...unreadable, dryRun: true }, []],
    ['a mistyped dry run', 'deploy', { stackName: 'Shop', ...unreadable, dryrun: true }, []],
    ['a name that no stack can have', 'deploy', { stackName: '../x', ...unreadable }, []],
    ['an assembly that is missing', 'deploy', { stackNames: ['Shop', 'Shpo'], assembly: 'nowhere' }, ['Shop']],
    ['a mistyped name beside a real one', 'destroy', { stackNames: ['Shop', 'Shpo', 'a b'] }, ['Shop']],
    ['an unlisted environment', 'destroy', { stackName: 'Shop', environment: 'aws://999999999999/eu-west-1' }, []],
  ])('%s', async (_, command, input, expected) => {
    expect(await recordedBy(command, input)).toEqual(expected);
  });
});
