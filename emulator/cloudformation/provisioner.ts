import { type JsonObject, own } from '../../functions/core/json';
import { isCustomResource, NESTED_STACK } from '../../functions/core/resource-types';
import { sdkProviderFor } from '../../functions/providers/aws';
import { differsAt } from '../../functions/resource-types/compare';
import { factsOf } from '../../functions/resource-types/facts';
import { typeInfoOf } from '../../functions/resource-types/type-info';
import { isProvisionable } from '../cloud-control/model/provisionable';
import type { CloudControlResources } from './cloud-control-resources';
import type { Owner, ResourceHandler } from './handler';
import type { NestedStacks } from './nested-stacks';
import type { HandlerName, Provisioned } from './provisioned';
import type { SdkResources } from './sdk-resources';
import { CDK_METADATA } from './submission';
import { unsupported } from './wire';

/** Whether going from one resource to the other takes a new physical resource. */
export async function needsReplacement(type: string, before: JsonObject, after: JsonObject): Promise<boolean> {
  if (type === NESTED_STACK || isCustomResource(type)) return false;
  const info = typeInfoOf(type, await factsOf(type), await sdkProviderFor(type));
  return info.replacedOn('sdk').some((path) => differsAt(before, after, path));
}

async function handlerFor(type: string, declared: JsonObject): Promise<HandlerName> {
  if (isCustomResource(type)) return 'custom';
  if (type === NESTED_STACK) return 'nested';
  if (type === CDK_METADATA) return 'metadata';
  const provider = await sdkProviderFor(type);
  if (provider?.unhandled(declared).length === 0) return 'sdk';
  if (isProvisionable(type)) return 'cloud-control';
  return provider ? 'sdk' : 'moto';
}

interface Handlers extends Record<HandlerName, ResourceHandler> {
  sdk: SdkResources;
  'cloud-control': CloudControlResources;
  nested: NestedStacks;
}

/** Passes each resource to the handler for its kind. */
export class Provisioner {
  constructor(private readonly handlers: Handlers) {}

  async create(type: string, declared: JsonObject, owner: Owner): Promise<Provisioned> {
    return this.handlers[await handlerFor(type, declared)].create(type, declared, owner);
  }

  update(resource: Provisioned, declared: JsonObject, owner: Owner): Promise<Provisioned> {
    return this.handlers[resource.handler].update(resource, declared, owner);
  }

  delete(resource: Provisioned, owner: Owner): Promise<void> {
    return this.handlers[resource.handler].delete(resource, owner);
  }

  /** The properties that an import identifies a resource by. A type that has no read handler cannot be imported. */
  async identifiersOf(type: string): Promise<readonly string[] | undefined> {
    if (type === NESTED_STACK) return ['StackId'];
    if (isCustomResource(type) || !isProvisionable(type)) return undefined;
    return (await this.handlers['cloud-control'].typeOf(type)).primaryIdentifier;
  }

  /** Reads a resource that is to be imported. As on AWS, it is taken to have the declared properties. */
  async find(type: string, identifier: string, declared: JsonObject, owner: Owner): Promise<Provisioned | undefined> {
    if (type === NESTED_STACK) return this.handlers.nested.find(identifier, declared, owner);
    const found = await this.handlers['cloud-control'].find(type, identifier, declared);
    return found && (await handlerFor(type, declared)) === 'sdk' ? this.handlers.sdk.adopt(found) : found;
  }

  /** Adds the attribute to the resource if its create or update did not return it. */
  async ensureAttribute(resource: Provisioned, name: string): Promise<void> {
    if (own(resource.attributes, name) !== undefined) return;
    const handler: ResourceHandler = this.handlers[resource.handler];
    if (!handler.attribute) throw new Error(`The attribute ${name} was not found in ${resource.ref}.`);
    const value = await handler.attribute(resource, name);
    if (value === undefined) throw unsupported(`the attribute ${name} of ${resource.type}`);
    resource.attributes[name] = value;
  }
}
