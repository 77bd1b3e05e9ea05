import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { isObject } from '../../core/json';
import { within } from '../../core/promises';
import type { StartTask } from '../../protocol/execution';
import { WARM_UP } from '../../protocol/execution';
import type { Reply } from './reply';

/** The services' rates keep most rounds about this narrow. A wider round starts the other environments itself. */
const PROVISION_ENVIRONMENTS = 16;
/** About one cold start. Beyond that, it is as quick for the first round to start environments of its own. */
const LONGEST_WAIT_MS = 500;

export interface RoundFunctions {
  region: string;
  provision: string;
  advance: string;
}

const changesNothing = ({ command, input }: StartTask): boolean =>
  command === 'recover' || (isObject(input) && input.dryRun === true);

/**
 * Has Lambda start the environments of the first rounds while `start` plans. The invocations are sent together, so
 * that each finds the others' environments still starting and gets its own. They are synchronous and never retried:
 * one that is throttled is dropped, whereas Lambda would queue an asynchronous one and run it among the real tasks.
 */
export async function whileWarmingUp(
  { region, provision, advance }: RoundFunctions,
  task: StartTask,
  start: () => Promise<Reply>,
): Promise<Reply> {
  if (changesNothing(task)) return start();
  const lambda = new LambdaClient({ region, maxAttempts: 1 });
  const Payload = JSON.stringify(WARM_UP);
  // Each call has its own signal, because Node warns of more than ten listeners on one.
  const calls = [advance, ...Array<string>(PROVISION_ENVIRONMENTS).fill(provision)].map((FunctionName) => {
    const controller = new AbortController();
    const answer = lambda.send(new InvokeCommand({ FunctionName, Payload }), { abortSignal: controller.signal });
    return { controller, answer };
  });
  const ended = Promise.allSettled(calls.map(({ answer }) => answer));
  try {
    const reply = await start();
    // A task that arrives while these are starting would start yet another environment, or be throttled.
    if ('cursor' in reply && reply.cursor?.next === 'provision') await within(LONGEST_WAIT_MS, ended);
    return reply;
  } finally {
    // Lambda freezes the environment when the handler returns, so no call is left open.
    for (const { controller } of calls) controller.abort();
    await ended;
    lambda.destroy();
  }
}
