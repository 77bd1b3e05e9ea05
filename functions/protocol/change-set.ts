import * as z from 'zod';
import type { Json } from '../core/json';
import { failureSchema } from './cursor';
import { commandSchema } from './input';
import { defineMessage, jsonObject } from './message';
import { layerSchema } from './operation';
import { securityChangeSchema } from './security-change';

const propertyChangeSchema = z.object({
  /** Dotted, with list indexes as numbers. */
  path: z.string(),
  before: z.custom<Json>().optional(),
  after: z.custom<Json>().optional(),
  /** The new value is known only after the deploy, and may turn out to be the same. */
  unknown: z.literal(true).optional(),
  forcesReplacement: z.literal(true).optional(),
});
export type PropertyChange = z.output<typeof propertyChangeSchema>;

const changeSchema = z.object({
  logicalId: z.string(),
  resourceType: z.string(),
  /** An import or a move may come with an update in place, and then has `properties`. */
  action: z.enum(['CREATE', 'UPDATE', 'REPLACE', 'DELETE', 'IMPORT', 'MOVE', 'FORGET']),
  provisionedBy: layerSchema,
  note: z.string().optional(),
  /** Only a resource of a nested stack has it. */
  stackName: z.string().optional(),
  /** Only an update or a replacement has them. */
  properties: z.array(propertyChangeSchema).optional(),
  /**
   * The same changes with lists, and JSON held in text, compared element by element. Absent if that adds nothing. An
   * added element has no `before` and its new index, and a removed one no `after` and its old index.
   */
  edits: z.array(propertyChangeSchema).optional(),
  /** Its place in the CDK app, if the template or the record says. */
  constructPath: z.string().optional(),
  /** A resource that holds data is deleted, replaced or emptied, or may be, and is not retained. */
  losesData: z.literal(true).optional(),
  /** A replacement that deletes the old resource before it creates the new one. */
  deletesFirst: z.literal(true).optional(),
  /** The id of the resource that is imported or forgotten. */
  physicalId: z.string().optional(),
  /** Where the record was, as `StackName:LogicalId`. A resource that is moved and then replaced has it too. */
  movedFrom: z.string().optional(),
});
/** What a run would do to one resource. */
export type Change = z.output<typeof changeSchema>;

/** Whether the change updates its resource in place, alone or after an import or a move. */
export const updatesInPlace = ({ action, properties }: Change): boolean =>
  action === 'UPDATE' || ((action === 'IMPORT' || action === 'MOVE') && properties !== undefined);

const refusalSchema = failureSchema.extend({
  stackName: z.string().optional(),
  environment: z.string().optional(),
  logicalId: z.string().optional(),
});
/** A reason why a run may not start, with the resource that it is about, if there is one. */
export type Refusal = z.output<typeof refusalSchema>;

const parameterResetSchema = z.object({ name: z.string(), before: z.string(), after: z.string() });
/** A parameter that the last deploy was given, and that returns to its default. A NoEcho value is hidden. */
export type ParameterReset = z.output<typeof parameterResetSchema>;

/** What a reviewer should see before one root stack is changed. A field is absent when there is nothing to say. */
export const risksSchema = z.object({
  broadensPermissions: z.literal(true).optional(),
  /** Logical ids. One in a nested stack is the address `Parent~Child:LogicalId`. */
  losesData: z.array(z.string()).optional(),
  parameterResets: z.array(parameterResetSchema).optional(),
});
export type Risks = z.output<typeof risksSchema>;

export const changeSetSchema = z.object({
  ...risksSchema.shape,
  securityChanges: z.array(securityChangeSchema).optional(),
  stackName: z.string(),
  /** The stack's, as a URI. It is absent for the home environment. */
  environment: z.string().optional(),
  command: commandSchema,
  /** It holds for the request with this SHA-256 digest, as long as the states and the lookups stay the same. */
  requestDigest: z.string(),
  /** By stack. A stack that has no state yet is absent. */
  stateETags: z.record(z.string(), z.string()),
  /** What was read from the account, by a description such as `Fn::ImportValue shop-jobs`. */
  lookups: jsonObject,
  /** All that might change. A change whose new value is unknown may turn out to be none. */
  changes: z.array(changeSchema),
  /** Each `path` is an output's id. */
  outputChanges: z.array(propertyChangeSchema),
  /** Settings of the stack itself, such as `terminationProtection`. Absent when none changes. */
  settingChanges: z.array(propertyChangeSchema).optional(),
  refusals: z.array(refusalSchema),
  warnings: z.array(z.string()).optional(),
});
/** What a request would do to one root stack and its nested stacks. It holds no secret. */
export type ChangeSet = z.output<typeof changeSetSchema>;

/** A failed execution has no output, so a dry run that is refused stores this for the command line. */
export const refusedDryRunFormat = defineMessage(
  z.object({ refusals: z.array(refusalSchema), changeSets: z.array(changeSetSchema) }),
);

/** The message of an error that stands for all of these, and has the first one's code. */
export function describeRefusals([first, ...others]: readonly Refusal[]): string {
  const more = others.map(({ code, message }) => `  ${code}: ${message}`);
  return [first?.message, ...(more.length > 0 ? ['Also refused:', ...more] : [])].join('\n');
}
