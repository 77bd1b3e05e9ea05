import type { InFlightTask, Run } from '../../engine';
import type { Report, RunPointer } from '../../protocol/cursor';
import type { TaskResult } from '../../protocol/task';
import { taskResultFormat } from '../../protocol/task';
import type { Backend } from '../../store/backend';
import { type Cancel, readCancel } from '../../store/cancel';
import { cancelKey } from '../../store/keys';
import { workKeys } from '../../store/work-keys';
import { loadRun } from '../checkpoint/load-run';
import { readRound, readSpec } from '../checkpoint/round-file';
import type { TaskStatus } from './apply-results';

type Slot = Pick<InFlightTask, 'round' | 'index'>;

async function readResults(
  backend: Backend,
  runId: string,
  slots: readonly Slot[],
): Promise<[string, TaskResult | undefined][]> {
  const keys = slots.map(({ round, index }) => workKeys.result(runId, round, index));
  return Promise.all(keys.map(async (key) => [key, await backend.work.read(taskResultFormat, key)]));
}

interface RoundInput {
  run: Run;
  cancel?: Cancel;
  statusOf(inFlight: InFlightTask): TaskStatus;
}

/** Reads all that a round needs in one round trip. The cursor says which results exist, so all reads start at once. */
export async function readRoundInput(
  backend: Backend,
  { runId, round: last, snapshot = last, spec: specRange }: RunPointer,
  tasks: readonly Report[],
): Promise<RoundInput | undefined> {
  const written = tasks.flatMap(({ unchanged }, index) => (unchanged ? [] : [{ round: last, index }]));
  const reading = readRound(backend, runId, last, snapshot);
  const [previous, spec, cancel, fresh] = await Promise.all([
    reading,
    // Whoever reads the first round has the spec.
    snapshot === 0 ? reading.then(() => readSpec(backend, runId, specRange)) : readSpec(backend, runId, specRange),
    readCancel(backend.work, cancelKey(runId)),
    readResults(backend, runId, written),
  ]);
  if (!previous?.checkpoint || !spec) return undefined;
  const { schedule, state, journal } = previous.checkpoint;

  const reportOf = ({ round, index }: Slot): Report | undefined => (round === last ? tasks[index] : undefined);
  const overdue = schedule.steps
    .flatMap(({ active }) => active?.inFlight ?? [])
    .filter((inFlight) => !reportOf(inFlight));
  const results = new Map([...fresh, ...(await readResults(backend, runId, overdue))]);
  const encrypted = [spec.stacks, state.stacks, journal.file, journal.operations, [...results.values()]];
  return {
    run: await loadRun(backend, spec, previous.checkpoint, encrypted),
    cancel,
    statusOf: (inFlight) => ({
      report: reportOf(inFlight),
      result: results.get(workKeys.result(runId, inFlight.round, inFlight.index)),
    }),
  };
}
