import * as z from 'zod';
import { jsonObject } from './message';

const resourceBoundsSchema = z.object({
  /** `delete-first` is a replacement that deletes the old resource before it creates the new one. */
  action: z.enum(['create', 'update', 'replace', 'delete-first']).optional(),
  /** All that it would have, with secrets hidden, and `UNKNOWN` where any value will do. */
  properties: jsonObject.optional(),
  /** The id that it would have afterwards, if planning could tell. */
  physicalId: z.string().optional(),
  /** The physical ids that would be deleted. What is retained is not among them. */
  deletes: z.array(z.string()).optional(),
  /** The physical id that would be imported. */
  imports: z.string().optional(),
  /** The address that its record would be moved from. */
  movedFrom: z.string().optional(),
});
export type ResourceBounds = z.output<typeof resourceBoundsSchema>;

export const boundsSchema = z.record(z.string(), resourceBoundsSchema);
/** The most that a plan lets the run of one root stack do, by `StackName:LogicalId`. It holds no secret. */
export type Bounds = z.output<typeof boundsSchema>;
