import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { useCloud } from '../../support/cloud';
import { cloudFormationIn } from '../../support/cloudformation';
import { readingBack } from '../../support/read-back';
import { failing, getAtt, inlineHandler, parameter, queue, ref, resource } from '../../support/stacks';

const local = useCloud();
const { valueAt } = readingBack(local);
const { client: cloudFormation, settled, events, physicalIds } = cloudFormationIn(local);
const body = (Resources, sections = {}) => ({ TemplateBody: JSON.stringify({ Resources, ...sections }) });
const named = (QueueName, rest = {}) => queue({ QueueName }, rest);

async function queues(QueueNamePrefix) {
  const { QueueUrls = [] } = await local.client(SQS).listQueues({ QueueNamePrefix });
  return QueueUrls.map((url) => url.split('/').at(-1)).sort();
}

const create = async (StackName, ...template) =>
  settled((await cloudFormation().createStack({ StackName, ...body(...template) })).StackId);
const update = async (StackName, ...template) =>
  settled((await cloudFormation().updateStack({ StackName, ...body(...template) })).StackId);

async function remove({ StackId }) {
  await cloudFormation().deleteStack({ StackName: StackId });
  return settled(StackId);
}

test('a stack is created in dependency order, with parameters, conditions, outputs and exports', async () => {
  const Resources = {
    Arn: parameter(getAtt('Queue'), { Name: '/first' }),
    Queue: named(ref('Name')),
    Never: named('first-never', { Condition: 'InEurope' }),
  };
  const sections = {
    Parameters: { Name: { Type: 'String' } },
    Conditions: { InEurope: { 'Fn::Equals': [ref('AWS::Region'), 'eu-west-1'] } },
    Outputs: { Url: { Value: ref('Queue'), Export: { Name: 'first-url' } } },
  };
  const Parameters = [{ ParameterKey: 'Name', ParameterValue: 'first' }];
  await cloudFormation().createStack({ StackName: 'First', Parameters, ...body(Resources, sections) });

  const url = `${local.cloud.endpoint}/123456789012/first`;
  const Outputs = [{ OutputKey: 'Url', OutputValue: url }];
  expect(await settled('First')).toMatchObject({ StackStatus: 'CREATE_COMPLETE', Parameters, Outputs });
  expect([await queues('first'), await valueAt('/first')]).toEqual([
    ['first'],
    expect.stringMatching(/^arn:.*:first$/),
  ]);
  expect(await events('First')).toEqual([
    'First CREATE_IN_PROGRESS',
    'Queue CREATE_IN_PROGRESS',
    'Queue CREATE_COMPLETE',
    'Arn CREATE_IN_PROGRESS',
    'Arn CREATE_COMPLETE',
    'First CREATE_COMPLETE',
  ]);
  await create('Importer', { Url: parameter({ 'Fn::ImportValue': 'first-url' }, { Name: '/imported' }) });
  expect(await valueAt('/imported')).toBe(url);
});

test('a failed create is rolled back, keeps only what has the policy Retain, and cannot be updated', async () => {
  const Resources = {
    Plain: named('failed-plain'),
    Kept: named('failed-kept', { DeletionPolicy: 'Retain' }),
    Later: named('failed-later', { DeletionPolicy: 'RetainExceptOnCreate' }),
    Bad: failing('Plain', 'Kept', 'Later'),
  };
  expect(await create('Failed', Resources)).toMatchObject({ StackStatus: 'ROLLBACK_COMPLETE' });
  expect(await queues('failed')).toEqual(['failed-kept']);
  expect(await events('Failed')).toEqual(expect.arrayContaining(['Bad CREATE_FAILED', 'Kept DELETE_SKIPPED']));
  await expect(update('Failed', { Plain: queue() })).rejects.toThrow('is in ROLLBACK_COMPLETE state');
});

