import { own } from '../../core/json';
import { applyGraph } from '../graph/apply';
import { cleanupGraph } from '../graph/delete';
import { rollbackGraph } from '../graph/rollback';
import type { StepGraph } from '../graph/step-graph';
import type { Schedule } from '../model/checkpoint';
import type { Run } from '../model/run';
import { keepUnrevertedDrift } from '../state/drift';
import { reportStateEdits } from '../state/edits';
import { reportBlockedDeletes } from '../state/failures';
import { emitEvent } from '../state/history';
import { hasLeftNothing, releaseImports } from '../state/imports';
import { closeSegment, setSegments } from '../state/journal';
import { finishEvent } from '../state/result';
import { rollbackTotal } from '../state/totals';
import { isEmptied, recordOf, removeState, stateOf } from '../state/working-state';
import { setStackFields } from '../steps/commit';
import { forgetResources } from '../steps/forget';
import { abandonNested, reportBlockedNested } from '../steps/nested';
import { addRewrites } from '../steps/rewrite';
import { stackDeletionGraph, takeOverGraph } from '../take-over/graph';
import { saveRecords } from '../take-over/state';
import { moveSteps } from './move-steps';
import { expectedMs } from './polling';

//   deploy:    preparing ─▶ apply ─▶ cleanup ─▶ closed
//                             └────▶ rollback ─▶ closed
//   destroy:   preparing ─▶ cleanup ─▶ closed
//   rollback:  preparing ─▶ rollback, once for each segment ─▶ closed
//   forget:    preparing ─▶ closed

function begin(run: Run, phase: Schedule['phase'], graph: StepGraph): void {
  run.schedule.phase = phase;
  run.schedule.steps = graph.toSteps((seed) => expectedMs(run, seed));
}

function close(run: Run): void {
  const { state, schedule, result, spec } = run;
  const leftNothing = hasLeftNothing(run);
  keepUnrevertedDrift(run);
  for (const stackName of Object.keys(state.stacks)) {
    const { imports, outputReads } = own(spec.before, stackName) ?? {};
    // Records that came from elsewhere go on using what they import.
    const hasArrivals = spec.stateEdits?.some((edit) => edit.stackName === stackName && recordOf(run, edit));
    setStackFields(run, stackName, {
      withdrawingExports: undefined,
      claimedExports: undefined,
      ...(leftNothing && !hasArrivals && { imports, outputReads }),
    });
    const isNewNested = stackName !== spec.stackName && !own(spec.before, stackName);
    if (leftNothing && isNewNested && isEmptied(stateOf(run, stackName))) removeState(run, stackName);
  }
  schedule.phase = 'closed';
  schedule.steps = [];
  if (!result.interrupted) emitEvent(run, finishEvent(run));
}

function beginRollback(run: Run, segmentIndex: number): void {
  const { result, schedule, journal, spec } = run;
  const isFirst = !result.rollback;
  result.rollback ??= { failed: [], skipped: [] };
  schedule.segment = segmentIndex;
  schedule.halt = undefined;
  const segment = journal.file?.segments[segmentIndex] ?? { timestamp: run.now, reason: '', operations: [] };
  begin(run, 'rollback', rollbackGraph(run, segment));
  if (isFirst) emitEvent(run, { eventType: 'ROLLBACK_STARTED', stackName: spec.stackName, total: rollbackTotal(run) });
}

const newestSegment = (run: Run): number => (run.journal.file?.segments.length ?? 0) - 1;

function beginApply(run: Run): void {
  const outputs = { kind: 'outputs', stackName: run.spec.stackName, logicalId: 'Outputs', resourceType: '' } as const;
  begin(run, 'apply', (run.spec.takeOver ? takeOverGraph : applyGraph)(run).endWith(outputs));
}

/** The state may outlive a destroy that fails, and must not offer other stacks what is gone. */
function beginDestroy(run: Run): void {
  for (const [stackName, { outputs }] of Object.entries(run.state.stacks)) {
    if (Object.keys(outputs).length > 0) setStackFields(run, stackName, { outputs: {}, exportNames: [] });
  }
  begin(run, 'cleanup', cleanupGraph(run));
}

function forget(run: Run): void {
  forgetResources(run);
  close(run);
}

