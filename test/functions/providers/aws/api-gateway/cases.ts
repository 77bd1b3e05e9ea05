import {
  APIGatewayClient,
  GetAccountCommand,
  GetAuthorizerCommand,
  GetDeploymentCommand,
  GetMethodCommand,
  GetResourceCommand,
  GetRestApiCommand,
  GetStageCommand,
} from '@aws-sdk/client-api-gateway';
import { unlessMissing } from '../../../../../functions/core/aws-errors';
import { authorizerUri } from '../../harness/arns';
import type { Case, World } from '../../harness/case';
import { missingOn500, missingOn500For } from '../../harness/moto-gaps';

const ask = (world: World, command) => world.client(APIGatewayClient).send(command);

async function makeApi({ name, make }: World) {
  const { physicalId, attributes } = await make('AWS::ApiGateway::RestApi', { Name: name });
  return { RestApiId: physicalId, ResourceId: attributes.RootResourceId };
}

async function makeDeployableApi(world: World) {
  const root = await makeApi(world);
  await world.make('AWS::ApiGateway::Method', { ...root, HttpMethod: 'GET', Integration: { Type: 'MOCK' } });
  return root.RestApiId;
}

const restApi: Case = {
  type: 'AWS::ApiGateway::RestApi',
  physicalId: /^[a-z0-9]+$/,
  arrange(world) {
    const base = { Name: world.name };
    const Name = `${world.name}shop`;
    // AWS refuses an empty policy, and returns any other in a spelling of its own.
    const Policy = world.isReal ? undefined : { Version: '2012-10-17', Statement: [] };
    return {
      observe: ({ physicalId: restApiId }) => ask(world, new GetRestApiCommand({ restApiId })),
      replies: missingOn500For('DeleteRestApi'),
      created: {
        properties: { ...base, EndpointConfiguration: { Types: ['REGIONAL'] } },
        live: { name: world.name, endpointConfiguration: { types: ['REGIONAL'] } },
      },
      updated: {
        properties: { Name, ApiKeySourceType: 'AUTHORIZER', Description: 'Orders', Policy },
        live: {
          name: Name,
          apiKeySource: 'AUTHORIZER',
          description: 'Orders',
          policy: JSON.stringify(Policy),
          endpointConfiguration: { types: ['EDGE'] },
        },
      },
      reduced: { properties: base, live: { name: world.name, apiKeySource: 'HEADER', description: '', policy: '' } },
      variants: [
        {
          ...base,
          BinaryMediaTypes: ['image/png'],
          DisableExecuteApiEndpoint: true,
          EndpointConfiguration: { IpAddressType: 'dualstack', Types: ['PRIVATE'], VpcEndpointIds: ['vpce-1'] },
          MinimumCompressionSize: 0,
          Tags: [{ Key: 'team', Value: 'a' }],
        },
      ],
    };
  },
};

const resource: Case = {
  type: 'AWS::ApiGateway::Resource',
  physicalId: /^[a-z0-9]+$/,
  async arrange(world) {
    const { RestApiId, ResourceId: ParentId } = await makeApi(world);
    return {
      observe: ({ physicalId: resourceId }) => ask(world, new GetResourceCommand({ restApiId: RestApiId, resourceId })),
      replies: missingOn500For('DeleteResource'),
      created: { properties: { RestApiId, ParentId, PathPart: '{id}' }, live: { path: '/{id}' } },
    };
  },
};

