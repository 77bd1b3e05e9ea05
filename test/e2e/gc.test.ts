import { DescribeImagesCommand, ECRClient, PutImageCommand } from '@aws-sdk/client-ecr';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import { SFNClient, StopExecutionCommand } from '@aws-sdk/client-sfn';
import { collect } from '../../functions/core/collect';
import { resolveAssetStorage } from '../../functions/store/asset-storage';
import { Bucket } from '../../functions/store/bucket';
import { readGcReport } from '../../functions/store/gc-reports';
import { assemblyOf, CDK_BUCKET, fileAsset, zipped } from '../functions/assembly/fixtures';
import { assetKey } from '../functions/gc/support/account';
import { digestOf } from '../functions/gc/support/memory-ecr';
import { captureCli } from '../support/cli';
import { useCloud } from '../support/cloud';
import { failing, parameter, stacksIn } from '../support/stacks';

const local = useCloud();
const PLACEHOLDER = 'custom-resource-responses/cdkd-1700000000000-abc123.json';

let assets: Bucket;
beforeEach(async () => {
  await local.cloud.reset();
  const { backend, target } = local;
  assets = new Bucket(
    backend.s3,
    (await resolveAssetStorage(backend, { writeMarker: true })).bucket,
    target.environment.account,
  );
});
afterEach(() => {
  jest.restoreAllMocks();
  process.exitCode = undefined;
});

const assetKeys = async () => (await collect(assets.list(''))).map(({ key }) => key);
const putState = (stackName, outputs) =>
  local.backend.state.put(`cdkd/${stackName}/us-east-1/state.json`, JSON.stringify({ resources: {}, outputs }));

const cli = (...args) => captureCli(['gc', '--older-than', '0s', ...args]);

test("gc's own role is enough to collect objects, images, placeholders and their old versions", async () => {
  const { state, defaultAssetStorage } = local.backend;
  const ecr = local.client(ECRClient);
  const repositoryName = defaultAssetStorage.repository;
  const push = (name, imageTag, manifest) => {
    const imageManifest = JSON.stringify({ schemaVersion: 2, annotations: { name }, ...manifest });
    return ecr.send(new PutImageCommand({ repositoryName, imageManifest, imageTag, imageDigest: digestOf(name) }));
  };
  for (const name of ['live', 'dead']) {
    await assets.put(assetKey(name), name);
    await push(`${name}-child`, undefined, { mediaType: 'application/vnd.oci.image.manifest.v1+json', layers: [] });
    const manifests = [{ digest: digestOf(`${name}-child`) }];
    await push(name, name, { mediaType: 'application/vnd.oci.image.index.v1+json', manifests });
  }
  await putState('Shop', {
    key: assetKey('live'),
    image: `123456789012.dkr-ecr.us-east-1.on.aws/${repositoryName}:live`,
  });
  for (const text of ['{}', '{"Data":"secret"}']) await state.put(PLACEHOLDER, text);

  const { output } = await local.run('gc', { olderThan: '0s' });
  expect(output).toMatchObject({
    objects: { count: 1, bytes: 4 },
    images: { count: 2 },
    placeholders: { count: 1 },
    warnings: [],
  });
  const { imageDetails } = await ecr.send(new DescribeImagesCommand({ repositoryName }));
  expect(imageDetails.map(({ imageDigest }) => imageDigest)).toEqual(['live-child', 'live'].map(digestOf));
  expect(await assetKeys()).toEqual([assetKey('live')]);
  for (const prefix of [PLACEHOLDER, 'cdkplane/announcements/'])
    expect(await collect(state.versions(prefix))).toEqual([]);
  expect(local.cloud.denials).toEqual([]);
});

test('the schedule starts a run that keeps what is younger than 30 days', async () => {
  await assets.put(assetKey('new'), 'x');
  const arn = await local.cloud.fireSchedule('gc');
  expect(JSON.parse(local.cloud.execution(arn).input)).toEqual({ olderThan: '30d', dryRun: false });
  expect((await local.finished(arn)).output).toMatchObject({ region: 'us-east-1', objects: { count: 0 } });
});

test('the command shows sizes and ages, asks, and then deletes no more than it showed', async () => {
  await assets.put(assetKey('shown'), 'x'.repeat(2_048));
  const wasTerminal = process.stdin.isTTY;
  process.stdin.isTTY = false;
  const unconfirmed = await cli();
  process.stdin.isTTY = wasTerminal;
  expect(unconfirmed.stderr).toMatch(new RegExp(`in us-east-1:\n +object +2.0 KiB +\\d+s old +${assetKey('shown')}`));
  expect([unconfirmed.stderr.includes('CONFIRMATION_REQUIRED'), await assetKeys()]).toEqual([
    true,
    [assetKey('shown')],
  ]);

  const secondRun = local.cloud.faults.hold({ caller: /./, operation: 'states:StartExecution', nth: 2 });
  await assets.put(assetKey('released'), 'x');
  await putState('Shop', { key: assetKey('released') });
  const confirmed = cli('--yes', '--json');
  await secondRun.struck;
  await putState('Shop', {});
  secondRun.release();
  const output = JSON.parse((await confirmed).stdout);
  expect(output).toMatchObject({ dryRun: false, objects: { count: 1, bytes: 2_048 } });
  expect((await readGcReport(local.backend.state, output.reportId)).kept).toMatchObject([{ reason: 'notInPlan' }]);
  expect(await assetKeys()).toEqual([assetKey('released')]);
});

