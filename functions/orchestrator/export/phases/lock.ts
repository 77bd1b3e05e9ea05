import { collect } from '../../../core/collect';
import { qualifiedName } from '../../../core/environment';
import { CdkplaneError } from '../../../core/errors';
import { formatDocument } from '../../../store/document';
import { readNotedState } from '../../../store/export/progress';
import { NESTED_SEPARATOR } from '../../../store/keys';
import { type Lock, releaseLock, takeLock } from '../../../store/lock';
import { type OpenRun, parseOpenRun } from '../../../store/open-run';
import { claimOf } from '../../checkpoint/persist';
import { recordDiscarded } from '../../history/run-events';
import { isRunning } from '../../lifecycle/acquire';
import { describeHolder } from '../../lifecycle/queue';
import type { ExportCursor } from './cursor';
import { type ExportTask, goTo, lookAgain, markerOf, Superseded, writeProgress } from './export-run';
import { recordStart } from './history';

export const lockedBy = (open: OpenRun, holder: OpenRun | Lock): CdkplaneError =>
  new CdkplaneError('STACK_LOCKED', `${qualifiedName(open)} is locked by ${describeHolder(holder)}`);

/** Takes the open-run marker, or says who has it. A stopped export has no rounds to recover, so its marker is taken. */
async function takeMarker({ backend }: ExportTask, ours: OpenRun): Promise<OpenRun | undefined> {
  const key = backend.state.keys.openRun(ours);
  let result = await backend.state.putIf(key, formatDocument(ours), 'absent');
  while ('found' in result) {
    const standing = result.found && parseOpenRun(result.found.text, key);
    if (standing && (standing.command !== 'export' || (await isRunning(backend, standing)))) return standing;
    if (standing) await recordDiscarded(backend, standing);
    result = await backend.state.putIf(key, formatDocument(ours), result.found ?? 'absent');
  }
  return undefined;
}

/** Takes the stack as any run does, and then the note of an export that was stopped. */
export async function lock(task: ExportTask): Promise<ExportCursor> {
  const { backend, cursor } = task;
  const { job } = cursor;
  const open = markerOf(task);
  const taken = (await takeMarker(task, open)) ?? (await takeLock(backend.state, open, claimOf(open)));
  if (!('etag' in taken)) {
    if (Date.now() < job.startedAt + job.lockTimeoutSeconds * 1_000) return lookAgain(cursor);
    throw lockedBy(open, 'heldBy' in taken ? taken.heldBy : taken);
  }
  const state = await readNotedState(backend, job.stackName);
  if (!state) return goTo(cursor, 'close');
  await recordStart(task);
  const { exporting: stopped } = state.document;
  if (!stopped) return goTo(cursor, job.abort ? 'close' : 'plan');
  if (stopped.isHandedOver && job.abort) {
    throw new CdkplaneError('EXPORT_FAILED', 'CloudFormation has every resource already, so it is too late to abort.');
  }
  await writeProgress(task, state, { ...stopped, runId: job.runId });
  // Starting afresh is simpler to trust than going on from a step that may be half done.
  return goTo(cursor, stopped.isHandedOver ? 'restore-policies' : 'undo');
}

/** The marker's ETag, if it is this run's. */
export async function ownMarker(task: ExportTask): Promise<string | undefined> {
  const { state } = task.backend;
  const open = markerOf(task);
  const stored = await state.get(state.keys.openRun(open));
  return stored?.text === formatDocument(open) ? stored.etag : undefined;
}

export async function assertHeld(task: ExportTask): Promise<void> {
  if (!(await ownMarker(task))) throw new Superseded(task.cursor.job.runId);
}

/** The marker goes last, so that recovery finds a run that stopped before. */
export async function unlock(task: ExportTask, markerETag: string): Promise<void> {
  const { state, region } = task.backend;
  const open = markerOf(task);
  const prefix = open.stackName + NESTED_SEPARATOR;
  const nested = (await collect(state.folders(state.keys.stacks + prefix))).map((rest) => prefix + rest);
  await Promise.all(
    [open.stackName, ...nested].map((stackName) => releaseLock(state, { stackName, region }, open.runId)),
  );
  await state.deleteIf(state.keys.openRun(open), markerETag);
}
