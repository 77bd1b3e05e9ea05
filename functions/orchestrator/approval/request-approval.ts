import { CdkplaneError } from '../../core/errors';
import { sendApprovalRequired } from '../../events/bus';
import { awaitsApproval } from '../../protocol/approval';
import type { Plan } from '../../protocol/plan';
import type { PlanningContext } from '../planning/prepare-run';
import { type Planned, storePlan } from '../plans/store-plan';

const MOST_REASONS = 20;

function howToApply({ planId, command, expiresAt }: Plan, executionArn: string): string {
  const prefix = /:execution:([^:]+)-[^-:]+:/.exec(executionArn)?.[1] ?? 'cdkplane';
  const cdkplane = prefix === 'cdkplane' ? prefix : `cdkplane --prefix ${prefix}`;
  return (
    `To approve it, run \`${cdkplane} ${command} --plan ${planId}\`, or start ${prefix}-${command} in the console with ` +
    `${JSON.stringify({ planId })}. Add --dry-run or "dryRun": true to see it first. It expires at ${expiresAt}.`
  );
}

/**
 * Stores a plan, announces it, and gives the error that ends the execution. Nothing waits for the answer: whoever
 * approves starts a new execution. A repeated task stores a second plan, and the first is left to expire.
 */
export async function requestApproval(
  context: PlanningContext,
  planned: Planned,
  reasons: readonly string[],
  finished: readonly string[] = [],
): Promise<CdkplaneError> {
  const { backend, executionArn } = context;
  const more = reasons.length - MOST_REASONS;
  const shown = [...reasons.slice(0, MOST_REASONS), ...(more > 0 ? [`The plan shows ${more} more.`] : [])];
  const plan = await storePlan(context, planned, shown);
  await sendApprovalRequired(backend.homeRegion, executionArn, plan);
  const soFar =
    finished.length > 0 ? `Only these stacks have finished: ${finished.join(', ')}.` : 'Nothing was changed.';
  const lines = [
    `${awaitsApproval(plan.planId)} ${soFar}`,
    ...shown.map((reason) => `  ${reason}`),
    howToApply(plan, executionArn),
  ];
  return new CdkplaneError('APPROVAL_REQUIRED', lines.join('\n'));
}
