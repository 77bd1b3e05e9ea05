import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CloudControlClient, ListResourcesCommand } from '@aws-sdk/client-cloudcontrol';
import { SFNClient, StopExecutionCommand } from '@aws-sdk/client-sfn';
import { ListQueuesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { collect } from '../../functions/core/collect';
import { readCancel, writeCancel } from '../../functions/store/cancel';
import { cancelKey, RESPONSES_PREFIX } from '../../functions/store/keys';
import { readMarker } from '../../functions/store/open-run';
import { recordsOf } from '../../functions/store/state';
import { spawnCli, useProject } from '../cli/harness';
import { captureCli } from '../support/cli';
import { useCloud } from '../support/cloud';
import { stackRef } from '../support/events';
import { stateKeys } from '../support/keys';
import { failing, getAtt, inlineHandler, queue, ref, resource, stacksIn } from '../support/stacks';

const local = useCloud({ plane: { sliceSeconds: 2 }, settleMs: { 'AWS::Cognito::UserPool': 2_500 } });
const write = useProject();
const { client, start, finished, run } = local;
const { deploy, deployed, state, journal, rows } = stacksIn(local);

const HANDLER = `
const response = require('./cfn-response');
exports.handler = (event, context) => {
  console.log('REQUEST ' + JSON.stringify(event));
  const { Id, FailOn, SilentOn = '' } = event.ResourceProperties;
  if (SilentOn.includes(event.RequestType)) return context.done();
  const status = FailOn === event.RequestType ? response.FAILED : response.SUCCESS;
  response.send(event, context, status, { Value: ['hidden', 'value'].join('-') }, Id, true);
};`;

let ServiceToken: string;
beforeAll(async () => {
  const Outputs = { Arn: { Value: getAtt('Handler') } };
  ServiceToken = (await deployed('Handler', inlineHandler(HANDLER), {}, { Outputs })).outputs.Arn;
});
afterEach(() => local.cloud.faults.clear());

const thing = (properties = {}) => resource('Custom::Thing', { ServiceToken, Id: 'one', ...properties });
const begin = (stackName: string, Resources: object, options = {}) =>
  start('deploy', { stackName, template: { Resources }, ...options });
const cli = (line: string, onOutput?) => captureCli(line.split(' '), onOutput);
const stop = (executionArn: string) => client(SFNClient).send(new StopExecutionCommand({ executionArn }));
const responses = () => collect(local.backend.state.versions(RESPONSES_PREFIX));
const queuesOf = async (name: string) =>
  (await client(SQSClient).send(new ListQueuesCommand({ QueueNamePrefix: `${name}-` }))).QueueUrls ?? [];

const requestsOf = (stackName: string) =>
  [...local.cloud.logs('handler').matchAll(/REQUEST (.*)/g)]
    .map(([, text]) => JSON.parse(text))
    .filter(({ StackId }) => StackId.includes(`/${stackName}/`));
const toldOf = (stackName: string) =>
  requestsOf(stackName).map(({ RequestType, PhysicalResourceId = '' }) =>
    `${RequestType} ${PhysicalResourceId}`.trim(),
  );

async function until(holds: () => unknown) {
  while (!(await holds())) await sleep(50);
}
const asked = (stackName: string, count: number) => until(() => requestsOf(stackName).length >= count);

async function cancelled(line: string, onOutput?) {
  const { failure, stdout } = await cli(`${line} --json`, onOutput);
  expect([failure, JSON.parse(stdout).result]).toEqual([undefined, 'CANCELLED']);
}

describe('a handler that does not answer', () => {
  test('is named with its deadline, and `cancel --force` after a plain cancel keeps the resource on record', async () => {
    write({ 't.json': { Resources: { Queue: queue(), Thing: thing({ SilentOn: 'Create' }) } } });
    let shown = '';
    const deploying = cli('deploy Silent --template t.json', (text) => {
      shown += text;
    });
    await until(() => shown.includes('cdkplane cancel Silent --force'));
    const view = await (await fetch(`${process.env.CDKPLANE_API_URL}v1/stacks/Silent/runs/latest`)).json();
    expect(view.waiting).toMatchObject([{ logicalId: 'Thing', waitingFor: expect.stringContaining(ServiceToken) }]);
    expect((Date.parse(view.waiting[0].until) - Date.now()) / 60_000).toBeCloseTo(60, -1);
    expect(shown).toContain(`to answer the create request, until ${view.waiting[0].until}`);

    // The marker that release 0.1's command line writes.
    await local.backend.work.put(cancelKey(view.run.runId), '');
    expect(await spawnCli(['cancel', 'Silent', '--force']).ended).toMatchObject({ exitCode: 0 });
    expect((await deploying).failure).toMatchObject({
      code: 'CANCELLED',
      message: expect.stringContaining('--retain'),
    });
    expect((await rows('Silent')).filter((row) => row.includes('WAITING'))).toEqual(['RESOURCE_WAITING Thing CREATE']);
    expect((await state('Silent')).pendingDeletes).toMatchObject([{ logicalId: 'Thing' }]);
    expect([toldOf('Silent'), await responses()]).toEqual([['Create'], []]);

    await deployed('Silent', { Queue: queue(), Thing: thing() });
    expect(await run('destroy', { stackName: 'Silent' })).toMatchObject({ status: 'SUCCEEDED' });
    expect(toldOf('Silent')).toEqual([
      'Create',
      'Create',
      expect.stringMatching(/^Delete Silent-Thing-/),
      'Delete one',
    ]);
    expect(await queuesOf('Silent')).toEqual([]);
  });

  test('is listed once in a diff, however often a forced cancel has left it', async () => {
    for (const count of [1, 2]) {
      const deploying = deploy('Twice', { Queue: queue(), Thing: thing({ SilentOn: 'Create' }) });
      await asked('Twice', count);
      await cancelled('cancel Twice --force');
      await deploying;
    }
    write({ 't.json': { Resources: { Queue: queue() } } });
    const { stdout } = await cli('diff Twice --template t.json --retain Thing --json');
    expect(JSON.parse(stdout).changes).toMatchObject([{ logicalId: 'Thing', note: 'retained; 2 instances' }]);
  });

  test('holds up neither a forced rollback nor a forced destroy, and --retain lets go of it', async () => {
    const deploying = deploy('Undo', {
      Queue: queue(),
      Thing: thing({ SilentOn: 'Delete', Url: ref('Queue') }),
      Bad: failing('Thing'),
    });
    await asked('Undo', 2);
    await cancelled('cancel Undo --force');
    expect(await deploying).toMatchObject({ error: 'CANCELLED', cause: expect.stringMatching(/^Bad .*rollback Undo/) });
    expect(await journal('Undo')).toMatchObject({
      segments: [{ operations: [{ logicalId: 'Queue' }, { logicalId: 'Thing' }] }],
    });

    const destroying = await start('destroy', { stackName: 'Undo' });
    await asked('Undo', 3);
    await cancelled(`cancel --execution ${destroying} --force`);
    expect((await state('Undo')).resources.Thing.physicalId).toBe('one');
    expect((await cli('destroy Undo --retain Thing --yes')).stderr).toMatch(
      /Warning: Undo: Thing is retained, but .*Queue/,
    );
    expect(await state('Undo')).toBeUndefined();
  });

  test('after a stop, a queued job can leave the recovery, and the advice of STACK_LOCKED frees the stack', async () => {
    local.cloud.faults.dropEvents();
    const stopped = await begin('Stopped', { Thing: thing({ SilentOn: 'Create' }) });
    await asked('Stopped', 1);
    await stop(stopped);
    const recovering = await begin('Stopped', { Thing: thing() });
    await until(async () => (await readMarker(local.backend.state, stackRef('Stopped'))).recovering);
    const { error, cause } = await deploy('Stopped', { Thing: thing() }, { lockTimeoutSeconds: 0 });
    expect(error).toBe('STACK_LOCKED');
    await cancelled(`cancel --execution ${recovering}`);

    // No status event arrives, so nothing is recovering the run now.
    await cancelled(/`cdkplane (.*?)`/.exec(cause)[1]);
    expect((await state('Stopped')).pendingDeletes).toMatchObject([{ logicalId: 'Thing' }]);
    await deployed('Stopped', { Thing: thing() }, { lockTimeoutSeconds: 0 });
  });
});

test('a forced cancel keeps a resource that Cloud Control has not named yet, and a destroy deletes it', async () => {
  const pools = async () =>
    (await client(CloudControlClient).send(new ListResourcesCommand({ TypeName: 'AWS::Cognito::UserPool' })))
      .ResourceDescriptions;
  const held = local.cloud.faults.hold({ operation: /:CreateResource$/ });
  const deploying = deploy('Unnamed', { Pool: resource('Cognito::UserPool') });
  await held.struck;
  await cancelled('cancel Unnamed --force', (text) => text.startsWith('Cancelling') && held.release());
  expect(await deploying).toMatchObject({ error: 'CANCELLED' });
  expect((await state('Unnamed')).pendingDeletes).toMatchObject([
    { record: { physicalId: expect.stringMatching(/request:/) } },
  ]);
  await until(async () => (await pools()).length === 1);
  expect(await run('destroy', { stackName: 'Unnamed' })).toMatchObject({ status: 'SUCCEEDED' });
  expect(await pools()).toEqual([]);
});

test('a plain cancel does not take back a forced one', async () => {
  const seen = [];
  for (const how of ['plain', 'force', 'plain'] as const) {
    await writeCancel(local.backend.work, cancelKey('run'), how);
    seen.push(await readCancel(local.backend.work, cancelKey('run')));
  }
  expect(seen).toEqual(['plain', 'force', 'force']);
});

describe('cancel --execution', () => {
  test('ends a job that queues, and leaves the run that it queues behind alone', async () => {
    const held = local.cloud.faults.hold({ operation: 's3:PutObject', text: 'Shop/us-east-1/state.json', nth: 1 });
    const first = deployed('Shop', { First: queue() });
    await held.struck;
    write({ 't.json': { Resources: { Second: queue() } } });
    const second = spawnCli('deploy Shop --template t.json --execution-arn-file ci/arn'.split(' '));
    await second.printed('Waiting for the deploy');
    const arn = readFileSync('ci/arn', 'utf8').trim();
    await cancelled(`cancel --execution ${arn}`);
    expect((await second.ended).stderr).toMatch(new RegExp(`Started ${arn}.*CANCELLED: .*before it changed Shop`, 's'));
    held.release();
    await first;
    expect(Object.keys((await state('Shop')).resources)).toEqual(['First']);

    const refusals = [
      [arn, 'RUN_NOT_FOUND', 'has already ended as FAILED'],
      [arn.replace('us-east-1', 'eu-west-1'), 'INVALID_INPUT', 'of this control plane'],
      [arn.replace('-deploy:', '-gc:'), 'INVALID_INPUT', 'of this control plane'],
      ['Shop', 'INVALID_INPUT', 'is not the ARN'],
      [`${arn} Shop`, 'INVALID_INPUT', 'either a stack or an execution'],
    ];
    for (const [given, code, words] of refusals) {
      const { failure } = await cli(`cancel --execution ${given}`);
      expect(failure).toEqual({ code, message: expect.stringContaining(words) });
    }
  });

  test('reaches each stack that the execution is running', async () => {
    const stackNames = ['Left', 'Right'];
    await Promise.all(stackNames.map((name) => deployed(name, { A: queue(), B: queue({}, { DependsOn: 'A' }) })));
    const held = local.cloud.faults.hold({ operation: 'sqs:DeleteQueue', text: /Left-|Right-/ });
    const destroying = await start('destroy', { stackNames });
    await until(() => held.hits.length === 2);
    await cancelled(`cancel --execution ${destroying}`, (text) => text.startsWith('Cancelling') && held.release());
    for (const name of stackNames) expect(await queuesOf(name)).toEqual([(await state(name)).resources.A.physicalId]);
  });

  test('between two stacks starts no further stack, and says which have finished', async () => {
    const Outputs = { Url: { Value: 'url', Export: { Name: 'url' } } };
    await deployed('Producer', { Queue: queue() }, {}, { Outputs });
    await deployed('Consumer', { Queue: queue({ Tags: [{ Key: 'url', Value: { 'Fn::ImportValue': 'url' } }] }) });
    const held = local.cloud.faults.hold({ operation: 's3:DeleteObject', text: 'open/us-east-1/Consumer' }, 'after');
    const destroying = await start('destroy', { stackNames: ['Producer', 'Consumer'] });
    await held.struck;
    await cancelled(`cancel --execution ${destroying}`, (text) => text.startsWith('Cancelling') && held.release());
    expect((await finished(destroying)).cause).toMatch(/not undone: Consumer\. Not started: Producer\./);
    expect([await queuesOf('Consumer'), (await queuesOf('Producer')).length]).toEqual([[], 1]);
  });
});

test('a cancel during the cleanup says that the new version stays', async () => {
  await deployed('Late', { Old: queue(), Older: queue({}, { DependsOn: 'Old' }) });
  const held = local.cloud.faults.hold({ operation: 'sqs:DeleteQueue', nth: 1 });
  const deploying = deploy('Late', { New: queue() });
  await held.struck;
  const { stdout } = await cli('cancel Late', (text) => text.startsWith('Cancelling') && held.release());
  expect(stdout).toMatch(/the new version stays.*the next deploy deletes it/);
  expect(await deploying).toMatchObject({ error: 'CANCELLED' });
  expect(await state('Late')).toMatchObject({ resources: { New: {} }, pendingDeletes: [{ logicalId: 'Old' }] });
});

describe('when the open-run marker is deleted during a run', () => {
  /** Holds a first deploy after it has created a queue, and deletes these of its files. */
  async function robbed(stackName: string, files: ('lock' | 'openRun')[], more = {}, options = {}) {
    const held = local.cloud.faults.hold({ operation: 's3:PutObject', text: 'receipts/', nth: 1 }, 'after');
    const result = deploy(stackName, { Mine: queue(), ...more }, options);
    await held.struck;
    for (const file of files) await local.backend.state.delete(stateKeys[file](stackRef(stackName)));
    return () => {
      held.release();
      return result;
    };
  }
  const recorded = async (stackName: string) =>
    recordsOf(await state(stackName)).map(({ record }) => record.physicalId);

  test.each([
    ['Both', ['lock', 'openRun']],
    ['Marker', ['openRun']],
  ])('and a second deploy runs, the first fails, and the state has the resources of both (%s)', async (name, files) => {
    const finish = await robbed(name, files, { Lone: queue() });
    await deployed(name, { Mine: queue(), Theirs: queue() }, { lockTimeoutSeconds: 0 });
    expect(await finish()).toMatchObject({ error: 'STATE_CONFLICT' });
    expect((await recorded(name)).sort()).toEqual((await queuesOf(name)).sort());
    // The first had saved no state, so each deploy generated a name of its own for `Mine`.
    expect((await state(name)).pendingDeletes).toMatchObject([{ logicalId: 'Mine', cause: 'replaced' }]);
    expect([(await queuesOf(name)).length, await journal(name)]).toEqual([4, undefined]);
  });

  test('and no second deploy comes, the run still saves its state and its journal', async () => {
    const finish = await robbed('Alone', ['lock', 'openRun'], { Bad: failing('Mine') }, { noRollback: true });
    expect(await finish()).toMatchObject({ status: 'FAILED' });
    expect(await recorded('Alone')).toEqual(await queuesOf('Alone'));
    expect(await run('rollback', { stackName: 'Alone' })).toMatchObject({ status: 'SUCCEEDED' });
    expect(await queuesOf('Alone')).toEqual([]);
  });
});

describe("a handler's response", () => {
  test('outlasts a crash before its result is saved, and is purged after a crash that follows it', async () => {
    const { faults } = local.cloud;
    const crashes = [
      faults.killTask({ caller: 'provision', operation: 's3:PutObject', text: /receipts.*"status":"done"/s, nth: 1 }),
      faults.killTask({ caller: 'provision', operation: 's3:ListObjectVersions' }),
    ];
    await deployed('Once', { Thing: thing() });
    await deployed('Once', { Thing: thing({ Size: 2 }) });
    expect((await state('Once')).resources.Thing.attributes.Value).toMatch(/^{{resolve:cdkplane-sealed:/);
    await run('destroy', { stackName: 'Once' });
    expect(crashes.map(({ hits }) => hits.length)).toEqual([1, 3]);
    expect([toldOf('Once'), await responses()]).toEqual([['Create', 'Update one', 'Delete one'], []]);
  });

  test('of FAILED with a new id is a failed replacement: the new id gets a Delete, with the new properties', async () => {
    await deployed('Swap', { Thing: thing() });
    expect(await deploy('Swap', { Thing: thing({ Id: 'two', FailOn: 'Update' }) })).toMatchObject({
      error: 'RESOURCE_FAILED',
    });
    expect(toldOf('Swap')).toEqual(['Create', 'Update one', 'Delete two']);
    expect(requestsOf('Swap')[2].ResourceProperties.Id).toBe('two');
    expect(recordsOf(await state('Swap'))).toMatchObject([{ record: { physicalId: 'one' } }]);
  });
});
