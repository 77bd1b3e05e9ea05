import * as z from 'zod';
import type { Json } from '../core/json';
import type { ParameterReset } from '../protocol/change-set';
import { originSchema, outgoingMoveSchema, pastMoveSchema } from '../protocol/moves/schemas';
import { type Layer, layerSchema } from '../protocol/operation';
import { parseDocument, readDocument } from './document';
import type { StackRef } from './keys';
import type { StateReader } from './state-bucket';

/** The oldest of cdkd's versions that holds all we need, so any cdkd since can show and destroy our stacks. */
export const NEW_STATE_VERSION = 8;

/** Parsed from JSON text, so there is nothing below the top level to check. */
export const jsonMap = z.record(z.string(), z.custom<Json>());

const textMap = z.record(z.string(), z.string());

// Every object is loose: a rewritten record keeps the fields that we do not know.
export const resourceRecordSchema = z.looseObject({
  physicalId: z.string(),
  resourceType: z.string(),
  properties: jsonMap.default({}),
  attributes: jsonMap.optional(),
  dependencies: z.array(z.string()).optional(),
  deletionPolicy: z.string().optional(),
  updateReplacePolicy: z.string().optional(),
  /** Absent in old records, which an SDK provider made. */
  provisionedBy: layerSchema.optional(),
  /** What `Ref` gives, where that cannot be worked out from the rest. */
  refValue: z.string().optional(),
  nameGeneration: z.number().optional(),
  /** The highest generation that its logical id has reached, if a rollback went back from there. */
  nameGenerationHigh: z.number().optional(),
  /** Which shape its generated name has. Absent means 1. */
  nameVersion: z.number().optional(),
  /** Create-only properties that `preferSdkRoute` left out. */
  acceptedCreateOnlyDrops: z.array(z.string()).optional(),
  /** The live resource may hold these instead of `properties`, so the next deploy updates it whatever the diff says. */
  attemptedProperties: jsonMap.optional(),
  /** The claims of which another resource has written another value since. */
  overwritten: z.array(z.string()).optional(),
  /** Its place in the CDK app, by which options can name it. */
  constructPath: z.string().optional(),
  /** The setting existed before the stack declared it, so the stack never removes it. */
  madeElsewhere: z.boolean().optional(),
  /** Its parent was deleted to be made again, which took this resource with it. */
  lostWithParent: z.boolean().optional(),
  /** Only a resource that has moved has it. */
  origin: originSchema.optional(),
  /** It came from another root stack, and no deploy of this one has succeeded since. */
  justReceived: z.boolean().optional(),
  /** While `revertDrift` has the live values in `properties`: what was recorded before. */
  propertiesBeforeDrift: jsonMap.optional(),
  /** `properties` come from a read, and have a mask where it did not show the value. */
  hasUnreadValues: z.boolean().optional(),
});

const pendingDeleteSchema = z.looseObject({
  logicalId: z.string(),
  /** `remnant` is a partial create: what a failed create, or a rolled back replacement, left behind. */
  cause: z.enum(['removed', 'replaced', 'remnant']),
  record: resourceRecordSchema,
  /** A delete was tried, and may have taken parts of the resource. */
  attempted: z.boolean().optional(),
  /** The deploy that replaced it has not succeeded, so it is still the stack's real resource. */
  uncommitted: z.boolean().optional(),
  /** This partial create was finished and then rolled back, so it may hold data. */
  complete: z.boolean().optional(),
});

const retainedSchema = z.looseObject({ logicalId: z.string(), record: resourceRecordSchema });

/** Without a `record`, that is still among the resources. */
const outgoingSchema = outgoingMoveSchema.extend({ record: resourceRecordSchema.optional() });

