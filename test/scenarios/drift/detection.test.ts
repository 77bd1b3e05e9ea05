import { EventBridgeClient, PutRuleCommand, PutTargetsCommand } from '@aws-sdk/client-eventbridge';
import { IAMClient, PutRolePolicyCommand } from '@aws-sdk/client-iam';
import { LambdaClient, UpdateFunctionConfigurationCommand } from '@aws-sdk/client-lambda';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { DeleteTopicCommand, SNSClient } from '@aws-sdk/client-sns';
import { CreateQueueCommand, ReceiveMessageCommand, SetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { captureCli } from '../../support/cli';
import { useCloud } from '../../support/cloud';
import { documentedEvent } from '../../support/events';
import { stateKeys } from '../../support/keys';
import { inlineHandler, parameter, queue, REGION, ref, resource, stacksIn, topic } from '../../support/stacks';

const local = useCloud();
const { client } = local;
const { deployed, state } = stacksIn(local);

const get = async (path: string) => (await fetch(`${local.cloud.env.CDKPLANE_API_URL}v1/${path}`)).json();
const statusOf = async (name: string) =>
  (await get('stacks')).stacks.find(({ stackName }) => stackName === name).status;
const idOf = async (stackName: string, logicalId: string) => (await state(stackName)).resources[logicalId].physicalId;
const setTimeoutOf = (QueueUrl: string, VisibilityTimeout: string) =>
  client(SQSClient).send(new SetQueueAttributesCommand({ QueueUrl, Attributes: { VisibilityTimeout } }));

async function check(stackName: string) {
  const { status, cause, output } = await local.run('drift', { stackName });
  expect({ status, cause }).toEqual({ status: 'SUCCEEDED' });
  return output.stacks[0];
}

afterEach(() => local.cloud.faults.clear());

test('a change by hand is found, stored, sent and shown, until a deploy outdates it and a destroy removes it', async () => {
  const { QueueUrl } = await client(SQSClient).send(new CreateQueueCommand({ QueueName: 'alerts' }));
  const pattern = { source: ['cdkplane'], 'detail-type': ['Drift Checked'], detail: { status: ['DRIFTED'] } };
  await client(EventBridgeClient).send(new PutRuleCommand({ Name: 'drift', EventPattern: JSON.stringify(pattern) }));
  const Targets = [{ Id: 'queue', Arn: `arn:aws:sqs:${REGION}:123456789012:alerts` }];
  await client(EventBridgeClient).send(new PutTargetsCommand({ Rule: 'drift', Targets }));
  const Jobs = queue({ VisibilityTimeout: 60 }, { Metadata: { 'aws:cdk:path': 'Shop/Work/Jobs/Resource' } });
  const resources = { Jobs, News: topic(), Level: parameter('info') };
  await deployed('Shop', resources);
  expect(await get('stacks/Shop/drift')).toMatchObject({ status: 'NOT_CHECKED', outdated: false });
  expect(await captureCli(['drift', 'Shop', '--fail'])).toMatchObject({
    stdout: 'Shop: no drift, 3 in sync\n',
    exitCode: 0,
  });

  await setTimeoutOf(await idOf('Shop', 'Jobs'), '300');
  await client(SNSClient).send(new DeleteTopicCommand({ TopicArn: await idOf('Shop', 'News') }));
  const before = local.cloud.callLog.length;
  const found = await check('Shop');
  const differences = [{ path: 'VisibilityTimeout', expected: 60, actual: 300 }];
  expect(found).toMatchObject({ status: 'DRIFTED', inSync: 1, unchecked: [] });
  expect(found.drifted).toMatchObject([
    { logicalId: 'Jobs', status: 'MODIFIED', differences },
    { logicalId: 'News', status: 'DELETED', differences: [] },
  ]);
  const byReader = local.cloud.callLog.slice(before).filter(({ caller }) => caller === 'read');
  expect(byReader.map(({ operation }) => operation)).toContain('sqs:GetQueueAttributes');
  expect(byReader.filter(({ operation }) => !/:(Get|List|Describe)/.test(operation))).toEqual([]);
  expect(local.cloud.denials).toEqual([]);
  expect(await get('stacks/Shop/drift')).toMatchObject(found);
  expect(await statusOf('Shop')).toBe('drifted');

  const { Messages } = await client(SQSClient).send(new ReceiveMessageCommand({ QueueUrl, WaitTimeSeconds: 5 }));
  const { detail } = JSON.parse(Messages[0].Body);
  const { executionArn, checkedAt } = detail;
  expect(detail).toEqual({ ...documentedEvent('Drift Checked').detail, executionArn, checkedAt });

  const printed = await captureCli(['drift', '--fail']);
  expect(printed.stdout).toMatch(/\[~\] Work\/Jobs \(AWS::SQS::Queue\).*VisibilityTimeout: 60 -> 300.*\[-\] News/s);
  expect(printed.stderr).toContain('cdkplane deploy Shop --exclusively --revert-drift');
  expect(printed.exitCode).toBe(1);
  expect((await captureCli(['drift', 'Shop'])).exitCode).toBe(0);

  await deployed('Shop', resources);
  expect(await statusOf('Shop')).toBe('drifted');
  await deployed('Shop', { ...resources, Level: parameter('debug') });
  expect(await get('stacks/Shop/drift')).toMatchObject({ status: 'NOT_CHECKED', outdated: true, drifted: [] });
  expect(await statusOf('Shop')).toBe('healthy');

  await local.run('destroy', { stackName: 'Shop' });
  expect(await local.backend.state.head(stateKeys.drift({ stackName: 'Shop', region: REGION }))).toBeUndefined();
  expect((await get('stacks/Shop/drift')).error.code).toBe('STACK_NOT_FOUND');
  expect(await statusOf('Shop')).toBe('destroyed');
});

test('no secret is read or shown, whether declared or typed by hand, and no property passes through the Map', async () => {
  const secrets = [
    'from-secrets-manager',
    'given-as-noecho',
    'typed-over-noecho',
    'typed-over-reference',
    'typed-beside',
  ];
  const [stored, given, overNoEcho, overReference, beside] = secrets;
  await client(SecretsManagerClient).send(new CreateSecretCommand({ Name: 'db', SecretString: stored }));
  const Variables = { DB: '{{resolve:secretsmanager:db}}', LEVEL: 'declared-level' };
  const resources = {
    ...inlineHandler('exports.handler = () => {}', { Environment: { Variables }, LoggingConfig: { LogGroup: 'own' } }),
    Stored: parameter(ref('Key'), { Name: '/key' }),
  };
  await deployed(
    'Vault',
    resources,
    { parameters: { Key: given } },
    { Parameters: { Key: { Type: 'String', NoEcho: true } } },
  );
  const clean = await check('Vault');
  expect(clean).toMatchObject({ status: 'IN_SYNC', inSync: 3 });
  expect(clean.skipped[0].properties).toContainEqual({ path: 'Environment.Variables.DB', reason: 'secret' });

  await client(SSMClient).send(new PutParameterCommand({ Name: '/key', Value: overNoEcho, Overwrite: true }));
  const Environment = { Variables: { ...Variables, DB: overReference, COPY: beside } };
  await client(LambdaClient).send(
    new UpdateFunctionConfigurationCommand({ FunctionName: 'handler', Environment, Description: given }),
  );
  const found = await check('Vault');
  expect(found.drifted.flatMap(({ differences }) => differences)).toEqual([
    { path: 'Environment.Variables.COPY', expected: null, actual: '****' },
    { path: 'Value', expected: '****', actual: '****' },
  ]);
  const events = ['drift', 'read'].flatMap((name) => local.cloud.invocations(name).map(({ event }) => event));
  const seen = JSON.stringify([found, await get('stacks/Vault/drift'), local.cloud.logs(), events]);
  expect(secrets.filter((secret) => seen.includes(secret))).toEqual([]);
  expect(JSON.stringify(local.cloud.invocations('drift').map(({ event }) => event))).not.toContain('declared-level');
  expect(local.cloud.callLog.filter(({ caller, operation }) => caller === 'read' && /Secret/.test(operation))).toEqual(
    [],
  );
});

test("a nested stack is checked with its root, and another stack's policy on a role is not drift", async () => {
  const PolicyDocument = {
    Version: '2012-10-17',
    Statement: [{ Effect: 'Allow', Action: 'sqs:SendMessage', Resource: '*' }],
  };
  const { Role } = inlineHandler('');
  Object.assign(Role.Properties, { RoleName: 'shared', Policies: [{ PolicyName: 'own', PolicyDocument }] });
  await local.backend.work.put(
    'uploads/child.json',
    JSON.stringify({ Resources: { Inner: queue({ VisibilityTimeout: 10 }) } }),
  );
  const TemplateURL = `https://${local.backend.work.name}.s3.amazonaws.com/uploads/child.json`;
  await deployed('Base', { Role, Child: resource('CloudFormation::Stack', { TemplateURL }) });
  await deployed('Guest', {
    Policy: resource('IAM::Policy', { PolicyName: 'guest', PolicyDocument, Roles: ['shared'] }),
  });
  expect(await check('Base')).toMatchObject({ status: 'IN_SYNC', inSync: 2 });

  await setTimeoutOf(await idOf('Base~Child', 'Inner'), '20');
  const policy = { RoleName: 'shared', PolicyName: 'by-hand', PolicyDocument: JSON.stringify(PolicyDocument) };
  await client(IAMClient).send(new PutRolePolicyCommand(policy));
  expect((await check('Base')).drifted).toMatchObject([
    { logicalId: 'Role', differences: [{ expected: null, actual: { PolicyName: 'by-hand' } }] },
    { logicalId: 'Inner', stackName: 'Base~Child' },
  ]);
  expect((await get('stacks/Base~Child/drift')).drifted).toMatchObject([{ logicalId: 'Inner' }]);
  expect(await local.run('drift', { stackName: 'Base~Child' })).toMatchObject({ error: 'INVALID_INPUT' });
  expect(await local.run('drift', { stackName: 'Bass' })).toMatchObject({
    error: 'STACK_NOT_FOUND',
    cause: expect.stringContaining('Base'),
  });
});

test('what cannot be read is unchecked, and a throttled read is tried again', async () => {
  await deployed('Partly', { Jobs: queue(), News: topic() });
  const { faults } = local.cloud;
  faults.fail({ caller: 'read', operation: /^sns:/ }, { code: 'AuthorizationError', message: 'Not you', status: 403 });
  const throttled = faults.throttle({ caller: 'read', operation: /^sqs:/, times: 1 });
  await local.backend.state.put(stateKeys.state({ stackName: 'Damaged', region: REGION }), '{');
  const { output } = await local.run('drift', { stackNames: ['Partly', 'Damaged'] });
  expect(throttled.hits).toHaveLength(1);
  expect(output.stacks).toMatchObject([
    { stackName: 'Damaged', status: 'NOT_CHECKED', unchecked: [{ reason: expect.stringContaining('not valid JSON') }] },
    { status: 'PARTLY_CHECKED', inSync: 1, drifted: [], unchecked: [{ logicalId: 'News', reason: 'Not you' }] },
  ]);
  expect((await captureCli(['drift', 'Damaged', '--fail'])).exitCode).toBe(1);
  await local.backend.state.delete(stateKeys.state({ stackName: 'Damaged', region: REGION }));
});

test('a check holds up no deploy, and reports a stack that one changes as unchecked', async () => {
  const resources = (VisibilityTimeout: number) => ({ Jobs: queue({ VisibilityTimeout }) });
  const changing = { status: 'NOT_CHECKED', drifted: [], unchecked: [{ reason: expect.stringContaining('A run is') }] };
  await deployed('Busy', resources(1));
  const read = local.cloud.faults.hold({ caller: 'read', operation: 'sqs:GetQueueAttributes' });
  const checking = check('Busy');
  await read.struck;
  await deployed('Busy', resources(2));
  read.release();
  expect(await checking).toMatchObject(changing);

  const write = local.cloud.faults.hold({ operation: 'sqs:SetQueueAttributes' }, 'after');
  const deploying = deployed('Busy', resources(3));
  await write.struck;
  expect(await check('Busy')).toMatchObject(changing);
  expect(await statusOf('Busy')).toBe('running');
  write.release();
  await deploying;
  expect(await check('Busy')).toMatchObject({ status: 'IN_SYNC' });
});
