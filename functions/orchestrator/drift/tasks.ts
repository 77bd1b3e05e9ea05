import { randomUUID } from 'node:crypto';
import { groupBy, sortBy } from 'es-toolkit/array';
import { memoize } from 'es-toolkit/function';
import pLimit from 'p-limit';
import { CdkplaneError, type Failure } from '../../core/errors';
import { allEnded } from '../../core/promises';
import { inEnvironment } from '../../store/backend';
import { type DriftOutput, notChecked, type StackDrift } from '../../store/drift/result';
import { driftOutputKey } from '../../store/drift/stored';
import { fitsInOutput } from '../execution/waves';
import type { ReadingContext } from '../live/read-live';
import { checkStack, conclude } from './check-stack';
import { claimsOfAccount } from './claims';
import { type DriftEvent, type Job, type Round, roundFormat, roundKey, type Turn } from './job';
import { selectStacks } from './select';

/** Each invokes the Read function, and a new account may have only ten concurrent invocations. */
const STACKS_AT_ONCE = 3;

const TASK_FAILED = "The task that checks this account's stacks kept failing. The execution's history has the error.";

export interface DriftContext extends ReadingContext {
  /** For how long a task starts on more resources. */
  workMs: number;
}

async function start(
  context: DriftContext,
  input: unknown,
  executionArn: string,
): Promise<{ job: Job; turns: Turn[] }> {
  const { work, environments } = context.backend;
  const job = { checkId: randomUUID(), executionArn };
  const stacks = await selectStacks(context, input);
  const byAccount = groupBy(stacks, ({ environment }) => environments.connect(environment).backend.account);
  const turns = Object.entries(byAccount).map(async ([account, pending]) => {
    const turn = { account, round: 0 };
    await work.put(roundKey(job, turn), roundFormat.format({ done: [], pending }));
    return turn;
  });
  return { job, turns: await allEnded(turns) };
}

/** Checks an account's stacks until the time is up. The reply has a next turn if any are left. */
async function check(context: DriftContext, job: Job, turn: Turn): Promise<{ job: Job; turn?: Turn }> {
  const { work } = context.backend;
  const { pending = [] } = (await work.read(roundFormat, roundKey(job, turn))) ?? {};
  const notAfter = Date.now() + context.workMs;
  const claims = memoize(claimsOfAccount, { getCacheKey: () => turn.account });
  const limit = pLimit(STACKS_AT_ONCE);
  const round: Round = { done: [], pending: [] };
  const checks = pending.map((stack, index) =>
    limit(async () => {
      // The first stack always moves on, so that every job ends.
      if (index > 0 && Date.now() > notAfter) return void round.pending.push(stack);
      const there = inEnvironment(context, stack.environment);
      const checking = { ...there, ...job, notAfter, allClaims: () => claims(there) };
      const result = await checkStack(checking, stack.stackName, stack.progress);
      if ('next' in result) round.pending.unshift({ ...stack, progress: result });
      else round.done.push(result);
    }),
  );
  await allEnded(checks);
  const next = { ...turn, round: turn.round + 1 };
  await work.put(roundKey(job, next), roundFormat.format(round));
  return { job, turn: round.pending.length > 0 ? next : undefined };
}

/** What an account's last round still has pending is reported as unchecked. */
async function resultsOf(context: DriftContext, job: Job, { account }: Turn): Promise<StackDrift[]> {
  const results: StackDrift[] = [];
  let pending: Round['pending'] = [];
  for (let round = 0; ; round++) {
    const stored = await context.backend.work.read(roundFormat, roundKey(job, { account, round }));
    if (!stored) break;
    results.push(...stored.done);
    pending = stored.pending;
  }
  for (const { stackName, environment } of pending) {
    const there = { ...inEnvironment(context, environment), ...job };
    results.push(await conclude(there, stackName, { findings: notChecked(TASK_FAILED) }));
  }
  return results;
}

async function report(context: DriftContext, job: Job, turns: readonly Turn[]): Promise<{ output: object }> {
  const { work } = context.backend;
  const results = (await allEnded(turns.map((turn) => resultsOf(context, job, turn)))).flat();
  const output: DriftOutput = { stacks: sortBy(results, [({ environment = '' }) => environment, 'stackName']) };
  const text = JSON.stringify(output);
  if (fitsInOutput(text)) return { output };
  const key = driftOutputKey(job.checkId);
  await work.put(key, text);
  return { output: { outputUrl: `s3://${work.name}/${key}` } };
}

/** Every task is safe to repeat. An input that is refused is returned as a failure, and any other error is thrown. */
export async function runDriftTask(context: DriftContext, event: DriftEvent): Promise<object> {
  if (event.task === 'check') return check(context, event.job, event.turn);
  if (event.task === 'report') return report(context, event.job, event.turns);
  return start(context, event.input, event.executionArn).catch((error: unknown): { failure: Failure } => {
    if (error instanceof CdkplaneError) return { failure: error.toFailure() };
    throw error;
  });
}
