import { qualifiedName } from '../../functions/core/environment';
import { offerDeployed } from '../app/constructs';
import { stacksNamed } from '../app/deployed-stacks';
import { questionAbout } from '../approval/ask';
import { type ApprovalOptions, levelsOfFlag, noQuestions } from '../approval/questions';
import { confirm } from '../shared/confirm';
import type { AppOptions, DeleteOptions, RunOptions } from '../shared/flags';
import { printResult, printWarnings } from '../shared/output';
import { provenanceOf } from '../shared/provenance';
import { requireFeature, type Session } from '../shared/session';
import { applyPlan } from './apply-plan';
import { carryOut } from './carry-out';
import { dryRun } from './dry-run';
import { assertNotRefused, printDryRun } from './preview';
import { naming } from './source';

interface DestroyOptions extends AppOptions, DeleteOptions, RunOptions, ApprovalOptions {
  plan?: string;
  purgeEvents?: boolean;
}

export async function destroy(opening: Promise<Session>, names: string[], options: DestroyOptions): Promise<void> {
  const levels = levelsOfFlag(options);
  const session = await opening;
  if (options.plan !== undefined) return applyPlan(session, 'destroy', options.plan, names, options);
  if (levels?.length) requireFeature(session, 'requireApproval', 'approvals');
  const stackNames = (await stacksNamed(session, names, options)).map(qualifiedName);
  if (stackNames.length === 0) return printResult(options, { stacks: [] }, ['None of these stacks is deployed.']);
  offerDeployed(session, stackNames);

  const { purgeEvents, allowUnaddressed, retain, skipFinalSnapshot, yes } = options;
  const input = { ...naming(stackNames), purgeEvents, allowUnaddressed, retain, skipFinalSnapshot };
  if (options.dryRun) return printDryRun(await dryRun(session, 'destroy', input), options);

  const questions = noQuestions(!yes && Boolean(process.stdin.isTTY));
  if (yes || levels?.length === 0) {
    questions.levels = levels ?? [];
  } else if (levels || (questions.isAttended && session.features.includes('requireApproval'))) {
    // The answer then applies the plan that was shown, so nothing is destroyed that it did not list.
    questions.levels = ['any-change'];
  } else if (!(await confirmWithoutPlan(session, input, stackNames))) {
    return printResult(options, { declined: true }, ['Nothing was destroyed.']);
  }
  const provenance = await provenanceOf(session, options);
  await carryOut(session, { machine: 'destroy', input, provenance, stackNames }, options, questions);
}

/** An older control plane stores no plan. Without a terminal, this throws. */
async function confirmWithoutPlan(session: Session, input: DeleteOptions, stackNames: string[]): Promise<boolean> {
  // Warnings about what a retained resource will lose are useful only before the user confirms.
  if (input.retain) {
    const found = await dryRun(session, 'destroy', input);
    assertNotRefused(found);
    printWarnings(found.stacks);
  }
  return confirm(questionAbout(session, 'destroy', stackNames));
}
