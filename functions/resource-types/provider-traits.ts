import type { JsonObject } from '../core/json';
import type { Existing } from '../protocol/operation';

/** What an SDK provider declares about itself for planning. None of it calls AWS. */
export interface Traits {
  /** Paths whose change means a new resource, beyond the schema's create-only ones. Dotted, with `*` for list items. */
  readonly replacedOn?: readonly string[];
  /** Top-level properties that the service can change but cannot unset, so that removing one means a new resource. */
  readonly replacedWithout?: readonly string[];
  /** The top-level properties whose change means a new resource, where that depends on the old and new values. */
  replacedBetween?(before: JsonObject, after: JsonObject): string[];
  /** Top-level create-only properties that this provider changes in place. */
  readonly changesInPlace?: readonly string[];
  /** Top-level properties that name a parent on which this resource is a mere setting, lost when the parent goes. */
  readonly attachedBy?: readonly string[];
  /** When a resource on Cloud Control comes back to this provider in place. By default it never does. */
  readonly returnsFromCloudControl?: 'always' | 'on-change';
  /** An unhandled property is refused instead of routed. */
  readonly neverCloudControl?: boolean;
  /** Its delete would miss what an unhandled property made, so Cloud Control acts on a record that has one. */
  readonly leavesUnhandledBehind?: boolean;
  /** How long AWS usually takes to create one, until this account's own runs say otherwise. */
  readonly usualSeconds?: number;
  /** Handled paths that no read returns, so drift cannot be seen in them. Dotted and without list indexes. */
  readonly writeOnly?: readonly string[];
  /** Lists whose order matters. Any other list is compared in any order. Dotted and without list indexes. */
  readonly ordered?: readonly string[];
  /** `Ref`, when it is not the physical id. */
  ref?(existing: Existing): string;
  /** The live things that a record stands for, when the physical id alone does not say. */
  owns?(existing: Existing): string[];
  /** Cloud Control's primary identifier, when it is not the physical id. */
  toCloudControlId?(existing: Existing): string;
  /** The physical id, given a record whose id is Cloud Control's. */
  fromCloudControlId?(existing: Existing): string;
}

/** All that the engine knows of an SDK provider. */
export interface ProviderInfo extends Traits {
  /** The paths in these properties that it would drop, dotted and without list indexes. */
  unhandled(properties: JsonObject): string[];
  /** What is wrong with the values that are known already. */
  problems(properties: JsonObject): string[];
  /** The engine asks only whether the provider has these two methods. */
  readonly readAttributes?: unknown;
  readonly exists?: unknown;
}
