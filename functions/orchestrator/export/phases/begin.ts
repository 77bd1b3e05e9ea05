import { S3Client } from '@aws-sdk/client-s3';
import { qualifiedName } from '../../../core/environment';
import { CdkplaneError } from '../../../core/errors';
import type { Obstacle } from '../../../protocol/export';
import { Bucket } from '../../../store/bucket';
import { readNotedState } from '../../../store/export/progress';
import { takeLock } from '../../../store/lock';
import { pinAssets } from '../../../store/pins';
import { claimOf } from '../../checkpoint/persist';
import { StackTree } from '../../planning/stack-tree';
import { assessExport, pinIdOf } from '../plan';
import { exportPlanFormat, exportPlanKey } from '../plan/model';
import type { ExportCursor } from './cursor';
import { type ExportTask, goTo, markerOf, readProgress, writeProgress } from './export-run';
import { lockedBy } from './lock';

/** Step Functions cuts a failure's cause at 32,768 characters. */
const MOST_LISTED = 30;

function refusal(name: string, obstacles: readonly Obstacle[]): CdkplaneError {
  const lines = obstacles.slice(0, MOST_LISTED).map(({ message }) => `  ${message}`);
  if (obstacles.length > MOST_LISTED) lines.push(`  A dry run lists ${obstacles.length - MOST_LISTED} more.`);
  return new CdkplaneError('EXPORT_FAILED', [`${name} cannot be exported. Nothing was changed.`, ...lines].join('\n'));
}

/** Plans the export, and stores all that its steps need. It asks nothing of CloudFormation yet. */
export async function begin(task: ExportTask): Promise<ExportCursor> {
  const { backend, target, cursor } = task;
  const { stackName, runId, recreate } = cursor.job;
  if (await readProgress(task)) return goTo(cursor, 'transfer');

  const open = markerOf(task);
  const tree = new StackTree(backend, stackName, async (nested) => {
    const result = await takeLock(backend.state, { ...open, stackName: nested }, claimOf(open));
    if ('heldBy' in result) throw lockedBy({ ...open, stackName: nested }, result.heldBy);
  });
  const { obstacles, prepared } = await assessExport(task, { tree, exportId: runId, recreate }).finally(() =>
    tree.settled(),
  );
  if (!prepared) throw refusal(qualifiedName(cursor.job), obstacles);
  const state = await readNotedState(backend, stackName);
  if (!state || state.etag !== tree.stored.get(stackName)?.etag) {
    throw new CdkplaneError('STATE_CONFLICT', `The state of ${stackName} changed under its lock. Export it again.`);
  }

  await backend.work.put(exportPlanKey(runId), exportPlanFormat.format(prepared.plan));
  const bucket = new Bucket(target.client(S3Client), backend.defaultAssetStorage.bucket, backend.account);
  await pinAssets(backend, { id: pinIdOf(stackName), kind: 'export' }, prepared.assets);
  await Promise.all([...prepared.files].map(([key, text]) => bucket.put(key, text)));
  await writeProgress(task, state, { exportId: runId, runId, stacks: prepared.stacks });
  return goTo(cursor, 'transfer');
}
