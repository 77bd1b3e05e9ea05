import { qualifiedName } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import { boundsOf } from '../../engine';
import type { PlannedRun } from '../planning/plan-run';
import type { PlanningContext } from '../planning/prepare-run';
import type { StackRequest } from '../planning/request';
import type { Planned } from '../plans/store-plan';
import { reasonsFor, requirementsOf } from './levels';
import { requestApproval } from './request-approval';

/** For several stacks, before the first changes. It throws APPROVAL_REQUIRED, with one plan for them all. */
export async function checkStacks(context: PlanningContext, planned: Planned): Promise<void> {
  const changeSets = new Map(planned.plans.map(({ changeSet }) => [qualifiedName(changeSet), changeSet]));
  const reasons = planned.waves.flat().flatMap((request) => {
    const name = qualifiedName(request);
    return reasonsFor(name, requirementsOf(context.settings, request), changeSets.get(name));
  });
  if (reasons.length > 0) throw await requestApproval(context, planned, reasons);
}

/**
 * For one stack, under its lock. It throws APPROVAL_REQUIRED, or else binds the run to the change set that has passed, so
 * that no value which turns up later can make it do what would have needed approval.
 */
export async function checkRun(context: PlanningContext, request: StackRequest, planned: PlannedRun): Promise<void> {
  const requirements = requirementsOf(context.settings, request);
  if (requirements.length === 0) return;
  const reasons = reasonsFor(qualifiedName(request), requirements, planned.changeSet);
  if (reasons.length === 0) {
    planned.run.spec.approved = { bounds: boundsOf(planned.possible) };
    return;
  }
  // One of several gives only its reasons. The execution then makes one plan for all the stacks that are left.
  if (request.optionsChecked) throw new CdkplaneError('APPROVAL_REQUIRED', reasons.join('\n'));
  throw await requestApproval(context, { waves: [[request]], plans: [planned] }, reasons);
}
