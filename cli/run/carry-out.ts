import { parseQualifiedName, qualifiedName } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import type { RunOutput } from '../../functions/protocol/output';
import { noQuestions, type Questions } from '../approval/questions';
import { reasonsIn, warnOf } from '../approval/reasons';
import { renderEnded, renderResult } from '../display/summary';
import { printResult, printWarnings, progress } from '../shared/output';
import type { Session } from '../shared/session';
import { dryRun } from './dry-run';
import { type CarryOptions, type RunRequest, resultsOf, start } from './perform';
import { report, reportDetached } from './report';

/** With `--detach` nobody would see an execution stop for approval, so a dry run first tells whether it will. */
async function willStop(session: Session, { machine, input }: RunRequest, { levels }: Questions): Promise<boolean> {
  if (levels.length === 0) return false;
  if (levels.includes('any-change')) return true;
  // The execution gives the same refusal, unless that came from a run which it is going to queue behind.
  const { stacks } = await dryRun(session, machine, { ...input, uploadId: undefined }).catch(() => ({ stacks: [] }));
  const isUnplanned = stacks.some(({ note }) => note !== undefined);
  return isUnplanned || reasonsIn(stacks).some(({ level }) => levels.includes(level));
}

function explainIfStale(error: unknown): never {
  if (!(error instanceof CdkplaneError) || error.code !== 'PLAN_STALE') throw error;
  const remedy = 'Run the command again to see what it would do now.';
  throw new CdkplaneError(error.code, `The plan went stale while you were deciding. ${remedy}\n${error.message}`);
}

function reportDeclined(planId: string, finished: RunOutput[], { machine }: RunRequest, options: CarryOptions): void {
  const nothing = `Nothing ${finished.length > 0 ? 'more ' : ''}was ${machine}ed.`;
  const lines = [...finished.flatMap((stack) => renderResult(stack, machine)), nothing];
  printResult(options, { declined: true, planId, stacks: finished }, lines);
  printWarnings(finished);
}

/** An error is about to end the command, and some stacks may be finished already. */
function reportUnanswered({ flags }: Session, finished: RunOutput[], { machine, stackNames }: RunRequest): void {
  if (finished.length === 0) return;
  const stacks = stackNames.map((name) => ({
    ...parseQualifiedName(name),
    output: finished.find((stack) => qualifiedName(stack) === name),
  }));
  progress(['', ...renderEnded(stacks, machine, flags)].join('\n'));
  printWarnings(finished);
}

/**
 * Starts the run, follows it and prints its result. Whenever an execution stops for approval, this asks, and applies
 * the stored plan in another. No lock is held while a person decides.
 */
export async function carryOut(
  session: Session,
  request: RunRequest,
  options: CarryOptions,
  questions: Questions = noQuestions(false),
): Promise<void> {
  const { machine } = request;
  const requireApproval = questions.levels.length > 0 ? questions.levels : undefined;
  let next: RunRequest = { ...request, input: { ...request.input, requireApproval } };
  let detach = options.detach && !(await willStop(session, request, questions));
  const finished: RunOutput[] = [];

  for (let isApproved = false; ; isApproved = true) {
    const executionArn = await start(session, next, { ...options, detach });
    if (detach) return reportDetached(executionArn, next.stackNames, options);
    const following = resultsOf(session, executionArn, next, options, finished);
    const ended = await (isApproved ? following.catch(explainIfStale) : following);
    if (Array.isArray(ended)) {
      if (options.detach) return reportDetached(executionArn, next.stackNames, options);
      await report([...finished, ...ended], machine, executionArn, options);
      if (questions.warns && !isApproved) warnOf(reasonsIn(ended).map(({ text }) => text));
      return;
    }

    finished.push(...ended.finished);
    const { askToApprove } = await import('../approval/ask');
    const plan = await askToApprove(session, ended, questions, options).catch((error: unknown) => {
      reportUnanswered(session, finished, request);
      throw error;
    });
    if (!plan) return reportDeclined(ended.planId, finished, request, options);
    next = {
      machine,
      input: { planId: plan.planId },
      // The plan has the commit and the message.
      provenance: { caller: request.provenance.caller },
      stackNames: plan.stacks.map(qualifiedName),
    };
    detach = options.detach;
  }
}
