import * as z from 'zod';

// What a state and a request say of moves.

const addressSchema = z.looseObject({ stackName: z.string(), logicalId: z.string() });

const moveSchema = z.looseObject({ from: addressSchema, to: addressSchema });

/** Where a resource was created. Its generated name comes from this, and a custom resource's handler knows it by this. */
export const originSchema = addressSchema.extend({ stackId: z.string(), stackInstanceId: z.string().optional() });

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

/** The moves of a deploy that begin or end in one root stack. */
export const assignedMovesSchema = z.object({ resolved: z.array(moveSchema), warnings: z.array(z.string()) });
export type AssignedMoves = z.infer<typeof assignedMovesSchema>;
