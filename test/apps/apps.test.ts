import { join } from 'node:path';
import { APIGateway } from '@aws-sdk/client-api-gateway';
import { EC2 } from '@aws-sdk/client-ec2';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { SFN } from '@aws-sdk/client-sfn';
import { SNS } from '@aws-sdk/client-sns';
import { SQS } from '@aws-sdk/client-sqs';
import { parseCIDR } from 'ipaddr.js';
import { useCloud } from '../support/cloud';
import { watchAccount } from '../support/inventory';
import { readingBack } from '../support/read-back';
import { stacksIn } from '../support/stacks';
import { uploadAssemblies } from './assemblies';

const local = useCloud();
const { state } = stacksIn(local);
const { valueAt } = readingBack(local);

beforeAll(() => uploadAssemblies(local.backend, join(__dirname, 'synthesize.ts')));

let compareWith: Awaited<ReturnType<typeof watchAccount>>;
beforeEach(async () => {
  compareWith = await watchAccount(local.cloud);
});

async function succeed(machine, input) {
  const { status, error, cause, output } = await local.run(machine, input);
  expect({ status, error, cause }).toEqual({ status: 'SUCCEEDED' });
  return output;
}

/** Deploys, and shows that deploying the same again takes no task. */
async function deploy(stackName, name) {
  const input = { stackName, assembly: `s3://${local.backend.work.name}/uploads/${name}.zip` };
  const { outputs } = await succeed('deploy', input);
  const tasks = local.cloud.invocations('provision').length;
  await succeed('deploy', input);
  expect(local.cloud.invocations('provision')).toHaveLength(tasks);
  return outputs;
}

/** Destroys, and shows that just what is retained is left. */
async function destroy(stackNames, madeByHandlers = []) {
  const records = (await Promise.all(stackNames.map(state))).flatMap(({ resources }) => Object.values(resources));
  await succeed('destroy', { stackNames });
  const retained = records.filter(({ deletionPolicy }) => deletionPolicy?.startsWith('Retain'));
  expect(await compareWith(retained)).toEqual({ missing: [], unrecorded: madeByHandlers });
  expect(local.cloud.denials).toEqual([]);
}

test('autoDeleteObjects keeps objects through an update, and empties the bucket for a destroy', async () => {
  const s3 = local.client(S3);
  const { BucketName: Bucket } = await deploy('Emptied', 'first');
  await s3.putObject({ Bucket, Key: 'a', Body: 'one' });
  await deploy('Emptied', 'second');
  await s3.putObject({ Bucket, Key: 'b', Body: 'one' });
  await s3.putObject({ Bucket, Key: 'b', Body: 'two' });
  expect((await s3.listObjectVersions({ Bucket })).Versions.map(({ Key }) => Key)).toEqual(['a', 'b', 'b']);
  await destroy(['Emptied']);
});

test('bucket notifications are set, changed, and taken off a bucket that is retained', async () => {
  const { BucketName: Bucket, QueueArn } = await deploy('Notifications', 'first');
  const configured = async () => {
    const { QueueConfigurations = [] } = await local.client(S3).getBucketNotificationConfiguration({ Bucket });
    return QueueConfigurations.map((one) => [one.QueueArn, one.Filter.Key.FilterRules[0].Value]);
  };
  expect(await configured()).toEqual([[QueueArn, 'first/']]);
  await deploy('Notifications', 'second');
  expect(await configured()).toEqual([[QueueArn, 'second/']]);
  await destroy(['Notifications']);
  expect(await configured()).toEqual([]);
});

test('AwsCustomResource makes its calls, and its response can be read', async () => {
  expect([await deploy('SdkCalls', 'first'), await valueAt('/sdk-calls/value')]).toEqual([{ Version: '1' }, 'first']);
  expect([await deploy('SdkCalls', 'second'), await valueAt('/sdk-calls/value')]).toEqual([{ Version: '2' }, 'second']);
  await destroy(['SdkCalls']);
});

test('a Provider with isComplete is waited for', async () => {
  const status = () => valueAt('/waiting/status');
  expect([await deploy('Waiting', 'first'), await status()]).toEqual([{ Release: 'first' }, 'Create complete']);
  expect([await deploy('Waiting', 'second'), await status()]).toEqual([{ Release: 'second' }, 'Update complete']);
  await destroy(['Waiting'], ['AWS::SSM::Parameter /waiting/status']);
  expect(await status()).toBe('Delete complete');
});

