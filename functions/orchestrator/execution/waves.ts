import { randomUUID } from 'node:crypto';
import { parseQualifiedName } from '../../core/environment';
import type { Failure } from '../../core/errors';
import type { Cursor, Job } from '../../protocol/cursor';
import type { SlotsState, WaveState } from '../../protocol/execution';
import type { ExecutionOutput, SpilledOutput } from '../../protocol/output';
import type { Backend } from '../../store/backend';
import { workKeys } from '../../store/work-keys';
import { refusalOf } from '../planning/refusal';

/** The entry machine branches on which of these fields is present. */
export type EntryState = SlotsState | WaveState | { failure: Failure } | { output: object };

/** A Fail state's cause holds 32,768 characters, and a state's data 256 KiB. */
const LONGEST_CAUSE = 30_000;
const LARGEST_OUTPUT_BYTES = 200_000;

export const failed = ({ code, message }: Failure): EntryState => ({
  failure: { code, message: message.slice(0, LONGEST_CAUSE) },
});

/** Turns an error that the user can act on into the execution's failure. */
export function orRefusal<State>(work: Promise<State>): Promise<State | EntryState> {
  return work.catch((error: unknown) => {
    const refusal = refusalOf(error);
    if (!refusal) throw error;
    return failed(refusal);
  });
}

type Execution = Omit<WaveState, 'queued' | 'runIds' | 'wave'>;

/** Where the loop of the stack with this qualified name begins. */
export function firstCursor(execution: Execution, name: string, slot?: Job['slot']): Cursor {
  const { executionArn, endedExecutionArn, requests, lockTimeoutSeconds } = execution;
  const request = requests && { command: requests.command, key: workKeys.request(requests.id, name) };
  return {
    next: 'plan',
    job: { ...parseQualifiedName(name), executionArn, endedExecutionArn, request, lockTimeoutSeconds, slot },
    history: 0,
  };
}

export function nextWave(state: Omit<WaveState, 'wave'>): WaveState {
  const [names = [], ...queued] = state.queued;
  return { ...state, queued, wave: names.map((stackName) => ({ cursor: firstCursor(state, stackName) })) };
}

export const fitsInOutput = (text: string): boolean => Buffer.byteLength(text) <= LARGEST_OUTPUT_BYTES;

/** An output that is too large is stored. What stands in for it keeps a single stack's short fields. */
export async function succeeded<One extends object>(backend: Backend, stacks: One[]): Promise<EntryState> {
  const [only] = stacks;
  const output: ExecutionOutput<One> = only && stacks.length === 1 ? only : { stacks };
  const text = JSON.stringify(output);
  if (fitsInOutput(text)) return { output };
  const key = workKeys.spilledOutput(randomUUID());
  await backend.work.put(key, text);
  const short = Object.entries(output).filter(([field, value]) => field === 'counts' || typeof value !== 'object');
  const spilled: SpilledOutput = { ...Object.fromEntries(short), outputUrl: `s3://${backend.work.name}/${key}` };
  return { output: spilled };
}
