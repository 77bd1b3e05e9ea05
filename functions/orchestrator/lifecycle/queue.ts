import { qualifiedName } from '../../core/environment';
import { queueDeadline } from '../../protocol/cursor';
import type { WaitCause } from '../../protocol/event';
import { expiryOf, type Lock } from '../../store/lock';
import type { OpenRun } from '../../store/open-run';
import { waitingFor } from '../history/job-waits';
import { recordRefusals } from '../history/refusals';
import type { StackRequest } from '../planning/request';
import { cancelledEarly, isExecutionCancelled } from './cancel';
import { type Invocation, type Next, refused } from './invocation';

const LONGEST_WAIT_SECONDS = 5;
/** History events, of which each look at the lock adds about 18. */
const EVENTS_PER_EXTRA_SECOND = 200;

export function describeHolder(holder: OpenRun | Lock): string {
  if (!('executionArn' in holder)) {
    const remedy = 'Wait for it to finish or expire, or raise lockTimeoutSeconds.';
    return `${holder.owner} (${holder.operation ?? 'cdkd'}) until ${expiryOf(holder)}. ${remedy}`;
  }
  const run = `run ${holder.runId} (${holder.command})`;
  const cancel = `cdkplane cancel ${qualifiedName(holder)}`;
  return holder.recovering
    ? `${run}, which was stopped. Its recovery waits for the resources that were in progress. ` +
        `Wait for it, raise lockTimeoutSeconds, or stop the waiting with \`${cancel} --force\`.`
    : `${run}. Wait for it, raise lockTimeoutSeconds, or run \`${cancel}\`. ` +
        'Add --force if it waits for something that does not answer.';
}

/** Waits behind whoever has the stack, until the job's time to queue is up. */
export async function queueBehind(invocation: Invocation, holder: OpenRun | Lock): Promise<Next> {
  const { job } = invocation.state.cursor;
  if (queueDeadline(job) > Date.now())
    return lookAgain(invocation, 'recovering' in holder && holder.recovering ? 'recovery' : 'lock');
  return refused({ code: 'STACK_LOCKED', message: `${qualifiedName(job)} is locked by ${describeHolder(holder)}` });
}

/** Plans again after a pause that grows as time goes on, unless the execution has been cancelled. */
export async function lookAgain(invocation: Invocation, cause: WaitCause, since?: number): Promise<Next> {
  const { job, history } = invocation.state.cursor;
  if (await isExecutionCancelled(invocation)) return refused(cancelledEarly(job));
  return {
    next: 'plan',
    ...waitingFor(cause, since),
    waitSeconds: Math.min(LONGEST_WAIT_SECONDS, 1 + Math.floor(history / EVENTS_PER_EXTRA_SECOND)),
  };
}

/** Passes on what `queueBehind` has decided. A job whose time to queue is up joins the history as refused. */
export async function recordIfLockedOut(
  { backend, state }: Invocation,
  request: StackRequest | undefined,
  next: Next,
): Promise<Next> {
  const { executionArn, waits } = state.cursor.job;
  if (request && next.next === 'done' && next.refusal?.code === 'STACK_LOCKED') {
    await recordRefusals(backend, [request], { executionArn, failure: next.refusal, waits });
  }
  return next;
}
