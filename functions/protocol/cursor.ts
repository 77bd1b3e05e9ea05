import * as z from 'zod';
import { ERROR_CODES } from '../core/errors';
import { isObject } from '../core/json';
import { waitCauseSchema } from './event';
import { commandSchema } from './input';
import { renameFields } from './message';

// All that passes between the states of an execution: names, numbers and pointers into S3.
// An execution keeps its state machine's definition through an upgrade, so a field that a definition reads is
// never renamed, and a new field is optional.

/** The most tasks that an inline Map runs at once. */
export const ROUND_WIDTH = 40;

/** How Step Functions repeats a `Provision` task that Lambda throttled. No jitter, so a late start shows a retry. */
export const THROTTLE_RETRY = { intervalSeconds: 1, backoffRate: 1.2, maxAttempts: 8 };

export const failureSchema = z.object({ code: z.enum(ERROR_CODES), message: z.string() });

export const byteRangeSchema = z.object({ offset: z.number(), length: z.number() });
export type ByteRange = z.output<typeof byteRangeSchema>;

/** One of the places in which an execution's stacks take turns. */
export const slotPointerSchema = z.object({ queueId: z.string(), index: z.number() });

const jobSchema = z.object({
  stackName: z.string(),
  /** The stack's, as a URI. It is absent for the home environment. */
  environment: z.string().optional(),
  /** The execution that the user started. */
  executionArn: z.string(),
  /** What is asked for. A job without a request only recovers the stack's interrupted run. */
  request: z.object({ command: commandSchema, key: z.string() }).optional(),
  /** An execution that a status event reported as ended, which `DescribeExecution` may not show yet. */
  endedExecutionArn: z.string().optional(),
  lockTimeoutSeconds: z.number().optional(),
  /** When it stops queueing behind another run. The job's first task sets it. */
  queueUntil: z.number().optional(),
  /** What it has waited for before its run could start. Each wait lasts until the next. */
  waits: z.array(z.object({ cause: waitCauseSchema, since: z.number() })).optional(),
  /** Present if other stacks of the execution may wait for this one, or share a rate with it. */
  slot: slotPointerSchema.extend({ sharesRates: z.boolean() }).optional(),
});
/** One root stack's share of an execution. */
export type Job = z.output<typeof jobSchema>;

/** It counts from the job's first task, since a job may wait long for its turn among the stacks of its execution. */
export function queueDeadline({ queueUntil, lockTimeoutSeconds = 0 }: Job): number {
  return queueUntil ?? Date.now() + lockTimeoutSeconds * 1_000;
}

const etagHintsSchema = z.object({
  lock: z.string().optional(),
  openRun: z.string(),
  runFile: z.string().optional(),
  rootState: z.string().optional(),
});
/** The ETags of what the last task wrote. One that is missing or stale costs a read. */
export type EtagHints = Readonly<z.output<typeof etagHintsSchema>>;

const runPointerFields = z.object({
  runId: z.string(),
  /** The last committed round. */
  round: z.number(),
  /** The round whose snapshot it builds on. Without this, a cold read takes one more round trip. */
  snapshot: z.number().optional(),
  /** When the state, the journal and the run file were last saved. Without it, they are due. */
  savedAt: z.number().optional(),
  /** The first round whose changes may be missing from the state and the journal. */
  unsavedFrom: z.number(),
  /** Where the `RunSpec` is, in the first round's object. */
  spec: byteRangeSchema,
  lockRenewedAt: z.number(),
  /** When a round last checked that the stack's open-run marker is still this run's. */
  markerReadAt: z.number().optional(),
  /** The marker was read beside this round's commit, and named the run. The journal's save need not read it again. */
  isKnownOpen: z.boolean().optional(),
  /** How many events the run file is known to hold. */
  eventsSaved: z.number().optional(),
  etags: etagHintsSchema.readonly(),
  /** This is another execution's run, which must be recovered before the job's own can start. */
  recovering: z.boolean().optional(),
  /** Someone else took the lock or wrote the state. */
  conflict: z.boolean().optional(),
  /** A failed write of events has been logged. */
  warned: z.boolean().optional(),
});
/** Where a run is, and how much of it has been saved. */
export type RunPointer = Readonly<z.output<typeof runPointerFields>>;

