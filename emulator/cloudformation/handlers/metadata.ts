import { randomUUID } from 'node:crypto';
import type { ResourceHandler } from './handler';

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
