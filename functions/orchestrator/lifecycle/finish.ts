import { messageOf } from '../../core/errors';
import { type JsonObject, own } from '../../core/json';
import { log } from '../../core/log';
import { countFinishedRun } from '../../core/metrics';
import { allEnded, within } from '../../core/promises';
import { type Run, rootOf } from '../../engine';
import { purgeHistory } from '../../events/prune';
import { type IndexAhead, recordInIndex } from '../../events/run-index';
import { summarize } from '../../events/stored';
import type { Leftovers, RunPointer } from '../../protocol/cursor';
import type { Outcome } from '../../protocol/output';
import { outcomeFormat } from '../../protocol/output';
import type { Backend } from '../../store/backend';
import { exportsOf } from '../../store/cdkd/exports';
import { updateExportsIndex } from '../../store/exports-index';
import { closePin } from '../../store/pins';
import { workKeys } from '../../store/work-keys';
import { HISTORY_TIMEOUT_MS, persist, warnOnce } from '../checkpoint/persist';
import { sendOutcome } from '../history/run-events';
import { saveTimings } from '../planning/timings';
import { unmarkIfUnchanged } from '../plans/applied';
import { storeRelease, storeSource } from '../releases/keep';
import { noteLeftovers } from './clean-up';
import { outcomeOf } from './outcome';
import { releaseLocks, removeMarker } from './release';

async function closeHistory(
  backend: Backend,
  run: Run,
  saving: Promise<RunPointer>,
  storingSource: Promise<string | undefined>,
  index?: IndexAhead,
): Promise<void> {
  const { spec, history } = run;
  const root = rootOf(spec);
  try {
    if (spec.options.purgeEvents) {
      const { failure, output } = outcomeOf(run, (await saving).conflict);
      if (!failure && output.result === 'SUCCEEDED')
        return await purgeHistory(backend.state, { ...root, environment: backend.environment });
    }
    // With this, a later run that has no changes knows without a call that its source is stored.
    const summary = { ...summarize(spec.runId, history.events), releaseSource: await storingSource };
    // A stopped run has no last event that could say so.
    if (run.result.interrupted && run.journal.file) summary.needsRollback = true;
    await recordInIndex(backend.state, root, summary, index);
  } catch (error) {
    warnOnce(await saving, messageOf(error));
  }
}

async function indexExports(backend: Backend, { spec, state }: Run): Promise<void> {
  const exportsByStack = new Map<string, JsonObject>();
  for (const stackName of Object.keys(state.changedIn)) {
    const stack = own(state.stacks, stackName);
    if (own(spec.before, stackName)?.hadExports || stack?.exportNames?.length) {
      exportsByStack.set(stackName, exportsOf(stack));
    }
  }
  if (exportsByStack.size > 0 && !(await updateExportsIndex(backend.state, spec.environment.region, exportsByStack))) {
    log.warn('The exports index kept changing, and was left out of date. It is only a hint.');
  }
}

/** A result that stays is never shown without a state, and the next check of all stacks deletes it. */
async function dropDrift({ state }: Backend, { spec }: Run): Promise<void> {
  await state.delete(state.keys.drift(rootOf(spec))).catch((error: unknown) => {
    log.warn("A destroyed stack's drift result could not be deleted.", { problem: messageOf(error) });
  });
}

/** The first outcome stands: a repeated close writes no state, so it cannot find the conflict that the first found. */
async function saveOutcome(backend: Backend, runId: string, outcome: Outcome): Promise<Outcome> {
  const key = workKeys.outcome(runId);
  const result = await backend.work.putIf(key, outcomeFormat.format(outcome), 'absent');
  return 'found' in result && result.found ? outcomeFormat.parse(result.found.text, key) : outcome;
}

function report({ spec, result: { interrupted } }: Run, { output, failure }: Outcome, recovered: boolean): void {
  const result = interrupted ? 'UNKNOWN' : output.result;
  log.info('The run is closed', { result, code: failure?.code });
  const { created, updated, deleted } = output.counts;
  countFinishedRun({
    command: spec.command,
    result,
    durationMs: Date.now() - spec.startedAt,
    resourcesChanged: created + updated + deleted,
    recovered,
  });
}

export interface Closed {
  outcome: Outcome;
  /** A run that had nothing to do has none. */
  leftovers?: Leftovers;
}

interface Closing {
  /** The entry execution that closes the run. */
  executionArn: string;
  hasRounds: boolean;
  index?: IndexAhead;
}

/**
 * Ends a run whose last round is committed, and does all that a caller could see. The outcome, the locks and the
 * event on the bus wait for the state and the journal, and the marker waits for everything. Every part can be repeated.
 */
export async function finishRun(
  backend: Backend,
  run: Run,
  unsaved: RunPointer,
  { executionArn, hasRounds, index }: Closing,
): Promise<Closed> {
  const { spec, schedule, history } = run;
  const { runId, stackName } = spec;
  const letGo = async ({ conflict, etags }: RunPointer): Promise<Outcome> => {
    const ours = outcomeOf(run, conflict);
    const [outcome] = await allEnded([
      saveOutcome(backend, runId, ours),
      releaseLocks(backend, spec, etags),
      sendOutcome(backend, run, ours, executionArn),
    ]);
    return outcome;
  };
  const eventCount = history.hasParts ? history.events.length : undefined;
  const { environment } = backend;
  const { fences } = schedule;
  const leftovers = hasRounds ? { runId, stackName, environment, executionArn, fences, eventCount } : undefined;

  const saving = persist(backend, run, unsaved);
  // A run without rounds has only its events to save.
  const saved = hasRounds ? saving : Promise.resolve(unsaved);
  const storingSource = within(HISTORY_TIMEOUT_MS.closing, storeSource(backend, run));
  const keepRelease = async (): Promise<void> => {
    if (!(await storingSource) || (await saved).conflict) return;
    await within(HISTORY_TIMEOUT_MS.closing, storeRelease(backend, run));
  };
  const [pointer, outcome] = await allEnded([
    saving,
    saved.then(letGo),
    keepRelease(),
    leftovers && noteLeftovers(backend, leftovers),
    within(HISTORY_TIMEOUT_MS.closing, closeHistory(backend, run, saving, storingSource, index)),
    indexExports(backend, run),
    // gc keeps a pin, closed or not, for as long as its run has the marker.
    spec.hasPin && closePin(backend, runId),
    unmarkIfUnchanged(backend, run),
    saveTimings(backend, run),
    spec.command === 'destroy' && !own(run.state.stacks, stackName) && dropDrift(backend, run),
  ]);
  if (spec.giverETags && !pointer.conflict) await (await import('../moves/giver')).forgetInGivers(backend, run);
  await removeMarker(backend, spec, pointer.etags);
  report(run, outcome, pointer.recovering === true);
  return { outcome, leftovers };
}
