import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { CloudControl } from '@aws-sdk/client-cloudcontrol';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { ECR } from '@aws-sdk/client-ecr';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { SFN } from '@aws-sdk/client-sfn';
import { SQS } from '@aws-sdk/client-sqs';
import { STS } from '@aws-sdk/client-sts';
import { ZipFile } from 'yazl';
import { clientAt } from '../../emulator/shared/account';
import { useCloud } from '../support/cloud';

const [HOME, PROD] = ['123456789012', '210987654321'];
const [HOME_EU, PROD_EU, PROD_US] = [`aws://${HOME}/eu-west-1`, `aws://${PROD}/eu-west-1`, `aws://${PROD}/us-east-1`];
const EVERYWHERE = ['', HOME_EU, PROD_EU, PROD_US];
const ASSETS = `cdkplane-assets-${PROD}-eu-west-1`;

const local = useCloud({ environments: [HOME_EU, PROD_EU] });
const { client } = local;

const outcome = (call) =>
  call.then(
    () => 'ok',
    ({ name }) => name,
  );

/** A client of a control plane's function, whose role's logical id has this part. */
function asFunction(part: string, Class) {
  const accessKeyId = local.cloud.envAs(local.cloud.roleNames().find((name) => name.includes(part))).AWS_ACCESS_KEY_ID;
  return clientAt(Class, local.cloud.endpoint, { credentials: { accessKeyId, secretAccessKey: 'local' } });
}

/** Assumes a target role, and gives a maker of clients that have its session. */
async function assume(sts: STS, suffix = '', RoleSessionName = 'test') {
  const RoleArn = `arn:aws:iam::${PROD}:role/cdkplane-target${suffix}`;
  const { AccessKeyId, SecretAccessKey, SessionToken } = (await sts.assumeRole({ RoleArn, RoleSessionName }))
    .Credentials;
  const credentials = { accessKeyId: AccessKeyId, secretAccessKey: SecretAccessKey, sessionToken: SessionToken };
  return (Class) => clientAt(Class, local.cloud.endpoint, { credentials, region: 'eu-west-1', maxAttempts: 1 });
}

test('each target has its asset storage, from a stack of its own', async () => {
  for (const [uri, account] of [
    [HOME_EU, HOME],
    [PROD_EU, PROD],
  ]) {
    const Bucket = `cdkplane-assets-${account}-eu-west-1`;
    expect((await client(S3, uri).getBucketLocation({ Bucket })).LocationConstraint).toBe('eu-west-1');
    const { repositories } = await client(ECR, uri).describeRepositories({});
    expect(repositories.map(({ repositoryName }) => repositoryName)).toEqual([
      `cdkplane-container-assets-${account}-eu-west-1`,
    ]);
  }
  const stacksIn = async (uri) =>
    (await client(CloudFormation, uri).describeStacks({})).Stacks.map(({ StackName }) => StackName);
  expect(await Promise.all(EVERYWHERE.map(stacksIn))).toEqual([
    [],
    ['cdkplane-target-assets'],
    ['cdkplane-target', 'cdkplane-target-assets'],
    [],
  ]);
  expect((await client(SFN, PROD_US).listStateMachines({})).stateMachines).toEqual([]);
});

test.each([
  ['RunPlanRole', ['']],
  ['RunProvisionRole', ['']],
  ['PreviewTaskRole', ['-read']],
  ['RunPublishRole', ['-assets']],
  ['GcTasksRole', ['-assets']],
  ['RunAdvanceRole', []],
  ['QueryRole', []],
])('%s may assume only %j', async (role, allowed) => {
  const suffixes = ['', '-read', '-assets'];
  const outcomes = await Promise.all(suffixes.map((suffix) => outcome(assume(asFunction(role, STS), suffix))));
  expect(outcomes).toEqual(suffixes.map((suffix) => (allowed.includes(suffix) ? 'ok' : 'AccessDenied')));
});

test('a session acts in its own account, under its own policies, and the record says where', async () => {
  const [deploy, read] = [await assume(client(STS)), await assume(asFunction('PreviewTaskRole', STS), '-read')];
  expect(await deploy(STS).getCallerIdentity({})).toMatchObject({
    Account: PROD,
    Arn: `arn:aws:sts::${PROD}:assumed-role/cdkplane-target/test`,
  });
  await deploy(SQS).createQueue({ QueueName: 'jobs' });
  expect(local.cloud.callLog.at(-1)).toMatchObject({
    operation: 'sqs:CreateQueue',
    account: PROD,
    region: 'eu-west-1',
  });
  const found = await Promise.all(EVERYWHERE.map((uri) => client(SQS, uri).listQueues({ QueueNamePrefix: 'jobs' })));
  expect(found.map(({ QueueUrls = [] }) => QueueUrls.length)).toEqual([0, 0, 1, 0]);
  expect(await outcome(read(SQS).listQueues({}))).toBe('ok');
  expect(await outcome(read(SQS).createQueue({ QueueName: 'more' }))).toMatch(/AccessDenied/);
});