test('an update that fails is undone, one that succeeds is cleaned up, and a delete keeps what is retained', async () => {
  const version = (n, more = {}) => ({
    Value: parameter(`v${n}`, { Name: '/version' }),
    Renamed: named(`life-renamed-${n}`),
    Pointer: parameter(getAtt('Renamed', 'QueueName'), { Name: '/pointer' }),
    Kept: named('life-kept', { DeletionPolicy: 'RetainExceptOnCreate' }),
    [`Only${n}`]: named(`life-only-${n}`),
    ...more,
  });
  const account = async () => [await valueAt('/version'), await valueAt('/pointer'), ...(await queues('life'))];
  const expected = (n) => [`v${n}`, `life-renamed-${n}`, 'life-kept', `life-only-${n}`, `life-renamed-${n}`];
  const stack = await create('Life', version(1));

  const broken = version(2, { Bad: failing('Value', 'Pointer', 'Only2') });
  expect(await update('Life', broken)).toMatchObject({ StackStatus: 'UPDATE_ROLLBACK_COMPLETE' });
  expect(await account()).toEqual(expected(1));

  expect(await update('Life', version(2))).toMatchObject({ StackStatus: 'UPDATE_COMPLETE' });
  expect(await account()).toEqual(expected(2));
  await expect(update('Life', version(2), { Metadata: { Note: 'new' } })).rejects.toThrow(
    'No updates are to be performed.',
  );

  expect(await remove(stack)).toMatchObject({ StackStatus: 'DELETE_COMPLETE' });
  expect(await account()).toEqual([undefined, undefined, 'life-kept']);
  await expect(settled('Life')).rejects.toThrow('Stack with id Life does not exist');
});

test('a change set changes nothing until it is executed, and one without changes fails', async () => {
  const target = { StackName: 'Reviewed', ChangeSetName: 'next' };
  async function review(ChangeSetType, Resources) {
    await cloudFormation().createChangeSet({ ...target, ChangeSetType, ...body(Resources) });
    const { Status, Changes } = await cloudFormation().describeChangeSet(target);
    const rows = Changes.map(({ ResourceChange: change }) => [
      change.Action,
      change.LogicalResourceId,
      change.Replacement,
    ]);
    return [Status, ...rows.map((row) => row.join(' ').trim())];
  }
  const first = { Queue: named('reviewed-1'), Value: parameter('1'), Old: parameter('old') };
  expect(await review('CREATE', first)).toEqual(['CREATE_COMPLETE', 'Add Queue', 'Add Value', 'Add Old']);
  expect([(await settled('Reviewed')).StackStatus, await queues('reviewed')]).toEqual(['REVIEW_IN_PROGRESS', []]);
  await cloudFormation().executeChangeSet(target);
  expect([(await settled('Reviewed')).StackStatus, await queues('reviewed')]).toEqual([
    'CREATE_COMPLETE',
    ['reviewed-1'],
  ]);

  expect(await review('UPDATE', first)).toEqual(['FAILED']);
  await expect(cloudFormation().executeChangeSet(target)).rejects.toMatchObject({
    name: 'InvalidChangeSetStatusException',
  });
  await cloudFormation().deleteChangeSet(target);
  await expect(cloudFormation().describeChangeSet(target)).rejects.toMatchObject({
    name: 'ChangeSetNotFoundException',
  });

  const second = { Queue: named('reviewed-2'), Value: parameter('2') };
  expect(await review('UPDATE', second)).toEqual([
    'CREATE_COMPLETE',
    'Modify Queue True',
    'Modify Value False',
    'Remove Old',
  ]);
});

test('a stack whose bucket is not empty cannot be deleted until it is', async () => {
  const stack = await create('Full', { Bucket: resource('S3::Bucket', { BucketName: 'full' }) });
  const object = { Bucket: 'full', Key: 'a' };
  await local.client(S3).putObject({ ...object, Body: 'a' });
  expect(await remove(stack)).toMatchObject({
    StackStatus: 'DELETE_FAILED',
    StackStatusReason: expect.stringContaining('[Bucket]'),
  });
  await local.client(S3).deleteObject(object);
  expect(await remove(stack)).toMatchObject({ StackStatus: 'DELETE_COMPLETE' });
});

test('an export in use and termination protection each keep a stack', async () => {
  const Outputs = (Value) => ({ Outputs: { Out: { Value, Export: { Name: 'shared' } } } });
  const producer = await create('Producer', { Queue: named('producer') }, Outputs('1'));
  const importers = () => cloudFormation().listImports({ ExportName: 'shared' });
  await expect(importers()).rejects.toThrow('is not imported by any stack');
  const consumer = await create('Consumer', { Value: parameter({ 'Fn::ImportValue': 'shared' }) });
  expect((await importers()).Imports).toEqual(['Consumer']);
  expect((await create('Rival', { Queue: queue() }, Outputs('1'))).StackStatus).toBe('ROLLBACK_COMPLETE');

  expect(await remove(producer)).toMatchObject({
    StackStatus: 'CREATE_COMPLETE',
    StackStatusReason: expect.stringContaining('in use by Consumer'),
  });
  const changed = await update('Producer', { Queue: named('producer') }, Outputs('2'));
  expect(changed.StackStatus).toBe('UPDATE_ROLLBACK_COMPLETE');

  await remove(consumer);
  await cloudFormation().updateTerminationProtection({ StackName: 'Producer', EnableTerminationProtection: true });
  await expect(remove(producer)).rejects.toThrow('TerminationProtection is enabled');
  expect(await queues('producer')).toEqual(['producer']);
});

