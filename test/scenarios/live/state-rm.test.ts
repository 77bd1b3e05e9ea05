import { ListQueuesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { planIdIn } from '../../../functions/protocol/approval';
import { spawnAtTerminal } from '../../cli/harness';
import { captureCli } from '../../support/cli';
import { useCloud } from '../../support/cloud';
import { failing, parameter, queue, ref, stacksIn } from '../../support/stacks';

const local = useCloud();
const { deploy, deployed, state, journal, events, lock } = stacksIn(local);

const queues = async () =>
  ((await local.client(SQSClient).send(new ListQueuesCommand({}))).QueueUrls ?? []).map((url) => url.split('/').at(-1));

test('state rm forgets a resource, in the history, and a destroy then leaves it', async () => {
  await deployed('Shop', { Jobs: queue({ QueueName: 'jobs' }), Pointer: parameter(ref('Jobs')) });

  const dry = await captureCli(['state', 'rm', 'Shop', 'Jobs', '--dry-run']);
  expect(dry.stdout).toMatch(/Shop: 1 to forget\n {2}\[\.\] Jobs \(AWS::SQS::Queue\) \[.*jobs stays in AWS\]/);
  expect((await captureCli(['state', 'rm', 'Shop', 'Job'])).stderr).toContain('Did you mean');
  expect(Object.keys((await state('Shop')).resources)).toEqual(['Jobs', 'Pointer']);

  const { stdout, stderr } = await captureCli(['state', 'rm', 'Shop', 'Jobs', '-m', 'Handed over']);
  expect(stdout).toContain('Shop: 1 forgotten');
  expect(stderr).toContain('These refer to Jobs');
  expect([Object.keys((await state('Shop')).resources), await lock('Shop')]).toEqual([['Pointer'], undefined]);
  expect(await events('Shop')).toMatchObject([
    { eventType: 'RUN_STARTED', command: 'forget', message: 'Handed over' },
    { eventType: 'RESOURCE_RETAINED', logicalId: 'Jobs', operation: 'FORGET' },
    { eventType: 'RUN_FINISHED', result: 'SUCCEEDED' },
  ]);

  await local.run('destroy', { stackName: 'Shop' });
  expect(await queues()).toContain('jobs');
});

test('a rollback leaves what was forgotten after the deploy failed', async () => {
  const resources = { Kept: queue({ QueueName: 'kept' }), Undone: queue({ QueueName: 'undone' }) };
  await deploy('Failed', { ...resources, Bad: failing('Kept', 'Undone') }, { noRollback: true });
  await local.run('destroy', { stackName: 'Failed', forget: ['Kept'] });
  expect((await journal('Failed')).segments[0].operations).toMatchObject([{ logicalId: 'Undone' }]);
  expect((await local.run('rollback', { stackName: 'Failed' })).status).toBe('SUCCEEDED');
  expect((await queues()).filter((name) => name in { kept: 1, undone: 1 })).toEqual(['kept']);
});

test('forget never turns into a destroy, neither when it is empty nor through an approved plan', async () => {
  await deployed('Prod', { One: queue({ QueueName: 'one' }), Two: queue({ QueueName: 'two' }) });
  for (const forget of [[], '', [' '], null]) {
    expect((await local.run('destroy', { stackName: 'Prod', forget })).error).toBe('INVALID_INPUT');
  }
  const stopped = await local.run('destroy', { stackName: 'Prod', forget: 'One', requireApproval: 'any-change' });
  const planId = planIdIn({ code: stopped.error, message: stopped.cause });
  expect((await local.run('destroy', { planId })).output.counts).toMatchObject({ forgotten: 1 });
  expect(Object.keys((await state('Prod')).resources)).toEqual(['Two']);
  expect(await queues()).toEqual(expect.arrayContaining(['one', 'two']));
});

test('at a terminal it shows what it would forget, and does so only after a yes', async () => {
  await deployed('Asked', { Jobs: queue() });
  for (const [keys, left] of [
    ['n\r', ['Jobs']],
    ['y\r', []],
  ]) {
    const terminal = spawnAtTerminal('state rm Asked Jobs');
    expect(await terminal.asked()).toMatch(/\[\.\] Jobs.*Forget 1 resource of Asked\?/s);
    terminal.type(keys);
    expect([(await terminal.ended).exitCode, Object.keys((await state('Asked')).resources)]).toEqual([0, left]);
  }
});
