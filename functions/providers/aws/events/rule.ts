import {
  DeleteRuleCommand,
  DescribeRuleCommand,
  EventBridgeClient,
  PutRuleCommand,
  type PutRuleRequest,
  type RuleState,
} from '@aws-sdk/client-eventbridge';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { ruleRef } from '../../../resource-types/ref';
import { changed } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { type FullIdentity, returned } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { asDeclared } from '../../kit/spelling';
import { someTags } from '../../kit/tags';
import { choice, document, tagList, text } from '../../kit/values';
import { liveTags, tagsAt } from './tags';
import { liveTargets, type RuleAddress, removeAllTargets, syncTargets, target } from './targets';

const properties = {
  Description: text.optional(),
  EventBusName: text.optional(),
  EventPattern: document.optional(),
  Name: text.optional(),
  RoleArn: text.optional(),
  ScheduleExpression: text.optional(),
  State: choice<RuleState>().optional(),
  Tags: tagList.optional(),
  Targets: z.array(target).optional(),
};

/** EventBridge may refuse a delete for this long after the rule's targets were removed. */
const TARGETS_SECONDS = 60;

/** The ARN ends in `rule/{name}` or `rule/{bus}/{name}`. Only a declared ARN reaches another account's bus. */
function addressOf(arn: string, declaredBus?: string): RuleAddress {
  const path = arn.replace(/^.*?:rule\//, '').split('/');
  const Name = path.pop() ?? '';
  return { Name, EventBusName: declaredBus ?? (path.join('/') || undefined) };
}

function identify(arn: string | undefined): FullIdentity {
  const Arn = returned(arn, "rule's ARN");
  return { physicalId: Arn, attributes: { Arn, RuleName: addressOf(Arn).Name } };
}

/** `PutRule` keeps nothing that it is not given, which resets what was removed. */
function definitionOf(wanted: PropertiesOf<typeof properties>): Omit<PutRuleRequest, 'Name'> {
  const { Description, EventPattern, RoleArn, ScheduleExpression, State = 'ENABLED' } = wanted;
  return {
    Description,
    EventPattern: EventPattern && JSON.stringify(EventPattern),
    RoleArn,
    ScheduleExpression,
    State,
  };
}

export const rule = defineProvider({
  type: 'AWS::Events::Rule',
  client: EventBridgeClient,
  properties,
  ref: ({ physicalId }) => ruleRef(physicalId),
  describe: ({ physicalId, properties: { EventBusName } }, { send }) =>
    send(new DescribeRuleCommand(addressOf(physicalId, EventBusName))),
  attributes: ({ physicalId }) => identify(physicalId).attributes,
  tags: ({ physicalId }, context) => tagsAt(physicalId, context),
  ordered: ['Targets.HttpParameters.PathParameterValues'],

  async toProperties(live, { physicalId, properties: declared }, context) {
    const Targets = declared.Targets && (await liveTargets(context, addressOf(physicalId, declared.EventBusName)));
    return {
      ...inShapeOf(properties, { ...live, Targets }, { renamed: { TagList: 'Tags' } }),
      EventBusName: asDeclared(declared.EventBusName, live.EventBusName),
      Tags: declared.Tags && (await liveTags(physicalId, context)),
    };
  },

  async create(wanted, context) {
    const { Name, EventBusName } = wanted;
    const Tags = someTags(wanted.Tags);
    const identity = await context.create({
      foundBy: 'name',
      async find() {
        const found = await unlessMissing(context.send(new DescribeRuleCommand({ Name, EventBusName })));
        return found && identify(found.Arn);
      },
      async create() {
        const reply = await context.send(new PutRuleCommand({ ...definitionOf(wanted), Name, EventBusName, Tags }));
        return identify(reply.RuleArn);
      },
    });
    await syncTargets(context, addressOf(identity.physicalId, EventBusName), [], wanted.Targets);
    return identity;
  },

  async update({ physicalId, properties: before }, after, context) {
    const address = addressOf(physicalId, after.EventBusName);
    if (changed(before, after, 'Description', 'EventPattern', 'RoleArn', 'ScheduleExpression', 'State')) {
      const command = new PutRuleCommand({ ...definitionOf(after), ...address });
      await context.call('rule', () => context.send(command));
    }
    await syncTargets(context, address, before.Targets, after.Targets);
  },

  async delete({ physicalId, properties: { EventBusName } }, context) {
    const address = addressOf(physicalId, EventBusName);
    await unlessMissing(removeAllTargets(context, address));
    const call = context.send(new DeleteRuleCommand(address));
    await retryOn(context, /since it has targets/, TARGETS_SECONDS, unlessMissing(call));
  },
});
