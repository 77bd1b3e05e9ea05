import {
  CreateEventSourceMappingCommand,
  DeleteEventSourceMappingCommand,
  type EventSourceMappingConfiguration,
  type EventSourceMappingMetric,
  type EventSourcePosition,
  type FunctionResponseType,
  GetEventSourceMappingCommand,
  LambdaClient,
  ListTagsCommand,
  paginateListEventSourceMappings,
  UpdateEventSourceMappingCommand,
  type UpdateEventSourceMappingRequest,
} from '@aws-sdk/client-lambda';
import * as z from 'zod';
import { collect } from '../../../core/collect';
import { arnOf, type Environment } from '../../../core/environment';
import { same } from '../../../core/json';
import { type ProviderContext, UNREADABLE } from '../../contract';
import { orReset } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { type FullIdentity, returned } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { comparedIf } from '../../kit/spelling';
import { tagsToMap } from '../../kit/tags';
import { choice, decimal, flag, integer, tagList, text } from '../../kit/values';
import { functionAsDeclared } from './spelling';
import { tagsAt } from './tags';

/** These cover queues and streams. Kafka, MQ and DocumentDB sources need more, and go through Cloud Control. */
const properties = {
  BatchSize: integer.optional(),
  BisectBatchOnFunctionError: flag.optional(),
  DestinationConfig: z.object({ OnFailure: z.object({ Destination: text.optional() }).default({}) }).optional(),
  Enabled: flag.optional(),
  EventSourceArn: text.optional(),
  FilterCriteria: z.object({ Filters: z.array(z.object({ Pattern: text.optional() })).optional() }).optional(),
  FunctionName: text,
  FunctionResponseTypes: z.array(choice<FunctionResponseType>()).optional(),
  KmsKeyArn: text.optional(),
  MaximumBatchingWindowInSeconds: integer.optional(),
  MaximumRecordAgeInSeconds: integer.optional(),
  MaximumRetryAttempts: integer.optional(),
  MetricsConfig: z.object({ Metrics: z.array(choice<EventSourceMappingMetric>()).default([]) }).optional(),
  ParallelizationFactor: integer.optional(),
  ScalingConfig: z.object({ MaximumConcurrency: integer.optional() }).optional(),
  StartingPosition: choice<EventSourcePosition>().optional(),
  StartingPositionTimestamp: decimal.transform((seconds) => new Date(seconds * 1_000)).optional(),
  Tags: tagList.optional(),
  TumblingWindowInSeconds: integer.optional(),
};

type Properties = Partial<PropertiesOf<typeof properties>>;

const CHANGING_STATES = ['Creating', 'Enabling', 'Disabling', 'Updating'];
const IN_USE_SECONDS = 300;

const arnOfMapping = (environment: Environment, uuid: string): string =>
  arnOf(environment, 'lambda', `event-source-mapping:${uuid}`);

function identify(environment: Environment, { UUID }: EventSourceMappingConfiguration): FullIdentity {
  const Id = returned(UUID, 'UUID');
  return { physicalId: Id, attributes: { Id, EventSourceMappingArn: arnOfMapping(environment, Id) } };
}

function settingsOf(before: Properties, after: Properties): Omit<UpdateEventSourceMappingRequest, 'UUID'> {
  const initialBatchSize = after.EventSourceArn?.split(':')[2] === 'sqs' ? 10 : 100;
  return {
    BatchSize: orReset(before.BatchSize, after.BatchSize, initialBatchSize),
    BisectBatchOnFunctionError: orReset(before.BisectBatchOnFunctionError, after.BisectBatchOnFunctionError, false),
    DestinationConfig: orReset(before.DestinationConfig, after.DestinationConfig, { OnFailure: {} }),
    Enabled: orReset(before.Enabled, after.Enabled, true),
    FilterCriteria: orReset(before.FilterCriteria, after.FilterCriteria, {}),
    FunctionName: after.FunctionName,
    FunctionResponseTypes: orReset(before.FunctionResponseTypes, after.FunctionResponseTypes, []),
    KMSKeyArn: orReset(before.KmsKeyArn, after.KmsKeyArn, ''),
    MaximumBatchingWindowInSeconds: orReset(
      before.MaximumBatchingWindowInSeconds,
      after.MaximumBatchingWindowInSeconds,
      0,
    ),
    MaximumRecordAgeInSeconds: orReset(before.MaximumRecordAgeInSeconds, after.MaximumRecordAgeInSeconds, -1),
    MaximumRetryAttempts: orReset(before.MaximumRetryAttempts, after.MaximumRetryAttempts, -1),
    MetricsConfig: orReset(before.MetricsConfig, after.MetricsConfig, { Metrics: [] }),
    ParallelizationFactor: orReset(before.ParallelizationFactor, after.ParallelizationFactor, 1),
    ScalingConfig: orReset(before.ScalingConfig, after.ScalingConfig, {}),
    TumblingWindowInSeconds: orReset(before.TumblingWindowInSeconds, after.TumblingWindowInSeconds, 0),
  };
}

