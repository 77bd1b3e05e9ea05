import {
  CreateQueueCommand,
  DeleteQueueCommand,
  GetQueueAttributesCommand,
  GetQueueUrlCommand,
  ListQueueTagsCommand,
  SetQueueAttributesCommand,
  SQSClient,
  TagQueueCommand,
  UntagQueueCommand,
} from '@aws-sdk/client-sqs';
import { unlessMissing } from '../../../core/aws-errors';
import { arnOf, type Environment } from '../../../core/environment';
import { same } from '../../../core/json';
import type { ProviderContext } from '../../contract';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { type FullIdentity, returned } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { comparedIf } from '../../kit/spelling';
import { someTagMap, tagsToMap } from '../../kit/tags';
import { document, flag, integer, tagList, text } from '../../kit/values';

const settings = {
  ContentBasedDeduplication: flag.optional(),
  DeduplicationScope: text.optional(),
  DelaySeconds: integer.optional(),
  FifoThroughputLimit: text.optional(),
  KmsDataKeyReusePeriodSeconds: integer.optional(),
  KmsMasterKeyId: text.optional(),
  MaximumMessageSize: integer.optional(),
  MessageRetentionPeriod: integer.optional(),
  ReceiveMessageWaitTimeSeconds: integer.optional(),
  RedriveAllowPolicy: document.optional(),
  RedrivePolicy: document.optional(),
  SqsManagedSseEnabled: flag.optional(),
  VisibilityTimeout: integer.optional(),
};

type Settings = PropertiesOf<typeof settings>;

const DEFAULTS: Record<keyof Settings, string> = {
  ContentBasedDeduplication: 'false',
  DeduplicationScope: 'queue',
  DelaySeconds: '0',
  FifoThroughputLimit: 'perQueue',
  KmsDataKeyReusePeriodSeconds: '300',
  KmsMasterKeyId: '',
  MaximumMessageSize: '1048576',
  MessageRetentionPeriod: '345600',
  ReceiveMessageWaitTimeSeconds: '0',
  RedriveAllowPolicy: '',
  RedrivePolicy: '',
  SqsManagedSseEnabled: 'true',
  VisibilityTimeout: '30',
};

/** SQS keeps a deleted queue's name for 60 seconds. */
const NAME_REUSE_SECONDS = 90;
/** SQS asks for a second between creating a queue and using it. */
export const VISIBLE_SECONDS = 5;

function onceTargetIsVisible<T>(context: ProviderContext, call: Promise<T>): Promise<T> {
  return retryOn(context, /Dead letter target does not exist/, VISIBLE_SECONDS, call);
}

function changedAttributes(before: Settings, after: Settings): Record<string, string> {
  const attributes: Record<string, string> = {};
  for (const name of Object.keys(DEFAULTS) as (keyof Settings)[]) {
    const value = after[name];
    if (same(before[name], value)) continue;
    attributes[name] = typeof value === 'object' ? JSON.stringify(value) : String(value ?? DEFAULTS[name]);
  }
  // A queue takes one kind of encryption: a key overrides the default kind, which returns when the key goes.
  if (after.SqsManagedSseEnabled === undefined) {
    if (after.KmsMasterKeyId) delete attributes.SqsManagedSseEnabled;
    else if (before.KmsMasterKeyId) attributes.SqsManagedSseEnabled = DEFAULTS.SqsManagedSseEnabled;
  }
  return attributes;
}

function identify(environment: Environment, url: string): FullIdentity {
  const name = url.slice(url.lastIndexOf('/') + 1);
  return { physicalId: url, attributes: { Arn: arnOf(environment, 'sqs', name), QueueUrl: url, QueueName: name } };
}

export const queue = defineProvider({
  type: 'AWS::SQS::Queue',
  client: SQSClient,
  properties: { ...settings, QueueName: text.optional(), FifoQueue: flag.optional(), Tags: tagList.optional() },
  returnsFromCloudControl: 'on-change',
  describe: ({ physicalId: QueueUrl }, { send }) =>
    send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['QueueArn'] })),
  attributes: ({ physicalId }, { environment }) => identify(environment, physicalId).attributes,
  async toProperties(_, { physicalId: QueueUrl, properties }, { send, environment }) {
    const { Attributes } = await send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }));
    const tagged = properties.Tags && (await send(new ListQueueTagsCommand({ QueueUrl })));
    return {
      ...Attributes,
      KmsDataKeyReusePeriodSeconds: comparedIf(!!properties.KmsMasterKeyId, Attributes?.KmsDataKeyReusePeriodSeconds),
      QueueName: identify(environment, QueueUrl).attributes.QueueName,
      Tags: tagged?.Tags,
    };
  },
  tags: ({ physicalId: QueueUrl }, { send }) => ({
    set: (tags) => send(new TagQueueCommand({ QueueUrl, Tags: tagsToMap(tags) })),
    remove: (TagKeys) => send(new UntagQueueCommand({ QueueUrl, TagKeys })),
  }),

  create(properties, context) {
    const { QueueName, FifoQueue, Tags } = properties;
    // SQS refuses the attribute FifoQueue on a standard queue, even when it is false.
    const Attributes = { ...changedAttributes({}, properties), ...(FifoQueue && { FifoQueue: 'true' }) };
    return context.create({
      foundBy: 'name',
      async find() {
        const found = await unlessMissing(context.send(new GetQueueUrlCommand({ QueueName })));
        return found && identify(context.environment, returned(found.QueueUrl, 'QueueUrl'));
      },
      async create() {
        const tags = someTagMap(Tags);
        const call = onceTargetIsVisible(
          context,
          context.send(new CreateQueueCommand({ QueueName, Attributes, tags })),
        );
        const { QueueUrl } = await retryOn(context, /^QueueDeletedRecently/, NAME_REUSE_SECONDS, call);
        return identify(context.environment, returned(QueueUrl, 'QueueUrl'));
      },
    });
  },

  async update({ physicalId: QueueUrl, properties: before }, after, context) {
    const Attributes = changedAttributes(before, after);
    if (Object.keys(Attributes).length > 0) {
      const command = new SetQueueAttributesCommand({ QueueUrl, Attributes });
      await context.call('attributes', () => onceTargetIsVisible(context, context.send(command)));
    }
  },

  deleteIfExists: ({ physicalId: QueueUrl }, { send }) => send(new DeleteQueueCommand({ QueueUrl })),
});
