import { qualifiedName } from '../../functions/core/environment';
import { readPlan } from '../../functions/store/plans';
import { offerDeployed } from '../app/constructs';
import { type ApprovalOptions, canAsk, noQuestions } from '../approval/questions';
import type { AppOptions } from '../shared/flags';
import { provenanceOf } from '../shared/provenance';
import { requireFeature, type Session } from '../shared/session';
import { carryOut } from './carry-out';
import { dryRun } from './dry-run';
import type { CarryOptions } from './perform';
import { naming } from './source';

/** Naming a plan approves it, so nothing is asked unless a later stack needs a plan of its own. */
export async function applyPlan(
  session: Session,
  machine: 'deploy' | 'destroy',
  planId: string,
  names: string[],
  options: CarryOptions & AppOptions & ApprovalOptions,
): Promise<void> {
  requireFeature(session, 'planId', 'stored plans');
  const plan = await readPlan(session.backend.work, planId.trim());
  const stackNames = plan.stacks.map(qualifiedName);
  offerDeployed(session, stackNames);
  const input = { planId: plan.planId, ...(names.length > 0 && naming(names)) };
  if (options.dryRun) {
    // Only the control plane can tell whether the plan is stale.
    const [{ assertNotRefused, printPlan }, found] = await Promise.all([
      import('./preview'),
      dryRun(session, machine, input),
    ]);
    assertNotRefused(found);
    return printPlan(plan, options);
  }

  // The control plane says why any other plan cannot be applied.
  if (plan.assetsToBuild && plan.status === 'ready' && plan.command === machine) {
    await (await import('../app/plan-assets')).buildMissing(session, plan.assetsToBuild, stackNames, options);
  }
  const provenance = await provenanceOf(session, options);
  await carryOut(session, { machine, input, provenance, stackNames }, options, noQuestions(canAsk(options)));
}
