import { setTimeout as delay } from 'node:timers/promises';
import { environmentUri } from '../../core/environment';
import {
  type ActiveStep,
  addressableIn,
  endHold,
  isActive,
  newIdsIn,
  noteHolds,
  propagationFor,
  queuedNow,
  type Run,
  recentlyCreated,
  selectRound,
  stateOf,
} from '../../engine';
import { ROUND_WIDTH } from '../../protocol/cursor';
import { INITIAL_CALLBACK_CONTEXT } from '../../protocol/operation';
import type { RunSettings } from '../../protocol/settings';
import { lostAfter, type TaskRequest, taskRequestFormat } from '../../protocol/task';
import { stackIdOf } from '../../store/cdkd/stack-id';
import type { RoundTasks } from '../checkpoint/round-file';
import type { Shares } from '../checkpoint/shares';

/** A Wait state takes whole seconds and a round of its own, so a shorter pause is taken in the task. */
const LINGER_MS = 2_000;
/** How often to look for the result of a task that may still be running. */
const RESULT_POLL_MS = 1_000;

function requestFor(run: Run, step: ActiveStep, index: number, { taskMs }: RunSettings): TaskRequest {
  const { spec, schedule, round, now } = run;
  const { stackName, logicalId, active, last } = step;
  const { operation, eventOptions, stateChange, operationId, callbackContext = INITIAL_CALLBACK_CONTEXT } = active;
  active.startedAt ??= now;
  endHold(active, now);
  active.newIds ??= newIdsIn(schedule, operation, now);
  if (stateChange.kind !== 'read') step.startedAt ??= now;
  if (schedule.phase === 'apply' && schedule.halt && 'updatePolicy' in operation) active.toldToStop = true;
  const request: TaskRequest = {
    rootStackName: spec.stackName,
    stackName,
    logicalId,
    environment: environmentUri(spec.environment),
    stackId: stackIdOf(spec.environment, stackName, stateOf(run, stackName)),
    operationId,
    operation,
    callbackContext,
    eventOptions,
    announce: eventOptions !== undefined && !eventOptions.rollback && !eventOptions.continued && !active.announced,
    after: last && { stackName: last.stackName, logicalId: last.logicalId },
    constructPath: addressableIn(run, step).constructPath,
    waits: active.waits,
    maySkip: stateChange.kind === 'delete' && schedule.phase !== 'apply',
    stopping: active.toldToStop,
    early: schedule.halt ? undefined : step.early,
    startedAt: (eventOptions?.continued && step.startedAt) || active.startedAt,
    sentAt: now,
    notAfter: now + taskMs,
    ...propagationFor(schedule, active),
  };
  active.inFlight = { round: round, index, lostAfter: lostAfter(request) };
  return request;
}

/** One task of the round says what is held back, or that the last of it has been sent. */
function reportQueued({ schedule }: Run, requests: readonly TaskRequest[]): void {
  const queued = queuedNow(schedule);
  const reporters = requests.filter(({ announce, eventOptions }) => announce || eventOptions?.rollback);
  const reporter = reporters.find(({ waits }) => waits || queued.length > 0);
  if (reporter) reporter.queued = queued;
}

/** Chooses this round's tasks and marks them as in flight. If there are none, it says when to look again. */
export async function sendTasks(run: Run, settings: RunSettings, shared?: Shares): Promise<RoundTasks> {
  const { schedule, history } = run;
  if (schedule.phase === 'closed') return {};
  const awaitsResults = schedule.steps.some((step) => isActive(step) && step.active.inFlight);
  const sharing = shared?.sharing;
  const select = (): ReturnType<typeof selectRound> => {
    run.now = Date.now();
    const selected = selectRound(schedule, run.now, ROUND_WIDTH, sharing);
    noteHolds(selected, run.now);
    return selected;
  };
  let selection = select();
  const lingerUntil = run.now + LINGER_MS;
  while (selection.chosen.length === 0 && !awaitsResults && selection.wakeAt <= lingerUntil) {
    await delay(Math.max(1, selection.wakeAt - Date.now()));
    selection = select();
  }
  schedule.recentTasks = selection.recentTasks;
  schedule.createdAt = recentlyCreated(schedule, run.now);
  if (selection.chosen.length === 0) {
    return { wakeAt: Math.min(selection.wakeAt, awaitsResults ? run.now + RESULT_POLL_MS : Infinity) };
  }
  history.hasParts = true;
  const requests = selection.chosen.map((step, index) => requestFor(run, step, index, settings));
  reportQueued(run, requests);
  return { task: 'provision', items: requests.map(taskRequestFormat.format) };
}
