import { CdkplaneError } from '../../../core/errors';
import type { JsonObject } from '../../../core/json';
import { type ExportProgress, type NotedState, noteProgress, readNotedState } from '../../../store/export/progress';
import type { OpenRun } from '../../../store/open-run';
import type { PlanningContext } from '../../planning/prepare-run';
import { type ExportPlan, exportPlanFormat, exportPlanKey } from '../plan/model';
import type { ExportCursor } from './cursor';

const LONGEST_WAIT_SECONDS = 30;
const LOOKS_PER_EXTRA_SECOND = 3;

/** What one task of an export works with. It is connected to the stack's environment. */
export interface ExportTask extends PlanningContext {
  cursor: ExportCursor;
}

/** A later run has taken the stack, because this execution was stopped. The task must write nothing more. */
export class Superseded extends CdkplaneError {
  constructor(runId: string) {
    super('RUN_SUPERSEDED', `The export ${runId} was stopped, and another run has taken its stack. Start a new one.`);
  }
}

export function markerOf({ backend, cursor }: ExportTask): OpenRun {
  const { stackName, environment, runId, startedAt, executionArn } = cursor.job;
  const identity = { runId, stackName, region: backend.region, environment, startedAt };
  return { openRunVersion: 1, ...identity, command: 'export', executionArn, driverArn: executionArn };
}

/** The cursor at the start of a phase or of a step. */
export function goTo({ job, problem, warning }: ExportCursor, phase: ExportCursor['phase'], step = 0): ExportCursor {
  return { job, problem, warning, phase, step, looks: 0 };
}

/** The same step again, after a pause that grows, so that hours of waiting fit into the execution's history. */
export function lookAgain(cursor: ExportCursor): ExportCursor {
  const waitSeconds = Math.min(LONGEST_WAIT_SECONDS, Math.ceil(cursor.looks / LOOKS_PER_EXTRA_SECOND));
  return { ...cursor, looks: cursor.looks + 1, waitSeconds: waitSeconds || undefined };
}

export interface Progress {
  state: NotedState;
  progress: ExportProgress;
}

/** The note in the state, if this run has it. */
export async function readProgress({ backend, cursor: { job } }: ExportTask): Promise<Progress | undefined> {
  const state = await readNotedState(backend, job.stackName);
  const progress = state?.document.exporting;
  if (progress && progress.runId !== job.runId) throw new Superseded(job.runId);
  return state && progress && { state, progress };
}

export async function requireProgress(task: ExportTask): Promise<Progress> {
  const found = await readProgress(task);
  if (found) return found;
  throw new CdkplaneError('STATE_CONFLICT', `Something else has changed the state of ${task.cursor.job.stackName}.`);
}

/** The write is conditional, which fences off a task of a stopped export. */
export async function writeProgress(
  { backend, cursor: { job } }: ExportTask,
  state: NotedState,
  progress: ExportProgress | undefined,
  fields?: JsonObject,
): Promise<NotedState> {
  const written = await noteProgress(backend, job.stackName, state, progress, fields);
  if (written) return written;
  // The task is tried again, and then sees who wrote the state.
  throw new Error(`The state of ${job.stackName} changed while the export was writing it.`);
}

/** The work bucket keeps a plan only for some weeks. */
export function readPlan({ backend }: ExportTask, { exportId }: ExportProgress): Promise<ExportPlan | undefined> {
  return backend.work.read(exportPlanFormat, exportPlanKey(exportId));
}
