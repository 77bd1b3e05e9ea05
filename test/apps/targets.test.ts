import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { IAM } from '@aws-sdk/client-iam';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { captureCli } from '../support/cli';
import { useCloud } from '../support/cloud';
import { queue, topic } from '../support/stacks';

const [HOME, PROD] = ['123456789012', '210987654321'];
const [HOME_US, HOME_EU] = [`aws://${HOME}/us-east-1`, `aws://${HOME}/eu-west-1`];
const [PROD_EU, PROD_US] = [`aws://${PROD}/eu-west-1`, `aws://${PROD}/us-west-2`];
const POLICY = `arn:aws:iam::${PROD}:policy/Deploys`;
const ADMINISTRATOR = 'arn:aws:iam::aws:policy/AdministratorAccess';
const ROLES = ['shop-target', 'shop-target-assets', 'shop-target-read'];
const SUCCEEDED = { status: 'SUCCEEDED', cause: undefined };

const local = useCloud({ plane: false });
const { client } = local;

/** Runs a command line as the administrator of an environment. */
function cdkplane(uri: string, line: string) {
  Object.assign(process.env, local.cloud.envIn(uri));
  return captureCli([...line.split(' '), ...(line.includes('--prefix') ? [] : ['--prefix', 'shop'])]);
}

async function succeeding(uri: string, line: string) {
  const result = await cdkplane(uri, `${line} --yes`);
  expect(result.exitCode === 0 ? '' : result.stderr).toBe('');
  return result;
}

const refusal = async (uri: string, line: string) =>
  (await cdkplane(uri, `${line} --yes`)).stderr.trim().split('\n').at(-1);

/** Types each command of an error, in the account that it names, whose default region is none of those in use. */
async function follow(advice: string) {
  const commands = [...advice.matchAll(/`cdkplane ([^`]+)`(?: in account (\d+))?/g)];
  expect(commands).not.toEqual([]);
  for (const [, line, account = HOME] of commands) await succeeding(`aws://${account}/ca-central-1`, line);
}

const deploy = (environment: string, Resources = { Queue: queue({ QueueName: 'jobs' }) }, stackName = 'Jobs') =>
  local.run('shop-deploy', { stackName, environment, template: { Resources } });
const queuesIn = async (uri: string) => (await client(SQS, uri).listQueues()).QueueUrls?.length ?? 0;
const stacksIn = async (uri: string) =>
  (await client(CloudFormation, uri).describeStacks()).Stacks.map(({ StackName }) => StackName).sort();
const roles = async () => (await client(IAM, PROD_EU).listRoles()).Roles.map(({ RoleName }) => RoleName).sort();

/** The checks of other environments, as lines. */
async function doctor() {
  const { checks } = JSON.parse((await cdkplane(HOME_US, 'doctor --json')).stdout);
  return checks.filter(({ environment }) => environment).map((one) => `${one.environment} ${one.name} ${one.status}`);
}

beforeAll(() => succeeding(HOME_US, 'install'));

test('the commands of WRONG_ENVIRONMENT add another account, and another region', async () => {
  for (const uri of [PROD_EU, HOME_EU]) {
    const { error, cause } = await deploy(uri);
    expect(error).toBe('WRONG_ENVIRONMENT');
    await follow(cause);
    expect(await deploy(uri)).toMatchObject(SUCCEEDED);
  }
  expect(await Promise.all([HOME_US, HOME_EU, PROD_EU].map(queuesIn))).toEqual([0, 1, 1]);
  expect([await stacksIn(HOME_EU), await stacksIn(PROD_EU)]).toEqual([
    ['shop-target-assets'],
    ['shop-target', 'shop-target-assets'],
  ]);
  expect(await roles()).toEqual(ROLES);
  expect(JSON.stringify([local.cloud.callLog, await client(CloudFormation, PROD_EU).describeStacks()])).not.toContain(
    'hnb659fds',
  );
  expect(await local.finished(await local.cloud.fireSchedule('shop-gc'))).toMatchObject(SUCCEEDED);
  expect(local.cloud.denials).toEqual([]);
});

test('a region that is listed before it is set up is reported, and its set-up changes the same roles', async () => {
  const { stderr } = await succeeding(HOME_US, `install --environment ${PROD_US.toUpperCase()}/`);
  expect(stderr).toContain(`Also deploys to   ${PROD_EU}, ${HOME_EU}, ${PROD_US}`);
  expect(stderr).toContain(`${PROD_US} has no asset storage yet`);
  expect(await doctor()).toEqual([
    ...['target-roles ok', 'asset-storage ok', 'dry-run ok'].map((check) => `${PROD_EU} ${check}`),
    ...['asset-storage ok', 'dry-run ok'].map((check) => `${HOME_EU} ${check}`),
    ...['target-roles ok', 'asset-storage failed', 'dry-run ok'].map((check) => `${PROD_US} ${check}`),
  ]);

  const Statement = [{ Effect: 'Allow', Action: ['sqs:*', 'ssm:*'], Resource: '*' }];
  const PolicyDocument = JSON.stringify({ Version: '2012-10-17', Statement });
  await client(IAM, PROD_US).createPolicy({ PolicyName: 'Deploys', PolicyDocument });
  await succeeding(PROD_US, `install --target --provisioning-policy ${POLICY} --permissions-boundary ${ADMINISTRATOR}`);
  const { Role } = await client(IAM, PROD_US).getRole({ RoleName: 'shop-target' });
  expect(Role.PermissionsBoundary.PermissionsBoundaryArn).toBe(ADMINISTRATOR);
  expect(await stacksIn(PROD_US)).toEqual(['shop-target-assets']);
  expect(await deploy(PROD_US)).toMatchObject(SUCCEEDED);
  const { cause } = await deploy(PROD_EU, { Alerts: topic() }, 'Wide');
  expect(cause).toMatch(/assumed-role\/shop-target\/shop-provision is not authorized to perform: sns:/);
});

