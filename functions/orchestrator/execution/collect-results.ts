import { isAccessDenied } from '../../core/aws-errors';
import { qualifiedName, type StackLocation } from '../../core/environment';
import { CdkplaneError, type Failure } from '../../core/errors';
import { isObject, type Json, own, tryParseJson } from '../../core/json';
import { planIdIn } from '../../protocol/approval';
import type { ClosedSlots, LoopState, WaveState } from '../../protocol/execution';
import type { Outcome } from '../../protocol/output';
import { outcomeFormat } from '../../protocol/output';
import type { Backend } from '../../store/backend';
import { executionCancelKey, readCancel } from '../../store/cancel';
import { readStackQueue } from '../../store/stack-queue';
import { workKeys } from '../../store/work-keys';
import { requestApproval } from '../approval/request-approval';
import { recordRefusals } from '../history/refusals';
import type { PlanningContext } from '../planning/prepare-run';
import { Refused } from '../planning/refusal';
import { requestFormat } from '../planning/request';
import { dryRun } from './dry-run';
import { type EntryState, failed, nextWave, orRefusal, succeeded } from './waves';

const LONGEST_QUOTE = 1_000;

export async function readOutcome(backend: Backend, runId: string): Promise<Outcome> {
  const outcome = await backend.work.read(outcomeFormat, workKeys.outcome(runId));
  if (!outcome) throw new CdkplaneError('INTERNAL_ERROR', `The outcome of run ${runId} has expired.`);
  return outcome;
}

/** A failed child's cause is the JSON of its execution, whose own cause is the JSON of the function's error. */
function innermostError(error: Json | undefined): { name: string; message: string } {
  const fields = isObject(error) ? error : {};
  const inner = typeof fields.Cause === 'string' ? tryParseJson(fields.Cause) : undefined;
  if (isObject(inner)) return innermostError(inner);
  return {
    name: String(fields.errorType ?? fields.Error ?? fields.Status),
    message: String(fields.errorMessage ?? fields.Cause ?? ''),
  };
}

const quote = ({ name, message }: { name: string; message: string }): string =>
  [name, message.slice(0, LONGEST_QUOTE)].filter(Boolean).join(': ');

export function interrupted(stackName: string, broken: Json | undefined): Failure {
  const error = innermostError(broken);
  return {
    code: isAccessDenied(error) ? 'ACCESS_DENIED' : 'RUN_INTERRUPTED',
    message:
      `The run of ${stackName} was interrupted, and will be recovered. ` +
      `Start a new execution once the cause is fixed. ${quote(error)}`,
  };
}

async function failureOf(backend: Backend, { cursor, broken }: LoopState): Promise<Failure | undefined> {
  if (broken || cursor.next !== 'done') return interrupted(qualifiedName(cursor.job), broken);
  if (!cursor.failed) return undefined;
  return cursor.runId ? (await readOutcome(backend, cursor.runId)).failure : cursor.refusal;
}

/** The id of the run, if it succeeded. */
export function succeededRun({ cursor, broken }: LoopState): string | undefined {
  return !broken && cursor.next === 'done' && !cursor.failed ? cursor.runId : undefined;
}

/** How an execution's stacks ended. Each list is in the order of the output. */
interface Results {
  requests: WaveState['requests'];
  /** They include every stack that failed. */
  ends: readonly LoopState[];
  /** The runs that succeeded. */
  runIds: readonly string[];
  notStarted: readonly string[];
  fault?: Json;
}

const listed = (label: string, names: readonly string[]): string =>
  names.length > 0 ? ` ${label}: ${names.join(', ')}.` : '';

/** Why stacks were left although none failed. */
function whyStopped({ requests, fault }: Results): Failure {
  if (!fault) return { code: 'CANCELLED', message: `The ${requests?.command} was cancelled.` };
  const error = innermostError(fault);
  return {
    code: isAccessDenied(error) ? 'ACCESS_DENIED' : 'INTERNAL_ERROR',
    message: `The next stack could not be started. Start a new execution once the cause is fixed. ${quote(error)}`,
  };
}

const awaitsPlan = (failure: Failure | undefined): boolean =>
  failure?.code === 'APPROVAL_REQUIRED' && planIdIn(failure) === undefined;

/** Makes one plan of the stacks that stopped for approval and those that had not started, to run in this order. */
async function planTheRest(
  context: PlanningContext,
  requestsId: string,
  names: readonly string[],
  progress: { reasons: string[]; finished: string[] },
): Promise<Failure> {
  const waves = await Promise.all(
    names.map(async (name) => {
      const request = await context.backend.work.read(requestFormat, workKeys.request(requestsId, name));
      if (request) return [{ ...request, approved: undefined }];
      throw new CdkplaneError('INVALID_INPUT', `The request for ${name} has expired. Start a new execution.`);
    }),
  );
  const dependencies = new Map(names.map((name, index) => [name, names.slice(Math.max(index - 1, 0), index)]));
  const planned = await dryRun(context, { waves, dependencies }, { hasCheckedOptions: true });
  if (planned.refusals.length > 0) throw new Refused(planned.refusals);
  return (await requestApproval(context, planned, progress.reasons, progress.finished)).toFailure();
}

