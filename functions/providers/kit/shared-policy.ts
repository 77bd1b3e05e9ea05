import { type Json, type JsonObject, own, same } from '../../core/json';
import type { Identity, ProviderContext } from '../contract';
import { displaceForeign, lacking } from './claims';

/** The calls for queues or for topics. Each has one policy, and one resource may set it on several of them. */
export interface PolicyHolders {
  /** The key of the claim on the holder's policy. */
  keyOf(holder: string): string;
  /** Gives `undefined` when the holder is gone or has no policy. */
  get(holder: string): Promise<string | undefined>;
  set(holder: string, policy: string): Promise<unknown>;
  /** Goes back to an earlier policy, or to none. Succeeds when the holder is gone. */
  reset(holder: string, earlier: string | undefined): Promise<unknown>;
}

async function displacePolicies(
  context: ProviderContext,
  api: PolicyHolders,
  holders: readonly string[],
): Promise<void> {
  for (const holder of holders) await displaceForeign(context, api.keyOf(holder), () => api.get(holder));
}

async function setPolicy(
  context: ProviderContext,
  api: PolicyHolders,
  holders: readonly string[],
  policy: JsonObject,
): Promise<void> {
  for (const holder of holders) await context.call(`set ${holder}`, () => api.set(holder, JSON.stringify(policy)));
}

export async function createPolicy(
  context: ProviderContext,
  api: PolicyHolders,
  holders: readonly string[],
  policy: JsonObject,
  identity: Identity,
): Promise<Identity> {
  await displacePolicies(context, api, holders);
  return context.create({ foundBy: 'overwrite', identity, create: () => setPolicy(context, api, holders, policy) });
}

export async function updatePolicy(
  context: ProviderContext,
  api: PolicyHolders,
  before: readonly string[],
  after: readonly string[],
  policy: JsonObject,
): Promise<void> {
  await displacePolicies(context, api, lacking(after, before, api.keyOf));
  await setPolicy(context, api, after, policy);
  await clearPolicy(context, api, lacking(before, after, api.keyOf));
}

/** Removes the policy, except from holders whose policy another of the stack's resources now sets. */
export async function clearPolicy(
  context: ProviderContext,
  api: PolicyHolders,
  holders: readonly string[],
): Promise<void> {
  for (const holder of holders) {
    const key = api.keyOf(holder);
    // A run that version 0.1 left open lists a queue in `ownedByOthers` by its whole URL.
    if (context.ownedByOthers.includes(key) || context.ownedByOthers.includes(holder)) continue;
    const earlier = own(context.restore, key);
    await context.call(`clear ${holder}`, () => api.reset(holder, typeof earlier === 'string' ? earlier : undefined));
  }
}

/**
 * Reads a policy that one resource writes on several holders. It gives one live document, a changed one if there is any,
 * and the holders that have that or the declared one. It gives `undefined` when no holder has a policy.
 */
export async function policyOnEach<Holder>(
  holders: readonly Holder[],
  declared: Json | undefined,
  get: (holder: Holder) => Promise<Json | undefined>,
): Promise<{ PolicyDocument: Json; holders: Holder[] } | undefined> {
  const documents: (Json | undefined)[] = [];
  for (const holder of holders) documents.push(await get(holder));
  const found = documents.filter((document) => document !== undefined);
  const PolicyDocument = found.find((document) => !same(document, declared)) ?? found[0];
  if (PolicyDocument === undefined) return undefined;
  const hasIt = (document: Json | undefined): boolean => same(document, PolicyDocument) || same(document, declared);
  return { PolicyDocument, holders: holders.filter((_, index) => hasIt(documents[index])) };
}
