import {
  DeleteFunctionEventInvokeConfigCommand,
  GetAliasCommand,
  GetEventSourceMappingCommand,
  GetFunctionCommand,
  GetFunctionEventInvokeConfigCommand,
  GetFunctionUrlConfigCommand,
  GetPolicyCommand,
  GetProvisionedConcurrencyConfigCommand,
  LambdaClient,
  ListLayerVersionsCommand,
  UpdateFunctionConfigurationCommand,
  waitUntilFunctionUpdatedV2,
} from '@aws-sdk/client-lambda';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { unlessMissing } from '../../../../../functions/core/aws-errors';
import { same } from '../../../../../functions/core/json';
import { zipInlineCode } from '../../../../../functions/providers/aws/lambda/inline-code';
import { ownArn } from '../../harness/arns';
import type { Case, World } from '../../harness/case';
import { everyCorsSetting } from '../../harness/cors';
import { awsError } from '../../harness/drive';
import { makeRole } from '../iam/cases';

const inline = { Runtime: 'nodejs22.x', Handler: 'index.handler', Code: { ZipFile: 'exports.handler = () => 1;' } };

/** A function called by the world's name, which may use the queue of that name. Returns its ARN. */
async function makeFunction(world: World): Promise<string> {
  const Statement = [{ Effect: 'Allow', Action: 'sqs:*', Resource: ownArn(world, 'sqs') }];
  const Policies = [{ PolicyName: 'work', PolicyDocument: { Version: '2012-10-17', Statement } }];
  const Role = await makeRole(world, world.name, 'lambda.amazonaws.com', { Policies });
  const properties = { ...inline, FunctionName: world.name, Role };
  return String((await world.make('AWS::Lambda::Function', properties)).attributes?.Arn);
}

async function uploadCode({ name, client }: World) {
  const Body = await zipInlineCode('def handler(event, context): pass', 'python3.13');
  await client(S3Client).send(new CreateBucketCommand({ Bucket: name }));
  await client(S3Client).send(new PutObjectCommand({ Bucket: name, Key: 'code.zip', Body }));
  return { Code: { S3Bucket: name, S3Key: 'code.zip' }, CodeSize: Body.length };
}

const makeQueue = async ({ name, make }: World) =>
  String((await make('AWS::SQS::Queue', { QueueName: name })).attributes?.Arn);

const lambdaFunction: Case = {
  type: 'AWS::Lambda::Function',
  extraAttributes: ['FunctionName'],
  async arrange(world) {
    const { name: FunctionName, client } = world;
    const Role = await makeRole(world, FunctionName);
    const { Code, CodeSize } = await uploadCode(world);
    // Reserved concurrency is taken from every other function in the account.
    const reserving = (count: number) => !world.isReal && { ReservedConcurrentExecutions: count };
    const fromS3 = { FunctionName, Role, Runtime: 'python3.13', Handler: 'index.handler', Code };
    return {
      async observe() {
        const { Configuration, Concurrency, Tags } = await client(LambdaClient).send(
          new GetFunctionCommand({ FunctionName }),
        );
        const variables = Object.entries(Configuration?.Environment?.Variables ?? {});
        return { ...Configuration, ...Concurrency, variables, Tags: Tags ?? {} };
      },
      created: {
        properties: {
          ...inline,
          FunctionName,
          Role,
          ...reserving(1),
          Tags: [{ Key: 'team', Value: 'a' }],
        },
        live: { Runtime: 'nodejs22.x', Role, ...reserving(1), Tags: { team: 'a' } },
      },
      updated: {
        properties: {
          ...fromS3,
          Description: 'Works',
          Environment: { Variables: { PORT: 80 } },
          MemorySize: '256',
          ...reserving(2),
          Tags: [{ Key: 'env', Value: 'b' }],
          Timeout: 30,
        },
        live: {
          CodeSize,
          Description: 'Works',
          MemorySize: 256,
          ...reserving(2),
          Runtime: 'python3.13',
          Tags: { team: undefined, env: 'b' },
          Timeout: 30,
          variables: [['PORT', '80']],
        },
      },
      reduced: {
        properties: fromS3,
        live: { Description: '', MemorySize: 128, ReservedConcurrentExecutions: undefined, Timeout: 3, variables: [] },
      },
      variants: [
        {
          ...fromS3,
          Architectures: ['arm64'],
          Code: { ...Code, S3ObjectVersion: 'v1' },
          DeadLetterConfig: { TargetArn: 'arn:queue' },
          EphemeralStorage: { Size: 1024 },
          FileSystemConfigs: [{ Arn: 'arn:access-point', LocalMountPath: '/mnt/data' }],
          KmsKeyArn: 'arn:key',
          Layers: ['arn:layer'],
          LoggingConfig: { LogFormat: 'JSON', LogGroup: 'logs', ApplicationLogLevel: 'WARN', SystemLogLevel: 'WARN' },
          SnapStart: { ApplyOn: 'PublishedVersions' },
          TracingConfig: { Mode: 'Active' },
          VpcConfig: { SubnetIds: ['subnet-1'], SecurityGroupIds: ['sg-1'], Ipv6AllowedForDualStack: true },
        },
        {
          FunctionName,
          Role,
          PackageType: 'Image',
          Code: { ImageUri: 'repository:tag' },
          ImageConfig: { Command: ['run'], EntryPoint: ['sh'], WorkingDirectory: '/app' },
        },
      ],
    };
  },
};

