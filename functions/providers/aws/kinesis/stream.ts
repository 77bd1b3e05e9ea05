import {
  AddTagsToStreamCommand,
  CreateStreamCommand,
  DeleteStreamCommand,
  ListStreamConsumersCommand,
  ListTagsForStreamCommand,
  RemoveTagsFromStreamCommand,
} from '@aws-sdk/client-kinesis';
import { arnOf, type Environment } from '../../../core/environment';
import { messageOf, nameOf } from '../../../core/errors';
import { type ProviderContext, ProvisioningError } from '../../contract';
import { defineProvider } from '../../kit/define';
import { named } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { someTagMap, tagsToMap } from '../../kit/tags';
import { tagList, text } from '../../kit/values';
import { Http1KinesisClient } from './client';
import { describe, liveSettings, modeOf, streamSettings, writeSettings } from './stream-settings';

/** Kinesis creates only five streams at a time. The shard quota gives the same error, but retrying cannot fix that. */
const TOO_MANY_AT_ONCE = /^LimitExceededException:(?!.*shard)/i;
const RETRY_TIMEOUT_SECONDS = 180;
const MOST_TAGS = 50;

const arnOfStream = (environment: Environment, name: string): string => arnOf(environment, 'kinesis', `stream/${name}`);

/** The stack's own consumers were deleted before the stream, so waiting would not remove one that is still registered. */
async function assertNoConsumers(context: ProviderContext, name: string): Promise<void> {
  const command = new ListStreamConsumersCommand({ StreamARN: arnOfStream(context.environment, name) });
  const { Consumers = [] } = await context.client(Http1KinesisClient).send(command);
  const names = Consumers.filter(({ ConsumerStatus }) => ConsumerStatus !== 'DELETING').map((one) => one.ConsumerName);
  if (names.length === 0) return;
  throw new ProvisioningError(
    `The stream ${name} has the registered consumers ${names.join(', ')}. ` +
      'Deregister them in the Kinesis console or with DeregisterStreamConsumer, and try again.',
    { awsErrorCode: 'ResourceInUseException' },
  );
}

export const stream = defineProvider({
  type: 'AWS::Kinesis::Stream',
  client: Http1KinesisClient,
  properties: { ...streamSettings, Name: text.optional(), Tags: tagList.optional() },
  usualSeconds: 15,
  describe: ({ physicalId }, context) => describe(context, physicalId),
  isDeleting: ({ StreamStatus }) => StreamStatus === 'DELETING',
  attributes: ({ physicalId }, { environment }) => ({ Arn: arnOfStream(environment, physicalId) }),
  tags: ({ physicalId: StreamName }, { send }) => ({
    set: (tags) => send(new AddTagsToStreamCommand({ StreamName, Tags: tagsToMap(tags) })),
    remove: (TagKeys) => send(new RemoveTagsFromStreamCommand({ StreamName, TagKeys })),
  }),
  toProperties: async (live, { physicalId: StreamName, properties: declared }, { send }) => ({
    ...liveSettings(live, declared),
    Name: live.StreamName,
    Tags: declared.Tags && (await send(new ListTagsForStreamCommand({ StreamName, Limit: MOST_TAGS }))).Tags,
  }),

  async create(declared, context) {
    const StreamName = named(declared.Name, 'Name');
    const { ShardCount, StreamModeDetails, Tags } = declared;
    const command = new CreateStreamCommand({
      StreamName,
      StreamModeDetails: { StreamMode: modeOf(declared) },
      ShardCount: modeOf(declared) === 'ON_DEMAND' ? undefined : (ShardCount ?? 1),
      Tags: someTagMap(Tags),
    });
    const identity = await context.createNamed(StreamName, () =>
      retryOn(context, TOO_MANY_AT_ONCE, RETRY_TIMEOUT_SECONDS, context.send(command)),
    );
    context.reportIdentity(identity);
    const rest = writeSettings(context, StreamName, { ShardCount, StreamModeDetails }, declared);
    await retryOn(context, /^Resource(InUse|NotFound)/, RETRY_TIMEOUT_SECONDS, rest);
    return identity;
  },

  update: ({ physicalId, properties: before }, after, context) =>
    retryOn(context, /^ResourceInUse/, RETRY_TIMEOUT_SECONDS, writeSettings(context, physicalId, before, after)),

  deleteIfExists: ({ physicalId: StreamName }, context) =>
    context.send(new DeleteStreamCommand({ StreamName })).catch(async (error: unknown) => {
      const hasConsumers = nameOf(error) === 'ResourceInUseException' && /consumers/i.test(messageOf(error));
      if (hasConsumers) await assertNoConsumers(context, StreamName);
      throw error;
    }),
  waitUntilGone: true,
});
