import * as z from 'zod';
import { ERROR_CODES } from '../core/errors';
import { typedEnvironment, typedFlag, typedSeconds } from '../core/input';
import { TIMED_ID } from '../core/timed-id';

/** A report id is the UTC start time and eight hex digits. */
export const GC_REPORT_ID = TIMED_ID;

export const DEFAULT_AGE = '30d';
export const DEFAULT_KEEP_RELEASES = 10;
const MOST_RELEASES = 1_000;
export const DEFAULT_LOCK_TIMEOUT_SECONDS = 900;
/** Waiting any longer could fill the execution's history. */
const LONGEST_LOCK_TIMEOUT_SECONDS = 6 * 3_600;

const AGE_HINT = 'expected a number and one of d, h, m or s, such as "30d"';
const RELEASES_HINT = `expected a whole number from 0 to ${MOST_RELEASES}`;

export const gcInputSchema = z.strictObject({
  olderThan: z
    .string(AGE_HINT)
    .regex(/^\d{1,8}(\.\d{1,8})?[dhms]$/, AGE_HINT)
    .optional(),
  keepReleases: z
    .preprocess(
      (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
      z
        .number(RELEASES_HINT)
        .refine((count) => Number.isInteger(count) && count >= 0 && count <= MOST_RELEASES, RELEASES_HINT),
    )
    .optional(),
  environment: typedEnvironment.optional(),
  dryRun: typedFlag.optional(),
  reportId: z.string().regex(GC_REPORT_ID, "expected the reportId of a dry run's output").optional(),
  lockTimeoutSeconds: typedSeconds
    .pipe(z.number().max(LONGEST_LOCK_TIMEOUT_SECONDS, `can be ${LONGEST_LOCK_TIMEOUT_SECONDS} at most`))
    .optional(),
});

export const gcKindSchema = z.enum(['objects', 'images', 'placeholders']);
export const tallySchema = z.object({ count: z.number(), bytes: z.number() });
/** The asset bucket and image repository that the region's marker names. */
export const gcStorageSchema = z.object({ bucket: z.string(), repository: z.string() });
export const gcFailureSchema = z.object({ code: z.enum(ERROR_CODES), message: z.string() });

/** The output and the stored report share these fields. The tallies count what gc deleted, or would in a dry run. */
export const gcResultSchema = z.object({
  reportId: z.string(),
  region: z.string(),
  /** Absent for the home environment. */
  environment: z.string().optional(),
  dryRun: z.boolean(),
  objects: tallySchema,
  images: tallySchema,
  placeholders: tallySchema,
  /** Deleted bytes are either freed, or hidden: still stored as old versions. */
  bytesFreed: z.number(),
  bytesHidden: z.number(),
  warnings: z.array(z.string()),
});
export type GcResult = z.output<typeof gcResultSchema> & { reportUrl: string };
/** The result of the first environment, with those of the others if there are any. */
export type GcOutput = GcResult & { otherEnvironments?: GcResult[] };

const jobSchema = z.object({
  reportId: z.string(),
  startedAt: z.number(),
  olderThan: z.string(),
  /** gc keeps whatever was uploaded or last used at or after this time. */
  cutoff: z.number(),
  keepReleases: z.number().default(DEFAULT_KEEP_RELEASES),
  dryRun: z.boolean(),
  /** The report id of an approved dry run. This run deletes only what that one listed. */
  planId: z.string().optional(),
  lockTimeoutSeconds: z.number(),
  storage: gcStorageSchema.optional(),
  /** Absent for the home environment. */
  environment: z.string().optional(),
  /** With several environments: the URIs of those that follow, and the reports of those that came before. */
  series: z.object({ remaining: z.array(z.string()), reportIds: z.array(z.string()) }).optional(),
});
/** One run of gc, in one environment. It travels through Step Functions, so its size must not grow with the account. */
export type Job = z.output<typeof jobSchema>;

const dividedJobSchema = jobSchema.extend({ shards: z.number(), ranges: z.number() });
/** A job after `prepare`, which divides the state files into shards and the asset bucket into key ranges. */
export type DividedJob = z.output<typeof dividedJobSchema>;

const startAfter = z.string().optional();
const lockedSince = z.number().optional();

const partSchema = z.object({ kind: gcKindSchema, range: z.number(), page: z.number(), startAfter });
/** What one `sweep` task examines: one page of a key range, or all images. */
export type Part = z.output<typeof partSchema>;

const event = <Task extends string, State extends z.ZodType>(task: Task, state: State) =>
  z.object({ task: z.literal(task), state });

/** Running executions hold these task and field names, so none of them may change. */
export const gcEventSchema = z.discriminatedUnion('task', [
  // The `start` task validates the user's input itself, so that a mistake ends as INVALID_INPUT.
  event('start', z.unknown()),
  event('prepare', z.object({ job: jobSchema, lockedSince })),
  event('scan', z.object({ job: dividedJobSchema, shard: z.number() })),
  event('sweep', z.object({ job: dividedJobSchema, part: partSchema })),
  event('delete', z.object({ job: dividedJobSchema, startAfter, lockedSince })),
  event(
    'report',
    z.object({
      job: z.union([dividedJobSchema, jobSchema]),
      failure: gcFailureSchema.optional(),
      /** The output of a Catch: a failure inside a Map, or a task that used up its retries. */
      caught: z.object({ Error: z.string().nullish(), Cause: z.string().nullish() }).optional(),
    }),
  ),
]);
export type GcEvent = z.output<typeof gcEventSchema>;
export type GcTask = GcEvent['task'];
export type GcState<Task extends GcTask> = Extract<GcEvent, { task: Task }>['state'];
