import { compact } from 'es-toolkit/array';
import pLimit from 'p-limit';
import * as z from 'zod';
import { collect } from '../../core/collect';
import { CdkplaneError } from '../../core/errors';
import { TIMED_ID } from '../../core/timed-id';
import type { Bucket } from '../../store/bucket';
import { WORK_FOLDERS } from '../../store/keys';
import { findPlan } from '../../store/plans';
import { pagedReply } from '../shared/paging';
import { cursorParameter, limitParameter } from '../shared/parameters';
import { planHeadSchema } from '../shared/plan-head';
import { defineRoute } from '../shared/route';

/** A plan may have megabytes, so only this many are in memory at once. */
const READS_AT_ONCE = 10;

const summarySchema = planHeadSchema.extend({
  stackNames: z.array(z.string()),
  stacks: z
    .array(z.object({ stackName: z.string(), environment: z.string().optional() }))
    .optional()
    .describe('Present when any of them is outside the home environment.'),
  changeCount: z.number(),
  broadensPermissions: z.boolean(),
  losesData: z.boolean(),
});

const output = pagedReply({ plans: z.array(summarySchema) });

export type PlanSummary = z.infer<typeof summarySchema>;
export type PlanList = z.infer<typeof output>;

/** Gives nothing for a plan that is still being written. A damaged one must not hide the others. */
async function summarize(work: Bucket, planId: string): Promise<PlanSummary | undefined> {
  const plan = await findPlan(work, planId).catch((error: unknown) => {
    if (error instanceof CdkplaneError && error.code === 'STATE_UNREADABLE') return undefined;
    throw error;
  });
  if (!plan) return undefined;
  const { stacks } = plan;
  return {
    ...planHeadSchema.parse(plan),
    stackNames: stacks.map(({ stackName }) => stackName),
    stacks: stacks.some(({ environment }) => environment)
      ? stacks.map(({ stackName, environment }) => ({ stackName, environment }))
      : undefined,
    changeCount: stacks.flatMap(({ changes }) => changes).length,
    broadensPermissions: stacks.some(({ broadensPermissions }) => broadensPermissions),
    losesData: stacks.some(({ losesData }) => losesData.length > 0),
  };
}

export const listPlansRoute = defineRoute({
  operationId: 'listPlans',
  path: '/v1/plans',
  summary: 'Stored plans, newest first',
  input: z.object({ limit: limitParameter(20, 50), cursor: cursorParameter(TIMED_ID) }),
  output,
  async handle({ limit, cursor }, { work }) {
    const folders = await collect(work.folders(WORK_FOLDERS.plans));
    const ids = folders.filter((id) => TIMED_ID.test(id) && (cursor === undefined || id < cursor)).reverse();
    const page = ids.slice(0, limit);
    const limited = pLimit(READS_AT_ONCE);
    const plans = await Promise.all(page.map((id) => limited(summarize, work, id)));
    return { plans: compact(plans), nextCursor: ids.length > limit ? page.at(-1) : undefined };
  },
});
