import { paginateListSubscriptionsByTopic, type SNSClient, UnsubscribeCommand } from '@aws-sdk/client-sns';
import { unlessMissing } from '../../../core/aws-errors';
import { collect } from '../../../core/collect';
import { ignoreError } from '../../kit/refusals';
import { sameIgnoringCase } from '../../kit/spelling';

export interface Subscriber {
  Protocol: string;
  Endpoint?: string;
}

/** A subscription that awaits confirmation is listed with no ARN, and so is not found. */
export async function findSubscription(
  client: SNSClient,
  TopicArn: string,
  { Protocol, Endpoint }: Subscriber,
): Promise<string | undefined> {
  for await (const { Subscriptions = [] } of paginateListSubscriptionsByTopic({ client }, { TopicArn })) {
    const found = Subscriptions.find(
      (item) => item.Protocol === Protocol && item.Endpoint === Endpoint && item.SubscriptionArn?.startsWith('arn:'),
    );
    if (found) return found.SubscriptionArn;
  }
  return undefined;
}

/** SNS hides the password in a URL. */
export const isSameEndpoint = (declared: string, live: string): boolean =>
  declared === live || declared.replace(/^(https?:\/\/[^:/]*):[^/]*@/, '$1:****@') === live;

/** Those that await confirmation are among them. One that is declared keeps its spelling. */
export async function liveSubscribers(
  client: SNSClient,
  TopicArn: string,
  declared: readonly Subscriber[],
): Promise<Partial<Subscriber>[]> {
  const pages = await collect(paginateListSubscriptionsByTopic({ client }, { TopicArn }));
  const listed = pages.flatMap((page) => page.Subscriptions ?? []).filter((item) => item.SubscriptionArn !== 'Deleted');
  return listed.map(({ Protocol = '', Endpoint = '' }) => {
    const isIt = (item: Subscriber): boolean =>
      sameIgnoringCase(item.Protocol, Protocol) && isSameEndpoint(item.Endpoint ?? '', Endpoint);
    return declared.find(isIt) ?? { Protocol, Endpoint };
  });
}

/** SNS cannot remove a subscription that was never confirmed. It delivers nothing, and expires by itself. */
export async function unsubscribe(sns: SNSClient, SubscriptionArn: string): Promise<void> {
  await ignoreError(/pending confirmation/i, unlessMissing(sns.send(new UnsubscribeCommand({ SubscriptionArn }))));
}
