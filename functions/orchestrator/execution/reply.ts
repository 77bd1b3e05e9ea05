import { qualifiedName } from '../../core/environment';
import type { Cursor, Leftovers } from '../../protocol/cursor';
import type { LoopState } from '../../protocol/execution';
import type { Outcome } from '../../protocol/output';
import type { Backend } from '../../store/backend';
import { cleanUp } from '../lifecycle/clean-up';
import { type Invocation, type Next, toCursor } from '../lifecycle/invocation';
import { interrupted, readOutcome } from './collect-results';
import { type EntryState, failed, succeeded } from './waves';

/** What Plan and Advance return to a state machine. The machine has the leftovers deleted. */
export type Reply = Cursor | ((EntryState | { cursor: Cursor }) & { leftovers?: Leftovers });

/** The output or the failure of an execution of one stack, whose loop has ended. */
export async function answer(backend: Backend, { cursor, broken }: LoopState, known?: Outcome): Promise<EntryState> {
  if (broken || cursor.next !== 'done') return failed(interrupted(qualifiedName(cursor.job), broken));
  if (cursor.refusal) return failed(cursor.refusal);
  const { output, failure } = known ?? (await readOutcome(backend, cursor.runId ?? ''));
  return failure ? failed(failure) : succeeded(backend, [output]);
}

export async function reply(invocation: Invocation, { outcome, leftovers, ...next }: Next): Promise<Reply> {
  const { backend, machine } = invocation;
  const cursor = toCursor(invocation, next);
  if (machine === 'entry' && cursor.next === 'done')
    return { ...(await answer(backend, { cursor }, outcome)), leftovers };
  if (machine) return { cursor, leftovers };
  if (leftovers) await cleanUp(backend, leftovers);
  return cursor;
}
