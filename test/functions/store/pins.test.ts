import { GetObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { mockClient } from 'aws-sdk-client-mock';
import { announce, announcedUntil } from '../../../functions/store/announcements';
import { readAssetStorage, resolveAssetStorage } from '../../../functions/store/asset-storage';
import { connect } from '../../../functions/store/environments/connect';
import { closePin, pinAssets } from '../../../functions/store/pins';
import { assetsNamedIn } from '../../../functions/store/references/scanner';
import { Account, assetKey, STORAGE } from '../gc/support/account';
import { awsError } from '../gc/support/memory-s3';

const PIN = 'cdkplane/pins/us-east-1/run.json';
const RUN = { id: 'run', kind: 'run' };
const files = (...names) => assetsNamedIn(names.map(assetKey), STORAGE);

let account: Account;
beforeEach(() => {
  account = new Account();
});

describe('pins', () => {
  test('pinning takes one call, and none when there is nothing to pin', async () => {
    await pinAssets(account.backend, RUN, files());
    await pinAssets(account.backend, RUN, files('a'));
    expect(account.calls.map(({ name }) => name)).toEqual(['PutObject']);
  });

  test('pinning again under one id, even at the same time, loses nothing', async () => {
    await Promise.all(['a', 'b', 'c'].map((name) => pinAssets(account.backend, RUN, files(name))));
    expect(account.state.json(PIN).assets.objects.sort()).toEqual(files('a', 'b', 'c').objects.sort());
  });

  test('closing writes once, and not at all when there is no pin', async () => {
    await closePin(account.backend, 'run');
    await pinAssets(account.backend, RUN, files('a'));
    await closePin(account.backend, 'run');
    await closePin(account.backend, 'run');
    expect(account.state.versions.get(PIN)).toHaveLength(2);
    expect(account.state.json(PIN)).toMatchObject({ closedAt: expect.any(Number), assets: files('a') });
  });
});

describe('announcements', () => {
  const deleting = (deadline, ...names) => announce(account.backend, { ...files(...names), images: false }, deadline);

  test('the latest live one that touches the assets gives the deadline', async () => {
    const now = Date.now();
    await deleting(now + 10_000, 'a');
    await deleting(now + 20_000, 'a', 'b');
    await deleting(now + 30_000, 'c');
    expect(await announcedUntil(account.backend, files('a'))).toBe(now + 20_000);
    expect(await announcedUntil(account.backend, files('d'))).toBeUndefined();
  });

  test('with no live one, asking takes one call', async () => {
    await deleting(Date.now() - 1, 'a');
    account.calls = [];
    expect([await announcedUntil(account.backend, files('a')), account.calls.length]).toEqual([undefined, 1]);
  });

  test('deleting any image holds up whoever uses one, and nobody else', async () => {
    const { deadline } = await announce(account.backend, { objects: [], images: true }, Date.now() + 10_000);
    const image = assetsNamedIn([{ repository: STORAGE.repository, tag: 'new' }], STORAGE);
    expect(await announcedUntil(account.backend, image)).toBe(deadline);
    expect(await announcedUntil(account.backend, files('a'))).toBeUndefined();
  });

  test('one that cannot be read touches everything', async () => {
    const { key, deadline } = await deleting(Date.now() + 10_000, 'a');
    account.state.put(key, '{"announcementVersion":2}');
    expect(await announcedUntil(account.backend, files('b'))).toBe(deadline);
  });
});

describe('the marker', () => {
  test('an existing one wins, in one call', async () => {
    expect([await resolveAssetStorage(account.backend, { writeMarker: true }), account.calls.length]).toEqual([
      STORAGE,
      1,
    ]);
  });

  test('it is written only when asked, under the key that gc reads', async () => {
    const { backend } = account.collector({ region: 'eu-west-1' });
    expect(await resolveAssetStorage(backend, { writeMarker: false })).toEqual(backend.defaultAssetStorage);
    expect(await readAssetStorage(backend)).toBeUndefined();
    await resolveAssetStorage(backend, { writeMarker: true });
    expect(await readAssetStorage(backend)).toEqual(backend.defaultAssetStorage);
    expect(account.state.json('cdkd-bootstrap/eu-west-1.json')).toMatchObject({ assetSupportVersion: 1 });
  });

  test('one that another writer gets in first wins too', async () => {
    const s3 = mockClient(S3Client);
    const theirs = JSON.stringify({ assetBucket: 'theirs', containerRepo: 'theirs', assetSupportVersion: 1 });
    s3.on(GetObjectCommand)
      .rejectsOnce(awsError('NoSuchKey', 404))
      .resolves({ Body: { transformToString: async () => theirs } });
    s3.on(PutObjectCommand, { IfNoneMatch: '*' }).rejects(awsError('PreconditionFailed', 412));
    const {
      backend: { defaultAssetStorage },
      target: { environment },
    } = account.collector();
    const { backend } = connect({ place: environment, defaultAssetStorage, stateBucket: 'state', workBucket: 'work' });
    expect(await resolveAssetStorage(backend, { writeMarker: true })).toEqual({
      bucket: 'theirs',
      repository: 'theirs',
    });
    s3.restore();
  });
});
