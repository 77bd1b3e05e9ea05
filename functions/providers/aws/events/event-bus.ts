import {
  CreateEventBusCommand,
  DeleteEventBusCommand,
  DescribeEventBusCommand,
  EventBridgeClient,
  type IncludeDetail,
  type Level,
  UpdateEventBusCommand,
} from '@aws-sdk/client-eventbridge';
import * as z from 'zod';
import { arnOf, type Environment } from '../../../core/environment';
import { changed, orReset } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { keyAsDeclared } from '../../kit/spelling';
import { someTags } from '../../kit/tags';
import { choice, document, tagList, text } from '../../kit/values';
import { changePolicy, displaceStatements, ownPolicy, putPolicy } from './bus-policy';
import { liveTags, tagsAt } from './tags';

const arnOfBus = (environment: Environment, name: string): string => arnOf(environment, 'events', `event-bus/${name}`);

export const eventBus = defineProvider({
  type: 'AWS::Events::EventBus',
  client: EventBridgeClient,
  properties: {
    DeadLetterConfig: z.object({ Arn: text.optional() }).optional(),
    Description: text.optional(),
    EventSourceName: text.optional(),
    KmsKeyIdentifier: text.optional(),
    LogConfig: z
      .object({ IncludeDetail: choice<IncludeDetail>().default('NONE'), Level: choice<Level>().default('OFF') })
      .optional(),
    Name: text,
    Policy: document.optional(),
    Tags: tagList.optional(),
  },
  describe: ({ physicalId: Name }, { send }) => send(new DescribeEventBusCommand({ Name })),
  attributes: ({ physicalId: Name }, { environment }) => ({ Arn: arnOfBus(environment, Name), Name }),
  tags: ({ physicalId }, context) => tagsAt(arnOfBus(context.environment, physicalId), context),

  async toProperties(live, { physicalId: name, properties: declared }, context) {
    return {
      ...live,
      // A partner's bus has the name of its source.
      EventSourceName: live.Name,
      KmsKeyIdentifier: keyAsDeclared(declared.KmsKeyIdentifier, live.KmsKeyIdentifier),
      LogConfig: { IncludeDetail: 'NONE', Level: 'OFF', ...live.LogConfig },
      Policy: ownPolicy(context, name, declared.Policy, live.Policy),
      Tags: declared.Tags && (await liveTags(arnOfBus(context.environment, name), context)),
    };
  },

  async create({ Policy, ...request }, context) {
    const { Name } = request;
    const command = new CreateEventBusCommand({ ...request, Tags: someTags(request.Tags) });
    const identity = await context.createNamed(Name, () => context.send(command));
    if (Policy) await context.call('policy', () => putPolicy(context, Name, Policy));
    return identity;
  },

  async update({ physicalId: Name, properties: before }, after, context) {
    await displaceStatements(context, Name, before.Policy, after.Policy);
    if (changed(before, after, 'DeadLetterConfig', 'Description', 'KmsKeyIdentifier', 'LogConfig')) {
      const command = new UpdateEventBusCommand({
        Name,
        DeadLetterConfig: orReset(before.DeadLetterConfig, after.DeadLetterConfig, {}),
        Description: orReset(before.Description, after.Description, ''),
        // When this is left out, the bus goes back to a key that AWS owns.
        KmsKeyIdentifier: after.KmsKeyIdentifier,
        LogConfig: orReset(before.LogConfig, after.LogConfig, { IncludeDetail: 'NONE', Level: 'OFF' }),
      });
      await context.call('settings', () => context.send(command));
    }
    if (changed(before, after, 'Policy')) await changePolicy(context, Name, before.Policy, after.Policy);
  },

  deleteIfExists: ({ physicalId: Name }, { send }) => send(new DeleteEventBusCommand({ Name })),

  async readAttributes({ physicalId: Name }, context) {
    const { Policy = '' } = await context.send(new DescribeEventBusCommand({ Name }));
    return { Arn: arnOfBus(context.environment, Name), Name, Policy };
  },
});
