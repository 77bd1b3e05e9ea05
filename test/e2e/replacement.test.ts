import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { ECR } from '@aws-sdk/client-ecr';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { SNS } from '@aws-sdk/client-sns';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { lambda, permission, policyDocument, role, table } from '../functions/engine/samples';
import { useCloud } from '../support/cloud';
import { stateKeys } from '../support/keys';
import { failing, getAtt, parameter, queue, REGION, ref, resource, stacksIn, topic } from '../support/stacks';

const local = useCloud();
const { client } = local;
const { deploy, deployed, editState, rows, state } = stacksIn(local);

const idOf = async (stackName: string, logicalId: string) => (await state(stackName)).resources[logicalId].physicalId;
const parameterValue = async (Name: string) => (await client(SSM).getParameter({ Name })).Parameter?.Value;
const queues = async (QueueNamePrefix: string) => (await client(SQS).listQueues({ QueueNamePrefix })).QueueUrls ?? [];
const queueAttributes = async (QueueUrl: string) =>
  (await client(SQS).getQueueAttributes({ QueueUrl, AttributeNames: ['All'] })).Attributes;

afterEach(() => local.cloud.faults.clear());

test('a replacement keeps the old resource until all else has succeeded, so a later failure rolls back to it', async () => {
  const template = (properties = {}) => ({ Queue: queue(properties), User: parameter(ref('Queue'), { Name: 'swap' }) });
  await deployed('Swap', template());
  const [QueueUrl] = await queues('Swap-');
  await client(SQS).sendMessage({ QueueUrl, MessageBody: 'kept' });

  expect((await deploy('Swap', { ...template({ FifoQueue: true }), Late: failing('User') })).error).toBe(
    'RESOURCE_FAILED',
  );
  expect([await queues('Swap-'), await parameterValue('swap')]).toEqual([[QueueUrl], QueueUrl]);
  expect((await client(SQS).receiveMessage({ QueueUrl })).Messages).toMatchObject([{ Body: 'kept' }]);

  await deployed('Swap', template({ FifoQueue: true }));
  expect(await parameterValue('swap')).toMatch(/Swap-Queue-[0-9a-f]{12}\.fifo$/);
  expect(await queues('Swap-')).toEqual([await parameterValue('swap')]);
  expect((await rows('Swap')).filter((row) => row.startsWith('RESOURCE_SUCCEEDED'))).toEqual([
    'RESOURCE_SUCCEEDED Queue UPDATE',
    'RESOURCE_SUCCEEDED User UPDATE',
    'RESOURCE_SUCCEEDED Queue DELETE',
  ]);
});

test('a table that keeps its declared name is deleted and created again, given replace and force', async () => {
  const template = (key) => ({ Table: table(key, { TableName: 'orders' }) });
  await deployed('Same', template('id'));
  await deployed('Same', template('sku'), { replace: true, forceStatefulRecreation: true });
  expect((await client(DynamoDB).describeTable({ TableName: 'orders' })).Table?.KeySchema).toEqual([
    { AttributeName: 'sku', KeyType: 'HASH' },
  ]);
});

test('policies whose logical ids are renamed stay in force', async () => {
  const template = (suffix, action) => {
    const PolicyDocument = policyDocument(action, { Resource: '*' });
    const resourcePolicy = policyDocument(action, { Resource: '*', Principal: { AWS: '123456789012' } });
    return {
      ...{ Role: role({ RoleName: 'renamed' }), Bucket: resource('S3::Bucket', { BucketName: 'renamed' }) },
      ...{ Queue: queue(), Topic: topic() },
      [`Inline${suffix}`]: resource('IAM::Policy', { PolicyName: 'p', Roles: [ref('Role')], PolicyDocument }),
      [`OnBucket${suffix}`]: resource('S3::BucketPolicy', { Bucket: ref('Bucket'), PolicyDocument: resourcePolicy }),
      [`OnQueue${suffix}`]: resource('SQS::QueuePolicy', { Queues: [ref('Queue')], PolicyDocument: resourcePolicy }),
      [`OnTopic${suffix}`]: resource('SNS::TopicPolicy', { Topics: [ref('Topic')], PolicyDocument: resourcePolicy }),
    };
  };
  await deployed('Renamed', template('Old', 's3:GetObject'));
  await deployed('Renamed', template('New', 's3:PutObject'));
  const policies = [
    (await client(IAM).getRolePolicy({ RoleName: 'renamed', PolicyName: 'p' })).PolicyDocument,
    (await client(S3).getBucketPolicy({ Bucket: 'renamed' })).Policy,
    (await queueAttributes(await idOf('Renamed', 'Queue')))?.Policy,
    (await client(SNS).getTopicAttributes({ TopicArn: await idOf('Renamed', 'Topic') })).Attributes?.Policy,
  ];
  expect(policies).toEqual(Array(4).fill(expect.stringContaining('PutObject')));
  expect(JSON.stringify(await state('Renamed'))).not.toContain('GetObject');
});

