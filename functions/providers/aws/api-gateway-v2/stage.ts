import {
  ApiGatewayV2Client,
  CreateStageCommand,
  DeleteAccessLogSettingsCommand,
  DeleteStageCommand,
  GetStageCommand,
  type LoggingLevel,
  type RouteSettings,
  UpdateStageCommand,
  type UpdateStageRequest,
} from '@aws-sdk/client-apigatewayv2';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { same } from '../../../core/json';
import { orReset } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { needed } from '../../kit/identity';
import { asDeclared, comparedIf } from '../../kit/spelling';
import { choice, decimal, flag, integer, text, textMap } from '../../kit/values';
import { isSameLogDestination } from '../api-gateway/arn';
import { blankingRemoved, partOfApi, tagsAt } from './common';

const settings = {
  AccessLogSettings: z.object({ DestinationArn: text, Format: text }).partial().optional(),
  AutoDeploy: flag.optional(),
  DefaultRouteSettings: z
    .object({
      DataTraceEnabled: flag,
      DetailedMetricsEnabled: flag,
      LoggingLevel: choice<LoggingLevel>(),
      ThrottlingBurstLimit: integer,
      ThrottlingRateLimit: decimal,
    })
    .partial()
    .optional(),
  DeploymentId: text.optional(),
  Description: text.optional(),
  StageVariables: textMap.optional(),
};

type Settings = PropertiesOf<typeof settings>;

/** A limit cannot be unset, and zero would refuse every request, so a removed one becomes an account's usual limit. */
function routeSettingsOf(
  before: RouteSettings | undefined,
  after: RouteSettings | undefined,
): RouteSettings | undefined {
  if (!before) return after;
  return {
    DataTraceEnabled: orReset(before.DataTraceEnabled, after?.DataTraceEnabled, false),
    DetailedMetricsEnabled: orReset(before.DetailedMetricsEnabled, after?.DetailedMetricsEnabled, false),
    LoggingLevel: orReset(before.LoggingLevel, after?.LoggingLevel, 'OFF'),
    ThrottlingBurstLimit: orReset(before.ThrottlingBurstLimit, after?.ThrottlingBurstLimit, 5_000),
    ThrottlingRateLimit: orReset(before.ThrottlingRateLimit, after?.ThrottlingRateLimit, 10_000),
  };
}

function settingsOf(before: Settings, after: Settings): Omit<UpdateStageRequest, 'ApiId' | 'StageName'> {
  return {
    AccessLogSettings: after.AccessLogSettings,
    AutoDeploy: orReset(before.AutoDeploy, after.AutoDeploy, false),
    DefaultRouteSettings: routeSettingsOf(before.DefaultRouteSettings, after.DefaultRouteSettings),
    // A stage goes on serving its last deployment when none is named.
    DeploymentId: after.DeploymentId,
    Description: orReset(before.Description, after.Description, ''),
    StageVariables: blankingRemoved(before.StageVariables, after.StageVariables),
  };
}

export const stage = defineProvider({
  type: 'AWS::ApiGatewayV2::Stage',
  client: ApiGatewayV2Client,
  properties: { ...settings, ApiId: text, StageName: text, Tags: textMap.optional() },
  ...partOfApi,
  describe: ({ physicalId: StageName, properties }, { send }) =>
    send(new GetStageCommand({ ApiId: needed(properties.ApiId, 'ApiId'), StageName })),
  tags: ({ physicalId, properties }, context) => tagsAt(`/apis/${properties.ApiId}/stages/${physicalId}`, context),
  toProperties: (live, { properties: { AccessLogSettings, ApiId } }) => ({
    ...live,
    AccessLogSettings: live.AccessLogSettings && {
      ...live.AccessLogSettings,
      DestinationArn: asDeclared(
        AccessLogSettings?.DestinationArn,
        live.AccessLogSettings.DestinationArn,
        isSameLogDestination,
      ),
    },
    ApiId,
    DeploymentId: comparedIf(!live.AutoDeploy, live.DeploymentId),
  }),

  create: (properties, context) =>
    context.createNamed(properties.StageName, () => context.send(new CreateStageCommand(properties))),

  async update({ physicalId: StageName, properties: before }, after, context) {
    const address = { ApiId: after.ApiId, StageName };
    if (before.AccessLogSettings && !after.AccessLogSettings) {
      await context.call('access log', () => unlessMissing(context.send(new DeleteAccessLogSettingsCommand(address))));
    }
    if (!same(settingsOf({}, before), settingsOf({}, after))) {
      const command = new UpdateStageCommand({ ...address, ...settingsOf(before, after) });
      await context.call('settings', () => context.send(command));
    }
  },

  deleteIfExists: ({ physicalId: StageName, properties }, { send }) =>
    send(new DeleteStageCommand({ ApiId: needed(properties.ApiId, 'ApiId'), StageName })),
});
