import { CdkplaneError } from '../../core/errors';
import type { OperationType } from '../../protocol/event';
import type { Operation } from '../../protocol/operation';
import { isBusyWith } from '../claims/ownership';
import type { Run } from '../model/run';
import type { Step, StepOf } from '../model/step';
import { refuseStep } from '../state/failures';
import { noteChange } from '../state/history';
import { digestOf, recordOf } from '../state/working-state';
import { applyResource, checkRecreate } from '../steps/apply';
import { commitDeploy } from '../steps/commit';
import { deleteRecord } from '../steps/delete';
import { deleteNested, enterNested, leaveNested } from '../steps/nested';
import type { Blocked, Next } from '../steps/next';
import { guarded, isBlocked, leaveUndecided, whenKnown } from '../steps/next';
import { readUnknown } from '../steps/read';
import { rewrite } from '../steps/rewrite';
import { revertFailed, undo } from '../steps/undo';
import { changeCloudFormation, TAKE_OVER_HANDLERS } from '../take-over/steps';
import { evaluateOutputs } from '../values/outputs';
import { mayStartEarly } from './early-start';
import { earliestStart } from './propagation';
import { needsOf, reopenIfStale, takeInReportedIdentities } from './reported-identity';

type Handlers = { [Kind in Step['kind']]: (step: StepOf<Kind>, run: Run) => Next };

/** Each asks a step what it does next. What takes no call to AWS is done on the way. */
const HANDLERS: Handlers = {
  apply: applyResource,
  check: checkRecreate,
  rewrite,
  delete: (step, run) => deleteRecord(step, step.recordKey, step.undoes, run),
  'delete-nested': deleteNested,
  undo,
  'revert-failed': revertFailed,
  enter: enterNested,
  leave: leaveNested,
  outputs: (step, run) => whenKnown(step, evaluateOutputs(run, step.stackName), () => 'done'),
  commit: commitDeploy,
  barrier: () => 'done',
  cloudformation: changeCloudFormation,
};
const IN_TAKE_OVER: Handlers = { ...HANDLERS, ...TAKE_OVER_HANDLERS };

/** Decides how a blocked step goes on. This is the one thing in which planning differs from a run. */
export type Unblock = (step: Step, blocked: Blocked, run: Run) => Next;

/** A run reads what is unknown, and fails a step that a guard refuses. */
const readOrFail: Unblock = (step, blocked, run) => {
  if ('unknowns' in blocked) {
    const readable = blocked.unknowns.find((unknown) => unknown.kind !== 'resource');
    // Only a check for `recreate` comes before the resources that it refers to.
    return readable ? readUnknown(step, readable, run) : blocked.assuming('changed');
  }
  const [refusal] = blocked.diagnostics;
  if (refusal) refuseStep(run, step, operationOf(step, run), refusal);
  return 'wait';
};

/** An expression that cannot be evaluated throws. That counts as a refusal which nothing can go on from. */
function attempt(step: Step, ask: () => Next): Next {
  try {
    return ask();
  } catch (error) {
    if (!(error instanceof CdkplaneError)) throw error;
    return guarded([error.toFailure()], () => leaveUndecided(step));
  }
}

export function operationOf(step: Step, run: Run): OperationType {
  if (step.kind === 'delete' || step.kind === 'delete-nested') return step.undoes ?? 'DELETE';
  if (run.spec.takeOver) return 'IMPORT';
  return recordOf(run, step) ? 'UPDATE' : 'CREATE';
}

function twinKeyOf(operation: Operation, run: Run): string | undefined {
  if (operation.verb !== 'create' || operation.layer !== 'sdk' || operation.generatedName) return undefined;
  const { isBuiltIn, properties } = run.types.get(operation.resourceType);
  if (isBuiltIn || properties.includes('Tags')) return undefined;
  return digestOf([operation.resourceType, operation.properties]);
}

function moveStep(step: Step, index: number, run: Run, unblock: Unblock): void {
  const handler = (run.spec.takeOver ? IN_TAKE_OVER : HANDLERS)[step.kind] as (step: Step, run: Run) => Next;
  let next = attempt(step, () => handler(step, run));
  while (isBlocked(next)) {
    const blocked: Blocked = next;
    next = attempt(step, () => unblock(step, blocked, run));
  }
  if (typeof next === 'string') {
    if (next !== 'wait') step.status = next;
    return;
  }
  const { change, ...task } = next;
  if (isBusyWith(run, task.claims)) return;
  for (const id of task.claims ?? []) run.busyClaims?.add(id);
  if (change) noteChange(run, step, change, true);
  step.status = 'active';
  step.active = {
    ...task,
    operationId: `${run.spec.runId}/${run.round}/${run.schedule.phase}/${index}`,
    twinKey: twinKeyOf(task.operation, run),
    dueAt: earliestStart(run.schedule, task.operation),
  };
}

/**
 * A skipped step blocks nothing, except that a resource which was not rolled back keeps what it uses from being
 * deleted.
 */
function allows(need: Step | undefined, step: Step): boolean {
  if (need?.status !== 'skipped') return need?.status === 'done' && !need.early;
  return need.kind !== 'undo' || step.kind === 'undo' || step.kind === 'revert-failed';
}

function noteLast(step: Step, among: readonly Step[]): void {
  const finished = among.flatMap(({ last }) => last ?? []);
  step.last = finished.sort((a, b) => b.at - a.at)[0];
}

const hasStableNeeds = (step: Step, { schedule }: Run): boolean =>
  step.needs.every((need) => allows(schedule.steps[need], step));

/** Gives the step its next task, if it has none and nothing holds it back. */
export function moveIfReady(step: Step, index: number, run: Run, unblock: Unblock): void {
  if (step.status === 'waiting' && !run.schedule.halt && hasStableNeeds(step, run)) {
    noteLast(step, needsOf(run, step));
    moveStep(step, index, run, unblock);
  } else if (step.status === 'active' && !step.active) {
    moveStep(step, index, run, unblock);
  }
}

/** Starts a step that need not wait for stability, and notes when what an early step depends on has become stable. */
function moveEarly(step: Step, index: number, run: Run): void {
  if (step.early && hasStableNeeds(step, run)) {
    step.early = undefined;
    // Its dependents have waited for those too.
    if (step.status === 'done') noteLast(step, [step, ...needsOf(run, step)]);
  }
  if (step.status !== 'waiting' || run.schedule.halt || hasStableNeeds(step, run) || !mayStartEarly(run, step)) return;
  step.early = true;
  noteLast(step, needsOf(run, step));
  moveStep(step, index, run, readOrFail);
}

/**
 * Gives every step that can move its next task. One pass is enough, since a step comes after all that it needs.
 * After a halt, only a step that has begun goes on: half a replacement is worse than a whole one.
 */
export function moveSteps(run: Run): void {
  const { schedule } = run;
  run.busyClaims = new Set(schedule.steps.flatMap(({ active }) => active?.claims ?? []));
  run.unstable = takeInReportedIdentities(run);
  for (const [index, step] of schedule.steps.entries()) {
    reopenIfStale(run, step);
    moveEarly(step, index, run);
    moveIfReady(step, index, run, readOrFail);
  }
  run.unstable = undefined;
  if (!schedule.halt) return;
  for (const step of schedule.steps.filter(({ status, startedAt }) => status === 'active' && startedAt === undefined)) {
    step.status = 'waiting';
    step.active = undefined;
  }
}