/** A stack that was refused at its turn is the cause in the history of those that were to follow it. */
async function recordNotStarted(
  backend: Backend,
  requestsId: string,
  names: readonly string[],
  refusal: { executionArn: string; failure: Failure },
): Promise<void> {
  // One at a time, because a request holds its templates.
  for (const name of names) {
    const request = await backend.work.read(requestFormat, workKeys.request(requestsId, name)).catch(() => undefined);
    if (request) await recordRefusals(backend, [request], refusal);
  }
}

type Context = Omit<PlanningContext, 'executionArn'>;

async function conclude(context: Context, results: Results): Promise<EntryState> {
  const { backend } = context;
  const { requests, ends, runIds } = results;
  const [failures, outputs] = await Promise.all([
    Promise.all(ends.map(async (end) => ({ ...end.cursor.job, failure: await failureOf(backend, end) }))),
    Promise.all(runIds.map(async (runId) => (await readOutcome(backend, runId)).output)),
  ]);
  const namesOf = (stacks: StackLocation[]): string[] => stacks.map(qualifiedName);
  const waiting = failures.filter(({ failure }) => awaitsPlan(failure));
  const notStarted = [...namesOf(waiting), ...results.notStarted];
  const [first, ...others] = failures.filter(({ failure }) => failure && !awaitsPlan(failure));
  if (!first && waiting[0] && requests) {
    const reasons = waiting.flatMap(({ failure }) => failure?.message.split('\n') ?? []);
    const planning = { ...context, executionArn: waiting[0].executionArn };
    return orRefusal(
      planTheRest(planning, requests.id, notStarted, { reasons, finished: namesOf(outputs) }).then(failed),
    );
  }
  if (!first && notStarted.length === 0) return requests ? succeeded(backend, outputs) : { output: {} };

  const { code, message } = first?.failure ?? whyStopped(results);
  const wasRefused = ends.some(
    ({ cursor }) => cursor.next === 'done' && cursor.refusal && cursor.refusal === first?.failure,
  );
  if (first && requests && wasRefused && code !== 'CANCELLED') {
    const failure = { code, message: `It was not started, because ${qualifiedName(first)} was refused: ${message}` };
    await recordNotStarted(backend, requests.id, notStarted, { executionArn: first.executionArn, failure });
  }
  const isAlone = ends.length === 1 && runIds.length + notStarted.length === 0;
  const parts = [
    first && !isAlone ? `${qualifiedName(first)}: ${message}` : message,
    listed('Also failed', namesOf(others)),
    code === 'CANCELLED' ? listed('Finished before the cancel, and not undone', namesOf(outputs)) : '',
    listed('Not started', notStarted),
  ];
  return failed({ code, message: parts.join('') });
}

/** Each slot reports its last stack, and the queue has those before it. */
export async function collectResults(context: Context, state: ClosedSlots): Promise<EntryState> {
  const { backend } = context;
  const { requests, stackNames, slots } = state;
  const last = new Map(
    slots.flatMap(({ cursor, broken }) => (cursor ? [[qualifiedName(cursor.job), { cursor, broken }]] : [])),
  );
  const needsQueue = requests && last.size < stackNames.length;
  const finished = needsQueue ? (await readStackQueue(backend.work, requests.id)).queue.finished : {};
  const runIdOf = (name: string): string | undefined => {
    const end = last.get(name);
    return end ? succeededRun(end) : own(finished, name);
  };
  return conclude(context, {
    requests,
    ends: stackNames.flatMap((name) => last.get(name) ?? []),
    runIds: stackNames.flatMap((name) => runIdOf(name) ?? []),
    notStarted: stackNames.filter((name) => !last.has(name) && !runIdOf(name)),
    fault: slots.find(({ fault }) => fault)?.fault,
  });
}

/** For a definition that runs its stacks in waves: starts the next wave, or ends the execution. */
export async function collectWave(context: Context, state: WaveState): Promise<EntryState> {
  const { backend } = context;
  const { requests, wave, queued, executionArn } = state;
  const runIds = [...state.runIds, ...wave.flatMap((end) => succeededRun(end) ?? [])];
  const goesOn =
    queued.length > 0 &&
    wave.every(succeededRun) &&
    !(await readCancel(backend.work, executionCancelKey(executionArn)));
  if (goesOn) return nextWave({ ...state, runIds });
  return conclude(context, { requests, ends: wave, runIds, notStarted: queued.flat() });
}
