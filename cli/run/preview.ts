import { isAccessDenied } from '../../functions/core/aws-errors';
import { parseQualifiedName, qualifiedName } from '../../functions/core/environment';
import { CdkplaneError, type Failure } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import { describeRefusals, type Refusal } from '../../functions/protocol/change-set';
import type { Plan, StoredPlan } from '../../functions/protocol/plan';
import type { ReviewedStack } from '../../functions/review/stack';
import type { Bucket } from '../../functions/store/bucket';
import { rootNameOf } from '../../functions/store/keys';
import { assertNotExpired, planFormat, planKeys, planNotFound, readPlan } from '../../functions/store/plans';
import { renderDiff } from '../diff/render';
import { controlPlaneFlags } from '../shared/command-text';
import { printFailure } from '../shared/failure';
import type { DiffOptions } from '../shared/flags';
import { printResult, printWarnings, progress } from '../shared/output';
import { requireFeature, type Session } from '../shared/session';
import type { DryRun } from './dry-run';
import { outputOf } from './report';

/** With `--json`, the error has every refusal and the changes beside its code and message. */
class RefusedDryRun extends CdkplaneError {
  constructor(
    { code }: Refusal,
    private readonly details: DryRun,
  ) {
    super(code, describeRefusals(details.refusals));
  }

  override toFailure(): Failure {
    return { ...super.toFailure(), ...this.details };
  }
}

/** A stack that could not be planned has only its refusals. One that names no stack goes with the first. */
function withRefusals({ stacks, refusals }: DryRun): ReviewedStack[] {
  const ownerOf = ({ stackName, environment }: Refusal): string => {
    const namesNone = stacks.find((stack) => stack.environment === environment)?.stackName ?? '';
    return qualifiedName({ stackName: rootNameOf(stackName ?? namesNone), environment });
  };
  const names = new Set([...stacks.map(qualifiedName), ...refusals.map(ownerOf)]);
  return [...names].map((name) => ({
    ...(stacks.find((stack) => qualifiedName(stack) === name) ?? { ...parseQualifiedName(name), changes: [] }),
    refusals: refusals.filter((refusal) => ownerOf(refusal) === name),
  }));
}

export function assertNotRefused(dryRun: DryRun): void {
  if (dryRun.refusals[0]) throw new RefusedDryRun(dryRun.refusals[0], dryRun);
}

/** Prints a dry run's changes. If it was refused, this then throws. */
export function printDryRun(dryRun: DryRun, options: DiffOptions): void {
  // The one document of a refused dry run is its error.
  if (options.json) assertNotRefused(dryRun);
  printResult(options, outputOf(dryRun.stacks), renderDiff(withRefusals(dryRun), options));
  printWarnings(dryRun.stacks);
  assertNotRefused(dryRun);
}

/** The document of a refused plan is the plan too, so only the exit code and stderr tell of a failure. */
export function printPlan(plan: Plan, options: DiffOptions): void {
  const flags = controlPlaneFlags(options);
  printResult(options, plan, renderDiff(plan.stacks, options, { plan: { ...plan, flags } }));
  printWarnings(plan.stacks);
  const refusals = plan.stacks.flatMap((stack) => stack.refusals);
  if (!refusals[0]) return;
  printFailure({ code: refusals[0].code, message: describeRefusals(refusals) }, false);
  process.exitCode = 1;
}

/** A caller who may only plan can read a plan, but not what became of it. To them S3 denies a key that is missing. */
async function readAsAllowed(work: Bucket, planId: string): Promise<Plan & Partial<StoredPlan>> {
  const unlessDenied = (error: unknown): undefined => {
    if (!isAccessDenied(error)) throw error;
  };
  const plan =
    (await readPlan(work, planId).catch(unlessDenied)) ??
    (await work.read(planFormat, planKeys.plan(planId)).catch(unlessDenied));
  if (!plan) throw planNotFound(planId);
  assertNotExpired(plan);
  return plan;
}

export async function showStoredPlan(
  session: Session,
  planId: string,
  names: readonly string[],
  options: DiffOptions,
): Promise<ReviewedStack[]> {
  if (names.length > 0) throw new CdkplaneError('INVALID_INPUT', 'A stored plan is shown whole. Name no stack.');
  requireFeature(session, 'planId', 'stored plans');
  const plan = await readAsAllowed(session.backend.work, planId.trim());
  if (plan.applied) progress(clean(`This plan was applied at ${plan.applied.appliedAt}, and cannot be applied again.`));
  printPlan(plan, options);
  return plan.stacks;
}
