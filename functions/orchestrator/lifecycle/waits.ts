import { isCustomResource } from '../../core/resource-types';
import { type ActiveOperation, isActive, queuedNow, type Run, reportStabilizing } from '../../engine';
import { waitingEvent } from '../../events/resource-events';
import type { Operation } from '../../protocol/operation';
import { answerDueAt } from '../../providers/custom/memo';
import { handlerOf } from '../../providers/custom/request';
import { hideEncrypted } from '../../secrets/tokens';
import { subjectOf } from '../history/subjects';
import { deadlineOf } from './apply-results';

/** A shorter wait gets no event. A handler that has crashed never answers, so that wait is reported sooner. */
const QUIET_MS = { handler: 5_000, other: 15_000 };
/** CI systems commonly end a job that prints nothing for ten minutes. */
const REMINDER_MS = 5 * 60_000;
/** The least time between two events about one resource, which may go back and forth between two waits. */
const CHANGE_MS = 60_000;

const DOING: Record<Operation['verb'], string> = {
  create: 'creating it',
  update: 'updating it',
  delete: 'deleting it',
  snapshot: 'its final snapshot',
  read: 'reading it',
  exists: 'reading it',
};

interface Wait {
  what: string;
  /** When it ends, if that may be before the resource's own deadline. */
  until?: number;
  quietMs?: number;
}

function handlerWait({ operation, callbackContext }: ActiveOperation): Wait | undefined {
  const until = callbackContext && isCustomResource(operation.resourceType) ? answerDueAt(callbackContext) : undefined;
  if (until === undefined) return undefined;
  // These properties are not resolved, so an ARN that comes from a secret is never shown.
  const arn = handlerOf('properties' in operation ? operation.properties : operation.existing.properties)?.arn;
  const handler = arn ? `the handler ${hideEncrypted(arn)}` : 'its handler';
  return { what: `${handler} to answer the ${operation.verb} request`, until, quietMs: QUIET_MS.handler };
}

function waitOf(active: ActiveOperation): Wait {
  const { operation, callbackContext, inFlight, isPolling } = active;
  const retrying = callbackContext?.retrying;
  if (inFlight && !isPolling)
    return { what: 'the result of a task that did not report back', until: inFlight.lostAfter };
  if (retrying) return { what: `AWS to stop answering ${retrying.kind}`, until: retrying.until };
  if (callbackContext?.rollout) return { what: callbackContext.rollout.what };
  return handlerWait(active) ?? { what: `AWS to finish ${DOING[operation.verb]}` };
}

/** Adds an event for each long wait that is new, has changed, or was last reported some minutes ago. */
export function emitWaits(run: Run): void {
  reportStabilizing(run);
  for (const step of run.schedule.steps.filter(isActive)) {
    const { active } = step;
    const { startedAt, reportedWait } = active;
    if (startedAt === undefined) continue;
    const { what, until = Infinity, quietMs = QUIET_MS.other } = waitOf(active);
    const pauseMs = reportedWait?.what === what ? REMINDER_MS : CHANGE_MS;
    if (run.now < (reportedWait ? reportedWait.at + pauseMs : startedAt + quietMs)) continue;
    active.reportedWait = { what, at: run.now };
    const subject = subjectOf(run, step);
    run.history.events.push(waitingEvent(subject, run.now, what, Math.min(until, deadlineOf(run, active))));
  }
}

/**
 * A round without tasks has none to say what it holds back, so its last new event does. No committed round has that
 * event yet, so the run file still only grows.
 */
export function noteQueued({ schedule, history }: Run, firstNewEvent: number): void {
  const last = history.events.slice(firstNewEvent).at(-1);
  const queued = queuedNow(schedule);
  if (last && queued.length > 0) last.queued = queued;
}
