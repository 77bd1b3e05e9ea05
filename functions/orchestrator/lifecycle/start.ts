import { sumBy } from 'es-toolkit/math';
import { own, same } from '../../core/json';
import { allEnded, within } from '../../core/promises';
import { checkpointOf, copyOf, plannedTotal, type Run, setStackFields, stateOf, stepRun } from '../../engine';
import { type IndexAhead, readIndexAhead } from '../../events/run-index';
import { type AssetBatch, assetBatchFormat } from '../../protocol/assets';
import type { EtagHints, RunPointer } from '../../protocol/cursor';
import { formatEvents, type RunEvent } from '../../protocol/event';
import type { Backend } from '../../store/backend';
import type { OpenRun } from '../../store/open-run';
import { HISTORY_TIMEOUT_MS } from '../checkpoint/persist';
import { commitRound, type Round, type RoundTasks } from '../checkpoint/round-file';
import { ABSENT } from '../checkpoint/save-state';
import type { Shares } from '../checkpoint/shares';
import { timedWaits, type Waiting } from '../history/job-waits';
import { startedEvent } from '../history/run-events';
import { newExports } from '../planning/exports';
import type { Draft, PlannedRun } from '../planning/plan-run';
import { finishRun } from './finish';
import { afterCommit, done, type Invocation, type Next, nextStateAfter, superseded } from './invocation';
import { releaseLocks } from './release';
import { sendTasks } from './send-tasks';

function begin(
  run: Run,
  open: OpenRun,
  total: number,
  before: readonly Waiting[],
  toPublish: AssetBatch[] = [],
): RunEvent {
  run.now = Date.now();
  const event = { ...startedEvent(open, run.spec.options), total, waits: timedWaits(before, run.now) };
  const count = sumBy(toPublish, ({ files, images }) => files.length + images.length);
  if (count > 0) {
    event.waits.push({ cause: 'publish', startedAt: new Date(run.now).toISOString() });
    event.queued = [{ cause: 'publish', count }];
  }
  run.history.events.push(event);
  return event;
}

interface NoOp {
  /** It is closed. */
  run: Run;
  index: IndexAhead;
}

/** For a run that has nothing at all to change. Such a run needs no rounds and no pin. */
export function asNoOp(
  { backend }: Invocation,
  open: OpenRun,
  { run, simulations, refusals }: Draft,
  waits: readonly Waiting[],
): NoOp | undefined {
  if (refusals.length > 0 || simulations.possible.changes.length > 0 || run.spec.newImports.length > 0)
    return undefined;
  const trial = copyOf(run);
  begin(trial, open, 0, waits);
  stepRun(trial);
  const { schedule, state, journal } = trial;
  const isUnchanged = schedule.phase === 'closed' && same(state.changedIn, {}) && journal.changedIn === undefined;
  return isUnchanged ? { run: trial, index: readIndexAhead(backend.state, open) } : undefined;
}

export async function closeNoOp(
  { backend }: Invocation,
  open: OpenRun,
  { run, index }: NoOp,
  etags: EtagHints,
): Promise<Next> {
  const closing = { executionArn: open.executionArn, hasRounds: false, index };
  return done((await finishRun(backend, run, pointerAtStart(open, {}, etags), closing)).outcome);
}

/** Saves what this run will import, export and withdraw, so that other runs see it. `confirmExports` follows. */
function declareExports({ run, withdrawing }: PlannedRun): boolean {
  for (const [stackName, withdrawingExports] of withdrawing) setStackFields(run, stackName, { withdrawingExports });
  const claims = newExports(run);
  for (const [stackName, planned] of Object.entries(run.spec.stacks)) {
    const claimedExports = claims.filter((claim) => claim.stackName === stackName).map(({ name }) => name);
    if (claimedExports.length > 0) setStackFields(run, stackName, { claimedExports });
    const recorded = stateOf(run, stackName)?.imports ?? [];
    const added = (planned.imports ?? []).filter((entry) => !recorded.some((other) => same(other, entry)));
    if (added.length > 0) setStackFields(run, stackName, { imports: [...recorded, ...added] });
  }
  return withdrawing.size > 0 || claims.length > 0 || run.spec.newImports.length > 0;
}

async function firstRound(
  invocation: Invocation,
  planned: PlannedRun,
  items: AssetBatch[],
  mustConfirm: boolean,
  shared?: Shares,
): Promise<RoundTasks> {
  if (items.length > 0) return { task: 'publish', items: items.map(assetBatchFormat.format) };
  if (mustConfirm) return {};
  stepRun(planned.run);
  return sendTasks(planned.run, invocation.settings, shared);
}

export function pointerAtStart({ runId }: OpenRun, round: Pick<Round, 'spec'>, etags: EtagHints): RunPointer {
  return {
    runId,
    round: 0,
    unsavedFrom: 0,
    spec: round.spec ?? { offset: 0, length: 0 },
    lockRenewedAt: Date.now(),
    etags,
  };
}

/**
 * The first event need not wait for a round. Each try of the task has times of its own in it, so it replaces no file.
 * That, like a failure, is left to later saves.
 */
async function saveStartedEvent({ state }: Backend, open: OpenRun, event: RunEvent): Promise<string | undefined> {
  const write = state.putIf(state.keys.runFile(open, open.runId), formatEvents([event]), 'absent');
  const result = await within(HISTORY_TIMEOUT_MS.round, write).catch(() => undefined);
  return result && 'etag' in result ? result.etag : undefined;
}

/** Commits the first round of a run that is planned and pinned. */
export async function start(
  invocation: Invocation,
  open: OpenRun,
  planned: PlannedRun,
  toPublish: AssetBatch[],
  hints: EtagHints,
  waits: readonly Waiting[],
  shared?: Shares,
): Promise<Next> {
  const { backend, driverArn } = invocation;
  const { run } = planned;
  const started = begin(run, open, plannedTotal(run, planned.possible.changes), waits, toPublish);
  const mustConfirm = declareExports(planned);
  const tasks = await firstRound(invocation, planned, toPublish, mustConfirm, shared);
  const checkpoint = checkpointOf(run);
  const [round, runFile] = await allEnded([
    commitRound(backend, open.runId, 0, { driverArn, checkpoint, spec: run.spec, ...tasks }),
    saveStartedEvent(backend, open, started),
  ]);
  if (round?.driverArn !== driverArn) {
    // A recovery that found no round has released what it saw, but not a lock that this task took since.
    await releaseLocks(backend, { ...open, locked: round?.checkpoint ? [] : run.spec.locked }, hints);
    return superseded(open.runId);
  }
  // Another try of this same task committed first, with its own spec.
  if (round.checkpoint !== checkpoint) return { next: 'plan' };
  const etags = { ...hints, runFile, rootState: own(run.spec.before, open.stackName)?.etag ?? ABSENT };
  const pointer = { ...pointerAtStart(open, round, etags), eventsSaved: runFile ? 1 : undefined, snapshot: 0 };
  // The first tasks wait for a save only if the round has something to show to others.
  const showsNothing = !mustConfirm && run.journal.changedIn === undefined && run.history.events.length === 1;
  // A deploy that only removes resources has already ended its apply phase, which the next round saves.
  const savedAt = run.schedule.phase === 'cleanup' ? undefined : run.now;
  return tasks.task && showsNothing
    ? nextStateAfter(invocation, round, { ...pointer, savedAt })
    : afterCommit(invocation, run, round, pointer);
}
