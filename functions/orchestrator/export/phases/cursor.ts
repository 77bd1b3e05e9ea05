import * as z from 'zod';
import { typedList } from '../../../core/input';
import { failureSchema } from '../../../protocol/cursor';
import { provenanceSchema, rollbackInput } from '../../../protocol/input';

export const exportInput = z.strictObject({
  ...rollbackInput.pick({ stackName: true, environment: true, dryRun: true, lockTimeoutSeconds: true }).shape,
  ...provenanceSchema.shape,
  /** Addresses that CloudFormation cannot import, and is to create anew. */
  recreate: typedList.default([]),
  /** Undoes an export that was stopped, and starts no other. */
  abort: rollbackInput.shape.dryRun,
});
export type ExportInput = z.output<typeof exportInput>;

/** All that passes between the states of `export`. */
export const exportCursorSchema = z.object({
  job: exportInput
    .omit({ dryRun: true })
    .extend({ runId: z.string(), startedAt: z.number(), executionArn: z.string() }),
  phase: z.enum(['lock', 'plan', 'transfer', 'undo', 'restore-policies', 'close']),
  /** How many of the plan's steps are done. */
  step: z.number().default(0),
  /** CloudFormation has been asked for the current step. */
  isSent: z.boolean().optional(),
  /** How often the current step has been looked at. */
  looks: z.number().default(0),
  waitSeconds: z.number().optional(),
  /** Why the export is being undone or closed. */
  problem: failureSchema.optional(),
  /** What went wrong after CloudFormation had the stack. */
  warning: z.string().optional(),
  /** The last task failed at every try, and the state machine has put its error here. */
  caught: z.object({ Error: z.string(), Cause: z.string().default('') }).optional(),
});
export type ExportCursor = z.output<typeof exportCursorSchema>;

export const exportEventSchema = z.union([
  z.object({ cursor: exportCursorSchema }),
  z.object({ input: z.unknown(), executionArn: z.string() }),
]);