const method: Case = {
  type: 'AWS::ApiGateway::Method',
  physicalId: /^\w+\|\w+\|GET$/,
  async arrange(world) {
    const base = { ...(await makeApi(world)), HttpMethod: 'GET' };
    const address = { restApiId: base.RestApiId, resourceId: base.ResourceId, httpMethod: 'GET' };
    const answering = (StatusCode) => ({
      Integration: { Type: 'MOCK', IntegrationResponses: [{ StatusCode }] },
      MethodResponses: [{ StatusCode }],
    });
    const answers = (responses) => ({
      methodResponses: responses,
      methodIntegration: { integrationResponses: responses },
    });
    return {
      observe: () => ask(world, new GetMethodCommand(address)),
      created: {
        properties: { ...base, ...answering(200) },
        live: { authorizationType: 'NONE', ...answers({ 200: { statusCode: '200' } }) },
      },
      updated: {
        properties: { ...base, ...answering(204), AuthorizationType: 'AWS_IAM' },
        live: { authorizationType: 'AWS_IAM', ...answers({ 200: undefined, 204: { statusCode: '204' } }) },
      },
      reduced: {
        properties: base,
        live: { authorizationType: 'NONE', methodIntegration: undefined, methodResponses: { 204: undefined } },
      },
      replies: missingOn500For(
        'DeleteIntegration',
        'DeleteIntegrationResponse',
        'DeleteMethodResponse',
        'DeleteMethod',
      ),
      variants: [
        {
          ...base,
          ApiKeyRequired: true,
          AuthorizationScopes: ['read'],
          AuthorizerId: 'pool',
          OperationName: 'List',
          RequestModels: { 'application/json': 'Order' },
          RequestParameters: { 'method.request.path.id': true },
          RequestValidatorId: 'strict',
          Integration: {
            CacheKeyParameters: ['method.request.path.id'],
            CacheNamespace: 'orders',
            ConnectionId: 'link',
            ConnectionType: 'VPC_LINK',
            ContentHandling: 'CONVERT_TO_TEXT',
            Credentials: 'arn:role',
            IntegrationHttpMethod: 'POST',
            IntegrationResponses: [
              {
                ContentHandling: 'CONVERT_TO_TEXT',
                ResponseParameters: { 'method.response.header.A': "'a'" },
                ResponseTemplates: { 'text/html': 'Hello' },
                SelectionPattern: '2..',
                StatusCode: '200',
              },
            ],
            IntegrationTarget: 'arn:balancer',
            PassthroughBehavior: 'NEVER',
            RequestParameters: { 'integration.request.path.id': 'method.request.path.id' },
            RequestTemplates: { 'application/json': '{}' },
            ResponseTransferMode: 'STREAM',
            TimeoutInMillis: 500,
            Type: 'HTTP',
            Uri: 'https://example.com',
          },
          MethodResponses: [
            {
              ResponseModels: { 'text/html': 'Empty' },
              ResponseParameters: { 'method.response.header.A': true },
              StatusCode: '200',
            },
          ],
        },
      ],
    };
  },
};

const deployment: Case = {
  type: 'AWS::ApiGateway::Deployment',
  physicalId: /^[a-z0-9]+$/,
  extraAttributes: ['DisplacedDeploymentId'],
  async arrange(world) {
    const restApiId = await makeDeployableApi(world);
    const stageOf = (stageName) => unlessMissing(ask(world, new GetStageCommand({ restApiId, stageName })));
    return {
      async observe({ physicalId: deploymentId }) {
        const live = await missingOn500(ask(world, new GetDeploymentCommand({ restApiId, deploymentId })));
        const stages = [await stageOf('blue'), await stageOf('green')];
        const serving = stages.filter((stage) => stage?.deploymentId === deploymentId);
        return { ...live, stages: serving.map(({ stageName }) => stageName) };
      },
      created: {
        properties: { RestApiId: restApiId, Description: 'First', StageName: 'blue' },
        live: { description: 'First', stages: ['blue'] },
      },
      updated: {
        properties: { RestApiId: restApiId, Description: 'Second', StageName: 'green' },
        live: { description: 'Second', stages: ['green'] },
      },
      reduced: { properties: { RestApiId: restApiId }, live: { description: '', stages: [] } },
      replies: missingOn500For('GetDeployment'),
    };
  },
};

