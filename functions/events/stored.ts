import * as z from 'zod';
import { tryParseJson } from '../core/json';
import { ENDINGS, type Ending, originOf } from '../protocol/event';
import { withPaths } from './paths';

const LONGEST_TEXT = 16_384;
/** The index is written by every run, and holds the summaries of twenty. */
const LONGEST_IN_SUMMARY = 300;

// Anyone with access to the bucket may have written these files. A field of the wrong type is dropped and the rest of
// its event is kept; unknown fields are dropped too, so nothing but metadata can reach a reader.
const cutTo =
  (most: number) =>
  (value: string): string =>
    value.length > most ? `${value.slice(0, most - 1)}…` : value;
const text = z.string().overwrite(cutTo(LONGEST_TEXT));
const optional = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> => schema.optional().catch(undefined);
const count = z.number().nullable().catch(null).describe('Null when the stored count is not a number.');

const eventErrorSchema = z.object({
  name: text.catch('Error'),
  message: text.catch(''),
  awsErrorCode: optional(text),
  requestId: optional(text),
  ownLines: optional(z.boolean()),
});

const origin = {
  caller: optional(text).describe("Who started the run. Like `gitCommit` and `message`, it is the caller's own word."),
  gitCommit: optional(text),
  message: optional(text),
  planId: optional(text).describe('The stored plan that the run applied.'),
  release: optional(text).describe('The run id of the release that the run returned to.'),
};

const conclusion = {
  ending: optional(z.enum(ENDINGS)).describe('How a run that did not succeed ended. A plain failure has none.'),
  needsRollback: optional(z.literal(true)).describe('The run left changes that a rollback would undo.'),
  changedOnly: optional(z.array(text)).describe('The deploy changed no resource, only `outputs` or `settings`.'),
};

const cause = { cause: text.describe('New causes may appear.'), service: optional(text) };

export const storedEventSchema = z.object({
  timestamp: optional(text),
  eventType: text.describe('New types may appear.'),
  stackName: optional(text),
  command: optional(text),
  region: optional(text),
  cdkdVersion: optional(text),
  result: optional(text),
  counts: optional(
    z.object({ created: count, updated: count, deleted: count, failed: count.optional(), skipped: count.optional() }),
  ),
  operation: optional(text),
  replacement: optional(z.literal(true)).describe("The `UPDATE` puts a new resource in the old one's place."),
  logicalId: optional(text),
  resourceType: optional(text),
  constructPath: optional(text),
  rollbackAction: optional(text).describe('What a rollback does to the resource. `operation` is what it undoes.'),
  provisionedBy: optional(text),
  physicalId: optional(text),
  durationMs: optional(z.number()),
  reason: optional(text),
  guard: optional(text),
  waitingFor: optional(text),
  until: optional(text),
  stabilizing: optional(
    z.array(z.object({ stackName: text, logicalId: text, resourceType: text, constructPath: optional(text) })),
  ),
  remaining: optional(z.number()),
  outputs: optional(z.record(z.string(), z.unknown())),
  unknownOutputs: optional(z.array(text)),
  error: optional(eventErrorSchema),
  constructs: optional(z.array(z.object({ stackName: text, logicalId: text, constructPath: optional(text) }))).describe(
    "The construct paths of the logical ids in a refused run's error.",
  ),
  executionArn: optional(text),
  ...origin,
  after: optional(z.object({ stackName: text, logicalId: text })),
  total: optional(z.number()).describe('How many resources the run, or its rollback, changes at most.'),
  waits: optional(z.array(z.object({ ...cause, startedAt: text, durationMs: optional(z.number()) }))),
  queued: optional(z.array(z.object({ ...cause, count: z.number() }))),
  ...conclusion,
  part: optional(text),
});

export const storedRunSchema = z.object({
  runId: z.string(),
  command: optional(text),
  cdkdVersion: optional(text),
  startedAt: optional(text),
  finishedAt: optional(text),
  result: z.enum(['SUCCEEDED', 'FAILED', 'UNKNOWN']).catch('UNKNOWN'),
  eventCount: count,
  ...conclusion,
  error: optional(z.object({ name: text, message: text.overwrite(cutTo(LONGEST_IN_SUMMARY)) })).describe(
    'Why it failed, in short.',
  ),
  ...origin,
});

/** This is an event as it is read back. Every `RunEvent` fits this type. */
export type StoredEvent = z.infer<typeof storedEventSchema>;
/** One entry of `index.json`. An interrupted run is `UNKNOWN` and has no end. */
export type StoredRun = z.infer<typeof storedRunSchema>;

/** Skips lines that are not events, such as a half-written last line. */
export function parseEvents(lines: string): StoredEvent[] {
  return lines.split('\n').flatMap((line) => storedEventSchema.safeParse(tryParseJson(line)).data ?? []);
}

export function finishOf(events: readonly StoredEvent[]): StoredEvent | undefined {
  return events.findLast(({ eventType }) => eventType === 'RUN_FINISHED');
}

/** Returns the time that a run id starts with, in ISO 8601. */
export function startOf(runId: string): string {
  return runId.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})Z.*/, '$1-$2-$3T$4:$5:$6.$7Z');
}

/** An earlier release recorded no ending. Only our runs name an execution: one of cdkd's may well be going on. */
function endingOf(
  start: StoredEvent | undefined,
  finish: StoredEvent | undefined,
  events: readonly StoredEvent[],
): Ending | undefined {
  if (!finish) return start?.executionArn ? 'interrupted' : undefined;
  if (finish.ending || finish.result !== 'FAILED') return finish.ending;
  const has = (type: RegExp): boolean => events.some(({ eventType }) => type.test(eventType));
  if (has(/^ROLLBACK_RESOURCE_(FAILED|SKIPPED)$/)) return 'rollback-incomplete';
  if (finish.error?.name === 'CANCELLED') return 'cancelled';
  if (start?.command === 'deploy' && has(/^ROLLBACK_FINISHED$/) && !finish.needsRollback) return 'rolled-back';
  return start?.executionArn && !finish.counts ? 'refused' : undefined;
}

/** A run without `RUN_FINISHED` was interrupted or is still going, so its result is `UNKNOWN`, never `FAILED`. */
export function summarize(runId: string, events: readonly StoredEvent[]): StoredRun {
  const start = events.find(({ eventType }) => eventType === 'RUN_STARTED');
  const finish = finishOf(events);
  return storedRunSchema.parse({
    runId,
    command: start?.command,
    cdkdVersion: start?.cdkdVersion,
    startedAt: start?.timestamp,
    finishedAt: finish?.timestamp,
    result: finish?.result,
    eventCount: events.length,
    ending: endingOf(start, finish, events),
    needsRollback: finish?.needsRollback,
    changedOnly: finish?.changedOnly,
    error: finish?.error && { ...finish.error, message: withPaths(finish.error.message, events) },
    ...originOf(start ?? {}),
  });
}
