import { pick } from 'es-toolkit/object';
import pLimit from 'p-limit';
import type { StackLocation } from '../../core/environment';
import type { Failure } from '../../core/errors';
import { newTimedId } from '../../core/timed-id';
import { sendRunFinished } from '../../events/bus';
import { hashedIdsIn } from '../../events/paths';
import { extendRunFile } from '../../events/record';
import { recordInIndex } from '../../events/run-index';
import { summarize } from '../../events/stored';
import type { RunEvent, RunOrigin } from '../../protocol/event';
import type { Command } from '../../protocol/input';
import type { Backend } from '../../store/backend';
import type { OpenRun } from '../../store/open-run';
import { writtenIn } from '../planning/check-options';
import type { StackRequest } from '../planning/request';
import { timedWaits, type Waiting } from './job-waits';
import { neverFailing, type RunStart, startedEvent } from './run-events';

const STACKS_AT_ONCE = 10;
const MOST_CONSTRUCTS = 100;

interface Refusal {
  failure: Failure;
  origin: RunOrigin;
  waits?: readonly Waiting[];
  /** All the stacks that were refused together. */
  requests: readonly Pick<StackRequest, 'stackName' | 'deploy'>[];
}

function constructsIn({ failure, requests }: Refusal): RunEvent['constructs'] {
  const named = new Set(hashedIdsIn(failure.message).flatMap((id) => id.split('/')));
  const constructs = requests
    .flatMap(({ stackName, deploy }) => (deploy ? writtenIn(stackName, deploy.template, deploy.nestedTemplates) : []))
    .filter(({ logicalId, constructPath }) => named.has(logicalId) && constructPath)
    .map((one) => pick(one, ['stackName', 'logicalId', 'constructPath']));
  // Half a list could make an ambiguous id look certain.
  return constructs.length > 0 && constructs.length <= MOST_CONSTRUCTS ? constructs : undefined;
}

function eventsOf(start: RunStart, refusal: Refusal): RunEvent[] {
  const { failure, origin, waits } = refusal;
  const now = Date.now();
  const finish: RunEvent = {
    timestamp: new Date(now).toISOString(),
    eventType: 'RUN_FINISHED',
    stackName: start.stackName,
    result: 'FAILED',
    durationMs: now - start.startedAt,
    ending: failure.code === 'CANCELLED' ? 'cancelled' : 'refused',
    error: { name: failure.code, message: failure.message },
    constructs: constructsIn(refusal),
  };
  return [{ ...startedEvent(start, origin), waits: waits && timedWaits(waits, now) }, finish];
}

/** Only a deploy makes a stack. For anything else, a name without a state is taken for a slip, and gets no history. */
async function save(backend: Backend, start: RunStart, events: RunEvent[], mayBeNew: boolean): Promise<void> {
  const { state } = backend;
  if (!(mayBeNew && start.command === 'deploy') && !(await state.head(state.keys.state(start)))) return;
  await extendRunFile(state, start, start.runId, events);
  await recordInIndex(state, start, summarize(start.runId, events));
}

/** Says in the history and on the bus why a run did not start. The run must still have its marker. */
export async function recordRefusal(backend: Backend, open: OpenRun, refusal: Refusal): Promise<void> {
  const events = eventsOf(open, refusal);
  await Promise.all([
    neverFailing(save(backend, open, events, refusal.failure.code !== 'CANCELLED')),
    sendRunFinished({ ...open, region: backend.homeRegion, events }),
  ]);
}

export interface RefusedStack extends StackLocation, Pick<StackRequest, 'deploy'> {
  command: Command;
  options: RunOrigin;
  /** No template was found for the name. */
  isUnconfirmed?: boolean;
}

/**
 * Adds a refused run to the history of stacks that the execution never took. That needs no lock: the run's file is new,
 * and the index is written conditionally.
 */
export async function recordRefusals(
  { environments }: Backend,
  stacks: readonly RefusedStack[],
  { executionArn, ...refusal }: Omit<Refusal, 'origin' | 'requests'> & { executionArn: string },
): Promise<void> {
  const record = async ({ stackName, environment, command, options, isUnconfirmed }: RefusedStack): Promise<void> => {
    const { backend } = environments.connect(environment);
    const startedAt = Date.now();
    const start = { runId: newTimedId(startedAt), stackName, region: backend.region, command, startedAt, executionArn };
    await save(backend, start, eventsOf(start, { ...refusal, origin: options, requests: stacks }), !isUnconfirmed);
  };
  const limit = pLimit(STACKS_AT_ONCE);
  await Promise.all(stacks.map((stack) => neverFailing(limit(record, stack))));
}
