import { type Failure, knownCode, messageOf } from '../core/errors';
import { same } from '../core/json';
import { log } from '../core/log';
import { within } from '../core/promises';
import { type Counts, originOf } from '../protocol/event';
import type { Plan } from '../protocol/plan';
import { hideEncrypted } from '../secrets/tokens';
import type { StackDrift } from '../store/drift/result';
import type { OpenRun } from '../store/open-run';
import { type BusEvent, EVENT_SOURCE, type RunFinished, type RunStatus } from './bus-event';
import { finishOf, type StoredEvent } from './stored';

/** How long a task waits for EventBridge. */
const TIMEOUT_MS = 2_000;
// With these limits, an event stays under 128 KB even if JSON escapes every character. PutEvents takes at least 256 KB.
const LONGEST_TEXT = 2_048;
const MOST_STACKS = 100;
const DRIFT = { resources: 25, paths: 5, pathLength: 100 };

const NO_COUNTS: Counts = { created: 0, updated: 0, deleted: 0 };

/** An execution's ARN ends in `:PREFIX-MACHINE:NAME`, and a machine's own name has no hyphen. */
const prefixOf = (executionArn: string): string => /:execution:([^:]+)-[^-:]+:/.exec(executionArn)?.[1] ?? '';

/** The way through UTF-8 replaces half of a surrogate pair, which strict JSON parsers refuse. */
function fitted(text: string): string {
  const hidden = hideEncrypted(text);
  return Buffer.from(hidden.length > LONGEST_TEXT ? `${hidden.slice(0, LONGEST_TEXT - 1)}…` : hidden).toString();
}

/** It never throws. A call that is too slow is aborted, because Lambda would freeze it and send it in a later task. */
async function send(region: string, { type, detail }: BusEvent): Promise<void> {
  const controller = new AbortController();
  try {
    // Only the task that ends a run needs the client, so no cold start loads it.
    const { putEvent } = await import('./put-events');
    const Detail = JSON.stringify(detail, (_key, value: unknown) =>
      typeof value === 'string' ? fitted(value) : value,
    );
    const entry = { Source: EVENT_SOURCE, DetailType: type, Resources: [detail.executionArn], Detail };
    const sending = putEvent(region, entry, controller.signal).then(() => true);
    if (!(await within(TIMEOUT_MS, sending))) throw new Error('EventBridge did not answer in time.');
  } catch (error) {
    log.warn('An event could not be sent to EventBridge.', { type, problem: messageOf(error) });
  } finally {
    controller.abort();
  }
}

/** A run that has ended, with as much of its history as there is. */
interface EndedRun
  extends Pick<OpenRun, 'stackName' | 'environment' | 'runId' | 'command' | 'startedAt' | 'executionArn'> {
  /** The control plane's own, where its bus is. */
  region: string;
  events: readonly StoredEvent[];
  /** Why its execution fails. Without this, the history's own error is used. */
  failure?: Failure;
  counts?: Counts;
  /** A run that changes no resource may still change the state, such as an output. */
  changedState?: boolean;
}

function statusOf(finish: StoredEvent | undefined, error: Failure | undefined, hasChanged: boolean): RunStatus {
  if (!finish) return 'INTERRUPTED';
  if (error?.code === 'CANCELLED') return 'CANCELLED';
  // Only a run that got past planning has counts in its history.
  if (!finish.counts) return 'REFUSED';
  if (error || finish.result !== 'SUCCEEDED') return 'FAILED';
  return hasChanged ? 'SUCCEEDED' : 'UNCHANGED';
}

function failureIn(finish: StoredEvent | undefined): Failure | undefined {
  if (!finish) return { code: 'RUN_INTERRUPTED', message: 'The run was stopped, and has been recovered.' };
  const code = knownCode(finish.error?.name);
  return code && { code, message: finish.error?.message ?? '' };
}

const RESULTS: Record<RunStatus, RunFinished['result']> = {
  SUCCEEDED: 'SUCCEEDED',
  UNCHANGED: 'SUCCEEDED',
  FAILED: 'FAILED',
  CANCELLED: 'FAILED',
  REFUSED: 'FAILED',
  INTERRUPTED: 'UNKNOWN',
};

/**
 * Call this once the state is saved, and let it end before the marker is removed. A task that stops in between leaves
 * the run to be closed again, which sends the event again.
 */
export function sendRunFinished(run: EndedRun): Promise<void> {
  const { stackName, region, runId, command, events, counts = NO_COUNTS, changedState = false } = run;
  const [start, finish] = [events[0], finishOf(events)];
  // A recovery closes a run in an execution of its own.
  const executionArn = start?.executionArn ?? run.executionArn;
  const error = run.failure ?? failureIn(finish);
  const status = statusOf(finish, error, changedState || !same(counts, NO_COUNTS));
  return send(region, {
    type: 'Run Finished',
    detail: {
      version: 1,
      prefix: prefixOf(run.executionArn),
      executionArn,
      stackName,
      environment: run.environment,
      runId,
      command,
      result: RESULTS[status],
      status,
      startedAt: new Date(run.startedAt).toISOString(),
      finishedAt: finish?.timestamp ?? new Date().toISOString(),
      counts,
      error,
      ...originOf(start ?? {}),
    },
  });
}

/** Call this once the plan is stored. */
export function sendApprovalRequired(region: string, executionArn: string, plan: Plan): Promise<void> {
  const { planId, command, expiresAt, stacks } = plan;
  return send(region, {
    type: 'Approval Required',
    detail: {
      version: 1,
      prefix: prefixOf(executionArn),
      executionArn,
      planId,
      command,
      expiresAt,
      stackCount: stacks.length,
      stacks: stacks.slice(0, MOST_STACKS).map((stack) => ({
        stackName: stack.stackName,
        environment: stack.environment,
        changes: stack.changes.length,
        broadensPermissions: stack.broadensPermissions,
        losesData: stack.losesData.length > 0,
        resetsParameters: Boolean(stack.parameterResets?.length),
      })),
      ...originOf(plan),
    },
  });
}

/** Call this once the result is stored. */
export function sendDriftChecked(region: string, executionArn: string, drift: StackDrift): Promise<void> {
  const { stackName, environment, status, checkedAt, inSync, drifted, unchecked } = drift;
  return send(region, {
    type: 'Drift Checked',
    detail: {
      version: 1,
      prefix: prefixOf(executionArn),
      executionArn,
      stackName,
      environment,
      status,
      checkedAt,
      counts: { inSync, drifted: drifted.length, unchecked: unchecked.length },
      drifted: drifted.slice(0, DRIFT.resources).map((resource) => ({
        logicalId: resource.logicalId,
        stackName: resource.stackName,
        resourceType: resource.resourceType,
        status: resource.status,
        paths: resource.differences.slice(0, DRIFT.paths).map(({ path }) => path.slice(0, DRIFT.pathLength)),
      })),
      reason: status === 'NOT_CHECKED' ? unchecked[0]?.reason : undefined,
    },
  });
}
