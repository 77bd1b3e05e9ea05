import { chmodSync, cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import { GetParameterCommand, PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { buildAndPush } from '../../cli/app/asset-publisher';
import { uploadFiles } from '../../cli/app/upload-files';
import { unlessMissing } from '../../functions/core/aws-errors';
import { collect } from '../../functions/core/collect';
import { Bucket } from '../../functions/store/bucket';
import { packagePath } from '../../infra/package-root';
import { assemblyOf, fileAsset, under, unzipped } from '../functions/assembly/fixtures';
import { captureCli } from '../support/cli';
import { useCloud } from '../support/cloud';
import { parameter, resource } from '../support/stacks';
import { spawnCli, useProject } from './harness';

const local = useCloud();
const write = useProject();
afterEach(() => local.cloud.faults.clear());

const ssm = (command) => local.client(SSMClient).send(command);
const stored = async (name) =>
  (await unlessMissing(ssm(new GetParameterCommand({ Name: `/${name}` }))))?.Parameter.Value;
const assetBucket = () => local.cloud.env.CDKPLANE_ASSET_BUCKET;
const download = (Key) => local.backend.s3.send(new GetObjectCommand({ Bucket: assetBucket(), Key }));
const executionIn = (text) => /arn:\S+:execution:\S+/.exec(text)[0];
const keysUnder = async (prefix) => (await collect(local.backend.state.list(prefix))).map(({ key }) => key);

/** A stack that writes the parameter `/NAME`, and has the asset `NAME.zip`. */
const stackOf = (name, value = 'new') => ({
  template: { Resources: { Setting: parameter(value, { Name: `/${name}` }) } },
  files: { code: fileAsset('asset.code', `${name}.zip`, 'zip') },
});
const writeApp = (stacks, files = {}) =>
  write(under('out/', { ...assemblyOf(stacks), 'asset.code/a.js': 'a', ...files }));
const uploadOf = (name) => ({ caller: 'user', operation: 's3:PutObject', text: `/${name}.zip` });
/** Resolves when a run asks how the upload is going. */
async function runAsks() {
  const asking = local.cloud.faults.hold({ operation: 's3:GetObject', text: 'result.json' }, 'after');
  await asking.struck;
  asking.release();
}

async function deploy(...args) {
  const start = local.cloud.callLog.length;
  const result = await captureCli(['deploy', '--app', 'out', ...args]);
  const all = local.cloud.callLog.slice(start);
  // Who the caller is, is asked beside the other calls, and so has no fixed place among them.
  const calls = all.filter(({ caller, operation }) => caller === 'user' && operation !== 'sts:GetCallerIdentity');
  const indexOf = (pattern) => calls.findIndex(({ operation, resource }) => pattern.test(`${operation} ${resource}`));
  return { ...result, all, calls, indexOf };
}

async function expectUntouched(stackName) {
  expect(await stored(stackName)).toBeUndefined();
  expect((await keysUnder('')).filter((key) => key.includes(stackName) && !key.includes('/deployments/'))).toEqual([]);
}

test('a deploy starts in its third round of calls, and the run does not look for the assets again', async () => {
  writeApp({ Quick: stackOf('Quick') });
  expect((await deploy()).stdout).toContain('Quick: deployed');
  expect(Object.keys(await unzipped(await (await download('Quick.zip')).Body.transformToByteArray()))).toEqual([
    'a.js',
  ]);

  writeApp({ Quick: stackOf('Quick', 'newer') });
  // None of the three is answered until all have been sent.
  const together = [/assembly\.zip/, /cdkd-bootstrap/, /pins\//].map((text) =>
    local.cloud.faults.hold({ caller: 'user', text }),
  );
  const check = local.cloud.faults.hold({ caller: 'user', operation: 's3:ListObjectsV2', text: 'announcements' });
  void Promise.all(together.map(({ struck }) => struck)).then(() => together.map(({ release }) => release()));
  void runAsks().then(check.release);
  const { all, calls, indexOf } = await deploy();
  expect(await stored('Quick')).toBe('newer');
  expect(calls[0].operation).toBe('ssm:GetParameter');
  expect(
    calls
      .slice(4, 6)
      .map(({ operation }) => operation)
      .sort(),
  ).toEqual(['s3:ListObjectsV2', 'states:StartExecution']);
  expect(all.filter(({ resource }) => resource.endsWith('Quick.zip'))).toMatchObject([{ caller: 'user' }]);
  const pin = calls[indexOf(/PutObject .*pins\//)].resource.replace(/^[^/]+\//, '');
  expect(await local.backend.state.getOwn(pin)).toHaveProperty('closedAt');
  expect(readdirSync('out').filter((name) => name.endsWith('.lock'))).toEqual([]);
});

test('without assets, only the installation and the assembly come before the start', async () => {
  writeApp({ Bare: { template: stackOf('Bare').template } });
  const { calls, indexOf } = await deploy();
  expect(calls.slice(0, 3).map(({ operation }) => operation)).toEqual([
    'ssm:GetParameter',
    's3:PutObject',
    'states:StartExecution',
  ]);
  expect(indexOf(/pins\/|status\/|bootstrap/)).toBe(-1);
  expect(await stored('Bare')).toBe('new');
});

test('the built command deploys a synthesized assembly without loading any package', async () => {
  for (const path of ['bin', 'dist/cli']) cpSync(packagePath(path), `alone/${path}`, { recursive: true });
  writeApp({ Alone: stackOf('Alone') });
  const env = { ...process.env, NODE_PATH: '' };
  expect(await spawnCli(['deploy', '--app', 'out'], env, 'alone/bin/cdkplane.mjs').ended).toMatchObject({
    exitCode: 0,
    stdout: 'Alone: deployed (+1/~0/-0)\n',
    stderr: expect.stringMatching(/Alone\.zip.*RUN_FINISHED/s),
  });
});

test('during a long upload no stack changes or stays locked, and --detach returns when it is done', async () => {
  writeApp({ Ready: { template: stackOf('Ready').template }, Slow: stackOf('Slow') });
  const held = local.cloud.faults.hold(uploadOf('Slow'));
  const heartbeat = local.cloud.faults.hold({ caller: 'user', text: 'heartbeat' }, 'after');
  const deploying = deploy('--detach');
  await heartbeat.struck;
  heartbeat.release();
  // A run that has planned gives its stack up, and then only asks.
  await runAsks();
  while ((await keysUnder('cdkplane/open/')).length > 0) await runAsks();
  for (const stackName of ['Ready', 'Slow']) await expectUntouched(stackName);

  held.release();
  const { stdout, calls } = await deploying;
  expect(calls.at(-1).resource).toMatch(/result\.json$/);
  expect(await local.finished(executionIn(stdout))).toMatchObject({ status: 'SUCCEEDED' });
  expect([await stored('Ready'), await stored('Slow')]).toEqual(['new', 'new']);
});

test('an upload that fails ends the execution with its error, and changes nothing', async () => {
  writeApp({ Failing: stackOf('Failing') });
  local.cloud.faults.fail(uploadOf('Failing'), { code: 'EntityTooLarge', status: 400 });
  const { failure, exitCode, stderr } = await deploy();
  expect({ ...failure, exitCode }).toMatchObject({ code: 'ASSET_PUBLISH_FAILED', exitCode: 1 });
  expect(await local.finished(executionIn(stderr))).toMatchObject({
    error: 'ASSET_PUBLISH_FAILED',
    cause: expect.stringContaining('EntityTooLarge'),
  });
  await expectUntouched('Failing');
});

test('Ctrl-C during the upload cancels the execution', async () => {
  writeApp({ Stopped: stackOf('Stopped') });
  const held = local.cloud.faults.hold(uploadOf('Stopped'));
  const { child, ended, printed } = spawnCli(['deploy', '--app', 'out']);
  await Promise.all([held.struck, printed('Started')]);
  child.kill('SIGINT');
  const { exitCode, stderr } = await ended;
  expect([exitCode, stderr]).toEqual([130, expect.stringContaining('changes nothing')]);
  expect(await local.finished(executionIn(stderr))).toMatchObject({ error: 'CANCELLED' });
  await expectUntouched('Stopped');
});

test('an input that is copied to another execution does not rely on the upload that it names', async () => {
  writeApp({ Copied: stackOf('Copied') });
  const input = JSON.parse(local.cloud.execution(executionIn((await deploy()).stderr)).input);
  expect(input.uploadId).toBeDefined();
  await local.run('destroy', { stackName: 'Copied' });
  await new Bucket(local.backend.s3, assetBucket(), local.target.environment.account).delete('Copied.zip');
  expect(await local.run('deploy', input)).toMatchObject({ error: 'ASSET_MISSING' });
});

test('a template that planning reads from the asset bucket is uploaded first', async () => {
  const Mappings = { Urls: { Child: { Url: `https://s3.us-east-1.amazonaws.com/${assetBucket()}/child.json` } } };
  const Child = resource('CloudFormation::Stack', { TemplateURL: { 'Fn::FindInMap': ['Urls', 'Child', 'Url'] } });
  const Parent = {
    template: { Mappings, Resources: { Child } },
    files: { child: fileAsset('child.json', 'child.json') },
  };
  writeApp({ Parent }, { 'child.json': stackOf('Child').template });
  const { indexOf } = await deploy();
  expect(await stored('Child')).toBe('new');
  expect(indexOf(/StartExecution/)).toBeGreaterThan(indexOf(/PutObject .*child\.json/));
});

test('an older control plane gets its assets first, and no field that it does not know', async () => {
  const Name = '/cdkplane/installation';
  const { Value } = (await ssm(new GetParameterCommand({ Name }))).Parameter;
  const install = (Value) => ssm(new PutParameterCommand({ Name, Value, Overwrite: true }));
  await install(JSON.stringify({ ...JSON.parse(Value), features: undefined }));
  writeApp({ Older: stackOf('Older') });
  const { indexOf, stderr } = await deploy().finally(() => install(Value));
  expect(await stored('Older')).toBe('new');
  expect(indexOf(/StartExecution/)).toBeGreaterThan(indexOf(/PutObject .*Older\.zip/));
  expect(Object.keys(JSON.parse(local.cloud.execution(executionIn(stderr)).input))).toEqual(['assembly', 'stackName']);
});

test("an upload that S3 denies is left to the CDK's publisher", async () => {
  writeApp({ Strict: stackOf('Strict') });
  local.cloud.faults.fail({ ...uploadOf('Strict'), times: 1 }, { code: 'AccessDenied', status: 403 });
  const { indexOf } = await deploy();
  expect(indexOf(/Encryption/)).toBeGreaterThan(0);
  expect([await stored('Strict'), (await download('Strict.zip')).ContentType]).toEqual(['new', 'application/zip']);
});

test("files and folders arrive as the CDK's publisher sends them", async () => {
  write({
    'code/run.sh': 'run',
    'code/.env': '',
    'code/lib/é [1].js': 'deep',
    'shared/x': 'x',
    'page.html': '<p>',
    blob: '',
  });
  chmodSync('code/run.sh', 0o755);
  mkdirSync('code/empty');
  for (const [name, to] of Object.entries({ file: 'run.sh', folder: '../shared', broken: 'none' }))
    symlinkSync(to, `code/${name}`);
  const sources = [
    { path: 'code', packaging: 'zip' },
    ...['page.html', 'blob'].map((path) => ({ path, packaging: 'file' })),
  ];
  const assets = (by) =>
    sources.map((source) => ({ id: source.path, source, bucket: assetBucket(), key: `${by}/${source.path}` }));
  const arrived = async ({ key, source }) => {
    const { Body, ContentType } = await download(key);
    const bytes = await Body.transformToByteArray();
    return { ContentType, content: source.packaging === 'zip' ? await unzipped(bytes) : bytes };
  };
  const quiet = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  expect(await uploadFiles(local.target, '.', assets('ours'))).toEqual([]);
  await buildAndPush(local, '.', { files: assets('cdk'), images: [] });
  quiet.mockRestore();
  const [ours, theirs] = await Promise.all(['ours', 'cdk'].map((by) => Promise.all(assets(by).map(arrived))));
  expect(ours).toEqual(theirs);
  expect(Object.keys(ours[0].content)).toEqual(['.env', 'file', 'folder/x', 'lib/é [1].js', 'run.sh']);
});
