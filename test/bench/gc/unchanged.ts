import assert from 'node:assert/strict';
import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { range } from 'es-toolkit/math';
import { type LocalCloud, startLocalCloud } from '../../../emulator';
import { clientAt } from '../../../emulator/shared/account';
import { collect } from '../../../functions/core/collect';
import { mapAtMost } from '../../../functions/gc/shared/batches';
import { resolveAssetStorage } from '../../../functions/store/asset-storage';
import { Bucket } from '../../../functions/store/bucket';
import { connect } from '../../../functions/store/environments/connect';
import { assetKey } from '../../functions/gc/support/account';
import { stateText } from './states';

const KILOBYTES = 10;
const stateKey = (stack) => `cdkd/Stack${stack}/us-east-1/state.json`;

/** One execution of gc, with its calls as the gateway recorded them. */
async function measure(cloud: LocalCloud, input) {
  const [before, started] = [cloud.callLog.length, performance.now()];
  const command = new StartExecutionCommand({ stateMachineArn: cloud.machineArn('gc'), input: JSON.stringify(input) });
  const execution = cloud.execution((await clientAt(SFNClient, cloud.endpoint).send(command)).executionArn);
  await execution.ended;
  assert.equal(execution.status, 'SUCCEEDED', execution.cause);
  const calls = cloud.callLog.slice(before).filter(({ operation }) => operation.startsWith('s3:'));
  const reads = calls.filter(({ operation }) => operation === 's3:GetObject');
  return {
    seconds: Number(((performance.now() - started) / 1_000).toFixed(1)),
    'states read': reads.filter(({ resource }) => resource.endsWith('/state.json')).length,
    'cache files read': reads.filter(({ resource }) => /\/(findings|last-scan)\//.test(resource)).length,
    'version listings': calls.filter(({ operation }) => operation === 's3:ListObjectVersions').length,
    'all S3 calls': calls.length,
    deleted: JSON.parse(execution.output).objects.count,
  };
}

/** Three runs of gc: on new states, on the same states, and after one has moved from its asset to another. */
export async function unchanged(count: number) {
  console.log(`${count} state files of ${KILOBYTES} KB on the local cloud, 100 ms a call`);

  const cloud = await startLocalCloud({ latencyMs: 100, iam: false });
  try {
    Object.assign(process.env, cloud.env);
    const { backend } = connect(cloud.installation);
    const { bucket } = await resolveAssetStorage(backend, { writeMarker: true });
    const assets = new Bucket(backend.s3, bucket, cloud.installation.place.account);
    const putState = (stack, usingAssetOf) =>
      backend.state.put(stateKey(stack), stateText(usingAssetOf, { kilobytes: KILOBYTES, live: 1 }));
    await mapAtMost(50, range(count), (stack) => putState(stack, stack));
    const [old, same, replacement] = [0, count - 1, 'new'].map((stack) => assetKey(`${stack}/0`));
    for (const key of [old, same]) await assets.put(key, 'code');
    await cloud.prewarm('gc', 8);

    const first = await measure(cloud, {});
    const second = await measure(cloud, {});
    await assets.put(replacement, 'code');
    await putState(0, 'new');
    // With no grace period, only a reference keeps an asset.
    const third = await measure(cloud, { olderThan: '0s' });
    console.table({ first, second, 'after one change': third });

    const left = (await collect(assets.list(''))).map(({ key }) => key);
    const noticed = third['states read'] === 1 && left.join() === [same, replacement].sort().join();
    console.log(`The second gc read ${second['states read']} of ${count} unchanged states (target: 0)`);
    console.log(`The third read only the changed state, and deleted only its old asset: ${noticed ? 'yes' : 'no'}`);
    if (second['states read'] > 0 || !noticed) process.exitCode = 1;
  } finally {
    await cloud.stop();
  }
}
