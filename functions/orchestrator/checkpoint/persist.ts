import { messageOf } from '../../core/errors';
import { log } from '../../core/log';
import { allEnded, within } from '../../core/promises';
import { copyOf, type Run, rootOf } from '../../engine';
import { extendRunFile } from '../../events/record';
import type { EtagHints, RunPointer } from '../../protocol/cursor';
import { formatEvents, type RunEvent } from '../../protocol/event';
import type { Backend } from '../../store/backend';
import { toStoredJournal } from '../../store/cdkd/convert';
import { formatDocument } from '../../store/document';
import { type LockClaim, renewLock } from '../../store/lock';
import type { OpenRun } from '../../store/open-run';
import { runStatusOf } from './run-status';
import { isStateForeign, saveState } from './save-state';
import { isRunFileDue, isSaveDue } from './save-times';

const LOCK_RENEWAL_MS = 2 * 60_000;
/** How long a run waits for its history to be written. */
export const HISTORY_TIMEOUT_MS = { round: 2_000, closing: 30_000 };

export const claimOf = (run: Pick<OpenRun, 'runId' | 'command' | 'startedAt'>): LockClaim => ({
  runId: run.runId,
  operation: run.command,
  timestamp: run.startedAt,
});

/** Recording never fails a run. Only a run's first failure is logged, because the rest would say the same. */
export function warnOnce({ warned }: Pick<RunPointer, 'warned'>, problem: string): { warned: true } {
  if (!warned) log.warn('Events could not be recorded. The run goes on.', { problem });
  return { warned: true };
}

/** What one save changes in the run's pointer. */
type Saved = Partial<Omit<RunPointer, 'etags'> & { etags: Partial<EtagHints> }>;

const inConflict = (conflict: boolean): Saved => (conflict ? { conflict } : {});

async function saveStates(backend: Backend, run: Run, { unsavedFrom, etags }: RunPointer): Promise<Saved> {
  const root = run.spec.stackName;
  const names = Object.entries(run.state.changedIn).flatMap(([name, round]) => (round >= unsavedFrom ? name : []));
  const results = await allEnded(
    names.map((name) => saveState(backend, run, name, name === root ? etags.rootState : undefined)),
  );
  const ofRoot = results[names.indexOf(root)];
  return { ...inConflict(results.some(({ conflict }) => conflict)), etags: ofRoot && { rootState: ofRoot.etag } };
}

async function saveJournal(backend: Backend, run: Run, { unsavedFrom, isKnownOpen }: RunPointer): Promise<Saved> {
  const { spec, journal } = run;
  if ((journal.changedIn ?? -1) < unsavedFrom) return {};
  // A stale journal would have a rollback undo a deploy that has since succeeded.
  const status = isKnownOpen ? 'open' : await runStatusOf(backend, spec);
  if (status === 'closed') return {};
  if (status === 'displaced' || (status === 'unmarked' && (await isStateForeign(backend, run)))) {
    return { conflict: true };
  }
  const key = backend.state.keys.journal(rootOf(spec));
  await (journal.file
    ? backend.state.put(key, formatDocument(toStoredJournal(journal.file)))
    : backend.state.delete(key));
  return {};
}

async function saveEvents(backend: Backend, run: Run, pointer: RunPointer): Promise<Saved> {
  const { spec } = run;
  const { events } = run.history;
  if (pointer.eventsSaved === events.length) return {};
  const write = async (): Promise<Saved> => {
    const runFile = await extendRunFile(backend.state, rootOf(spec), spec.runId, events, pointer.etags.runFile);
    return { etags: { runFile }, eventsSaved: events.length };
  };
  // The round's tasks are waiting to start, and a later save writes the same events again.
  const timeout = run.schedule.phase === 'closed' ? HISTORY_TIMEOUT_MS.closing : HISTORY_TIMEOUT_MS.round;
  return (await within(timeout, write()).catch((error: unknown) => warnOnce(pointer, messageOf(error)))) ?? {};
}

async function renewLocks(backend: Backend, run: Run, pointer: RunPointer): Promise<Saved> {
  const { spec } = run;
  const now = Date.now();
  if (run.schedule.phase === 'closed' || now - pointer.lockRenewedAt < LOCK_RENEWAL_MS) return {};
  const held = await allEnded(
    spec.locked.map((stackName) => renewLock(backend.state, { ...rootOf(spec), stackName }, claimOf(spec))),
  );
  return { ...inConflict(held.includes(false)), lockRenewedAt: now, etags: { lock: undefined } };
}

type Save = (backend: Backend, run: Run, pointer: RunPointer) => Promise<Saved>;

async function saveAll(saves: readonly Save[], backend: Backend, run: Run, pointer: RunPointer): Promise<RunPointer> {
  const saved = await allEnded(saves.map((save) => save(backend, run, pointer)));
  const etags: EtagHints = Object.assign({}, pointer.etags, ...saved.map((one) => one.etags));
  return Object.assign({}, pointer, ...saved, { etags });
}

/** Brings the state, the journal, the run file and the lock up to a committed round, and returns the new pointer. */
export async function persist(backend: Backend, run: Run, pointer: RunPointer): Promise<RunPointer> {
  const saved = await saveAll([saveStates, saveJournal, saveEvents, renewLocks], backend, run, pointer);
  return { ...saved, unsavedFrom: run.round + 1, savedAt: Date.now(), isKnownOpen: undefined };
}

/**
 * Call this before a round changes the run. What it returns saves whatever is due of the last committed round, so it
 * can go beside the next commit and holds up no task.
 */
export function prepareDueSaves(backend: Backend, run: Run, pointer: RunPointer): () => Promise<RunPointer> {
  const { schedule, history } = run;
  if (isSaveDue(run, pointer)) {
    const committed = copyOf({ ...run, schedule: { ...schedule, steps: [] } });
    return () => persist(backend, committed, pointer);
  }
  const saves = isRunFileDue(run, pointer) ? [saveEvents, renewLocks] : [renewLocks];
  const committed = { ...run, schedule: { ...schedule }, history: { events: [...history.events] } };
  return () => saveAll(saves, backend, committed, pointer);
}

/** Shows the events that a committed round added itself, without rewriting the run file. They all name one part. */
export async function saveOwnPart(
  backend: Backend,
  { spec }: Run,
  events: readonly RunEvent[],
  pointer: RunPointer,
): Promise<RunPointer> {
  const part = events[0]?.part;
  if (part === undefined) return pointer;
  const write = backend.state.put(backend.state.keys.runParts(rootOf(spec), spec.runId) + part, formatEvents(events));
  const result = await within(HISTORY_TIMEOUT_MS.round, write).catch((error: unknown) =>
    warnOnce(pointer, messageOf(error)),
  );
  // Without the part, the next round saves the run file.
  return typeof result === 'string' ? pointer : { ...pointer, ...result, savedAt: undefined };
}
