import { APIGateway } from '@aws-sdk/client-api-gateway';
import { ApiGatewayV2 } from '@aws-sdk/client-apigatewayv2';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { ECS } from '@aws-sdk/client-ecs';
import { SSM } from '@aws-sdk/client-ssm';
import { createCloudControl } from '../../../emulator/cloud-control';
import { sdkProviderFor } from '../../../functions/providers/aws';
import { cloudControl } from '../../../functions/providers/cloud-control';
import { allCases } from '../../functions/providers/harness/case';
import { environment, recordOf, succeeded } from '../../functions/providers/harness/drive';
import { newWorld, Trial } from '../../functions/providers/harness/trial';
import { provision, useStandIn } from './harness';
import { api, client, create, ended, get, listed, made, patch } from './requests';

const SLOW = 'AWS::ECS::Cluster';
const USER = 'AWS::Cognito::UserPoolUser';
const DATABASE = 'AWS::RDS::DBInstance';
const PARAMETER = 'AWS::SSM::Parameter';

const local = useStandIn((type) => (type === SLOW ? 60_000 : 0));
const refusal = (name: string, text = '') => ({ name, message: expect.stringContaining(text) });
const parameter = (Name: string) => ({ Name, Type: 'String', Value: 'one' });

describe('the registry', () => {
  const describeType = (TypeName: string) => client(CloudFormation).describeType({ Type: 'RESOURCE', TypeName });

  test.each([
    ['AWS::SQS::Queue', 'FULLY_MUTABLE', 5],
    ['AWS::Lambda::Permission', 'IMMUTABLE', 4],
    ['AWS::IAM::Policy', 'NON_PROVISIONABLE', 0],
    ['AWS::AppMesh::Mesh', 'NON_PROVISIONABLE', 0],
  ])('%s is %s', async (type, provisioningType, handlers) => {
    const { ProvisioningType, Schema = '' } = await describeType(type);
    expect([ProvisioningType, Object.keys(JSON.parse(Schema).handlers ?? {}).length]).toEqual([
      provisioningType,
      handlers,
    ]);
  });

  test("a schema is free of cfn-lint's own rules", async () => {
    expect((await describeType('AWS::Lambda::Function')).Schema).not.toMatch(/"format":"AWS::|"requiredXor"/);
  });

  test('an unknown type, and a type without handlers, are refused', async () => {
    await expect(describeType('AWS::No::Such')).rejects.toMatchObject(refusal('TypeNotFoundException'));
    await expect(create('AWS::No::Such', {})).rejects.toMatchObject(refusal('TypeNotFoundException'));
    await expect(create('AWS::IAM::Policy', {})).rejects.toMatchObject(refusal('UnsupportedActionException', 'CREATE'));
  });
});

describe('requests', () => {
  test.each([
    [{ Value: 5 }, '#/Value: expected type'],
    [{ Value: undefined }, 'required key [Value] not found'],
    [{ Colour: 'red' }, 'extraneous key [Colour] is not permitted'],
    [{ Tier: 'Best' }, 'keyword [enum]'],
  ])('a model with %j is refused at once', async (fault, text) => {
    await expect(create(PARAMETER, { ...parameter('bad'), ...fault })).rejects.toMatchObject(
      refusal('ValidationException', text),
    );
  });

  test('a request is in progress until it settles, and the resource takes no other meanwhile', async () => {
    const { RequestToken } = (await create(SLOW, { ClusterName: 'slow' })).ProgressEvent ?? {};
    expect((await api().getResourceRequestStatus({ RequestToken })).ProgressEvent?.OperationStatus).toBe('IN_PROGRESS');
    await expect(api().deleteResource({ TypeName: SLOW, Identifier: 'slow' })).rejects.toMatchObject(
      refusal('ConcurrentOperationException'),
    );
  });

  test('a client token gives the original event even after a delete, and takes no other input', async () => {
    const original = await ended(create(PARAMETER, parameter('once'), 'token-1'));
    await ended(api().deleteResource({ TypeName: PARAMETER, Identifier: 'once' }));
    expect((await create(PARAMETER, parameter('once'), 'token-1')).ProgressEvent).toEqual(original);
    await expect(get(PARAMETER, 'once')).rejects.toMatchObject(refusal('ResourceNotFoundException'));
    await expect(create(PARAMETER, parameter('other'), 'token-1')).rejects.toMatchObject(
      refusal('ClientTokenConflictException', original.RequestToken),
    );
  });

  test('a taken name fails later as AlreadyExists, and the resource is untouched', async () => {
    await client(SSM).putParameter({ Name: 'taken', Type: 'String', Value: 'native' });
    expect(await ended(create(PARAMETER, parameter('taken')))).toMatchObject({
      OperationStatus: 'FAILED',
      ErrorCode: 'AlreadyExists',
    });
    expect((await get(PARAMETER, 'taken')).Value).toBe('native');
  });

  test('a missing resource fails a delete later, and an update at once', async () => {
    expect((await ended(api().deleteResource({ TypeName: PARAMETER, Identifier: 'none' }))).ErrorCode).toBe('NotFound');
    await expect(patch(PARAMETER, 'none')).rejects.toMatchObject(refusal('ResourceNotFoundException'));
    await expect(api().getResourceRequestStatus({ RequestToken: 'none' })).rejects.toMatchObject(
      refusal('RequestTokenNotFoundException'),
    );
  });

  test("moto's refusal fails the request", async () => {
    expect((await ended(create('AWS::Logs::LogStream', { LogGroupName: 'none' }))).ErrorCode).toBe('NotFound');
  });
});

describe('models', () => {
  const database = { Engine: 'mysql', MasterUsername: 'admin', MasterUserPassword: 'password' };

  test.each([
    [{ op: 'replace', path: '/MasterUsername', value: 'root' }, 'NotUpdatableException', 'createOnlyProperties'],
    [{ op: 'replace', path: '/Endpoint/Address', value: 'a' }, 'ValidationException', 'readOnlyProperties'],
    [{ op: 'replace', path: '/MasterUserPassword', value: 'a' }, 'ValidationException', "using 'add' operation"],
    [{ op: 'remove', path: '/Iops' }, 'ValidationException', 'Invalid patch'],
    [{ op: 'add', path: '/Iops', value: '1000' }, 'ValidationException', '#/Iops: expected type'],
  ])('the patch %j is refused at once', async (step, name, text) => {
    await expect(patch(DATABASE, await made(DATABASE, database), step)).rejects.toMatchObject(refusal(name, text));
  });

  test('a write-only value is hidden, and is lost by an update that does not send it again', async () => {
    const id = await made(DATABASE, database);
    const kept = () => local.standIn.resources().find(({ identifier }) => identifier === id)?.model.MasterUserPassword;
    expect([(await get(DATABASE, id)).MasterUserPassword, kept()]).toEqual([undefined, 'password']);
    await ended(patch(DATABASE, id, { op: 'add', path: '/Iops', value: 1000 }));
    expect([(await get(DATABASE, id)).Iops, kept()]).toEqual([1000, undefined]);
  });

  test('read-only values are plausible', async () => {
    const pool = await get('AWS::Cognito::UserPool', await made('AWS::Cognito::UserPool', {}));
    expect(pool.UserPoolId).toMatch(/^us-east-1_\w+$/);
    expect(pool.Arn).toBe(`arn:aws:cognito-idp:us-east-1:123456789012:userpool/${pool.UserPoolId}`);
    expect((await get(DATABASE, await made(DATABASE, database))).Endpoint.Address).toMatch(/\.amazonaws\.com$/);
  });

  test("an instance's public address changes with its type, and only then", async () => {
    const INSTANCE = 'AWS::EC2::Instance';
    const id = await made(INSTANCE, { ImageId: 'ami-12345678', InstanceType: 't3.micro' });
    const names = [(await get(INSTANCE, id)).PublicDnsName];
    for (const [path, value] of Object.entries({ '/Monitoring': true, '/InstanceType': 't3.large' })) {
      await ended(patch(INSTANCE, id, { op: 'add', path, value }));
      names.push((await get(INSTANCE, id)).PublicDnsName);
    }
    expect(names).toEqual([expect.stringMatching(/^ec2-/), names[0], expect.stringMatching(/^ec2-/)]);
    expect(names[2]).not.toBe(names[0]);
  });

  test('a composite identifier is its parts joined by bars, or a JSON object', async () => {
    expect(await made(USER, { UserPoolId: 'pool', Username: 'ada' })).toBe('pool|ada');
    expect((await get(USER, '{"Username":"ada","UserPoolId":"pool"}')).Username).toBe('ada');
    await expect(get(USER, 'ada')).rejects.toMatchObject(refusal('ValidationException'));
  });

  test('a listing pages, filters by model, and ends with a reset', async () => {
    for (const Username of ['c', 'a', 'b']) await made(USER, { UserPoolId: 'listed', Username });
    await made(USER, { UserPoolId: 'other', Username: 'a' });
    const list = (NextToken?: string) =>
      api().listResources({ TypeName: USER, MaxResults: 2, NextToken, ResourceModel: '{"UserPoolId":"listed"}' });
    const first = await list();
    const pages = [first, await list(first.NextToken)];
    expect(pages.map((page) => page.ResourceDescriptions?.map(({ Identifier }) => Identifier))).toEqual([
      ['listed|a', 'listed|b'],
      ['listed|c'],
    ]);
    expect(pages[1]?.NextToken).toBeUndefined();
    local.standIn.reset();
    expect((await list()).ResourceDescriptions).toEqual([]);
  });

  test('handlers call the given endpoint, whatever the environment says', async () => {
    const standIn = createCloudControl({
      endpoint: local.moto.url,
      environment,
      python: local.moto.tools.python,
      settleMs: () => 0,
    });
    await client(SSM).putParameter({ Name: 'pinned', Type: 'String', Value: 'here' });
    const variables = jest.replaceProperty(process, 'env', {
      ...process.env,
      AWS_ENDPOINT_URL: 'http://127.0.0.1:1',
    });
    const { body } = await standIn.answer('GetResource', JSON.stringify({ TypeName: PARAMETER, Identifier: 'pinned' }));
    variables.restore();
    expect(body).toContain('here');
  });
});

describe('moving between layers', () => {
  const kinds = [
    'ApiGatewayV2::Api',
    'DynamoDB::Table',
    'IAM::Role',
    'Lambda::EventInvokeConfig',
    'Lambda::Function',
    'Logs::LogGroup',
    'S3::Bucket',
    'Scheduler::Schedule',
    'SNS::Topic',
    'SQS::Queue',
    'SSM::Parameter',
  ];
  const cases = allCases().filter(({ type }) => kinds.includes(type.replace('AWS::', '')));

  async function arrange(item) {
    const trial = await Trial.of(item);
    const { created, updated = created, replies } = trial.scenario;
    // What moto cannot update is sent again as it is.
    return { trial, created, updated: replies ? created : updated };
  }

  test.each(cases)('$type goes from the SDK to Cloud Control and back, twice', async (item) => {
    const { trial, created, updated } = await arrange(item);
    const identity = succeeded(await trial.create());
    const record = recordOf(identity, created.properties);
    const there = { ...record, physicalId: trial.provider.toCloudControlId?.(record) ?? record.physicalId };
    for (let trip = 0; trip < 2; trip++) {
      const moved = await provision(item.type, (context) => cloudControl.update(there, updated.properties, context));
      expect(moved).toMatchObject({ physicalId: there.physicalId });
      await trial.expectLive(identity, updated);
      await trial.update(identity, updated.properties, created.properties);
    }
    await trial.delete(identity, created.properties);
    await expect(get(item.type, there.physicalId)).rejects.toMatchObject(refusal('ResourceNotFoundException'));
  });

  test.each(cases)('$type that Cloud Control makes exists in moto until it is deleted', async (item) => {
    const { trial, created } = await arrange(item);
    const record = recordOf(
      await provision(item.type, (context) => cloudControl.create(created.properties, context)),
      created.properties,
    );
    const identity = { ...record, physicalId: trial.provider.fromCloudControlId?.(record) ?? record.physicalId };
    await trial.expectLive(identity, created);
    await provision(item.type, (context) => cloudControl.delete(record, context));
    expect(await trial.observe(identity)).toBeUndefined();
  });

  test("an HTTP API's Body reaches the API that the SDK layer made", async () => {
    const [type, properties] = ['AWS::ApiGatewayV2::Api', { Name: 'shop', ProtocolType: 'HTTP' }];
    const provider = await sdkProviderFor(type);
    const record = recordOf(await provision(type, (context) => provider?.create(properties, context)), properties);
    const integration = {
      type: 'http_proxy',
      httpMethod: 'GET',
      uri: 'http://127.0.0.1:1',
      payloadFormatVersion: '1.0',
    };
    const paths = { '/pets': { get: { responses: {}, 'x-amazon-apigateway-integration': integration } } };
    const Body = { openapi: '3.0.1', info: { title: 'shop', version: '1' }, paths };
    await provision(type, (context) => cloudControl.update(record, { ...properties, Body }, context));
    const { Items = [] } = await client(ApiGatewayV2).getRoutes({ ApiId: record.physicalId });
    expect(Items.map(({ RouteKey }) => RouteKey)).toEqual(['GET /pets']);
  });

  test('attributes that an SDK record lacks can be read', async () => {
    const { physicalId, attributes } = await newWorld().make('AWS::SQS::Queue', { QueueName: 'bare' });
    const read = await provision('AWS::SQS::Queue', (context) =>
      cloudControl.readAttributes?.(recordOf({ physicalId }, {}), context),
    );
    // A queue's properties are attributes too.
    expect(read).toEqual({
      ...attributes,
      DelaySeconds: '0',
      MaximumMessageSize: '1048576',
      MessageRetentionPeriod: '345600',
      ReceiveMessageWaitTimeSeconds: '0',
      SqsManagedSseEnabled: 'true',
      VisibilityTimeout: '30',
    });
  });
});

describe('what a read adds', () => {
  test("the schema's defaults show at any depth, and give way to a declared value", async () => {
    const TASK = 'AWS::ECS::TaskDefinition';
    const containers = [{ Name: 'a' }, { Name: 'b', VersionConsistency: 'disabled' }];
    const ContainerDefinitions = containers.map((one) => ({ ...one, Image: 'nginx', Memory: 128 }));
    expect((await get(TASK, await made(TASK, { ContainerDefinitions }))).ContainerDefinitions).toMatchObject([
      { VersionConsistency: 'enabled', Essential: true },
      { VersionConsistency: 'disabled', Essential: true },
    ]);
  });

  test('a type that moto lacks shows its defaults too, and a patch can replace one', async () => {
    const DOCUMENT = 'AWS::SSM::Document';
    const id = await made(DOCUMENT, { Content: { schemaVersion: '2.2' } });
    expect((await get(DOCUMENT, id)).DocumentFormat).toBe('JSON');
    const asVersion = { op: 'add', path: '/UpdateMethod', value: 'NewVersion' };
    await ended(patch(DOCUMENT, id, { op: 'replace', path: '/DocumentFormat', value: 'YAML' }, asVersion));
    expect((await get(DOCUMENT, id)).DocumentFormat).toBe('YAML');
  });

  test('a function shows what Lambda sets by itself', async () => {
    const trial = await Trial.of(allCases().find(({ type }) => type === 'AWS::Lambda::Function') as never);
    const { physicalId } = succeeded(await trial.create());
    expect(await get('AWS::Lambda::Function', physicalId)).toMatchObject({
      FileSystemConfigs: [],
      LoggingConfig: { LogGroup: `/aws/lambda/${physicalId}` },
      RecursiveLoop: 'Terminate',
      RuntimeManagementConfig: { UpdateRuntimeOn: 'Auto' },
    });
  });

  test('a resource is listed once, whether its identifier has the ARN or the name of its parent', async () => {
    const SERVICE = 'AWS::ECS::Service';
    const { clusterArn } = (await client(ECS).createCluster({ clusterName: 'once' })).cluster;
    const id = await made(SERVICE, { Cluster: clusterArn, DeploymentController: { Type: 'EXTERNAL' } });
    expect((await listed(SERVICE)).filter((one) => one.includes('/once/'))).toEqual([id]);
  });
});

describe('what other resources rely on', () => {
  async function modelOf(TypeName: string, model: object) {
    const { Identifier, StatusMessage } = await ended(create(TypeName, model));
    expect(StatusMessage).toBeUndefined();
    return JSON.parse((await api().getResource({ TypeName, Identifier })).ResourceDescription.Properties);
  }

  test('an invented value passes a pattern that a made-up one fails', async () => {
    const AuthParameters = { ApiKeyAuthParameters: { ApiKeyName: 'key', ApiKeyValue: 'value' } };
    const { Arn } = await modelOf('AWS::Events::Connection', { AuthorizationType: 'API_KEY', AuthParameters });
    const to = (ConnectionArn) => ({ ConnectionArn, HttpMethod: 'GET', InvocationEndpoint: 'https://127.0.0.1/' });
    expect(await modelOf('AWS::Events::ApiDestination', to(Arn))).toMatchObject({ ConnectionArn: Arn });
    await expect(create('AWS::Events::ApiDestination', to('made-up'))).rejects.toThrow('[pattern]');
  });

  test("the paths of a REST API's definition reach moto", async () => {
    const paths = { '/ping': { get: { 'x-amazon-apigateway-integration': { type: 'mock' } } } };
    const { RestApiId } = await modelOf('AWS::ApiGateway::RestApi', { Body: { swagger: '2.0', paths } });
    const { items } = await client(APIGateway).getResources({ restApiId: RestApiId });
    expect(items.map(({ path }) => path)).toEqual(['/', '/ping']);
  });

  test('a global table has a real stream', async () => {
    const { TableName, StreamArn } = await modelOf('AWS::DynamoDB::GlobalTable', {
      KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
      AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
      StreamSpecification: { StreamViewType: 'NEW_IMAGE' },
      Replicas: [{ Region: environment.region }],
    });
    expect(StreamArn).toContain(`table/${TableName}/stream/`);
    expect((await client(DynamoDB).describeTable({ TableName })).Table.LatestStreamArn).toBe(StreamArn);
  });
});

describe('ECS', () => {
  const [TASK, SERVICE] = ['AWS::ECS::TaskDefinition', 'AWS::ECS::Service'];
  const revision = (Family: string, Image: string) =>
    made(TASK, { Family, ContainerDefinitions: [{ Name: 'web', Image, Memory: 128 }] });

  test('task definitions of one family are revisions, and a delete deregisters just one', async () => {
    const arns = [await revision('shop', 'one'), await revision('shop', 'two')];
    expect(arns.map((arn) => arn.split('/')[1])).toEqual(['shop:1', 'shop:2']);
    await ended(api().deleteResource({ TypeName: TASK, Identifier: arns[0] }));
    const live = await Promise.all(
      arns.map((taskDefinition) => client(ECS).describeTaskDefinition({ taskDefinition })),
    );
    expect(live.map(({ taskDefinition }) => taskDefinition)).toMatchObject([
      { status: 'INACTIVE' },
      { status: 'ACTIVE', containerDefinitions: [{ image: 'two' }] },
    ]);
    await expect(get(TASK, arns[0])).rejects.toMatchObject(refusal('ResourceNotFoundException'));
  });

  test('a service moves to another revision, but not to a deregistered one', async () => {
    const [first, second] = [await revision('api', 'one'), await revision('api', 'two')];
    const id = await made(SERVICE, { ServiceName: 'api', TaskDefinition: first });
    const moveTo = (value: string) => ended(patch(SERVICE, id, { op: 'replace', path: '/TaskDefinition', value }));
    await moveTo(second);
    await ended(api().deleteResource({ TypeName: TASK, Identifier: first }));
    expect((await moveTo(first)).StatusMessage).toContain('is inactive');
    expect((await client(ECS).describeServices({ services: ['api'] })).services[0].taskDefinition).toBe(second);
  });
});

test('a second version of an unchanged function fails, and does not take over the first', async () => {
  const trial = await Trial.of(allCases().find(({ type }) => type === 'AWS::Lambda::Function') as never);
  const version = { FunctionName: succeeded(await trial.create()).physicalId };
  await made('AWS::Lambda::Version', version);
  const event = await ended(create('AWS::Lambda::Version', version));
  expect([event.ErrorCode, event.Identifier]).toEqual(['AlreadyExists', undefined]);
  expect(event.StatusMessage).toContain('A version for this Lambda function exists ( 1 )');
});

describe('an SSM document', () => {
  const DOCUMENT = 'AWS::SSM::Document';
  const add = (name: string, value: unknown) => ({ op: 'add', path: `/${name}`, value });
  const content = (description: string) => ({ schemaVersion: '2.2', description });

  test('takes new content only as a new version, and otherwise fails later as NotUpdatable', async () => {
    const id = await made(DOCUMENT, { Content: content('one') });
    expect(await ended(patch(DOCUMENT, id, add('Content', content('two'))))).toMatchObject({
      OperationStatus: 'FAILED',
      ErrorCode: 'NotUpdatable',
    });
    await ended(patch(DOCUMENT, id, add('Tags', [{ Key: 'a', Value: 'b' }])));
    expect(await get(DOCUMENT, id)).toMatchObject({ Content: content('one'), Tags: [{ Key: 'a' }] });
    await ended(patch(DOCUMENT, id, add('Content', content('two')), add('UpdateMethod', 'NewVersion')));
    expect((await get(DOCUMENT, id)).Content).toEqual(content('two'));
  });
});