test('a name that exists is neither adopted nor deleted on either layer', async () => {
  const { QueueUrl } = await client(SQS).createQueue({ QueueName: 'theirs' });
  await client(IAM).createGroup({ GroupName: 'theirs' });
  await deployed('Taken', { Topic: topic({ TopicName: 'ours' }) });
  const TopicArn = await idOf('Taken', 'Topic');

  const { error, cause } = await deploy('Taken', {
    Queue: queue({ QueueName: 'theirs' }),
    Group: resource('IAM::Group', { GroupName: 'theirs' }),
    Topic: topic({ TopicName: 'ours' }),
  });
  expect([error, cause]).toEqual(['RESOURCE_FAILED', expect.stringMatching(/already ?exists/i)]);
  expect((await rows('Taken')).filter((row) => row.startsWith('RESOURCE_FAILED'))).toHaveLength(2);
  const renamed = await deploy('Taken', { Renamed: topic({ TopicName: 'ours' }) });
  expect(renamed).toMatchObject({
    error: 'REPLACEMENT_NEEDS_NEW_NAME',
    cause: expect.stringContaining('--moves Taken:Topic=Taken:Renamed'),
  });
  const { resources, pendingDeletes } = await state('Taken');
  expect([Object.keys(resources), pendingDeletes]).toEqual([['Topic'], undefined]);
  expect(await queues('theirs')).toEqual([QueueUrl]);
  expect((await client(IAM).getGroup({ GroupName: 'theirs' })).Group?.GroupName).toBe('theirs');
  expect((await client(SNS).listTopics()).Topics).toContainEqual({ TopicArn });
});

test('Retain and RetainExceptOnCreate are honoured by a rollback, a replacement, a removal and a destroy', async () => {
  const named = (name, rest = {}) => queue({ QueueName: `kept-${name}` }, rest);
  const live = async () => (await queues('kept-')).map((url) => url.split('kept-')[1]).sort();
  const [retain, exceptOnCreate] = [{ DeletionPolicy: 'Retain' }, { DeletionPolicy: 'RetainExceptOnCreate' }];
  await deploy('Kept', { A: named('failed', retain), B: named('undone', exceptOnCreate), Late: failing('A', 'B') });
  expect(await live()).toEqual(['failed']);

  await deployed('Kept', {
    Removed: named('removed', exceptOnCreate),
    Replaced: named('old'),
    Edited: named('edited'),
  });
  await deployed('Kept', {
    Replaced: named('new', { UpdateReplacePolicy: 'Retain' }),
    Edited: named('edited', retain),
  });
  expect((await rows('Kept')).join()).not.toContain('Edited');
  expect((await local.run('destroy', { stackName: 'Kept' })).status).toBe('SUCCEEDED');
  expect(await live()).toEqual(['edited', 'failed', 'old', 'removed']);
});

test('when a logical id changes Type, the old resource is deleted as what it was', async () => {
  await deployed('Retyped', { It: queue() });
  await deployed('Retyped', { It: topic() });
  expect(await queues('Retyped-')).toEqual([]);
  expect((await client(SNS).listTopics()).Topics).toContainEqual({ TopicArn: await idOf('Retyped', 'It') });
});

