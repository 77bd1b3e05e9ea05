import * as z from 'zod';
import { isObject } from '../core/json';
import { cursorSchema, runTaskSchema, slotPointerSchema } from './cursor';
import { commandSchema } from './input';

/** Where the loop of one stack ended. `broken` is the error of a task or a child execution that itself failed. */
const loopStateSchema = z.object({ cursor: cursorSchema, broken: z.json().optional() });
export type LoopState = z.output<typeof loopStateSchema>;

/** Where the stacks' requests and their queue are. A recovery has none, because it asks for nothing of its own. */
const requestsSchema = z.object({ command: commandSchema, id: z.string() }).optional();

const waitingSchema = z.object({ slot: slotPointerSchema, seconds: z.number() });
export type Waiting = z.output<typeof waitingSchema>;

/** A slot runs a stack, waits for one, or is closed. A closed slot keeps the end of its last stack. */
export type SlotState = { waiting: Waiting } | (Partial<LoopState> & { closed?: true });

const slotsStateSchema = z.object({
  requests: requestsSchema,
  /** Their qualified names, in the order of the output. */
  stackNames: z.array(z.string()),
  /** `fault` is the error of a task that could not use the queue. */
  slots: z.array(loopStateSchema.partial().extend({ fault: z.json().optional() })),
});
export type ClosedSlots = z.output<typeof slotsStateSchema>;
/** What an entry machine holds while it runs several stacks. */
export type SlotsState = Omit<ClosedSlots, 'slots'> & { slots: SlotState[] };

const waveStateSchema = z.object({
  executionArn: z.string(),
  requests: requestsSchema,
  endedExecutionArn: z.string().optional(),
  lockTimeoutSeconds: z.number().optional(),
  /** The waves after this one. */
  queued: z.array(z.array(z.string())),
  /** The runs of earlier waves. */
  runIds: z.array(z.string()),
  wave: z.array(loopStateSchema),
});
/** A definition that sends `accept` runs its stacks in waves, and carries this from one to the next. */
export type WaveState = z.output<typeof waveStateSchema>;

const startSchema = z.object({
  /** A definition that sends `accept` runs even one stack in a child execution. */
  task: z.enum(['start', 'accept']),
  command: z.enum([...commandSchema.options, 'recover']),
  input: z.unknown(),
  executionArn: z.string(),
  /** Present when the same task may go on to plan a single stack. */
  driver: runTaskSchema.pick({ redrives: true }).optional(),
});
export type StartTask = z.output<typeof startSchema>;

/**
 * One function serves all these tasks, so that an execution pays for one cold start.
 * The values of `task` are in the definitions of running executions, so they never change.
 */
export const planEventSchema = z.discriminatedUnion('task', [
  startSchema,
  runTaskSchema.extend({ task: z.literal('plan') }),
  z.object({ task: z.literal('report'), state: loopStateSchema }),
  z.object({ task: z.literal('take'), state: loopStateSchema }),
  z.object({ task: z.literal('wait'), waiting: waitingSchema, token: z.string() }),
  z.object({ task: z.literal('check'), waiting: waitingSchema }),
  z.object({ task: z.literal('collect'), state: slotsStateSchema }),
  z.object({ task: z.literal('conclude'), state: waveStateSchema }),
]);

export const previewEventSchema = startSchema.pick({ input: true, executionArn: true });

/** The empty stacks in which CloudFormation expands a template's transforms have names that start with this. */
export const TRANSFORM_STACK_PREFIX = 'cdkplane-transform-';

/** The event of an invocation that only makes Lambda start an execution environment. */
export const WARM_UP = { warmUp: true };

export const isWarmUp = (event: unknown): boolean => isObject(event) && event.warmUp === true;
