import { nameOf } from '../../core/errors';
import { isCustomResource, NESTED_STACK } from '../../core/resource-types';
import type { Layer } from '../../protocol/operation';
import { sdkProviderFor } from '../aws';
import type { Existing, LiveProperties, Operations, ProviderContext, SdkProvider } from '../contract';
import { type Layout, layoutOfProvider, layoutOfSchema } from './layout';

/** Why a resource cannot be compared. The message is a whole sentence for the user. */
export class Unreadable extends Error {}

export interface Found {
  properties: LiveProperties;
  layout: Layout;
  /** What can read the resource's attributes. */
  operations: Operations;
}

async function throughCloudControl(existing: Existing, context: ProviderContext): Promise<Found | undefined> {
  const [{ cloudControl }, { typeOf }] = await Promise.all([
    import('../cloud-control'),
    import('../cloud-control/model'),
  ]);
  const { schema } = await typeOf(context);
  const properties = await cloudControl.read?.(existing, context).catch((error: unknown) => {
    if (nameOf(error) !== 'UnsupportedActionException') throw error;
    throw new Unreadable(`Cloud Control cannot read a resource of the type ${context.resourceType}.`);
  });
  return properties && { properties, layout: layoutOfSchema(schema), operations: cloudControl };
}

async function throughProvider(
  provider: SdkProvider,
  existing: Existing,
  context: ProviderContext,
): Promise<Found | undefined> {
  if (provider.read) {
    const properties = await provider.read(existing, context);
    return properties && { properties, layout: layoutOfProvider(provider), operations: provider };
  }
  const physicalId = provider.toCloudControlId?.(existing) ?? existing.physicalId;
  const found = await throughCloudControl({ ...existing, physicalId }, context);
  if (found) return { ...found, operations: provider };
  // Cloud Control did not make the resource, so only the service itself can say that it is gone.
  if ((await provider.exists?.(existing, context)) === false) return undefined;
  throw new Unreadable(`Cloud Control finds nothing under ${physicalId}, and the provider has no read of its own.`);
}

/** CloudFormation's own drift detection needs a read handler too, and a type that has one is not in a helper stack. */
async function inHelperStack(existing: Existing, context: ProviderContext): Promise<undefined> {
  const { throughCloudFormation } = await import('../cloudformation');
  if ((await throughCloudFormation({}).exists?.(existing, context)) === false) return undefined;
  throw new Unreadable('The resource is in a helper stack, which does not show its live properties.');
}

/** Reads a resource on its layer. It gives `undefined` when the resource is gone. */
export async function findLive(layer: Layer, existing: Existing, context: ProviderContext): Promise<Found | undefined> {
  const { resourceType } = context;
  if (isCustomResource(resourceType)) throw new Unreadable('A custom resource has no way to be read.');
  if (resourceType === NESTED_STACK) throw new Unreadable('A nested stack is checked through its own resources.');
  if (layer === 'cloudformation') return inHelperStack(existing, context);
  if (layer === 'cc-api') return throughCloudControl(existing, context);
  const provider = await sdkProviderFor(resourceType);
  if (!provider) throw new Unreadable(`There is no SDK provider for ${resourceType}.`);
  return throughProvider(provider, existing, context);
}
