import { execFile } from 'node:child_process';
import { appendFileSync, cpSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { ECR } from '@aws-sdk/client-ecr';
import { IAM } from '@aws-sdk/client-iam';
import { KMS } from '@aws-sdk/client-kms';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { Scheduler } from '@aws-sdk/client-scheduler';
import { SFN } from '@aws-sdk/client-sfn';
import { SQS } from '@aws-sdk/client-sqs';
import { Api } from '../../cli/shared/api';
import { openSession } from '../../cli/shared/session';
import { startProxy } from '../../cli/ui/proxy';
import { packagePath } from '../../infra/package-root';
import { captureCli } from '../support/cli';
import { useCloud } from '../support/cloud';
import { readingBack } from '../support/read-back';
import { getAtt, parameter, queue, ref, topic } from '../support/stacks';

const ACCOUNT = '123456789012';
const POLICY = `arn:aws:iam::${ACCOUNT}:policy/Deploys`;
const MACHINES = ['deploy', 'destroy', 'drift', 'export', 'gc', 'plan', 'recover', 'rollback', 'run'];
const SUCCEEDED = { status: 'SUCCEEDED', cause: undefined };
const named = (kind) => `shop-${kind}-${ACCOUNT}-us-east-1`;
const cdkplane = (...args) => captureCli(['--prefix', 'shop', ...args]);
const refusal = async (...args) => Object.values((await cdkplane(...args)).failure ?? {}).join(': ');

async function succeeding(...args) {
  const result = await cdkplane(...args);
  expect(result.failure).toBeUndefined();
  return result;
}

const json = async (...args) => JSON.parse((await succeeding(...args, '--json')).stdout);

/** Runs the command line of a later release: a copy of this one, whose bundles log each invocation. */
async function laterRelease(...args) {
  const root = mkdtempSync(join(tmpdir(), 'cdkplane-release-'));
  try {
    for (const path of ['package.json', 'bin', 'dist'])
      cpSync(packagePath(path), join(root, path), { recursive: true });
    symlinkSync(packagePath('node_modules'), join(root, 'node_modules'));
    for (const handler of readdirSync(join(root, 'dist/functions'))) {
      const index = join(root, 'dist/functions', handler, 'index.mjs');
      cpSync(index, join(index, '../earlier.mjs'));
      rmSync(index);
      appendFileSync(
        index,
        `import * as earlier from './earlier.mjs';
        export const handler = (...args) => (console.log('a later release'), earlier.handler(...args));`,
      );
    }
    const command = [join(root, 'bin/cdkplane.mjs'), '--prefix', 'shop', ...args];
    return await promisify(execFile)(process.execPath, command, { env: process.env });
  } finally {
    rmSync(root, { recursive: true });
  }
}

function accountOf(local) {
  const { client } = local;
  return {
    buckets: async () => (await client(S3).listBuckets()).Buckets.map(({ Name }) => Name).sort(),
    repositories: async () => (await client(ECR).describeRepositories()).repositories.map((one) => one.repositoryName),
    keyStates: async () => {
      const { Keys } = await client(KMS).listKeys();
      return Promise.all(Keys.map(async (key) => (await client(KMS).describeKey(key)).KeyMetadata.KeyState));
    },
    machines: async () => (await client(SFN).listStateMachines()).stateMachines.map(({ name }) => name).sort(),
    queues: async () => ((await client(SQS).listQueues()).QueueUrls ?? []).map((url) => url.split('/').at(-1)).sort(),
    template: async () => JSON.parse((await client(CloudFormation).getTemplate({ StackName: 'shop' })).TemplateBody),
    deploy: (stackName, Resources, input = {}, sections = {}) =>
      local.run('shop-deploy', { stackName, template: { Resources, ...sections }, ...input }),
  };
}

describe('the life of an installation in an empty account', () => {
  const local = useCloud({ plane: false });
  const { client } = local;
  const { buckets, repositories, keyStates, machines, queues, template, deploy } = accountOf(local);
  const { valueAt } = readingBack(local);
  const typesIn = async () => Object.values((await template()).Resources).map(({ Type }) => Type);
  const configurationOf = async (handler) =>
    (await client(Lambda).getFunction({ FunctionName: `shop-${handler}` })).Configuration;
  const schedules = async () => (await client(Scheduler).listSchedules()).Schedules.map(({ Name }) => Name);

  async function provisioningRole() {
    const RoleName = (await configurationOf('provision')).Role.split('/').at(-1);
    const { AttachedPolicies } = await client(IAM).listAttachedRolePolicies({ RoleName });
    const boundary = (await client(IAM).getRole({ RoleName })).Role.PermissionsBoundary?.PermissionsBoundaryArn;
    return { policies: AttachedPolicies.map(({ PolicyArn }) => PolicyArn), boundary };
  }

  /** The NoEcho value can be read again only with the installation's key. */
  const deployJobs = (more = {}) =>
    deploy(
      'Jobs',
      { Queue: queue({ QueueName: 'jobs' }), Token: parameter(ref('Secret'), { Name: '/token' }), ...more },
      { parameters: { Secret: 'hunter2' } },
      { Parameters: { Secret: { Type: 'String', NoEcho: true } } },
    );

  beforeAll(() => {
    const Statement = [{ Effect: 'Allow', Action: ['sqs:*', 'ssm:*', 's3:*', 'kms:*'], Resource: '*' }];
    const PolicyDocument = JSON.stringify({ Version: '2012-10-17', Statement });
    return client(IAM).createPolicy({ PolicyName: 'Deploys', PolicyDocument });
  });

  test('a first install that fails names the resource, and leaves no storage behind', async () => {
    const definition = JSON.stringify({ StartAt: 'End', States: { End: { Type: 'Succeed' } } });
    const roleArn = `arn:aws:iam::${ACCOUNT}:role/theirs`;
    const { stateMachineArn } = await client(SFN).createStateMachine({ name: 'shop-rollback', definition, roleArn });

    expect(await refusal('install', '--yes')).toMatch(/^RESOURCE_FAILED.*rollbackmachine.*already exists/s);
    expect([await buckets(), await repositories()]).toEqual([[named('bundles')], []]);
    expect(await keyStates()).toEqual(['PendingDeletion']);
    expect(await machines()).toEqual(['shop-rollback']);
    await client(SFN).deleteStateMachine({ stateMachineArn });
  });

  test('it installs without cdk bootstrap, starts nothing, and says how to make a first deploy', async () => {
    const flags = [
      '--provisioning-policy',
      POLICY,
      '--permissions-boundary',
      POLICY,
      '--log-retention-days',
      '7',
      '--state-prefix',
      '/team/a/',
    ];
    const { stdout } = await succeeding('install', '--yes', ...flags);

    expect(await machines()).toEqual(MACHINES.map((name) => `shop-${name}`));
    expect(await buckets()).toEqual(['assets', 'bundles', 'state', 'work'].map(named));
    expect(await provisioningRole()).toEqual({ policies: [POLICY], boundary: POLICY });
    const { Resources } = await template();
    expect(JSON.stringify(await template())).not.toMatch(/BootstrapVersion|hnb659fds/);
    const code = Object.values(Resources).flatMap(({ Properties }) => Properties.Code?.S3Bucket ?? []);
    expect(code).toEqual(Array(10).fill(named('bundles')));
    const { Policy } = await client(S3).getBucketPolicy({ Bucket: named('bundles') });
    expect(Policy).toContain('"aws:SecureTransport":"false"');

    expect(stdout).toContain(`#/statemachines/view/arn:aws:states:us-east-1:${ACCOUNT}:stateMachine:shop-deploy`);
    expect(local.cloud.executions().map(({ machine }) => machine.name)).toEqual([]);
    const [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(stdout);
    expect(await (await fetch(`${url}v1/stacks`)).json()).toEqual({ stacks: [] });
    expect(await local.run('shop-deploy', stdout.trim().split('\n').at(-1))).toMatchObject(SUCCEEDED);
    expect(await queues()).toEqual([expect.stringMatching(/^Jobs-Queue-/)]);
  });

  test('it deploys, collects and recovers under the roles of its template', async () => {
    const run = await deployJobs();
    expect(run).toMatchObject(SUCCEEDED);
    expect([await queues(), await valueAt('/token')]).toEqual([['jobs'], 'hunter2']);
    expect((await json('events', 'Jobs')).runs[0]).toMatchObject({ runId: run.output.runId, result: 'SUCCEEDED' });
    for (const schedule of ['shop-gc', 'shop-recover']) {
      expect(await local.finished(await local.cloud.fireSchedule(schedule))).toMatchObject(SUCCEEDED);
    }
    expect(local.cloud.denials).toEqual([]);

    const { cause } = await deploy('Wide', { Alerts: topic() });
    expect(cause).toMatch(/role\/shop-PlaneRunProvisionRole\S+ is not authorized to perform: sns:/);
  });

  test('an upgrade during a run lets the running task end on the old code, and the run end on the new', async () => {
    const creating = local.cloud.faults.hold({ operation: 'sqs:CreateQueue' }, 'after');
    const running = deploy('Live', {
      First: queue({ QueueName: 'live' }),
      Second: parameter(getAtt('First'), { Name: '/live' }),
    });
    await creating.struck;
    const earlier = local.cloud.invocations();

    await laterRelease('install', '--yes');
    creating.release();
    expect(await running).toMatchObject(SUCCEEDED);
    expect([await queues(), await valueAt('/live')]).toEqual([['jobs', 'live'], expect.stringMatching(/:live$/)]);
    expect(creating.hits).toHaveLength(1);

    const ranLaterCode = ({ logs }) => logs.includes('a later release');
    const later = local.cloud.invocations().slice(earlier.length);
    expect(earlier.filter(ranLaterCode)).toEqual([]);
    expect(later.filter(ranLaterCode)).toEqual(later);
    expect(later.map((one) => one.function)).toEqual(expect.arrayContaining(['advance', 'provision']));
  });

  test('an upgrade goes on managing the storage that it made, and keeps the settings that are not given', async () => {
    const flags = ['--state-bucket', named('state'), '--gc-schedule', 'none', '--permissions-boundary', 'none'];
    await succeeding('install', '--yes', ...flags);
    expect((await typesIn()).filter((type) => type === 'AWS::S3::Bucket')).toHaveLength(3);
    const { logGroups } = await client(CloudWatchLogs).describeLogGroups({ logGroupNamePrefix: '/cdkd/shop-' });
    expect(logGroups.map(({ retentionInDays }) => retentionInDays)).toEqual(Array(10).fill(7));
    expect(await provisioningRole()).toEqual({ policies: [POLICY], boundary: undefined });
    expect(await schedules()).toEqual(['shop-recover']);
    expect((await configurationOf('plan')).Environment.Variables.CDKPLANE_STATE_PREFIX).toBe('team/a');
    expect(await refusal('install', '--yes', '--state-bucket', 'other')).toMatch(
      /^INVALID_INPUT: --state-bucket cannot change/,
    );
  });

  test('a setting that changes no resource is kept too, and a rate schedule is announced to start at once', async () => {
    await succeeding('install', '--yes', '--gc-dry-run');
    const before = local.cloud.executions('shop-gc').length;
    const { stderr } = await succeeding('install', '--yes', '--gc-schedule', 'rate(6 hours)');
    const started = local.cloud.executions('shop-gc').slice(before);
    expect(started.map(({ input }) => JSON.parse(input))).toMatchObject([{ dryRun: true }]);
    expect(stderr).toContain('starts gc as soon as');
    await local.cloud.idle();
  });

  test('without the function URL, the command line invokes the function', async () => {
    expect(await json('install', '--yes', '--no-function-url')).not.toHaveProperty('apiUrl');
    await expect(client(Lambda).getFunctionUrlConfig({ FunctionName: 'shop-query' })).rejects.toMatchObject({
      $metadata: { httpStatusCode: 404 },
    });
    expect((await json('events', 'Live')).runs).toMatchObject([{ result: 'SUCCEEDED' }]);
    expect(await refusal('events', 'Missing')).toMatch(/^STACK_NOT_FOUND/);
    expect((await succeeding('state', 'list')).stdout).toContain('Live');

    const proxy = await startProxy(new Api(await openSession({ prefix: 'shop' })), 0);
    const [page, stacks] = await Promise.all([fetch(proxy.url), fetch(`${proxy.url}v1/stacks?limit=1`)]);
    expect([page.headers.get('content-type'), await page.text()]).toEqual([
      expect.stringContaining('text/html'),
      expect.stringContaining('<script'),
    ]);
    expect((await stacks.json()).stacks).toMatchObject([{ stackName: 'Jobs' }]);
    await proxy.stop();
  });

  test('nothing is uninstalled while a run is open, an execution is running, or without an answer', async () => {
    const creating = local.cloud.faults.hold({ operation: 'sqs:CreateQueue' });
    const deploying = deployJobs({ Late: queue({ QueueName: 'late' }) });
    await creating.struck;
    expect(await refusal('uninstall', '--yes')).toMatch(/^STACK_LOCKED: Jobs has an open deploy/);
    expect(await refusal('install', '--yes', '--state-prefix', 'b')).toMatch(
      /^INVALID_INPUT: --state-prefix cannot change/,
    );
    creating.release();
    expect(await deploying).toMatchObject(SUCCEEDED);

    const listing = local.cloud.faults.hold({ caller: 'gc' });
    const collecting = await local.cloud.fireSchedule('shop-gc');
    await listing.struck;
    expect(await refusal('uninstall', '--yes')).toContain(`STACK_LOCKED: ${collecting} is running`);
    listing.release();
    await local.cloud.idle();

    expect(await refusal('uninstall')).toMatch(/^CONFIRMATION_REQUIRED/);
    expect(await buckets()).toContain(named('bundles'));
  });

  test('uninstalling removes the machines, functions and roles, and keeps the storage and what was deployed', async () => {
    await succeeding('uninstall', '--yes');
    expect([await machines(), await schedules()]).toEqual([[], []]);
    expect((await client(Lambda).listFunctions()).Functions).toEqual([]);
    expect((await client(IAM).listRoles()).Roles).toEqual([]);
    expect(await buckets()).toEqual(['assets', 'state', 'work'].map(named));
    expect(await repositories()).toEqual([named('container-assets')]);
    expect(await keyStates()).toEqual(['PendingDeletion', 'Enabled']);
    expect(await queues()).toEqual(['jobs', 'late', 'live']);
    expect(await refusal('uninstall', '--yes')).toMatch(/^NOT_INSTALLED/);
  });

  test('installing again uses that storage and the earlier settings, and goes on with the earlier stacks', async () => {
    await succeeding('install', '--yes');
    expect((await typesIn()).filter((type) => /::(Bucket|Repository|Key|Url)$/.test(type))).toEqual([]);
    expect((await configurationOf('plan')).Environment.Variables).toMatchObject({
      CDKPLANE_STATE_BUCKET: named('state'),
      CDKPLANE_STATE_PREFIX: 'team/a',
      CDKPLANE_ASSET_REPOSITORY: named('container-assets'),
      CDKPLANE_SEALING_KEY: (await client(KMS).describeKey({ KeyId: 'alias/shop-sealing' })).KeyMetadata.Arn,
    });
    expect(await provisioningRole()).toEqual({ policies: [POLICY], boundary: undefined });

    expect(await deployJobs()).toMatchObject(SUCCEEDED);
    expect(await queues()).toEqual(['jobs', 'live']);
  });
});

describe('an installation beside the built-in one', () => {
  const local = useCloud({});
  const { machines, queues, deploy } = accountOf(local);

  test('has its own stacks and its own API, and its removal leaves the other working', async () => {
    await succeeding('install', '--yes');
    const theirs = (QueueName) => ({ stackName: 'Theirs', template: { Resources: { Queue: queue({ QueueName }) } } });
    expect(await deploy('Ours', { Queue: queue({ QueueName: 'ours' }) })).toMatchObject(SUCCEEDED);
    expect(await local.run('cdkplane-deploy', theirs('theirs'))).toMatchObject(SUCCEEDED);
    expect((await json('events', 'Ours')).runs).toHaveLength(1);
    expect(await refusal('events', 'Theirs')).toMatch(/^STACK_NOT_FOUND/);

    await succeeding('uninstall', '--yes');
    expect(await machines()).toEqual(MACHINES.map((name) => `cdkplane-${name}`));
    expect(await local.run('cdkplane-deploy', { ...theirs('renamed'), forceStatefulRecreation: true })).toMatchObject(
      SUCCEEDED,
    );
    expect(await queues()).toEqual(['ours', 'renamed']);
    expect(local.cloud.denials).toEqual([]);
  });
});
