import * as z from 'zod';
import { ERROR_CODES } from '../core/errors';
import { isObject, type JsonObject } from '../core/json';
import { eventErrorSchema, operationTypeSchema, queuedSchema, type RunEvent, waitSchema } from './event';
import { defineMessage, renameFields } from './message';
import {
  addressSchema,
  callbackContextSchema,
  identitySchema,
  operationSchema,
  recentChangesSchema,
} from './operation';

// The two messages between the orchestrator and a `Provision` task. Both travel through the work bucket.

const eventOptionsSchema = z.object({
  operation: operationTypeSchema,
  replacement: z.literal(true).optional(),
  rollback: z.boolean().optional(),
  /** An earlier operation of the same step has written the event that starts this. */
  continued: z.boolean().optional(),
  /** A later operation of the same step writes the event that ends this. */
  unfinished: z.boolean().optional(),
  /** A failure is reported as a skip, because this deletes a resource that was replaced successfully. */
  failsAsSkip: z.boolean().optional(),
  /** A refusal to update in place is no failure, because the step goes on to replace the resource. */
  mayReplace: z.boolean().optional(),
  /** The final snapshot that an earlier operation of the same step took. */
  snapshotId: z.string().optional(),
  notice: z.string().optional(),
});
/** How a task's events describe its operation. A task with none writes no events. */
export type EventOptions = z.output<typeof eventOptionsSchema>;

const taskRequestSchema = addressSchema.extend({
  /** The stack whose history the events join. */
  rootStackName: z.string(),
  /** Where the resource is, as a URI. Only an earlier release leaves it out, and means the home environment. */
  environment: z.string().optional(),
  stackId: z.string(),
  operationId: z.string(),
  operation: operationSchema,
  callbackContext: callbackContextSchema,
  eventOptions: eventOptionsSchema.optional(),
  /** This task is to write `RESOURCE_STARTED`. */
  announce: z.boolean(),
  after: addressSchema.optional(),
  constructPath: z.string().optional(),
  /** These two go on the operation's first event. */
  waits: z.array(waitSchema).optional(),
  queued: z.array(queuedSchema).optional(),
  /** A record that does not say what to delete is skipped, instead of failing. */
  maySkip: z.boolean(),
  /** The deploy has been cancelled or has failed, so a rollout is to be stopped. */
  stopping: z.boolean().optional(),
  /** Something that it depends on is not stable yet, and the run is still waiting for that. */
  early: z.boolean().optional(),
  startedAt: z.number(),
  sentAt: z.number(),
  /** No call starts after this time. */
  notAfter: z.number(),
  propagatingUntil: z.number(),
  recent: recentChangesSchema.optional(),
  /** It was upgraded from version 1. In the middle of an upgrade, its sender may read only that version. */
  fromVersion1: z.boolean().optional(),
});
export type TaskRequest = z.output<typeof taskRequestSchema>;

const endings = [
  z.object({ status: z.literal('done'), identity: identitySchema.partial() }),
  z.object({ status: z.literal('skipped'), reason: z.string() }),
  z.object({ status: z.literal('failed'), error: eventErrorSchema, code: z.enum(ERROR_CODES).optional() }),
  /** Without `retryInMs` it waits for AWS to finish, and the scheduler picks the time of the next poll. */
  z.object({ status: z.literal('pending'), retryInMs: z.number().optional() }),
] as const;
/** How one task ended. */
export type TaskEnd = z.output<(typeof endings)[number]>;
/** How an operation ended. */
export type OperationEnd = Exclude<TaskEnd, { status: 'pending' }>;

const taskResultSchema = z.object({ callbackContext: callbackContextSchema }).and(
  z.union([
    z.union(endings).and(z.object({ at: z.number(), events: z.array(z.custom<RunEvent>(isObject)) })),
    /** This is saved before a call that must not be repeated blindly. The task may still be running. */
    z.object({ status: z.literal('checkpoint') }),
  ]),
);
export type TaskResult = z.output<typeof taskResultSchema>;

/** Version 1 had other names for the parts of an operation, in messages and in checkpoints alike. */
export function upgradeOperationFields({ work, ...fields }: JsonObject): JsonObject {
  const renamed = renameFields(fields, { continuation: 'callbackContext', telling: 'eventOptions' });
  return isObject(work) ? { ...renamed, operation: renameFields(work, { spared: 'ownedByOthers' }) } : renamed;
}

export const taskRequestFormat = defineMessage(taskRequestSchema, (older) => ({
  ...upgradeOperationFields(older),
  fromVersion1: true,
}));
export const taskResultFormat = defineMessage(taskResultSchema, upgradeOperationFields);

/** The result in the version of its request. A reader that lost the callback context could create a resource twice. */
export function formatResultFor({ fromVersion1 }: TaskRequest, result: TaskResult): string {
  const { callbackContext, ...rest } = result;
  return fromVersion1 ? JSON.stringify({ ...rest, continuation: callbackContext }) : taskResultFormat.format(result);
}

/**
 * From this time a task cannot still be calling AWS. A call that began in time is abandoned halfway between
 * `notAfter` and this, which leaves time to write the result.
 */
export function lostAfter({ sentAt, notAfter }: Pick<TaskRequest, 'sentAt' | 'notAfter'>): number {
  return notAfter + (notAfter - sentAt);
}
