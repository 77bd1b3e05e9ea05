import { messageOf } from '../../core/errors';
import { same } from '../../core/json';
import { VERSION } from '../../core/version';
import type { Run } from '../../engine';
import { sendRunFinished } from '../../events/bus';
import { readRunFile } from '../../events/run-files';
import { recordInIndex } from '../../events/run-index';
import { summarize } from '../../events/stored';
import { originOf, type RunEvent, type RunOrigin } from '../../protocol/event';
import type { Outcome } from '../../protocol/output';
import type { Backend } from '../../store/backend';
import { type OpenRun, starterOf } from '../../store/open-run';
import { warnOnce } from '../checkpoint/persist';

export type RunStart = Pick<OpenRun, 'runId' | 'stackName' | 'region' | 'command' | 'startedAt' | 'executionArn'>;

/** `origin` is the run's options. */
export function startedEvent(open: RunStart, origin: RunOrigin): RunEvent {
  const { stackName, region, command, startedAt, executionArn } = open;
  return {
    timestamp: new Date(startedAt).toISOString(),
    eventType: 'RUN_STARTED',
    stackName,
    command,
    region,
    cdkdVersion: VERSION,
    executionArn,
    ...originOf(origin),
  };
}

export const neverFailing = (recording: Promise<unknown>): Promise<unknown> =>
  recording.catch((error: unknown) => warnOnce({}, messageOf(error)));

/** For a stopped run that committed no round. It may still have written its first event, or all of its history. */
export async function recordDiscarded(backend: Backend, open: OpenRun): Promise<void> {
  const { state } = backend;
  const reading = readRunFile(state, open, open.runId);
  const events = await reading.catch(() => undefined);
  await Promise.all([
    neverFailing(reading.then((found) => found && recordInIndex(state, open, summarize(open.runId, found)))),
    sendRunFinished({
      ...open,
      region: backend.homeRegion,
      executionArn: starterOf(open) ?? open.executionArn,
      events: events ?? [],
    }),
  ]);
}

/** `executionArn` is the entry execution that closes the run. */
export function sendOutcome(
  backend: Backend,
  run: Run,
  { output, failure }: Outcome,
  executionArn: string,
): Promise<void> {
  const { spec, state, history } = run;
  const { stackName, runId, command, startedAt } = spec;
  return sendRunFinished({
    stackName,
    environment: backend.environment,
    region: backend.homeRegion,
    runId,
    command,
    startedAt,
    executionArn,
    events: history.events,
    failure,
    counts: output.counts,
    changedState: !same(state.changedIn, {}),
  });
}
