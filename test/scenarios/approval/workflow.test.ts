import { execFile, execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import { SSM } from '@aws-sdk/client-ssm';
import { parse } from 'yaml';
import { unlessMissing } from '../../../functions/core/aws-errors';
import { packagePath } from '../../../infra/package-root';
import { spawnCli, useProject } from '../../cli/harness';
import { assemblyOf, fileAsset, under, unzipped } from '../../functions/assembly/fixtures';
import { useCloud } from '../../support/cloud';
import { withGrantedRoles } from '../../support/grants';
import { parameter, resource, stacksIn } from '../../support/stacks';

const local = useCloud({ editTemplate: withGrantedRoles });
const write = useProject();
const { deployed } = stacksIn(local);

const workflow = parse(/```yaml\n(.*?)```/s.exec(readFileSync(packagePath('docs/reference/ci.md'), 'utf8'))[1]);
const ROLES = { PLAN_ROLE: 'Planner', DEPLOY_ROLE: 'Deployer' };

/** These stand in for a runner's tools. The one pull request's comments are a file. */
const TOOLS = {
  'bin/npm': '#!/bin/sh\n',
  'bin/npx': `#!/bin/sh\nshift\nexec "${process.execPath}" "${packagePath('bin/cdkplane.mjs')}" "$@"\n`,
  'bin/gh': '#!/bin/sh\ncase "$*" in pr*) cat >> comments;; */pulls*) echo 1;; *) cat comments;; esac\n',
};

const IDENTITY = ['-c', 'user.name=Ana', '-c', 'user.email=ana@example.com', '-c', 'commit.gpgsign=false'];
const git = (...args) => execFileSync('git', [...IDENTITY, ...args], { encoding: 'utf8', stdio: 'pipe' }).trim();
const read = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '');

beforeEach(() => {
  write(TOOLS, 0o755);
  write({ 'cdk.json': { app: 'out' } });
  git('init');
  git('remote', 'add', 'origin', resolve('.'));
});

const resourcesOf = (stackName: string, value: string) => ({ Setting: parameter(value, { Name: `/${stackName}` }) });
const stored = async (stackName: string) =>
  (await unlessMissing(local.client(SSM).getParameter({ Name: `/${stackName}` })))?.Parameter.Value;

function commit(stackName: string, value: string, more = {}) {
  const template = { Resources: { ...resourcesOf(stackName, value), ...more } };
  const files = { code: fileAsset('asset.code', `${value}.zip`, 'zip') };
  write(under('out/', { ...assemblyOf({ [stackName]: { template, files } }), 'asset.code/index.js': value }));
  git('add', 'out', 'cdk.json');
  git('commit', '--no-verify', '-m', value);
}

/** Runs the scripts of one of the page's jobs, with the role that the job assumes. Returns what failed, if anything. */
async function runJob(name: string, event: string, variables = {}) {
  const { steps } = workflow.jobs[name];
  const [role] = steps.flatMap((step) => /\w+_ROLE/.exec(step.with?.['role-to-assume']) ?? []);
  for (const file of ['plan.id', 'summary', 'outputs']) rmSync(file, { force: true });
  const env = {
    ...process.env,
    ...local.cloud.envAs(ROLES[role]),
    PATH: `${resolve('bin')}:${process.env.PATH}`,
    GITHUB_STEP_SUMMARY: 'summary',
    GITHUB_OUTPUT: 'outputs',
    ...variables,
  };
  let failure: string | undefined;
  for (const { run, if: condition } of steps.filter((step) => step.run)) {
    const runs = condition?.includes('!cancelled()') || (!failure && (!condition || condition.endsWith(`'${event}'`)));
    if (!runs) continue;
    await promisify(execFile)('bash', ['-eo', 'pipefail', '-c', run], { env }).catch(({ stdout, stderr }) => {
      failure ??= `${stdout}${stderr}` || run;
    });
  }
  return failure;
}

const openPullRequest = () => runJob('plan', 'pull_request', { TITLE: 'Change `it` $(now)', PULL: '1' });
const apply = () => runJob('apply', 'push', { PLAN_ID: /^plan-id=(.+)$/m.exec(read('outputs'))[1] });

test("the pull request's last plan is commented with the read-only role, and applied on merge", async () => {
  commit('Shop', 'first');
  expect(await openPullRequest()).toBeUndefined();
  commit('Shop', 'second');
  // The plan is of the commit before this one.
  expect(await runJob('review', 'push')).toContain('Shop.template.json');
  expect(await openPullRequest()).toBeUndefined();
  expect(read('comments')).toMatch(/1 to create.*Change `it` \$\(now\)/s);
  expect(await stored('Shop')).toBeUndefined();

  expect(await runJob('review', 'push')).toBeUndefined();
  expect(read('summary')).toContain(git('rev-parse', 'HEAD'));
  expect(read('comments')).toContain(read('summary'));
  expect(await apply()).toBeUndefined();
  const Bucket = local.cloud.env.CDKPLANE_ASSET_BUCKET;
  const { Body } = await local.backend.s3.send(new GetObjectCommand({ Bucket, Key: 'second.zip' }));
  const code = await unzipped(await Body.transformToByteArray());
  expect([await stored('Shop'), String(code['index.js'][0])]).toEqual(['second', 'second']);
});

test('a stale plan changes nothing, and a run by hand plans main', async () => {
  commit('Late', 'merged');
  expect(await openPullRequest()).toBeUndefined();
  await deployed('Late', resourcesOf('Late', 'in between'));
  expect(await runJob('review', 'push')).toBeUndefined();
  expect(await apply()).toContain('PLAN_STALE');
  expect(await stored('Late')).toBe('in between');

  expect(await runJob('review', 'workflow_dispatch')).toBeUndefined();
  expect(await apply()).toBeUndefined();
  expect(await stored('Late')).toBe('merged');
});

test('a refused plan fails the check and is commented, and no id reaches main', async () => {
  commit('Refused', 'refused', { Typo: resource('SQS::Qeue') });
  expect(await openPullRequest()).toContain('UNSUPPORTED_TYPE');
  expect(read('comments')).toContain('This plan cannot be applied');
  expect(await runJob('review', 'push')).toContain('PLAN_NOT_FOUND');
});

test('the read-only role gets the same diff as the other, and cannot deploy', async () => {
  await deployed('Same', resourcesOf('Same', 'old'));
  const as = (role: string, args: string) =>
    spawnCli(args.split(' '), { ...process.env, ...local.cloud.envAs(role) }).ended;
  commit('Same', 'new');
  const [planner, deployer] = await Promise.all(Object.values(ROLES).map((role) => as(role, 'diff --json --fail')));
  expect([planner.exitCode, JSON.parse(planner.stdout)]).toEqual([1, JSON.parse(deployer.stdout)]);
  expect(JSON.parse(planner.stdout)).toMatchObject({ changes: [{ action: 'UPDATE' }] });
  expect(await as('Planner', 'deploy')).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/^ACCESS_DENIED/) });
  expect(await stored('Same')).toBe('old');
});
