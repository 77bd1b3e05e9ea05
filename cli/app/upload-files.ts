import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import glob from 'fast-glob';
import pLimit from 'p-limit';
import type { DeclaredAssets } from '../../functions/assembly/asset-manifest';
import { uriOf } from '../../functions/assembly/s3-location';
import { uploadAsset } from '../../functions/assembly/upload';
import { type ZipMember, zipOf } from '../../functions/assembly/zip';
import { isAccessDenied } from '../../functions/core/aws-errors';
import { CdkplaneError, messageOf } from '../../functions/core/errors';
import type { Target } from '../../functions/core/target';
import { uploading } from '../display/uploading';

type FileAsset = DeclaredAssets['files'][number];

const UPLOADS_AT_ONCE = 10;

/** As in the CDK's publisher, a link is replaced by what it points to, and an empty folder is left out. */
export async function membersOfFolder(folder: string): Promise<ZipMember[]> {
  const names = await glob('**', { cwd: folder, dot: true, onlyFiles: true, followSymbolicLinks: true });
  const memberOf = async (name: string): Promise<ZipMember> => {
    const path = join(folder, name);
    return { name, mode: (await stat(path)).mode, open: () => createReadStream(path) };
  };
  return Promise.all(names.map(memberOf));
}

async function uploadFile(target: Target, path: string, file: FileAsset): Promise<void> {
  if (file.source.packaging === 'zip')
    return uploadAsset(target, file, zipOf(await membersOfFolder(path)), 'application/zip');
  const { default: mime } = await import('mime');
  return uploadAsset(target, file, createReadStream(path), mime.getType(path) ?? 'application/octet-stream');
}

/**
 * Uploads the files and folders of an assembly, and returns the assets that take the CDK's own publisher. Those are
 * the ones that a command builds, and the ones that S3 denied: a policy may demand the header that names the bucket's
 * encryption, which that publisher looks up.
 */
export async function uploadFiles(
  target: Target,
  directory: string,
  files: readonly FileAsset[],
): Promise<FileAsset[]> {
  const limit = pLimit(UPLOADS_AT_ONCE);
  const isUploaded = async (file: FileAsset): Promise<boolean> => {
    const { path, executable } = file.source;
    if (path === undefined || executable !== undefined) return false;
    try {
      await uploading(file.displayName, uriOf(file), () => uploadFile(target, join(directory, path), file));
      return true;
    } catch (cause) {
      if (isAccessDenied(cause)) return false;
      limit.clearQueue();
      const message = `The asset ${file.displayName ?? file.id} cannot be published: ${messageOf(cause)}`;
      throw new CdkplaneError('ASSET_PUBLISH_FAILED', message, { cause });
    }
  };
  const uploaded = await Promise.all(files.map((file) => limit(isUploaded, file)));
  return files.filter((_, index) => !uploaded[index]);
}
