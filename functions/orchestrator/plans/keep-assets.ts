import { posix } from 'node:path';
import { uniqBy } from 'es-toolkit/array';
import { findMissing, imageName } from '../../assembly/missing';
import { uriOf } from '../../assembly/s3-location';
import type { ZipMember } from '../../assembly/zip';
import type { ZippedAssembly } from '../../assembly/zipped';
import { isAccessDenied } from '../../core/aws-errors';
import { isSameStack } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import type { Target } from '../../core/target';
import type { AssemblySource, FileAsset, StackAssets } from '../../protocol/assets';
import type { AssetsToBuild } from '../../protocol/plan';
import { announcedUntil } from '../../store/announcements';
import { Marks } from '../../store/asset-marks';
import type { Connection } from '../../store/backend';
import { pinAssets } from '../../store/pins';
import { planKeys } from '../../store/plans';
import { assetsNamedIn } from '../../store/references/scanner';
import type { PlannedRun } from '../planning/plan-run';
import { assetsNeeded } from '../planning/release-assets';
import { byEnvironment, type StackRequest } from '../planning/request';

const FILE_MODE = 0o100644;
/** It makes the zip an assembly that Publish can open. */
const EMPTY_MANIFEST: ZipMember = { name: 'manifest.json', mode: FILE_MODE, open: () => Buffer.from('{}') };

export interface KeptAssets {
  /** The plan's own zip. It exists only if something was copied. */
  source: AssemblySource;
  /** The URIs of the files that it holds. */
  copied: ReadonlySet<string>;
  toBuild: AssetsToBuild;
}

export function assetsOf(requests: readonly StackRequest[]): StackAssets {
  const all = requests.flatMap(({ deploy }) => deploy?.assets ?? []);
  const [files, images] = [all.flatMap((one) => one.files), all.flatMap((one) => one.images)];
  return { files: uniqBy(files, uriOf), images: uniqBy(images, imageName) };
}

/** `undefined` if this function may not look. Publish has other rights, so that is no reason to refuse. */
export function tryFindMissing(target: Target, assets: StackAssets): Promise<StackAssets | undefined> {
  return findMissing(target, assets).catch((error: unknown) => {
    if (error instanceof CdkplaneError && isAccessDenied(error.cause)) return undefined;
    throw error;
  });
}

/** Pins all that the plan names. Returns whether gc may be deleting some of it all the same. */
async function pin(
  { backend }: Connection,
  planId: string,
  requests: readonly StackRequest[],
  plans: readonly PlannedRun[],
): Promise<boolean> {
  const storage = requests[0]?.markedStorage ?? backend.defaultAssetStorage;
  const marks = new Marks();
  for (const request of requests) {
    const planned = plans.find(({ changeSet }) => isSameStack(changeSet, request));
    marks.add(planned ? assetsNeeded(request, planned, storage) : assetsNamedIn([request.deploy], storage));
  }
  const named = marks.toJSON();
  await pinAssets(backend, { id: `plan-${planId}`, kind: 'publish' }, named);
  return (await announcedUntil(backend, named)) !== undefined;
}

/** Empty if the zip lacks the asset. */
async function membersOf(zip: ZippedAssembly, { path, packaging }: FileAsset): Promise<ZipMember[]> {
  if (path === undefined) return [];
  if (packaging === 'zip') {
    return (await zip.membersOf(path)).map((member) => ({ ...member, name: posix.join(path, member.name) }));
  }
  const bytes = zip.stream(path);
  return bytes ? [{ name: path, mode: FILE_MODE, open: () => bytes }] : [];
}

/** Returns the files that the zip had. The templates stay behind, because they may hold NoEcho defaults. */
async function copy(
  { backend }: Connection,
  from: AssemblySource,
  files: readonly FileAsset[],
  key: string,
): Promise<FileAsset[]> {
  const [{ ZippedAssembly }, { zipOf }, { uploadAsset }] = await Promise.all([
    import('../../assembly/zipped'),
    import('../../assembly/zip'),
    import('../../assembly/upload'),
  ]);
  const zip = await ZippedAssembly.open(backend, from);
  try {
    const contents = await Promise.all(files.map((file) => membersOf(zip, file)));
    const found = files.filter((_, index) => contents[index]?.length);
    const members = uniqBy([...contents.flat(), EMPTY_MANIFEST], ({ name }) => name);
    const { target } = backend.environments.home;
    if (found.length > 0) await uploadAsset(target, { bucket: backend.work.name, key }, zipOf(members));
    return found;
  } finally {
    zip.close();
  }
}

/** Pins one environment's assets, and gives those that may not be there when the plan is applied. */
async function pinAndLook(
  connection: Connection,
  planId: string,
  requests: readonly StackRequest[],
  plans: readonly PlannedRun[],
): Promise<AssetsToBuild> {
  const { environment } = connection.backend;
  const { files, images } = assetsOf(requests);
  const mayBeDeleted = await pin(connection, planId, requests, plans);
  const found = mayBeDeleted ? undefined : await tryFindMissing(connection.target, { files, images: [] });
  return {
    files: (found?.files ?? files).map((file) => ({ ...file, environment })),
    images: images.map((image) => ({ ...image, environment })),
  };
}

/**
 * Makes a plan independent of its upload, which the caller can still write. What is published is pinned, and what is
 * not is copied into the plan's folder.
 */
export async function keepAssets(
  connection: Connection,
  planId: string,
  requests: readonly StackRequest[],
  plans: readonly PlannedRun[],
): Promise<KeptAssets> {
  const { backend } = connection;
  const absent = await Promise.all(
    byEnvironment(connection, requests).map((group) => pinAndLook(group.context, planId, group.requests, plans)),
  );
  const [missing, images] = [absent.flatMap((one) => one.files), absent.flatMap((one) => one.images)];

  const key = planKeys.assets(planId);
  const from = requests[0]?.upload && requests[0].deploy?.assets?.source;
  const copied = from && missing.some(({ path }) => path) ? await copy(connection, from, missing, key) : [];
  const stored = copied.length > 0 ? await backend.work.head(key) : undefined;
  return {
    source: { bucket: backend.work.name, key, etag: stored?.etag ?? '', topFolder: '' },
    copied: new Set(copied.map(uriOf)),
    toBuild: { files: missing.filter((file) => !copied.includes(file)), images },
  };
}
