import * as z from 'zod';
import type { Failure } from '../../core/errors';

const addressSchema = z.object({ stackName: z.string(), logicalId: z.string() });

export const exportedResourceSchema = addressSchema.extend({
  resourceType: z.string(),
  constructPath: z.string().optional(),
  /** How CloudFormation comes to have it. */
  action: z.enum(['IMPORT', 'CREATE']),
  /** What a create does to the resource that exists. */
  note: z.string().optional(),
});
export type ExportedResource = z.output<typeof exportedResourceSchema>;

/** What stands in the way of an export, and what to do about it. */
export type Obstacle = Failure & Partial<z.output<typeof addressSchema>>;

export interface ExportOutput {
  stackName: string;
  environment?: string;
  /** CloudFormation has the stack, and cdkplane no longer has. */
  exported: boolean;
  /** Absent for a dry run. */
  runId?: string;
  /** CloudFormation's id for it. */
  stackId?: string;
  resources: ExportedResource[];
  /** Only a dry run succeeds with any. */
  refusals: Obstacle[];
  warnings: string[];
}
