import * as z from 'zod';
import { ERROR_CODES } from '../core/errors';
import type { Json } from '../core/json';
import { jsonObject } from './message';
import { layerSchema } from './operation';

// What the Read function is asked, and what it answers. Both travel only between Lambda functions.

const resourceToReadSchema = z.object({
  stackName: z.string(),
  logicalId: z.string(),
  resourceType: z.string(),
  layer: layerSchema,
  /** The live resource is compared with these properties. */
  existing: z.object({
    physicalId: z.string(),
    attributes: jsonObject,
    properties: jsonObject,
    guessedId: z.boolean().optional(),
  }),
  /** What other resources claim on it, such as a role's inline policies. Those are not its drift. */
  ownedByOthers: z.array(z.string()).readonly().optional(),
  wantsAttributes: z.boolean().optional(),
  /** `existing.physicalId` is only a name. The reading then has the real one. */
  lookUp: z.boolean().optional(),
  /**
   * The properties come from a template and not from a state, so their NoEcho values are not compared. Otherwise
   * whoever may plan could test guesses at a stored secret against a resource of their own.
   */
  fromTemplate: z.boolean().optional(),
});
export type ResourceToRead = z.output<typeof resourceToReadSchema>;

export const readRequestSchema = z.object({
  environment: z.string().optional(),
  resources: z.array(resourceToReadSchema),
});
export type ReadRequest = z.output<typeof readRequestSchema>;

/** A value is `null` on the side that lacks it. */
export const differenceSchema = z.object({ path: z.string(), expected: z.custom<Json>(), actual: z.custom<Json>() });
export type Difference = z.output<typeof differenceSchema>;

/** A declared value that was not compared. `reason` is `write-only`, `secret`, `unknown` or `unreadable`. */
export const skippedSchema = z.object({ path: z.string(), reason: z.string() });

const readingSchema = z.discriminatedUnion('status', [
  z.object({
    status: z.enum(['IN_SYNC', 'MODIFIED']),
    differences: z.array(differenceSchema),
    skipped: z.array(skippedSchema),
    /** The compared properties, with the live value wherever it differs. A live secret is `****`. */
    properties: jsonObject,
    attributes: jsonObject.optional(),
    physicalId: z.string().optional(),
  }),
  z.object({
    status: z.literal('DELETED'),
    /** For a resource that is only scheduled for deletion, the command that brings it back. */
    restoreCommand: z.string().optional(),
  }),
  z.object({
    status: z.literal('UNCHECKED'),
    reason: z.string(),
    /** AWS throttled the read or did not answer, so another try may succeed. */
    temporary: z.boolean().optional(),
  }),
]);
/** How one live resource compares with its properties. It holds no secret. */
export type Reading = z.output<typeof readingSchema>;

export const readReplySchema = z.union([
  z.object({ readings: z.array(readingSchema) }),
  z.object({ failure: z.object({ code: z.enum(ERROR_CODES), message: z.string() }) }),
]);
export type ReadReply = z.output<typeof readReplySchema>;
