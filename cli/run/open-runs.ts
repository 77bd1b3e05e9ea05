import { setTimeout as sleep } from 'node:timers/promises';
import { qualifiedName } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import { outcomeFormat } from '../../functions/protocol/output';
import { inEnvironment } from '../../functions/store/backend';
import { type OpenRun, readMarker, starterOf } from '../../functions/store/open-run';
import { workKeys } from '../../functions/store/work-keys';
import { awaitExecution, startExecution, statusOfExecution, statusSoon } from '../shared/execution';
import type { GlobalOptions } from '../shared/options';
import type { Session } from '../shared/session';
import { watching } from './follow';
import { RunWatcher } from './watcher';

/** DescribeExecution may not know an execution that is younger than this. The control plane assumes the same. */
const DESCRIBE_LAG_MS = 60_000;
const MOST_RECOVERIES = 2;
const POLL_MS = 400;

/** Whether the run's execution has ended and left it open. */
export async function hasStopped(session: Session, { executionArn, startedAt }: OpenRun): Promise<boolean> {
  const status = await statusOfExecution(session, executionArn);
  return status ? status !== 'RUNNING' : Date.now() - startedAt >= DESCRIBE_LAG_MS;
}

/** Starts the recovery of a run whose execution has ended, because the status event that does so can be lost. */
export async function recoverIfStopped(session: Session, run: OpenRun): Promise<boolean> {
  if (!(await hasStopped(session, run))) return false;
  await startExecution(session, 'recover', { endedExecutionArn: run.executionArn });
  return true;
}

/** Waits until the run has released its stack, whichever execution drives it. */
async function awaitClose(session: Session, run: OpenRun, onPoll: () => Promise<void>): Promise<void> {
  const stopped = new Set<string>();
  for (; ; await sleep(POLL_MS)) {
    const open = await readMarker(inEnvironment(session, run.environment).backend.state, run);
    await onPoll();
    if (open?.runId !== run.runId) return;
    if (stopped.has(open.executionArn) || !(await recoverIfStopped(session, open))) continue;
    if (stopped.add(open.executionArn).size <= MOST_RECOVERIES) continue;
    throw new CdkplaneError(
      'RUN_INTERRUPTED',
      `The recovery of run ${run.runId} keeps failing. Read the cause in ${open.executionArn}, fix it, and cancel again.`,
    );
  }
}

/** Throws the failure of a closed run. A run whose execution was stopped counts as cancelled. */
async function assertSucceeded(session: Session, run: OpenRun, executionArn: string): Promise<void> {
  // An execution ends just after its last run. The wait is short, because it may go on with other stacks.
  const status = await statusSoon(session, executionArn, (seen) => seen !== 'RUNNING');
  const outcome = await session.backend.work.read(outcomeFormat, workKeys.outcome(run.runId));
  // A run that ended while it was planning has no outcome.
  if (!outcome && status && status !== 'ABORTED' && status !== 'TIMED_OUT')
    return awaitExecution(session, executionArn);
  if (!outcome || outcome.failure?.code === 'RUN_INTERRUPTED') {
    const message = `The ${run.command} ${run.runId} had been stopped, and has now released ${qualifiedName(run)}.`;
    throw new CdkplaneError('CANCELLED', `${message} Deploy again, roll back or destroy.`);
  }
  if (outcome.failure) throw new CdkplaneError(outcome.failure.code, outcome.failure.message);
}

/** Shows the events of one execution's runs until they close, even if that execution has been stopped. */
export async function followRuns(
  session: Session,
  runs: readonly OpenRun[],
  options: GlobalOptions & { force?: boolean },
): Promise<void> {
  const [executionArn = ''] = runs.map((run) => starterOf(run) ?? run.executionArn);
  const watchers = runs.map(
    (run) => new RunWatcher(session, run, executionArn, runs.length > 1, { runId: run.runId, isForced: options.force }),
  );
  await watching({ executionArn, watchers }, options, async (show) => {
    for (const run of runs) await awaitClose(session, run, show);
  });
  for (const run of runs) await assertSucceeded(session, run, executionArn);
}