test('the command of TARGET_UNREACHABLE puts back a trust, a role and a bucket that were removed by hand', async () => {
  const iam = client(IAM, PROD_EU);
  const Statement = [{ Effect: 'Allow', Principal: { Service: 'ec2.amazonaws.com' }, Action: 'sts:AssumeRole' }];
  await iam.updateAssumeRolePolicy({ RoleName: 'shop-target', PolicyDocument: JSON.stringify({ Statement }) });
  const RoleName = 'shop-target-read';
  for (const PolicyName of (await iam.listRolePolicies({ RoleName })).PolicyNames) {
    await iam.deleteRolePolicy({ RoleName, PolicyName });
  }
  await iam.deleteRole({ RoleName });
  await client(S3, PROD_EU).deleteBucket({ Bucket: `shop-assets-${PROD}-eu-west-1` });
  expect(await doctor()).toEqual(
    expect.arrayContaining([`${PROD_EU} target-roles failed`, `${PROD_EU} dry-run failed`]),
  );

  const { error, cause } = await deploy(PROD_EU);
  expect(error).toBe('TARGET_UNREACHABLE');
  await follow(cause);
  expect(await deploy(PROD_EU)).toMatchObject(SUCCEEDED);
  const template = { Resources: { Queue: queue({ QueueName: 'jobs' }) } };
  expect(await local.run('shop-plan', { stackName: 'Jobs', environment: PROD_EU, template })).toMatchObject(SUCCEEDED);
  const { AttachedPolicies } = await iam.listAttachedRolePolicies({ RoleName: 'shop-target' });
  expect(AttachedPolicies.map(({ PolicyArn }) => PolicyArn)).toEqual([POLICY]);
  expect((await doctor()).filter((line) => !line.endsWith(' ok'))).toEqual([]);
});

test('mistaken flags, and what would lose stacks or assets, are refused', async () => {
  const Bucket = `shop-assets-${PROD}-ca-central-1`;
  const s3 = client(S3, `aws://${PROD}/ca-central-1`);
  await s3.createBucket({ Bucket, CreateBucketConfiguration: { LocationConstraint: 'ca-central-1' } });
  await s3.putObject({ Bucket, Key: 'theirs.zip', Body: 'x' });
  for (const [uri, line, message] of [
    [HOME_US, `install --remove-environment ${PROD_US}`, 'cannot be removed while it has stacks: Jobs'],
    [HOME_US, 'install --state-prefix other', 'while it holds stacks: Jobs'],
    [
      HOME_US,
      `install --environment aws://${PROD}/ca-central-1`,
      `${Bucket} holds assets that this control plane did not`,
    ],
    [HOME_US, 'install --environment 210987654321', 'expected aws://ACCOUNT/REGION'],
    [HOME_US, `install --environment aws://${HOME}/cn-north-1`, 'partition aws-cn'],
    [HOME_US, `install --remove-environment aws://${HOME}/sa-east-1`, 'is not listed'],
    [HOME_US, `install --trust ${HOME}`, '--trust needs --target'],
    [PROD_EU, 'install --target --trust prod', '--trust: expected the 12 digits'],
    [PROD_EU, 'install --target --gc-dry-run', '--gc-dry-run is a setting of the control plane'],
    [PROD_EU, `install --target --uploader arn:aws:iam::${PROD}:role/ci`, 'is not in the trusted account'],
    ['aws://333333333333/eu-west-1', 'install --target', '--target needs --trust'],
    [HOME_EU, `install --target --trust ${HOME} --permissions-boundary none`, 'needs no role in its own account'],
    [HOME_US, `install --target --trust ${PROD}`, 'There is a control plane shop'],
    [PROD_EU, 'install', 'Another control plane deploys here'],
    [PROD_EU, 'install --target --trust 333333333333', `trusts the control plane shop of account ${HOME}`],
  ]) {
    expect(await refusal(uri, line)).toMatch(new RegExp(`^INVALID_INPUT: .*${message}`));
  }
});

test('an empty environment can be removed, and the roles go only with their own region', async () => {
  expect(await local.run('shop-destroy', { stackName: 'Jobs', environment: PROD_US })).toMatchObject(SUCCEEDED);
  await succeeding(HOME_US, `install --remove-environment ${PROD_US}`);
  expect((await deploy(PROD_US)).error).toBe('WRONG_ENVIRONMENT');
  expect((await succeeding(PROD_US, 'uninstall --target')).stdout).toContain(
    '--target --region eu-west-1 --prefix shop',
  );
  expect([await stacksIn(PROD_US), await roles()]).toEqual([[], ROLES]);

  await succeeding(PROD_EU, 'uninstall --target');
  expect([await stacksIn(PROD_EU), await roles(), await queuesIn(PROD_EU)]).toEqual([[], [], 1]);
  expect(await refusal(PROD_EU, 'uninstall --target')).toMatch(/^NOT_INSTALLED/);

  await succeeding(PROD_EU, `install --target --trust ${HOME}`);
  expect(await local.run('shop-destroy', { stackName: 'Jobs', environment: PROD_EU })).toMatchObject(SUCCEEDED);
  expect(await queuesIn(PROD_EU)).toBe(0);
});
