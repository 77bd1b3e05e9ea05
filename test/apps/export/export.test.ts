import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { IAM } from '@aws-sdk/client-iam';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { run } from '../../../emulator/shared/child';
import { collect } from '../../../functions/core/collect';
import { captureCli } from '../../support/cli';
import { useCloud } from '../../support/cloud';
import { cloudFormationIn } from '../../support/cloudformation';
import { stacksIn } from '../../support/stacks';

const local = useCloud();
const cloudFormation = cloudFormationIn(local);
const { state, rows } = stacksIn(local);
const folder = mkdtempSync(join(tmpdir(), 'cdkplane-export-'));
beforeAll(() => run(process.execPath, '--import', 'tsx', join(__dirname, 'app.ts'), folder));
afterAll(() => rmSync(folder, { recursive: true }));

async function cdkplane(commandLine: string, exitCode = 0) {
  const result = await captureCli(commandLine.split(' ').map((word) => word.replace('./', `${folder}/`)));
  expect(result.exitCode === exitCode ? '' : result.stdout + result.stderr).toBe('');
  return result;
}

async function store({ TableName, BucketName, QueueUrl }) {
  await local.client(DynamoDB).putItem({ TableName, Item: { id: { S: 'item' } } });
  await local.client(S3).putObject({ Bucket: BucketName, Key: 'object', Body: 'a' });
  await local.client(SQS).sendMessage({ QueueUrl, MessageBody: 'message' });
}

async function live({ TableName, BucketName, QueueUrl, FunctionName }) {
  const { Attributes } = await local.client(SQS).getQueueAttributes({ QueueUrl, AttributeNames: ['All'] });
  const { Role, Layers } = await local.client(Lambda).getFunctionConfiguration({ FunctionName });
  return {
    items: (await local.client(DynamoDB).scan({ TableName })).Count,
    objects: (await local.client(S3).listObjectsV2({ Bucket: BucketName })).KeyCount,
    messages: Attributes.ApproximateNumberOfMessages,
    timeout: Attributes.VisibilityTimeout,
    layers: Layers.map(({ Arn }) => Arn),
    policies: (await local.client(IAM).listRolePolicies({ RoleName: Role.split('/').at(-1) })).PolicyNames.length,
    answer: (await local.client(Lambda).invoke({ FunctionName })).Payload.transformToString(),
  };
}

/** The next `cdk deploy` updates in place, and a delete then honours the app's own policies. */
async function expectCloudFormationToManage(outputs) {
  const [ids, before] = [await cloudFormation.physicalIds('Orders'), await live(outputs)];
  expect(before).toMatchObject({ items: 1, objects: 1, messages: '1', policies: 1, answer: '"first hunter2"' });
  expect(await cloudFormation.cdkDeploy(join(folder, 'second'))).toEqual({ Orders: outputs });
  expect(await cloudFormation.physicalIds('Orders')).toEqual(ids);
  expect(await live(outputs)).toEqual({ ...before, timeout: '60', answer: '"second hunter2"' });

  const { StackId } = await cloudFormation.describe('Orders');
  await cloudFormation.client().deleteStack({ StackName: StackId });
  expect((await cloudFormation.settled(StackId)).StackStatus).toBe('DELETE_COMPLETE');
  expect((await local.client(SQS).listQueues({ QueueNamePrefix: 'Orders' })).QueueUrls ?? []).toEqual([]);
  await expect(local.client(S3).headBucket({ Bucket: outputs.BucketName })).rejects.toThrow();
  expect((await local.client(DynamoDB).scan({ TableName: outputs.TableName })).Count).toBe(1);
}

test("an app with the CDK's defaults is exported with its data, and `cdk deploy` then replaces nothing", async () => {
  const { stdout } = await cdkplane('deploy Orders --app ./first --parameters Token=hunter2 --json');
  const { 'orders-table': _, ...outputs } = JSON.parse(stdout).outputs;
  await store(outputs);
  expect((await cdkplane('export Orders --dry-run', 1)).stdout).toContain('cdk bootstrap aws://123456789012/us-east-1');
  expect((await cdkplane('export Orders --yes', 1)).failure.code).toBe('EXPORT_FAILED');

  await cloudFormation.bootstrap();
  expect((await cdkplane('export Orders --dry-run')).stdout).toMatch(/creates them again:.*AWS::IAM::Policy/s);
  expect((await cdkplane('export Orders', 1)).failure.code).toBe('CONFIRMATION_REQUIRED');
  expect(await cloudFormation.describe('Orders')).toBeUndefined();

  await cdkplane('export Orders --yes');
  expect(await state('Orders')).toBeUndefined();
  expect(await rows('Orders')).toContain('RESOURCE_SUCCEEDED TableCD117FA1 FORGET');
  expect((await cloudFormation.describe('Orders')).Tags).toEqual([{ Key: 'team', Value: 'shop' }]);
  expect((await cdkplane('export Orders --yes')).stdout).toContain('exported already');
  expect((await cdkplane('deploy Orders --app ./first --parameters Token=a', 1)).failure.code).toBe(
    'STACK_IN_CLOUDFORMATION',
  );

  const bucket = local.backend.defaultAssetStorage.bucket;
  const assets = async () => (await local.client(S3).listObjectsV2({ Bucket: bucket })).Contents.map(({ Key }) => Key);
  const [before, pins] = [await assets(), await collect(local.backend.state.list('cdkplane/pins/us-east-1/'))];
  // The deploy's own pins would keep the assets for a day.
  for (const { key } of pins) if (!key.includes('/export-')) await local.backend.state.delete(key);
  await cdkplane('gc --older-than 0s --yes');
  expect(await assets()).toEqual(before);

  await expectCloudFormationToManage(outputs);
  await local.backend.state.delete(pins.find(({ key }) => key.includes('/export-')).key);
  expect((await cdkplane('gc --older-than 0s --yes')).stdout).toMatch(/Deleted [1-9]/);
});

test('a stack that was taken over from CloudFormation goes back to it', async () => {
  await local.cloud.reset();
  await cloudFormation.bootstrap();
  const { Orders: outputs } = await cloudFormation.cdkDeploy(join(folder, 'first'), { Token: 'hunter2' });
  await store(outputs);
  await cdkplane('deploy Orders --app ./first --parameters Token=hunter2 --from-cloud-formation --yes');
  expect((await cdkplane('export Orders --yes', 1)).stderr).toContain('Deploy it once');
  await cdkplane('deploy Orders --app ./first --parameters Token=hunter2');
  await cdkplane('export Orders --yes');
  await expectCloudFormationToManage(outputs);
});