test('a default Vpc routes its private subnets through NAT, and can give up a gateway', async () => {
  const ec2 = local.client(EC2);
  const { VpcId } = await deploy('Network', 'first');
  const Filters = [{ Name: 'vpc-id', Values: [VpcId] }];
  async function gateways() {
    const { NatGateways } = await ec2.describeNatGateways({ Filter: Filters });
    const routes = (await ec2.describeRouteTables({ Filters })).RouteTables.flatMap(({ Routes }) => Routes);
    return {
      live: NatGateways.flatMap(({ State, NatGatewayId }) => (State === 'available' ? NatGatewayId : [])).sort(),
      routed: routes.flatMap(({ NatGatewayId }) => NatGatewayId ?? []).sort(),
    };
  }
  const before = await gateways();
  expect([before.live.length, before.routed]).toEqual([2, before.live]);
  const { SecurityGroups } = await ec2.describeSecurityGroups({ Filters });
  expect(SecurityGroups).toMatchObject([{ GroupName: 'default', IpPermissions: [], IpPermissionsEgress: [] }]);

  expect(await deploy('Network', 'second')).toEqual({ VpcId });
  const { live, routed } = await gateways();
  expect([live.length, routed]).toEqual([1, [live[0], live[0]]]);
  expect((await ec2.describeVpcs({ Filters })).Vpcs[0].Tags).toContainEqual({ Key: 'release', Value: 'second' });
  await destroy(['Network']);
});

test('a dual-stack Vpc cuts its subnets from the block that it is given after it is created', async () => {
  const { VpcId, Block } = await deploy('DualStack', 'first');
  const { Subnets } = await local.client(EC2).describeSubnets({ Filters: [{ Name: 'vpc-id', Values: [VpcId] }] });
  const { Vpcs } = await local.client(EC2).describeVpcs({ VpcIds: [VpcId] });
  const blockOf = ({ Ipv6CidrBlockAssociationSet: [{ Ipv6CidrBlock }] }) => Ipv6CidrBlock;
  expect(Vpcs.map(blockOf)).toEqual([Block]);
  // moto's random block may have a group that starts with a zero, which a subnet's block is written without.
  expect(Subnets.map(blockOf)).toContain(`${parseCIDR(Block)[0]}/64`);
  await destroy(['DualStack']);
});

test("a REST API's stage moves to the new deployment, and its alias to the new version", async () => {
  const gateway = local.client(APIGateway);
  for (const [index, release] of ['first', 'second'].entries()) {
    const { ApiId: restApiId, FunctionName } = await deploy('Rest', release);
    const { deploymentId } = await gateway.getStage({ restApiId, stageName: 'prod' });
    expect((await gateway.getDeployments({ restApiId })).items.map(({ id }) => id)).toEqual([deploymentId]);
    expect((await gateway.getResources({ restApiId })).items.map(({ path }) => path)).toEqual(['/', `/${release}`]);
    expect((await local.client(Lambda).getAlias({ FunctionName, Name: 'live' })).FunctionVersion).toBe(`${index + 1}`);
  }
  await destroy(['Rest']);
});

test("a nested stack's queue subscribes to its parent's topic", async () => {
  const sqs = local.client(SQS);
  const { TopicArn, QueueUrl } = await deploy('Nesting', 'first');
  await local.client(SNS).publish({ TopicArn, Message: 'hello' });
  await deploy('Nesting', 'second');
  expect((await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ['All'] })).Attributes).toMatchObject({
    VisibilityTimeout: '90',
    ApproximateNumberOfMessages: '1',
  });
  await destroy(['Nesting']);
});

test.each([
  ['strong', 'imports'],
  ['weak', 'outputReads'],
])(
  'a stack with a %s reference to another brings it along, also for a reference that is new',
  async (strength, reads) => {
    const consumer = `${strength}-consumer`;
    for (const name of ['first', 'second']) {
      await deploy(consumer, name);
      expect(await valueAt(`/${strength}/${name}`)).toBe(`arn:aws:sqs:us-east-1:123456789012:${strength}-${name}`);
    }
    expect((await state(consumer))[reads]).toHaveLength(2);
    await destroy([`${strength}-producer`, consumer]);
  },
);

test('cdkplane deploys its own stack', async () => {
  const { StateBucket } = await deploy('Twin', 'plane');
  const named = (names) => names.flatMap((name) => /^twin-(\w+)$/.exec(name)?.[1] ?? []).sort();
  const { stateMachines } = await local.client(SFN).listStateMachines({});
  const { Functions } = await local.client(Lambda).listFunctions({});
  expect(named(stateMachines.map(({ name }) => name))).toEqual([
    'deploy',
    'destroy',
    'drift',
    'export',
    'gc',
    'plan',
    'recover',
    'rollback',
    'run',
  ]);
  expect(named(Functions.map(({ FunctionName }) => FunctionName))).toEqual(
    expect.arrayContaining(['plan', 'provision', 'query']),
  );
  expect((await local.client(S3).getBucketVersioning({ Bucket: StateBucket })).Status).toBe('Enabled');
  await destroy(['Twin']);
});
