import { memoize } from 'es-toolkit/function';
import type { Environment } from '../core/environment';
import { own } from '../core/json';
import { UNKNOWN } from '../core/unknown';
import type { Existing, Layer } from '../protocol/operation';
import { cdkdRefOf, cloudControlIdOf } from '../store/cdkd/physical-ids';
import { layerOf, type ResourceRecord } from '../store/state';
import type { ProviderInfo } from './provider-traits';
import { cloudControlRef } from './ref';
import type { TypeFacts } from './schema/facts';
import { type ResourceTypeInfo, typeInfoOf } from './type-info';

function existingOf({ physicalId, attributes = {}, properties, origin }: ResourceRecord): Existing {
  return { physicalId, attributes, properties, ...(origin && { origin }) };
}

/** The types of one run, and how a record of each is addressed on each layer. */
export class TypeRegistry {
  readonly get: (type: string) => ResourceTypeInfo;

  constructor(
    facts: Readonly<Record<string, TypeFacts>>,
    providers: ReadonlyMap<string, ProviderInfo>,
    private readonly environment: Environment,
  ) {
    this.get = memoize((type: string) => typeInfoOf(type, own(facts, type), providers.get(type)));
  }

  /** The layer that can act on a record now, which may not be the one that made it. */
  layerFor(record: ResourceRecord): Layer {
    // A helper stack keeps its resource, even once another layer has the type.
    if (layerOf(record) === 'cloudformation') return 'cloudformation';
    const { isBuiltIn, provider } = this.get(record.resourceType);
    if (isBuiltIn || provider?.returnsFromCloudControl === 'always') return 'sdk';
    const versions = provider?.leavesUnhandledBehind ? [record.properties, record.attemptedProperties ?? {}] : [];
    if (versions.some((version) => provider?.unhandled(version).length)) return 'cc-api';
    return provider ? layerOf(record) : 'cc-api';
  }

  /** The record as a provider on this layer addresses it. */
  existingOn(layer: Layer, record: ResourceRecord): Existing {
    const existing = existingOf(record);
    if (layer === layerOf(record) || record.physicalId === UNKNOWN) return existing;
    // The record's own id is that of its helper stack.
    if (layerOf(record) === 'cloudformation') return { ...existing, physicalId: this.ref(record) };
    const info = this.get(record.resourceType);
    const { provider } = info;
    if (layer === 'sdk') {
      return { ...existing, physicalId: provider?.fromCloudControlId?.(existing) ?? existing.physicalId };
    }
    if (!provider) return { ...existing, ...cloudControlIdOf(record, info, this.environment) };
    return { ...existing, physicalId: provider.toCloudControlId?.(existing) ?? existing.physicalId };
  }

  ref(record: ResourceRecord): string {
    if (record.physicalId === UNKNOWN) return UNKNOWN;
    if (record.refValue !== undefined) return record.refValue;
    if (layerOf(record) === 'cloudformation') return record.physicalId;
    const [info, existing] = [this.get(record.resourceType), existingOf(record)];
    if (layerOf(record) === 'cc-api') return cloudControlRef(info, existing);
    if (!info.provider) return cdkdRefOf(record, info, this.environment);
    return info.provider.ref?.(existing) ?? record.physicalId;
  }

  /** The live things that a record stands for, in terms that are the same on both layers. */
  owned(record: ResourceRecord): string[] {
    if (record.physicalId === UNKNOWN) return [];
    if (layerOf(record) === 'cloudformation') return [record.physicalId];
    try {
      const owns = this.get(record.resourceType).provider?.owns;
      return owns ? owns(this.existingOn('sdk', record)) : [this.existingOn('cc-api', record).physicalId];
    } catch {
      // A malformed record owns nothing. Its own delete reports it.
      return [];
    }
  }
}
