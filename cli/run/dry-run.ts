import { CdkplaneError } from '../../functions/core/errors';
import { type Refusal, refusedDryRunFormat } from '../../functions/protocol/change-set';
import { type DryRunOutput, dryRunOutputOf, type ExecutionOutput } from '../../functions/protocol/output';
import type { Plan, StackPlanOutput } from '../../functions/protocol/plan';
import { workKeys } from '../../functions/store/work-keys';
import { awaitExecution, execute, startExecution } from '../shared/execution';
import type { MachineName, Session } from '../shared/session';
import { learnConstructsOf } from '../wording/translate';
import { stacksOf } from './report';

export interface DryRun {
  stacks: DryRunOutput[];
  refusals: Refusal[];
}

async function withConstructsLearned(found: DryRun): Promise<DryRun> {
  await learnConstructsOf([found, ...found.stacks]);
  return found;
}

/** Asks the command's own state machine. A refusal that comes without changes is thrown. */
export async function dryRun(session: Session, machine: MachineName, input: object): Promise<DryRun> {
  const executionArn = await startExecution(session, machine, { ...input, dryRun: true });
  try {
    const stacks = stacksOf(await awaitExecution<ExecutionOutput<DryRunOutput>>(session, executionArn));
    return withConstructsLearned({ stacks, refusals: [] });
  } catch (error) {
    if (!(error instanceof CdkplaneError)) throw error;
    // The error's own message has the changes in short, so it will do if these cannot be read.
    const stored = await session.backend.work
      .read(refusedDryRunFormat, workKeys.refusedDryRun(executionArn))
      .catch(() => undefined);
    if (!stored) throw error;
    // Here `outputChanges` is present even when it is empty, and scripts may rely on that.
    const stacks = stored.changeSets.map((one) => ({ ...dryRunOutputOf(one), outputChanges: one.outputChanges }));
    return withConstructsLearned({ stacks, refusals: stored.refusals });
  }
}

function asInDryRun({ refusals: _, broadensPermissions, losesData, ...stack }: StackPlanOutput): DryRunOutput {
  return {
    ...stack,
    broadensPermissions: broadensPermissions || undefined,
    losesData: losesData.length > 0 ? losesData : undefined,
  };
}

/** Gives the same answer to a caller who may only plan. Nothing is stored. */
export async function readOnlyDryRun(session: Session, input: object): Promise<DryRun> {
  const { stacks } = await execute<Pick<Plan, 'stacks'>>(session, 'plan', { ...input, dryRun: true });
  return withConstructsLearned({
    stacks: stacks.map(asInDryRun),
    refusals: stacks.flatMap(({ refusals }) => refusals),
  });
}
