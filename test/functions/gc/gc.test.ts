import { ECRClient } from '@aws-sdk/client-ecr';
import { listGcReports } from '../../../functions/store/gc-reports';
import { closePin, pinAssets } from '../../../functions/store/pins';
import { assetsNamedIn } from '../../../functions/store/references/scanner';
import { Account, assetKey, codeAt, DAY, daysAgo, HOST, STORAGE, stateWith } from './support/account';
import { digestOf, sha256 } from './support/memory-ecr';
import { awsError, MemoryBucket } from './support/memory-s3';
import { keptIn, runGc } from './support/run-gc';

const [LIVE, DEAD] = [assetKey('live'), assetKey('dead')];
const LOCK = 'cdkd/Shop/eu-west-1/lock.json';
const placeholder = (suffix) => `custom-resource-responses/cdkd-1700000000000-${suffix}.json`;
const imageAt = (tag) => ({ ImageUri: `${HOST}/${STORAGE.repository}:${tag}` });
const isAnnouncing = ({ name, input }) => name === 'PutObject' && input.Key.includes('/announcements/');
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

let account: Account;
beforeEach(() => {
  account = new Account();
  account.upload(LIVE, DEAD);
  account.putState('Shop', codeAt(LIVE));
});
afterEach(() => jest.restoreAllMocks());

const pushOld = (name, options) => account.repository.push(name, { at: daysAgo(365), ...options });
const pin = (id, kind, document) => pinAssets(account.backend, { id, kind }, assetsNamedIn([document], STORAGE));
const cdkdLock = (expiresAt) => ({ owner: 'ann@laptop:1', timestamp: 0, expiresAt, operation: 'deploy' });
const sizesOf = (operation, read) =>
  account.calls.filter(({ name }) => name === operation).map(({ input }) => read(input));

async function at(time, action) {
  const clock = jest.spyOn(Date, 'now').mockReturnValue(time);
  await action();
  clock.mockRestore();
}

describe('what is read', () => {
  test.each(['properties', 'observedProperties', 'attributes'])("a resource's %s protect an asset", async (field) => {
    account.putJson('cdkd/B/us-east-1/state.json', { resources: { R: { [field]: codeAt(DEAD) } } });
    expect((await runGc(account)).output.objects.count).toBe(0);
  });

  test.each([
    ['the outputs', 'cdkd/B/us-east-1/state.json', { resources: {}, outputs: { Key: DEAD } }],
    ['a pending delete', 'cdkd/B/us-east-1/state.json', { resources: {}, pendingDeletes: [{ record: codeAt(DEAD) }] }],
    ['state under another prefix and region', 'a/b/B/cn-north-1/state.json', stateWith(codeAt(DEAD))],
    ['state without a region in its key', 'cdkd/B/state.json', stateWith(codeAt(DEAD))],
    ['state of an unknown version', 'cdkd/B/us-east-1/state.json', { version: 99, resources: { R: 1 }, new: DEAD }],
    ['a rollback journal', 'cdkd/B/us-east-1/rollback-journal.json', { segments: [{ previousState: codeAt(DEAD) }] }],
  ])('an asset named only by %s is kept', async (_, key, document) => {
    account.putJson(key, document);
    expect(keptIn((await runGc(account)).report)).toEqual({ 'objects referenced': 2 });
    expect(account.assets.keys()).toHaveLength(2);
  });

  test.each([
    ...['null', '{}', '[]', '{"resources":[]}', '{"resources":{"R":', ''].map((text) => ['state.json', text]),
    ['rollback-journal.json', '{}'],
  ])('a %s that holds %j stops the run, naming the key, with nothing deleted', async (file, text) => {
    account.state.put(`cdkd/Bad/us-east-1/${file}`, text);
    account.state.put(placeholder('a'), '', { at: daysAgo(90) });
    const { error, cause, report } = await runGc(account, {}, { sizes: { documentsPerShard: 1 } });
    expect([error, report.result, report.error.code]).toEqual(['GC_STATE_UNREADABLE', 'FAILED', error]);
    expect(cause).toMatch(new RegExp(`^cdkd/Bad/us-east-1/${file} cannot be read.*Nothing was deleted`));
    expect(account.calls.filter(({ name }) => name.includes('Delete'))).toEqual([]);
  });

  test('a state that may not be read stops the run, and one that has vanished does not', async () => {
    account.deny(({ input }) => input.Key === 'cdkd/Shop/us-east-1/state.json');
    expect(await runGc(account)).toMatchObject({
      error: 'GC_STATE_UNREADABLE',
      cause: expect.stringMatching('^cdkd/Shop'),
    });
    account.deny(() => false);
    account.once(
      ({ input }) => input.Key?.endsWith('state.json'),
      ({ input }) => account.state.remove(input.Key),
    );
    expect((await runGc(account)).output.objects.count).toBe(2);
  });

  test('a task that breaks is tried again, and one that keeps breaking means nothing is deleted', async () => {
    const isWritingReferences = ({ name, input }) => name === 'PutObject' && input.Key.includes('/references/');
    account.before = async (call) => {
      if (isWritingReferences(call)) throw awsError('InternalError', 500, 'S3 is down');
    };
    const broken = await runGc(account);
    expect([broken.error, account.assets.keys().length]).toEqual(['INTERNAL_ERROR', 2]);
    expect(broken.cause).toMatch('S3 is down');

    account.deny(() => false);
    account.once(isWritingReferences, () => Promise.reject(awsError('InternalError', 500)));
    expect((await runGc(account)).output.objects.count).toBe(1);
  });

  test('references lost from the work bucket are not taken for none', async () => {
    account.once(
      ({ name, input }) => name === 'GetObject' && input.Key.includes('/references/0/'),
      ({ input }) => account.buckets.work.remove(input.Key),
    );
    expect([(await runGc(account)).error, account.assets.keys().length]).toEqual(['INTERNAL_ERROR', 2]);
  });

  test('the open-run marker of a stack called state is not taken for a state', async () => {
    account.openRun('run', { stackName: 'state' });
    expect((await runGc(account)).status).toBe('SUCCEEDED');
  });
});

