import type { Failure } from '../../core/errors';
import { CdkplaneError } from '../../core/errors';
import { log } from '../../core/log';
import { halt, noteFailure, type Run } from '../../engine';
import type { Report, RunPointer } from '../../protocol/cursor';
import { outcomeFormat } from '../../protocol/output';
import type { Backend } from '../../store/backend';
import { isOpen } from '../../store/open-run';
import { workKeys } from '../../store/work-keys';
import { prepareDueSaves, warnOnce } from '../checkpoint/persist';
import { runStatusOf } from '../checkpoint/run-status';
import { hasStateMoved, isStateForeign } from '../checkpoint/save-state';
import { isReliedOn, isSaveDue } from '../checkpoint/save-times';
import { readShares, saveShares } from '../checkpoint/shares';
import { confirmExports } from '../planning/exports';
import { applyResults } from './apply-results';
import { applyCancel, cancelledEarly, isExecutionCancelled, stepOrGiveUp } from './cancel';
import { readLeftovers } from './clean-up';
import { commitBeside, commitThenSave } from './commit';
import { afterClose, type Invocation, type Next, refused } from './invocation';
import { CONFLICT } from './outcome';
import { readRoundInput } from './read-results';
import { watchResponses } from './responses';
import { sendTasks } from './send-tasks';
import { emitWaits, noteQueued } from './waits';

/** Rounds that follow each other closely share one look at the open-run marker. */
const MARKER_READ_MS = 2_000;

/** The run was closed by an earlier try of this task, or by recovery. The stack may have had other runs since. */
async function alreadyClosed(invocation: Invocation, pointer: RunPointer): Promise<Next> {
  const { backend } = invocation;
  const [outcome, leftovers] = await Promise.all([
    backend.work.read(outcomeFormat, workKeys.outcome(pointer.runId)),
    readLeftovers(backend, pointer.runId),
  ]);
  return afterClose(invocation, pointer, { outcome, leftovers });
}

function publishFailure({ failure, lost }: Report): Failure | undefined {
  const message = `Publishing broke with ${lost}. See the logs of the publish function.`;
  return failure ?? (lost ? { code: 'ASSET_PUBLISH_FAILED', message } : undefined);
}

/** The last checks before any change: that the assets are there, and that exports and imports still hold. */
async function finishPreparing(backend: Backend, run: Run, reports: readonly Report[]): Promise<void> {
  const failure =
    reports.map(publishFailure).find(Boolean) ??
    (await confirmExports(backend, run).catch((error: unknown) => {
      if (error instanceof CdkplaneError) return error.toFailure();
      throw error;
    }));
  if (!failure) return;
  noteFailure(run, failure.code, failure.message);
  halt(run, 'failed');
}

/** Someone deleted the run's marker, so another run may have the stack, and no recovery would find this one. */
async function hasLostStack({ backend, state }: Invocation, runId: string): Promise<boolean> {
  return !(await isOpen(backend.state, { stackName: state.cursor.job.stackName, region: backend.region }, runId));
}

/** One round: applies the last round's task results, commits a new checkpoint, and saves the files that follow. */
export async function advance(invocation: Invocation): Promise<Next> {
  const { backend, settings } = invocation;
  const { cursor, reports = [] } = invocation.state;
  // A redrive starts the job again.
  if (cursor.next === 'plan') return { next: 'plan' };
  if (!('run' in cursor)) throw new CdkplaneError('INTERNAL_ERROR', `Advance was called on the way to ${cursor.next}.`);
  const readAt = Date.now();
  const { runId, recovering, lockRenewedAt, markerReadAt = lockRenewedAt } = cursor.run;
  // A recovery's fence is never deleted, so only the marker shows that its run has closed.
  const readsMarker = recovering || readAt - markerReadAt >= MARKER_READ_MS;
  log.appendKeys({ runId, stackName: cursor.job.stackName, round: cursor.run.round + 1 });
  const lacksParts = reports.some(({ unrecorded }) => unrecorded);
  const pointer: RunPointer = {
    ...cursor.run,
    round: cursor.run.round + 1,
    ...(readsMarker && { markerReadAt: readAt }),
    ...(lacksParts && warnOnce(cursor.run, 'a task could not write its events')),
  };
  const [input, isDisplaced, hasMoved, isLeaving, shared] = await Promise.all([
    readRoundInput(backend, cursor.run, cursor.next === 'provision' ? reports : []),
    readsMarker && hasLostStack(invocation, runId),
    hasStateMoved(backend, cursor.job.stackName, pointer.etags.rootState),
    recovering && isExecutionCancelled(invocation),
    readShares(backend, cursor.job),
  ]);
  // The run is not the cancelled execution's own. When that execution ends, the `recover` machine goes on with it.
  if (isLeaving) return refused(cancelledEarly(cursor.job));
  if (!input) return alreadyClosed(invocation, pointer);
  const { run } = input;
  // A run's rounds outlast its close, and saving from them again would write over what later runs have left.
  const isClosed = (isDisplaced || hasMoved) && (await runStatusOf(backend, run.spec)) === 'closed';
  if (isClosed) return alreadyClosed(invocation, pointer);
  // An earlier try of this task may have written the state too.
  const isForeign = hasMoved && (await isStateForeign(backend, run));
  const before = { phase: run.schedule.phase, eventCount: run.history.events.length };
  const saveWhatIsDue = prepareDueSaves(backend, run, pointer);
  run.round = pointer.round;
  const purgeResponses = watchResponses(backend, run);
  applyResults(run, input.statusOf, readAt);
  if (pointer.conflict || isDisplaced || isForeign) {
    noteFailure(run, CONFLICT.code, CONFLICT.message);
    halt(run, 'conflict');
  }
  applyCancel(run, input.cancel);
  if (run.schedule.phase === 'preparing' && !run.schedule.halt) await finishPreparing(backend, run, reports);
  stepOrGiveUp(run);
  emitWaits(run);
  await purgeResponses();
  const tasks = await sendTasks(run, settings, shared);
  if (!tasks.task) noteQueued(run, before.eventCount);

  const commit = (): Promise<Next> => {
    // The other writer may have dropped what this run saved earlier, and an earlier try's write has outdated the ETag.
    if (hasMoved) return commitThenSave(invocation, run, tasks, { ...pointer, ...(isForeign && { unsavedFrom: 0 }) });
    // A phase's end is saved soon, and so are events that are in no part.
    const savesSoon = run.schedule.phase !== before.phase || lacksParts;
    const waits = tasks.task === undefined;
    if (isReliedOn(run, before.eventCount) || (waits && (savesSoon || isSaveDue(run, pointer)))) {
      return commitThenSave(invocation, run, tasks, pointer);
    }
    // Tasks that are ready do not wait for that save: it is done beside the next round's commit.
    const beside = async (): Promise<RunPointer> => ({
      ...(await saveWhatIsDue()),
      ...(savesSoon && { savedAt: undefined }),
    });
    return commitBeside(invocation, run, tasks, before.eventCount, beside);
  };
  const [next] = await Promise.all([commit(), saveShares(backend, run, shared)]);
  return next;
}
