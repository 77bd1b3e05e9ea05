import { groupBy } from 'es-toolkit/array';
import { parseQualifiedName, qualifiedName } from '../../functions/core/environment';
import { CdkplaneError, type Failure } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import type { Plan } from '../../functions/protocol/plan';
import { applyCommand } from '../../functions/review/plan';
import { readPlan } from '../../functions/store/plans';
import { renderDataLoss, renderDiff } from '../diff/render';
import { controlPlaneFlags } from '../shared/command-text';
import { confirm } from '../shared/confirm';
import { failureOf } from '../shared/failure';
import type { GlobalOptions } from '../shared/options';
import { printResult, printWarnings, progress } from '../shared/output';
import type { Session } from '../shared/session';
import { learnConstructsOf } from '../wording/translate';
import type { Questions } from './questions';
import { reasonsIn } from './reasons';

/** With `--json`, the error has the plan's id and its stacks beside its code and message. */
class ApprovalRequired extends CdkplaneError {
  constructor(
    { code, message }: CdkplaneError,
    private readonly plan: Plan,
    options: GlobalOptions,
  ) {
    const command = applyCommand({ ...plan, flags: controlPlaneFlags(options) });
    // The command in the message lacks what only this command line knows.
    super(code, options.profile || options.region ? `${message}\nWith this command's flags: ${command}` : message);
  }

  override toFailure(): Failure {
    const { planId, stacks } = this.plan;
    return { ...super.toFailure(), ...{ planId, stacks } };
  }
}

/** The execution's own reasons are not used, because it does not know the command's. */
function describeDeploy({ stacks }: Plan, { ownReasons }: Questions): string[] {
  const diff = renderDiff(stacks, {}, { stream: process.stderr });
  const reasons = [...ownReasons, ...reasonsIn(stacks).map(({ text }) => text)];
  return [
    ...diff,
    '',
    ...(reasons.length > 0
      ? ['This needs your approval:', ...reasons.map((reason) => `  ${reason}`)]
      : ['These changes need your approval.']),
  ];
}

/** Every resource goes, so only those that hold data are named. */
function describeDestroy({ stacks }: Plan): string[] {
  const losses = renderDataLoss(stacks);
  return [
    ...stacks.map((stack) => clean(`${qualifiedName(stack)}: ${stack.note ?? `${stack.changes.length} to delete`}`)),
    ...(losses.length > 0 ? losses : ['No resource that is known to hold data will be deleted.']),
  ];
}

export function questionAbout({ target }: Session, command: Plan['command'], stackNames: readonly string[]): string {
  const { account, region } = target.environment;
  const byEnvironment = groupBy(
    stackNames.map(parseQualifiedName),
    ({ environment }) => environment?.replace('aws://', '') ?? `${account}/${region}`,
  );
  const lists = Object.entries(byEnvironment).map(
    ([environment, stacks]) => `${stacks.map(({ stackName }) => stackName).join(', ')} in ${environment}`,
  );
  return clean(`${command === 'deploy' ? 'Deploy' : 'Destroy'} ${lists.join('; ')}?`);
}

/** Shows the plan that an execution stopped for, and returns it if the user approves. With nobody to ask, it throws. */
export async function askToApprove(
  session: Session,
  { planId, error }: { planId: string; error: CdkplaneError },
  questions: Questions,
  options: GlobalOptions,
): Promise<Plan | undefined> {
  const plan = await readPlan(session.backend.work, planId).catch((cause: unknown) => {
    // The execution's own error still tells the id.
    progress(clean(`The plan cannot be shown: ${failureOf(cause).message}`));
    throw error;
  });
  await learnConstructsOf(plan.stacks);
  if (!questions.isAttended) {
    if (!options.json) printResult(options, undefined, renderDiff(plan.stacks));
    printWarnings(plan.stacks);
    throw new ApprovalRequired(error, plan, options);
  }

  progress(['', ...(plan.command === 'deploy' ? describeDeploy(plan, questions) : describeDestroy(plan))].join('\n'));
  printWarnings(plan.stacks);
  const stackNames = plan.stacks.map(qualifiedName);
  return (await confirm(questionAbout(session, plan.command, stackNames))) ? plan : undefined;
}
