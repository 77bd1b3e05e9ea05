import { collect } from '../../core/collect';
import { log } from '../../core/log';
import { countRecoveredRun } from '../../core/metrics';
import { checkpointOf, halt, isActive } from '../../engine';
import type { NextState } from '../../protocol/cursor';
import { NESTED_SEPARATOR } from '../../store/keys';
import { takeLock } from '../../store/lock';
import type { OpenRun } from '../../store/open-run';
import { closePin } from '../../store/pins';
import { loadRun } from '../checkpoint/load-run';
import { claimOf } from '../checkpoint/persist';
import { commitRound, lastRound, readRound, readSpec } from '../checkpoint/round-file';
import { recordDiscarded } from '../history/run-events';
import { afterCommit, afterRecovery, type Invocation } from './invocation';
import { queueBehind } from './queue';
import { release } from './release';

const AGAIN: NextState = { next: 'plan' };

/** A run that never committed a round changed nothing, so only its locks, its pin and its first event are left. */
async function discard(invocation: Invocation, open: OpenRun, etag: string): Promise<NextState> {
  const { runId, stackName } = open;
  const { backend, driverArn } = invocation;
  const fence = await commitRound(backend, runId, 0, { driverArn });
  if (!fence || fence.checkpoint) return AGAIN;
  const nestedPrefix = stackName + NESTED_SEPARATOR;
  const [nested] = await Promise.all([
    collect(backend.state.folders(backend.state.keys.stacks + nestedPrefix)),
    closePin(backend, runId),
    recordDiscarded(backend, open),
  ]);
  await release(
    backend,
    { runId, stackName, locked: [stackName, ...nested.map((rest) => nestedPrefix + rest)] },
    { openRun: etag },
  );
  countRecoveredRun();
  return afterRecovery(invocation);
}

/**
 * Takes over a run whose execution has ended. Committing the next round fences off any task that is still alive. From
 * there recovery waits for running tasks, records their results and starts no new ones.
 */
export async function takeOver(invocation: Invocation, open: OpenRun, etag: string): Promise<NextState> {
  const { backend, driverArn } = invocation;
  const { runId } = open;
  const last = await lastRound(backend, runId);
  const [first, latest] =
    last === undefined ? [] : await Promise.all([readRound(backend, runId, 0), readRound(backend, runId, last)]);
  const spec = first?.spec && (await readSpec(backend, runId, first.spec));
  if (last === undefined || !first?.spec || !spec || !latest?.checkpoint) return discard(invocation, open, etag);
  log.warn('Recovering an interrupted run', { lastRound: last });

  for (const stackName of spec.locked) {
    const lock = await takeLock(backend.state, { stackName, region: open.region }, claimOf(spec));
    if ('heldBy' in lock) return queueBehind(invocation, lock.heldBy);
  }
  const run = await loadRun(backend, spec, { ...latest.checkpoint, round: last + 1 }, []);
  const { schedule } = run;
  schedule.fences.push(run.round);
  // A run that had committed its end has a result, and lacks only its closing.
  if (schedule.phase !== 'closed') {
    run.result.interrupted = true;
    halt(run, 'interrupted');
    for (const { active } of schedule.steps.filter(isActive)) active.resumedAt = run.now;
  }
  // A fence outlasts the other rounds, so it points at none of them.
  const round = await commitRound(backend, runId, run.round, { driverArn, checkpoint: checkpointOf(run) });
  if (round?.driverArn !== driverArn) return AGAIN;
  const pointer = {
    runId,
    round: run.round,
    // Any of the stopped execution's saves may be missing.
    unsavedFrom: 0,
    spec: first.spec,
    lockRenewedAt: Date.now(),
    etags: { openRun: etag },
    recovering: true,
  };
  return afterCommit(invocation, run, round, pointer);
}
