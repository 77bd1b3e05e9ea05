import {
  CreateScheduleCommand,
  DeleteScheduleCommand,
  type FlexibleTimeWindowMode,
  GetScheduleCommand,
  SchedulerClient,
  type ScheduleState,
  UpdateScheduleCommand,
} from '@aws-sdk/client-scheduler';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { arnOf } from '../../../core/environment';
import type { Json } from '../../../core/json';
import type { Existing } from '../../contract';
import { defineProvider } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { named } from '../../kit/identity';
import { choice, integer, text } from '../../kit/values';
import { target } from './target';

const DEFAULT_GROUP = 'default';

const date = text.transform((value) => new Date(value)).pipe(z.date('expected a date and time'));

const dateAsDeclared = (declared: Json | undefined, live: Date | undefined): unknown =>
  live && date.safeParse(declared).data?.getTime() === live.getTime() ? declared : live;

/** A name is unique only within its group, which the physical id leaves out. */
function groupOf({ properties, attributes }: Existing<{ GroupName?: unknown }>): string {
  const fromArn = text.safeParse(attributes.Arn).data?.split('/')[1];
  return fromArn ?? text.safeParse(properties.GroupName).data ?? DEFAULT_GROUP;
}

export const schedule = defineProvider({
  type: 'AWS::Scheduler::Schedule',
  client: SchedulerClient,
  properties: {
    Description: text.optional(),
    EndDate: date.optional(),
    FlexibleTimeWindow: z.object({
      MaximumWindowInMinutes: integer.optional(),
      Mode: choice<FlexibleTimeWindowMode>(),
    }),
    GroupName: text.optional(),
    KmsKeyArn: text.optional(),
    Name: text.optional(),
    ScheduleExpression: text,
    ScheduleExpressionTimezone: text.optional(),
    StartDate: date.optional(),
    State: choice<ScheduleState>().optional(),
    Target: target,
  },
  // Cloud Control's identifier is the name alone, so it cannot find a schedule outside the default group.
  returnsFromCloudControl: 'always',
  replacedOn: ['GroupName'],
  attachedBy: ['GroupName'],
  owns: (existing) => [`${groupOf(existing)}/${existing.physicalId}`],
  describe: (existing, { send }) =>
    send(new GetScheduleCommand({ Name: existing.physicalId, GroupName: groupOf(existing) })),
  attributes: (existing, { environment }) => ({
    Arn: arnOf(environment, 'scheduler', `schedule/${groupOf(existing)}/${existing.physicalId}`),
  }),
  toProperties: (live, { declared }) => ({
    ...live,
    ...inShapeOf({ Target: target }, live),
    EndDate: dateAsDeclared(declared.EndDate, live.EndDate),
    StartDate: dateAsDeclared(declared.StartDate, live.StartDate),
  }),

  create(properties, context) {
    const Name = named(properties.Name, 'Name');
    const command = new CreateScheduleCommand({ ...properties, Name, ClientToken: context.token });
    return context.createNamed(Name, () => context.send(command));
  },

  /** An update replaces the whole schedule, which resets what was removed. */
  async update({ physicalId: Name }, properties, context) {
    await context.send(new UpdateScheduleCommand({ ...properties, Name }));
  },

  async delete(existing, context) {
    const [GroupName, Name] = [groupOf(existing), existing.physicalId];
    if (context.ownedByOthers.includes(`${GroupName}/${Name}`)) return;
    await unlessMissing(context.send(new DeleteScheduleCommand({ Name, GroupName })));
  },
});
