import { uniqBy } from 'es-toolkit/array';
import { parseQualifiedName, qualifiedName, type StackLocation } from '../../functions/core/environment';
import { inEnvironment } from '../../functions/store/backend';
import { questionAbout } from '../approval/ask';
import { type ApprovalOptions, levelsOfFlag, noQuestions } from '../approval/questions';
import { confirm } from '../shared/confirm';
import { locateTyped } from '../shared/environments/locate';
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

/** Only the app can resolve a construct path or a pattern. */
const NEEDS_APP = /[/*?{[!]/;

export async function destroy(opening: Promise<Session>, names: string[], options: DestroyOptions): Promise<void> {
  const levels = levelsOfFlag(options);
  const session = await opening;
  if (options.plan !== undefined) return applyPlan(session, 'destroy', options.plan, names, options);
  if (levels?.length) requireFeature(session, 'requireApproval', 'approvals');
  const stackNames = (await stacksNamed(session, names, options)).map(qualifiedName);
  if (stackNames.length === 0) return printResult(options, { stacks: [] }, ['None of these stacks is deployed.']);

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

async function isDeployed(session: Session, { stackName, environment }: StackLocation): Promise<boolean> {
  const { state, region } = inEnvironment(session, environment).backend;
  return (await state.head(state.keys.state({ stackName, region }))) !== undefined;
}

async function deployedAmong(session: Session, stacks: StackLocation[]): Promise<StackLocation[]> {
  const found = await Promise.all(stacks.map((stack) => isDeployed(session, stack)));
  return stacks.filter((_, index) => found[index]);
}

/**
 * Only the app can say that a plain name means a stack of another environment. To take the only one that is deployed
 * under that name would make a repeated command destroy the next stage.
 */
async function stacksNamed(session: Session, names: string[], options: AppOptions): Promise<StackLocation[]> {
  if (names.length > 0 && !names.some((name) => NEEDS_APP.test(parseQualifiedName(name).stackName))) {
    const stacks = uniqBy(
      names.map((name) => locateTyped(session, name, options)),
      qualifiedName,
    );
    const isPlain = !options.environment && names.some((name) => !parseQualifiedName(name).environment);
    const mayBeElsewhere = isPlain && session.backend.environments.all().length > 1;
    if (!mayBeElsewhere || (await deployedAmong(session, stacks)).length === stacks.length) return stacks;
    if (!(options.app ?? (await import('../app/project')).readProject().app)) return stacks;
  }
  const { withApp } = await import('../app/open-app');
  const selection = { patterns: names, withDependencies: false };
  const stacks = await withApp(Promise.resolve(session), options, selection, async (app) =>
    app.stacks.map((stack) => app.all.locate(stack)),
  );
  return deployedAmong(session, stacks);
}
