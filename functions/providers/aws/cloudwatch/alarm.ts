import {
  CloudWatchClient,
  type ComparisonOperator,
  DeleteAlarmsCommand,
  DescribeAlarmsCommand,
  ListTagsForResourceCommand,
  PutMetricAlarmCommand,
  type StandardUnit,
  type Statistic,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-cloudwatch';
import { omit } from 'es-toolkit/object';
import * as z from 'zod';
import { arnOf, type Environment } from '../../../core/environment';
import { same } from '../../../core/json';
import { defineProvider } from '../../kit/define';
import { named } from '../../kit/identity';
import { someTags } from '../../kit/tags';
import { choice, decimal, flag, integer, tagList, text, texts } from '../../kit/values';

const unit = choice<StandardUnit>().optional();

const metric = {
  Namespace: text.optional(),
  MetricName: text.optional(),
  Dimensions: z.array(z.object({ Name: text, Value: text })).optional(),
};

const query = z.object({
  Id: text,
  AccountId: text.optional(),
  Expression: text.optional(),
  Label: text.optional(),
  MetricStat: z.object({ Metric: z.object(metric), Period: integer, Stat: text, Unit: unit }).optional(),
  Period: integer.optional(),
  ReturnData: flag.optional(),
});

const alarmArn = (environment: Environment, name: string): string => arnOf(environment, 'cloudwatch', `alarm:${name}`);

export const alarm = defineProvider({
  type: 'AWS::CloudWatch::Alarm',
  client: CloudWatchClient,
  properties: {
    ...metric,
    AlarmName: text.optional(),
    ActionsEnabled: flag.default(true),
    AlarmActions: texts.optional(),
    AlarmDescription: text.optional(),
    ComparisonOperator: choice<ComparisonOperator>(),
    DatapointsToAlarm: integer.optional(),
    EvaluateLowSampleCountPercentile: text.optional(),
    EvaluationPeriods: integer,
    ExtendedStatistic: text.optional(),
    InsufficientDataActions: texts.optional(),
    Metrics: z.array(query).optional(),
    OKActions: texts.optional(),
    Period: integer.optional(),
    Statistic: choice<Statistic>().optional(),
    Tags: tagList.optional(),
    Threshold: decimal.optional(),
    ThresholdMetricId: text.optional(),
    TreatMissingData: text.optional(),
    Unit: unit,
  },
  describe: async ({ physicalId }, { send }) =>
    (await send(new DescribeAlarmsCommand({ AlarmNames: [physicalId] }))).MetricAlarms?.[0],
  attributes: ({ physicalId }, { environment }) => ({ Arn: alarmArn(environment, physicalId) }),
  tags: ({ physicalId }, { send, environment }) => ({
    set: (Tags) => send(new TagResourceCommand({ ResourceARN: alarmArn(environment, physicalId), Tags })),
    remove: (TagKeys) => send(new UntagResourceCommand({ ResourceARN: alarmArn(environment, physicalId), TagKeys })),
  }),
  toProperties: async (live, { properties: { Tags } }, { send }) => ({
    ...live,
    Tags: Tags && (await send(new ListTagsForResourceCommand({ ResourceARN: live.AlarmArn }))).Tags,
  }),

  create(declared, context) {
    const AlarmName = named(declared.AlarmName, 'AlarmName');
    const command = new PutMetricAlarmCommand({ ...declared, AlarmName, Tags: someTags(declared.Tags) });
    return context.createNamed(AlarmName, () => context.send(command));
  },

  async update({ physicalId: AlarmName, properties: before }, { Tags, ...after }, context) {
    // The call replaces the whole alarm except its tags, which resets what was removed.
    if (!same(omit(before, ['Tags']), after)) {
      await context.call('put', () => context.send(new PutMetricAlarmCommand({ ...after, AlarmName })));
    }
  },

  deleteIfExists: ({ physicalId }, { send }) => send(new DeleteAlarmsCommand({ AlarmNames: [physicalId] })),
});
