import { ListSubscriptionsByTopicCommand, SNSClient } from '@aws-sdk/client-sns';
import type { Layer } from '../gateway/request';
import { administratorIn, clientAt, placeOf } from '../shared/account';
import type { LambdaHost } from './host';

/** Invokes the functions that subscribe to a topic when a message is published to it. */
export function snsDelivery(host: LambdaHost, motoUrl: string): Layer {
  return async (request, next) => {
    const reply = await next(request);
    if (request.operation !== 'sns:Publish' || reply.status !== 200) return reply;
    const { TopicArn, Message, Subject = null } = Object.fromEntries(new URLSearchParams(String(request.body)));
    if (!TopicArn) return reply;
    const MessageId = /<MessageId>(.*?)</.exec(String(reply.body))?.[1];
    const Sns = {
      Type: 'Notification',
      MessageId,
      TopicArn,
      Subject,
      Message,
      Timestamp: new Date(),
      MessageAttributes: {},
    };

    const { Subscriptions = [] } = await clientAt(SNSClient, motoUrl, administratorIn(placeOf(TopicArn))).send(
      new ListSubscriptionsByTopicCommand({ TopicArn }),
    );
    for (const { Endpoint = '', SubscriptionArn } of Subscriptions.filter(({ Protocol }) => Protocol === 'lambda')) {
      const record = { EventSource: 'aws:sns', EventVersion: '1.0', EventSubscriptionArn: SubscriptionArn, Sns };
      // A subscriber that cannot be invoked is not the publisher's failure.
      const target = await host.find(Endpoint).catch(() => undefined);
      if (target) host.enqueue(target, JSON.stringify({ Records: [record] }));
    }
    return reply;
  };
}
