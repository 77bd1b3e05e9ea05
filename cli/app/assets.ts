import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DeclaredAssets } from '../../functions/assembly/asset-manifest';
import type { BuildableStack } from '../../functions/assembly/load-stack';
import { findMissing } from '../../functions/assembly/missing';
import { CdkplaneError } from '../../functions/core/errors';
import { announcedUntil } from '../../functions/store/announcements';
import { type AssetSet, keyMark, tagMark } from '../../functions/store/asset-marks';
import type { Connection } from '../../functions/store/backend';
import { progress } from '../shared/output';

const GC_POLL_MS = 1_000;

export function assetsOf(stacks: readonly BuildableStack[]): DeclaredAssets {
  return {
    files: stacks.flatMap((stack) => stack.buildable.files),
    images: stacks.flatMap((stack) => stack.buildable.images),
  };
}

export function marksOf({ files, images }: DeclaredAssets): AssetSet {
  return { objects: files.map(({ key }) => keyMark(key)), images: images.map(({ tag }) => tagMark(tag)) };
}

function absentSource(directory: string, { files, images }: DeclaredAssets): string | undefined {
  const sources = [...files.map((file) => file.source.path), ...images.map((image) => image.source.directory)];
  return sources.find((path) => path !== undefined && !existsSync(join(directory, path)));
}

/**
 * Whether a deploy of these stacks may start before their assets are published. It may not if planning reads one, or
 * if one may have to be built, which takes long and often fails, or cannot be provided at all.
 */
export function canPublishLate(directory: string, stacks: readonly BuildableStack[]): boolean {
  const assets = assetsOf(stacks);
  const isBuilt = assets.images.length > 0 || assets.files.some(({ source }) => source.executable !== undefined);
  return !isBuilt && !stacks.some((stack) => stack.planReadsS3) && absentSource(directory, assets) === undefined;
}

/** The assets must be pinned. Even then, one that exists is sure to stay only after any gc that is deleting it ends. */
export async function publishMissing(
  { backend, target }: Connection,
  directory: string,
  assets: DeclaredAssets,
): Promise<void> {
  const marks = marksOf(assets);
  for (let reported = false; await announcedUntil(backend, marks); reported = true) {
    if (!reported) progress('Waiting for a gc that is deleting some of these assets');
    await sleep(GC_POLL_MS);
  }

  const missing = await findMissing(target, assets);
  const count = missing.files.length + missing.images.length;
  if (count === 0) return;
  const absent = absentSource(directory, missing);
  if (absent) {
    throw new CdkplaneError('ASSET_MISSING', `The asset ${absent} is not in ${directory}. Synthesize the app again.`);
  }
  progress(
    `Publishing ${count} ${count === 1 ? 'asset' : 'assets'}${backend.environment ? ` to ${backend.environment}` : ''}`,
  );
  const files = await (await import('./upload-files')).uploadFiles(target, directory, missing.files);
  if (files.length + missing.images.length === 0) return;
  await (await import('./asset-publisher')).buildAndPush({ backend, target }, directory, {
    files,
    images: missing.images,
  });
}