describe('region and marker', () => {
  test('the region reported, the region of the clients and the marker key are one value', async () => {
    account.buckets.dublin = new MemoryBucket();
    account.buckets.dublin.put(DEAD, '', { at: daysAgo(90) });
    account.putMarker('eu-west-1', { assetBucket: 'dublin' });
    const { output, report } = await runGc(account, {}, { region: 'eu-west-1' });
    const { backend, target } = account.collector({ region: 'eu-west-1' });
    const ecr = target.client(ECRClient);
    const regions = [output.region, report.region, await backend.s3.config.region(), await ecr.config.region()];
    expect(new Set(regions)).toEqual(new Set(['eu-west-1']));
    expect([account.buckets.dublin.keys(), account.assets.keys().length]).toEqual([[], 2]);
  });

  test('without a marker no asset is touched, and placeholders are still swept', async () => {
    account.state.put(placeholder('a'), '', { at: daysAgo(90) });
    const { output } = await runGc(account, {}, { region: 'eu-west-1' });
    expect(output).toMatchObject({ objects: { count: 0 }, placeholders: { count: 1 } });
    expect(output.warnings).toEqual([expect.stringContaining('cdkd-bootstrap/eu-west-1.json')]);
  });

  test.each([
    [{ assetBucket: 7 }, 'INVALID_BOOTSTRAP_MARKER'],
    [{ assetSupportVersion: 2, assetBucket: undefined }, 'UNSUPPORTED_BOOTSTRAP_MARKER_VERSION'],
  ])('a marker with %j is refused as %s', async (fields, error) => {
    account.putMarker('us-east-1', fields);
    expect((await runGc(account)).error).toBe(error);
  });

  test("a bucket that is someone else's is refused", async () => {
    account.deny(({ input }) => input.Bucket === STORAGE.bucket);
    expect((await runGc(account)).error).toBe('ASSET_STORAGE_FOREIGN_BUCKET');
  });

  test('a missing bucket or repository is passed over with a warning', async () => {
    account.putMarker('us-east-1', { assetBucket: 'gone', containerRepo: 'gone' });
    expect((await runGc(account)).output.warnings).toEqual(
      many(2, () => expect.stringContaining('gone does not exist')),
    );
  });
});

