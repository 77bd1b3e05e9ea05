import type { JsonObject } from '../../core/json';
import type { Existing, Identity, Operations, ProviderContext } from '../contract';
import { mustRewrite } from './claims';
import { create } from './create';
import { retryOrGiveUp } from './failure';
import { identifierOf } from './identify';
import { exists, isGone, read, saysNotFound } from './missing';
import { attributesOf, liveModel, typeOf } from './model';
import { tryDelete } from './request';
import { changeOf, overwrite, patch } from './update';

async function update(existing: Existing, properties: JsonObject, context: ProviderContext): Promise<Identity> {
  const { physicalId } = existing;
  const type = await typeOf(context);
  const change = changeOf(type, existing.properties, properties);
  if (context.resourceType === 'AWS::ApiGatewayV2::Api') {
    const { updateHttpApi } = await import('./http-api');
    return updateHttpApi(context, type, physicalId, change);
  }
  if (!mustRewrite(context, physicalId, change)) return patch(context, type, physicalId, change);
  // An association no longer exists once another has replaced it, and is then created again.
  const isThere = await context.once('exists', () => exists(existing, context));
  return isThere ? overwrite(context, type, physicalId, properties) : create(properties, context);
}

async function remove(existing: Existing, context: ProviderContext): Promise<void> {
  // A delete cannot tell a wrong identifier from a resource that is gone, so a guess must first find the resource.
  if (existing.guessedId) await context.once('guess confirmed', () => exists(existing, context));
  const physicalId = await identifierOf(context, existing.physicalId);
  if (physicalId === undefined) return;
  if (context.resourceType === 'AWS::S3::Bucket') {
    const { guardBucketRegion } = await import('../aws/s3/region-guard');
    await guardBucketRegion(context, physicalId, 'cc-delete-region-identity');
  }
  const failure = await tryDelete(context, physicalId, existing.properties);
  if (!failure) return;
  if (saysNotFound(failure.StatusMessage) && (await isGone(context, physicalId))) return;
  retryOrGiveUp(context, failure);
}

/** The provider for any type that has handlers in the registry. A physical id is Cloud Control's identifier. */
export const cloudControl: Operations = {
  create,
  update,
  delete: remove,
  exists,
  read,
  async readAttributes({ physicalId }, context) {
    const [type, model] = await Promise.all([typeOf(context), liveModel(context, physicalId)]);
    return attributesOf(type, physicalId, model);
  },
};
