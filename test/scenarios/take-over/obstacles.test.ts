import { CloudControl } from '@aws-sdk/client-cloudcontrol';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { useCloud } from '../../support/cloud';
import { cloudFormationIn } from '../../support/cloudformation';
import { lifecycleConfig } from '../../support/lifecycle-configs';
import { failing, getAtt, inlineHandler, parameter, queue, ref, resource, stacksIn } from '../../support/stacks';

const local = useCloud();
const cloudFormation = cloudFormationIn(local);
const { deploy, deployed, state } = stacksIn(local);
const TAKE_OVER = { fromCloudFormation: true };

async function inCloudFormation(StackName: string, Resources: object, sections = {}, input = {}) {
  const TemplateBody = JSON.stringify({ Resources, ...sections });
  await cloudFormation.client().createStack({ StackName, TemplateBody, Capabilities: ['CAPABILITY_IAM'], ...input });
  return (await cloudFormation.settled(StackName)).StackId;
}

const statusOf = async (stackId: string) => (await cloudFormation.describe(stackId)).StackStatus;
const queueUrls = async (QueueNamePrefix: string) =>
  (await local.client(SQS).listQueues({ QueueNamePrefix })).QueueUrls ?? [];

afterEach(() => local.cloud.faults.clear());

test('a deploy without the flag points to it, and with the flag a new stack is simply created', async () => {
  await inCloudFormation('Plain', { Queue: queue() });
  expect(await deploy('Plain', { Queue: queue() })).toMatchObject({
    error: 'STACK_IN_CLOUDFORMATION',
    cause: expect.stringContaining('--from-cloud-formation'),
  });
  expect((await deployed('Fresh', { Queue: queue() }, TAKE_OVER)).counts).toMatchObject({ created: 1 });
});

test('every obstacle is refused at once, and CloudFormation is not called to change anything', async () => {
  const putImage = (Value: string) =>
    local.client(SSM).putParameter({ Name: 'image', Type: 'String', Value, Overwrite: true });
  await putImage('old');
  const Parameters = { Image: { Type: 'AWS::SSM::Parameter::Value<String>', Default: 'image' } };
  const Resources = { Image2: parameter(ref('Image')), Script: lifecycleConfig('script', 'a'), Text: parameter('é?') };
  const StackPolicyBody = JSON.stringify({
    Statement: [{ Effect: 'Deny', Action: 'Update:*', Principal: '*', Resource: '*' }],
  });
  const stackId = await inCloudFormation('Blocked', Resources, { Parameters }, { StackPolicyBody });
  await putImage('new');

  const { cause } = await deploy('Blocked', { ...Resources, Text: parameter('other') }, TAKE_OVER, { Parameters });

  for (const reason of [
    'has a stack policy',
    'SSM parameter image has changed',
    'UNSUPPORTED_TYPE',
    'Resources.Text',
  ]) {
    expect(cause).toContain(reason);
  }
  expect([await statusOf(stackId), await state('Blocked')]).toEqual(['CREATE_COMPLETE', undefined]);
});

test('a stack that cannot be updated is refused', async () => {
  await inCloudFormation('Broken', { Bad: failing() });
  expect(await deploy('Broken', { Queue: queue() }, TAKE_OVER)).toMatchObject({
    error: 'IMPORT_FAILED',
    cause: expect.stringContaining('is in ROLLBACK_COMPLETE'),
  });
});

test('a resource that is gone fails the take-over before any change, and the remedy works', async () => {
  const Resources = { Queue: queue(), Lost: parameter('lost', { Name: 'lost' }) };
  const stackId = await inCloudFormation('Gone', Resources);
  await local.client(SSM).deleteParameter({ Name: 'lost' });

  const dryRun = await deploy('Gone', Resources, { ...TAKE_OVER, dryRun: true });
  expect(dryRun.cause).toContain("--import 'Gone:Lost=lost'");
  const { error, cause } = await deploy('Gone', Resources, TAKE_OVER);
  expect([error, await statusOf(stackId), await state('Gone')]).toEqual([
    'IMPORT_FAILED',
    'CREATE_COMPLETE',
    undefined,
  ]);
  expect(cause).toContain("--import 'Gone:Lost=lost'");
  expect((await deploy('Gone', Resources, { ...TAKE_OVER, import: { Lots: 'lost' } })).cause).toContain('Did you mean');

  const { warnings, counts } = await deployed('Gone', Resources, { ...TAKE_OVER, import: { 'Gone:Lost': 'lost' } });
  expect([warnings, counts.imported]).toEqual([[expect.stringContaining('--recreate Gone:Lost')], 2]);
  await deployed('Gone', Resources, { recreate: ['Gone:Lost'] });
  expect((await local.client(SSM).getParameter({ Name: 'lost' })).Parameter.Value).toBe('lost');
});

