import * as z from 'zod';

export const takeOverRequestSchema = z.object({
  /** The ids that `import` gave, by `StackName:LogicalId`. */
  givenIds: z.record(z.string(), z.string()),
  /** CloudFormation's names of the stacks that this execution takes over first, with the nested ones. */
  earlierStacks: z.array(z.string()),
  /** What this stack and its nested ones import from the execution's other stacks, by our names. */
  imports: z.array(z.object({ stackName: z.string(), sourceStack: z.string(), exportName: z.string() })),
  /** The execution's other stacks, which it does not deploy. */
  leftOut: z.array(z.string()),
});
/** Says that a request takes its stack over from CloudFormation, instead of deploying it. */
export type TakeOverRequest = z.output<typeof takeOverRequestSchema>;