/** Release 0.1.0 called the spec `plan`. */
const runPointerSchema = z.preprocess(
  (pointer) => (isObject(pointer) ? renameFields(pointer, { plan: 'spec' }) : pointer),
  runPointerFields,
);

export const itemPointerSchema = byteRangeSchema.extend({
  runId: z.string(),
  round: z.number(),
  index: z.number(),
  /** How often the execution had been redriven when this was sent. */
  redrives: z.number(),
});
/** Where in its round's object one task of a Map finds its request. */
export type ItemPointer = z.output<typeof itemPointerSchema>;

const nextStateSchema = z.discriminatedUnion('next', [
  z.object({ next: z.literal('plan') }),
  z.object({ next: z.enum(['publish', 'provision']), run: runPointerSchema, items: z.array(itemPointerSchema) }),
  z.object({ next: z.literal('advance'), run: runPointerSchema }),
  /** The outcome is stored under the run's id. A job that never became a run has only its refusal. */
  z.object({
    next: z.literal('done'),
    runId: z.string().optional(),
    failed: z.boolean(),
    refusal: failureSchema.optional(),
  }),
]);
/** The state that a run's loop goes to, perhaps after a wait. */
export type NextState = z.output<typeof nextStateSchema> & { waitSeconds?: number };

export const cursorSchema = nextStateSchema.and(
  z.object({
    job: jobSchema,
    /** At least as many events as this execution's history holds. */
    history: z.number(),
    /** How often the execution had been redriven when this was made. */
    redrives: z.number().optional(),
    waitSeconds: z.number().optional(),
    /** The history is nearly full, so the run goes on in a new `run` execution. */
    continue: z.literal(true).optional(),
  }),
);
export type Cursor = z.output<typeof cursorSchema>;

const reportSchema = z.object({
  /** The task did not return. This is the error's name. */
  lost: z.string().optional(),
  /** It started so long after it was sent that Step Functions may have retried it. */
  late: z.boolean().optional(),
  /** It only polled and learned nothing, so it wrote no result. */
  unchanged: z.boolean().optional(),
  /** Its events could not be written. */
  unrecorded: z.boolean().optional(),
  /** Why a `Publish` task failed. */
  failure: failureSchema.optional(),
});
/** What a task inside a Map leaves for the task after the Map. */
export type Report = z.output<typeof reportSchema>;

export const runTaskSchema = z.object({
  state: z.object({ cursor: cursorSchema, reports: z.array(reportSchema).optional() }),
  /** The execution that is calling. */
  driverArn: z.string(),
  /** Its kind. A definition that does not say takes a bare cursor back, and has no state for the clean-up. */
  machine: z.enum(['entry', 'run']).optional(),
  redrives: z.number(),
});
/** The event of a `Plan` or `Advance` task. */
export type RunTask = z.output<typeof runTaskSchema>;

export const leftoversSchema = z.object({
  runId: z.string(),
  stackName: z.string(),
  environment: z.string().optional(),
  /** The entry execution that closed the run. */
  executionArn: z.string(),
  /** The rounds that recoveries committed. They stay, so that no task of a stopped execution can commit them. */
  fences: z.array(z.number()),
  /** How many events the run had. Absent if its tasks wrote no event parts. */
  eventCount: z.number().optional(),
});
/** The files of a closed run that are still to be deleted. */
export type Leftovers = z.output<typeof leftoversSchema>;

export const advanceEventSchema = z.union([runTaskSchema, z.object({ leftovers: leftoversSchema })]);

export const provisionTaskSchema = z.object({ pointer: itemPointerSchema, redrives: z.number() });
export type ProvisionTask = z.output<typeof provisionTaskSchema>;
