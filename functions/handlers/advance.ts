import { type Reply, reply } from '../orchestrator/execution/reply';
import { advance } from '../orchestrator/lifecycle/advance';
import { cleanUp } from '../orchestrator/lifecycle/clean-up';
import { invocationOf } from '../orchestrator/lifecycle/invocation';
import { advanceEventSchema } from '../protocol/cursor';
import { isWarmUp } from '../protocol/execution';
import { handlerFor, runSettings } from './runtime';

export const handler = handlerFor<unknown, Reply | undefined>(async (raw, connection) => {
  if (isWarmUp(raw)) return undefined;
  const event = advanceEventSchema.parse(raw);
  if ('leftovers' in event) {
    await cleanUp(connection.backend, event.leftovers);
    return undefined;
  }
  const invocation = invocationOf({ ...connection, settings: runSettings() }, event);
  return reply(invocation, await advance(invocation));
});
