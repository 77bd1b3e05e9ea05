// Saves what this version stores, from real runs on the local cloud, as test/fixtures/v<major>.<minor>.
// Run it once for each release that changes a format: npm run build && npx tsx scripts/capture-fixtures.ts
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { type LocalCloud, startLocalCloud } from '../emulator';
import { clientAt } from '../emulator/shared/account';
import { collect } from '../functions/core/collect';
import { VERSION } from '../functions/core/version';
import { dataKeysOf } from '../functions/secrets/data-keys';
import type { Backend } from '../functions/store/backend';
import { Bucket } from '../functions/store/bucket';
import { connect } from '../functions/store/environments/connect';
import { WORK_FOLDERS } from '../functions/store/keys';
import { readState } from '../functions/store/state';
import { packagePath } from '../infra/package-root';

const FOLDER = `test/fixtures/v${VERSION.split('.', 2).join('.')}`;
const USED_ASSET = `${'a'.repeat(64)}.zip`;
const UNUSED_ASSET = `${'b'.repeat(64)}.zip`;

const queue = (rest = {}): object => ({ Type: 'AWS::SQS::Queue', ...rest });
const parameter = (Value: unknown): object => ({ Type: 'AWS::SSM::Parameter', Properties: { Type: 'String', Value } });

function save(path: string, text: string): void {
  const file = packagePath(FOLDER, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

async function saveKeys(folder: string, bucket: Bucket, prefix: string): Promise<void> {
  for (const { key } of await collect(bucket.list(prefix)))
    save(`${folder}/${key}`, (await bucket.get(key))?.text ?? '');
}

/** Returns the execution's status once it has ended. */
async function execute(cloud: LocalCloud, machine: string, input: object): Promise<string> {
  const command = new StartExecutionCommand({
    stateMachineArn: cloud.machineArn(machine),
    input: JSON.stringify(input),
  });
  const execution = cloud.execution((await clientAt(SFNClient, cloud.endpoint).send(command)).executionArn ?? '');
  await execution.ended;
  return execution.status;
}

/** Leaves a nested stack, an export, an encrypted value, an asset and a pending delete. */
async function deployShop(cloud: LocalCloud, backend: Backend): Promise<void> {
  await backend.work.put('uploads/child.json', JSON.stringify({ Resources: { Inner: queue() } }));
  const Resources = {
    Jobs: queue(),
    Token: parameter({ Ref: 'Secret' }),
    Code: parameter(`s3://${backend.defaultAssetStorage.bucket}/${USED_ASSET}`),
    Child: {
      Type: 'AWS::CloudFormation::Stack',
      Properties: { TemplateURL: `s3://${backend.work.name}/uploads/child.json` },
    },
  };
  const template = {
    Parameters: { Secret: { Type: 'String', NoEcho: true } },
    Outputs: { JobsArn: { Value: { 'Fn::GetAtt': ['Jobs', 'Arn'] }, Export: { Name: 'shop-jobs' } } },
  };
  const deploy = (extra: object): Promise<string> =>
    execute(cloud, 'deploy', {
      stackName: 'Shop',
      parameters: { Secret: 'not-a-real-secret' },
      template: { ...template, Resources: { ...Resources, ...extra } },
    });
  assert.equal(await deploy({ Old: queue() }), 'SUCCEEDED');
  const refusal = cloud.faults.fail({ operation: 'sqs:DeleteQueue' }, { code: 'InvalidAddress', status: 400 });
  await deploy({});
  refusal.release();
}

async function leaveJournal(cloud: LocalCloud): Promise<void> {
  const Resources = { Made: queue(), Refused: { Type: 'AWS::SNS::Topic', DependsOn: 'Made' } };
  const refusal = cloud.faults.fail({ operation: 'sns:CreateTopic' }, { code: 'InvalidParameter', status: 400 });
  assert.equal(
    await execute(cloud, 'deploy', { stackName: 'Broken', noRollback: true, template: { Resources } }),
    'FAILED',
  );
  refusal.release();
}

async function collectGarbage(cloud: LocalCloud, backend: Backend): Promise<void> {
  const deleting = cloud.faults.hold({ operation: 's3:DeleteObjects', text: UNUSED_ASSET });
  await sleep(2_000);
  const collected = execute(cloud, 'gc', { olderThan: '1s' });
  await deleting.struck;
  await saveKeys('state', backend.state, 'cdkplane/announcements/');
  deleting.release();
  assert.equal(await collected, 'SUCCEEDED');
}

/** Leaves a run open, with one resource made and the next in flight. */
async function holdOpenRun(cloud: LocalCloud, backend: Backend): Promise<void> {
  const creating = cloud.faults.hold({ operation: 'sqs:CreateQueue' });
  const Resources = {
    First: parameter(`s3://${backend.defaultAssetStorage.bucket}/${USED_ASSET}`),
    Second: queue({ DependsOn: 'First' }),
  };
  void execute(cloud, 'deploy', { stackName: 'Open', template: { Resources } });
  await creating.struck;
}

/** Tests need the plaintext data key to decrypt the fixture's value. The key protects nothing else. */
async function saveDataKeys(cloud: LocalCloud, backend: Backend): Promise<void> {
  const shop = await readState(backend.state, { stackName: 'Shop', region: backend.region });
  const keys = await dataKeysOf(shop?.state, (Client) => clientAt(Client, cloud.endpoint));
  save(
    'data-keys.json',
    JSON.stringify(keys.map(({ wrapped, plain }) => ({ wrapped, plain: Buffer.from(plain).toString('hex') }))),
  );
}

async function main(): Promise<void> {
  assert.ok(!existsSync(packagePath(FOLDER)), `${FOLDER} exists. The files of a released version never change.`);
  const cloud = await startLocalCloud();
  try {
    delete process.env.AWS_PROFILE;
    Object.assign(process.env, cloud.env);
    const { backend, target } = connect(cloud.installation);
    const assets = new Bucket(backend.s3, backend.defaultAssetStorage.bucket, target.environment.account);
    await assets.put(UNUSED_ASSET, 'code');
    await leaveJournal(cloud);
    // gc runs before the deploys, because it would remove their closed pins.
    await collectGarbage(cloud, backend);
    await assets.put(USED_ASSET, 'code');
    await deployShop(cloud, backend);
    await holdOpenRun(cloud, backend);
    await saveKeys('state', backend.state, '');
    await saveKeys('work', backend.work, WORK_FOLDERS.runs);
    await saveDataKeys(cloud, backend);
  } finally {
    await cloud.stop();
  }
}

void main();
