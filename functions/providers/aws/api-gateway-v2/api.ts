import {
  ApiGatewayV2Client,
  CreateApiCommand,
  DeleteApiCommand,
  DeleteCorsConfigurationCommand,
  GetApiCommand,
  type GetApiResponse,
  GetApisCommand,
  type IpAddressType,
  type ProtocolType,
  UpdateApiCommand,
  type UpdateApiRequest,
} from '@aws-sdk/client-apigatewayv2';
import { unlessMissing } from '../../../core/aws-errors';
import { arnOf } from '../../../core/environment';
import { same } from '../../../core/json';
import type { Existing, Identity, LiveProperties, ProviderContext } from '../../contract';
import { orReset } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { returned } from '../../kit/identity';
import { asDeclared, eachAsDeclared, sameIgnoringCase, sameOnce } from '../../kit/spelling';
import { choice, cors, flag, text, textMap } from '../../kit/values';
import { findInPages } from '../api-gateway/pages';
import { tagsAt } from './common';

/** An API defined by an OpenAPI `Body`, or by quick create's `Target`, goes through Cloud Control. */
const properties = {
  ApiKeySelectionExpression: text.optional(),
  CorsConfiguration: cors.optional(),
  Description: text.optional(),
  DisableExecuteApiEndpoint: flag.optional(),
  DisableSchemaValidation: flag.optional(),
  IpAddressType: choice<IpAddressType>().optional(),
  Name: text.optional(),
  ProtocolType: choice<ProtocolType>().optional(),
  RouteSelectionExpression: text.optional(),
  Tags: textMap.optional(),
  Version: text.optional(),
};

type Properties = PropertiesOf<typeof properties>;

function identify(live: { ApiId?: string; ApiEndpoint?: string }, { environment }: ProviderContext): Identity {
  const ApiId = returned(live.ApiId, 'ApiId');
  const ExecuteApiArn = arnOf(environment, 'execute-api', ApiId);
  return { physicalId: ApiId, attributes: { ApiId, ApiEndpoint: live.ApiEndpoint, ExecuteApiArn } };
}

function settingsOf(before: Properties, after: Properties): Omit<UpdateApiRequest, 'ApiId'> {
  const [keyHeader, methodAndPath] = ['$request.header.x-api-key', '$request.method $request.path'];
  return {
    ApiKeySelectionExpression: orReset(before.ApiKeySelectionExpression, after.ApiKeySelectionExpression, keyHeader),
    CorsConfiguration: after.CorsConfiguration,
    Description: orReset(before.Description, after.Description, ''),
    DisableExecuteApiEndpoint: orReset(before.DisableExecuteApiEndpoint, after.DisableExecuteApiEndpoint, false),
    DisableSchemaValidation: orReset(before.DisableSchemaValidation, after.DisableSchemaValidation, false),
    IpAddressType: orReset(before.IpAddressType, after.IpAddressType, 'ipv4'),
    Name: after.Name,
    RouteSelectionExpression: orReset(before.RouteSelectionExpression, after.RouteSelectionExpression, methodAndPath),
    Version: orReset(before.Version, after.Version, ''),
  };
}

/** API Gateway may add or drop the braces around a variable. */
const isSameExpression = sameOnce((expression) => expression.replace(/[{}]/g, ''));

function toProperties(live: GetApiResponse, { properties: declared }: Existing<Properties>): LiveProperties {
  const headers = (name: 'AllowHeaders' | 'ExposeHeaders'): string[] | undefined =>
    eachAsDeclared(declared.CorsConfiguration?.[name], live.CorsConfiguration?.[name], sameIgnoringCase);
  const expression = (name: 'ApiKeySelectionExpression' | 'RouteSelectionExpression'): string | undefined =>
    asDeclared(declared[name], live[name], isSameExpression);
  return {
    ...inShapeOf(properties, live),
    ApiKeySelectionExpression: expression('ApiKeySelectionExpression'),
    CorsConfiguration: live.CorsConfiguration && {
      ...live.CorsConfiguration,
      AllowHeaders: headers('AllowHeaders'),
      ExposeHeaders: headers('ExposeHeaders'),
    },
    RouteSelectionExpression: expression('RouteSelectionExpression'),
  };
}

export const api = defineProvider({
  type: 'AWS::ApiGatewayV2::Api',
  client: ApiGatewayV2Client,
  properties,
  describe: ({ physicalId: ApiId }, { send }) => send(new GetApiCommand({ ApiId })),
  identify,
  tags: ({ physicalId }, context) => tagsAt(`/apis/${physicalId}`, context),
  writeOnly: ['DisableSchemaValidation'],
  toProperties,

  create({ Name, ProtocolType, Tags, ...settings }, context) {
    const { Key, Value } = context.tag;
    const command = new CreateApiCommand({ ...settings, Name, ProtocolType, Tags: { ...Tags, [Key]: Value } });
    return context.create({
      foundBy: 'tag',
      find: findInPages(
        (NextToken) => context.send(new GetApisCommand({ NextToken })),
        (live) => live.Tags?.[Key] === Value,
        (live) => identify(live, context),
      ),
      create: async () => identify(await context.send(command), context),
    });
  },

  async update({ physicalId: ApiId, properties: before }, after, context) {
    if (before.CorsConfiguration && !after.CorsConfiguration) {
      await context.call('cors', () => unlessMissing(context.send(new DeleteCorsConfigurationCommand({ ApiId }))));
    }
    if (!same(settingsOf({}, before), settingsOf({}, after))) {
      await context.call('settings', () => context.send(new UpdateApiCommand({ ApiId, ...settingsOf(before, after) })));
    }
  },

  deleteIfExists: ({ physicalId: ApiId }, { send }) => send(new DeleteApiCommand({ ApiId })),
});