test('a second gc reads only the state that has changed, and the command says so', async () => {
  for (const name of ['A', 'B', 'C']) {
    await assets.put(assetKey(name), name);
    await putState(name, { key: assetKey(name) });
  }
  expect((await cli()).stdout).toContain('3 read, 0 unchanged');
  await putState('B', {});
  const before = local.cloud.callLog.length;
  expect((await cli('--yes')).stderr).toContain('1 read, 2 unchanged');
  const reads = local.cloud.callLog
    .slice(before)
    .filter(({ operation, resource }) => operation === 's3:GetObject' && resource.endsWith('/state.json'));
  expect(reads).toMatchObject([{ resource: expect.stringContaining('cdkd/B/') }]);
  expect([await assetKeys(), local.cloud.denials]).toEqual([[assetKey('A'), assetKey('C')].sort(), []]);
});

describe('beside real deploys', () => {
  const { deploy, journal } = stacksIn(local);
  const KEY = assetKey('v1');
  const NOW = { olderThan: '0s', keepReleases: 0 };
  const naming = (key) => parameter({ 'Fn::Sub': `s3://${CDK_BUCKET}/${key}` });

  /** Starts a deploy whose assembly holds the asset, so the run uploads it only if it finds it missing. */
  async function startReusing(key) {
    const template = { Resources: { Code: naming(key) } };
    const files = assemblyOf({ Shop: { template, files: { one: fileAsset('asset.bin', key) } } });
    const { s3, work } = local.backend;
    const Body = await zipped({ ...files, 'asset.bin': 'code' });
    await s3.send(new PutObjectCommand({ ...work.target, Key: 'uploads/shop.zip', Body }));
    return local.start('deploy', { assembly: `s3://${work.name}/uploads/shop.zip` });
  }

  /** Holds gc at a call, and settles once it is there. */
  async function gcHeldAt(match) {
    await assets.put(KEY, 'code');
    const hold = local.cloud.faults.hold({ caller: /gc$/, ...match });
    const arn = await local.start('gc', NOW);
    await hold.struck;
    return { arn, release: hold.release };
  }

  test('a deploy that reuses an asset after the scan and before the announcement keeps it', async () => {
    const gc = await gcHeldAt({ operation: 's3:PutObject', text: 'cdkplane/announcements/' });
    // Held before it has written any state, so only its pin speaks for the asset.
    const creating = local.cloud.faults.hold({ operation: 'ssm:PutParameter' });
    const deploying = await startReusing(KEY);
    await creating.struck;
    gc.release();
    expect((await local.finished(gc.arn)).output.objects.count).toBe(0);
    creating.release();
    expect([(await local.finished(deploying)).status, await assetKeys()]).toEqual(['SUCCEEDED', [KEY]]);
  });

  test.each(['goes on', 'is stopped halfway'])(
    'a deploy that comes during the delete waits and uploads the asset again, when gc %s',
    async (fate) => {
      const gc = await gcHeldAt({ operation: 's3:DeleteObjects', text: KEY });
      if (fate !== 'goes on') await local.client(SFNClient).send(new StopExecutionCommand({ executionArn: gc.arn }));
      const secondLook = local.cloud.faults.hold({
        operation: 's3:GetObject',
        text: 'cdkplane/announcements/',
        nth: 2,
      });
      const deploying = await startReusing(KEY);
      await Promise.race([secondLook.struck, local.finished(deploying)]);
      secondLook.release();
      gc.release();
      expect((await local.finished(deploying)).status).toBe('SUCCEEDED');
      await local.cloud.idle();
      expect(await assetKeys()).toEqual([KEY]);
      expect(local.cloud.execution(gc.arn).status).toBe(fate === 'goes on' ? 'SUCCEEDED' : 'ABORTED');
    },
  );

  test('what a failed deploy superseded is kept for its rollback, and goes once a deploy has succeeded', async () => {
    const at = (key) => parameter(`s3://${assets.name}/${key}`);
    await assets.put(KEY, 'code');
    await deploy('Shop', { Code: at(KEY) });
    await deploy('Shop', { Code: at('v2'), Bad: failing('Code') }, { noRollback: true });
    expect(JSON.stringify(await journal('Shop'))).toContain(KEY);
    expect((await local.run('gc', NOW)).output.objects.count).toBe(0);
    await deploy('Shop', { Code: at('v2') });
    expect((await local.run('gc', NOW)).output.objects.count).toBe(1);
    expect([await collect(local.backend.state.versions('cdkplane/pins/')), local.cloud.denials]).toEqual([[], []]);
  });
});
