import { GetSubscriptionAttributesCommand, SetSubscriptionAttributesCommand, SNSClient } from '@aws-sdk/client-sns';
import * as z from 'zod';
import { isObject, type Json, own, tryParseJson } from '../../../core/json';
import type { LiveProperties, ProviderContext } from '../../contract';
import type { Sync } from '../../kit/changes';
import type { PropertiesOf } from '../../kit/define';
import { comparedIf } from '../../kit/spelling';
import { document, flag, text } from '../../kit/values';
import { type Attributes, changedAttributes } from './attributes';

/** These properties of a subscription can change in place. */
export const delivery = {
  DeliveryPolicy: document.optional(),
  FilterPolicy: document.optional(),
  FilterPolicyScope: text.optional(),
  RawMessageDelivery: flag.optional(),
  RedrivePolicy: document.optional(),
  SubscriptionRoleArn: text.optional(),
};

type Delivery = PropertiesOf<typeof delivery>;

/** RedrivePolicy is missing on purpose: SNS refuses an empty one, and removes it when given no value. */
const INITIAL: Record<string, string> = {
  DeliveryPolicy: '',
  FilterPolicy: '{}',
  FilterPolicyScope: 'MessageAttributes',
  RawMessageDelivery: 'false',
  SubscriptionRoleArn: '',
};

export function attributesOf(declared: Delivery): Attributes {
  const { DeliveryPolicy, FilterPolicy, FilterPolicyScope, RawMessageDelivery, RedrivePolicy, SubscriptionRoleArn } =
    declared;
  // A nested filter needs the MessageBody scope. So that scope is set before the filter, and removed after it.
  const filter =
    FilterPolicyScope === 'MessageBody' ? { FilterPolicyScope, FilterPolicy } : { FilterPolicy, FilterPolicyScope };
  // Protocols with no raw delivery refuse the attribute, even when it is false.
  return {
    ...filter,
    DeliveryPolicy,
    RawMessageDelivery: RawMessageDelivery || undefined,
    RedrivePolicy,
    SubscriptionRoleArn,
  };
}

function declaredPart(declared: Json | undefined, live: Json | undefined): Json | undefined {
  if (!isObject(declared) || !isObject(live)) return live;
  const entries = Object.keys(declared).map((key) => [key, declaredPart(own(declared, key), own(live, key))]);
  return Object.fromEntries(entries);
}

/** SNS leaves out the scope of a subscription that has no filter, and fills in a delivery policy's defaults. */
export function liveDelivery(attributes: Record<string, string>, declared: Delivery): LiveProperties {
  const { DeliveryPolicy = '', FilterPolicy, FilterPolicyScope = INITIAL.FilterPolicyScope } = attributes;
  return {
    ...attributes,
    DeliveryPolicy: declaredPart(declared.DeliveryPolicy, tryParseJson(DeliveryPolicy)),
    FilterPolicyScope: comparedIf(Boolean(FilterPolicy || declared.FilterPolicy), FilterPolicyScope),
  };
}

export const changeDelivery: Sync<Delivery> = async (context, SubscriptionArn, before, after) => {
  const sns = context.client(SNSClient);
  for (const change of changedAttributes(attributesOf(before), attributesOf(after), (name) => INITIAL[name])) {
    await context.call(`${change.AttributeName} of ${SubscriptionArn}`, () =>
      sns.send(new SetSubscriptionAttributesCommand({ SubscriptionArn, ...change })),
    );
  }
};

/** Compares with the live attributes, because another of the stack's resources wrote the subscription last. */
export async function overwriteDelivery(
  context: ProviderContext,
  SubscriptionArn: string,
  wanted: Delivery,
): Promise<void> {
  const reply = await context.client(SNSClient).send(new GetSubscriptionAttributesCommand({ SubscriptionArn }));
  const set = Object.entries(reply.Attributes ?? {}).filter(([name, value]) => value && value !== INITIAL[name]);
  await changeDelivery(context, SubscriptionArn, z.object(delivery).parse(Object.fromEntries(set)), wanted);
}
