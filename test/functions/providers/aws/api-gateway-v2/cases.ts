import {
  ApiGatewayV2Client,
  GetApiCommand,
  GetAuthorizerCommand,
  GetIntegrationCommand,
  GetRouteCommand,
  GetStageCommand,
} from '@aws-sdk/client-apigatewayv2';
import { isNotNil, pickBy } from 'es-toolkit';
import { authorizerUri } from '../../harness/arns';
import type { Case, World } from '../../harness/case';
import { everyCorsSetting } from '../../harness/cors';

const makeApi = async ({ name, make }: World) =>
  (await make('AWS::ApiGatewayV2::Api', { Name: name, ProtocolType: 'HTTP' })).physicalId;

const proxy = {
  IntegrationType: 'HTTP_PROXY',
  IntegrationMethod: 'GET',
  IntegrationUri: 'https://example.com/orders',
  PayloadFormatVersion: '1.0',
};

const api: Case = {
  type: 'AWS::ApiGatewayV2::Api',
  physicalId: /^[a-z0-9]+$/,
  arrange({ name: Name, client }) {
    const base = { Name, ProtocolType: 'HTTP' };
    const CorsConfiguration = everyCorsSetting;
    const changes = { CorsConfiguration, Description: 'Shop', DisableExecuteApiEndpoint: true, Version: '2' };
    return {
      observe: ({ physicalId: ApiId }) => client(ApiGatewayV2Client).send(new GetApiCommand({ ApiId })),
      created: { properties: { ...base, Tags: { team: 'a' } }, live: { ...base, Tags: { team: 'a' } } },
      updated: {
        properties: { ...base, ...changes, Tags: { env: 'b' } },
        live: { ...changes, Tags: { team: undefined, env: 'b' } },
      },
      reduced: {
        properties: base,
        live: { CorsConfiguration: undefined, Description: '', DisableExecuteApiEndpoint: false, Version: '' },
      },
      variants: [
        {
          Name,
          ProtocolType: 'WEBSOCKET',
          ApiKeySelectionExpression: '$context.authorizer.usageIdentifierKey',
          DisableSchemaValidation: true,
          IpAddressType: 'dualstack',
          RouteSelectionExpression: '$request.body.action',
        },
      ],
    };
  },
};

const integration: Case = {
  type: 'AWS::ApiGatewayV2::Integration',
  physicalId: /^[a-z0-9]+$/,
  async arrange(world) {
    const ApiId = await makeApi(world);
    const changes = { Description: 'Orders', IntegrationUri: 'https://example.com/other', TimeoutInMillis: 5_000 };
    const gateway = world.client(ApiGatewayV2Client);
    return {
      observe: ({ physicalId: IntegrationId }) => gateway.send(new GetIntegrationCommand({ ApiId, IntegrationId })),
      created: { properties: { ApiId, ...proxy }, live: { ...proxy, Description: '' } },
      updated: { properties: { ApiId, ...proxy, ...changes }, live: changes },
      reduced: { properties: { ApiId, ...proxy }, live: { Description: '', TimeoutInMillis: 30_000 } },
      variants: [
        {
          ApiId,
          ConnectionId: 'link',
          ConnectionType: 'VPC_LINK',
          CredentialsArn: 'arn:role',
          IntegrationMethod: 'ANY',
          IntegrationSubtype: 'SQS-SendMessage',
          IntegrationType: 'HTTP_PROXY',
          RequestParameters: { QueueUrl: 'url' },
          TlsConfig: { ServerNameToVerify: 'example.com' },
        },
      ],
    };
  },
};

