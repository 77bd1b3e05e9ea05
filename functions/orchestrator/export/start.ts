import { CdkplaneError } from '../../core/errors';
import { parseInput } from '../../core/input';
import { newTimedId } from '../../core/timed-id';
import type { ExportOutput } from '../../protocol/export';
import { inEnvironment } from '../../store/backend';
import { locate } from '../../store/environments/locate';
import { readNotedState } from '../../store/export/progress';
import { assertRootStackName } from '../execution/stack-names';
import type { PlanningContext } from '../planning/prepare-run';
import { StackTree } from '../planning/stack-tree';
import { outputFor, withoutState } from './phases/close';
import { type ExportCursor, type ExportInput, exportInput } from './phases/cursor';
import { assessExport } from './plan';

/** It takes no lock and writes nothing. */
async function dryRun(context: PlanningContext, input: ExportInput): Promise<ExportOutput> {
  const { stackName, recreate } = input;
  const state = await readNotedState(context.backend, stackName);
  if (!state) return withoutState(context, input);
  const stopped = state.document.exporting;
  if (stopped) {
    const next = stopped.isHandedOver ? 'finishes it' : 'undoes it and starts afresh';
    return { ...outputFor(input, false), warnings: [`An earlier export is not finished. The next export ${next}.`] };
  }
  const request = { tree: new StackTree(context.backend, stackName), exportId: 'dry-run', recreate };
  const { resources, obstacles, warnings } = await assessExport(context, request);
  return { ...outputFor(input, false), resources, refusals: obstacles, warnings };
}

/** Checks the input. A dry run ends here, and any other gets the cursor of its first task. */
export async function start(home: PlanningContext, raw: unknown): Promise<ExportCursor | { output: ExportOutput }> {
  const given = parseInput(exportInput, raw);
  if (given.abort && given.dryRun) throw new CdkplaneError('INVALID_INPUT', '"abort" has no dry run. Leave one out.');
  const { stackName, environment } = locate(inEnvironment(home, given.environment).backend, given.stackName);
  assertRootStackName(stackName);
  const context = inEnvironment(home, environment);
  const { dryRun: isDryRun, ...input } = { ...given, stackName, environment };
  if (isDryRun) return { output: await dryRun(context, { ...input, dryRun: true }) };
  const startedAt = Date.now();
  const job = { ...input, runId: newTimedId(startedAt), startedAt, executionArn: home.executionArn };
  return { job, phase: 'lock', step: 0, looks: 0 };
}
