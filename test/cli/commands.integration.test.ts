import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import { GetParameterCommand, PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { RunWatcher } from '../../cli/run/watcher';
import { unlessMissing } from '../../functions/core/aws-errors';
import { collect } from '../../functions/core/collect';
import { formatEvents } from '../../functions/protocol/event';
import { announce } from '../../functions/store/announcements';
import { keyMark } from '../../functions/store/asset-marks';
import { assemblyOf, fileAsset, imageAsset, under, unzipped } from '../functions/assembly/fixtures';
import { captureCli } from '../support/cli';
import { useCloud } from '../support/cloud';
import { EPOCH, event, resourceEvent, runIdAt, stackRef } from '../support/events';
import { stateKeys } from '../support/keys';
import { queue, resource, stacksIn, table, topic } from '../support/stacks';
import { spawnCli, useProject } from './harness';

const local = useCloud();
const write = useProject();

const cli = (commandLine: string, onOutput?) => captureCli(commandLine.split(' '), onOutput);

async function succeeds(commandLine: string, onOutput?) {
  const result = await cli(commandLine, onOutput);
  expect(result.failure).toBeUndefined();
  return result;
}

const refusal = (code, text) => ({ exitCode: 1, failure: { code, message: expect.stringMatching(text) } });
const parameter = (Name, Value, rest = {}) => ({
  Type: 'AWS::SSM::Parameter',
  Properties: { Name, Type: 'String', Value },
  ...rest,
});
const templateOf = (name) => ({
  Parameters: { Value: { Type: 'String', Default: 'default' } },
  Resources: { Setting: parameter(name, { Ref: 'Value' }) },
  Outputs: { Name: { Value: { Ref: 'Setting' } } },
});
const stored = async (Name) =>
  (await unlessMissing(local.client(SSMClient).send(new GetParameterCommand({ Name }))))?.Parameter.Value;
const download = async (Bucket, Key) =>
  (await local.backend.s3.send(new GetObjectCommand({ Bucket, Key }))).Body.transformToByteArray();
const callsSince = (start) => local.cloud.callLog.slice(start).map(({ operation }) => operation);

describe('with a template', () => {
  test('deploy, diff, state and destroy take a stack through its life', async () => {
    write({ 't.json': templateOf('/jobs') });
    const deployed = await succeeds('deploy Jobs --template t.json --parameters Value=a=b -O out/outputs.json');
    expect(await stored('/jobs')).toBe('a=b');
    expect(deployed.stdout).toBe('Jobs: deployed (+1/~0/-0)\n  Name = /jobs\n');
    expect(deployed.stderr.match(/RUN_\w+|RESOURCE_\w+/g)).toEqual([
      'RUN_STARTED',
      'RESOURCE_STARTED',
      'RESOURCE_SUCCEEDED',
      'RUN_FINISHED',
    ]);
    expect(JSON.parse(readFileSync('out/outputs.json', 'utf8'))).toEqual({ Jobs: { Name: '/jobs' } });

    expect(await cli('diff Jobs --template t.json --parameters Value=a=b --fail')).toMatchObject({ exitCode: 0 });
    const changed = await succeeds('diff Jobs --template t.json --fail');
    expect(changed.stdout).toContain('  [~] Setting (AWS::SSM::Parameter)\n      Value: "a=b" -> "default"');
    expect(changed.exitCode).toBe(1);

    expect((await cli('state list')).stdout).toMatch(/^Jobs \(us-east-1\) +healthy$/m);
    expect((await cli('state show Jobs')).stdout).toContain(
      'Setting\n  Type: AWS::SSM::Parameter\n  PhysicalID: /jobs\n  ProvisionedBy: sdk\n',
    );

    expect(await cli('destroy Jobs')).toMatchObject(refusal('CONFIRMATION_REQUIRED', /Destroy Jobs.*--yes/));
    expect((await succeeds('destroy Jobs --dry-run')).stdout).toContain('[-] Setting');
    expect(await stored('/jobs')).toBe('a=b');
    expect(JSON.parse((await succeeds('destroy Jobs --yes --json')).stdout)).toMatchObject({ counts: { deleted: 1 } });
    expect(await stored('/jobs')).toBeUndefined();
    expect(await cli('state show Jobs')).toMatchObject(refusal('STACK_NOT_FOUND', /Jobs is not deployed/));
  });

  test('a failure is one JSON document, and rollback undoes what --no-rollback left', async () => {
    await local.client(SSMClient).send(new PutParameterCommand({ Name: '/taken', Type: 'String', Value: 'theirs' }));
    const Resources = { First: parameter('/first', '1'), Clash: parameter('/taken', '2', { DependsOn: 'First' }) };
    write({ 't.json': { Resources } });
    const { stdout, exitCode } = await cli('deploy Broken --template t.json --no-rollback --json');
    expect({ exitCode, ...JSON.parse(stdout) }).toEqual({
      exitCode: 1,
      error: { code: 'RESOURCE_FAILED', message: expect.stringContaining('Clash') },
    });
    expect(await stored('/first')).toBe('1');
    expect((await cli('state show Broken')).stdout).toMatch(
      /Status: needs a rollback\n.*\n {2}cdkplane rollback Broken\n/,
    );
    expect(JSON.parse((await cli('state list --json')).stdout).stacks).toContainEqual(
      expect.objectContaining({ stackName: 'Broken', status: 'needs-rollback' }),
    );
    expect((await succeeds('rollback Broken')).stdout).toBe('Broken: rolled back\n');
    expect([await stored('/first'), await stored('/taken')]).toEqual([undefined, 'theirs']);
  });

  test('an execution that Step Functions does not show at first is waited for', async () => {
    write({ 't.json': templateOf('/unseen') });
    const unseen = local.cloud.faults.fail(
      { caller: 'user', operation: 'states:DescribeExecution', times: 2 },
      { code: 'ExecutionDoesNotExist' },
    );
    expect((await succeeds('deploy Unseen --template t.json')).stdout).toContain('Unseen: deployed');
    expect(unseen.hits).toHaveLength(2);
  });

  test('Ctrl-C detaches, a second run says whom it waits for, and cancel rolls the first back', async () => {
    const Resources = { First: parameter('/slow', '1'), Second: parameter('/never', '2', { DependsOn: 'First' }) };
    write({ 't.json': { Resources }, 'next.json': templateOf('/next') });
    const held = local.cloud.faults.hold({ operation: 'ssm:PutParameter', text: '/slow' });
    const first = spawnCli(['deploy', 'Slow', '--template', 't.json']);
    await Promise.all([held.struck, first.printed('RUN_STARTED')]);
    first.child.kill('SIGINT');
    expect(await first.ended).toMatchObject({ exitCode: 130, stderr: expect.stringContaining('cdkplane cancel Slow') });

    const second = spawnCli(['deploy', 'Slow', '--template', 'next.json']);
    await second.printed('Waiting for the deploy');
    const cancelled = await succeeds('cancel Slow --json', (text) => text.startsWith('Cancelling') && held.release());
    expect(JSON.parse(cancelled.stdout)).toMatchObject({ result: 'CANCELLED' });
    expect(await second.ended).toMatchObject({ exitCode: 0 });
    expect(await Promise.all(['/slow', '/never', '/next'].map(stored))).toEqual([undefined, undefined, 'default']);
    expect(await cli('cancel Slow')).toMatchObject(refusal('RUN_NOT_FOUND', /Slow has no run/));
  });

  test('a detached run goes on, and its events are found although it has closed', async () => {
    write({ 't.json': templateOf('/quick') });
    const start = new Date();
    const { executionArn } = JSON.parse((await succeeds('deploy Quick --template t.json --detach --json')).stdout);
    expect(await local.finished(executionArn)).toMatchObject({ status: 'SUCCEEDED' });
    const news = (arn) => new RunWatcher(local, { stackName: 'Quick' }, arn, true).news(start);
    expect((await news(executionArn)).at(-1)).toMatch(/^Quick \| .* RUN_FINISHED SUCCEEDED/);
    expect(await news('arn:another')).toEqual([]);
  });

  test('a return to the SDK provider is named as it happens', async () => {
    const reason = 'returning to the SDK provider';
    const events = [
      event(0, 'RUN_STARTED', { executionArn: 'arn:ours' }),
      resourceEvent(1, 'STARTED', 'MyTopic', { resourceType: 'AWS::SNS::Topic', reason }),
    ];
    await local.backend.state.put(stateKeys.runFile(stackRef('Moving'), runIdAt(0)), formatEvents(events));
    const watcher = new RunWatcher(local, { stackName: 'Moving' }, 'arn:ours', false);
    expect(await watcher.news(new Date(EPOCH))).toContain(`MyTopic (AWS::SNS::Topic): ${reason}`);
  });

  test("a run that queues behind cdkd names the lock's owner, once", async () => {
    const lock = { owner: 'ana@laptop:7', timestamp: 1, expiresAt: Date.now() + 60_000, operation: 'import' };
    await local.backend.state.put(stateKeys.lock(stackRef('Held')), JSON.stringify(lock));
    const watcher = new RunWatcher(local, { stackName: 'Held' }, 'arn:ours', false);
    expect(await watcher.news(new Date())).toEqual([expect.stringContaining("cdkd's import by ana@laptop:7")]);
    expect(await watcher.news(new Date())).toEqual([]);
  });
});

describe('with an app', () => {
  test('patterns select stacks and their dependencies, and destroy takes those of the app that are deployed', async () => {
    const stacks = {
      Db: { template: templateOf('/db') },
      ApiX: {
        template: templateOf('/api'),
        displayName: 'Api',
        dependencies: ['Db'],
        properties: { stackName: 'api' },
      },
      Other: { template: templateOf('/other') },
    };
    write({ ...under('out/', assemblyOf(stacks)), 'cdk.json': { app: 'out' } });
    const { stderr } = await succeeds('deploy A* --parameters api:Value=mine');
    expect(await Promise.all(['/db', '/api', '/other'].map(stored))).toEqual(['default', 'mine', undefined]);
    expect(stderr.match(/^\w+(?= \| .*RUN_FINISHED)/gm)).toEqual(['Db', 'api']);

    await succeeds('destroy --yes');
    expect(await Promise.all(['/db', '/api'].map(stored))).toEqual([undefined, undefined]);
  });

  test('publish pins, waits for gc, uploads only what is missing, and prints an input that deploys', async () => {
    const role = { assumeRoleArn: 'arn:aws:iam::123456789012:role/cdk-hnb659fds-file-publishing-role' };
    const files = { code: fileAsset('asset.code', 'code.zip', 'zip', role) };
    const assembly = assemblyOf({ Site: { template: templateOf('/site'), files }, Unused: {} });
    write(under('out/', { ...assembly, 'asset.code/index.js': 'code' }));
    const { key } = await announce(
      local.backend,
      { objects: [keyMark('code.zip')], images: false },
      Date.now() + 60_000,
    );
    let pinsWhileWaiting = Promise.resolve([]);
    const withdraw = () =>
      collect(local.backend.state.list('cdkplane/pins/')).finally(() => local.backend.state.delete(key));
    const start = local.cloud.callLog.length;
    const { stdout } = await succeeds('publish Site --app out', (text) => {
      if (text.startsWith('Waiting for a gc')) pinsWhileWaiting = withdraw();
    });

    const pins = await Promise.all((await pinsWhileWaiting).map((pin) => local.backend.state.getOwn(pin.key)));
    expect(pins).toContainEqual(
      expect.objectContaining({ kind: 'publish', assets: { objects: [keyMark('code.zip')], images: [] } }),
    );
    expect(callsSince(start)).not.toContain('sts:AssumeRole');
    const code = await unzipped(await download(local.cloud.env.CDKPLANE_ASSET_BUCKET, 'code.zip'));
    expect(String(code['index.js'][0])).toBe('code');

    const input = JSON.parse(stdout);
    const slim = await unzipped(await download(local.backend.work.name, new URL(input.assembly).pathname.slice(1)));
    expect(Object.keys(slim)).toEqual(['Site.assets.json', 'Site.template.json', 'manifest.json']);
    expect((await succeeds('publish Site --app out')).stderr).not.toContain('Publishing');
    expect(await local.run('deploy', input)).toMatchObject({ status: 'SUCCEEDED' });
  });

  test('an image is built and pushed to our repository, and a failed build starts no run', async () => {
    const assembly = assemblyOf({ Web: { dockerImages: { abc: imageAsset('asset.abc', 'abc') } } });
    write(under('out/', { ...assembly, 'asset.abc/Dockerfile': 'FROM scratch' }));
    const docker = (failing) =>
      `#!/bin/sh\necho "$@" >> ${resolve('docker.log')}\ncase $1 in login) cat >/dev/null;; ${failing}) echo broken >&2; exit 1;; esac\n`;
    write({ docker: docker('inspect') }, 0o755);
    process.env.CDK_DOCKER = resolve('docker');
    await succeeds('publish --app out');
    const log = readFileSync('docker.log', 'utf8');
    expect(log).toMatch(/^build .*cdkasset-abc/m);
    expect(log).toMatch(new RegExp(`^push \\S+/${local.cloud.env.CDKPLANE_ASSET_REPOSITORY}:abc`, 'm'));

    write({ docker: docker('inspect|build') });
    const start = local.cloud.callLog.length;
    expect(await cli('deploy --app out')).toMatchObject(refusal('ASSET_PUBLISH_FAILED', /abc.*broken/));
    expect(callsSince(start)).not.toContain('states:StartExecution');
  });

  test('an app in any language gets its context, the environment and its lookups', async () => {
    await local.client(SSMClient).send(new PutParameterCommand({ Name: '/ami', Type: 'String', Value: 'found' }));
    const props = { account: '123456789012', region: 'us-east-1', parameterName: '/ami' };
    const manifest = (missing) => assemblyOf({ Any: {} }, { missing })['manifest.json'];
    const script = `cp source/* "$CDK_OUTDIR"; echo "$CDK_DEFAULT_ACCOUNT $CDK_CONTEXT_JSON" > seen; echo chatter
      case "$CDK_CONTEXT_JSON" in *found*) ;; *) cp asking.json "$CDK_OUTDIR/manifest.json";; esac`;
    process.env.CDK_HOME = resolve('home');
    write({
      ...under('source/', assemblyOf({ Any: {} })),
      'asking.json': manifest([{ key: 'ami', provider: 'ssm', props }]),
      'app.sh': script,
      'cdk.json': { app: 'sh app.sh', build: 'touch built', output: 'made', context: { size: 's', tier: 'file' } },
    });
    expect(await cli('publish --no-lookups')).toMatchObject(refusal('SYNTH_FAILED', /ami/));

    expect(JSON.parse((await succeeds('publish -c tier=flag')).stdout)).toMatchObject({ stackName: 'Any' });
    const [account, context] = readFileSync('seen', 'utf8').split(' ');
    expect({ account, ...JSON.parse(context) }).toMatchObject({
      account: props.account,
      size: 's',
      tier: 'flag',
      ami: 'found',
    });
    expect(JSON.parse(readFileSync('cdk.context.json', 'utf8'))).toEqual({ ami: 'found' });
    expect(['built', 'made/manifest.json'].filter(existsSync)).toHaveLength(2);
  });
});

describe('refusals', () => {
  const stacks = {
    Shop: {},
    Abroad: { environment: 'aws://123456789012/eu-west-1' },
    Flawed: { metadata: { '/Flawed': [{ type: 'aws:cdk:error', data: 'no such zone' }] } },
    Hollow: { files: { a: fileAsset('asset.gone', 'gone.zip', 'zip') } },
  };

  test.each([
    ['deploy', 'INVALID_INPUT', /--app/],
    ['deploy --app false', 'SYNTH_FAILED', /exit/i],
    ['deploy --app out Shop Shpo', 'STACK_NOT_FOUND', /"Shpo". Did you mean "Shop"/],
    [
      'deploy --app out',
      'WRONG_ENVIRONMENT',
      /Abroad cannot be deployed.* --environment aws:\/\/123456789012\/eu-west-1/,
    ],
    ['deploy --app out Flawed', 'SYNTH_FAILED', /errors/],
    ['deploy --app out Hollow', 'ASSET_MISSING', /asset.gone/],
    ['deploy --app out Shop --recreate-via-cc-api Queue', 'CONFIRMATION_REQUIRED', /Queue.*--yes/],
    ['deploy --template bad.yaml', 'INVALID_INPUT', /one stack name/],
    ['deploy Shop --template none.yaml', 'INVALID_INPUT', /none.yaml is not a file/],
    ['deploy Shop --template bad.yaml', 'INVALID_TEMPLATE', /bad.yaml/],
    ['deploy Shop --parameters Value', 'INVALID_INPUT', /name=value/],
    ['deploy --detach -O out.json', 'INVALID_INPUT', /--detach/],
    ['deploy --dryrun', 'INVALID_INPUT', /--dry-run/],
    ['state list --prefix other', 'NOT_INSTALLED', /\/other\/installation.*cdkplane install/],
  ])('%s is refused with %s, and starts nothing', async (commandLine, code, text) => {
    write({ ...under('out/', assemblyOf(stacks)), 'bad.yaml': 'Resources: [' });
    const start = local.cloud.callLog.length;
    const { stdout, exitCode } = await cli(`${commandLine} --json`);
    expect({ exitCode, failure: JSON.parse(stdout).error }).toEqual(refusal(code, text));
    expect(callsSince(start)).not.toContain('states:StartExecution');
  });
});

describe('a dry run with three different refusals', () => {
  const { deploy, deployed, state } = stacksIn(local);
  const keyed = (AttributeName) =>
    table({
      KeySchema: [{ AttributeName, KeyType: 'HASH' }],
      AttributeDefinitions: [{ AttributeName, AttributeType: 'S' }],
    });
  const Resources = {
    Orders: keyed('other'),
    Setting: parameter('/refused', 'new'),
    Alerts: topic(),
    Typo: resource('SQS::Qeue'),
  };
  const CODES = ['SNAPSHOT_UNSUPPORTED', 'STATEFUL_REPLACE_BLOCKED', 'UNSUPPORTED_TYPE'];
  const CHANGES = ['CREATE Alerts', 'DELETE Archive', 'REPLACE Orders', 'UPDATE Setting'];

  beforeAll(() =>
    deployed('Refused', {
      Orders: keyed('id'),
      Archive: queue({}, { DeletionPolicy: 'Snapshot' }),
      Setting: parameter('/refused', 'old'),
    }),
  );
  beforeEach(() => write({ 'app.json': { Resources } }));

  test('gives all three and the changes as JSON', async () => {
    const { stdout, exitCode } = await cli('diff Refused --template app.json --json');
    const { code, refusals, stacks } = JSON.parse(stdout).error;
    expect([exitCode, code]).toEqual([1, refusals[0].code]);
    expect(refusals.map((one) => `${one.code} ${one.logicalId}`).sort()).toEqual(
      ['Archive', 'Orders', 'Typo'].map((logicalId, index) => `${CODES[index]} ${logicalId}`),
    );
    const changes = stacks[0].changes.map(({ action, logicalId }) => `${action} ${logicalId}`);
    expect(changes).toEqual(expect.arrayContaining(CHANGES));
  });

  test('prints the diff, and then all three', async () => {
    const { stdout, stderr, exitCode } = await cli('diff Refused --template app.json');
    expect(exitCode).toBe(1);
    for (const text of ['Alerts', 'Archive', 'Orders', '"old"', '"new"']) expect(stdout).toContain(text);
    for (const code of CODES) expect(stderr).toContain(code);
  });

  test.each([true, false])('names all three in the execution with dryRun %s, and changes nothing', async (dryRun) => {
    const before = await state('Refused');
    const { status, error, cause } = await deploy('Refused', Resources, { dryRun });
    expect(status).toBe('FAILED');
    for (const code of CODES) expect(`${error} ${cause}`).toContain(code);
    const listed = CHANGES.filter((change) => cause.includes(change.replace(' ', ' Refused:')));
    expect(listed).toEqual(dryRun ? CHANGES : []);
    expect([await state('Refused'), await stored('/refused')]).toEqual([before, 'old']);
  });
});

test("state show marks a record with no layer, leaves out properties, and finds another region's stack", async () => {
  const resources = { Old: { resourceType: 'T', physicalId: 'id\x1b[2J', properties: { Password: 'hunter2' } } };
  await local.backend.state.put(
    stateKeys.state({ stackName: 'Legacy', region: 'eu-west-1' }),
    JSON.stringify({ resources }),
  );
  expect((await cli('state show Legacy')).stdout).toBe(
    'Stack: Legacy (eu-west-1)\nStatus: healthy\n\nOld\n  Type: T\n  PhysicalID: id\n  ProvisionedBy: (sdk, legacy default)\n',
  );
  expect((await succeeds('state show Legacy --json')).stdout).not.toContain('hunter2');
  expect(await cli('state show Legacy --stack-region us-west-2')).toMatchObject(
    refusal('STACK_NOT_FOUND', /eu-west-1/),
  );
});