test('a change of policies alone reaches nested stacks, calls no handler, and keeps everything in a delete', async () => {
  const Bucket = 'templates';
  await local.client(S3).createBucket({ Bucket });
  const code = `exports.handler = async (event) => {
    const Status = event.RequestType === 'Create' ? 'SUCCESS' : 'FAILED';
    const response = { ...event, Status, PhysicalResourceId: 'thing-1', Data: { Size: event.ResourceProperties.Size } };
    await fetch(event.ResponseURL, { method: 'PUT', body: JSON.stringify(response) });
  };`;
  async function request(Key, policy) {
    const Body = JSON.stringify({
      Parameters: { Size: { Type: 'String' } },
      Resources: { Inner: named({ 'Fn::Sub': 'nested-${Size}' }, policy) },
    });
    await local.client(S3).putObject({ Bucket, Key, Body });
    const TemplateURL = `https://s3.amazonaws.com/${Bucket}/${Key}`;
    const Resources = {
      ...inlineHandler(code),
      Thing: resource('Custom::Thing', { ServiceToken: getAtt('Handler'), Size: 3 }, policy),
      Child: resource('CloudFormation::Stack', { TemplateURL, Parameters: { Size: getAtt('Thing', 'Size') } }),
      Pool: resource('Cognito::UserPool'),
    };
    return { StackName: 'Parent', Capabilities: ['CAPABILITY_IAM'], ...body(Resources) };
  }
  await cloudFormation().createStack({ ...(await request('a', {})), Tags: [{ Key: 'team', Value: 'a' }] });
  const { StackId, StackStatus } = await settled('Parent');
  const ids = await physicalIds('Parent');
  expect([StackStatus, ids.Thing]).toEqual(['CREATE_COMPLETE', 'thing-1']);
  expect(await settled(ids.Child)).toMatchObject({ ParentId: StackId, RootId: StackId });
  expect((await local.client(SQS).listQueueTags({ QueueUrl: ids['Child/Inner'] })).Tags).toEqual({ team: 'a' });

  await cloudFormation().updateStack(await request('b', { DeletionPolicy: 'Retain' }));
  expect((await settled('Parent')).StackStatus).toBe('UPDATE_COMPLETE');
  expect((await remove({ StackId })).StackStatus).toBe('DELETE_COMPLETE');
  expect([(await settled(ids.Child)).StackStatus, await queues('nested')]).toEqual(['DELETE_COMPLETE', ['nested-3']]);
});

test('a stack policy fails an update that would replace a resource', async () => {
  await create('Guarded', { Queue: named('guarded-1') });
  const Statement = [{ Effect: 'Allow', Action: 'Update:Modify', Principal: '*', Resource: '*' }];
  const StackPolicyDuringUpdateBody = JSON.stringify({ Statement });
  const request = { StackName: 'Guarded', StackPolicyDuringUpdateBody, ...body({ Queue: named('guarded-2') }) };
  await cloudFormation().updateStack(request);
  expect([(await settled('Guarded')).StackStatus, await queues('guarded')]).toEqual([
    'UPDATE_ROLLBACK_COMPLETE',
    ['guarded-1'],
  ]);
});

test.each([
  ['a role that is not acknowledged', body(inlineHandler('')), 'InsufficientCapabilitiesException'],
  ['a body over 51,200 bytes', body({ Queue: queue() }, { Metadata: { A: 'a'.repeat(51_200) } }), 'ValidationError'],
  ['an unknown parameter', { ...body({ Queue: queue() }), Parameters: [{ ParameterKey: 'A' }] }, 'ValidationError'],
  ['a dynamic reference', body({ Value: parameter('{{resolve:ssm:/first}}') }), 'UnsupportedLocally'],
  ['turning rollback off', { ...body({ Queue: queue() }), DisableRollback: true }, 'UnsupportedLocally'],
  ['a reference to nothing', body({ Value: parameter(ref('Missing')) }), 'ValidationError'],
  ['a template that is not in S3', { TemplateURL: 'https://s3.amazonaws.com/none/a.json' }, 'ValidationError'],
])('%s is refused, and no stack is made', async (_what, request, name) => {
  await expect(cloudFormation().createStack({ StackName: 'Refused', ...request })).rejects.toMatchObject({ name });
  await expect(settled('Refused')).rejects.toThrow('does not exist');
});
