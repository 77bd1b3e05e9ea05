import { collect } from '../../core/collect';
import { messageOf } from '../../core/errors';
import { log } from '../../core/log';
import { readRunFile } from '../../events/run-files';
import { type Leftovers, leftoversSchema } from '../../protocol/cursor';
import { defineMessage } from '../../protocol/message';
import type { Backend } from '../../store/backend';
import { isOpen } from '../../store/open-run';
import { workKeys } from '../../store/work-keys';

/** By then no task can still be repeating a run's close, which reads the run's files. */
const OVERDUE_MS = 3_600_000;

const leftoversFormat = defineMessage(leftoversSchema);

/** This is saved before the marker goes, so that `cleanUpMissed` finds a run whose own clean-up never ran. */
export async function noteLeftovers({ work }: Backend, leftovers: Leftovers): Promise<void> {
  await work.put(workKeys.leftovers(leftovers.runId), leftoversFormat.format(leftovers));
}

/** `undefined` once the run has been cleaned up. */
export function readLeftovers({ work }: Backend, runId: string): Promise<Leftovers | undefined> {
  return work.read(leftoversFormat, workKeys.leftovers(runId));
}

async function purgeParts({ environments }: Backend, leftovers: Leftovers): Promise<void> {
  const { runId, stackName, eventCount } = leftovers;
  if (eventCount === undefined) return;
  try {
    const { state, region } = environments.connect(leftovers.environment).backend;
    const root = { stackName, region };
    // Until the run file has every event, some exist only in the files that their tasks wrote.
    if (((await readRunFile(state, root, runId))?.length ?? 0) < eventCount) return;
    const [failure] = await state.purge(state.keys.runParts(root, runId));
    if (failure) throw new Error(`${failure.key}: ${failure.message}`);
  } catch (error) {
    log.warn("A closed run's event parts could not be deleted.", { runId, stackName, problem: messageOf(error) });
  }
}

/**
 * Deletes what a closed run has no more use for. Every key has the run's id and nothing waits for this, so it is safe
 * if it runs twice, during the stack's next run, or never.
 */
export async function cleanUp(backend: Backend, leftovers: Leftovers): Promise<void> {
  const { runId, fences } = leftovers;
  const [files] = await Promise.all([
    collect(backend.work.list(workKeys.runFolder(runId))),
    purgeParts(backend, leftovers),
  ]);
  const kept = fences.map((round) => workKeys.round(runId, round));
  // Rounds are deleted before task results. A round without its results would look as if its tasks had been lost.
  const unwanted = files.filter(({ key }) => !kept.includes(key)).reverse();
  await backend.work.deleteMany([...unwanted, { key: workKeys.leftovers(runId) }]);
}

/**
 * Cleans up after the closed runs of an execution that has ended, and after any whose clean-up is long overdue. One
 * that fails is left for the next time, because stopped runs are waiting to be recovered.
 */
export async function cleanUpMissed(backend: Backend, endedExecutionArn: string | undefined): Promise<void> {
  const { work, environments } = backend;
  for await (const { key, lastModified } of work.list(workKeys.allLeftovers)) {
    try {
      const leftovers = await work.read(leftoversFormat, key);
      if (!leftovers) continue;
      const { runId, stackName, executionArn } = leftovers;
      const { state, region } = environments.connect(leftovers.environment).backend;
      const isMissed = executionArn === endedExecutionArn || Date.now() - Number(lastModified) > OVERDUE_MS;
      // A run that still has its marker is recovered, which needs its rounds.
      if (isMissed && !(await isOpen(state, { stackName, region }, runId))) await cleanUp(backend, leftovers);
    } catch (error) {
      log.warn("A closed run's files could not be deleted.", { key, problem: messageOf(error) });
    }
  }
}
