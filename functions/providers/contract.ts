import type * as z from 'zod';
import type { Environment } from '../core/environment';
import type { Json, JsonObject } from '../core/json';
import type { ClaimContext, Existing, Identity, RecentChanges } from '../protocol/operation';
import type { ProviderInfo, Traits } from '../resource-types/provider-traits';
import type { Connection } from '../store/backend';

export type { Existing, Identity, Traits };

/** The call that creates a resource, and the way to find the resource again if that call's reply is lost. */
export type Creation =
  /** The call sends `context.token`, so repeating it gives the same resource. */
  | { foundBy: 'token'; create(): Promise<Identity> }
  /** The properties fix the identity. An existing resource is refused, unless the name was just generated. */
  | { foundBy: 'name'; find(): Promise<Identity | undefined>; create(): Promise<Identity> }
  /** The call itself sets `context.tag`. */
  | { foundBy: 'tag'; find(): Promise<Identity | undefined>; create(): Promise<Identity> }
  /** The new resource is the one that `list` lacked beforehand. `list` returns only those that match the properties. */
  | { foundBy: 'listing'; list(): Promise<Identity[]>; create(): Promise<Identity> }
  /** The resource is a setting on another one, such as a policy, and writing it twice is harmless. */
  | { foundBy: 'overwrite'; identity: Identity; create(): Promise<unknown> };

/** A memo is stored between tasks, so it may hold ids and statuses but never a property's value. */
// biome-ignore lint/suspicious/noConfusingVoidType: most steps return nothing
export type Memo = Json | undefined | void;

/**
 * What a provider can do during one task, which is a short burst of calls for one resource. Each task runs the
 * provider's method again from the top until it returns. `create`, `once` and `until` remember what is done, so the
 * method reads as straight-line code. A provider never sleeps or retries. It throws, and the runtime decides which
 * errors to retry.
 */
export interface ProviderContext extends Required<ClaimContext> {
  readonly environment: Environment;
  readonly stackName: string;
  readonly stackId: string;
  readonly logicalId: string;
  readonly resourceType: string;
  /** This operation's UUID. It is saved before the first call, and is the same in every task until `startOver`. */
  readonly token: string;
  /** The tag that marks a resource created with `foundBy: 'tag'`. */
  readonly tag: { Key: string; Value: string };
  /** The generated name, for a type that has no name property. Other types find it among their properties. */
  readonly generatedName: string | undefined;
  /** Nothing else can have the new resource's name: it was just generated, or this deploy created the parent. */
  readonly freshName: boolean;
  /** Until this time, an error that looks like IAM's propagation delay is retried. */
  readonly propagatingUntil: number;
  readonly recent: RecentChanges;
  /** The update undoes a failed deploy's, so it leaves what AWS cannot take back, such as an engine's upgrade. */
  readonly isRollback: boolean;
  /** How often the operation has started over. */
  readonly attempt: number;
  /**
   * The deploy has been cancelled, or another resource has failed. Only an update under an `UpdatePolicy` is told. It
   * then starts no rollout, stops the one that it has started, and fails.
   */
  readonly stopping: boolean;
  /** Only the Cloud Control and custom resource providers use this, for the schema cache and for responses. */
  readonly connection: Connection;

  /** Gives a client that never retries, and starts no call after the task's deadline. */
  client<Client>(Constructor: new (config: object) => Client): Client;
  /** Creates the resource exactly once across all tasks. A later failure leaves it tracked for cleanup. */
  create(creation: Creation): Promise<Identity>;
  /** Records that the resource exists, when `create` has not done so, so that a failure cleans it up. */
  track(identity: Identity | undefined): void;
  /**
   * Call this in a create that has its id and is about to wait. Dependents may then start, with the attributes given, so
   * give only those that the create will also return. After `startOver` those dependents are applied again.
   */
  reportIdentity(identity: Identity): void;
  /** Skips the action once it has succeeded. A lost reply repeats it, so it must be safe to repeat. */
  once<T extends Memo>(name: string, action: () => Promise<T>): Promise<T>;
  /** Does the same as `once`, and drops the call's reply. */
  call(name: string, action: () => Promise<unknown>): Promise<void>;
  /**
   * Ends the task as pending until the probe gives something other than `undefined` or `false`. The scheduler decides
   * when to probe again, unless `lookAgainInMs` is given.
   */
  until<T extends Memo>(name: string, probe: () => Promise<T | undefined | false>, lookAgainInMs?: number): Promise<T>;
  /**
   * Call this before overwriting or removing something that the stack does not claim. What `look` finds is saved
   * before the write, and a rollback receives it in `restore` under the same key.
   */
  displace(key: string, look: () => Promise<Json | undefined>): Promise<void>;
  /** Saves the callback context before the next call. This costs one write to S3. */
  checkpoint(): Promise<void>;
  /** Delays an action until this task's result is saved. A crash in between skips the action. */
  afterSave(action: () => Promise<void>): Promise<void>;
  /** Ends the task to retry later. The operation fails with the error once it has lasted for `timeoutSeconds`. */
  retryLater(error: unknown, timeoutSeconds: number): never;
  /** Like `retryLater`, but also forgets every finished step and takes a new token. Use it after a definite failure. */
  startOver(error: unknown, timeoutSeconds: number): never;
  /**
   * Reports a gradual change that AWS is making. `what` completes "waiting for" in the events, and `seconds` is the time
   * that the change is meant to take, which is added to the resource's timeout.
   */
  rollingOut(what: string, seconds?: number): void;
  /** Records that a safety check before a delete could not answer. */
  guardIndeterminate(guard: string, reason: string): void;
}

