import { messageOf } from '../../../core/errors';
import { log } from '../../../core/log';
import { sendRunFinished } from '../../../events/bus';
import { extendRunFile } from '../../../events/record';
import { readRunFile } from '../../../events/run-files';
import { recordInIndex } from '../../../events/run-index';
import { finishOf, type StoredEvent, summarize } from '../../../events/stored';
import type { RunEvent } from '../../../protocol/event';
import type { ExportedResource } from '../../../protocol/export';
import { startedEvent } from '../../history/run-events';
import { type ExportTask, markerOf } from './export-run';

const NO_COUNTS = { created: 0, updated: 0, deleted: 0 };

/** As in any run, a failure to record events fails nothing. */
const warn = (error: unknown): void =>
  log.warn("The export's events could not be saved", { problem: messageOf(error) });

export async function recordStart(task: ExportTask): Promise<void> {
  const open = markerOf(task);
  await extendRunFile(task.backend.state, open, open.runId, [startedEvent(open, task.cursor.job)]).catch(warn);
}

function eventsOf(task: ExportTask, exported: readonly ExportedResource[]): RunEvent[] {
  const { job, problem } = task.cursor;
  const timestamp = new Date().toISOString();
  const forgotten = exported.map(({ stackName, logicalId, resourceType, constructPath, action, note }): RunEvent => {
    const reason = action === 'IMPORT' ? 'CloudFormation imported it.' : `CloudFormation created it again. ${note}`;
    return {
      timestamp,
      eventType: 'RESOURCE_SUCCEEDED',
      stackName,
      logicalId,
      resourceType,
      constructPath,
      operation: 'FORGET',
      reason,
    };
  });
  const finish: RunEvent = {
    timestamp,
    eventType: 'RUN_FINISHED',
    stackName: job.stackName,
    result: problem ? 'FAILED' : 'SUCCEEDED',
    counts: NO_COUNTS,
    durationMs: Date.now() - job.startedAt,
    error: problem && { name: problem.code, message: problem.message },
  };
  return [startedEvent(markerOf(task), job), ...forgotten, finish];
}

/** Ends the run in the stack's history and on the bus. A task that is repeated keeps the first ending. */
export async function recordEnd(task: ExportTask, exported: readonly ExportedResource[] | undefined): Promise<void> {
  const { state, homeRegion } = task.backend;
  const open = markerOf(task);
  const fresh = eventsOf(task, exported ?? []);
  const save = async (): Promise<void> => {
    const stored: StoredEvent[] = (await readRunFile(state, open, open.runId)) ?? [];
    if (!finishOf(stored)) await extendRunFile(state, open, open.runId, fresh);
    await recordInIndex(state, open, summarize(open.runId, finishOf(stored) ? stored : fresh));
  };
  await save().catch(warn);
  await sendRunFinished({ ...open, region: homeRegion, events: fresh, changedState: exported !== undefined });
}
