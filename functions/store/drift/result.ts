import * as z from 'zod';
import { differenceSchema, skippedSchema } from '../../protocol/reading';

const resource = z.object({
  logicalId: z.string(),
  stackName: z.string().optional().describe('Only for a resource of a nested stack: `Parent~LogicalId`.'),
  resourceType: z.string(),
  constructPath: z.string().optional(),
});

const driftedSchema = resource.extend({
  physicalId: z.string(),
  status: z.enum(['MODIFIED', 'DELETED']),
  differences: z.array(differenceSchema).describe('A value is `null` on the side that lacks it.'),
  restoreCommand: z.string().optional().describe('For a resource that is only scheduled for deletion.'),
  truncated: z.literal(true).optional().describe('Some differences are left out, or some values are cut short.'),
});

export const findingsSchema = z.object({
  inSync: z.number().describe('How many resources were read and found as they were deployed.'),
  drifted: z.array(driftedSchema),
  unchecked: z
    .array(resource.partial().extend({ reason: z.string() }))
    .describe('What could not be read. An entry without a `logicalId` stands for the whole stack.'),
  skipped: z
    .array(resource.extend({ properties: z.array(skippedSchema) }))
    .describe("The declared values that were not compared, such as secrets and a function's code."),
});

export const stackDriftSchema = z.object({
  stackName: z.string(),
  environment: z.string().optional().describe('Absent for the home environment.'),
  status: z.enum(['DRIFTED', 'IN_SYNC', 'PARTLY_CHECKED', 'NOT_CHECKED']),
  checkedAt: z.iso.datetime(),
  ...findingsSchema.shape,
});

export type FoundResource = z.infer<typeof resource>;
export type DriftedResource = z.infer<typeof driftedSchema>;
export type Findings = z.infer<typeof findingsSchema>;
/** What one check found in a root stack and the stacks nested in it. */
export type StackDrift = z.infer<typeof stackDriftSchema>;

/** The output of the state machine. */
export interface DriftOutput {
  stacks: StackDrift[];
}

export const noFindings = (): Findings => ({ inSync: 0, drifted: [], unchecked: [], skipped: [] });

export const notChecked = (reason: string): Findings => ({ ...noFindings(), unchecked: [{ reason }] });

export function driftStatusOf({ drifted, unchecked }: Pick<Findings, 'drifted' | 'unchecked'>): StackDrift['status'] {
  if (drifted.length > 0) return 'DRIFTED';
  if (unchecked.length === 0) return 'IN_SYNC';
  return unchecked.some(({ logicalId }) => logicalId === undefined) ? 'NOT_CHECKED' : 'PARTLY_CHECKED';
}
