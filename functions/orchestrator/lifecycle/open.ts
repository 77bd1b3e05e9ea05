import { log } from '../../core/log';
import { allEnded } from '../../core/promises';
import type { EtagHints } from '../../protocol/cursor';
import type { OpenRun } from '../../store/open-run';
import { loadRun } from '../checkpoint/load-run';
import { readRound, readSpec } from '../checkpoint/round-file';
import { waitingFor } from '../history/job-waits';
import { ReadAhead } from '../planning/read-ahead';
import { requestFormat, type StackRequest } from '../planning/request';
import { acquireStack } from './acquire';
import { afterCommit, type Invocation, type Next, refused, superseded } from './invocation';
import { planAndStart } from './plan-and-start';
import { lookAgain, queueBehind, recordIfLockedOut } from './queue';
import { takeOver } from './recover';
import { release } from './release';
import { pointerAtStart } from './start';
import { isUploading } from './uploads';

const EXPIRED = {
  code: 'INVALID_INPUT',
  message: "This execution's request has expired. Start a new execution.",
} as const;

/** An earlier try of this task may have committed the first round, and then that round stands. */
async function resume(invocation: Invocation, open: OpenRun, etags: EtagHints): Promise<Next | undefined> {
  const round = await readRound(invocation.backend, open.runId, 0);
  if (!round) return undefined;
  const spec = round.spec && (await readSpec(invocation.backend, open.runId, round.spec));
  if (!spec || !round.checkpoint || round.driverArn !== invocation.driverArn) return superseded(open.runId);
  const run = await loadRun(invocation.backend, spec, round.checkpoint, []);
  return afterCommit(invocation, run, round, pointerAtStart(open, round, etags));
}

/**
 * Gets a job its stack: queues behind a live run, recovers a stopped one, and then plans and starts its own.
 * A task that made the request gives it, as a promise that resolves once it is stored.
 */
export async function openRun(invocation: Invocation, given?: Promise<StackRequest>): Promise<Next> {
  const { backend } = invocation;
  const { job, history } = invocation.state.cursor;
  log.appendKeys({ environment: job.environment, stackName: job.stackName });
  const reading = given ?? (job.request && backend.work.read(requestFormat, job.request.key));
  // The first look expects the stack to be free. A later one has had to wait, and reads only under the lock.
  const isFirstLook = history === 0;
  if (!isFirstLook && (await isUploading(backend, await reading))) return lookAgain(invocation, 'upload');
  const ahead = isFirstLook && job.request ? new ReadAhead(backend, job.stackName) : undefined;
  const [claim, request] = await allEnded([acquireStack(invocation), reading]);
  if (claim.kind === 'free' || (claim.kind === 'busy' && !job.request)) return { next: 'done', failed: false };
  if (claim.kind === 'busy') return recordIfLockedOut(invocation, request, await queueBehind(invocation, claim.open));

  const { open, etag } = claim;
  log.appendKeys({ runId: open.runId });
  if (claim.kind === 'abandoned') {
    const waiting = waitingFor('recovery');
    return recordIfLockedOut(invocation, request, { ...(await takeOver(invocation, open, etag)), ...waiting });
  }
  const resumed = claim.resumed ? await resume(invocation, open, { openRun: etag }) : undefined;
  if (resumed) return resumed;
  if (request) return planAndStart(invocation, request, open, etag, ahead);
  await release(backend, { ...open, locked: [open.stackName] }, { openRun: etag });
  return refused(EXPIRED);
}
