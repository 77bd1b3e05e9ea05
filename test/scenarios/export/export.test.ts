import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { partition } from 'es-toolkit/array';
import { mapValues } from 'es-toolkit/object';
import { collect } from '../../../functions/core/collect';
import { upload } from '../../support/assembly';
import { captureCli } from '../../support/cli';
import { useCloud } from '../../support/cloud';
import { LIFECYCLE_CONFIG, NAME } from '../../support/lifecycle-configs';
import { readingBack } from '../../support/read-back';
import { failing, getAtt, inlineHandler, parameter, queue, ref, resource, topic } from '../../support/stacks';
import { exportsIn } from './support';

const ABROAD = 'aws://210987654321/eu-west-1';
const local = useCloud({ environments: [ABROAD] });
const { cloudFormation, deploy, deployed, exported, exportStack, refusals, state, lock, index, queues } =
  exportsIn(local);
const { valueAt } = readingBack(local);

const policyOf = (name: string) =>
  resource('SQS::QueuePolicy', {
    Queues: [ref(name)],
    PolicyDocument: {
      Statement: [{ Effect: 'Allow', Principal: '*', Action: 'sqs:SendMessage', Resource: getAtt(name) }],
    },
  });
const hasPolicy = async (QueueUrl: string) =>
  'Policy' in (await local.client(SQS).getQueueAttributes({ QueueUrl, AttributeNames: ['All'] })).Attributes;

async function nested(name: string, template: object, properties = {}) {
  const TemplateURL = (await upload(local.backend, name, JSON.stringify(template))).replace(
    /^s3:\/\/([^/]+)/,
    'https://$1.s3.amazonaws.com',
  );
  return resource('CloudFormation::Stack', { TemplateURL, ...properties });
}

/** It answers with the value of the parameter `/answer`, and fails if that is `no`. */
const ANSWERING = `const { SSM } = require('@aws-sdk/client-ssm');
exports.handler = async (event) => {
  const { Value } = (await new SSM().getParameter({ Name: '/answer' })).Parameter;
  if (event.RequestType === 'Delete') await new SSM().putParameter({ Name: '/deleted', Value: 'yes', Type: 'String' });
  const Status = Value === 'no' ? 'FAILED' : 'SUCCESS';
  const response = { ...event, Status, Reason: 'It said no.', PhysicalResourceId: 'thing', Data: { Value } };
  await fetch(event.ResponseURL, { method: 'PUT', body: JSON.stringify(response) });
};`;
const answer = (Value: string) =>
  local.client(SSM).putParameter({ Name: '/answer', Value, Type: 'String', Overwrite: true });