test('Data that CloudFormation hides fails the take-over, and nothing is recorded', async () => {
  const code = `exports.handler = async (event) => {
    const body = JSON.stringify({ ...event, Status: 'SUCCESS', PhysicalResourceId: 'p', NoEcho: true, Data: { Key: 'k' } });
    await new Promise((done) => require('node:http').request(event.ResponseURL, { method: 'PUT' }, done).end(body));
  };`;
  const Secret = resource('Custom::Secret', { ServiceToken: getAtt('Handler') });
  const Resources = { ...inlineHandler(code), Secret, User: parameter(getAtt('Secret', 'Key')) };
  const stackId = await inCloudFormation('Hidden', Resources);

  expect((await deploy('Hidden', Resources, TAKE_OVER)).cause).toContain('answered with NoEcho');
  expect([await statusOf(stackId), await state('Hidden')]).toEqual(['UPDATE_COMPLETE', undefined]);
});

test('a second try records what CloudFormation has by then, with the policies that the user wrote', async () => {
  const first = { Kept: queue({}, { DeletionPolicy: 'Retain' }), Dropped: queue() };
  const stackId = await inCloudFormation('Twice', first);
  const refuseDelete = () =>
    local.cloud.faults.fail({ operation: 'cloudformation:DeleteStack' }, { code: 'ValidationError' });
  const fault = refuseDelete();
  expect((await deploy('Twice', first, TAKE_OVER)).cause).toContain('The resources are recorded');
  expect((await deploy('Twice', first)).error).toBe('STACK_IN_CLOUDFORMATION');
  expect((await local.run('destroy', { stackName: 'Twice' })).error).toBe('STACK_IN_CLOUDFORMATION');

  // A pipeline deploys with CloudFormation in between, which takes Retain off again.
  const second = { Kept: first.Kept, Dropped: first.Dropped, Added: queue() };
  await cloudFormation
    .client()
    .updateStack({ StackName: stackId, TemplateBody: JSON.stringify({ Resources: second }) });
  await cloudFormation.settled(stackId);
  expect((await deploy('Twice', second, TAKE_OVER)).status).toBe('FAILED');
  fault.release();
  await deployed('Twice', second, TAKE_OVER);

  expect([await statusOf(stackId), (await queueUrls('Twice')).length]).toEqual(['DELETE_COMPLETE', 3]);
  await local.run('destroy', { stackName: 'Twice' });
  expect(await queueUrls('Twice')).toEqual([expect.stringContaining('Kept')]);
});

test('a stack that changes during the take-over is kept', async () => {
  const stackId = await inCloudFormation('Raced', { Queue: queue() });
  const isOurWrite = ({ operation, resource: key }) => operation === 's3:PutObject' && /Raced.*state\.json/.test(key);
  const hold = local.cloud.faults.hold({ where: isOurWrite });
  const running = deploy('Raced', { Queue: queue() }, TAKE_OVER);
  await hold.struck;
  const TemplateBody = JSON.stringify({ Resources: { Queue: queue() } });
  await cloudFormation.client().updateStack({ StackName: stackId, TemplateBody });
  hold.release();

  expect((await running).cause).toContain('does not retain Queue');
  expect([await statusOf(stackId), (await queueUrls('Raced')).length]).toEqual(['UPDATE_COMPLETE', 1]);
});

test('a stored plan takes over a resource with a compound identifier, which is then ours to change', async () => {
  const resourcesWith = (FilterPattern: string) => ({
    Logs: resource('Logs::LogGroup'),
    Errors: resource('Logs::MetricFilter', {
      LogGroupName: ref('Logs'),
      FilterPattern,
      MetricTransformations: [{ MetricName: 'errors', MetricNamespace: 'shop', MetricValue: '1' }],
    }),
  });
  await inCloudFormation('Compound', resourcesWith('ERROR'));
  const ids = await cloudFormation.physicalIds('Compound');
  const plan = await local.run('plan', {
    stackName: 'Compound',
    template: { Resources: resourcesWith('ERROR') },
    ...TAKE_OVER,
  });
  expect(plan.output.stacks[0].changes.map(({ action }) => action)).toEqual(['IMPORT', 'IMPORT']);
  expect(await local.run('deploy', { planId: plan.output.planId })).toMatchObject({ status: 'SUCCEEDED' });

  await deployed('Compound', resourcesWith('FATAL'));
  const request = { TypeName: 'AWS::Logs::MetricFilter', Identifier: `${ids.Logs}|${ids.Errors}` };
  const { ResourceDescription } = await local.client(CloudControl).getResource(request);
  expect(JSON.parse(ResourceDescription.Properties).FilterPattern).toBe('FATAL');
});
