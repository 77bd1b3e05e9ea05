import { qualifiedName } from '../../functions/core/environment';
import { clean } from '../../functions/events/render';
import type { StoredEvent } from '../../functions/events/stored';
import { type Outcome, outcomeFormat, type RunOutput } from '../../functions/protocol/output';
import type { Backend } from '../../functions/store/backend';
import { workKeys } from '../../functions/store/work-keys';
import { resourceTitle } from '../display/words';
import { renderOutputs } from '../shared/output';
import type { RunWatcher } from './watcher';

/** A stack whose run goes on, and only waits for AWS. */
export interface StabilizingOutput
  extends Pick<RunOutput, 'stackName' | 'region' | 'environment' | 'runId'>,
    Required<Pick<StoredEvent, 'stabilizing' | 'remaining' | 'outputs' | 'unknownOutputs'>> {
  result: 'STABILIZING';
}

export type StackResult = RunOutput | StabilizingOutput;

/** Only a run that was started with `noWait` has this event. */
export const isSignal = ({ eventType }: StoredEvent): boolean => eventType === 'RUN_STABILIZING';

const isTrouble = ({ eventType }: StoredEvent): boolean => /^ROLLBACK_|_FAILED$/.test(eventType);

function stabilizingOf({ stackName, region, environment, runId, events }: RunWatcher): StabilizingOutput | undefined {
  const signal = events.find(isSignal);
  if (!runId || !signal || events.slice(events.indexOf(signal)).some(isTrouble)) return undefined;
  const { stabilizing = [], remaining = 0, outputs = {}, unknownOutputs = [] } = signal;
  return {
    stackName,
    region,
    environment,
    runId,
    result: 'STABILIZING',
    stabilizing,
    remaining,
    outputs,
    unknownOutputs,
  };
}

/** Gives nothing if it cannot be read. The command then waits longer, or says less. */
export async function outcomeOf({ work }: Backend, { runId }: RunWatcher): Promise<Outcome | undefined> {
  return runId === undefined ? undefined : work.read(outcomeFormat, workKeys.outcome(runId)).catch(() => undefined);
}

export async function succeededOf(backend: Backend, watcher: RunWatcher): Promise<RunOutput | undefined> {
  const outcome = await outcomeOf(backend, watcher);
  return outcome?.failure ? undefined : outcome?.output;
}

/**
 * Returns each stack's result, once some are stabilizing and all the others have succeeded. In any other case the
 * execution's own end is the answer, so a failure is reported as it always is.
 */
export async function resultsSoFar(
  backend: Backend,
  watchers: readonly RunWatcher[],
  { needsAllOutputs }: { needsAllOutputs: boolean },
): Promise<StackResult[] | undefined> {
  const going = watchers.filter((watcher) => !watcher.isFinished).map(stabilizingOf);
  const isEnough = going.every((result) => result && !(needsAllOutputs && result.unknownOutputs.length > 0));
  if (going.length === 0 || !isEnough) return undefined;
  const results = await Promise.all(
    watchers.map(async (one) => (one.isFinished ? succeededOf(backend, one) : stabilizingOf(one))),
  );
  return results.every((result) => result !== undefined) ? results : undefined;
}

export function renderStabilizing(result: StabilizingOutput): string[] {
  const { stabilizing, remaining, outputs, unknownOutputs } = result;
  return [
    `${clean(qualifiedName(result))}: still deploying`,
    ...stabilizing.map((resource) => `  Waiting for ${resourceTitle(resource, result.stackName)}`),
    ...(remaining > 0 ? [`  ${remaining} more ${remaining === 1 ? 'resource follows' : 'resources follow'}`] : []),
    ...renderOutputs(outputs),
    ...unknownOutputs.map((name) => `  ${clean(name)} = (known after deploy)`),
  ];
}
