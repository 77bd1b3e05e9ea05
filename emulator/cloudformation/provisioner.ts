import { omitBy } from 'es-toolkit/object';
import { type Json, type JsonObject, own } from '../../functions/core/json';
import { sdkProviderFor } from '../../functions/providers/aws';
import type { Identity, SdkProvider } from '../../functions/providers/contract';
import { differsAt } from '../../functions/resource-types/compare';
import { exposedValues } from '../../functions/resource-types/exposed-properties';
import { factsOf } from '../../functions/resource-types/facts';
import type { NameSeed } from '../../functions/resource-types/names/forms';
import { generateName } from '../../functions/resource-types/names/generate';
import { type ResourceTypeInfo, typeInfoOf } from '../../functions/resource-types/type-info';
import type { Driver } from '../cloud-control/lifecycle/driver';
import { MotoResources } from './moto-resources';
import type { Provisioned } from './provisioned';
import { unsupported } from './wire';

async function lookUp(type: string): Promise<{ provider: SdkProvider; info: ResourceTypeInfo }> {
  const provider = await sdkProviderFor(type);
  if (!provider) throw unsupported(`the type ${type}`);
  return { provider, info: typeInfoOf(type, await factsOf(type), provider) };
}

function refuseUnhandled(provider: SdkProvider, properties: JsonObject): void {
  const unhandled = provider.unhandled(properties);
  if (unhandled.length > 0) throw unsupported(`${unhandled.join(', ')} of ${provider.type}`);
}

const defined = (attributes: Identity['attributes'] = {}): JsonObject =>
  omitBy(attributes, (value) => value === undefined) as JsonObject;

/** Whether going from one resource to the other takes a new physical resource. */
export async function needsReplacement(type: string, before: JsonObject, after: JsonObject): Promise<boolean> {
  const info = typeInfoOf(type, await factsOf(type), await sdkProviderFor(type));
  return info.replacedOn('sdk').some((path) => differsAt(before, after, path));
}

/** Creates, updates and deletes single resources in moto, with cdkplane's own SDK providers where there are any. */
export class Provisioner {
  private readonly others: MotoResources;

  constructor(
    private readonly driver: Driver,
    /** moto would give a host at AWS. */
    private readonly functionUrlOf: (functionArn: string) => Promise<string>,
  ) {
    this.others = new MotoResources(driver.target);
  }

  /** A create that fails leaves nothing behind. */
  async create(type: string, declared: JsonObject, seed: NameSeed): Promise<Provisioned> {
    if (!(await sdkProviderFor(type))) return this.others.create(type, declared, seed);
    const { provider, info } = await lookUp(type);
    refuseUnhandled(provider, declared);
    const { property, name = '' } = generateName({ ...seed, layer: 'sdk', facts: info, properties: declared }) ?? {};
    const generatedName = property ? { [property]: name } : {};
    const properties = { ...generatedName, ...declared };
    const resourceOf = ({ physicalId, attributes, refValue }: Identity): Provisioned => {
      const existing = { physicalId, properties, attributes: defined(attributes) };
      return { ...existing, type, declared, generatedName, ref: refValue ?? provider.ref?.(existing) ?? physicalId };
    };
    let partial: Identity | undefined;
    const track = (identity: Identity | undefined): void => {
      partial = identity;
    };
    try {
      const made = resourceOf(await this.driver.run(type, (context) => provider.create(properties, context), track));
      if (type === 'AWS::Lambda::Url') made.attributes.FunctionUrl = await this.functionUrlOf(made.physicalId);
      return made;
    } catch (error) {
      if (partial) await this.delete(resourceOf(partial));
      throw error;
    }
  }

  async update(resource: Provisioned, declared: JsonObject): Promise<Provisioned> {
    if (resource.motoStack) return this.others.update(resource, declared);
    const { provider } = await lookUp(resource.type);
    refuseUnhandled(provider, declared);
    const properties = { ...resource.generatedName, ...declared };
    const changes = await this.driver.run(resource.type, (context) => provider.update(resource, properties, context));
    const existing = {
      physicalId: changes?.physicalId ?? resource.physicalId,
      attributes: { ...resource.attributes, ...defined(changes?.attributes) },
      properties,
    };
    const ref = changes?.refValue ?? provider.ref?.(existing) ?? changes?.physicalId ?? resource.ref;
    return { ...resource, ...existing, declared, ref };
  }

  async delete(resource: Provisioned): Promise<void> {
    if (resource.motoStack) return this.others.delete(resource);
    const { provider } = await lookUp(resource.type);
    await this.driver.run(resource.type, (context) => provider.delete(resource, context));
  }

  /** Adds the attribute to the resource if its create or update did not return it. */
  async ensureAttribute(resource: Provisioned, name: string): Promise<void> {
    if (own(resource.attributes, name) !== undefined) return;
    const value = await (resource.motoStack ? this.others.attribute(resource, name) : this.read(resource, name));
    if (value === undefined) throw unsupported(`the attribute ${name} of ${resource.type}`);
    resource.attributes[name] = value;
  }

  private async read(resource: Provisioned, name: string): Promise<Json | undefined> {
    const { provider, info } = await lookUp(resource.type);
    const read = await this.driver.run(resource.type, async (context) => provider.readAttributes?.(resource, context));
    return own({ ...exposedValues(info, resource.properties), ...defined(read) }, name);
  }
}
