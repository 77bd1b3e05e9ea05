import {
  type ActiveOperation,
  type ActiveStep,
  endTask,
  type InFlightTask,
  isActive,
  type Run,
  schedulePoll,
} from '../../engine';
import { endedEvents } from '../../events/resource-events';
import type { Report } from '../../protocol/cursor';
import type { EventError } from '../../protocol/event';
import { INITIAL_CALLBACK_CONTEXT } from '../../protocol/operation';
import type { TaskResult } from '../../protocol/task';
import { subjectOf } from '../history/subjects';

/** What is known of a task that was sent: what it stored, and what it returned to Step Functions. */
export interface TaskStatus {
  result?: TaskResult;
  report?: Report;
}

/** With these the task certainly made no call, so it can be sent again at once. */
const NEVER_RAN = ['Lambda.TooManyRequestsException', 'Expired'];
const MOST_LOSSES = 5;
/** Past its deadline, a create that got no answer still has this long to find what it made. */
const SEARCH_GRACE_MS = 180_000;

function waitMore(run: Run, { active }: ActiveStep, at: number, retryInMs: number | undefined): void {
  if (retryInMs === undefined) {
    schedulePoll(run, active, at);
  } else {
    active.isPolling = false;
    active.dueAt = at + retryInMs;
  }
}

/** For a failure that no task is there to report. */
function giveUp(run: Run, step: ActiveStep, error: EventError): void {
  const ending = { status: 'failed', error } as const;
  run.history.events.push(...endedEvents(subjectOf(run, step), ending, step.active.callbackContext, run.now));
  endTask(run, step, ending, run.now);
}

function applyLoss(
  run: Run,
  step: ActiveStep,
  inFlight: InFlightTask,
  { result, report }: TaskStatus,
  readAt: number,
): void {
  const { active } = step;
  const neverRan = NEVER_RAN.includes(report?.lost ?? '');
  if (!neverRan && readAt <= inFlight.lostAfter) return;
  active.inFlight = undefined;
  active.dueAt = 0;
  if (neverRan) return;
  active.callbackContext = {
    ...(result?.callbackContext ?? active.callbackContext ?? INITIAL_CALLBACK_CONTEXT),
    uncertain: true,
  };
  active.losses = (active.losses ?? 0) + 1;
  if (active.losses < MOST_LOSSES) return;
  const message =
    `Its task crashed ${MOST_LOSSES} times in a row. ` +
    'See the logs of the provision function, and check that it left nothing behind.';
  giveUp(run, step, { name: 'TaskLost', message });
}

function applyResult(run: Run, step: ActiveStep, inFlight: InFlightTask, status: TaskStatus, readAt: number): void {
  const { active } = step;
  const { result, report } = status;
  if (report?.unchanged) {
    active.inFlight = undefined;
    waitMore(run, step, run.now, undefined);
  } else if (!result || result.status === 'checkpoint') {
    applyLoss(run, step, inFlight, status, readAt);
  } else {
    active.inFlight = undefined;
    active.losses = undefined;
    active.announced = true;
    active.callbackContext = result.callbackContext;
    run.history.events.push(...result.events);
    // Durations count from the event that people see, not from when the task was sent.
    const started = result.events.find(({ eventType }) => eventType === 'RESOURCE_STARTED');
    if (started) step.startedAt = active.startedAt = Date.parse(started.timestamp);
    if (result.status === 'pending') waitMore(run, step, result.at, result.retryInMs);
    else endTask(run, step, result, result.at);
  }
}

/** Whether it is a create that has no id yet, so that the state cannot record its resource. */
export const isUnnamed = ({ operation, callbackContext }: ActiveOperation): boolean =>
  operation.verb === 'create' && !callbackContext?.tracked;

/** Fails an operation that may still go on in AWS. */
export function stopWaiting(run: Run, step: ActiveStep, name: string, why: string, remedy?: string): void {
  const { active } = step;
  const { callbackContext = INITIAL_CALLBACK_CONTEXT } = active;
  const wasSent = active.startedAt !== undefined;
  active.callbackContext = { ...callbackContext, touched: wasSent || callbackContext.touched };
  const sentences = [
    why,
    callbackContext.retrying && `The last error was ${callbackContext.retrying.kind}.`,
    wasSent && isUnnamed(active) && 'AWS had not named the resource yet, so check that it does not appear later.',
    remedy,
  ];
  giveUp(run, step, { name, message: sentences.filter(Boolean).join(' ') });
}

/** When `resourceTimeoutSeconds` ends an activity. */
export function deadlineOf(run: Run, active: ActiveOperation): number {
  const { startedAt = run.now, resumedAt = startedAt, callbackContext } = active;
  const graceMs = isUnnamed(active) && callbackContext?.uncertain ? SEARCH_GRACE_MS : 0;
  const seconds = run.spec.options.resourceTimeoutSeconds + (callbackContext?.rollout?.seconds ?? 0);
  return resumedAt + seconds * 1_000 + graceMs;
}

function enforceDeadline(run: Run, step: ActiveStep): void {
  if (step.active.inFlight || run.now <= deadlineOf(run, step.active)) return;
  const why = `It did not finish within ${run.spec.options.resourceTimeoutSeconds} s.`;
  stopWaiting(run, step, 'ResourceTimeout', why, 'If it needs longer, raise resourceTimeoutSeconds.');
}

const timeOf = ({ result }: TaskStatus): number =>
  result && result.status !== 'checkpoint' ? result.at : Number.MAX_SAFE_INTEGER;

/**
 * Applies the tasks' results in the order that they ended, so that the first failure is the real cause. `readAt` is the
 * time before they were read. A result that was missing then, and past its deadline, will never come.
 */
export function applyResults(run: Run, statusOf: (inFlight: InFlightTask) => TaskStatus, readAt: number): void {
  const firstEvent = run.history.events.length;
  const sent = run.schedule.steps.filter(isActive).flatMap((step) => {
    const { inFlight } = step.active;
    return inFlight ? [{ step, inFlight, status: statusOf(inFlight) }] : [];
  });
  for (const { step, inFlight, status } of sent.sort((a, b) => timeOf(a.status) - timeOf(b.status))) {
    applyResult(run, step, inFlight, status, readAt);
  }
  const added = run.history.events.splice(firstEvent);
  run.history.events.push(...added.sort((a, b) => a.timestamp.localeCompare(b.timestamp)));
  for (const step of run.schedule.steps.filter(isActive)) enforceDeadline(run, step);
}
