import type { Plan } from '../../functions/protocol/plan';
import { isRefused } from '../../functions/review/plan';
import { uploadForPlan } from '../app/uploads';
import { execute } from '../shared/execution';
import type { DiffOptions, PlanOptions } from '../shared/flags';
import { writeResultFile } from '../shared/output';
import { provenanceOf, readGitCommit } from '../shared/provenance';
import { requireFeature, type Session } from '../shared/session';
import { learnConstructsOf } from '../wording/translate';
import { printPlan } from './preview';
import { planFields, withSource } from './source';

interface Options extends PlanOptions, DiffOptions {
  message?: string;
  planIdFile?: string;
}

export async function plan(opening: Promise<Session>, patterns: string[], options: Options): Promise<void> {
  const { planIdFile, release } = options;
  // The id of an earlier plan must not outlast a failure.
  if (planIdFile) await writeResultFile(planIdFile, '');
  const readingCommit = release === undefined ? readGitCommit() : undefined;
  const { session, input } = await withSource(opening, patterns, options, async ({ session, stage }) => {
    requireFeature(session, 'planMachine', 'stored plans');
    const [{ fields }, provenance] = await Promise.all([
      stage({ upload: uploadForPlan, withAssets: true }),
      provenanceOf(session, options, readingCommit),
    ]);
    return { session, input: { ...fields, ...planFields(options), ...provenance } };
  });
  // The execution's name is not printed. Others who may plan could read its input, parameters included, by that name.
  const made = await execute<Plan>(session, 'plan', input);
  await learnConstructsOf(made.stacks);
  printPlan(made, options);
  if (planIdFile && !isRefused(made)) {
    await writeResultFile(planIdFile, made.planId);
  }
}
