import * as z from 'zod';

// The parts of a state that tell of moves. `state.ts` puts them together.

const addressSchema = z.looseObject({ stackName: z.string(), logicalId: z.string() });

export const moveSchema = z.looseObject({ from: addressSchema, to: addressSchema });

/** Where a resource was created. Its generated name comes from this, and a custom resource's handler knows it by this. */
export const originSchema = addressSchema.extend({ stackId: z.string(), stackInstanceId: z.string().optional() });
export type Origin = z.infer<typeof originSchema>;

export const pastMoveSchema = moveSchema.extend({
  runId: z.string(),
  /** The resource's path before the move. */
  constructPath: z.string().optional(),
  /** In the stack that received it from another root stack: the `id` of the giver's outgoing move. */
  receiptFor: z.string().optional(),
});
export type PastMove = z.infer<typeof pastMoveSchema>;

export const outgoingMoveSchema = moveSchema.extend({
  /** The run that began the move, in either stack. */
  id: z.string(),
  /** If the receiver wrote this entry, the ETag that the state had before. A plan made on that state still holds. */
  markedOn: z.string().optional(),
});
