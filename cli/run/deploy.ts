import { randomUUID } from 'node:crypto';
import { CdkplaneError } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import { NoStacks } from '../app/select';
import type { ClientPin } from '../app/stage';
import { uploadForRun } from '../app/uploads';
import { type ApprovalOptions, canAsk, chosenLevels, questionsOfDeploy } from '../approval/questions';
import { warnOf } from '../approval/reasons';
import { confirm } from '../shared/confirm';
import type { PlanOptions } from '../shared/flags';
import { printJson, printResult, progress } from '../shared/output';
import { provenanceOf, readGitCommit } from '../shared/provenance';
import { requireFeature, type Session } from '../shared/session';
import { applyPlan } from './apply-plan';
import { carryOut } from './carry-out';
import type { CarryOptions } from './perform';
import { planFields, withSource } from './source';
import { uploadFor } from './upload';

export type DeployOptions = PlanOptions & CarryOptions & ApprovalOptions & { ignoreNoStacks?: boolean };

const newPin = (kind: ClientPin['kind']): ClientPin => ({ id: `cli-${randomUUID()}`, kind });

/** The reasons to ask that lie in how the command was typed, and not in the changes. */
function ownReasonsOf(patterns: string[], stages: string[], { all, release }: PlanOptions): string[] {
  if (release !== undefined) return [clean(`${patterns[0]}: this deploy returns to the release ${release}`)];
  if (patterns.length > 0 || all || stages.length < 2) return [];
  return [clean(`Without a stack's name or --all, this deploys several stages: ${stages.join(', ')}`)];
}

export async function deploy(opening: Promise<Session>, patterns: string[], options: DeployOptions): Promise<void> {
  try {
    await deployStacks(opening, patterns, options);
  } catch (error) {
    if (!(error instanceof NoStacks && options.ignoreNoStacks)) throw error;
    printResult(options, { stacks: [] }, ['The app has no stacks, so nothing was deployed.']);
  }
}

async function deployStacks(opening: Promise<Session>, patterns: string[], options: DeployOptions): Promise<void> {
  if (options.dryRun && options.plan === undefined) return (await import('./diff')).diff(opening, patterns, options);
  if (options.detach && options.outputsFile) {
    throw new CdkplaneError('INVALID_INPUT', '--outputs-file has to wait for the run. Leave out --detach.');
  }
  if (options.plan !== undefined) return applyPlan(await opening, 'deploy', options.plan, patterns, options);
  const chosen = chosenLevels(options);
  const recreated = [...(options.recreateViaCcApi ?? []), ...(options.recreateViaSdkProvider ?? [])];
  if (recreated.length > 0 && !(await confirm(`Destroy and create again ${recreated.join(', ')}?`, options))) {
    return printResult(options, { declined: true }, ['Nothing was deployed.']);
  }

  const readingCommit = options.release === undefined ? readGitCommit() : undefined;
  await withSource(opening, patterns, options, async ({ session, stackNames, stages, stage }) => {
    if (chosen?.length) requireFeature(session, 'requireApproval', 'approvals, which `--require-approval never` skips');
    const isAttended = canAsk(options) && session.features.includes('requireApproval');
    const questions = questionsOfDeploy(chosen, ownReasonsOf(patterns, stages, options), isAttended);
    if (!isAttended && !questions.levels.includes('any-change')) warnOf(questions.ownReasons);

    const [{ fields, assets }, provenance] = await Promise.all([
      stage({ upload: uploadForRun, pin: newPin('run') }),
      provenanceOf(session, options, readingCommit),
    ]);
    const name = randomUUID();
    const late = assets?.canBeLate && session.features.includes('uploadId') ? assets : undefined;
    if (!late) await assets?.publish();
    const input = { ...fields, ...planFields(options), uploadId: late && name };
    const alongside = late && (() => uploadFor(session.backend.work, name, late.publish));
    // Each run and each plan writes its own pin, and the command's protects the assets until then.
    const onceBegun = assets?.unpin;
    await carryOut(
      session,
      { machine: 'deploy', name, input, provenance, stackNames, alongside, onceBegun },
      options,
      questions,
    );
  });
}

export async function publish(opening: Promise<Session>, patterns: string[], options: PlanOptions): Promise<void> {
  await withSource(opening, patterns, options, async ({ session, stage }) => {
    const { fields, assets } = await stage({ upload: uploadForRun, pin: newPin('publish') });
    await assets?.publish();
    progress(`Published. To deploy, start ${session.machineArn('deploy')} with this input:`);
    printJson(fields);
  });
}
