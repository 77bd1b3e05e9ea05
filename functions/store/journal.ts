import * as z from 'zod';
import { operationTypeSchema } from '../protocol/event';
import { layerSchema } from '../protocol/operation';
import { readDocument } from './document';
import type { StackRef } from './keys';
import { jsonMap, resourceRecordSchema } from './state';
import type { StateReader } from './state-bucket';

const operationSchema = z.looseObject({
  logicalId: z.string(),
  changeType: operationTypeSchema,
  resourceType: z.string(),
  provisionedBy: layerSchema.optional(),
  /** One that cannot be read counts as missing, and its operation is skipped. */
  previousState: resourceRecordSchema.extend({ properties: jsonMap }).optional().catch(undefined),
  physicalId: z.string().optional(),
  properties: jsonMap.optional(),
  attemptedProperties: jsonMap.optional(),
  /** The nested stack that it belongs to. Absent for the root's own. */
  stackName: z.string().optional(),
  /** How an update was made. `replaced` leaves the old resource among the pending deletes; `recreated` does not. */
  how: z.enum(['in-place', 'replaced', 'recreated']).optional(),
  /** cdkd updated this nested stack, and kept no record of what it changed inside. */
  unrecordedInside: z.boolean().optional(),
  /** The resource came back from the pending deletes, so undoing this must not delete it. */
  revivedFrom: z.enum(['removed', 'replaced']).optional(),
  /** The resource was one that an earlier rollback had retained. */
  takenBack: z.boolean().optional(),
  /**
   * The resource was imported, and `previousState` is how it was found. The entry is an update, so that no reader of
   * the journal deletes it.
   */
  imported: z.boolean().optional(),
  /** The `UpdatePolicy` that the update was made under, which its rollback follows too. */
  updatePolicy: jsonMap.optional(),
  /** Settings from outside the stack that it overwrote or removed, for a rollback to put back. */
  displaced: jsonMap.optional(),
});

const segmentSchema = z.looseObject({
  runId: z.string().optional(),
  timestamp: z.number(),
  reason: z.string(),
  initialDeploy: z.boolean().optional(),
  cdkdVersion: z.string().optional(),
  /** By stack, the names of the exports that it imported when this deploy began. */
  importsBefore: z.record(z.string(), z.array(z.string())).optional(),
  /** In order of completion. */
  operations: z.array(operationSchema),
  failedOperations: z.array(operationSchema).optional(),
});

const journalSchema = z.looseObject({
  journalVersion: z.literal(1, 'only version 1 is understood; upgrade cdkplane'),
  stackName: z.string(),
  region: z.string(),
  /** Oldest first. Each is one failed deploy. */
  segments: z.array(segmentSchema),
});

export type JournalOperation = z.infer<typeof operationSchema>;
export type Segment = z.infer<typeof segmentSchema>;
export type Journal = z.infer<typeof journalSchema>;

export async function readJournal(bucket: StateReader, stack: StackRef): Promise<Journal | undefined> {
  return (await readDocument(bucket, journalSchema, bucket.keys.journal(stack)))?.document;
}
