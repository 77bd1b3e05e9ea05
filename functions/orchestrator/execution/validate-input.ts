import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { qualifiedName } from '../../core/environment';
import { parseInput } from '../../core/input';
import { refusedDryRunFormat } from '../../protocol/change-set';
import type { Job } from '../../protocol/cursor';
import type { StartTask } from '../../protocol/execution';
import type { Command } from '../../protocol/input';
import type { Backend, Connection } from '../../store/backend';
import { listAllOpenRuns } from '../../store/open-run';
import { workKeys } from '../../store/work-keys';
import { checkStacks } from '../approval/check';
import { requirementsOf } from '../approval/levels';
import { stacksNamedIn } from '../history/named-stacks';
import { recordRefusals } from '../history/refusals';
import { cleanUpMissed } from '../lifecycle/clean-up';
import type { PlanningContext } from '../planning/prepare-run';
import { Refused, refusalOf } from '../planning/refusal';
import { requestFormat, type StackRequest } from '../planning/request';
import type { DryRun } from './dry-run';
import { dryRun } from './dry-run';
import { type Requests, readRequests } from './requests';
import { startStacks } from './slots';
import { type EntryState, failed, firstCursor, nextWave, orRefusal, succeeded } from './waves';

const recoverInput = z.strictObject({ endedExecutionArn: z.string().optional() });
/** How long recovery waits for a lock that cdkd took after ours expired. */
const RECOVERY_LOCK_SECONDS = 900;

/**
 * After a status event, the runs of that execution.
 * On the schedule, every open run, of which the live ones are left alone.
 */
async function validateRecovery(
  { backend }: Connection,
  { task, input, executionArn }: StartTask,
): Promise<EntryState> {
  const { endedExecutionArn } = parseInput(recoverInput, input);
  const { deleteLeftPlaceholders } = await import('../planning/transforms/placeholder');
  const owner = endedExecutionArn ? { executionArn: endedExecutionArn } : undefined;
  const [open] = await Promise.all([
    listAllOpenRuns(backend),
    // A dry run has no open run, but a task of one may have been lost while it expanded transforms.
    ...backend.environments.all().map(({ target }) => deleteLeftPlaceholders(target, owner)),
  ]);
  // A run notes its leftovers before it removes its marker, so one that closes meanwhile is found here.
  await cleanUpMissed(backend, endedExecutionArn);
  const names = open
    .filter((run) => endedExecutionArn === undefined || run.executionArn === endedExecutionArn)
    .map(qualifiedName);
  if (names.length === 0) return { output: {} };
  const execution = { executionArn, endedExecutionArn, lockTimeoutSeconds: RECOVERY_LOCK_SECONDS };
  if (task === 'accept') return nextWave({ ...execution, queued: [names], runIds: [] });
  return { stackNames: names, slots: names.map((stackName) => ({ cursor: firstCursor(execution, stackName) })) };
}

/** The execution fails, as a deploy would. Its cause lists the changes in short, and the whole is stored. */
async function refuseDryRun(
  backend: Backend,
  executionArn: string,
  { refusals, changeSets }: DryRun,
): Promise<EntryState> {
  const { code, message } = new Refused(refusals);
  const lines = changeSets.flatMap((changeSet) =>
    changeSet.changes.map(
      ({ action, stackName = changeSet.stackName, logicalId, resourceType }) =>
        `  ${action} ${qualifiedName({ ...changeSet, stackName })}:${logicalId} (${resourceType})`,
    ),
  );
  if (changeSets.length > 0) {
    await backend.work.put(workKeys.refusedDryRun(executionArn), refusedDryRunFormat.format({ refusals, changeSets }));
  }
  return failed({
    code,
    message: [message, ...(lines.length > 0 ? ['The changes would be:', ...lines] : [])].join('\n'),
  });
}

/** The only stack of an execution. Its request has yet to be stored. */
interface OneStack {
  job: Job & Required<Pick<Job, 'request'>>;
  request: StackRequest;
}

async function checkRequests(
  context: PlanningContext,
  machine: Command,
  { task, executionArn }: StartTask,
  requests: Requests,
): Promise<EntryState | OneStack> {
  const { backend } = context;
  const { lockTimeoutSeconds } = requests;
  const all = requests.waves.flat();
  const command = all[0]?.command ?? machine;
  const isPlan = all.some(({ options }) => options.planId !== undefined);
  const isUnseen =
    !requests.dryRun && !isPlan && all.every((one) => requirementsOf(context.settings, one).length === 0);
  const planned =
    requests.dryRun || all.length > 1
      ? await dryRun(context, requests, { isUnseen, hasCheckedOptions: isPlan })
      : undefined;
  if (planned?.refusals.length) {
    if (requests.dryRun) return refuseDryRun(backend, executionArn, planned);
    throw new Refused(planned.refusals);
  }
  if (planned && requests.dryRun) return succeeded(backend, planned.outputs);
  // A plan's stack that could not be planned is asked about at its turn, when it can be.
  if (planned && !isPlan) await checkStacks(context, planned);
  const { waves } = planned ?? requests;

  const id = randomUUID();
  const [only, ...others] = waves.flat();
  if (only && others.length === 0 && task === 'start') {
    const { stackName, environment } = only;
    const request = { command, key: workKeys.request(id, qualifiedName(only)) };
    return { job: { stackName, environment, executionArn, request, lockTimeoutSeconds }, request: only };
  }
  const execution = { executionArn, requests: { command, id }, lockTimeoutSeconds };
  const names = waves.map((wave) => wave.map(qualifiedName));
  const [state] = await Promise.all([
    planned && task === 'start'
      ? startStacks(backend, { ...execution, queued: planned.queued, concurrency: requests.concurrency })
      : nextWave({ ...execution, queued: names, runIds: [] }),
    ...waves
      .flat()
      .map((request) => backend.work.put(workKeys.request(id, qualifiedName(request)), requestFormat.format(request))),
  ]);
  return state;
}

/** A refusal here comes before any run, so it is added to the history of each stack. */
async function validateChange(
  context: PlanningContext,
  machine: Command,
  task: StartTask,
): Promise<EntryState | OneStack> {
  const { backend } = context;
  const { input, executionArn } = task;
  let requests: Requests | undefined;
  try {
    requests = await readRequests(context, machine, input);
    return await checkRequests(context, machine, task, requests);
  } catch (error) {
    const failure = refusalOf(error);
    if (failure && failure.code !== 'APPROVAL_REQUIRED' && !requests?.dryRun) {
      const stacks = requests?.waves.flat() ?? (await stacksNamedIn(context, machine, input));
      await recordRefusals(backend, stacks, { executionArn, failure });
    }
    throw error;
  }
}

/** From here on an execution's input is in the work bucket, and only pointers travel. */
export function validateInput(context: PlanningContext, task: StartTask): Promise<EntryState | OneStack> {
  return orRefusal(
    task.command === 'recover' ? validateRecovery(context, task) : validateChange(context, task.command, task),
  );
}