test('secrets, conditions, outputs, protection and a large template get across, and an update replaces nothing', async () => {
  const child = {
    Parameters: {
      Given: { Type: 'String', NoEcho: true },
      Own: { Type: 'String', NoEcho: true, Default: 'own-secret' },
    },
    Resources: { Both: parameter({ 'Fn::Sub': '${Given} ${Own}' }, { Name: '/both' }) },
  };
  const Resources = {
    Queue: queue(),
    Policy: policyOf('Queue'),
    Never: queue({}, { Condition: 'No' }),
    Group: resource('Logs::QueryDefinition', { Name: 'whole', QueryString: 'fields é' }),
    Choice: parameter({ 'Fn::If': ['No', getAtt('Never'), getAtt('Queue')] }, {}, { DependsOn: 'Policy' }),
    Child: await nested('secrets.json', child, { Parameters: { Given: ref('Secret') } }),
  };
  const sections = {
    Metadata: { Padding: 'x'.repeat(60_000) },
    Parameters: { Secret: { Type: 'String', NoEcho: true } },
    Conditions: { No: { 'Fn::Equals': ['a', 'b'] } },
    Outputs: { Url: { Value: ref('Queue'), Export: { Name: 'whole-url' } } },
  };
  await deployed('Whole', Resources, { parameters: { Secret: 'given-secret' }, tags: { team: 'a' } }, sections);
  const consumer = { Copy: parameter({ 'Fn::ImportValue': 'whole-url' }, { Name: '/copy' }) };
  await deployed('Consumer', consumer);
  expect(await refusals('Consumer')).toEqual([expect.stringContaining('Export Whole first')]);
  const [url] = await queues('Whole');
  const key = local.backend.state.keys.state({ stackName: 'Whole', region: 'us-east-1' });
  const stored = await state('Whole');
  stored.resources.Policy.madeElsewhere = true;
  await local.backend.state.put(key, JSON.stringify({ ...stored, terminationProtection: true }));

  const output = await exported('Whole', { message: 'back' });
  expect(output).toMatchObject({
    exported: true,
    warnings: [
      expect.anything(),
      expect.stringContaining('What Policy declares'),
      expect.stringContaining('Consumer will'),
    ],
  });
  expect(await cloudFormation.describe('Whole')).toMatchObject({
    StackId: output.stackId,
    EnableTerminationProtection: true,
    Outputs: [{ OutputValue: url, ExportName: 'whole-url' }],
  });
  expect([await state('Whole'), await state('Whole~Child'), await lock('Whole')]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect((await index('Whole')).runs[0]).toMatchObject({ command: 'export', result: 'SUCCEEDED', message: 'back' });

  const Bucket = local.backend.defaultAssetStorage.bucket;
  const { Contents } = await local.client(S3).listObjectsV2({ Bucket });
  const texts = [JSON.stringify(output)];
  for (const { Key } of Contents)
    texts.push(await (await local.client(S3).getObject({ Bucket, Key })).Body.transformToString());
  for (const { key } of await collect(local.backend.work.list('requests/')))
    texts.push((await local.backend.work.get(key)).text);
  expect(texts.join()).not.toMatch(/(given|own)-secret/);

  const ids = await cloudFormation.physicalIds('Whole');
  const TemplateBody = JSON.stringify({
    ...sections,
    Metadata: {},
    Resources: { ...Resources, Queue: queue({ DelaySeconds: 5 }) },
  });
  const Parameters = [{ ParameterKey: 'Secret', UsePreviousValue: true }];
  await cloudFormation.client().updateStack({ StackName: 'Whole', TemplateBody, Parameters });
  expect((await cloudFormation.settled('Whole')).StackStatus).toBe('UPDATE_COMPLETE');
  expect([await cloudFormation.physicalIds('Whole'), await queues('Whole')]).toEqual([ids, [url]]);
  expect(await valueAt('/both')).toBe('given-secret own-secret');

  expect((await deployed('Consumer', consumer)).counts).toMatchObject({ created: 0, updated: 0 });
  await exported('Consumer');
  expect((await cloudFormation.client().listImports({ ExportName: 'whole-url' })).Imports).toEqual(['Consumer']);
});

test('a custom resource needs consent, and when its create fails the export is undone and deletes nothing', async () => {
  await answer('first');
  const Resources = {
    ...inlineHandler(ANSWERING),
    Queue: queue(),
    Policy: policyOf('Queue'),
    Thing: resource('Custom::Thing', { ServiceToken: getAtt('Handler') }, { DependsOn: 'Policy' }),
    Reader: parameter({ 'Fn::Sub': 'is ${Thing.Value}' }, { Name: '/read' }),
  };
  await deployed('Custom', { ...Resources, Named: queue({ QueueName: getAtt('Thing', 'Value') }) });
  expect(await refusals('Custom')).toEqual([expect.stringContaining('--recreate Custom:Thing')]);
  const recreate = ['Thing'];
  expect(await refusals('Custom', { recreate })).toEqual([expect.stringContaining('would replace Named')]);
  expect(await refusals('Custom', { recreate: ['Queue'] })).toEqual([expect.stringContaining('can be imported')]);
  expect(await refusals('Custom', { recreate: ['Thnig'] })).toEqual([expect.stringContaining('Did you mean')]);
  await deployed('Custom', Resources, { forceStatefulRecreation: true });

  const [before, [url]] = [await state('Custom'), await queues('Custom')];
  await answer('no');
  expect(await exportStack('Custom', { recreate })).toMatchObject({
    error: 'EXPORT_FAILED',
    cause: expect.stringMatching(/cdkplane still has it.*Thing: It said no/),
  });
  expect([await state('Custom'), await cloudFormation.describe('Custom')]).toEqual([before, undefined]);
  expect([await hasPolicy(url), await valueAt('/deleted')]).toEqual([true, undefined]);
  expect((await index('Custom')).runs[0]).toMatchObject({ command: 'export', result: 'FAILED' });

  await answer('second');
  await exported('Custom', { recreate });
  expect([await valueAt('/read'), await valueAt('/deleted')]).toEqual(['is second', undefined]);
});

test('all that stands in the way is listed, and nothing changes', async () => {
  const inner = await nested('inner.json', { Resources: { Queue: queue() } });
  const Resources = {
    Outer: await nested('outer.json', { Resources: { Inner: inner } }),
    Zone: resource('Route53::HostedZone', { Name: 'example.com' }),
    Record: resource('Route53::RecordSet', {
      HostedZoneId: ref('Zone'),
      Name: 'a.example.com',
      Type: 'A',
      TTL: 1,
      ResourceRecords: ['10.0.0.1'],
    }),
  };
  await deployed('Blocked', Resources);
  await cloudFormation
    .client()
    .createStack({ StackName: 'Blocked', TemplateBody: JSON.stringify({ Resources: { A: queue() } }) });
  const before = await state('Blocked');
  const { error, cause } = await exportStack('Blocked');
  expect([error, ...cause.split('\n')]).toEqual([
    'EXPORT_FAILED',
    'Blocked cannot be exported. Nothing was changed.',
    expect.stringContaining('Record (AWS::Route53::RecordSet) cannot be imported'),
    expect.stringContaining('only one level of nesting'),
    expect.stringContaining('already has a stack named Blocked'),
  ]);
  expect([await state('Blocked'), (await cloudFormation.settled('Blocked')).StackStatus]).toEqual([
    before,
    'CREATE_COMPLETE',
  ]);

  await deployed('Unsettled', { A: parameter('1'), B: parameter('1') });
  await deploy('Unsettled', { A: parameter('2'), B: parameter('1'), Bad: failing('A') }, { noRollback: true });
  expect(await refusals('Unsettled')).toEqual([expect.stringContaining('Roll it back')]);
  await local.run('rollback', { stackName: 'Unsettled' });
  expect(await refusals('Unsettled')).toEqual([]);
  expect((await captureCli(['state', 'rm', 'Unsettled', 'B', '--yes'])).exitCode).toBe(0);
  expect(await refusals('Unsettled')).toEqual([expect.stringContaining('would change B')]);

  const errors = [{ stackName: 'None' }, { stackName: 'Blocked~Outer' }, {}, { stackName: 'A', dryrun: true }];
  const ended = await Promise.all(errors.map((input) => local.run('export', input)));
  expect(ended.map(({ error }) => error)).toEqual([
    'STACK_NOT_FOUND',
    'INVALID_INPUT',
    'INVALID_INPUT',
    'INVALID_INPUT',
  ]);
});

async function stopAt(stackName: string, operation: string, skip = 0) {
  let seen = 0;
  const where = (call) => call.operation === `cloudformation:${operation}` && seen++ === skip;
  const fault = local.cloud.faults.stopExecution({ where }, 'after');
  expect((await exportStack(stackName)).status).toBe('ABORTED');
  fault.release();
  await local.cloud.idle();
}

test('a stopped export holds off other runs until it is aborted, and a changed stack is not deleted', async () => {
  const Resources = { Queue: queue(), Policy: policyOf('Queue') };
  await deployed('Stopped', Resources);
  const [before, [url]] = [await state('Stopped'), await queues('Stopped')];
  await stopAt('Stopped', 'UpdateStack');
  expect(await local.run('destroy', { stackName: 'Stopped' })).toMatchObject({
    error: 'STACK_IN_CLOUDFORMATION',
    cause: expect.stringContaining('--abort'),
  });

  const update = async (policy: object) => {
    const TemplateBody = JSON.stringify({
      Resources: { Queue: queue({}, policy), Policy: { ...Resources.Policy, ...policy } },
    });
    await cloudFormation.client().updateStack({ StackName: 'Stopped', TemplateBody });
    await local.cloud.idle();
  };
  await update({});
  expect((await exportStack('Stopped', { abort: true })).cause).toContain('has been updated since the export began');
  await update({ DeletionPolicy: 'Retain' });
  expect((await captureCli(['export', 'Stopped', '--abort'])).stdout).toBe('cdkplane has Stopped.\n');
  expect([await state('Stopped'), await cloudFormation.describe('Stopped'), await hasPolicy(url)]).toEqual([
    before,
    undefined,
    true,
  ]);

  // This is the update that gives the policies back, after which a deploy with CloudFormation must stand.
  await stopAt('Stopped', 'UpdateStack', 1);
  expect((await exportStack('Stopped', { abort: true })).cause).toContain('too late');
  await update({ DeletionPolicy: 'RetainExceptOnCreate' });
  await exported('Stopped');
  expect((await cloudFormation.client().getTemplate({ StackName: 'Stopped' })).TemplateBody).toContain(
    'RetainExceptOnCreate',
  );
});

test('an export that is cancelled, or whose calls keep failing, is undone', async () => {
  await deployed('Undone', { Queue: queue() });
  const before = await state('Undone');
  const denied = local.cloud.faults.fail(
    { operation: 'cloudformation:UpdateStack' },
    { code: 'AccessDenied', status: 403 },
  );
  expect((await exportStack('Undone')).error).toBe('EXPORT_FAILED');
  denied.release();
  expect([await state('Undone'), await cloudFormation.describe('Undone')]).toEqual([before, undefined]);

  const held = local.cloud.faults.hold({ operation: 'cloudformation:ExecuteChangeSet' });
  const ending = exportStack('Undone');
  await held.struck;
  expect((await exportStack('Undone', { lockTimeoutSeconds: 0 })).error).toBe('STACK_LOCKED');
  expect((await deploy('Undone', {}, { lockTimeoutSeconds: 0 })).error).toBe('STACK_LOCKED');
  await captureCli(['cancel', 'Undone', '--detach']);
  held.release();
  expect((await ending).error).toBe('CANCELLED');
  expect([await state('Undone'), await cloudFormation.describe('Undone')]).toEqual([before, undefined]);
  expect(await queues('Undone')).toHaveLength(1);
});

test('a stack in another account is exported there', async () => {
  const Resources = { Queue: queue(), Policy: policyOf('Queue') };
  await deployed('Abroad', Resources, { environment: ABROAD });
  const { stackId, environment } = await exported(`${ABROAD}/Abroad`);
  expect([environment, stackId]).toEqual([ABROAD, expect.stringContaining(':eu-west-1:210987654321:stack/Abroad/')]);
  expect(await cloudFormation.describe('Abroad')).toBeUndefined();
});

test('more resources than one change set may import are exported, and one in a helper stack needs consent', async () => {
  const many = Object.fromEntries(Array.from({ length: 201 }, (_, index) => [`T${index}`, topic()]));
  const Resources = { Reader: parameter(ref('T200')), ...many };
  const Helped = { Type: LIFECYCLE_CONFIG, Properties: { [NAME]: 'helped', OnStart: [{ Content: 'YQ==' }] } };
  await deployed('Many', { ...Resources, Helped }, { cloudFormationFallback: true });
  expect(await refusals('Many')).toEqual([expect.stringContaining('a helper stack holds it')]);

  await deployed('Many', Resources);
  const { resources } = await state('Many');
  await exported('Many');
  const { StackEvents } = await cloudFormation.client().describeStackEvents({ StackName: 'Many' });
  const imported = StackEvents.filter(({ ResourceStatus }) => ResourceStatus === 'IMPORT_COMPLETE');
  const [operations, held] = partition(imported, ({ LogicalResourceId }) => LogicalResourceId === 'Many');
  expect(operations).toHaveLength(2);
  expect(Object.fromEntries(held.map((event) => [event.LogicalResourceId, event.PhysicalResourceId]))).toEqual(
    mapValues(resources, ({ physicalId }) => physicalId),
  );
});