const stackStateSchema = z.looseObject({
  version: z.number().optional(),
  region: z.string().optional(),
  stackName: z.string().optional(),
  resources: z.record(z.string(), resourceRecordSchema),
  /** Output ids and export names share this map. */
  outputs: jsonMap.default({}),
  /** The outputs in which `***` is what the template has, and not cdkd's mask. */
  literalOutputs: jsonMap.optional(),
  /** When absent, every key of `outputs` can be imported. */
  exportNames: z.array(z.string()).optional(),
  /** Exports that an open run is about to change or remove. No stack may start importing them. */
  withdrawingExports: z.array(z.string()).optional(),
  /** Names that an open run is about to export. No other stack may take them. */
  claimedExports: z.array(z.string()).optional(),
  imports: z
    .array(z.looseObject({ sourceStack: z.string(), sourceRegion: z.string(), exportName: z.string() }))
    .optional(),
  outputReads: z
    .array(
      z.looseObject({
        sourceStack: z.string(),
        sourceRegion: z.string(),
        sourceAccount: z.string().optional(),
        outputName: z.string(),
      }),
    )
    .optional(),
  parentStack: z.string().optional(),
  parentLogicalId: z.string().optional(),
  parentRegion: z.string().optional(),
  /**
   * These two come from the assembly, and concern only a destroy: whether it is refused, and what it
   * must come before.
   */
  terminationProtection: z.boolean().optional(),
  stackDependencies: z.array(z.string()).optional(),
  /**
   * In a root stack: the values that its last successful deploy was given, and the defaults that it took. NoEcho values
   * are encrypted. Without the first, the values are not known.
   */
  givenParameters: textMap.optional(),
  defaultParameters: textMap.optional(),
  stackInstanceId: z.string().optional(),
  /** The id that it had in CloudFormation, which `AWS::StackId` and `AWS::StackName` keep. */
  cloudFormationStackId: z.string().optional(),
  /** In a root stack: its take-over has yet to delete CloudFormation's stack. No other run may change it. */
  isInCloudFormation: z.boolean().optional(),
  /** In a root stack that was taken over: from each name of the CDK's asset storage that it used, to ours. */
  bootstrapStorage: textMap.optional(),
  /** The highest name generation that each logical id has used up. */
  retiredNameGenerations: z.record(z.string(), z.number()).optional(),
  pendingDeletes: z.array(pendingDeleteSchema).optional(),
  /** In a root stack: what a failed deploy created and its rollback retained. A later deploy takes it back. */
  retainedOnRollback: z.array(retainedSchema).optional(),
  /** In a root stack: its latest moves, oldest first. */
  moved: z.array(pastMoveSchema).optional(),
  /** In a root stack: what is on its way to another root stack. This one never deletes it. */
  outgoing: z.array(outgoingSchema).optional(),
  lastModified: z.number().optional(),
});

export type ResourceRecord = z.infer<typeof resourceRecordSchema>;
export type PendingDelete = z.infer<typeof pendingDeleteSchema>;
export type RetainedResource = z.infer<typeof retainedSchema>;
export type OutgoingMove = z.infer<typeof outgoingSchema>;
export type StackState = z.infer<typeof stackStateSchema>;

/** The values of a root stack's parameters. NoEcho ones are encrypted, and an SSM-typed one has the name to read. */
export interface ParameterValues {
  /** With those that `previousParameters` kept. The same template and these values deploy the same again. */
  given: Record<string, string>;
  /** The defaults that the others took. */
  defaults: Record<string, string>;
  resets?: ParameterReset[];
}

export const layerOf = (record: ResourceRecord): Layer => record.provisionedBy ?? 'sdk';

/** Reads any version. */
export function parseState(text: string, key: string): StackState {
  return parseDocument(stackStateSchema, text, key);
}

export async function readState(
  bucket: StateReader,
  stack: StackRef,
): Promise<{ state: StackState; etag: string } | undefined> {
  const read = await readDocument(bucket, stackStateSchema, bucket.keys.state(stack));
  return read && { state: read.document, etag: read.etag };
}

/** The current records and the pending deletes. */
export function recordsOf(state: StackState): { logicalId: string; record: ResourceRecord }[] {
  return [
    ...Object.entries(state.resources).map(([logicalId, record]) => ({ logicalId, record })),
    ...(state.pendingDeletes ?? []),
  ];
}
