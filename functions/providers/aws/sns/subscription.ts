import { GetSubscriptionAttributesCommand, SNSClient, SubscribeCommand } from '@aws-sdk/client-sns';
import { subscriptionKey } from '../../../resource-types/claims/sns';
import { createOrTakeOver } from '../../kit/claims';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, returned } from '../../kit/identity';
import { ignoreError } from '../../kit/refusals';
import { asDeclared, sameIgnoringCase } from '../../kit/spelling';
import { text } from '../../kit/values';
import { declaredAttributes } from './attributes';
import { attributesOf, changeDelivery, delivery, liveDelivery, overwriteDelivery } from './delivery';
import { findSubscription, isSameEndpoint, unsubscribe } from './subscribers';

const properties = {
  TopicArn: text,
  Protocol: text,
  Endpoint: text.optional(),
  ...delivery,
};

const identify = (arn: string): FullIdentity => ({ physicalId: arn, attributes: { Arn: arn } });

export const subscription = defineProvider({
  type: 'AWS::SNS::Subscription',
  client: SNSClient,
  properties,
  attachedBy: ['TopicArn'],
  describe: ({ physicalId: SubscriptionArn }, { send }) =>
    send(new GetSubscriptionAttributesCommand({ SubscriptionArn })),
  toProperties: ({ Attributes = {} }, { properties: declared }) => ({
    ...liveDelivery(Attributes, declared),
    Endpoint: asDeclared(declared.Endpoint, Attributes.Endpoint, isSameEndpoint),
    Protocol: asDeclared(declared.Protocol, Attributes.Protocol, sameIgnoringCase),
  }),

  create(declared, context) {
    const sns = context.client(SNSClient);
    const { TopicArn, Protocol, Endpoint } = declared;
    return createOrTakeOver(context, subscriptionKey(TopicArn, Protocol, Endpoint), {
      async find() {
        // Another account's topic may let us subscribe but not list. Subscribing twice gives the same subscription.
        const arn = await ignoreError(/^AuthorizationError/, findSubscription(sns, TopicArn, declared));
        return arn === undefined ? undefined : identify(arn);
      },
      async create() {
        const Attributes = declaredAttributes(attributesOf(declared));
        const reply = await sns.send(
          new SubscribeCommand({ TopicArn, Protocol, Endpoint, Attributes, ReturnSubscriptionArn: true }),
        );
        return identify(returned(reply.SubscriptionArn, 'SubscriptionArn'));
      },
      async overwrite({ physicalId }) {
        await overwriteDelivery(context, physicalId, declared);
      },
    });
  },

  update: ({ physicalId, properties: before }, after, context) =>
    // A record without its protocol does not say what is in force.
    before.Protocol
      ? changeDelivery(context, physicalId, before, after)
      : overwriteDelivery(context, physicalId, after),

  delete: ({ physicalId }, context) => unsubscribe(context.client(SNSClient), physicalId),

  readAttributes: async ({ physicalId }) => identify(physicalId).attributes,
});
