import { LOGGING_ROLE_KEY } from '../../../../../functions/resource-types/claims/api-gateway';
import { operations, writes } from '../../harness/mocked';
import { readingsOf } from '../../harness/readings';

describe('a REST API', () => {
  const api = readingsOf('AWS::ApiGateway::RestApi', 'abc');
  const allowing = (Resource: string) => ({
    Version: '2012-10-17',
    Statement: [{ Effect: 'Allow', Principal: '*', Action: 'execute-api:Invoke', Resource }],
  });
  const escaped = (policy: object) => JSON.stringify(JSON.stringify(policy)).slice(1, -1).replaceAll('/', '\\/');
  const declared = { BinaryMediaTypes: ['image~1png'], Policy: allowing('execute-api:/prod/*') };
  const live = (path: string, binaryMediaTypes = ['image/png']) => ({
    GetRestApi: {
      id: 'abc',
      binaryMediaTypes,
      policy: escaped(allowing(`arn:aws:execute-api:us-east-1:123456789012:abc/${path}`)),
    },
  });

  test('has not drifted when its policy comes back escaped and written out', async () => {
    expect(await api.differences(declared, live('prod/*'))).toEqual({});
  });

  test('has drifted when its policy was widened', async () => {
    expect(await api.status(declared, live('*'))).toBe('MODIFIED');
  });

  test('loses a media type that was added by hand', async () => {
    expect(writes(await api.revert(declared, live('prod/*', ['image/png', '*/*'])))).toEqual([
      { restApiId: 'abc', patchOperations: [{ op: 'remove', path: '/binaryMediaTypes/*~1*' }] },
    ]);
  });
});

describe('a stage', () => {
  const stage = readingsOf('AWS::ApiGateway::Stage', 'prod');
  const declared = {
    RestApiId: 'abc',
    AccessLogSetting: { DestinationArn: 'arn:aws:logs:us-east-1:1:log-group:access:*' },
    CacheClusterSize: '1.6',
    MethodSettings: [
      { ResourcePath: '/~1pets', HttpMethod: 'GET', MetricsEnabled: true },
      { ResourcePath: '/', HttpMethod: 'GET', ThrottlingRateLimit: '5' },
      { ResourcePath: '/*', HttpMethod: '*' },
    ],
  };
  const live = (more = {}) => ({
    GetStage: {
      accessLogSettings: { destinationArn: 'arn:aws:logs:us-east-1:1:log-group:access' },
      cacheClusterEnabled: false,
      methodSettings: {
        '~1pets/GET': { metricsEnabled: true, throttlingRateLimit: 10_000 },
        '~1/GET': { metricsEnabled: false, throttlingRateLimit: 5 },
        ...more,
      },
    },
  });

  test('has not drifted after its deploy', async () => {
    expect(await stage.differences(declared, live())).toEqual({});
  });

  test("loses a method's settings that were added by hand", async () => {
    const [first] = writes(await stage.revert(declared, live({ '~1users/POST': { dataTraceEnabled: true } })));
    expect(first.patchOperations).toEqual([{ op: 'remove', path: '/~1users/POST' }]);
  });
});

describe('a method', () => {
  const method = readingsOf('AWS::ApiGateway::Method', 'abc|root|GET');
  const declared = {
    RestApiId: 'abc',
    ResourceId: 'root',
    HttpMethod: 'GET',
    RequestParameters: { 'method.request.path.id': true },
    Integration: {
      Type: 'aws_proxy',
      IntegrationHttpMethod: 'POST',
      Uri: 'arn:function',
      PassthroughBehavior: 'when_no_match',
      IntegrationResponses: [{ StatusCode: 200, ResponseTemplates: { 'application/json': '', 'text/plain': null } }],
    },
    MethodResponses: [{ StatusCode: 200, ResponseParameters: { 'method.response.header.Age': false } }],
  };
  const live = (uri: string) => ({
    GetMethod: {
      httpMethod: 'GET',
      requestParameters: { 'method.request.path.id': true },
      methodResponses: { 200: { statusCode: '200', responseParameters: { 'method.response.header.Age': false } } },
      methodIntegration: {
        type: 'AWS_PROXY',
        httpMethod: 'POST',
        uri,
        passthroughBehavior: 'WHEN_NO_MATCH',
        timeoutInMillis: 29_000,
        integrationResponses: { 200: { statusCode: '200', responseTemplates: { 'text/plain': '' } } },
      },
    },
  });

  test('differs only where its integration was pointed elsewhere, and is pointed back', async () => {
    expect(await method.differences(declared, live('arn:other'))).toEqual({ 'Integration.Uri': 'arn:other' });
    const outcome = await method.revert(declared, live('arn:other'));
    expect(operations(outcome)).toEqual(['PutIntegration', 'PutIntegrationResponse']);
    expect(writes(outcome)[0].uri).toBe('arn:function');
  });
});

test("the account's role is no drift when another of the stack's resources set it last", async () => {
  const account = readingsOf('AWS::ApiGateway::Account', 'ApiGatewayAccount');
  const [declared, live] = [{ CloudWatchRoleArn: 'arn:ours' }, { GetAccount: { cloudwatchRoleArn: 'arn:other' } }];
  expect(await account.differences(declared, live)).toEqual({ CloudWatchRoleArn: 'arn:other' });
  expect(await account.differences(declared, live, { ownedByOthers: [LOGGING_ROLE_KEY] })).toEqual({});
});
