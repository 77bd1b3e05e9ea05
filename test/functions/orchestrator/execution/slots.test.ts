import { uploadResultFormat, uploadResultKey } from '../../../../functions/assembly/upload-status';
import { checkOnStacks, startStacks } from '../../../../functions/orchestrator/execution/slots';
import { requestFormat } from '../../../../functions/orchestrator/planning/request';
import { workKeys } from '../../../../functions/store/work-keys';
import { memoryBucket } from '../memory-bucket';

/** `Base` has the first slot and no open run. The second slot waits for it, and its wait has timed out. */
async function timedOut() {
  const work = memoryBucket();
  work.putIf = async (key, text) => ({ etag: await work.put(key, text) });
  const backend = {
    work,
    region: 'us-east-1',
    state: { head: async () => undefined, keys: { openRun: () => 'marker' } },
    environments: { connect: () => ({ backend }) },
  };
  const assets = {
    source: { bucket: 'work', key: 'assembly.zip', etag: '1', topFolder: '' },
    files: [],
    images: [],
    upload: { id: 'upload', since: Date.now() },
  };
  const deploy = { template: { origin: 'Base', body: {} }, nestedTemplates: {}, parameters: {}, assets };
  const request = { command: 'deploy', stackName: 'Base', options: {}, deploy };
  await work.put(workKeys.request('1', 'Base'), requestFormat.format(request));
  const { slots } = await startStacks(backend, {
    executionArn: 'arn',
    requests: { command: 'deploy', id: '1' },
    lockTimeoutSeconds: 0,
    queued: [
      { stackName: 'Base', after: [] },
      { stackName: 'Api', after: ['Base'] },
      { stackName: 'Site', after: ['Base'] },
    ],
  });
  return { work, check: () => checkOnStacks(backend, slots[1].waiting) };
}

test('a slot outlasts a long upload, so that the later stacks still run together', async () => {
  const { check } = await timedOut();
  expect(await check()).toMatchObject({ waiting: { seconds: 120 } });
});

test('a slot closes if nothing explains why the other stacks have no run', async () => {
  const { work, check } = await timedOut();
  await work.put(uploadResultKey('upload'), uploadResultFormat.format({}));
  expect(await check()).toEqual({ closed: true });
});
