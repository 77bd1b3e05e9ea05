import {
  ApiGatewayV2Client,
  type AuthorizationType,
  CreateRouteCommand,
  DeleteRouteCommand,
  GetRouteCommand,
  GetRoutesCommand,
  UpdateRouteCommand,
} from '@aws-sdk/client-apigatewayv2';
import type { Identity } from '../../contract';
import { orReset } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { identifiedBy, needed } from '../../kit/identity';
import { choice, flag, text, texts } from '../../kit/values';
import { findInPages } from '../api-gateway/pages';
import { partOfApi } from './common';

const identify = (live: { RouteId?: string }): Identity => identifiedBy('RouteId', live.RouteId);

export const route = defineProvider({
  type: 'AWS::ApiGatewayV2::Route',
  client: ApiGatewayV2Client,
  properties: {
    ApiId: text,
    ApiKeyRequired: flag.optional(),
    AuthorizationScopes: texts.optional(),
    AuthorizationType: choice<AuthorizationType>().optional(),
    AuthorizerId: text.optional(),
    OperationName: text.optional(),
    RouteKey: text,
    RouteResponseSelectionExpression: text.optional(),
    Target: text.optional(),
  },
  ...partOfApi,
  replacedWithout: ['Target'],
  describe: ({ physicalId: RouteId, properties }, { send }) =>
    send(new GetRouteCommand({ ApiId: needed(properties.ApiId, 'ApiId'), RouteId })),
  attributes: ({ physicalId }) => ({ RouteId: physicalId }),
  toProperties: (live, { properties: { ApiId } }) => ({ ...live, ApiId }),

  create(properties, context) {
    const { ApiId, RouteKey } = properties;
    return context.create({
      foundBy: 'name',
      find: findInPages(
        (NextToken) => context.send(new GetRoutesCommand({ ApiId, NextToken })),
        (live) => live.RouteKey === RouteKey,
        identify,
      ),
      create: async () => identify(await context.send(new CreateRouteCommand(properties))),
    });
  },

  async update({ physicalId: RouteId, properties: before }, after, context) {
    const command = new UpdateRouteCommand({
      ...after,
      RouteId,
      ApiKeyRequired: orReset(before.ApiKeyRequired, after.ApiKeyRequired, false),
      AuthorizationScopes: orReset(before.AuthorizationScopes, after.AuthorizationScopes, []),
      AuthorizationType: orReset(before.AuthorizationType, after.AuthorizationType, 'NONE'),
      AuthorizerId: orReset(before.AuthorizerId, after.AuthorizerId, ''),
      OperationName: orReset(before.OperationName, after.OperationName, ''),
      RouteResponseSelectionExpression: orReset(
        before.RouteResponseSelectionExpression,
        after.RouteResponseSelectionExpression,
        '',
      ),
    });
    await context.send(command);
  },

  deleteIfExists: ({ physicalId: RouteId, properties }, { send }) =>
    send(new DeleteRouteCommand({ ApiId: needed(properties.ApiId, 'ApiId'), RouteId })),
});
