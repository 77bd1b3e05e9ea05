import * as z from 'zod';

// What the engine asks of Provision while a stack is taken over from CloudFormation.

const dataOutputSchema = z.object({ logicalId: z.string(), attribute: z.string(), isList: z.boolean() });
/** A value of a custom resource's `Data`. CloudFormation shows it only in an output. */
export type DataOutput = z.output<typeof dataOutputSchema>;

const plannedStackSchema = z.object({
  /** Our name for it. */
  stackName: z.string(),
  stackId: z.string(),
  /** Changes with its template, its parameters, its tags and its physical ids, but not with our own update. */
  fingerprint: z.string(),
  /** What each question mark in the template stands for, in order. Absent if each stands for itself. */
  characters: z.string().optional(),
  dataOutputs: z.array(dataOutputSchema),
});
/** One of CloudFormation's stacks as planning saw it. */
export type CloudFormationStack = z.output<typeof plannedStackSchema>;

const stacks = z.array(plannedStackSchema);

export const takeOverTaskSchema = z.discriminatedUnion('action', [
  /** Finds our id for the resource that has this physical id in CloudFormation, or confirms the one that the user gave. */
  z.object({ action: z.literal('identify'), givenId: z.string().optional() }),
  /** Sets Retain on every resource. */
  z.object({ action: z.literal('retain'), stacks }),
  /** Waits until CloudFormation has no operation under way on the stack. */
  z.object({ action: z.literal('wait') }),
  /** A run that only finishes an earlier one has no `stacks`. */
  z.object({ action: z.literal('delete'), stacks }),
]);
export type TakeOverTask = z.output<typeof takeOverTaskSchema>;

/** What is fixed when a take-over starts. Addresses are `StackName:LogicalId`. */
export interface TakeOverSpec {
  /** CloudFormation's id for the root stack. */
  stackId: string;
  /** An earlier run has saved the records, and only the delete is left. The other fields are then empty. */
  isRecorded?: boolean;
  /** Each nested stack comes after its parent. */
  stacks: CloudFormationStack[];
  /** CloudFormation's, by address. */
  physicalIds: Record<string, string>;
  /** Those of our ids that the user gave, by address. */
  givenIds: Record<string, string>;
  /** From each name of the CDK's asset storage that the stack uses, to ours. */
  bootstrapStorage: Record<string, string>;
}

/** The name of a `Data` value among the attributes that `retain` returns. */
export const dataKey = (stackName: string, logicalId: string, attribute: string): string =>
  `${stackName}:${logicalId}.${attribute}`;
