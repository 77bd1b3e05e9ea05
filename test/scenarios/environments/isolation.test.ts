import { IAM } from '@aws-sdk/client-iam';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SFN } from '@aws-sdk/client-sfn';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { range } from 'es-toolkit';
import { assemblyOf, zipped } from '../../functions/assembly/fixtures';
import { upload } from '../../support/assembly';
import { getAtt, inlineHandler, parameter, queue, ref, resource } from '../../support/stacks';
import { accountOf, DEV, EUROPE, PROD, useEnvironments } from './setup';

const { local, deploy, deployed, stateIn } = useEnvironments();
const valueIn = async (uri: string, Name: string) =>
  (await local.client(SSM, uri).getParameter({ Name })).Parameter.Value;
const queuesIn = async (uri?: string) =>
  (await local.client(SQS, uri).listQueues({ QueueNamePrefix: 'same' })).QueueUrls ?? [];

test('runs for two accounts interleave on the same warm workers, and no call reaches the wrong account', async () => {
  const chain = range(6).map((n) => [
    `Q${n}`,
    queue({ QueueName: `same-${n}` }, n > 0 ? { DependsOn: `Q${n - 1}` } : {}),
  ]);
  const Resources = (owner: string) => ({
    ...Object.fromEntries(chain),
    Role: { ...inlineHandler('').Role, Properties: { ...inlineHandler('').Role.Properties, RoleName: 'same' } },
    Owner: parameter(owner, { Name: '/same/owner' }),
    Stream: resource('Logs::LogGroup', { LogGroupName: 'same' }),
  });
  const exporting = { Outputs: { Url: { Value: ref('Q0'), Export: { Name: 'same' } } } };
  const from = local.cloud.callLog.length;
  const both = (run) => Promise.all([DEV, PROD].map(run));
  await both((environment) => deployed('Same', Resources(environment), { environment }, exporting));

  for (const uri of [DEV, PROD]) {
    expect(await valueIn(uri, '/same/owner')).toBe(uri);
    expect(await queuesIn(uri)).toEqual(range(6).map(() => expect.stringContaining(accountOf(uri))));
    await deployed(
      'Reader',
      { Copy: parameter({ 'Fn::ImportValue': 'same' }, { Name: '/copy' }) },
      { environment: uri },
    );
    expect(await valueIn(uri, '/copy')).toContain(accountOf(uri));
  }
  expect([await queuesIn(), await queuesIn(EUROPE)]).toEqual([[], []]);
  expect(await deploy('Reader', { Copy: parameter({ 'Fn::ImportValue': 'same' }) })).toMatchObject({
    error: 'EXPORT_NOT_FOUND',
  });

  const destroyed = await local.run('destroy', { stackNames: [`${DEV}/Same`, `${DEV}/Reader`] });
  expect(destroyed.output.stacks).toMatchObject([{ stackName: 'Reader', environment: DEV }, { stackName: 'Same' }]);
  expect([(await queuesIn(DEV)).length, (await queuesIn(PROD)).length]).toEqual([0, 6]);
  expect((await local.client(IAM, PROD).getRole({ RoleName: 'same' })).Role.Arn).toContain(accountOf(PROD));

  // Each task reads its request from its run's folder, and each run is of one environment.
  const accountOfRun = new Map(
    local.cloud.executions().flatMap(({ output }) => {
      const result = JSON.parse(output ?? '{}');
      return (result.stacks ?? [result]).flatMap(({ runId, environment }) =>
        runId ? [[runId, accountOf(environment)]] : [],
      );
    }),
  );
  const calls = local.cloud.callLog.slice(from).filter(({ caller }) => caller === 'provision');
  const tasks = calls.flatMap(({ invocationId, resource }) => {
    const runId = /runs\/([^/]+)\/rounds/.exec(resource)?.[1];
    return runId ? [[invocationId, accountOfRun.get(runId)] as const] : [];
  });
  const accountOfTask = new Map(tasks);
  const toServices = calls.filter(({ operation }) => !/^(s3|sts):/.test(operation));
  expect(toServices.length).toBeGreaterThan(30);
  expect(
    toServices.filter(
      ({ invocationId, account, region }) => account !== accountOfTask.get(invocationId) || region !== 'eu-west-1',
    ),
  ).toEqual([]);

  const served = new Map<unknown, Set<unknown>>();
  for (const { id, worker } of local.cloud.invocations('provision'))
    if (accountOfTask.has(id)) served.set(worker, (served.get(worker) ?? new Set()).add(accountOfTask.get(id)));
  expect([...served.values()].some((accounts) => accounts.size === 2)).toBe(true);
});

