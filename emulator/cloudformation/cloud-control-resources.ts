import { omit, pickBy } from 'es-toolkit/object';
import { type Json, type JsonObject, own } from '../../functions/core/json';
import { factsOf } from '../../functions/resource-types/facts';
import { cloudControlRef } from '../../functions/resource-types/ref';
import { isWithin, valueAt } from '../../functions/resource-types/schema/paths';
import type { CloudControl } from '../cloud-control';
import type { Resource } from '../cloud-control/lifecycle/lifecycle';
import { conform } from '../cloud-control/model/conform';
import type { RegisteredType } from '../cloud-control/model/registry';
import type { ResourceHandler } from './handler';
import type { Provisioned } from './provisioned';

/** Resources that the local Cloud Control's handlers make and read, as the registry's handlers do on AWS. */
export class CloudControlResources implements ResourceHandler {
  constructor(private readonly cloudControl: CloudControl) {}

  typeOf(name: string): Promise<RegisteredType> {
    return this.cloudControl.handlers().registry.get(name);
  }

  async find(type: string, identifier: string, declared: JsonObject): Promise<Provisioned | undefined> {
    const [found, facts] = [await this.read(type, identifier), await factsOf(type)];
    if (!found) return undefined;
    const { nameProperty = '', readOnly } = found.type;
    const name = own(found.model, nameProperty);
    const generatedName = name === undefined || nameProperty in declared ? {} : { [nameProperty]: name };
    const attributes = pickBy(found.model, (_, key) => isWithin(readOnly, [String(key)])) as JsonObject;
    const existing = { physicalId: identifier, attributes, properties: { ...generatedName, ...declared } };
    const ref = facts ? cloudControlRef(facts, existing) : identifier;
    return { ...existing, type, handler: 'cloud-control', ref, declared, generatedName };
  }

  async create(type: string, declared: JsonObject): Promise<Provisioned> {
    const registered = await this.typeOf(type);
    const identifier = await this.cloudControl.handlers().resources.create(registered, conform(registered, declared));
    return (await this.find(type, identifier, declared)) ?? gone(type, identifier);
  }

  async update({ type, physicalId, declared: before }: Provisioned, declared: JsonObject): Promise<Provisioned> {
    const stored = (await this.read(type, physicalId)) ?? gone(type, physicalId);
    const model = { ...omit(stored.model, Object.keys(before)), ...conform(stored.type, declared) };
    await this.cloudControl.handlers().resources.update(stored, model);
    return (await this.find(type, physicalId, declared)) ?? gone(type, physicalId);
  }

  async delete({ type, physicalId }: Provisioned): Promise<void> {
    const stored = await this.read(type, physicalId);
    if (stored) await this.cloudControl.handlers().resources.delete(stored.type, physicalId);
  }

  async attribute({ type, physicalId }: Provisioned, name: string): Promise<Json | undefined> {
    return valueAt((await this.read(type, physicalId))?.model ?? {}, name.split('.'));
  }

  private async read(type: string, identifier: string): Promise<Resource | undefined> {
    return this.cloudControl.handlers().resources.find(await this.typeOf(type), identifier);
  }
}

function gone(type: string, identifier: string): never {
  throw new Error(`Resource of type '${type}' with identifier '${identifier}' was not found.`);
}