async function untilStable(
  context: ProviderContext,
  UUID: string,
  reply?: EventSourceMappingConfiguration,
): Promise<void> {
  await context.until('settled', async () => {
    const { State = '' } =
      reply ?? (await context.client(LambdaClient).send(new GetEventSourceMappingCommand({ UUID })));
    return !CHANGING_STATES.includes(State);
  });
}

export const eventSourceMapping = defineProvider({
  type: 'AWS::Lambda::EventSourceMapping',
  client: LambdaClient,
  properties,
  returnsFromCloudControl: 'on-change',
  usualSeconds: 15,
  describe: ({ physicalId: UUID }, { send }) => send(new GetEventSourceMappingCommand({ UUID })),
  isDeleting: ({ State }) => State === 'Deleting',
  attributes: ({ physicalId: UUID }, { environment }) => identify(environment, { UUID }).attributes,
  tags: ({ physicalId }, context) => tagsAt(arnOfMapping(context.environment, physicalId), context),

  async toProperties(live, { physicalId, properties: declared }, { send, environment }) {
    const Resource = arnOfMapping(environment, physicalId);
    const { State = '', StartingPositionTimestamp: start } = live;
    return {
      ...inShapeOf(properties, live),
      ...(live.FilterCriteriaError && { FilterCriteria: UNREADABLE }),
      Enabled: comparedIf(State !== 'Updating' && State !== 'Creating', State.startsWith('Enabl')),
      FunctionName: functionAsDeclared(declared.FunctionName, live.FunctionArn),
      StartingPositionTimestamp: start && start.getTime() / 1_000,
      Tags: declared.Tags && (await send(new ListTagsCommand({ Resource }))).Tags,
    };
  },

  async create(wanted, context) {
    const client = context.client(LambdaClient);
    const { EventSourceArn, FunctionName, StartingPosition, StartingPositionTimestamp, Tags } = wanted;
    let reply: EventSourceMappingConfiguration | undefined;
    const identity = await context.create({
      foundBy: 'listing',
      async list() {
        const pages = await collect(paginateListEventSourceMappings({ client }, { EventSourceArn, FunctionName }));
        return pages
          .flatMap((page) => page.EventSourceMappings ?? [])
          .map((found) => identify(context.environment, found));
      },
      async create() {
        const source = { EventSourceArn, FunctionName, StartingPosition, StartingPositionTimestamp };
        const request = { ...settingsOf({}, wanted), ...source, Tags: Tags && tagsToMap(Tags) };
        reply = await client.send(new CreateEventSourceMappingCommand(request));
        return identify(context.environment, reply);
      },
    });
    context.reportIdentity(identity);
    await untilStable(context, identity.physicalId, reply);
    return identity;
  },

  async update({ physicalId: UUID, properties: before }, after, context) {
    if (!same(settingsOf({}, before), settingsOf({}, after))) {
      let reply: EventSourceMappingConfiguration | undefined;
      await context.call('settings', async () => {
        const update = context.send(new UpdateEventSourceMappingCommand({ UUID, ...settingsOf(before, after) }));
        reply = await retryOn(context, /^ResourceInUseException/, IN_USE_SECONDS, update);
      });
      await untilStable(context, UUID, reply);
    }
  },

  deleteIfExists: ({ physicalId: UUID }, { send }) => send(new DeleteEventSourceMappingCommand({ UUID })),
  // Until it is gone, Lambda refuses another mapping between the same source and function.
  waitUntilGone: true,
});
