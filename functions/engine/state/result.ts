import { pickBy } from 'es-toolkit/object';
import type { Failure } from '../../core/errors';
import { NESTED_STACK } from '../../core/resource-types';
import type { Counts, Ending, RunEvent, RunResult, StackPart } from '../../protocol/event';
import type { Run } from '../model/run';
import { nameInCommands } from '../model/run-spec';

const MOST_LISTED = 5;

export function listed(items: readonly string[]): string {
  const more = items.length - MOST_LISTED;
  return items.slice(0, MOST_LISTED).join('; ') + (more > 0 ? `; and ${more} more` : '');
}

const sentence = (text: string): string => (/[.?!]$/.test(text) ? text : `${text}.`);

export function countsOf({ result, history }: Run): Counts {
  const { failed, skipped, ...always } = result.counts;
  const ended = history.events.filter(({ eventType }) => /^RESOURCE_(SUCCEEDED|RETAINED)$/.test(eventType));
  const count = (operation: RunEvent['operation']): number =>
    ended.filter((event) => event.operation === operation).length;
  const rare = { failed, skipped, imported: count('IMPORT'), moved: count('MOVE'), forgotten: count('FORGET') };
  return { ...always, ...pickBy(rare, (number) => number > 0) };
}

/** How many resources a deploy took out of the stack and left in AWS, if any. */
export function retainedBy({ spec, history }: Run): number | undefined {
  const retained = history.events.filter(({ eventType }) => eventType === 'RESOURCE_RETAINED');
  return (spec.command === 'deploy' && retained.length) || undefined;
}

function nextStep({ spec, result, journal, state }: Run): string {
  // A conflict's message has its own remedy, and the journal may be another run's.
  if (result.failure?.code === 'STATE_CONFLICT') return '';
  if (spec.takeOver) {
    const isRecorded = state.stacks[spec.stackName]?.isInCloudFormation;
    const left = isRecorded
      ? "The resources are recorded, and CloudFormation's stack is left."
      : 'CloudFormation still has the stack.';
    return `${left} Deploy with --from-cloud-formation again to finish the take-over.`;
  }
  if (journal.file?.segments.some(({ runId }) => runId === spec.runId)) {
    return `The stack is left as it is: deploy again, or run \`cdkplane rollback ${nameInCommands(spec)}\`.`;
  }
  if (spec.command === 'deploy' && result.rollback) {
    return 'The deploy was rolled back. Deploy again once the cause is fixed.';
  }
  if (result.failure?.code === 'CANCELLED') {
    if (spec.command === 'rollback') {
      return journal.file ? `Run \`cdkplane rollback ${nameInCommands(spec)}\` again to undo the rest.` : '';
    }
    const isLeft = Object.values(state.stacks).some(
      ({ pendingDeletes }) => spec.command === 'destroy' || pendingDeletes?.length,
    );
    return isLeft ? `What was not deleted stays in the state, and the next ${spec.command} deletes it.` : '';
  }
  if (result.counts.failed === 0) return '';
  const remedy = `${spec.command} again once the cause is fixed, or pass --retain to leave it in AWS.`;
  return `What was not deleted stays in the state: ${remedy}`;
}

/** Says what a forced cancel left unfinished, and how to get past a handler that never answers. */
function afterForce({ history }: Run): string {
  const left = history.events.filter(({ error }) => error?.name === 'CANCELLED');
  const ids = [
    ...new Set(left.flatMap(({ logicalId, resourceType }) => (resourceType !== NESTED_STACK && logicalId) || [])),
  ];
  if (ids.length === 0) return '';
  return (
    `The run stopped waiting for ${listed(ids)}, where the work may still go on. The state keeps what has an id. ` +
    'If a delete never ends, deploy or destroy with --retain and its address to leave it in AWS. '
  );
}