test("references, lookups and custom resources use the stack's environment, and NoEcho values the home key", async () => {
  for (const uri of [undefined, PROD]) {
    await local.client(SSM, uri).putParameter({ Name: '/size', Type: 'String', Value: `size of ${uri}` });
    await local.client(SecretsManager, uri).createSecret({ Name: 'login', SecretString: `login of ${uri}` });
  }
  const answer = `const response = require('./cfn-response');
    exports.handler = (event, context) => response.send(event, context, response.SUCCESS, { Arn: context.invokedFunctionArn }, 'id', true);`;
  const values = {
    Secret: '{{resolve:secretsmanager:login}}',
    Plain: '{{resolve:ssm:/size}}',
    Typed: ref('Size'),
    Hidden: ref('Password'),
    Zone: { 'Fn::Select': [0, { 'Fn::GetAZs': '' }] },
    Where: { 'Fn::Sub': '${AWS::AccountId} ${AWS::Region}' },
    Handled: getAtt('Custom'),
  };
  const Resources = {
    ...inlineHandler(answer),
    Custom: resource('Custom::Where', { ServiceToken: getAtt('Handler') }),
    ...Object.fromEntries(Object.entries(values).map(([id, value]) => [id, parameter(value, { Name: `/got/${id}` })])),
  };
  const Parameters = {
    Size: { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/size' },
    Password: { Type: 'String', NoEcho: true },
  };
  const options = { environment: PROD, parameters: { Password: 'hunter2-hunter2' } };
  await deployed('Values', Resources, options, { Parameters });
  expect(await Promise.all(Object.keys(values).map((id) => valueIn(PROD, `/got/${id}`)))).toEqual([
    `login of ${PROD}`,
    `size of ${PROD}`,
    `size of ${PROD}`,
    'hunter2-hunter2',
    'eu-west-1a',
    '222222222222 eu-west-1',
    'arn:aws:lambda:eu-west-1:222222222222:function:handler',
  ]);
  expect(JSON.stringify(await stateIn(PROD, 'Values'))).not.toMatch(/hunter2|login of/);
  expect((await deployed('Values', Resources, options, { Parameters })).counts).toEqual({
    created: 0,
    updated: 0,
    deleted: 0,
  });
  expect(await local.run('destroy', { stackName: 'Values', environment: PROD })).toMatchObject({ status: 'SUCCEEDED' });
});

test('Fn::GetStackOutput reads another region and another account, after the stack that it names', async () => {
  const producer = (value: string) => ({
    Resources: { Value: parameter(value) },
    Outputs: { Out: { Value: getAtt('Value', 'Value') } },
  });
  const read = (where) => ({
    'Fn::GetStackOutput': { StackName: 'Source', OutputName: 'Out', Region: 'eu-west-1', ...where },
  });
  const RoleArn = `arn:aws:iam::${accountOf(PROD)}:role/reader`;
  const Resources = { A: parameter(read({}), { Name: '/a' }), B: parameter(read({ RoleArn }), { Name: '/b' }) };
  const source = (environment, value) => ({
    environment,
    properties: { stackName: 'Source' },
    template: producer(value),
  });
  const app = async (release: string) => {
    const stacks = {
      Consumer: { template: { Resources } },
      Near: source(EUROPE, `near ${release}`),
      Far: source(PROD, `far ${release}`),
    };
    return upload(local.backend, `${release}.zip`, await zipped(assemblyOf(stacks)));
  };

  for (const release of ['first', 'second']) {
    const { output } = await local.run('plan', { assembly: await app(release) });
    expect(output.stacks.at(-1)).toMatchObject({
      stackName: 'Consumer',
      changes: [{ logicalId: 'A' }, { logicalId: 'B' }],
    });
    expect(await local.run('deploy', { planId: output.planId })).toMatchObject({ status: 'SUCCEEDED' });
    expect([await valueIn('', '/a'), await valueIn('', '/b')]).toEqual([`near ${release}`, `far ${release}`]);
  }
  expect(await local.run('deploy', { assembly: await app('third'), stackName: 'Source' })).toMatchObject({
    error: 'INVALID_INPUT',
    cause: expect.stringContaining('Near, Far'),
  });
  expect(await local.run('deploy', { assembly: await app('third'), recreate: ['Source:Value'] })).toMatchObject({
    error: 'INVALID_INPUT',
    cause: expect.stringContaining('several environments'),
  });
  const unlisted = { B: parameter(read({ RoleArn: 'arn:aws:iam::999999999999:role/reader' })) };
  expect(await deploy('Other', unlisted)).toMatchObject({ error: 'WRONG_ENVIRONMENT' });

  const { output } = await local.run('destroy', { stackNames: [`${PROD}/Source`, 'Consumer', `${EUROPE}/Source`] });
  expect(output.stacks.map(({ stackName }) => stackName)).toEqual(['Consumer', 'Source', 'Source']);
});

test('an environment that is not listed is refused with the commands that add it', async () => {
  expect(await deploy('Shop', { Queue: queue() }, { environment: 'aws://333333333333/eu-west-1' })).toMatchObject({
    error: 'WRONG_ENVIRONMENT',
    cause: expect.stringMatching(
      /install --target --trust 123456789012 .*install --environment aws:\/\/333333333333\/eu-west-1/,
    ),
  });
});

test('a stopped run in another account is recovered there', async () => {
  const held = local.cloud.faults.hold({ operation: 'sqs:CreateQueue' }, 'after');
  const template = { Resources: { Queue: queue({ QueueName: 'same-stopped' }) } };
  const executionArn = await local.start('deploy', { stackName: 'Stopped', template, environment: DEV });
  await held.struck;
  await local.client(SFN).stopExecution({ executionArn });
  held.release();
  await local.cloud.idle();
  expect(Object.keys((await stateIn(DEV, 'Stopped')).resources)).toEqual(['Queue']);
  expect(await stateIn(undefined, 'Stopped')).toBeUndefined();
  expect(await local.run('destroy', { stackName: `${DEV}/Stopped` })).toMatchObject({ status: 'SUCCEEDED' });
  expect(await queuesIn(DEV)).toEqual([]);
});
