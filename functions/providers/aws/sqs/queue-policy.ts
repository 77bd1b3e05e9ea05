import { GetQueueAttributesCommand, SetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import type { Json } from '../../../core/json';
import { documentOf } from '../../../resource-types/claims/reading';
import { queuePolicyKey } from '../../../resource-types/claims/sqs';
import type { Existing, ProviderContext } from '../../contract';
import { isOnAny } from '../../kit/claims';
import { defineProvider } from '../../kit/define';
import { named } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { clearPolicy, createPolicy, type PolicyHolders, policyOnEach, updatePolicy } from '../../kit/shared-policy';
import { document, text, texts } from '../../kit/values';
import { VISIBLE_SECONDS } from './queue';

function queues(context: ProviderContext): PolicyHolders {
  const write = (QueueUrl: string, Policy: string): Promise<unknown> =>
    context.client(SQSClient).send(new SetQueueAttributesCommand({ QueueUrl, Attributes: { Policy } }));
  return {
    keyOf: queuePolicyKey,
    async get(QueueUrl) {
      const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['Policy'] });
      return (await unlessMissing(context.client(SQSClient).send(command)))?.Attributes?.Policy || undefined;
    },
    set: (url, policy) => retryOn(context, /^QueueDoesNotExist/, VISIBLE_SECONDS, write(url, policy)),
    reset: (url, earlier = '') => unlessMissing(write(url, earlier)),
  };
}

/** The physical id names only the first queue, so the recorded properties come first. */
function queuesOf({ physicalId, properties }: Existing<{ Queues?: unknown }>): string[] {
  return texts.safeParse(properties.Queues).data ?? [physicalId];
}

export const queuePolicy = defineProvider({
  type: 'AWS::SQS::QueuePolicy',
  properties: { Queues: z.array(text).min(1), PolicyDocument: document },
  attachedBy: ['Queues'],

  create: ({ Queues, PolicyDocument }, context) =>
    createPolicy(context, queues(context), Queues, PolicyDocument, { physicalId: named(Queues[0], 'Queues') }),

  async update(existing, { Queues, PolicyDocument }, context) {
    await updatePolicy(context, queues(context), queuesOf(existing), Queues, PolicyDocument);
    return { physicalId: named(Queues[0], 'Queues') };
  },

  delete: (existing, context) => clearPolicy(context, queues(context), queuesOf(existing)),

  readAttributes: async ({ physicalId }) => ({ Id: physicalId }),

  exists: (existing, context) => isOnAny(queuesOf(existing), queues(context).get),

  async read(existing, context) {
    const get = async (url: string): Promise<Json | undefined> => documentOf(await queues(context).get(url));
    const live = await policyOnEach(queuesOf(existing), existing.properties.PolicyDocument, get);
    return live && { Queues: live.holders, PolicyDocument: live.PolicyDocument };
  },
});
