import { randomUUID } from 'node:crypto';
import type { Json, JsonObject } from '../../functions/core/json';
import type { Provisioned } from './provisioned';
import type { Stack } from './stack';

/** Where a resource stands in its stack. */
export interface Owner {
  stack: Stack;
  logicalId: string;
}

/** Creates, updates and deletes one kind of resource. */
export interface ResourceHandler {
  create(type: string, declared: JsonObject, owner: Owner): Promise<Provisioned>;
  update(resource: Provisioned, declared: JsonObject, owner: Owner): Promise<Provisioned>;
  delete(resource: Provisioned, owner: Owner): Promise<void>;
  /** Reads an attribute that the create or update did not return. */
  attribute?(resource: Provisioned, name: string): Promise<Json | undefined>;
}

/** An id in the form that CloudFormation makes up. */
export function generatedId({ stack, logicalId }: Owner): string {
  const suffix = randomUUID().replaceAll('-', '').slice(0, 12).toUpperCase();
  return `${`${stack.name}-${logicalId}`.slice(0, 115)}-${suffix}`;
}

/** `AWS::CDK::Metadata` is a resource of the stack, with nothing behind it. */
export const metadataResources: ResourceHandler = {
  async create(type, declared) {
    const ref = randomUUID();
    const existing = { physicalId: ref, properties: declared, attributes: {} };
    return { ...existing, type, handler: 'metadata', ref, declared, generatedName: {} };
  },
  update: async (resource, declared) => ({ ...resource, declared }),
  delete: async () => {},
};
