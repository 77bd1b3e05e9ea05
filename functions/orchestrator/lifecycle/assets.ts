import { S3Client } from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import type { Target } from '../../core/target';
import type { AssetBatch, FileAsset } from '../../protocol/assets';
import { announcedUntil } from '../../store/announcements';
import { isEmpty, Marks } from '../../store/asset-marks';
import { resolveAssetStorage } from '../../store/asset-storage';
import type { Backend, Connection } from '../../store/backend';
import { Bucket } from '../../store/bucket';
import { pinAssets } from '../../store/pins';
import { assetsNamedIn } from '../../store/references/scanner';
import type { PlannedRun } from '../planning/plan-run';
import { Refused } from '../planning/refusal';
import { assetsNeeded, checkReleaseAssets } from '../planning/release-assets';
import type { StackRequest } from '../planning/request';

const CHECKS_AT_ONCE = 32;
const FILES_PER_BATCH = 8;
const MOST_BATCHES = 100;
/** This is well within the day for which gc honours the command line's pin. */
const UPLOAD_TRUSTED_MS = 3_600_000;

/** Pins all that the run may need, and then says whether a gc is about to delete any of it. */
export async function pinAndCheck(
  backend: Backend,
  request: StackRequest,
  { run, certain }: Pick<PlannedRun, 'run' | 'certain'>,
): Promise<boolean> {
  const storage =
    request.markedStorage ?? (await resolveAssetStorage(backend, { writeMarker: request.command === 'deploy' }));
  const { spec, state, journal } = run;
  const assets = new Marks()
    .add(assetsNeeded(request, { run, certain }, storage))
    .add(assetsNamedIn([state.stacks, journal.file], storage))
    .toJSON();
  spec.hasPin = !isEmpty(assets);
  await pinAssets(backend, { id: spec.runId, kind: 'run' }, assets);
  return spec.command !== 'destroy' && (await announcedUntil(backend, assets)) !== undefined;
}

/**
 * Most deploys bring no new file, and a look from here saves them a round.
 * What cannot be seen is left to `Publish`.
 */
async function withoutPublished(target: Target, assets: AssetBatch): Promise<AssetBatch> {
  const limit = pLimit(CHECKS_AT_ONCE);
  const look = ({ bucket, key }: FileAsset): Promise<unknown> =>
    new Bucket(target.client(S3Client), bucket, target.environment.account).head(key).catch(() => undefined);
  const found = await Promise.all(assets.files.map((file) => limit(look, file)));
  return { ...assets, files: assets.files.filter((_, index) => !found[index]) };
}

/** The work of the `Publish` tasks. The assets are pinned already, and any upload of them is done. */
export async function batchesToPublish(
  connection: Connection,
  request: StackRequest,
  planned: Pick<PlannedRun, 'run' | 'certain'>,
): Promise<AssetBatch[]> {
  // Planning has looked for a release's assets too, but perhaps before they were pinned.
  const refusals = await checkReleaseAssets(connection, request, planned);
  if (refusals.length > 0) throw new Refused(refusals);
  const all = request.deploy?.assets;
  if (!all) return [];
  // The command line has pinned and checked each asset, and its pin has lasted until this run's own.
  if (all.upload && Date.now() - all.upload.since < UPLOAD_TRUSTED_MS) return [];
  const assets = await withoutPublished(connection.target, all);
  if (assets.files.length + assets.images.length === 0) return [];
  const count = Math.min(MOST_BATCHES, Math.max(1, Math.ceil(assets.files.length / FILES_PER_BATCH)));
  return Array.from({ length: count }, (_, batch) => ({
    source: assets.source,
    environment: connection.backend.environment,
    files: assets.files.filter((_file, index) => index % count === batch),
    images: batch === 0 ? assets.images : [],
  }));
}
