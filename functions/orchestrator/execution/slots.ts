import { SendTaskSuccessCommand, SFNClient } from '@aws-sdk/client-sfn';
import { retryingConfig } from '../../core/clients';
import { parseQualifiedName, qualifiedName } from '../../core/environment';
import { nameOf } from '../../core/errors';
import type { LoopState, SlotState, SlotsState, Waiting } from '../../protocol/execution';
import type { StackQueue } from '../../protocol/stack-queue';
import type { Backend } from '../../store/backend';
import { executionCancelKey, readCancel } from '../../store/cancel';
import { createStackQueue, readStackQueue, updateStackQueue } from '../../store/stack-queue';
import { workKeys } from '../../store/work-keys';
import { isUploading } from '../lifecycle/uploads';
import { requestFormat } from '../planning/request';
import { succeededRun } from './collect-results';
import { afterAsking, afterEnd, afterGivingUp, newQueue } from './stack-queue';
import { firstCursor } from './waves';

/** A slot's wait times out after a minute, and each later one lasts twice as long, so that the history stays short. */
const WAIT_SECONDS = { first: 60, longest: 1_000_000 };
/** The wait has already ended, or its execution has. */
const NOT_WAITING = ['TaskTimedOut', 'TaskDoesNotExist'];

/** What the queue tells a slot to do. */
function stateOfSlot(queue: StackQueue, index: number, seconds = WAIT_SECONDS.first): SlotState {
  const { stack, closed } = queue.slots[index] ?? {};
  const slot = { queueId: queue.requests.id, index };
  if (!stack) return closed ? { closed } : { waiting: { slot, seconds } };
  const isAlone = queue.slots.every((other) => !other.stack || other.stack === stack);
  const sharesRates = queue.slots.length > 1;
  // If no other stack can care when this one ends, its slot ends with it.
  const isAwaited = queue.queued.length > 0 || (!isAlone && stack.rates?.length !== 0);
  return { cursor: firstCursor(queue, stack.stackName, isAwaited ? { ...slot, sharesRates } : undefined) };
}

async function wake({ homeRegion }: Backend, queue: StackQueue, index: number, taskToken: string): Promise<void> {
  const command = new SendTaskSuccessCommand({ taskToken, output: JSON.stringify(stateOfSlot(queue, index)) });
  await new SFNClient(retryingConfig(homeRegion)).send(command).catch((error: unknown) => {
    if (!NOT_WAITING.includes(nameOf(error))) throw error;
  });
}

/** Stores the queue of an execution's stacks, and gives each slot its first state. */
export async function startStacks(backend: Backend, fields: Parameters<typeof newQueue>[0]): Promise<SlotsState> {
  const queue = newQueue(fields, Date.now());
  await createStackQueue(backend.work, queue);
  return {
    requests: queue.requests,
    stackNames: fields.queued.map(({ stackName }) => stackName),
    slots: queue.slots.map((_, index) => stateOfSlot(queue, index)),
  };
}

/** Records how a slot's stack ended, wakes the slots for which that has news, and says what this one does next. */
export async function takeNextStack(backend: Backend, ended: LoopState): Promise<SlotState> {
  const { executionArn, slot } = ended.cursor.job;
  const stackName = qualifiedName(ended.cursor.job);
  if (!slot) return { ...ended, closed: true };
  const [stored, cancel] = await Promise.all([
    readStackQueue(backend.work, slot.queueId),
    readCancel(backend.work, executionCancelKey(executionArn)),
  ]);
  const ending = { stackName, runId: succeededRun(ended), isCancelled: cancel !== undefined };
  const queue = await updateStackQueue(backend.work, stored, (now) => afterEnd(now, slot.index, ending, Date.now()));
  await Promise.all(
    queue.slots.map(
      ({ stack, closed, token, wokenBy }, index) =>
        token && wokenBy === stackName && (stack || closed) && wake(backend, queue, index, token),
    ),
  );
  const { stack, closed } = queue.slots[slot.index] ?? {};
  return closed || stack?.stackName === stackName ? { ...ended, closed: true } : stateOfSlot(queue, slot.index);
}

/** Leaves the slot's task token in the queue, or answers it at once if there is no need to wait. */
export async function waitForStack(backend: Backend, { slot }: Waiting, token: string): Promise<SlotState> {
  const stored = await readStackQueue(backend.work, slot.queueId);
  const queue = await updateStackQueue(backend.work, stored, (now) => afterAsking(now, slot.index, token, Date.now()));
  const next = stateOfSlot(queue, slot.index);
  if (!('waiting' in next)) await wake(backend, queue, slot.index, token);
  return next;
}

/** Whether a slot's stack has an open run, or cannot have one until the command line has uploaded its assets. */
async function isUnderWay(backend: Backend, queueId: string, name: string): Promise<boolean> {
  const { stackName, environment } = parseQualifiedName(name);
  const { state, work, region } = backend.environments.connect(environment).backend;
  if (await state.head(state.keys.openRun({ stackName, region }))) return true;
  return isUploading(backend, await work.read(requestFormat, workKeys.request(queueId, name)));
}

/**
 * After a wait that timed out or broke. A Map need not run its iterations at once, so the stacks that this slot waits
 * for may be in slots that start only when it ends. It therefore goes on waiting only while one of them is under way.
 */
export async function checkOnStacks(backend: Backend, { slot, seconds }: Waiting): Promise<SlotState> {
  const { work } = backend;
  const stored = await readStackQueue(work, slot.queueId);
  const underWay = await Promise.all(
    stored.queue.slots.map(({ stack }) => stack && isUnderWay(backend, slot.queueId, stack.stackName)),
  );
  const goesOn = underWay.some(Boolean) && 2 * seconds <= WAIT_SECONDS.longest;
  const queue = await updateStackQueue(work, stored, (now) =>
    goesOn ? undefined : afterGivingUp(now, slot.index, Date.now()),
  );
  return stateOfSlot(queue, slot.index, 2 * seconds);
}
