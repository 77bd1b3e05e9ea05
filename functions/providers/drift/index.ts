import { isThrottled, isUncertain } from '../../core/aws-errors';
import { messageOf } from '../../core/errors';
import { type JsonObject, own } from '../../core/json';
import type { Layer } from '../../protocol/operation';
import { claimRuleOf } from '../../resource-types/claims';
import type { Claim } from '../../resource-types/claims/claim';
import { listOf } from '../../resource-types/claims/reading';
import type { Attributes, Existing, ProviderContext } from '../contract';
import { endsTask } from '../runtime/suspend';
import { type Comparison, compareProperties, hidesValue } from './compare';
import { restoreCommandOf } from './restore';
import { findLive, Unreadable } from './sources';

export interface DriftRequest {
  layer: Layer;
  /** As that layer addresses it. Its properties are the declared ones, in which secrets may stay references. */
  existing: Existing;
  /** Also reads the attributes, as an import needs. */
  withAttributes?: boolean;
}

export type Drift =
  | ({ status: 'IN_SYNC' | 'MODIFIED'; attributes?: Attributes } & Comparison)
  | { status: 'DELETED'; restoreCommand?: string }
  | { status: 'UNCHECKED'; reason: string };

/** A lookup by a secret's reference would find nothing, and the resource would seem to be gone. */
function refusingSecrets(context: ProviderContext): ProviderContext {
  const client: ProviderContext['client'] = (Class) => {
    const inner = context.client(Class) as { send(command: unknown): Promise<unknown> };
    const send = async (command: { input?: unknown }): Promise<unknown> => {
      if (hidesValue(command.input)) throw new Unreadable('The resource can be found only by a secret value.');
      return inner.send(command);
    };
    return Object.create(inner, { send: { value: send } });
  };
  return Object.create(context, { client: { value: client } });
}

/** Leaves out the items of the live lists that other resources claim, such as a role's policies. */
function withoutOthersItems(live: JsonObject, existing: Existing, context: ProviderContext): JsonObject {
  const claimsOf = (properties: JsonObject): Claim[] =>
    claimRuleOf(context.resourceType)?.claims({ physicalId: existing.physicalId, properties }) ?? [];
  const ours = new Set(claimsOf(existing.properties).map(({ key }) => key));
  const theirs = claimsOf(live).filter(
    ({ key, index }) => index !== undefined && context.ownedByOthers.includes(key) && !ours.has(key),
  );
  const lists = theirs.map(({ property }) => [
    property,
    listOf(own(live, property)).filter((_, at) => !theirs.some((it) => it.property === property && it.index === at)),
  ]);
  return { ...live, ...Object.fromEntries(lists) };
}

async function readAndCompare(request: DriftRequest, context: ProviderContext): Promise<Drift> {
  const { layer, existing, withAttributes } = request;
  const found = await findLive(layer, existing, context);
  if (!found) return { status: 'DELETED', restoreCommand: await restoreCommandOf(existing.physicalId, context) };
  // AWS's replies hold dates and undefined members.
  const live = withoutOthersItems(JSON.parse(JSON.stringify(found.properties)), existing, context);
  const comparison = compareProperties(existing.properties, live, found.layout);
  const unread = comparison.skipped.filter(({ reason }) => reason === 'unreadable').map(({ path }) => path);
  const isModified = comparison.differences.length > 0;
  if (!isModified && unread.length > 0) throw new Unreadable(`The provider cannot read ${unread.join(', ')}.`);
  const attributes = withAttributes ? await found.operations.readAttributes?.(existing, context) : undefined;
  return { status: isModified ? 'MODIFIED' : 'IN_SYNC', ...comparison, ...(attributes && { attributes }) };
}

/**
 * Reads a resource and compares it with its declared properties. It changes nothing. An error that is worth retrying is
 * left to the runtime, and any other is the reason why the resource was not checked.
 */
export async function detectDrift(request: DriftRequest, context: ProviderContext): Promise<Drift> {
  try {
    return await readAndCompare(request, refusingSecrets(context));
  } catch (error) {
    if (endsTask(error) || isThrottled(error) || isUncertain(error)) throw error;
    return { status: 'UNCHECKED', reason: messageOf(error) };
  }
}