function problemOf(run: Run): Failure | undefined {
  const { spec, schedule } = run;
  const { failure, rollback, counts } = run.result;
  const cause = failure ? `${sentence(failure.message)} ` : '';
  if (schedule.forcedAt !== undefined && failure?.code !== 'STATE_CONFLICT') {
    const cancelled = failure?.code === 'CANCELLED' ? '' : `Then the ${spec.command} was cancelled. `;
    return { code: 'CANCELLED', message: `${cause}${cancelled}${afterForce(run)}${nextStep(run)}`.trim() };
  }
  if (rollback && rollback.failed.length + rollback.skipped.length > 0) {
    const left = listed([...rollback.failed, ...rollback.skipped]);
    const remedy =
      `Run \`cdkplane rollback ${nameInCommands(spec)}\` again, ` +
      'with --skip for what should stay as it is, or deploy over it.';
    return { code: 'ROLLBACK_INCOMPLETE', message: `${cause}The rollback could not undo ${sentence(left)} ${remedy}` };
  }
  if (failure) return { code: failure.code, message: `${cause}${nextStep(run)}`.trim() };
  if (counts.skipped === 0) return undefined;
  const skips = run.history.events
    .filter(({ eventType }) => eventType === 'RESOURCE_SKIPPED')
    .map(({ logicalId, reason }) => `${logicalId}: ${reason}`);
  const remedy =
    'They stay in the state, and the next run tries again. ' +
    'Pass allowUnaddressed to accept this, or retain to leave them in AWS.';
  return {
    code: 'RESOURCES_SKIPPED',
    message: `Some resources were not deleted. ${sentence(listed(skips))} ${remedy}`,
  };
}

export function resultOf(run: Run): RunResult {
  return problemOf(run) ? 'FAILED' : 'SUCCEEDED';
}

/** Why the execution fails. `allowUnaddressed` changes this alone: the run is still recorded as failed. */
export function failureOf(run: Run): Failure | undefined {
  const { runId, options } = run.spec;
  const events = `Run ${runId}: \`cdkplane events ${nameInCommands(run.spec)} --run ${runId}\`.`;
  if (run.result.interrupted) {
    return {
      code: 'RUN_INTERRUPTED',
      message: `The run was stopped, and has been recovered. Start a new execution. ${events}`,
    };
  }
  const problem = problemOf(run);
  if (!problem || (problem.code === 'RESOURCES_SKIPPED' && options.allowUnaddressed)) return undefined;
  return { code: problem.code, message: `${problem.message} ${events}` };
}

/** What a deploy changed, if that was no resource. */
export function changedOnly({ result, history }: Run): StackPart[] | undefined {
  return history.events.some(({ logicalId }) => logicalId !== undefined) ? undefined : result.changedParts;
}

function endingOf({ spec, result, journal }: Run, { code }: Failure): Ending | undefined {
  if (code === 'CANCELLED') return 'cancelled';
  if (code === 'ROLLBACK_INCOMPLETE') return 'rollback-incomplete';
  if (spec.command !== 'deploy') return undefined;
  if (journal.file?.segments.some(({ runId }) => runId === spec.runId)) return 'not-rolled-back';
  return result.rollback && 'rolled-back';
}

export function finishEvent(run: Run): Omit<RunEvent, 'timestamp'> {
  const { spec, result, journal } = run;
  const problem = problemOf(run);
  return {
    eventType: 'RUN_FINISHED',
    stackName: spec.stackName,
    result: resultOf(run),
    durationMs: run.now - spec.startedAt,
    counts: countsOf(run),
    ending: problem && endingOf(run, problem),
    // After a conflict, the journal may be another run's.
    needsRollback: (problem && journal.file && problem.code !== 'STATE_CONFLICT') || undefined,
    changedOnly: changedOnly(run),
    error:
      result.failure?.error ??
      (problem?.code === 'ROLLBACK_INCOMPLETE' ? { name: problem.code, message: problem.message } : undefined),
  };
}