describe('the grace period', () => {
  test('an asset exactly as old as the cutoff, or of unknown age, is kept', async () => {
    const now = Math.floor(Date.now() / 1_000) * 1_000;
    const cutoff = now - 1.5 * DAY;
    for (const [key, time] of Object.entries({ before: cutoff - 1_000, exactly: cutoff, unknown: Number.NaN })) {
      account.assets.put(key, '', { at: time });
    }
    await at(now, () => runGc(account, { olderThan: '1.5d' }));
    expect(account.assets.keys()).toEqual([LIVE, 'exactly', 'unknown']);
  });

  test('an asset uploaded a year ago and superseded by a run has its grace period from the end of that run', async () => {
    await at(daysAgo(40), () => pin('run', 'run', DEAD));
    await at(daysAgo(29), () => closePin(account.backend, 'run'));
    expect(keptIn((await runGc(account)).report)['objects pinned']).toBe(1);
    await runGc(account, { olderThan: '28d' });
    expect(account.assets.keys()).toEqual([LIVE]);
    expect(account.state.ListObjectVersions({ Prefix: 'cdkplane/pins/' })).toEqual({ Versions: [], DeleteMarkers: [] });
  });

  test.each(['superseded', 'destroyed'])('so has an asset that cdkd %s, which left no pin', async (how) => {
    account.putState('Old', codeAt(DEAD));
    if (how === 'superseded') account.putState('Old', {}, daysAgo(2));
    else account.state.remove('cdkd/Old/us-east-1/state.json', undefined, daysAgo(2));
    account.putJson('cdkd/Old/us-east-1/deployments/index.json', {}, daysAgo(2));
    expect(keptIn((await runGc(account)).report)['objects superseded']).toBe(1);
    expect((await runGc(account, { olderThan: '1d' })).output.objects.count).toBe(1);
  });

  test("an open run's pin never expires, and a pin whose run is no longer open does", async () => {
    const runId = '20260101T000000000Z-0a1b2c3d';
    await at(Date.now() - 2_000, () => pin(runId, 'run', DEAD));
    account.openRun(runId);
    expect((await runGc(account, { olderThan: '1s' })).output.objects.count).toBe(0);
    account.openRun('next');
    expect((await runGc(account, { olderThan: '1s' })).output.objects.count).toBe(1);
    expect(account.state.keys('cdkplane/pins/')).toEqual([]);
  });

  test('a stack or an open run under another state prefix keeps its assets', async () => {
    const runId = '20260101T000000000Z-0a1b2c3d';
    const marker = account.collector({ statePrefix: 'teams/a' }).backend.state.keys.openRuns('us-east-1');
    await at(Date.now() - 2_000, () => pin(runId, 'run', DEAD));
    account.openRun(runId);
    account.putJson(`${marker}Shop.json`, account.state.json('cdkplane/open/us-east-1/Shop.json'));
    account.state.remove('cdkplane/open/us-east-1/Shop.json');
    expect((await runGc(account, { olderThan: '1s' })).output.objects.count).toBe(0);

    account.state.remove(`${marker}Shop.json`);
    account.putJson('teams/a/Shop/us-east-1/state.json', stateWith({ DEAD }));
    expect((await runGc(account, { olderThan: '1s' })).output.objects.count).toBe(0);
    account.state.remove('teams/a/Shop/us-east-1/state.json');
    expect((await runGc(account, { olderThan: '1s' })).output.objects.count).toBe(1);
  });

  test("the command line's pin holds until it is closed, or for a day", async () => {
    await at(daysAgo(0.9), () => pin('cli-1', 'run', DEAD));
    expect((await runGc(account, { olderThan: '1s' })).output.objects.count).toBe(0);
    await at(Date.now() + 0.2 * DAY, () => runGc(account, { olderThan: '1s' }));
    expect(account.assets.keys()).toEqual([LIVE]);
  });

  test('a pin from publish lasts seven days, however short the age', async () => {
    await at(daysAgo(6), () => pin('six', 'publish', DEAD));
    expect((await runGc(account, { olderThan: '1s' })).output.objects.count).toBe(0);
    await at(Date.now() + 2 * DAY, () => runGc(account, { olderThan: '1s' }));
    expect(account.assets.keys()).toEqual([LIVE]);
  });
});

