import { join } from 'node:path';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { useCloud } from '../../support/cloud';
import { BOOTSTRAP_BUCKET, cloudFormationIn } from '../../support/cloudformation';
import { stacksIn } from '../../support/stacks';
import { useAssemblies } from '../command-line';

// The tests are one story, and each goes on from the one before.

const local = useCloud();
const cloudFormation = cloudFormationIn(local);
const { state } = stacksIn(local);
const { cdkplane, folder } = useAssemblies('take-over/app.ts');

const TAKE_OVER = 'deploy --all --app ./first --from-cloud-formation --parameters Shop:Token=hunter2';
let ids: Record<string, string>;
let where: string;

const idOf = (construct: string) =>
  Object.entries(ids).find(([id]) => new RegExp(`^${construct}[0-9A-F]{8}$`).test(id))[1];
const whereIsIt = async () => (await local.client(SSM).getParameter({ Name: '/shop/where' })).Parameter.Value;

/** The calls that could have changed a resource, by anyone, while the action ran. */
async function writesDuring(action: () => Promise<unknown>): Promise<string[]> {
  const before = local.cloud.callLog.length;
  await action();
  await local.cloud.idle();
  const isPlumbing = ({ operation, resource }) =>
    /^(states|cloudformation|sts|kms|events:PutEvents)/.test(operation) || /cdkplane-|cdkd-/.test(resource);
  const calls = local.cloud.callLog.slice(before).filter((call) => !isPlumbing(call));
  return calls.map(({ operation }) => operation).filter((operation) => !/:(Get|List|Describe|Head)/.test(operation));
}

async function expectData(): Promise<void> {
  const { Item } = await local.client(DynamoDB).getItem({ TableName: idOf('Orders'), Key: { id: { S: '1' } } });
  const { Body } = await local.client(S3).getObject({ Bucket: idOf('Files'), Key: 'invoice' });
  const { Messages } = await local.client(SQS).receiveMessage({ QueueUrl: idOf('Jobs'), VisibilityTimeout: 0 });
  expect([Item.id.S, await Body.transformToString(), Messages[0].Body]).toEqual(['1', 'paid', 'ship it']);
}

beforeAll(async () => {
  await cloudFormation.bootstrap();
  await cloudFormation.cdkDeploy(join(folder, 'first'), { 'Shop:Token': 'hunter2', 'Shop:Stage': 'live' });
  ids = await cloudFormation.physicalIds('Shop');
  where = await whereIsIt();
  await local.client(DynamoDB).putItem({ TableName: idOf('Orders'), Item: { id: { S: '1' } } });
  await local.client(S3).putObject({ Bucket: idOf('Files'), Key: 'invoice', Body: 'paid' });
  await local.client(SQS).sendMessage({ QueueUrl: idOf('Jobs'), MessageBody: 'ship it' });
}, 120_000);

test('a dry run gives all that stands in the way', async () => {
  const protect = (on: boolean) =>
    cloudFormation.client().updateTerminationProtection({ StackName: 'Shop', EnableTerminationProtection: on });
  await protect(true);
  const { stdout, stderr } = await cdkplane('deploy Shop --app ./second --from-cloud-formation --dry-run', 1);
  await protect(false);
  for (const reason of [
    'termination protection',
    'stack Reports imports',
    'NoEcho parameter Token',
    'The app differs',
  ]) {
    expect((stdout + stderr).replace(/\s+/g, ' ')).toContain(reason);
  }
});

test('one command takes both stacks over, and touches no resource', async () => {
  const takeOver = async () => expect((await cdkplane(TAKE_OVER)).stdout).toMatch(/Shop: .*26/);
  expect(await writesDuring(takeOver)).toEqual([]);

  for (const name of ['Shop', 'Reports']) expect(await cloudFormation.describe(name)).toBeUndefined();
  const nestedId = Object.values(ids).find((id) => id.includes(':stack/'));
  expect(await cloudFormation.describe(nestedId)).toMatchObject({ StackStatus: 'DELETE_COMPLETE' });
  expect(JSON.stringify(await state('Shop'))).not.toContain('hunter2');
  await expectData();
  expect((await cdkplane('destroy Shop --dry-run', 2)).stderr).toContain('EXPORT_IN_USE');
});

test('the next deploy changes nothing, though it keeps the flag', async () => {
  const before = [await state('Shop'), await state('Reports')];
  expect(await writesDuring(() => cdkplane(`${TAKE_OVER} --previous-parameters`))).toEqual([]);
  expect([await state('Shop'), await state('Reports')]).toEqual(before);
});

test('an update moves only what changes to our asset storage, and keeps the data', async () => {
  await cdkplane('deploy --all --app ./second --previous-parameters');

  const { Payload } = await local.client(Lambda).invoke({ FunctionName: idOf('Handler'), Qualifier: 'live' });
  expect(JSON.parse(Payload.transformToString())).toBe('second hunter2');
  const { Layers } = await local.client(Lambda).getFunctionConfiguration({ FunctionName: idOf('Handler') });
  expect(Layers.map(({ Arn }) => Arn)).toEqual([idOf('Shared')]);
  const AttributeNames = ['VisibilityTimeout' as const];
  const { Attributes } = await local.client(SQS).getQueueAttributes({ QueueUrl: idOf('Jobs'), AttributeNames });
  expect(Attributes.VisibilityTimeout).toBe('60');

  const RoleName = idOf('HandlerServiceRole');
  const { PolicyNames } = await local.client(IAM).listRolePolicies({ RoleName });
  const { PolicyDocument } = await local.client(IAM).getRolePolicy({ RoleName, PolicyName: PolicyNames[0] });
  for (const bucket of [BOOTSTRAP_BUCKET, local.backend.defaultAssetStorage.bucket]) {
    expect(decodeURIComponent(PolicyDocument)).toContain(`:::${bucket}/*`);
  }
  expect(await whereIsIt()).toBe(where);
  await expectData();
  expect(await writesDuring(() => cdkplane('deploy --all --app ./second --previous-parameters'))).toEqual([]);
});

test('both stacks go back to CloudFormation, which then deploys the app and keeps the data', async () => {
  // CloudFormation cannot import a custom resource, so its handler gets a Create.
  await cdkplane('export Shop --recreate Stamp --yes');
  await cdkplane('export Reports --yes');
  expect([await state('Shop'), await state('Reports')]).toEqual([undefined, undefined]);

  await cloudFormation.cdkDeploy(join(folder, 'second'));
  const exported = Object.values(await cloudFormation.physicalIds('Shop'));
  expect(exported).toEqual(expect.arrayContaining(['Orders', 'Files', 'Jobs', 'Handler'].map(idOf)));
  await expectData();
});
