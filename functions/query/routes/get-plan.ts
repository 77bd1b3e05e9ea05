import { omit } from 'es-toolkit/object';
import * as z from 'zod';
import { type Change, changeSetSchema } from '../../protocol/change-set';
import type { StoredPlan } from '../../protocol/plan';
import { findPlan, planNotFound } from '../../store/plans';
import { MOST_BODY_BYTES } from '../shared/paging';
import { planHeadSchema } from '../shared/plan-head';
import { defineRoute } from '../shared/route';

const { shape } = changeSetSchema;

const stackSchema = changeSetSchema
  .pick({
    stackName: true,
    environment: true,
    changes: true,
    securityChanges: true,
    parameterResets: true,
    settingChanges: true,
    refusals: true,
    warnings: true,
  })
  .extend({
    outputChanges: shape.outputChanges.optional(),
    broadensPermissions: z.boolean(),
    losesData: z.array(z.string()).describe('The logical ids of the resources whose data would be lost.'),
    note: z.string().optional().describe('What cannot be told until the stacks before it are deployed.'),
  });

const output = planHeadSchema.extend({
  options: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('Those that it will be applied with, if not the default.'),
  stacks: z.array(stackSchema).describe('In the order in which they would run.'),
  needsAssets: z.literal(true).optional().describe('It has assets that only the command line can build and publish.'),
  truncated: z.literal(true).optional().describe('The largest changes lack their properties, so that the reply fits.'),
});

export type PlanView = z.infer<typeof output>;

const sizeOf = (value: object): number => Buffer.byteLength(JSON.stringify(value));
const withoutValues = (change: Change): Change => omit(change, ['properties', 'edits']);

/** Only values are left out, and never a change, a risk or a refusal. */
function fitted(whole: PlanView): PlanView {
  if (sizeOf(whole) <= MOST_BODY_BYTES) return whole;
  const plan: PlanView = { ...whole, truncated: true };
  const savings = plan.stacks
    .flatMap(({ changes }) => changes)
    .map((change) => ({ change, bytes: sizeOf(change) - sizeOf(withoutValues(change)) }))
    .sort((a, b) => b.bytes - a.bytes);
  const cut = new Set<Change>();
  let excess = sizeOf(plan) - MOST_BODY_BYTES;
  for (const { change, bytes } of savings) {
    if (excess <= 0) break;
    cut.add(change);
    excess -= bytes;
  }
  const shorten = (change: Change): Change => (cut.has(change) ? withoutValues(change) : change);
  return { ...plan, stacks: plan.stacks.map((stack) => ({ ...stack, changes: stack.changes.map(shorten) })) };
}

function viewOf(plan: StoredPlan): PlanView {
  const { options, stacks, assetsToBuild } = plan;
  return { ...planHeadSchema.parse(plan), options, stacks, needsAssets: assetsToBuild && true };
}

export const getPlanRoute = defineRoute({
  operationId: 'getPlan',
  path: '/v1/plans/{planId}',
  summary: 'One stored plan: its changes, risks and refusals, and whether it can still be applied',
  input: z.object({ planId: z.string().describe('Such as 20260813T051530123Z-1a2b3c4d.') }),
  output,
  async handle({ planId }, { work }) {
    const plan = await findPlan(work, planId);
    if (!plan) throw planNotFound(planId);
    return fitted(viewOf(plan));
  },
});
