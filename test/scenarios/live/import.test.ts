import { CloudFormationClient, CreateStackCommand, waitUntilStackCreateComplete } from '@aws-sdk/client-cloudformation';
import { CreateRoleCommand, IAMClient, ListRolePoliciesCommand, PutRolePolicyCommand } from '@aws-sdk/client-iam';
import {
  CreateBucketCommand,
  GetBucketPolicyCommand,
  PutBucketPolicyCommand,
  PutObjectCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { CreateSecretCommand, GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { CreateTopicCommand, SNSClient } from '@aws-sdk/client-sns';
import { CreateQueueCommand, DeleteQueueCommand, GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { useCloud } from '../../support/cloud';
import { failing, getAtt, parameter, queue, ref, resource, stacksIn, topic } from '../../support/stacks';

const local = useCloud();
const { deploy, deployed, state, journal, rows } = stacksIn(local);

const sqs = () => local.client(SQSClient);
const makeQueue = async (QueueName: string, Attributes = { VisibilityTimeout: '45' }) =>
  (await sqs().send(new CreateQueueCommand({ QueueName, Attributes }))).QueueUrl;
const timeoutOf = async (QueueUrl: string) =>
  (await sqs().send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }))).Attributes.VisibilityTimeout;
const refusal = (text: string) => ({ error: 'IMPORT_FAILED', cause: expect.stringContaining(text) });

test('an import shows the live difference, makes the resource match, and can be repeated', async () => {
  const url = await makeQueue('jobs');
  const { TopicArn } = await local.client(SNSClient).send(new CreateTopicCommand({ Name: 'news' }));
  const secrets = local.client(SecretsManagerClient);
  const { ARN } = await secrets.send(new CreateSecretCommand({ Name: 'db', SecretString: 'kept' }));
  const resources = {
    Dead: queue(),
    Jobs: queue({ VisibilityTimeout: 60, RedrivePolicy: { deadLetterTargetArn: getAtt('Dead'), maxReceiveCount: 3 } }),
    News: topic(),
    Password: resource('SecretsManager::Secret', { GenerateSecretString: {} }),
  };
  const options = { import: { Jobs: 'arn:aws:sqs:us-east-1:123456789012:jobs', News: 'news', Password: 'db' } };
  const Outputs = { Url: { Value: ref('Jobs') }, Topic: { Value: ref('News') }, Secret: { Value: ref('Password') } };

  const { changes } = await deployed('Shop', resources, { ...options, dryRun: true });
  expect(changes.map(({ action, logicalId }) => `${action} ${logicalId}`).sort()).toEqual([
    'CREATE Dead',
    'IMPORT Jobs',
    'IMPORT News',
    'IMPORT Password',
  ]);
  expect(changes.find(({ logicalId }) => logicalId === 'Jobs')).toMatchObject({
    physicalId: url,
    properties: expect.arrayContaining([{ path: 'VisibilityTimeout', before: 45, after: 60 }]),
  });

  expect(await deployed('Shop', resources, options, { Outputs })).toMatchObject({
    counts: { created: 1, updated: 1, imported: 3 },
    outputs: { Url: url, Topic: TopicArn, Secret: ARN },
    warnings: [expect.stringContaining('GenerateSecretString of Password')],
  });
  expect(await timeoutOf(url)).toBe('60');
  expect((await secrets.send(new GetSecretValueCommand({ SecretId: ARN }))).SecretString).toBe('kept');
  expect(await rows('Shop')).toContain('RESOURCE_SUCCEEDED Jobs IMPORT');

  const again = await deployed('Shop', resources, options, { Outputs });
  expect(again.counts).toEqual({ created: 0, updated: 0, deleted: 0 });
  expect(await deploy('Shop', resources, { import: { News: 'other' } })).toMatchObject(refusal('already has'));
  expect(await deploy('Rival', { Mine: queue() }, { import: { Mine: url } })).toMatchObject(refusal('Shop:Jobs'));

  // From now on it is the stack's like any other.
  await local.run('destroy', { stackName: 'Shop' });
  await expect(timeoutOf(url)).rejects.toThrow(/not exist/);
});

