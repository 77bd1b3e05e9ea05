import { publishAssets } from '../assembly/publish';
import { CdkplaneError } from '../core/errors';
import { log } from '../core/log';
import { assetBatchFormat } from '../protocol/assets';
import type { ItemPointer, Report } from '../protocol/cursor';
import { type Connection, inEnvironment } from '../store/backend';
import { workKeys } from '../store/work-keys';

/** One batch of a run's assets, which are pinned already. */
export async function publish(connection: Connection, pointer: ItemPointer): Promise<Report> {
  log.appendKeys({ runId: pointer.runId });
  const batch = await connection.backend.work.read(
    assetBatchFormat,
    workKeys.round(pointer.runId, pointer.round),
    pointer,
  );
  if (!batch) return { lost: 'RunClosed' };
  try {
    log.info(
      'The assets are published',
      await publishAssets(inEnvironment(connection, batch.environment), batch.source, batch),
    );
    return {};
  } catch (error) {
    if (error instanceof CdkplaneError) return { failure: error.toFailure() };
    throw error;
  }
}
