import { setTimeout as sleep } from 'node:timers/promises';
import { heartbeatKey, SILENT_FOR_MS, uploadResultFormat, uploadResultKey } from '../../assembly/upload-status';
import { CdkplaneError } from '../../core/errors';
import type { Upload } from '../../protocol/assets';
import type { Backend } from '../../store/backend';
import type { StackRequest } from '../planning/request';

/** Most uploads end about when planning does. This short wait saves them from giving up the stack and planning again. */
const WAIT = { mostMs: 3_000, pauseMs: 50 };

/** Throws if the upload has failed, or if nobody is making it any more. */
async function isDone({ work }: Backend, { id, since }: Upload): Promise<boolean> {
  const now = Date.now();
  const [result, heartbeat] = await Promise.all([
    work.read(uploadResultFormat, uploadResultKey(id)),
    // The time is S3's, because the clock of the command line's machine may be wrong.
    now - since > SILENT_FOR_MS ? work.head(heartbeatKey(id)) : undefined,
  ]);
  if (result?.failure) throw new CdkplaneError(result.failure.code, result.failure.message);
  if (result) return true;
  if (now - Math.max(since, heartbeat?.lastModified?.getTime() ?? 0) <= SILENT_FOR_MS) return false;
  throw new CdkplaneError(
    'ASSET_PUBLISH_FAILED',
    `The command that was uploading the assets has been silent for ${SILENT_FOR_MS / 1_000} seconds, ` +
      'so nothing was changed. Run `cdkplane deploy` again.',
  );
}

/** Whether the run may change things: false while the command line is still uploading. Throws if that has failed. */
export async function awaitUploads(backend: Backend, request: StackRequest, onWait?: () => void): Promise<boolean> {
  const upload = request.deploy?.assets?.upload;
  if (!upload) return true;
  for (const giveUpAt = Date.now() + WAIT.mostMs; Date.now() < giveUpAt; await sleep(WAIT.pauseMs)) {
    if (await isDone(backend, upload)) return true;
    onWait?.();
  }
  return false;
}

/** A failed upload is not going on. `awaitUploads` reports it, when the job can release all that it holds. */
export async function isUploading(backend: Backend, request: StackRequest | undefined): Promise<boolean> {
  const upload = request?.deploy?.assets?.upload;
  try {
    return upload !== undefined && !(await isDone(backend, upload));
  } catch (error) {
    if (error instanceof CdkplaneError) return false;
    throw error;
  }
}