describe('locks', () => {
  test.each([
    ['a live lock of our own', { ...cdkdLock(Date.now() + DAY), runId: 'run' }],
    ["an expired lock of cdkd's", cdkdLock(daysAgo(1))],
  ])('%s does not hold gc up', async (_, lock) => {
    account.putJson(LOCK, lock);
    expect((await runGc(account, { lockTimeoutSeconds: 0 })).output.objects.count).toBe(1);
  });

  test("a live lock of cdkd's makes gc wait, then fail", async () => {
    account.putJson(LOCK, cdkdLock(Date.now() + DAY));
    const started = Date.now();
    const { error, cause } = await runGc(account, { lockTimeoutSeconds: '1' });
    expect(Date.now() - started).toBeGreaterThanOrEqual(1_000);
    expect([error, account.assets.keys().length]).toEqual(['GC_LOCKED', 2]);
    expect(cause).toMatch(`${LOCK} is held by ann@laptop:1 (deploy)`);
  });

  test('a lock taken after the scan is waited for, and what its deploy then refers to is kept', async () => {
    account.upload('other');
    account.once(isAnnouncing, () => account.putJson(LOCK, cdkdLock(Date.now() + DAY)));
    account.once(
      ({ name, input }) => name === 'DeleteObject' && input.Key.includes('/announcements/'),
      () => {
        account.putState('Reverted', codeAt(DEAD));
        account.state.remove(LOCK);
      },
    );
    await runGc(account);
    expect(account.assets.keys()).toEqual([LIVE, DEAD].sort());
  });
});

describe('between the scan and the delete', () => {
  test('a new pin, state or journal saves its assets, wherever in the bucket it is', async () => {
    const keys = many(3, assetKey);
    account.upload(...keys);
    account.once(isAnnouncing, async () => {
      await pin('run', 'run', keys[0]);
      account.putState('Shop', [LIVE, keys[1]]);
      account.putJson('zz/B/r/rollback-journal.json', { segments: [keys[2]] });
    });
    const { report } = await runGc(account, {}, { sizes: { keysPerListRange: 1 } });
    expect(account.assets.keys()).toEqual([LIVE, ...keys].sort());
    expect(keptIn(report)).toEqual({ 'objects referenced': 3, 'objects pinned': 1 });
  });

  test('a state that turns unreadable stops the run', async () => {
    account.once(isAnnouncing, () => account.state.put('cdkd/Shop/us-east-1/state.json', 'null'));
    expect([(await runGc(account)).error, account.assets.keys().length]).toEqual(['GC_STATE_UNREADABLE', 2]);
    expect(account.state.keys('cdkplane/announcements/')).toEqual([]);
  });

  test('a task too slow for its announcement deletes nothing under it', async () => {
    let now = Date.now();
    jest.spyOn(Date, 'now').mockImplementation(() => now);
    account.before = async (call) => {
      if (isAnnouncing(call)) now += 30_000;
    };
    expect([(await runGc(account)).error, account.assets.keys().length]).toEqual(['GC_DELETE_FAILED', 2]);
  });

  test('what there was no time for is left to the next run, with a warning', async () => {
    let now = Date.now();
    jest.spyOn(Date, 'now').mockImplementation(() => now);
    account.state.put(placeholder('a'), '', { at: daysAgo(90) });
    account.before = async (call) => {
      if (call.name === 'DeleteObjects' || (isAnnouncing(call) && !account.assets.current(DEAD))) now += 30_000;
    };
    const { report } = await runGc(account);
    expect([report.objects.count, keptIn(report)['placeholders postponed'], report.warnings.length]).toEqual([1, 1, 1]);
  });

  test('after a delete that got no answer the announcement stands, and a later run clears it away', async () => {
    account.once(
      ({ name }) => name === 'DeleteObjects',
      () => Promise.reject(new Error('socket hang up')),
    );
    expect((await runGc(account)).output.objects.count).toBe(1);
    expect(account.state.keys('cdkplane/announcements/')).toHaveLength(1);
    await at(Date.now() + 61_000, () => runGc(account));
    expect(account.state.keys('cdkplane/announcements/')).toEqual([]);
  });

  test('two overlapping runs both succeed', async () => {
    pushOld('old', { tags: ['old'] });
    account.once(
      ({ name }) => name === 'BatchDeleteImage',
      async () => expect((await runGc(account)).status).toBe('SUCCEEDED'),
    );
    expect((await runGc(account)).status).toBe('SUCCEEDED');
    expect([account.assets.keys(), account.repository.names()]).toEqual([[LIVE], []]);
  });
});

