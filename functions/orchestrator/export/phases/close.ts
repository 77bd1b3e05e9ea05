import { qualifiedName, type StackLocation } from '../../../core/environment';
import { CdkplaneError, type Failure } from '../../../core/errors';
import { readIndex } from '../../../events/run-index';
import type { ExportOutput } from '../../../protocol/export';
import type { Connection } from '../../../store/backend';
import { howToGoOn, readNotedState } from '../../../store/export/progress';
import { updateExportsIndex } from '../../../store/exports-index';
import { describeStack } from '../cloudformation/reads';
import { type ExportTask, type Progress, readPlan, Superseded, writeProgress } from './export-run';
import { recordEnd } from './history';
import { ownMarker, unlock } from './lock';

export type Ending = { output: ExportOutput } | { failure: Failure };

export const outputFor = ({ stackName, environment }: StackLocation, exported: boolean): ExportOutput => ({
  stackName,
  environment,
  exported,
  resources: [],
  refusals: [],
  warnings: [],
});

/** The answer for a stack that has no state. An export that is run again after its end succeeds again. */
export async function withoutState({ backend, target }: Connection, location: StackLocation): Promise<ExportOutput> {
  const { stackName } = location;
  const runs = await readIndex(backend.state, { stackName, region: backend.region });
  const wasExported = runs.find(({ result }) => result === 'SUCCEEDED')?.command === 'export';
  const stack = wasExported ? await describeStack(target, stackName) : undefined;
  if (stack) return { ...outputFor(location, true), stackId: stack.StackId };
  throw new CdkplaneError(
    'STACK_NOT_FOUND',
    `There is no stack ${qualifiedName(location)} in ${backend.region}. \`cdkplane state list\` shows those there are.`,
  );
}

/** The root's state is emptied first and deleted last, so that it holds the note for as long as any state is left. */
async function forget(task: ExportTask, { state, progress }: Progress): Promise<ExportOutput> {
  const { backend, cursor } = task;
  const { job, warning } = cursor;
  const { region } = backend;
  const { resources = [], warnings = [] } = (await readPlan(task, progress)) ?? {};
  const emptied = await writeProgress(task, state, progress, { resources: {}, outputs: {}, exportNames: [] });
  const stackNames = progress.stacks.map(({ stackName }) => stackName);
  const nested = stackNames.filter((stackName) => stackName !== job.stackName);
  await Promise.all([
    ...nested.map((stackName) => backend.state.delete(backend.state.keys.state({ stackName, region }))),
    updateExportsIndex(backend.state, region, new Map(stackNames.map((stackName) => [stackName, {}]))),
    backend.state.delete(backend.state.keys.drift({ stackName: job.stackName, region })),
    recordEnd(task, resources),
  ]);
  await backend.state.deleteIf(backend.state.keys.state({ stackName: job.stackName, region }), emptied.etag);
  const stackId = progress.stacks.find(({ stackName }) => stackName === job.stackName)?.id;
  return { ...outputFor(job, true), stackId, resources, warnings: warning ? [warning, ...warnings] : warnings };
}

async function conclude(task: ExportTask): Promise<Ending> {
  const { job, problem } = task.cursor;
  const state = await readNotedState(task.backend, job.stackName);
  const progress = state?.document.exporting;
  if (!state) return problem ? { failure: problem } : { output: await withoutState(task, job) };
  if (progress?.isHandedOver && progress.runId === job.runId && !problem) {
    return { output: await forget(task, { state, progress }) };
  }
  await recordEnd(task, undefined);
  if (!problem) return { output: outputFor(job, false) };
  const rest = progress
    ? `\nThe export is not finished, so other runs of the stack are refused. ${howToGoOn(qualifiedName(job), progress)}`
    : '';
  return { failure: { ...problem, message: problem.message + rest } };
}

/** Removes our state if CloudFormation has the stack, ends the history and releases the stack. */
export async function close(task: ExportTask): Promise<Ending> {
  const { job, problem } = task.cursor;
  const marker = await ownMarker(task);
  if (!marker && problem) return { failure: problem };
  const state = marker ? undefined : await readNotedState(task.backend, job.stackName);
  if (state && !job.abort) return { failure: new Superseded(job.runId).toFailure() };
  // Otherwise an earlier try of this task has done everything, and has removed the marker.
  if (!marker) return { output: state ? outputFor(job, false) : await withoutState(task, job) };
  const ending = await conclude(task).catch((error: unknown): Ending => {
    if (error instanceof CdkplaneError) return { failure: error.toFailure() };
    throw error;
  });
  await unlock(task, marker);
  return 'output' in ending ? { output: { ...ending.output, runId: job.runId } } : ending;
}
