import { setTimeout as sleep } from 'node:timers/promises';
import { sumBy } from 'es-toolkit/math';
import { timeSpans } from '../../../functions/events/time/spans';
import { timeTotals } from '../../../functions/events/time/totals';
import { createApp } from '../../../functions/query/app';
import { assemblyOf, zipped } from '../../functions/assembly/fixtures';
import { upload } from '../../support/assembly';
import { captureCli } from '../../support/cli';
import { useCloud } from '../../support/cloud';
import { parameter, ref, resource, stacksIn, table } from '../../support/stacks';

const local = useCloud();
const { start, finished } = local;
const { deploy, deployed, events, state } = stacksIn(local);
afterEach(() => local.cloud.faults.clear());

const get = async (path: string) => (await createApp(local.backend.state).request(`/v1/stacks${path}`)).json();

test('a run that queues and then meets a rate limit accounts for all of its time', async () => {
  const Held = parameter('x', { Name: '/held' });
  const holding = local.cloud.faults.hold({ operation: 'ssm:PutParameter', text: '"/held"' });
  const first = deployed('Logs', { Held });
  await holding.struck;
  expect(await deploy('Logs', { Held }, { lockTimeoutSeconds: 0 })).toMatchObject({ error: 'STACK_LOCKED' });
  expect((await get('/Logs/runs')).runs).toMatchObject([{ error: { name: 'STACK_LOCKED' } }, { running: true }]);
  expect((await get('/Logs/runs/latest')).run.running).toBe(true);

  const groups = Array.from({ length: 35 }, (_, index) => [`Group${index}`, resource('Logs::LogGroup')]);
  const template = { Resources: { Held, ...Object.fromEntries(groups) } };
  const queued = await start('deploy', { stackName: 'Logs', template });
  while (!local.cloud.execution(queued).history.some(({ type }) => type === 'WaitStateEntered')) await sleep(50);
  holding.release();
  await first;
  const recorded = await events('Logs', (await finished(queued)).output.runId);

  const spans = timeSpans(recorded);
  const totals = timeTotals(spans);
  const beforeStart = Date.parse(recorded[0].timestamp) - spans[0].start;
  expect([spans[0].cause, beforeStart > 0, recorded[0].total]).toEqual(['lock', true, 35]);
  expect(sumBy(totals, ({ durationMs }) => durationMs)).toBe(beforeStart + recorded.at(-1).durationMs);
  expect(totals.find(({ service }) => service === 'Logs').durationMs).toBeGreaterThanOrEqual(2_900);
});

test('a refusal of one stack is in the history of all, and a dry run or a mistyped name leaves none', async () => {
  await deployed('Old', { Value: parameter('x') });
  const stacks = {
    Old: { template: { Resources: { Value: parameter('y') } } },
    New: { template: { Resources: { Value: parameter(ref('Missing')) } } },
  };
  const assembly = await upload(local.backend, 'two.zip', await zipped(assemblyOf(stacks)));
  await local.run('deploy', { assembly, dryRun: true });
  await local.run('deploy', { assembly });
  await local.run('deploy', { assembly, stackNames: ['Old', 'New', 'Nwe'] });

  for (const name of ['Old', 'New']) {
    expect((await get(`/${name}/runs?result=FAILED`)).runs).toMatchObject([
      { ending: 'refused', error: { name: 'STACK_NOT_FOUND' } },
      { ending: 'refused', error: { name: 'INVALID_TEMPLATE', message: expect.stringContaining('Missing') } },
    ]);
  }
  expect((await get('')).stacks.filter(({ stackName }) => stackName !== 'Logs')).toMatchObject([
    { stackName: 'New', status: 'failed', neverDeployed: true },
    { stackName: 'Old', status: 'failed', destroyed: false, lastRun: { result: 'FAILED', ending: 'refused' } },
  ]);
  const { stdout } = await captureCli(['state', 'list']);
  expect([/^Old \S+ +failed$/m.test(stdout), stdout.includes('New')]).toEqual([true, false]);
  expect((await captureCli(['state', 'show', 'Old'])).stdout).toContain('changed nothing');
  expect(await state('New')).toBeUndefined();
});

test('a refusal names constructs, for one stack and for several', async () => {
  const Metadata = { 'aws:cdk:path': 'Paths/Orders/Resource' };
  await deployed('Paths', { Orders4F2A91C7: table({}, { Metadata }) });
  const Resources = { Orders4F2A91C7: table({ TableName: 'renamed' }, { Metadata }) };
  const stacks = { Paths: { template: { Resources } }, Beside: { template: { Resources: { Value: parameter('x') } } } };
  await deploy('Paths', Resources);
  await local.run('deploy', { assembly: await upload(local.backend, 'paths.zip', await zipped(assemblyOf(stacks))) });

  const runs = [...(await get('/Paths/runs?result=FAILED')).runs, ...(await get('/Beside/runs')).runs];
  const message = expect.stringContaining('Paths/Orders (AWS::DynamoDB::Table) must be replaced');
  expect(runs).toMatchObject(Array(3).fill({ error: { name: 'STATEFUL_REPLACE_BLOCKED', message } }));
});

test('a stack that is refused at its turn is the cause for those that were to follow', async () => {
  const lock = { owner: 'dev@laptop:1', timestamp: Date.now(), expiresAt: Date.now() + 60_000 };
  const { state: bucket, region } = local.backend;
  await bucket.put(bucket.keys.lock({ stackName: 'Base', region }), JSON.stringify(lock));
  const template = { Resources: { Value: parameter('x') } };
  const stacks = { Base: { template }, Top: { template, dependencies: ['Base'] } };
  const assembly = await upload(local.backend, 'chain.zip', await zipped(assemblyOf(stacks)));
  await local.run('deploy', { assembly, lockTimeoutSeconds: 0 });
  expect([(await get('/Base/runs')).runs, (await get('/Top/runs')).runs]).toMatchObject([
    [{ ending: 'refused', error: { name: 'STACK_LOCKED' } }],
    [{ ending: 'refused', error: { message: expect.stringContaining('because Base was refused') } }],
  ]);
});

test('a stack is running from the start of its first deploy', async () => {
  const saving = local.cloud.faults.hold({ operation: 's3:PutObject', text: '/First/us-east-1/state.json' });
  const deploying = deployed('First', { Value: parameter('x') });
  await saving.struck;
  expect(await state('First')).toBeUndefined();
  expect((await captureCli(['state', 'list'])).stdout).toMatch(/^First \S+ +running$/m);
  expect((await captureCli(['state', 'show', 'First'])).stdout).toContain('Status: running');
  saving.release();
  await deploying;
});
