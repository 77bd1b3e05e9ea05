import * as z from 'zod';
import { commandSchema } from './input';
import { defineMessage } from './message';

// A stack is known here by its qualified name, so that two environments can each have one of the same name.

/** The most stacks of one execution that run at once. */
export const STACKS_AT_ONCE = 10;

const shareSchema = z.object({
  stackName: z.string(),
  rate: z.string(),
  from: z.number(),
  /** When the stack stopped using the rate. */
  until: z.number().optional(),
});
/** A stack's use of a service's rate, which is divided among all that use it. */
export type Share = z.output<typeof shareSchema>;

const queuedStackSchema = z.object({
  stackName: z.string(),
  /** The stacks that have yet to finish before it can start. */
  after: z.array(z.string()),
  /** The rates that its changes count against. Absent if it cannot be planned yet. */
  rates: z.array(z.string()).optional(),
});
export type QueuedStack = z.output<typeof queuedStackSchema>;

const slotSchema = z.object({
  /** The stack that it has taken. */
  stack: queuedStackSchema.optional(),
  /** The task token on which it waits for a stack. */
  token: z.string().optional(),
  /** The stack whose end ended that wait. The token is kept, so that a repeated task can answer it. */
  wokenBy: z.string().optional(),
  /** It takes no further stack. */
  closed: z.literal(true).optional(),
});
/** One iteration of the entry machine's Map, which runs stacks one after another. */
export type Slot = z.output<typeof slotSchema>;

const stackQueueSchema = z.object({
  executionArn: z.string(),
  requests: z.object({ command: commandSchema, id: z.string() }),
  lockTimeoutSeconds: z.number(),
  /** The stacks that have not started. A failure or a cancel empties it. */
  queued: z.array(queuedStackSchema),
  /** By stack, the id of the run that succeeded. It lacks those that end once nothing is queued. */
  finished: z.record(z.string(), z.string()),
  slots: z.array(slotSchema),
  shares: z.array(shareSchema),
});
/** What the stacks of one execution know of each other. It is one S3 object, which is only written conditionally. */
export type StackQueue = z.output<typeof stackQueueSchema>;

export const stackQueueFormat = defineMessage(stackQueueSchema);
