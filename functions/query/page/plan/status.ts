import { parseEnvironmentUri } from '../../../core/environment';
import { applyCommand, obstacleTo } from '../../../review/plan';
import type { PlanView } from '../../routes/get-plan';
import { h } from '../shared/dom';
import { ago, timeOf } from '../shared/format';
import { links } from '../shared/links';
import { badge, code, command, link, notice, type Tone } from '../shared/parts';

const STATUSES: Record<PlanView['status'], [Tone, string]> = {
  ready: ['live', 'Ready to apply'],
  refused: ['bad', 'Refused'],
  applied: ['good', 'Applied'],
  expired: ['quiet', 'Expired'],
};

const NEEDS_ASSETS =
  'Some of its assets must be built first. Run the command in the app that was planned, or publish them from there before you use the console.';

export function statusBadge({ status, approvalReasons }: Pick<PlanView, 'status' | 'approvalReasons'>): HTMLElement {
  return status === 'ready' && approvalReasons ? badge('warn', 'Awaits approval') : badge(...STATUSES[status]);
}

function howToApply(plan: PlanView): HTMLElement {
  const machine = code(`cdkplane-${plan.command}`);
  return notice(
    'live',
    'To apply it',
    command(applyCommand(plan)),
    h('p', {}, 'Or start the state machine ', machine, ' in the Step Functions console, with this input:'),
    command(JSON.stringify({ planId: plan.planId })),
    plan.needsAssets && h('p', {}, NEEDS_ASSETS),
    h('p.muted', {}, 'It can be applied once, and only while its stacks and its source are as they were planned.'),
  );
}

function appliedNotice({ stacks }: PlanView, applied: NonNullable<PlanView['applied']>): HTMLElement {
  const { appliedAt, executionArn, runId } = applied;
  const region = executionArn.split(':')[3];
  // The mark does not say to which of several stacks the run belongs.
  const [only] = stacks.length === 1 ? stacks : [];
  const place = parseEnvironmentUri(only?.environment ?? '') ?? { region };
  const run = only ? link(links.run({ stackName: only.stackName, ...place }, runId), code(runId)) : code(runId);
  const story = [' began to apply this plan ', ago(timeOf(appliedAt)), '. Its history says how it ended.'];
  return notice('quiet', 'Already applied', h('p', {}, 'The run ', run, ...story));
}

/** Says how to apply a plan, or why it cannot be. */
export function statusNotice(plan: PlanView): HTMLElement {
  if (plan.applied) return appliedNotice(plan, plan.applied);
  const obstacle = obstacleTo(plan);
  return obstacle ? notice('quiet', 'Cannot be applied', h('p', {}, obstacle)) : howToApply(plan);
}