export type Attributes = Record<string, Json | undefined>;

/** A property that is `undefined` is not set. Parts of AWS's replies may be used as they are, where their shape fits. */
export type LiveProperties = Record<string, unknown>;

/** A read gives this, at any depth, for a value that is write-only for this resource alone. The declared one then stands. */
export const UNCOMPARED = '\u0000not compared';

/** A read gives this for a value that AWS has and withholds. The resource is then unchecked, unless it has other drift. */
export const UNREADABLE = '\u0000not readable';

// biome-ignore lint/suspicious/noConfusingVoidType: most updates leave the identity as it is
type Updated = Partial<Identity> | void;

/** A provider's operations. They know nothing of state files, events or Step Functions. */
export interface Operations<Properties = JsonObject, Recorded = JsonObject> {
  create(properties: Properties, context: ProviderContext): Promise<Identity>;
  /** Resets what was removed, and leaves alone what was never declared. Returns what changed of the identity. */
  update(existing: Existing<Recorded>, properties: Properties, context: ProviderContext): Promise<Updated>;
  /** Succeeds when the resource is already gone. Throws `Unaddressable` when the record does not say what to delete. */
  delete(existing: Existing<Recorded>, context: ProviderContext): Promise<void>;
  /** Returns false only when AWS says that the resource is gone. Without this method it is assumed to exist. */
  exists?(existing: Existing<Recorded>, context: ProviderContext): Promise<boolean>;
  /** Reads the attributes that a state record lacks. Without this method they are read through Cloud Control. */
  readAttributes?(existing: Existing<Recorded>, context: ProviderContext): Promise<Attributes>;
  /**
   * Reads the live properties, in a template's shape, and makes no other kind of call. It gives `undefined` only when AWS
   * says that the resource is gone. Without this method they are read through Cloud Control.
   */
  read?(existing: Existing<Recorded>, context: ProviderContext): Promise<LiveProperties | undefined>;
}

/** An update of a resource that has an `UpdatePolicy` which its type honours. */
export interface PolicyUpdate {
  existing: Existing;
  properties: JsonObject;
  /** The honoured entries, evaluated but not validated. A rollback gets those of the update that it undoes. */
  policy: JsonObject;
  isRollback: boolean;
  /** The plain update, on whichever layer has the resource. It shares the context's steps, so call it only once. */
  update(existing: Existing, properties: JsonObject): Promise<Updated>;
}

/** Takes the place of a provider's `update`, on either layer. */
export type UpdateUnderPolicy = (change: PolicyUpdate, context: ProviderContext) => Promise<Updated>;

export interface SdkProvider extends Operations, Omit<ProviderInfo, keyof Operations> {
  readonly type: string;
  /** The schema of the properties that it handles. */
  readonly schema: z.ZodType;
  /** Lists every property path that the provider handles, dotted and without list indexes. */
  handled(): string[];
}

/** The record lacks what a delete needs, so no call was made. The resource is reported as skipped. */
export class Unaddressable extends Error {
  override readonly name = 'Unaddressable';
}

/** A failure that AWS reported in a successful reply, or that the provider found itself. */
export class ProvisioningError extends Error {
  override readonly name = 'ProvisioningError';

  constructor(
    message: string,
    readonly details: { awsErrorCode?: string; requestId?: string } = {},
  ) {
    super(message);
  }
}
