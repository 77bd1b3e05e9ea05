import { GetTopicAttributesCommand, SetTopicAttributesCommand, SNSClient } from '@aws-sdk/client-sns';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { type Json, same, tryParseJson } from '../../../core/json';
import type { Existing, ProviderContext } from '../../contract';
import { isOnAny } from '../../kit/claims';
import { defineProvider } from '../../kit/define';
import { malformedId } from '../../kit/identity';
import { clearPolicy, createPolicy, type PolicyHolders, policyOnEach, updatePolicy } from '../../kit/shared-policy';
import { document, text } from '../../kit/values';

const OWNER_ACTIONS = [
  'GetTopicAttributes',
  'SetTopicAttributes',
  'AddPermission',
  'RemovePermission',
  'DeleteTopic',
  'Subscribe',
  'ListSubscriptionsByTopic',
  'Publish',
];

/** A topic cannot be without a policy. This is the one that SNS gives a new topic. */
export function initialPolicy(topicArn: string): string {
  return JSON.stringify({
    Version: '2008-10-17',
    Id: '__default_policy_ID',
    Statement: [
      {
        Sid: '__default_statement_ID',
        Effect: 'Allow',
        Principal: { AWS: '*' },
        Action: OWNER_ACTIONS.map((action) => `SNS:${action}`),
        Resource: topicArn,
        Condition: { StringEquals: { 'AWS:SourceOwner': topicArn.split(':')[4] } },
      },
    ],
  });
}

function topics(context: ProviderContext): PolicyHolders {
  const set = (TopicArn: string, AttributeValue: string): Promise<unknown> =>
    context
      .client(SNSClient)
      .send(new SetTopicAttributesCommand({ TopicArn, AttributeName: 'Policy', AttributeValue }));
  return {
    keyOf: (arn) => arn,
    async get(TopicArn) {
      const command = new GetTopicAttributesCommand({ TopicArn });
      return (await unlessMissing(context.client(SNSClient).send(command)))?.Attributes?.Policy;
    },
    set,
    reset: (arn, earlier = initialPolicy(arn)) => unlessMissing(set(arn, earlier)),
  };
}

/** The policy that SNS gives a new topic counts as none, unless it is the declared one. */
async function writtenPolicy(context: ProviderContext, arn: string, declared?: Json): Promise<Json | undefined> {
  const live = tryParseJson((await topics(context).get(arn)) ?? '');
  return same(live, declared) || !same(live, JSON.parse(initialPolicy(arn))) ? live : undefined;
}

/** After an update that failed, the properties name topics that the physical id never came to hold. */
function topicsOf({ physicalId, properties }: Existing<{ Topics?: unknown }>): string[] {
  return z.array(text).min(1).safeParse(properties.Topics).data ?? physicalId.split(',');
}

export const topicPolicy = defineProvider({
  type: 'AWS::SNS::TopicPolicy',
  properties: { Topics: z.array(text).min(1), PolicyDocument: document },
  attachedBy: ['Topics'],

  create: ({ Topics, PolicyDocument }, context) =>
    createPolicy(context, topics(context), Topics, PolicyDocument, { physicalId: Topics.join(',') }),

  async update(existing, { Topics, PolicyDocument }, context) {
    await updatePolicy(context, topics(context), topicsOf(existing), Topics, PolicyDocument);
    return { physicalId: Topics.join(',') };
  },

  async delete(existing, context) {
    const arns = topicsOf(existing);
    if (!arns.every((arn) => arn.startsWith('arn:'))) throw malformedId();
    await clearPolicy(context, topics(context), arns);
  },

  readAttributes: async ({ physicalId }) => ({ Id: physicalId }),

  exists: (existing, context) =>
    isOnAny(topicsOf(existing), (arn) => writtenPolicy(context, arn, existing.properties.PolicyDocument)),

  async read(existing, context) {
    const declared = existing.properties.PolicyDocument;
    const live = await policyOnEach(topicsOf(existing), declared, (arn) => writtenPolicy(context, arn, declared));
    return live && { Topics: live.holders, PolicyDocument: live.PolicyDocument };
  },
});
