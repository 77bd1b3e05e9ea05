import {
  CreateTopicCommand,
  DeleteTopicCommand,
  GetTopicAttributesCommand,
  ListTagsForResourceCommand,
  SetTopicAttributesCommand,
  SNSClient,
  SubscribeCommand,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-sns';
import * as z from 'zod';
import { arnOf } from '../../../core/environment';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { named } from '../../kit/identity';
import { callEach } from '../../kit/settings';
import { someTags } from '../../kit/tags';
import { document, flag, tagList, text } from '../../kit/values';
import { type Attributes, changedAttributes, declaredAttributes } from './attributes';
import { displaceSubscribers, syncSubscribers } from './inline-subscriptions';
import { liveSubscribers } from './subscribers';

/** How each protocol's logging attributes begin. */
const LOGGING_PREFIXES = {
  'http/s': 'HTTP',
  sqs: 'SQS',
  lambda: 'Lambda',
  firehose: 'Firehose',
  application: 'Application',
};

const deliveryLogging = z.object({
  Protocol: z.enum(['http/s', 'sqs', 'lambda', 'firehose', 'application']),
  SuccessFeedbackRoleArn: text.optional(),
  SuccessFeedbackSampleRate: text.optional(),
  FailureFeedbackRoleArn: text.optional(),
});

const properties = {
  TopicName: text.optional(),
  FifoTopic: flag.optional(),
  ArchivePolicy: document.optional(),
  ContentBasedDeduplication: flag.optional(),
  DeliveryStatusLogging: z.array(deliveryLogging).optional(),
  DisplayName: text.optional(),
  FifoThroughputScope: text.optional(),
  KmsMasterKeyId: text.optional(),
  SignatureVersion: text.optional(),
  Subscription: z.array(z.object({ Protocol: text, Endpoint: text })).optional(),
  Tags: tagList.optional(),
  TracingConfig: text.optional(),
};

const INITIAL: Record<string, string> = {
  ArchivePolicy: '{}',
  ContentBasedDeduplication: 'false',
  FifoThroughputScope: 'Topic',
  SignatureVersion: '1',
  TracingConfig: 'PassThrough',
};

const nameIn = (arn: string): string => arn.slice(arn.lastIndexOf(':') + 1);

const initialValue = (name: string): string => INITIAL[name] ?? (name.endsWith('SampleRate') ? '0' : '');

function attributesOf(declared: PropertiesOf<typeof properties>): Attributes {
  const { ArchivePolicy, DisplayName, FifoThroughputScope, KmsMasterKeyId, SignatureVersion, TracingConfig } = declared;
  const logging = (declared.DeliveryStatusLogging ?? []).flatMap(({ Protocol, ...settings }) =>
    Object.entries(settings).map(([name, value]) => [LOGGING_PREFIXES[Protocol] + name, value]),
  );
  return {
    ArchivePolicy,
    // A standard topic refuses this attribute, even when it is false.
    ContentBasedDeduplication: declared.ContentBasedDeduplication || undefined,
    DisplayName,
    FifoThroughputScope,
    KmsMasterKeyId,
    SignatureVersion,
    TracingConfig,
    ...Object.fromEntries(logging),
  };
}

/** A protocol is logged while it has a role. SNS keeps its sample rate after that. */
function liveLogging(attributes: Record<string, string>, declared: readonly { Protocol: string }[]): object[] {
  return Object.entries(LOGGING_PREFIXES).flatMap(([Protocol, prefix]) => {
    const settings = Object.keys(deliveryLogging.shape).map((name) => [name, attributes[prefix + name] || undefined]);
    const hasRole = settings.some(([name, value]) => value && name?.endsWith('RoleArn'));
    const isListed = hasRole || declared.some((item) => item.Protocol === Protocol);
    return isListed ? [{ ...Object.fromEntries(settings), Protocol }] : [];
  });
}

export const topic = defineProvider({
  type: 'AWS::SNS::Topic',
  client: SNSClient,
  properties,
  returnsFromCloudControl: 'on-change',
  describe: ({ physicalId: TopicArn }, { send }) => send(new GetTopicAttributesCommand({ TopicArn })),
  attributes: ({ physicalId: arn }) => ({ TopicArn: arn, TopicName: nameIn(arn) }),
  tags: ({ physicalId: ResourceArn }, { send }) => ({
    set: (Tags) => send(new TagResourceCommand({ ResourceArn, Tags })),
    remove: (TagKeys) => send(new UntagResourceCommand({ ResourceArn, TagKeys })),
  }),

  async toProperties({ Attributes = {} }, { physicalId: arn, properties: declared }, context) {
    const { DeliveryStatusLogging = [], Subscription, Tags } = declared;
    return {
      ...INITIAL,
      ...Attributes,
      TopicName: nameIn(arn),
      DeliveryStatusLogging: liveLogging(Attributes, DeliveryStatusLogging),
      Subscription: Subscription && (await liveSubscribers(context.client(SNSClient), arn, Subscription)),
      Tags: Tags && (await context.send(new ListTagsForResourceCommand({ ResourceArn: arn }))).Tags,
    };
  },

  async create(declared, context) {
    const Name = named(declared.TopicName, 'TopicName');
    const TopicArn = arnOf(context.environment, 'sns', Name);
    const Attributes = declaredAttributes({ ...attributesOf(declared), FifoTopic: declared.FifoTopic || undefined });
    const identity = await context.createNamed(TopicArn, () =>
      context.send(new CreateTopicCommand({ Name, Attributes, Tags: someTags(declared.Tags) })),
    );
    await callEach(context, 'subscribe', declared.Subscription, (subscriber) =>
      context.send(new SubscribeCommand({ TopicArn, ...subscriber })),
    );
    return identity;
  },

  async update({ physicalId: TopicArn, properties: before }, after, context) {
    await displaceSubscribers(context, TopicArn, before.Subscription, after.Subscription);
    for (const change of changedAttributes(attributesOf(before), attributesOf(after), initialValue)) {
      await context.call(change.AttributeName, () =>
        context.send(new SetTopicAttributesCommand({ TopicArn, ...change })),
      );
    }
    await syncSubscribers(context, TopicArn, before.Subscription, after.Subscription);
  },

  deleteIfExists: ({ physicalId: TopicArn }, { send }) => send(new DeleteTopicCommand({ TopicArn })),
});
