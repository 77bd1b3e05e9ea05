import {
  CreateStateMachineCommand,
  DeleteStateMachineCommand,
  DescribeStateMachineCommand,
  type EncryptionType,
  ListTagsForResourceCommand,
  type LogLevel,
  SFNClient,
  type Tag as SfnTag,
  type StateMachineType,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateStateMachineCommand,
  type UpdateStateMachineInput,
} from '@aws-sdk/client-sfn';
import { omit } from 'es-toolkit/object';
import * as z from 'zod';
import { arnOf } from '../../../core/environment';
import { same } from '../../../core/json';
import { orReset } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { type FullIdentity, named } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { syncTags, type Tag } from '../../kit/tags';
import { choice, flag, integer, tagList, text } from '../../kit/values';
import { definitionOf, definitionProperties, liveDefinition } from './definition';

const properties = {
  ...definitionProperties,
  StateMachineName: text.optional(),
  StateMachineType: choice<StateMachineType>().optional(),
  RoleArn: text,
  EncryptionConfiguration: z
    .object({
      Type: choice<EncryptionType>(),
      KmsKeyId: text.optional(),
      KmsDataKeyReusePeriodSeconds: integer.optional(),
    })
    .optional(),
  LoggingConfiguration: z
    .object({
      Level: choice<LogLevel>().optional(),
      IncludeExecutionData: flag.optional(),
      Destinations: z.array(z.object({ CloudWatchLogsLogGroup: z.object({ LogGroupArn: text }) })).optional(),
    })
    .optional(),
  TracingConfiguration: z.object({ Enabled: flag.optional() }).optional(),
  Tags: tagList.optional(),
};

type Properties = PropertiesOf<typeof properties>;
type Settings = Pick<
  UpdateStateMachineInput,
  'encryptionConfiguration' | 'loggingConfiguration' | 'tracingConfiguration'
>;

/** A deleted machine keeps its name while its executions end, and a new role is not trusted at once. */
const NOT_YET = /^StateMachineDeleting|not authorized to create managed-rule/;
const NOT_YET_SECONDS = 180;

const toSfnTags = (tags: Tag[]): SfnTag[] => tags.map(({ Key, Value }) => ({ key: Key, value: Value }));

function identify(arn: string, revisionId = 'INITIAL'): FullIdentity {
  const Name = arn.slice(arn.lastIndexOf(':') + 1);
  return { physicalId: arn, attributes: { Arn: arn, Name, StateMachineRevisionId: revisionId } };
}

function settingsOf(before: Partial<Properties>, after: Properties): Settings {
  const encryption = orReset(before.EncryptionConfiguration, after.EncryptionConfiguration, { Type: 'AWS_OWNED_KEY' });
  const logging = orReset(before.LoggingConfiguration, after.LoggingConfiguration, {});
  const tracing = orReset(before.TracingConfiguration, after.TracingConfiguration, {});
  return {
    encryptionConfiguration: encryption && {
      type: encryption.Type,
      kmsKeyId: encryption.KmsKeyId,
      kmsDataKeyReusePeriodSeconds: encryption.KmsDataKeyReusePeriodSeconds,
    },
    loggingConfiguration: logging && {
      level: logging.Level ?? 'OFF',
      includeExecutionData: logging.IncludeExecutionData ?? false,
      destinations: logging.Destinations?.map(({ CloudWatchLogsLogGroup }) => ({
        cloudWatchLogsLogGroup: { logGroupArn: CloudWatchLogsLogGroup.LogGroupArn },
      })),
    },
    tracingConfiguration: tracing && { enabled: tracing.Enabled ?? false },
  };
}

export const stateMachine = defineProvider({
  type: 'AWS::StepFunctions::StateMachine',
  client: SFNClient,
  properties,
  attributes: ({ physicalId }) => identify(physicalId).attributes,

  async describe({ physicalId: stateMachineArn }, { send }) {
    const live = await send(new DescribeStateMachineCommand({ stateMachineArn }));
    return live.status === 'DELETING' ? undefined : live;
  },

  writeOnly: ['DefinitionS3Location'],

  async toProperties(live, { physicalId: resourceArn, properties: declared }, { send }) {
    const tagged = declared.Tags && (await send(new ListTagsForResourceCommand({ resourceArn })));
    return {
      ...inShapeOf(properties, { ...live, tags: tagged?.tags }),
      ...liveDefinition(declared, live.definition),
      StateMachineName: live.name,
      StateMachineType: live.type,
    };
  },

  create(declared, context) {
    const name = named(declared.StateMachineName, 'StateMachineName');
    return context.createNamed(arnOf(context.environment, 'states', `stateMachine:${name}`), async () => {
      const command = new CreateStateMachineCommand({
        name,
        type: declared.StateMachineType,
        roleArn: declared.RoleArn,
        definition: await definitionOf(context, declared),
        tags: declared.Tags && toSfnTags(declared.Tags),
        ...settingsOf({}, declared),
      });
      await retryOn(context, NOT_YET, NOT_YET_SECONDS, context.send(command));
    });
  },

  async update({ physicalId: arn, properties: before }, after, context) {
    await syncTags(context, before.Tags, after.Tags, {
      set: (tags) => context.send(new TagResourceCommand({ resourceArn: arn, tags: toSfnTags(tags) })),
      remove: (tagKeys) => context.send(new UntagResourceCommand({ resourceArn: arn, tagKeys })),
    });
    if (same(omit(before, ['Tags']), omit(after, ['Tags']))) return undefined;
    const command = new UpdateStateMachineCommand({
      stateMachineArn: arn,
      roleArn: after.RoleArn,
      definition: await definitionOf(context, after),
      ...settingsOf(before, after),
    });
    const { revisionId } = await retryOn(context, NOT_YET, NOT_YET_SECONDS, context.send(command));
    return revisionId === undefined ? undefined : identify(arn, revisionId);
  },

  deleteIfExists: ({ physicalId: stateMachineArn }, { send }) =>
    send(new DeleteStateMachineCommand({ stateMachineArn })),

  async readAttributes({ physicalId: stateMachineArn }, context) {
    const { revisionId } = await context.send(new DescribeStateMachineCommand({ stateMachineArn }));
    return identify(stateMachineArn, revisionId).attributes;
  },
});