test('whoever uploads assets cannot delete them, or take the name of gc, which can', async () => {
  const object = { Bucket: ASSETS, Key: 'a.zip' };
  const uploader = (await assume(client(STS), '-assets'))(S3);
  await uploader.putObject({ ...object, Body: 'a' });
  expect(await outcome(uploader.deleteObject(object))).toBe('AccessDenied');
  expect(await outcome(assume(client(STS), '-assets', 'cdkplane-gc'))).toBe('AccessDenied');
  expect(await outcome(assume(client(STS, 'aws://333333333333/eu-west-1'), '-assets'))).toBe('AccessDenied');
  const gc = (await assume(asFunction('GcTasksRole', STS), '-assets', 'cdkplane-gc'))(S3);
  expect(await outcome(gc.deleteObject(object))).toBe('ok');
});

test("another account's bucket is refused unless its policy allows the call, and so is a wrong owner", async () => {
  const object = { Bucket: 'shared-by-prod', Key: 'k' };
  const owner = client(S3, PROD_US);
  await owner.createBucket({ Bucket: object.Bucket });
  await owner.putObject({ ...object, Body: 'text' });
  expect(await outcome(client(S3).getObject(object))).toBe('AccessDenied');
  expect(await outcome(owner.getObject({ ...object, ExpectedBucketOwner: HOME }))).toBe('AccessDenied');
  const Statement = [
    {
      Effect: 'Allow',
      Principal: { AWS: `arn:aws:iam::${HOME}:root` },
      Action: 's3:GetObject',
      Resource: 'arn:aws:s3:::shared-by-prod/*',
    },
  ];
  await owner.putBucketPolicy({ Bucket: object.Bucket, Policy: JSON.stringify({ Version: '2012-10-17', Statement }) });
  expect(await (await client(S3).getObject(object)).Body.transformToString()).toBe('text');
  expect(await outcome(client(S3).deleteObject(object))).toBe('AccessDenied');
});

test('Cloud Control keeps environments apart', async () => {
  const request = { TypeName: 'AWS::SQS::Queue', DesiredState: JSON.stringify({ QueueName: 'controlled' }) };
  await client(CloudControl, PROD_EU).createResource(request);
  while (local.cloud.cloudControlResources(PROD_EU).length === 0) await sleep(20);
  expect(local.cloud.cloudControlResources(PROD_EU)[0].model.Arn).toBe(`arn:aws:sqs:eu-west-1:${PROD}:controlled`);
  expect(local.cloud.cloudControlResources()).toEqual([]);
  expect(await outcome(client(SQS, PROD_EU).getQueueUrl({ QueueName: 'controlled' }))).toBe('ok');
});

test("a user's function runs in its own account and region, with its role, from code in that region", async () => {
  const source = `const { STS } = require('@aws-sdk/client-sts');
    exports.handler = async () => [process.env.AWS_REGION, (await new STS({}).getCallerIdentity({})).Arn];`;
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(source), 'index.js');
  zip.end();
  await client(S3, PROD_EU).putObject({ Bucket: ASSETS, Key: 'who.zip', Body: await buffer(zip.outputStream) });
  const { Role } = await client(IAM, PROD_EU).createRole({ RoleName: 'who', AssumeRolePolicyDocument: '{}' });
  const Code = { S3Bucket: ASSETS, S3Key: 'who.zip' };
  const definition = {
    FunctionName: 'who',
    Role: Role.Arn,
    Runtime: 'nodejs22.x',
    Handler: 'index.handler',
    Timeout: 60,
    Code,
  };
  expect(await outcome(client(Lambda, PROD_US).createFunction(definition))).toBe('InvalidParameterValueException');
  expect(await outcome(client(Lambda, HOME_EU).createFunction(definition))).toBe('AccessDeniedException');
  const { FunctionArn } = await client(Lambda, PROD_EU).createFunction(definition);

  const { Payload } = await client(Lambda, PROD_EU).invoke({ FunctionName: 'who' });
  expect(JSON.parse(Payload.transformToString())).toEqual(['eu-west-1', `arn:aws:sts::${PROD}:assumed-role/who/who`]);
  expect(await outcome(client(Lambda, HOME_EU).invoke({ FunctionName: 'who' }))).toBe('ResourceNotFoundException');
  expect(await outcome(client(Lambda, PROD_US).invoke({ FunctionName: FunctionArn }))).toBe(
    'ResourceNotFoundException',
  );
  expect(await outcome(client(Lambda, HOME_EU).invoke({ FunctionName: FunctionArn }))).toBe('AccessDeniedException');
});

test('a session outlives its trust, until it is revoked or expires', async () => {
  const provision = asFunction('RunProvisionRole', STS);
  const prod = local.cloud.targetAccount(PROD);
  const old = (await assume(provision))(SQS);
  await prod.removeTrust();
  expect(await outcome(assume(provision))).toBe('AccessDenied');
  expect(await outcome(old.listQueues({}))).toBe('ok');
  await prod.revokeSessions();
  expect(await outcome(old.listQueues({}))).toMatch(/AccessDenied/);

  await prod.restoreTrust();
  expect(await outcome((await assume(provision))(SQS).listQueues({}))).toBe('ok');
  local.cloud.limitSessions(0.05);
  const brief = (await assume(provision))(SQS);
  await sleep(60);
  expect(await outcome(brief.listQueues({}))).toBe('ExpiredTokenException');
});
