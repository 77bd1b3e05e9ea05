import type { Wait } from '../../protocol/event';
import { LONGEST_WINDOW_MS, rateLimitsOf, rateOf } from '../../resource-types/services';
import type { Schedule } from '../model/checkpoint';
import type { ActiveOperation, Step } from '../model/step';
import { partOf, type SharedLimit, type Sharing } from './shares';

/** A poll that is nearly due goes with this round, rather than costing one of its own. */
const EARLY_MS = 200;

const MOST_PER_WIDTH = 1.5;

export type ActiveStep = Step & { active: ActiveOperation };

export const isActive = (step: Step): step is ActiveStep => step.active !== undefined;

/** Leaves the step without a task, so that it is asked for its next. */
export function endOperation(step: Step): void {
  step.active = undefined;
}

export type Hold = Pick<Wait, 'cause' | 'service'>;

export interface Selection {
  chosen: ActiveStep[];
  /** The steps whose first task has to wait, and why. */
  held: Map<ActiveStep, Hold>;
  /** When there may next be something to send. */
  wakeAt: number;
  recentTasks: Schedule['recentTasks'];
}

/** When the rate has room for the task. `spent` has the time of each unit, oldest first. */
function freeAt({ limit, windowMs, cost, from = 0 }: SharedLimit, spent: readonly number[] = []): number {
  // A task that costs more than the whole limit goes alone.
  const mustExpire = spent[spent.length + Math.min(cost, limit) - limit - 1];
  return mustExpire === undefined ? from : Math.max(from, mustExpire + windowMs);
}

function limitsOf({ operation, isPolling }: ActiveOperation, now: number, sharing: Sharing | undefined): SharedLimit[] {
  const limits = rateLimitsOf(operation, isPolling);
  const rate = sharing && rateOf(operation);
  return sharing && rate ? limits.map((limit) => partOf(limit, rate, sharing, now)) : limits;
}

/** Only a new permission gives an operation that has not started a time to wait for. */
const holdOf = ({ operation, dueAt }: ActiveOperation, now: number): Hold =>
  dueAt > now + EARLY_MS ? { cause: 'permissions' } : { cause: 'rate-limit', service: rateOf(operation) };

/** The steps to send now: longest remaining path first, within the width of a round and each service's rate. */
export function selectTasks(
  schedule: Pick<Schedule, 'steps' | 'recentTasks'>,
  now: number,
  width: number,
  sharing?: Sharing,
): Selection {
  const recent = new Map(
    Object.entries(schedule.recentTasks).map(([service, times]) => [
      service,
      times.filter((time) => time > now - LONGEST_WINDOW_MS),
    ]),
  );
  const steps = schedule.steps.filter(isActive);
  const creating = new Map<string | undefined, ActiveOperation>();
  for (const { active } of steps) {
    if (active.startedAt !== undefined && !active.callbackContext?.created) creating.set(active.twinKey, active);
  }

  const chosen: ActiveStep[] = [];
  const held = new Map<ActiveStep, Hold>();
  let wakeAt = Infinity;
  for (const step of steps.sort((a, b) => b.rank - a.rank)) {
    const { active } = step;
    if (chosen.length === width) break;
    if (active.inFlight) continue;
    const limits = limitsOf(active, now, sharing);
    const roomAt = Math.max(0, ...limits.map((limit) => freeAt(limit, recent.get(limit.name))));
    const twin = active.callbackContext?.created ? undefined : active.twinKey;
    if (twin !== undefined && (creating.get(twin) ?? active) !== active) continue;
    if (roomAt > now || active.dueAt > now + EARLY_MS) {
      wakeAt = Math.min(wakeAt, Math.max(active.dueAt, roomAt));
      if (active.startedAt === undefined) held.set(step, holdOf(active, now));
      continue;
    }
    chosen.push(step);
    creating.set(twin, active);
    for (const { name, cost } of limits) recent.set(name, [...(recent.get(name) ?? []), ...Array(cost).fill(now)]);
  }
  return { chosen, held, wakeAt, recentTasks: Object.fromEntries(recent) };
}

/**
 * Selects a round's tasks. A few more than its width go along and queue in the Map if that leaves none over, which is
 * quicker than a round of their own. Otherwise the most urgent tasks' dependents would wait for a longer round.
 */
export function selectRound(...[schedule, now, width, sharing]: Parameters<typeof selectTasks>): Selection {
  const most = Math.floor(width * MOST_PER_WIDTH);
  const all = selectTasks(schedule, now, most + 1, sharing);
  return all.chosen.length <= most ? all : selectTasks(schedule, now, width, sharing);
}