const stage: Case = {
  type: 'AWS::ApiGateway::Stage',
  physicalId: /^live$/,
  extraAttributes: ['StageName'],
  async arrange(world) {
    const RestApiId = await makeDeployableApi(world);
    const deploy = async () => (await world.make('AWS::ApiGateway::Deployment', { RestApiId })).physicalId;
    const [first, second] = [await deploy(), await deploy()];
    const base = { RestApiId, StageName: 'live', DeploymentId: second };
    // Logging needs the role that AWS::ApiGateway::Account sets for the whole region.
    const logging = !world.isReal;
    const everyMethod = { ResourcePath: '/*', HttpMethod: '*' };
    return {
      observe: () => ask(world, new GetStageCommand({ restApiId: RestApiId, stageName: 'live' })),
      created: {
        properties: {
          ...base,
          DeploymentId: first,
          ...(logging && { AccessLogSetting: { DestinationArn: 'arn:logs', Format: '$context.requestId' } }),
          MethodSettings: [{ ...everyMethod, LoggingLevel: logging ? 'INFO' : 'OFF' }],
          Variables: { a: '1' },
        },
        live: {
          deploymentId: first,
          ...(logging && { accessLogSettings: { destinationArn: 'arn:logs', format: '$context.requestId' } }),
          methodSettings: { '*/*': { loggingLevel: logging ? 'INFO' : 'OFF' } },
          variables: { a: '1' },
        },
      },
      updated: {
        properties: {
          ...base,
          Description: 'Live',
          TracingEnabled: true,
          Variables: { b: '2' },
          Tags: [{ Key: 'env', Value: 'b' }],
        },
        live: {
          deploymentId: second,
          accessLogSettings: undefined,
          description: 'Live',
          tracingEnabled: true,
          variables: { a: undefined, b: '2' },
          tags: { env: 'b' },
        },
      },
      reduced: { properties: base, live: { description: '', tracingEnabled: false, variables: { b: undefined } } },
      variants: [
        {
          ...base,
          CacheClusterEnabled: true,
          CacheClusterSize: '1.6',
          ClientCertificateId: 'cert',
          DocumentationVersion: 'v1',
          MethodSettings: [
            {
              ...everyMethod,
              CacheDataEncrypted: true,
              CacheTtlInSeconds: 5,
              CachingEnabled: true,
              DataTraceEnabled: true,
              MetricsEnabled: true,
              ThrottlingBurstLimit: 5,
              ThrottlingRateLimit: 2.5,
            },
          ],
        },
      ],
    };
  },
};

const account: Case = {
  type: 'AWS::ApiGateway::Account',
  notOnAws: 'it changes the logging role of every API in the region',
  physicalId: /^ApiGatewayAccount$/,
  keptOnDelete: 'every API in the region logs through the role',
  arrange(world) {
    const withRole = (arn) => ({ properties: { CloudWatchRoleArn: arn }, live: { cloudwatchRoleArn: arn } });
    return {
      observe: () => ask(world, new GetAccountCommand({})),
      created: withRole(`arn:aws:iam::123456789012:role/${world.name}`),
      updated: withRole('arn:aws:iam::123456789012:role/other'),
      reduced: { properties: {}, live: { cloudwatchRoleArn: '' } },
    };
  },
};

const authorizer: Case = {
  type: 'AWS::ApiGateway::Authorizer',
  physicalId: /^[a-z0-9]+$/,
  async arrange(world) {
    const { RestApiId } = await makeApi(world);
    const base = {
      RestApiId,
      Name: 'guard',
      Type: 'TOKEN',
      AuthorizerUri: authorizerUri(world),
      IdentitySource: 'method.request.header.Authorization',
    };
    const renamed = { ...base, Name: 'gate', IdentitySource: 'method.request.header.Token' };
    return {
      observe: ({ physicalId: authorizerId }) =>
        ask(world, new GetAuthorizerCommand({ restApiId: RestApiId, authorizerId })),
      created: { properties: base, live: { name: 'guard', type: 'TOKEN', authorizerUri: base.AuthorizerUri } },
      updated: {
        properties: {
          ...renamed,
          AuthorizerResultTtlInSeconds: '0',
          AuthType: 'oauth2',
          IdentityValidationExpression: '^a',
        },
        live: {
          name: 'gate',
          authorizerResultTtlInSeconds: 0,
          authType: 'oauth2',
          identitySource: renamed.IdentitySource,
          identityValidationExpression: '^a',
        },
      },
      reduced: {
        properties: renamed,
        live: { authorizerResultTtlInSeconds: 300, authType: 'custom', identityValidationExpression: undefined },
      },
      variants: [
        { ...base, Type: 'COGNITO_USER_POOLS', AuthorizerCredentials: 'arn:role', ProviderARNs: ['arn:pool'] },
      ],
      replies: missingOn500For('DeleteAuthorizer'),
    };
  },
};

export const cases = [restApi, authorizer, resource, method, deployment, stage, account];
