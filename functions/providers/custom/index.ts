import { nameOf } from '../../core/errors';
import { type Operations, type ProviderContext, ProvisioningError, Unaddressable } from '../contract';
import { needed } from '../kit/identity';
import { isWorthRepeating } from './denial';
import { exchange } from './exchange';
import { handlerOf, type Request, requestOf } from './request';

/** How long a handler's new policy may take to come into force. */
const PROPAGATION_SECONDS = 30;
/** The errors of Lambda and SNS for a function or topic that does not exist. */
const NO_HANDLER = ['ResourceNotFoundException', 'NotFoundException'];

async function fail(context: ProviderContext, request: Request, reason: string): Promise<never> {
  const error = new ProvisioningError(`The ${request.type} request to ${request.handler.arn} failed: ${reason}`);
  if (await isWorthRepeating(context, request, reason)) return context.startOver(error, PROPAGATION_SECONDS);
  // A plain throw would be retried if the reason quotes a throttled call, as if that call had been ours.
  return context.retryLater(error, 0);
}

/** CloudFormation's protocol for `Custom::*` and `AWS::CloudFormation::CustomResource`. */
export const customResource: Operations = {
  async create(properties, context) {
    const request = requestOf('Create', properties);
    // A handler that never returns a physical id still gets a Delete, with this id.
    const provisional = { physicalId: `${context.stackName}-${context.logicalId}-${context.token.slice(0, 8)}` };
    const response = await exchange(context, request, provisional);
    if (response.failure !== undefined) {
      context.track({ physicalId: response.physicalId ?? provisional.physicalId });
      return fail(context, request, response.failure);
    }
    const { physicalId = context.logicalId, attributes, noEcho } = response;
    context.track({ physicalId });
    return { physicalId, attributes, noEcho };
  },

  async update(existing, properties, context) {
    const request = requestOf('Update', properties, existing);
    const response = await exchange(context, request);
    const { physicalId = existing.physicalId } = response;
    if (response.failure !== undefined) {
      // To CloudFormation this is a failed replacement, and the new id gets a Delete.
      if (physicalId !== existing.physicalId) context.track({ physicalId });
      return fail(context, request, response.failure);
    }
    const { attributes, noEcho } = response;
    return { physicalId, attributes, noEcho, supersedes: physicalId !== existing.physicalId };
  },

  async delete(existing, context) {
    const { arn } = needed(handlerOf(existing.properties), 'a ServiceToken');
    const request = requestOf('Delete', existing.properties, existing);
    const { failure } = await exchange(context, request).catch((error: unknown) => {
      if (!NO_HANDLER.includes(nameOf(error))) throw error;
      throw new Unaddressable(`its handler ${arn} no longer exists — no delete issued`);
    });
    if (failure !== undefined) await fail(context, request, failure);
  },

  /** A handler's response is the only source of attributes. */
  async readAttributes() {
    return {};
  },
};
