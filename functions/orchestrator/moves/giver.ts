import { groupBy } from 'es-toolkit/array';
import { CdkplaneError, messageOf } from '../../core/errors';
import { log } from '../../core/log';
import { allEnded } from '../../core/promises';
import { type Run, stateOf } from '../../engine';
import type { PastMove } from '../../protocol/moves/schemas';
import type { Backend } from '../../store/backend';
import { formatDocument } from '../../store/document';
import { rootNameOf } from '../../store/keys';
import { isLive, parseLock } from '../../store/lock';
import { type OutgoingMove, readState, type StackState } from '../../store/state';
import { rootAt } from './address';
import { hasReceived } from './peer';
import { isBusy } from './refusals';

// The two writes that a receiver's run makes to the giver's root state. It holds no lock on the giver, so that a crash
// leaves none. Each write is conditional, and is made only while the giver has no run.

/** By giver, what this run receives. */
function receiptsOf(run: Run): [string, PastMove[]][] {
  const { stackName, runId } = run.spec;
  const receipts = stateOf(run, stackName)?.moved?.filter((move) => move.runId === runId && move.receiptFor) ?? [];
  return Object.entries(groupBy(receipts, ({ from }) => rootAt(from)));
}

async function isIdle({ state, region }: Backend, stackName: string): Promise<boolean> {
  const stack = { stackName, region };
  const [marker, lock] = await Promise.all([state.head(state.keys.openRun(stack)), state.get(state.keys.lock(stack))]);
  return !marker && !(lock && isLive(parseLock(lock.text), Date.now()));
}

/** Returns the new ETag, or nothing if the state has changed since it was read. */
async function writeOutgoing(
  { state: bucket, region }: Backend,
  stackName: string,
  { state, etag }: { state: StackState; etag: string },
  outgoing: OutgoingMove[],
): Promise<string | undefined> {
  const changed = { ...state, outgoing: outgoing.length > 0 ? outgoing : undefined, lastModified: Date.now() };
  const result = await bucket.putIf(bucket.keys.state({ stackName, region }), formatDocument(changed), { etag });
  return 'etag' in result ? result.etag : undefined;
}

/** Whether the giver's states list these moves as outgoing, and are otherwise what the run was planned on. */
async function mark(backend: Backend, run: Run, giver: string, receipts: readonly PastMove[]): Promise<boolean> {
  const { state: bucket, region } = backend;
  const expected = new Map(Object.entries(run.spec.giverETags ?? {}).filter(([name]) => rootNameOf(name) === giver));
  const stored = await readState(bucket, { stackName: giver, region });
  if (!stored || stored.etag !== expected.get(giver)) return false;
  const { outgoing = [] } = stored.state;
  const marks = receipts
    .filter((receipt) => !outgoing.some((entry) => hasReceived([receipt], entry)))
    .map(({ from, to }) => ({ from, to, id: run.spec.runId, markedOn: stored.etag }));
  if (marks.length > 0) {
    const etag =
      (await isIdle(backend, giver)) && (await writeOutgoing(backend, giver, stored, [...outgoing, ...marks]));
    if (!etag) return false;
    expected.set(giver, etag);
  }
  // A run of the giver that opens after this look sees the marks, and sees that our run is open.
  if (!(await isIdle(backend, giver))) return false;
  const isCurrent = async ([stackName, etag]: [string, string]): Promise<boolean> =>
    (await bucket.head(bucket.keys.state({ stackName, region })))?.etag === etag;
  return (await allEnded([...expected].map(isCurrent))).every(Boolean);
}

/** Call this before the first round. Once it returns, no run of a giver deletes what this run receives. */
export async function markGivers(backend: Backend, run: Run): Promise<void> {
  for (const [giver, receipts] of receiptsOf(run)) {
    if (!receipts[0] || (await mark(backend, run, giver, receipts))) continue;
    const { code, message } = isBusy(receipts[0], giver);
    throw new CdkplaneError(code, message);
  }
}

async function forget(backend: Backend, giver: string, receipts: readonly PastMove[]): Promise<void> {
  const stored = await readState(backend.state, { stackName: giver, region: backend.region });
  const { outgoing = [] } = stored?.state ?? {};
  // A record that is still in its place is forgotten by the giver's own run.
  const left = outgoing.filter((entry) => !entry.record || !hasReceived(receipts, entry));
  if (stored && left.length < outgoing.length && (await isIdle(backend, giver))) {
    await writeOutgoing(backend, giver, stored, left);
  }
}

/** Call this once the run's states are saved. What it leaves undone, the giver's next run does. */
export async function forgetInGivers(backend: Backend, run: Run): Promise<void> {
  for (const [giver, receipts] of receiptsOf(run)) {
    await forget(backend, giver, receipts).catch((error: unknown) =>
      log.warn('A stack still lists a resource that has moved. Its next run forgets it.', {
        giver,
        problem: messageOf(error),
      }),
    );
  }
}
