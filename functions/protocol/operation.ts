import * as z from 'zod';
import { isObject, type Json, type JsonObject } from '../core/json';
import { jsonObject } from './message';
import { takeOverTaskSchema } from './take-over/task';

// What the engine asks of a provider, and what the provider answers.

/** Who provisions a resource: one of our SDK providers, Cloud Control, or CloudFormation in a helper stack. */
export const layerSchema = z.enum(['sdk', 'cc-api', 'cloudformation']);
export type Layer = z.output<typeof layerSchema>;

export const addressSchema = z.object({ stackName: z.string(), logicalId: z.string() });
export type ResourceAddress = z.output<typeof addressSchema>;

export const identitySchema = z.object({
  /** It has cdkd's shape for the type, so that either tool can manage what the other made. */
  physicalId: z.string(),
  attributes: z.custom<Record<string, Json | undefined>>(isObject).optional(),
  /** What `Ref` gives, when that is neither the physical id nor what the provider's `ref` works out. */
  refValue: z.string().optional(),
  /** Whether a create found the setting in place, made by someone else. A create that takes one over cannot tell. */
  madeElsewhere: z.boolean().optional(),
  /** The attributes are secret, and are encrypted before they are stored. */
  noEcho: z.boolean().optional(),
  /** An update made another resource, and the cleanup is to delete the old one. */
  supersedes: z.boolean().optional(),
  /** The answer to an `exists` operation. */
  gone: z.boolean().optional(),
  /** The answer to a `snapshot` operation. */
  snapshotId: z.string().optional(),
});
/** What a provider reports of a resource. The physical id, the `Ref` value and the attributes may all differ. */
export type Identity = z.output<typeof identitySchema>;

/** A resource as it was recorded. cdkd may have written the record, so any property or attribute may be missing. */
export interface Existing<Properties = JsonObject> {
  physicalId: string;
  attributes: JsonObject;
  properties: Properties;
  /** The id was worked out from another tool's record and may be wrong, so finding nothing under it proves nothing. */
  guessedId?: boolean;
  /** Where a resource that has moved was created. */
  origin?: { stackId: string; logicalId: string };
}

const claimContextSchema = z.object({
  /** What other resources claim on the same parents. A provider never removes these. */
  ownedByOthers: z.array(z.string()).readonly().optional(),
  /** The settings to be written that cannot be someone else's: the stack has them, or their parent is new. */
  ours: z.array(z.string()).readonly().optional(),
  /** In a rollback: what the failed deploy overwrote or removed, and is to be put back. */
  restore: jsonObject.optional(),
});
/** What the rest of the stack claims, as far as it concerns one operation. Each string is a claim's `key`. */
export type ClaimContext = z.output<typeof claimContextSchema>;

const onResource = claimContextSchema.extend({
  resourceType: z.string(),
  layer: layerSchema,
  /** The attributes in use. Only CloudFormation must be told, because it gives none but those in a stack's outputs. */
  wantedAttributes: z.array(z.string()).optional(),
});
const onExisting = onResource.extend({
  existing: z.object({
    origin: z.object({ stackId: z.string(), logicalId: z.string() }).optional(),
    physicalId: z.string(),
    attributes: jsonObject,
    properties: jsonObject,
    guessedId: z.boolean().optional(),
  }),
});

export const operationSchema = z.discriminatedUnion('verb', [
  onResource.extend({
    verb: z.literal('create'),
    properties: jsonObject,
    generatedName: z.string().optional(),
    /** Whatever has the name is ours: it was generated for this operation, or it lies within a new parent. */
    freshName: z.boolean(),
    /** This run has just deleted the resource that had the name, and AWS may list it for a while yet. */
    vacatedName: z.boolean().optional(),
  }),
  onExisting.extend({
    verb: z.literal('update'),
    properties: jsonObject,
    /** The entries of the resource's `UpdatePolicy` that its type honours. */
    updatePolicy: jsonObject.optional(),
    /** It undoes the update of a deploy that failed. */
    isRollback: z.boolean().optional(),
  }),
  onExisting.extend({ verb: z.enum(['delete', 'exists', 'snapshot']) }),
  /** With `references`, it reads those plain `ssm` references instead of a resource. */
  onExisting.extend({
    verb: z.literal('read'),
    references: z.array(z.string()).optional(),
    takeOver: takeOverTaskSchema.optional(),
  }),
]);
/** One call of a provider's method, which may take several tasks. */
export type Operation = z.output<typeof operationSchema>;

export const recentChangesSchema = z.object({
  /** IAM changed just before the operation started, or since. */
  iam: z.boolean(),
  /** The physical ids of the new resources that the operation acts on or refers to. */
  newIds: z.array(z.string()),
});
/** The changes that a service may not have seen yet. */
export type RecentChanges = z.output<typeof recentChangesSchema>;

export const callbackContextSchema = z.object({
  /** How often the operation has started over. Each attempt has its own token. */
  attempt: z.number(),
  /** The results of the provider's finished steps, by name. */
  memo: jsonObject,
  /** What `create` returned. */
  created: identitySchema.optional(),
  /** What exists in AWS because of this operation, and must not be lost if it fails. */
  tracked: identitySchema.optional(),
  /** What dependents may use while the create waits for the resource to become stable. */
  reported: identitySchema.optional(),
  /** What `displace` found, by key. It is `null` where there was nothing. */
  displaced: jsonObject.optional(),
  /** An earlier task may have made a call whose result nobody saw. */
  uncertain: z.boolean().optional(),
  /** Something may have changed in AWS, so a failed update must be reverted. */
  touched: z.boolean().optional(),
  /** The error that is being retried, since when and until when. Any progress clears it. */
  retrying: z
    .object({ kind: z.string(), since: z.number(), until: z.number().optional(), tries: z.number() })
    .optional(),
  /** What `rollingOut` last reported. */
  rollout: z.object({ what: z.string(), seconds: z.number() }).optional(),
  /** A safety check before a delete that could not answer. */
  unverified: z.object({ guard: z.string(), reason: z.string() }).optional(),
});
/** All that one task of an operation hands to the next. CloudFormation's handlers use the same name for it. */
export type CallbackContext = z.output<typeof callbackContextSchema>;

export const INITIAL_CALLBACK_CONTEXT: CallbackContext = { attempt: 0, memo: {} };
