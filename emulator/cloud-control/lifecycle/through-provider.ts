import { unlessMissing } from '../../../functions/core/aws-errors';
import type { Existing, Identity, SdkProvider } from '../../../functions/providers/contract';
import { identifierParts } from '../../../functions/resource-types/ref';
import { isWithin, type Location, prune, valueAt } from '../../../functions/resource-types/schema/paths';
import { settable, withAttributes } from '../model/models';
import type { Driver } from './driver';
import type { Lifecycle, Resource } from './lifecycle';

/** Uses the product's SDK provider, for a type whose backing only reads. */
export function throughProvider(driver: Driver, provider: SdkProvider): Lifecycle {
  function recordOf({ type, identifier, physicalId, model }: Resource): Existing {
    const attributes = Object.fromEntries(Object.entries(model).filter(([name]) => isWithin(type.readOnly, [name])));
    const record = { physicalId: identifier, attributes, properties: settable(type, model) };
    return { ...record, physicalId: physicalId ?? provider.fromCloudControlId?.(record) ?? identifier };
  }

  return {
    async create(type, desired, track) {
      const resourceOf = ({ physicalId, attributes }: Identity): Resource => {
        const model = withAttributes(type, desired, attributes);
        const made = { type, identifier: physicalId, physicalId, model, seen: {} };
        const identifier = provider.toCloudControlId?.(recordOf(made)) ?? physicalId;
        return { ...made, identifier, model: { ...identifierParts(type, identifier), ...model } };
      };
      const identity = await driver.run(
        type.name,
        (context) => provider.create(settable(type, desired), context),
        (tracked) => track(tracked && resourceOf(tracked)),
      );
      return resourceOf(identity);
    },

    async update(resource, model) {
      const { type } = resource;
      // A real handler cannot read a write-only value, so it applies each one that it is sent.
      const isSentAgain = (at: Location): boolean =>
        isWithin(type.writeOnly, at) && !isWithin(type.createOnly, at) && valueAt(model, at) !== undefined;
      const before = recordOf({ ...resource, model: prune(resource.model, isSentAgain) });
      const changes = await driver.run(type.name, (context) => provider.update(before, settable(type, model), context));
      const physicalId = changes?.physicalId ?? resource.physicalId;
      return { ...resource, physicalId, model: withAttributes(type, model, changes?.attributes) };
    },

    delete: (resource) => driver.run(resource.type.name, (context) => provider.delete(recordOf(resource), context)),

    async complete(resource, described) {
      const record = recordOf({ ...resource, model: { ...resource.model, ...described } });
      const attributes = await unlessMissing(
        driver.run(resource.type.name, async (context) => (await provider.readAttributes?.(record, context)) ?? {}),
      );
      return attributes && withAttributes(resource.type, described, attributes);
    },
  };
}