test('a bucket or a repository with contents is not deleted; a later run takes it back, or drains it', async () => {
  const [Bucket, repositoryName] = ['full-bucket', 'full-repository'];
  const all = {
    Topic: topic(),
    Bucket: resource('S3::Bucket', { BucketName: Bucket }),
    Repository: resource('ECR::Repository', { RepositoryName: repositoryName }),
  };
  const pending = async () => (await state('Full')).pendingDeletes?.map(({ record }) => record.physicalId);
  await deployed('Full', all);
  await client(S3).putObject({ Bucket, Key: 'data', Body: 'kept' });
  const mediaType = 'application/vnd.docker.distribution.manifest.v2+json';
  const imageManifest = JSON.stringify({ schemaVersion: 2, mediaType, layers: [] });
  await client(ECR).putImage({ repositoryName, imageTag: 'v1', imageManifest });

  expect((await deploy('Full', { Topic: all.Topic })).error).toBe('RESOURCE_FAILED');
  expect((await pending()).toSorted()).toEqual([Bucket, repositoryName]);

  await client(ECR).batchDeleteImage({ repositoryName, imageIds: [{ imageTag: 'v1' }] });
  await deployed('Full', { Topic: all.Topic, Bucket: all.Bucket });
  expect([await pending(), await idOf('Full', 'Bucket')]).toEqual([undefined, Bucket]);
  expect((await client(S3).listObjectsV2({ Bucket })).KeyCount).toBe(1);
  await expect(client(ECR).describeRepositories({ repositoryNames: [repositoryName] })).rejects.toThrow(
    /does not exist/,
  );
});

test('a replaced resource that cannot be deleted stays in the state until a later run deletes it', async () => {
  const template = { Queue: queue({ FifoQueue: true }) };
  await deployed('Stuck', { Queue: queue() });
  const fault = local.cloud.faults.fail({ operation: 'sqs:DeleteQueue' }, { code: 'InvalidAddress' });
  expect((await deploy('Stuck', template)).error).toBe('RESOURCES_SKIPPED');
  expect(await queues('Stuck-')).toHaveLength(2);
  fault.release();
  await deployed('Stuck', template);
  expect(await queues('Stuck-')).toEqual([await idOf('Stuck', 'Queue')]);
});

test('an attribute that changes in place reaches its dependents, and a property that disappears is reset', async () => {
  const template = (value, slow) => ({
    Source: parameter(value),
    Copy: parameter(getAtt('Source', 'Value'), { Name: 'copy' }),
    Queue: queue({ VisibilityTimeout: slow ? 300 : ref('AWS::NoValue') }),
  });
  await deployed('InPlace', template('one', true));
  const QueueUrl = await idOf('InPlace', 'Queue');
  await client(SQS).setQueueAttributes({ QueueUrl, Attributes: { DelaySeconds: '5' } });
  await deployed('InPlace', template('two', false));
  expect(await parameterValue('copy')).toBe('two');
  expect(await queueAttributes(QueueUrl)).toMatchObject({ VisibilityTimeout: '30', DelaySeconds: '5' });
});

test('an attribute that a record lacks is read, even for an output alone, and one that AWS lacks fails the deploy', async () => {
  const template = { Table: table('id', { TableName: 'lacking' }) };
  await deployed('Lacking', template);
  await editState('Lacking', ({ resources }) => delete resources.Table.attributes);
  const { outputs } = await deployed('Lacking', template, {}, { Outputs: { Arn: { Value: getAtt('Table') } } });
  expect(outputs).toEqual({ Arn: (await client(DynamoDB).describeTable({ TableName: 'lacking' })).Table?.TableArn });
  expect((await state('Lacking')).outputs).toEqual(outputs);

  const User = parameter(getAtt('Table', 'StreamArn'), { Name: 'stream' });
  expect(await deploy('Lacking', { ...template, User })).toMatchObject({
    error: 'ATTRIBUTE_UNAVAILABLE',
    cause: expect.stringContaining('StreamArn'),
  });
  await expect(parameterValue('stream')).rejects.toMatchObject({ name: 'ParameterNotFound' });
});

test('a stack with no instance id keeps its older names, and sends the bare logical id as a statement id', async () => {
  const older = { version: 8, stackName: 'Older', region: REGION, resources: {}, outputs: {} };
  await local.backend.state.put(stateKeys.state(older), JSON.stringify(older));
  const template = (Principal) => ({
    Role: role(),
    Function: lambda({ Role: getAtt('Role') }),
    Allow: permission(ref('Function'), { Principal }),
  });
  await deployed('Older', template('sns.amazonaws.com'));
  await deployed('Older', template('events.amazonaws.com'));
  const { Policy = '' } = await client(Lambda).getPolicy({ FunctionName: 'Older-Function' });
  expect(JSON.parse(Policy).Statement).toMatchObject([
    { Sid: 'Allow', Principal: { Service: 'events.amazonaws.com' } },
  ]);
  expect(await state('Older')).not.toHaveProperty('stackInstanceId');
});
