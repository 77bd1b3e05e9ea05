import { same } from '../core/json';
import { log } from '../core/log';
import { within } from '../core/promises';
import { timeOfId } from '../core/timed-id';
import { partName } from '../events/parts';
import { endedEvents, startedEvent } from '../events/resource-events';
import type { ProvisionTask } from '../protocol/cursor';
import { type Report, THROTTLE_RETRY } from '../protocol/cursor';
import { formatEvents, type RunEvent } from '../protocol/event';
import type { RunSettings } from '../protocol/settings';
import { formatResultFor, lostAfter, type TaskRequest, type TaskResult, taskRequestFormat } from '../protocol/task';
import type { TaskSetting } from '../providers/runtime/task';
import { type Backend, type Connection, inEnvironment } from '../store/backend';
import { workKeys } from '../store/work-keys';
import { perform } from './perform';

const PART_TIMEOUT_MS = 2_000;

/** Writing events never fails a run or delays it for long, because the task's result has the same events. */
async function writePart(backend: Backend, key: string, events: readonly RunEvent[]): Promise<boolean> {
  const etag = await within(PART_TIMEOUT_MS, backend.state.put(key, formatEvents(events))).catch(() => undefined);
  return etag !== undefined;
}

function settingFor(
  connection: Connection,
  request: TaskRequest,
  save: (result: TaskResult) => Promise<void>,
): TaskSetting {
  const { operation, stackName, stackId, logicalId, operationId, notAfter, propagatingUntil } = request;
  return {
    ...connection,
    stackName,
    stackId,
    logicalId,
    operationId,
    resourceType: operation.resourceType,
    deleting: operation.verb === 'delete',
    stopping: request.stopping,
    early: request.early,
    isRollback: operation.verb === 'update' && operation.isRollback,
    ownedByOthers: operation.ownedByOthers,
    ours: operation.ours,
    restore: operation.restore,
    ...(operation.verb === 'create' && {
      generatedName: operation.generatedName,
      freshName: operation.freshName,
      vacatedName: operation.vacatedName,
    }),
    notAfter,
    abortAt: (notAfter + lostAfter(request)) / 2,
    propagatingUntil,
    recent: request.recent,
    save: (callbackContext) => save({ status: 'checkpoint', callbackContext }),
  };
}

/** One task for one resource. It reads its own request, and never the run's spec or the state. */
export async function provision(
  home: Connection,
  settings: RunSettings,
  { pointer, redrives }: ProvisionTask,
): Promise<Report> {
  const { runId, round, index } = pointer;
  // A redrive repeats a task whose first invocation may have run, or may be running still.
  if (redrives !== pointer.redrives) return { lost: 'Redriven' };
  const invokedAt = Date.now();
  const request = await home.backend.work.read(taskRequestFormat, workKeys.round(runId, round), pointer);
  if (!request) return { lost: 'RunClosed' };
  if (Date.now() > request.notAfter) return { lost: 'Expired' };
  const { stackName, logicalId, operation, rootStackName } = request;
  const connection = inEnvironment(home, request.environment);
  const { backend } = connection;
  backend.environments.forgetSessionBefore(backend.account, timeOfId(runId));
  const { resourceType, verb } = operation;
  log.appendKeys({ runId, environment: backend.environment, stackName, logicalId, resourceType, verb });

  const save = async (result: TaskResult): Promise<void> => {
    await backend.work.put(workKeys.result(runId, round, index), formatResultFor(request, result));
  };
  const started = request.announce ? [startedEvent(request, invokedAt)] : [];
  if (request.announce) request.startedAt = invokedAt;
  const deferred: (() => Promise<void>)[] = [];
  const setting: TaskSetting = { ...settingFor(connection, request, save), defer: (action) => deferred.push(action) };
  const { ending, callbackContext } = await perform(request, setting, settings.encryptionKeyArn);
  const at = Date.now();
  log.info('The task ended', {
    status: ending.status,
    awsErrorCode: ending.status === 'failed' ? ending.error.awsErrorCode : undefined,
  });

  const late = invokedAt - request.sentAt >= THROTTLE_RETRY.intervalSeconds * 1_000 || undefined;
  const part = partName(round, index);
  const events = [...started, ...endedEvents(request, ending, callbackContext, at)].map((event) => ({
    ...event,
    part,
  }));
  const onlyPolled =
    ending.status === 'pending' &&
    ending.retryInMs === undefined &&
    events.length === 0 &&
    same(callbackContext, request.callbackContext);
  if (onlyPolled) return { unchanged: true, late };

  // After `lostAfter` the run may have finished, and a file written then would never be removed.
  const partKey = backend.state.keys.runParts({ stackName: rootStackName, region: backend.region }, runId) + part;
  const wantsPart = events.length > 0 && at < lostAfter(request);
  const [recorded] = await Promise.all([
    wantsPart ? writePart(backend, partKey, events) : true,
    save({ ...ending, at, events, callbackContext }),
  ]);
  // A result that is saved after `lostAfter` may never be read, so it does not count as saved.
  if (Date.now() < lostAfter(request)) for (const action of deferred) await action();
  return { late, unrecorded: !recorded || undefined };
}
