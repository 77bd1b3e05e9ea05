import {
  ApiGatewayV2Client,
  type AuthorizerType,
  CreateAuthorizerCommand,
  DeleteAuthorizerCommand,
  GetAuthorizerCommand,
  GetAuthorizersCommand,
  UpdateAuthorizerCommand,
} from '@aws-sdk/client-apigatewayv2';
import * as z from 'zod';
import type { Identity } from '../../contract';
import { orReset } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { identifiedBy, idParts, needed } from '../../kit/identity';
import { choice, flag, integer, text, texts } from '../../kit/values';
import { findInPages } from '../api-gateway/pages';
import { partOfApi } from './common';

const identify = (live: { AuthorizerId?: string }): Identity => identifiedBy('AuthorizerId', live.AuthorizerId);

export const authorizer = defineProvider({
  type: 'AWS::ApiGatewayV2::Authorizer',
  client: ApiGatewayV2Client,
  properties: {
    ApiId: text,
    AuthorizerCredentialsArn: text.optional(),
    AuthorizerPayloadFormatVersion: text.optional(),
    AuthorizerResultTtlInSeconds: integer.optional(),
    AuthorizerType: choice<AuthorizerType>(),
    AuthorizerUri: text.optional(),
    EnableSimpleResponses: flag.optional(),
    IdentitySource: texts.optional(),
    IdentityValidationExpression: text.optional(),
    JwtConfiguration: z.object({ Audience: texts, Issuer: text }).partial().optional(),
    Name: text,
  },
  ...partOfApi,
  // Unlike the identifiers of an API's other parts, this one has the API last.
  toCloudControlId: ({ physicalId, properties }) => `${physicalId}|${properties.ApiId}`,
  fromCloudControlId: ({ physicalId }) => idParts(physicalId, 2)[0],
  describe: ({ physicalId: AuthorizerId, properties }, { send }) =>
    send(new GetAuthorizerCommand({ ApiId: needed(properties.ApiId, 'ApiId'), AuthorizerId })),
  attributes: ({ physicalId }) => ({ AuthorizerId: physicalId }),
  toProperties: (live, { properties: { ApiId } }) => ({ ...live, ApiId }),

  create({ IdentitySource, ...declared }, context) {
    const { ApiId, Name } = declared;
    return context.create({
      foundBy: 'name',
      find: findInPages(
        (NextToken) => context.send(new GetAuthorizersCommand({ ApiId, NextToken })),
        (live) => live.Name === Name,
        identify,
      ),
      create: async () => identify(await context.send(new CreateAuthorizerCommand({ ...declared, IdentitySource }))),
    });
  },

  /** Removing the time to live turns the cache off, so that no verdict is reused unless the template asks for that. */
  async update({ physicalId: AuthorizerId, properties: before }, after, context) {
    const command = new UpdateAuthorizerCommand({
      ...after,
      AuthorizerId,
      AuthorizerCredentialsArn: orReset(before.AuthorizerCredentialsArn, after.AuthorizerCredentialsArn, ''),
      AuthorizerResultTtlInSeconds: orReset(before.AuthorizerResultTtlInSeconds, after.AuthorizerResultTtlInSeconds, 0),
      EnableSimpleResponses: orReset(before.EnableSimpleResponses, after.EnableSimpleResponses, false),
      IdentitySource: orReset(before.IdentitySource, after.IdentitySource, []),
      IdentityValidationExpression: orReset(
        before.IdentityValidationExpression,
        after.IdentityValidationExpression,
        '',
      ),
    });
    await context.send(command);
  },

  deleteIfExists: ({ physicalId: AuthorizerId, properties }, { send }) =>
    send(new DeleteAuthorizerCommand({ ApiId: needed(properties.ApiId, 'ApiId'), AuthorizerId })),
});
