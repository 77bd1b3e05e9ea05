import type { Failure } from '../../core/errors';
import { LONGEST_POLL_MS, type Run } from '../../engine';
import type { IndexAhead } from '../../events/run-index';
import {
  type Cursor,
  type NextState,
  queueDeadline,
  type RunPointer,
  type RunTask,
  THROTTLE_RETRY,
} from '../../protocol/cursor';
import type { Outcome } from '../../protocol/output';
import type { RunSettings } from '../../protocol/settings';
import { type Connection, inEnvironment } from '../../store/backend';
import { persist } from '../checkpoint/persist';
import type { Round } from '../checkpoint/round-file';
import { type Waiting, withWait } from '../history/job-waits';
import { cleanUp } from './clean-up';
import { type Closed, finishRun } from './finish';

/** One Plan or Advance task, and all that it works with. It is connected to its stack's environment. */
export interface Invocation extends RunTask, Connection {
  settings: RunSettings;
}

/**
 * Where the loop goes next. The task that closes a run also knows its outcome and its leftovers.
 * `waiting` says why the job's own run cannot start yet.
 */
export type Next = NextState & Partial<Closed> & { waiting?: Waiting };

/**
 * A redriven entry execution keeps its ARN and resumes in the middle of the loop, though its run was interrupted. So it
 * counts as another driver and starts its job again, which recovers that run first.
 */
export function invocationOf(home: Omit<Invocation, keyof RunTask>, task: RunTask): Invocation {
  const { machine, redrives, state } = task;
  const context = inEnvironment(home, state.cursor.job.environment);
  if (machine !== 'entry' || redrives === 0) return { ...context, ...task };
  const { job, history } = state.cursor;
  const again = { next: 'plan', job: { ...job, queueUntil: undefined, waits: undefined }, history } as const;
  const cursor = state.cursor.redrives === redrives ? state.cursor : again;
  return { ...context, ...task, driverArn: `${task.driverArn}/${redrives}`, state: { ...state, cursor } };
}

export const refused = (refusal: Failure): NextState => ({ next: 'done', failed: true, refusal });

export function done(outcome: Outcome): Next {
  return { next: 'done', runId: outcome.output.runId, failed: outcome.failure !== undefined, outcome };
}

export function superseded(runId: string): NextState {
  const message =
    `Run ${runId} was taken over by recovery after this execution was stopped, so it cannot go on here. ` +
    'Start a new execution.';
  return refused({ code: 'RUN_SUPERSEDED', message });
}

/** After recovering another's run, a job goes on to its own. */
export function afterRecovery({ state: { cursor } }: Invocation): NextState {
  return cursor.job.request ? { next: 'plan' } : { next: 'done', failed: false };
}

/** A job's own run is cleaned up after the answer, and one that it has recovered at once. */
export async function afterClose(
  invocation: Invocation,
  { runId, recovering }: RunPointer,
  { outcome, leftovers }: Partial<Closed>,
): Promise<Next> {
  if (!recovering) return outcome ? { ...done(outcome), leftovers } : superseded(runId);
  if (leftovers) await cleanUp(invocation.backend, leftovers);
  return afterRecovery(invocation);
}

/** Saves the files of a committed round, and says where the state machine goes next. */
export async function afterCommit(
  invocation: Invocation,
  run: Run,
  round: Round,
  unsaved: RunPointer,
  index?: IndexAhead,
): Promise<Next> {
  const { backend } = invocation;
  if (run.schedule.phase !== 'closed') return nextStateAfter(invocation, round, await persist(backend, run, unsaved));
  const { executionArn } = invocation.state.cursor.job;
  const closed = await finishRun(backend, run, unsaved, { executionArn, hasRounds: true, index });
  return afterClose(invocation, unsaved, closed);
}

/** For a round that leaves the run open. */
export function nextStateAfter(invocation: Invocation, round: Round, pointer: RunPointer): NextState {
  const { runId } = pointer;
  if (round.task) {
    const items = round.items.map((range, index) => ({
      ...range,
      runId,
      round: pointer.round,
      index,
      redrives: invocation.redrives,
    }));
    return { next: round.task, run: pointer, items };
  }
  const waitMs = Math.min((round.wakeAt ?? 0) - Date.now(), LONGEST_POLL_MS);
  return {
    next: 'advance',
    run: pointer,
    waitSeconds: waitMs > 0 ? Math.max(1, Math.floor(waitMs / 1_000)) : undefined,
  };
}

/**
 * How many history events Step Functions writes: for a task with one retry, two Choices and a Wait; for a Map; for one
 * iteration; and for an iteration's worst retries.
 */
const HISTORY = { invocation: 5 + 3 + 6, map: 4, iteration: 7, retries: 3 * THROTTLE_RETRY.maxAttempts + 2 };

export function toCursor(
  { state: { cursor, reports = [] }, settings, redrives }: Invocation,
  { waiting, ...next }: NextState & Pick<Next, 'waiting'>,
): Cursor {
  const tasks = reports.reduce(
    (sum, { late, lost }) => sum + HISTORY.iteration + (late || lost ? HISTORY.retries : 0),
    0,
  );
  const history = cursor.history + HISTORY.invocation + HISTORY.map + tasks;
  const isFull = history >= settings.historyBudget && next.next !== 'done';
  const job = {
    ...cursor.job,
    queueUntil: queueDeadline(cursor.job),
    ...(waiting && { waits: withWait(cursor.job, waiting) }),
  };
  return isFull ? { ...next, job, history: 0, continue: true } : { ...next, job, history, redrives };
}