describe('images', () => {
  test('a live index keeps its untagged children and their referrers, and a dead one goes before its children', async () => {
    for (const name of ['A', 'B', 'C']) pushOld(name);
    pushOld('I', { tags: ['old-name', 'live'], children: ['A', 'B'] });
    pushOld('J', { tags: ['old', 'older'], children: ['B', 'C'] });
    pushOld('signature', { subject: 'A' });
    pushOld('countersignature', { subject: 'signature' });
    pushOld('cosign', { tags: [`sha256-${sha256('I')}.sig`] });
    pushOld('orphan', { subject: 'C' });
    account.putState('Web', imageAt('live'));
    const { output, report } = await runGc(account);
    expect(account.repository.names()).toEqual(['A', 'B', 'I', 'cosign', 'countersignature', 'signature']);
    expect(sizesOf('BatchDeleteImage', ({ imageIds }) => imageIds).at(-1)).toEqual([{ imageDigest: digestOf('C') }]);
    expect([output.images, keptIn(report)['images attached']]).toEqual([{ count: 3, bytes: 300 }, 5]);
  });

  test('a recent index keeps its old children', async () => {
    pushOld('child');
    account.repository.push('index', { children: ['child'] });
    expect((await runGc(account)).output.images.count).toBe(0);
  });

  test('an index pinned after the scan keeps its children', async () => {
    pushOld('child');
    pushOld('index', { tags: ['v1'], children: ['child'] });
    account.once(isAnnouncing, () => pin('run', 'run', imageAt('v1')));
    await runGc(account);
    expect(account.repository.names()).toEqual(['child', 'index']);
  });

  test.each([
    ['after the scan', isAnnouncing],
    ['just before the delete', ({ name }) => name === 'BatchDeleteImage'],
  ])('a new tag on an old image, pushed %s, saves it', async (_, moment) => {
    pushOld('image', { tags: ['old'] });
    account.once(moment, () => pushOld('image', { tags: ['rebuilt'] }));
    await runGc(account);
    expect(account.repository.images.get(digestOf('image')).tags).toContain('rebuilt');
  });

  test('a manifest that cannot be read stops the run', async () => {
    pushOld('index', { children: [] });
    account.repository.BatchGetImage = ({ imageIds }) => ({
      failures: [{ imageId: imageIds[0], failureCode: 'KmsError' }],
    });
    const { error, cause } = await runGc(account);
    expect([error, account.assets.keys().length]).toEqual(['GC_STATE_UNREADABLE', 2]);
    expect(cause).toMatch(digestOf('index'));
  });
});

describe('response placeholders', () => {
  const putOld = (...keys) => keys.map((key) => account.state.put(key, 'secret', { at: daysAgo(90) }));
  const versionsLeft = () => account.state.versions.get(placeholder('a')).length;

  test("only old keys of the producer's shape, under the default prefix, are swept", async () => {
    const others = [
      'custom-resource-responses/notes.json',
      'custom-resource-responses/cdkd-now-a.json',
      'custom-resource-responses/x/cdkd-1-a.json',
      `${placeholder('a')}.bak`,
      'other-responses/cdkd-1700000000000-a.json',
    ];
    putOld(placeholder('a'), ...others);
    account.state.put(placeholder('young'));
    expect((await runGc(account)).output.placeholders).toEqual({ count: 1, bytes: 6 });
    expect(account.state.keys().filter((key) => key.includes('responses'))).toEqual(
      [...others, placeholder('young')].sort(),
    );
  });

  test('the sweep is account-wide, so an open run in any region keeps those not older than itself', async () => {
    putOld(placeholder('a'));
    account.state.put(placeholder('b'), '', { at: daysAgo(60) });
    account.openRun('run', { region: 'eu-west-1', startedAt: daysAgo(60) });
    await runGc(account);
    expect(account.state.keys('custom-')).toEqual([placeholder('b')]);
  });

  test('the noncurrent versions of a swept key are purged, and those of no other', async () => {
    putOld(placeholder('a'), placeholder('a'), placeholder('ab'));
    account.state.put(placeholder('ab'));
    expect((await runGc(account)).output).toMatchObject({ bytesFreed: 10 + 12, bytesHidden: 0, warnings: [] });
    expect([versionsLeft(), account.state.versions.get(placeholder('ab')).length]).toEqual([0, 2]);
  });

  test('without s3:ListBucketVersions the listing is denied, and the purge fails soft', async () => {
    putOld(placeholder('a'));
    account.deny(({ name }) => name === 'ListObjectVersions');
    const { output } = await runGc(account);
    expect(output).toMatchObject({ placeholders: { count: 1 }, bytesHidden: 6 });
    expect(output.warnings).toEqual([expect.stringContaining('s3:ListBucketVersions')]);
  });

  test('without s3:DeleteObjectVersion a successful call has per-key errors, which are reported softly', async () => {
    putOld(placeholder('a'));
    account.state.refuse = (key, versionId) => versionId && key === placeholder('a') && 'AccessDenied';
    const { output } = await runGc(account);
    expect(output).toMatchObject({ placeholders: { count: 1 }, bytesHidden: 6 });
    expect(output.warnings).toEqual([expect.stringMatching(/cdkd-1700000000000-a.*s3:DeleteObjectVersion/)]);
  });

  test('a delete marker stays while a version under it does', async () => {
    putOld(placeholder('a'));
    const stuck = account.state.current(placeholder('a')).id;
    account.state.refuse = (_, versionId) => versionId === stuck && 'AccessDenied';
    await runGc(account);
    expect([account.state.keys('custom-'), versionsLeft()]).toEqual([[], 2]);
  });
});

