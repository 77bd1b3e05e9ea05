import { isAccessDenied } from '../../functions/core/aws-errors';
import { CdkplaneError } from '../../functions/core/errors';
import type { ApprovalLevel } from '../../functions/protocol/input';
import { hasChanges, type ReviewedStack } from '../../functions/review/stack';
import { type Upload, uploadForPlan, uploadForRun } from '../app/uploads';
import { reasonsIn } from '../approval/reasons';
import type { DiffOptions, PlanOptions } from '../shared/flags';
import { progress } from '../shared/output';
import { howToUpgrade, requireFeature, type Session } from '../shared/session';
import { dryRun, readOnlyDryRun } from './dry-run';
import { printDryRun, showStoredPlan } from './preview';
import { planFields, withSource } from './source';

const OLDER_WARNING = 'Warning: this control plane does not mark data loss or changes to permissions.';

type Options = PlanOptions & DiffOptions & { fail?: boolean; failOn?: ApprovalLevel };

/**
 * The deploy machine answers whoever may start it, because only its dry run can expand transforms. For anyone else,
 * the read-only way is taken.
 */
function orReadOnly<T>({ features }: Session, usual: Promise<T>, readOnly: () => Promise<T>): Promise<T> {
  return usual.catch((error: unknown) => {
    const isCallerDenied = !(error instanceof CdkplaneError) && isAccessDenied(error);
    if (isCallerDenied && features.includes('planMachine')) return readOnly();
    throw error;
  });
}

async function showSource(opening: Promise<Session>, patterns: string[], options: Options): Promise<ReviewedStack[]> {
  const { session, input } = await withSource(opening, patterns, options, async ({ session, stage }) => {
    // An older control plane lists no such changes, which would read as if there were none.
    if (options.securityOnly) requireFeature(session, 'planId', 'what --security-only shows');
    if (options.failOn === 'broadening' || options.failOn === 'destructive') {
      requireFeature(session, 'planId', `what --fail-on ${options.failOn} looks for`);
    }
    if (!session.features.includes('planId')) progress(`${OLDER_WARNING} ${howToUpgrade(session)}`);
    const upload: Upload = (...file) => orReadOnly(session, uploadForRun(...file), () => uploadForPlan(...file));
    return { session, input: { ...(await stage({ upload })).fields, ...planFields(options) } };
  });
  const found = await orReadOnly(session, dryRun(session, 'deploy', input), () => readOnlyDryRun(session, input));
  printDryRun(found, options);
  return found.stacks;
}

function fails(stacks: readonly ReviewedStack[], options: Options): boolean {
  const wanted = options.fail ? 'any-change' : (options.failOn ?? 'never');
  if (wanted === 'never') return false;
  if (wanted === 'any-change') return stacks.some((stack) => hasChanges(stack, options));
  // A stack that cannot be planned yet may do anything.
  if (stacks.some(({ note }) => note !== undefined)) return true;
  return reasonsIn(stacks).some(({ level }) => level === wanted);
}

export async function diff(opening: Promise<Session>, patterns: string[], options: Options): Promise<void> {
  const stacks =
    options.plan === undefined
      ? await showSource(opening, patterns, options)
      : await showStoredPlan(await opening, options.plan, patterns, options);
  if (fails(stacks, options)) process.exitCode = 1;
}