function afterPreparing(run: Run): void {
  reportStateEdits(run);
  if (run.schedule.halt) close(run);
  else if (run.spec.command === 'deploy') beginApply(run);
  else if (run.spec.command === 'destroy') beginDestroy(run);
  else if (run.spec.command === 'forget') forget(run);
  else beginRollback(run, newestSegment(run));
}

/** Adds what follows a phase's other steps: rewrites of shared settings, and then a deploy's commit. */
function addLastSteps(run: Run): boolean {
  const { schedule, spec } = run;
  if (schedule.steps.at(-1)?.kind === 'commit') return false;
  if (addRewrites(run)) return true;
  if (schedule.phase !== 'apply' || schedule.halt) return false;
  const subject = { stackName: spec.stackName, logicalId: '', resourceType: '' };
  schedule.steps.push({ kind: 'commit', ...subject, needs: [], rank: 0, status: 'waiting' });
  return true;
}

/** One that fails has nothing to roll back. */
function afterTakeOver(run: Run): void {
  if (run.schedule.halt) {
    close(run);
    return;
  }
  begin(run, 'cleanup', stackDeletionGraph(run));
  saveRecords(run);
}

function afterApply(run: Run): void {
  const { schedule, result } = run;
  if (run.spec.takeOver) {
    afterTakeOver(run);
    return;
  }
  if (!schedule.halt) {
    begin(run, 'cleanup', cleanupGraph(run));
    return;
  }
  const isStoppedFromOutside = schedule.halt === 'interrupted' || schedule.halt === 'conflict';
  if (!result.interrupted) abandonNested(run);
  if (isStoppedFromOutside || run.spec.options.noRollback) {
    closeSegment(run, schedule.halt === 'failed' ? 'no-rollback-failure' : 'interrupted');
    close(run);
  } else {
    beginRollback(run, closeSegment(run, 'auto-rollback-started') ? newestSegment(run) : -1);
  }
}

function afterCleanup(run: Run): void {
  const { command, stackName } = run.spec;
  reportBlockedDeletes(run);
  reportBlockedNested(run);
  if (command === 'destroy' && isEmptied(stateOf(run, stackName))) {
    removeState(run, stackName);
    setSegments(run, []);
  }
  close(run);
}

/** Drops from the journal what has been undone, so that a rollback can be repeated. */
function afterRollback(run: Run): void {
  const { schedule, journal, result, spec } = run;
  const index = schedule.segment ?? -1;
  const left = new Set(schedule.steps.filter(({ status }) => status !== 'done').map(({ entry }) => entry));
  const segments = (journal.file?.segments ?? []).flatMap((segment, position) => {
    if (position !== index) return [segment];
    const operations = segment.operations.filter((_, entry) => left.has(entry));
    const failedOperations = (segment.failedOperations ?? []).filter((_, entry) =>
      left.has(segment.operations.length + entry),
    );
    return operations.length + failedOperations.length > 0 ? [{ ...segment, operations, failedOperations }] : [];
  });
  const undone = journal.file?.segments[index];
  const isUndone = segments.length < (journal.file?.segments.length ?? 0);
  if (undone) setSegments(run, segments);
  if (undone && isUndone) releaseImports(run, undone, index);

  // An older deploy is undone only on top of a newer one that is out of the way.
  if (spec.command === 'rollback' && index > 0 && !schedule.halt && result.rollback?.failed.length === 0) {
    beginRollback(run, index - 1);
    return;
  }
  if (!result.interrupted) emitEvent(run, { eventType: 'ROLLBACK_FINISHED', stackName: spec.stackName });
  close(run);
}

const AFTER = { preparing: afterPreparing, apply: afterApply, cleanup: afterCleanup, rollback: afterRollback };

/** Once no step can move: adds the last steps of the phase, or else begins the next. */
export function addNextSteps(run: Run): void {
  const { phase } = run.schedule;
  if (phase !== 'closed' && !addLastSteps(run)) AFTER[phase](run);
}

/** Moves the run on until it needs a task's result, or has ended. */
export function stepRun(run: Run): void {
  const { schedule } = run;
  while (schedule.phase !== 'closed') {
    moveSteps(run);
    if (schedule.steps.some(({ status }) => status === 'active')) return;
    addNextSteps(run);
  }
}