test('an import is refused for what is missing, foreign, of CloudFormation, or in need of a replacement', async () => {
  await makeQueue('plain');
  const client = local.client(CloudFormationClient);
  const TemplateBody = JSON.stringify({ Resources: { Theirs: topic({ TopicName: 'theirs' }) } });
  await client.send(new CreateStackCommand({ StackName: 'Legacy', TemplateBody }));
  await waitUntilStackCreateComplete({ client, maxWaitTime: 30, minDelay: 0.2, maxDelay: 1 }, { StackName: 'Legacy' });

  const resources = {
    Missing: queue(),
    Foreign: queue(),
    Renamed: queue({ QueueName: 'another' }),
    Theirs: topic({ TopicName: 'theirs' }),
  };
  const imports = { Missing: 'nothing', Foreign: 'arn:aws:sqs:eu-west-1:123456789012:plain', Renamed: 'plain' };
  const { error, cause } = await deploy('Refused', resources, { import: imports, importExisting: true });
  expect(error).toBe('IMPORT_FAILED');
  expect(cause).toMatch(/Missing .* no such resource .* Give its name, URL or ARN/);
  expect(cause).toMatch(/Foreign .* not in this stack's account and region/);
  expect(cause).toMatch(/Renamed .* QueueName cannot be changed in place/);
  expect(cause).toMatch(/Theirs .* the CloudFormation stack Legacy in us-east-1 has it/);
  expect(await state('Refused')).toBeUndefined();
});

test('a failed first deploy puts an import in a nested stack back as it was, and forgets it', async () => {
  const url = await makeQueue('inner');
  const s3 = local.client(S3Client);
  await s3.send(new CreateBucketCommand({ Bucket: 'templates' }));
  const Body = JSON.stringify({ Resources: { Jobs: queue({ QueueName: 'inner', VisibilityTimeout: 60 }) } });
  await s3.send(new PutObjectCommand({ Bucket: 'templates', Key: 'child.json', Body }));
  const Child = resource('CloudFormation::Stack', { TemplateURL: 'https://templates.s3.amazonaws.com/child.json' });

  expect((await deploy('Nest', { Child })).cause).toContain('--import Nest~Child:Jobs=ID');

  const failed = await deploy('Nest', { Child, Bad: failing('Child') }, { import: { 'Child/Jobs': url } });
  expect(failed).toMatchObject({ error: 'RESOURCE_FAILED', cause: expect.stringContaining('rolled back') });
  expect(await rows('Nest')).toEqual(
    expect.arrayContaining(['RESOURCE_SUCCEEDED Jobs UPDATE', 'RESOURCE_RETAINED Jobs FORGET']),
  );
  expect(await timeoutOf(url)).toBe('45');
  expect([(await state('Nest')).resources, await state('Nest~Child'), await journal('Nest')]).toEqual([
    {},
    undefined,
    undefined,
  ]);

  await deployed('Nest', { Child }, { importExisting: true });
  expect(await timeoutOf(url)).toBe('60');
});

test('importExisting takes a bucket with its policy, and leaves a role the policy of another stack', async () => {
  const [s3, iam] = [local.client(S3Client), local.client(IAMClient)];
  const document = (Action: string, more = {}) => ({
    Version: '2012-10-17',
    Statement: [{ Effect: 'Allow', Action, Resource: 'arn:aws:s3:::files/*', ...more }],
  });
  const Principal = { AWS: 'arn:aws:iam::123456789012:root' };
  await s3.send(new CreateBucketCommand({ Bucket: 'files' }));
  await s3.send(
    new PutBucketPolicyCommand({ Bucket: 'files', Policy: JSON.stringify(document('s3:GetObject', { Principal })) }),
  );
  const trust = { Statement: [{ Effect: 'Allow', Principal, Action: 'sts:AssumeRole' }], Version: '2012-10-17' };
  await iam.send(new CreateRoleCommand({ RoleName: 'worker', AssumeRolePolicyDocument: JSON.stringify(trust) }));
  const PolicyDocument = document('s3:GetObject');
  await iam.send(
    new PutRolePolicyCommand({ RoleName: 'worker', PolicyName: 'own', PolicyDocument: JSON.stringify(PolicyDocument) }),
  );
  await deployed('Grants', {
    Extra: resource('IAM::Policy', { PolicyName: 'extra', Roles: ['worker'], PolicyDocument }),
  });

  const output = await deployed(
    'Files',
    {
      Bucket: resource('S3::Bucket', { BucketName: 'files' }),
      Policy: resource('S3::BucketPolicy', {
        Bucket: ref('Bucket'),
        PolicyDocument: document('s3:PutObject', { Principal }),
      }),
      Role: resource('IAM::Role', {
        RoleName: 'worker',
        AssumeRolePolicyDocument: trust,
        Policies: [{ PolicyName: 'own', PolicyDocument }],
      }),
      Fresh: queue({ QueueName: 'fresh' }),
    },
    { importExisting: true },
  );
  expect(output).toMatchObject({ counts: { created: 1, updated: 1, imported: 3 }, broadensPermissions: true });
  expect((await s3.send(new GetBucketPolicyCommand({ Bucket: 'files' }))).Policy).toContain('s3:PutObject');
  const { PolicyNames } = await iam.send(new ListRolePoliciesCommand({ RoleName: 'worker' }));
  expect(PolicyNames.sort()).toEqual(['extra', 'own']);
});

test('a read-only plan shows no live text, and imports only what it showed', async () => {
  await local.client(SSMClient).send(new PutParameterCommand({ Name: 'token', Type: 'String', Value: 'hunter2' }));
  const Resources = { Token: parameter('new', { Name: 'token' }), Late: queue({ QueueName: 'late' }) };
  const Outputs = { Value: { Value: getAtt('Token', 'Value') } };
  const { output: plan } = await local.run('plan', {
    stackName: 'Planned',
    template: { Resources, Outputs },
    importExisting: true,
  });
  expect(JSON.stringify(plan)).not.toContain('hunter2');
  expect(plan.stacks[0].changes).toContainEqual(
    expect.objectContaining({ action: 'IMPORT', properties: [{ path: 'Value', before: '****', after: 'new' }] }),
  );

  const QueueUrl = await makeQueue('late');
  expect(await local.run('deploy', { planId: plan.planId })).toMatchObject({
    error: 'PLAN_EXCEEDED',
    cause: expect.stringContaining('Late would be imported'),
  });
  await sqs().send(new DeleteQueueCommand({ QueueUrl }));
  const { output } = await local.run('deploy', { planId: plan.planId });
  expect(output).toMatchObject({ counts: { created: 1, imported: 1 }, outputs: { Value: 'new' } });
});
