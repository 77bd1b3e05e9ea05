import * as z from 'zod';
import { defineMessage } from '../../protocol/message';
import { findingsSchema, stackDriftSchema } from '../../store/drift/result';
import { DRIFT_WORK_PREFIX, stateEtagsSchema } from '../../store/drift/stored';

// One execution is one job. Its tasks pass pointers, and keep the stacks and their results in the work bucket.

const jobSchema = z.object({ checkId: z.string(), executionArn: z.string() });
export type Job = z.output<typeof jobSchema>;

/** Rates are counted by account, so an account's stacks are checked by one task after another. */
const turnSchema = z.object({ account: z.string(), round: z.number() });
export type Turn = z.output<typeof turnSchema>;

export const driftEventSchema = z.discriminatedUnion('task', [
  z.object({ task: z.literal('start'), input: z.unknown(), executionArn: z.string() }),
  z.object({ task: z.literal('check'), job: jobSchema, turn: turnSchema }),
  z.object({ task: z.literal('report'), job: jobSchema, turns: z.array(turnSchema) }),
]);
export type DriftEvent = z.output<typeof driftEventSchema>;

/** How far the check of a large stack has come. `next` is the index of its first unread resource. */
const progressSchema = z.object({ findings: findingsSchema, stateEtags: stateEtagsSchema, next: z.number() });
export type Progress = z.output<typeof progressSchema>;

const roundSchema = z.object({
  /** What the task before this round finished. */
  done: z.array(stackDriftSchema),
  pending: z.array(
    z.object({ stackName: z.string(), environment: z.string().optional(), progress: progressSchema.optional() }),
  ),
});
export type Round = z.output<typeof roundSchema>;
export const roundFormat = defineMessage(roundSchema);

export const roundKey = ({ checkId }: Job, { account, round }: Turn): string =>
  `${DRIFT_WORK_PREFIX}${checkId}/${account}/${round}.json`;