const route: Case = {
  type: 'AWS::ApiGatewayV2::Route',
  physicalId: /^[a-z0-9]+$/,
  async arrange(world) {
    const ApiId = await makeApi(world);
    const { physicalId: target } = await world.make('AWS::ApiGatewayV2::Integration', { ApiId, ...proxy });
    const base = { RouteKey: 'GET /orders', Target: `integrations/${target}` };
    const changes = { RouteKey: 'PUT /orders', AuthorizationType: 'AWS_IAM', OperationName: 'Order' };
    const gateway = world.client(ApiGatewayV2Client);
    return {
      observe: ({ physicalId: RouteId }) => gateway.send(new GetRouteCommand({ ApiId, RouteId })),
      created: { properties: { ApiId, ...base }, live: base },
      updated: { properties: { ApiId, ...base, ...changes }, live: changes },
      reduced: { properties: { ApiId, ...base }, live: { ...base, AuthorizationType: 'NONE' } },
      variants: [
        {
          ApiId,
          ...base,
          ApiKeyRequired: true,
          AuthorizationScopes: ['a'],
          AuthorizerId: 'jwt',
          RouteResponseSelectionExpression: '$default',
        },
      ],
    };
  },
};

const stage: Case = {
  type: 'AWS::ApiGatewayV2::Stage',
  physicalId: /^live$/,
  async arrange(world) {
    const address = { ApiId: await makeApi(world), StageName: 'live' };
    const base = { ...address, AutoDeploy: true };
    const changes = { AutoDeploy: false, Description: 'Live' };
    // moto cannot update a stage, so this stands in for what an update would have left.
    const updated = {};
    return {
      observe: async () => ({
        ...(await world.client(ApiGatewayV2Client).send(new GetStageCommand(address))),
        ...updated,
      }),
      created: { properties: base, live: { AutoDeploy: true } },
      updated: { properties: { ...base, ...changes }, live: changes },
      reduced: { properties: base, live: { AutoDeploy: true, Description: '' } },
      replies: {
        UpdateStage: (input) => Object.assign(updated, pickBy(input, isNotNil)),
        GetStage: async (_input, send) => ({ ...(await send()), ...updated }),
      },
      variants: [
        {
          ...address,
          AccessLogSettings: { DestinationArn: 'arn:logs', Format: '$context.requestId' },
          DefaultRouteSettings: {
            DataTraceEnabled: true,
            DetailedMetricsEnabled: true,
            LoggingLevel: 'INFO',
            ThrottlingBurstLimit: 5,
            ThrottlingRateLimit: 2.5,
          },
          DeploymentId: 'one',
          Description: 'Live',
          StageVariables: { a: 'b' },
          Tags: { team: 'a' },
        },
      ],
    };
  },
};

const authorizer: Case = {
  type: 'AWS::ApiGatewayV2::Authorizer',
  physicalId: /^[a-z0-9]+$/,
  async arrange(world) {
    const ApiId = await makeApi(world);
    const base = {
      Name: 'guard',
      AuthorizerPayloadFormatVersion: '2.0',
      AuthorizerType: 'REQUEST',
      AuthorizerUri: authorizerUri(world),
    };
    const changes = {
      Name: 'gate',
      AuthorizerResultTtlInSeconds: 60,
      EnableSimpleResponses: true,
      IdentitySource: ['$request.header.Authorization'],
    };
    const gateway = world.client(ApiGatewayV2Client);
    return {
      observe: ({ physicalId: AuthorizerId }) => gateway.send(new GetAuthorizerCommand({ ApiId, AuthorizerId })),
      created: { properties: { ApiId, ...base }, live: base },
      updated: { properties: { ApiId, ...base, ...changes }, live: changes },
      reduced: {
        properties: { ApiId, ...base },
        live: { ...base, AuthorizerResultTtlInSeconds: 0, EnableSimpleResponses: false, IdentitySource: [] },
      },
      variants: [
        {
          ApiId,
          ...base,
          AuthorizerCredentialsArn: 'arn:role',
          IdentityValidationExpression: '^a',
          JwtConfiguration: { Audience: ['shop'], Issuer: 'https://example.com' },
        },
      ],
    };
  },
};

export const cases = [api, authorizer, integration, route, stage];