const permission: Case = {
  type: 'AWS::Lambda::Permission',
  async arrange(world) {
    const base = { FunctionName: await makeFunction(world), Action: 'lambda:InvokeFunction' };
    const allowing = (Service: string) => ({
      properties: { ...base, Principal: Service },
      live: { Principal: { Service } },
    });
    return {
      async observe({ physicalId }) {
        const { Policy = '' } = await world
          .client(LambdaClient)
          .send(new GetPolicyCommand({ FunctionName: world.name }));
        const statements = JSON.parse(Policy).Statement.filter(({ Sid }) => Sid === physicalId);
        expect(statements.length).toBeLessThan(2);
        return statements[0];
      },
      created: allowing('events.amazonaws.com'),
      updated: allowing('sns.amazonaws.com'),
      variants: [
        {
          ...base,
          Principal: '*',
          EventSourceToken: 'token',
          FunctionUrlAuthType: 'NONE',
          InvokedViaFunctionUrl: true,
          PrincipalOrgID: 'o-1234567890',
          SourceAccount: '123456789012',
          SourceArn: 'arn:aws:s3:::bucket',
        },
      ],
    };
  },
};

const eventSourceMapping: Case = {
  type: 'AWS::Lambda::EventSourceMapping',
  physicalId: /^[0-9a-f-]{36}$/,
  async arrange(world) {
    await makeFunction(world);
    const base = { FunctionName: world.name, EventSourceArn: await makeQueue(world) };
    return {
      observe: ({ physicalId: UUID }) => world.client(LambdaClient).send(new GetEventSourceMappingCommand({ UUID })),
      created: { properties: { ...base, BatchSize: '5' }, live: { EventSourceArn: base.EventSourceArn, BatchSize: 5 } },
      updated: { properties: { ...base, BatchSize: 2, Enabled: false }, live: { BatchSize: 2, State: 'Disabled' } },
      reduced: { properties: base, live: { BatchSize: 10, State: 'Enabled' } },
      variants: [
        {
          ...base,
          BisectBatchOnFunctionError: true,
          DestinationConfig: { OnFailure: { Destination: 'arn:queue' } },
          FilterCriteria: { Filters: [{ Pattern: '{}' }] },
          FunctionResponseTypes: ['ReportBatchItemFailures'],
          KmsKeyArn: 'arn:key',
          MaximumBatchingWindowInSeconds: 5,
          MaximumRecordAgeInSeconds: 60,
          MaximumRetryAttempts: 2,
          MetricsConfig: { Metrics: ['EventCount'] },
          ParallelizationFactor: 2,
          ScalingConfig: { MaximumConcurrency: 2 },
          StartingPosition: 'AT_TIMESTAMP',
          StartingPositionTimestamp: 1_700_000_000,
          Tags: [{ Key: 'team', Value: 'a' }],
          TumblingWindowInSeconds: 10,
        },
      ],
    };
  },
};

const eventInvokeConfig: Case = {
  type: 'AWS::Lambda::EventInvokeConfig',
  physicalId: /^case\d+\|\$LATEST$/,
  async arrange(world) {
    await makeFunction(world);
    const arn = await makeQueue(world);
    const base = { FunctionName: world.name, Qualifier: '$LATEST' };
    const DestinationConfig = { OnFailure: { Destination: arn }, OnSuccess: { Destination: arn } };
    const settings = { DestinationConfig, MaximumEventAgeInSeconds: 60, MaximumRetryAttempts: 0 };
    return {
      observe: () => world.client(LambdaClient).send(new GetFunctionEventInvokeConfigCommand(base)),
      created: { properties: { ...base, MaximumRetryAttempts: '1' }, live: { MaximumRetryAttempts: 1 } },
      updated: { properties: { ...base, ...settings }, live: settings },
      reduced: { properties: base, live: { MaximumEventAgeInSeconds: undefined, MaximumRetryAttempts: undefined } },
      replies: {
        // moto keeps the first configuration, where Lambda replaces it.
        async PutFunctionEventInvokeConfig(_input, send) {
          await unlessMissing(world.client(LambdaClient).send(new DeleteFunctionEventInvokeConfigCommand(base)));
          return send();
        },
      },
    };
  },
};

const layerVersion: Case = {
  type: 'AWS::Lambda::LayerVersion',
  physicalId: /^arn:aws:lambda:us-east-1:123456789012:layer:case\d+:1$/,
  async arrange(world) {
    const { name: LayerName, client } = world;
    const { Code: Content } = await uploadCode(world);
    const settings = { CompatibleRuntimes: ['python3.13'], Description: 'Tools', LicenseInfo: 'MIT' };
    return {
      observe: async () =>
        (await client(LambdaClient).send(new ListLayerVersionsCommand({ LayerName }))).LayerVersions?.[0],
      created: { properties: { ...settings, LayerName, Content }, live: settings },
      variants: [{ LayerName, CompatibleArchitectures: ['arm64'], Content: { ...Content, S3ObjectVersion: 'v1' } }],
    };
  },
};