describe('deleting', () => {
  test('objects go in chunks of 1,000 and images in chunks of 100', async () => {
    account.upload(...many(2_499, assetKey));
    for (const name of many(1_050, String)) pushOld(name);
    const { output, report } = await runGc(account);
    expect(
      sizesOf('DeleteObjects', (input) => input.Bucket === STORAGE.bucket && input.Delete.Objects.length).filter(
        Boolean,
      ),
    ).toEqual([1_000, 1_000, 500]);
    expect(sizesOf('BatchDeleteImage', ({ imageIds }) => imageIds.length)).toEqual([...many(10, () => 100), 50]);
    expect([output.objects.count, output.images.count, report.largest.length]).toEqual([2_500, 1_050, 100]);
    expect([account.assets.keys(), account.repository.names()]).toEqual([[LIVE], []]);
  });

  test('any per-item failure is a hard error, after all else is deleted, and only what was deleted is counted', async () => {
    account.upload('stuck');
    pushOld('tagged', { tags: ['a', 'b'] });
    pushOld('untagged');
    pushOld('free');
    account.state.put(placeholder('a'), '', { at: daysAgo(90) });
    account.assets.refuse = (key) => key === 'stuck' && 'AccessDenied';
    account.state.refuse = (key) => key === placeholder('a') && 'InternalError';
    account.repository.refuse = (name) => (name === 'free' ? undefined : 'KmsError');
    const { error, cause, report } = await runGc(account, {}, { sizes: { listBytesPerDelete: 1 } });
    expect(error).toBe('GC_DELETE_FAILED');
    expect(cause).toMatch(/^4 could not be deleted: .*KmsError.*stuck \(AccessDenied: Refused\).*InternalError/);
    expect(report).toMatchObject({ objects: { count: 1 }, images: { count: 1 }, placeholders: { count: 0 } });
  });

  test('a delete that is denied outright is a hard error too, and keeps no deploy waiting', async () => {
    account.deny(({ name }) => name === 'DeleteObjects');
    expect([(await runGc(account)).error, account.state.keys('cdkplane/announcements/')]).toEqual([
      'GC_DELETE_FAILED',
      [],
    ]);
  });

  test('in a versioned asset bucket every old version goes, but not an object uploaded again meanwhile', async () => {
    account.assets.versioned = true;
    account.upload(...many(1_100, () => DEAD), 'again');
    account.once(
      ({ name, input }) => name === 'ListObjectVersions' && input.Bucket === STORAGE.bucket,
      () => account.assets.put('again'),
    );
    expect((await runGc(account)).output).toMatchObject({ objects: { bytes: 20 }, bytesFreed: 11_020, bytesHidden: 0 });
    expect([account.assets.versions.get(DEAD), account.assets.keys()]).toEqual([[], [LIVE, 'again'].sort()]);
  });
});