const url: Case = {
  type: 'AWS::Lambda::Url',
  physicalId: /^arn:aws:lambda:us-east-1:123456789012:function:case\d+$/,
  async arrange(world) {
    const base = { TargetFunctionArn: await makeFunction(world), AuthType: 'AWS_IAM' };
    const Cors = everyCorsSetting;
    // Moto ignores an empty `Cors`, with which Lambda removes the settings.
    let sent = {};
    return {
      async observe() {
        const command = new GetFunctionUrlConfigCommand({ FunctionName: world.name });
        return { ...(await world.client(LambdaClient).send(command)), ...sent };
      },
      replies: {
        UpdateFunctionUrlConfig(input, send) {
          if (input.Cors) sent = same(input.Cors, {}) ? { Cors: undefined } : {};
          return send();
        },
      },
      created: { properties: base, live: { AuthType: 'AWS_IAM' } },
      updated: { properties: { ...base, AuthType: 'NONE', Cors }, live: { AuthType: 'NONE', Cors } },
      reduced: { properties: base, live: { AuthType: 'AWS_IAM', Cors: undefined } },
      variants: [{ ...base, InvokeMode: 'RESPONSE_STREAM', Qualifier: 'live' }],
    };
  },
};

/** Provisioned concurrency is billed by the hour, so a real account gets none. */
const provisioning = ({ isReal }: World, ProvisionedConcurrentExecutions: number) => ({
  properties: !isReal && { ProvisionedConcurrencyConfig: { ProvisionedConcurrentExecutions } },
  live: !isReal && { provisioned: ProvisionedConcurrentExecutions },
});

async function provisioned({ name: FunctionName, client }: World, Qualifier: string) {
  const command = new GetProvisionedConcurrencyConfigCommand({ FunctionName, Qualifier });
  return (await unlessMissing(client(LambdaClient).send(command)))?.RequestedProvisionedConcurrentExecutions;
}

const version: Case = {
  type: 'AWS::Lambda::Version',
  physicalId: /^arn:aws:lambda:us-east-1:123456789012:function:case\d+:1$/,
  async arrange(world) {
    const FunctionName = await makeFunction(world);
    const two = provisioning(world, 2);
    return {
      async observe() {
        const command = new GetFunctionCommand({ FunctionName: world.name, Qualifier: '1' });
        const { Configuration } = await world.client(LambdaClient).send(command);
        return { ...Configuration, provisioned: await provisioned(world, '1') };
      },
      created: {
        properties: { FunctionName, Description: 'First', ...two.properties },
        live: { Version: '1', Description: 'First', ...two.live },
      },
      variants: [{ FunctionName, CodeSha256: 'digest' }],
    };
  },
};

const alias: Case = {
  type: 'AWS::Lambda::Alias',
  physicalId: /^arn:aws:lambda:us-east-1:123456789012:function:case\d+:live$/,
  async arrange(world) {
    const [FunctionName, client] = [world.name, world.client(LambdaClient)];
    const base = { FunctionName: await makeFunction(world), Name: 'live' };
    await world.make('AWS::Lambda::Version', { FunctionName });
    await client.send(new UpdateFunctionConfigurationCommand({ FunctionName, Description: 'Second' }));
    if (world.isReal) await waitUntilFunctionUpdatedV2({ client, maxWaitTime: 60 }, { FunctionName });
    await world.make('AWS::Lambda::Version', { FunctionName });
    const [one, two] = [provisioning(world, 1), provisioning(world, 2)];
    const RoutingConfig = { AdditionalVersionWeights: [{ FunctionVersion: '1', FunctionWeight: 0.25 }] };
    return {
      async observe() {
        const live = await client.send(new GetAliasCommand({ FunctionName, Name: 'live' }));
        const weights = Object.entries(live.RoutingConfig?.AdditionalVersionWeights ?? {});
        return { ...live, weights, provisioned: await provisioned(world, 'live') };
      },
      // moto has no Cloud Control, which is asked whether Auto Scaling sets the concurrency.
      replies: { GetResource: () => Promise.reject(awsError('ResourceNotFoundException')) },
      created: {
        properties: { ...base, FunctionVersion: 1, ...one.properties },
        live: { FunctionVersion: '1', weights: [], ...one.live },
      },
      updated: {
        properties: { ...base, FunctionVersion: '2', Description: 'Live', RoutingConfig, ...two.properties },
        live: { FunctionVersion: '2', Description: 'Live', weights: [['1', 0.25]], ...two.live },
      },
      reduced: {
        properties: { ...base, FunctionVersion: '2' },
        live: { FunctionVersion: '2', Description: '', weights: [], provisioned: undefined },
      },
    };
  },
};

export const cases = [
  lambdaFunction,
  permission,
  eventSourceMapping,
  eventInvokeConfig,
  layerVersion,
  url,
  version,
  alias,
];