describe('dry runs and reports', () => {
  test('a dry run changes nothing but its own report', async () => {
    await at(daysAgo(100), () => pin('run', 'run', DEAD));
    const before = account.state.keys();
    expect((await runGc(account, { dryRun: 'true' })).output).toMatchObject({
      dryRun: true,
      objects: { count: 1, bytes: 10 },
      bytesFreed: 0,
    });
    expect(account.state.keys().filter((key) => !key.startsWith('cdkplane/gc/'))).toEqual(before);
    expect(account.assets.keys()).toHaveLength(2);
  });

  test("given a dry run's id, gc takes its age and deletes nothing that it did not list or that is back in use", async () => {
    account.assets.put('listed', '', { at: daysAgo(2) });
    const dryRun = await runGc(account, { dryRun: true, olderThan: '1d' }, { sizes: { objectsPerSweep: 1 } });
    account.upload('later');
    pushOld('later');
    account.putState('Reverted', codeAt(DEAD));
    const { report } = await runGc(account, { reportId: dryRun.output.reportId }, { sizes: { objectsInOneRange: 1 } });
    expect(account.assets.keys()).toEqual([LIVE, DEAD, 'later'].sort());
    expect(keptIn(report)).toEqual({ 'objects referenced': 2, 'objects notInPlan': 1, 'images notInPlan': 1 });
  });

  test('only a dry run of this region and storage can be approved', async () => {
    const { reportId } = (await runGc(account, { dryRun: true })).output;
    const real = (await runGc(account, { olderThan: '999d' })).output.reportId;
    const causes = [
      await runGc(account, { reportId: real }),
      await runGc(account, { reportId: '20200101T000000000Z-00000000' }),
      await runGc(account, { reportId }, { region: 'eu-west-1' }),
    ];
    account.putMarker('us-east-1', { containerRepo: 'moved' });
    causes.push(await runGc(account, { reportId }));
    expect(causes.map(({ error, cause }) => `${error} ${/is [^.]+/.exec(cause)}`)).toEqual([
      'INVALID_INPUT is not a dry run that succeeded',
      'INVALID_INPUT is not a stored report',
      'INVALID_INPUT is a dry run for us-east-1',
      'INVALID_INPUT is a dry run for other asset storage',
    ]);
  });

  test.each([
    [{ olderThan: '30' }, '"olderThan": expected a number and one of d, h, m or s'],
    [{ olderThan: '-1d' }, '"olderThan"'],
    [{ dryrun: true }, 'Did you mean "dryRun"?'],
    [{ reportId: '' }, '"reportId"'],
    [{ lockTimeoutSeconds: 1e9 }, 'at most'],
    [[], 'must be a JSON object'],
  ])('the input %j is refused before any call', async (input, words) => {
    const { error, cause } = await runGc(account, input);
    expect([error, account.calls.filter(({ input }) => !input.Prefix?.includes('reports'))]).toEqual([
      'INVALID_INPUT',
      [],
    ]);
    expect(cause).toMatch(words);
  });

  test('the report says what was deleted, what was kept and why, and the bytes freed', async () => {
    const { output, report } = await runGc(account);
    expect(account.state.json(output.reportUrl.replace('s3://state/', ''))).toEqual(report);
    expect(report).toMatchObject({ storage: STORAGE, scanned: 1, bytesFreed: 10, largest: [{ id: DEAD, bytes: 10 }] });
    const details = (folder) =>
      account.state.keys(report.detailsPrefix + folder).flatMap((key) => account.state.json(key));
    expect(details('deleted/')).toMatchObject([{ id: DEAD }]);
    expect(details('kept/')).toMatchObject([{ id: LIVE, reason: 'referenced' }]);
    expect(report.largestKept).toEqual(details('kept/'));
  });

  test('reports list newest first, page by page, and their details go after 30 days', async () => {
    for (const days of [31, 29, 0]) await at(daysAgo(days), () => runGc(account));
    const first = await listGcReports(account.backend.state, { limit: 2 });
    const second = await listGcReports(account.backend.state, { limit: 2, cursor: first.nextCursor });
    const reports = [...first.reports, ...second.reports];
    expect(reports.map(({ startedAt }) => Math.round((Date.now() - Date.parse(startedAt)) / DAY))).toEqual([0, 29, 31]);
    expect(second.nextCursor).toBeUndefined();
    expect(reports.map(({ detailsPrefix }) => account.state.keys(detailsPrefix).length)).toEqual([1, 1, 0]);
  });
});
