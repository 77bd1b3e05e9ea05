import type { Layer } from '../../../../functions/protocol/operation';
import { queue } from '../../../../functions/providers/aws/sqs/queue';
import { detectDrift } from '../../../../functions/providers/drift';
import { awsError, canned, drive, type Replies, succeeded } from '../harness/drive';

const text = { type: 'string' };
const schema = {
  typeName: 'Acme::Shop::Widget',
  definitions: { Part: { type: 'object', properties: { Name: text, Token: text } } },
  properties: {
    Name: text,
    Arn: text,
    Password: text,
    Size: { type: 'integer' },
    Steps: { type: 'array', insertionOrder: true, items: text },
    Parts: { type: 'array', items: { $ref: '#/definitions/Part' } },
    Labels: { type: 'object', patternProperties: { '.+': text } },
    Rules: { type: ['object', 'string'] },
  },
  primaryIdentifier: ['/properties/Name'],
  readOnlyProperties: ['/properties/Arn'],
  writeOnlyProperties: ['/properties/Password', '/properties/Parts/*/Token'],
};
const backend = {
  state: { keys: { environmentFolder: () => '' } },
  work: { get: async () => ({ text: JSON.stringify({ provisioningType: 'FULLY_MUTABLE', schema }) }) },
};

const model = (properties: object) => ({ ResourceDescription: { Properties: JSON.stringify(properties) } });
const failing = (name: string, status?: number) => () => Promise.reject(awsError(name, name, status));

function detect(layer: Layer, resourceType: string, properties, replies: Replies, more = {}) {
  const { withAttributes, ...identity } = { withAttributes: false, physicalId: 'w', ...more };
  const request = { layer, existing: { ...identity, attributes: {}, properties }, withAttributes };
  const unexpected = ({ operation }) => Promise.reject(new Error(`Unexpected ${operation}`));
  const options = { backend: backend as never, resourceType, wires: [canned(replies), unexpected], maxTasks: 1 };
  return drive((context) => detectDrift(request, context), options);
}

const unchecked = (reason: RegExp) => ({ status: 'UNCHECKED', reason: expect.stringMatching(reason) });

describe('on Cloud Control', () => {
  const widget = async (properties, GetResource, more?) =>
    succeeded(await detect('cc-api', schema.typeName, properties, { GetResource }, more));
  const declared = {
    Password: 'p',
    Size: '3',
    Steps: ['a', 'b'],
    Parts: [{ Name: 'a', Token: 't' }, { Name: 'b' }],
    Labels: { a: '1' },
    Rules: '{"a":1}',
  };
  const live = { ...declared, Arn: 'arn', Password: undefined, Size: 3, Parts: [{ Name: 'b' }, { Name: 'a' }] };

  test("skips the schema's write-only paths, and gives the attributes when asked", async () => {
    expect(await widget(declared, model({ ...live, Rules: { a: 1 } }), { withAttributes: true })).toEqual({
      status: 'IN_SYNC',
      differences: [],
      skipped: ['Password', 'Parts.0.Token'].map((path) => ({ path, reason: 'write-only' })),
      current: declared,
      attributes: expect.objectContaining({ Arn: 'arn' }),
    });
  });

  test('knows ordered lists, maps and documents from the schema', async () => {
    const changed = { ...live, Steps: ['b', 'a'], Labels: { a: '1', b: '2' }, Rules: { a: 1, b: 2 } };
    expect(await widget(declared, model(changed))).toMatchObject({
      status: 'MODIFIED',
      differences: ['Steps.0', 'Steps.1', 'Labels.b', 'Rules.b'].map((path) => ({ path })),
    });
  });

  test.each([
    ['ResourceNotFoundException', {}, { status: 'DELETED' }],
    ['ResourceNotFoundException', { guessedId: true }, unchecked(/may still exist/)],
    ['UnsupportedActionException', {}, unchecked(/cannot read a resource of the type Acme/)],
    ['AccessDeniedException', {}, unchecked(/AccessDenied/)],
  ])('%s, %j', async (name, more, expected) => {
    expect(await widget(declared, failing(name), more)).toEqual(expected);
  });

  test('leaves a throttled read to be retried', async () => {
    const outcome = await detect('cc-api', schema.typeName, {}, { GetResource: failing('ThrottlingException') });
    expect(outcome.status).toBe('pending');
  });
});

describe('a provider with no read of its own', () => {
  const { read } = queue;
  beforeAll(() => Object.assign(queue, { read: undefined }));
  afterAll(() => Object.assign(queue, { read }));
  const GetResource = failing('ResourceNotFoundException');

  test.each([
    ['is read through Cloud Control', { GetResource: model({ Size: 2 }) }, { status: 'MODIFIED' }],
    [
      'is gone if its service says so',
      { GetResource, GetQueueAttributes: failing('QueueDoesNotExist') },
      { status: 'DELETED' },
    ],
    ['is not gone on the word of Cloud Control', { GetResource, GetQueueAttributes: {} }, unchecked(/finds nothing/)],
  ])('%s', async (_name, replies, expected) => {
    expect(succeeded(await detect('sdk', queue.type, { Size: 1 }, replies))).toMatchObject(expected);
  });
});

test.each([
  ['a custom resource', 'sdk', 'Custom::Thing', {}, unchecked(/custom resource/)],
  ['a nested stack', 'sdk', 'AWS::CloudFormation::Stack', {}, unchecked(/nested stack/)],
  [
    'a resource in a helper stack',
    'cloudformation',
    'AWS::EMR::Cluster',
    { DescribeStacks: { Stacks: [{ StackStatus: 'CREATE_COMPLETE' }] } },
    unchecked(/helper stack/),
  ],
  [
    'a deleted helper stack',
    'cloudformation',
    'AWS::EMR::Cluster',
    { DescribeStacks: { Stacks: [{ StackStatus: 'DELETE_COMPLETE' }] } },
    { status: 'DELETED' },
  ],
] as const)('%s', async (_name, layer, type, replies, expected) => {
  expect(succeeded(await detect(layer, type, {}, replies))).toEqual(expected);
});

test('a declared path that the provider does not handle is never clean', async () => {
  const read = async (DelaySeconds: string) => {
    const replies = { GetQueueAttributes: { Attributes: { DelaySeconds } } };
    return succeeded(await detect('sdk', queue.type, { DelaySeconds: 1, Future: true }, replies));
  };
  expect(await read('1')).toEqual(unchecked(/cannot read Future/));
  expect(await read('2')).toMatchObject({ status: 'MODIFIED', skipped: [{ path: 'Future', reason: 'unreadable' }] });
});

test('a resource that is addressed by a secret is not taken to be gone', async () => {
  const properties = { PolicyName: 'p', PolicyDocument: {}, Roles: ['{{resolve:secretsmanager:role}}'] };
  const outcome = await detect('sdk', 'AWS::IAM::Policy', properties, { GetRolePolicy: failing('NoSuchEntity') });
  expect(succeeded(outcome)).toEqual(unchecked(/only by a secret/));
});

test('a setting with a secret where a number belongs is not taken to be removed', async () => {
  const LifecycleConfiguration = {
    Rules: [{ Status: 'Enabled', ExpirationInDays: '{{resolve:secretsmanager:days}}' }],
  };
  const outcome = await detect('sdk', 'AWS::S3::Bucket', { LifecycleConfiguration }, { HeadBucket: {} });
  expect(succeeded(outcome)).toEqual(unchecked(/cannot read LifecycleConfiguration/));
});

describe('what AWS returns and moto does not', () => {
  const statusOf = async (type: string, properties, replies: Replies, more?) =>
    succeeded(await detect('sdk', type, properties, replies, more));

  test("a function's variables that Lambda withholds", async () => {
    const GetFunction = { Configuration: { Environment: { Error: { ErrorCode: 'AccessDeniedException' } } } };
    const declared = { Environment: { Variables: { A: 'b' } } };
    expect(await statusOf('AWS::Lambda::Function', declared, { GetFunction })).toEqual(unchecked(/Environment/));
  });

  test('a SecureString in the place of a parameter', async () => {
    const GetParameter = { Parameter: { Type: 'SecureString', Value: 'ciphertext' } };
    const drift = await statusOf('AWS::SSM::Parameter', { Type: 'String', Value: 'a' }, { GetParameter });
    expect(drift).toMatchObject({ differences: [{ path: 'Type' }], current: { Value: 'a' } });
  });

  test("a CloudFront identity in a bucket's policy", async () => {
    const allowing = (Principal, Action = 's3:GetObject') => ({ Statement: [{ Effect: 'Allow', Principal, Action }] });
    const declared = { PolicyDocument: allowing({ CanonicalUser: 'abc' }) };
    const identity = { AWS: 'arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity E1' };
    const read = (live) =>
      statusOf('AWS::S3::BucketPolicy', declared, { GetBucketPolicy: { Policy: JSON.stringify(live) } });
    expect(await read(allowing(identity))).toMatchObject({ status: 'IN_SYNC' });
    expect(await read(allowing('*'))).toMatchObject({ status: 'MODIFIED' });
    expect(await read(allowing(identity, '*'))).toMatchObject({
      current: { PolicyDocument: { Statement: [{ Principal: { CanonicalUser: ['abc'] }, Action: ['*'] }] } },
    });
  });

  test("a subscription's password and the defaults of its delivery policy", async () => {
    const declared = { Endpoint: 'https://a:b@host/', DeliveryPolicy: { healthyRetryPolicy: { numRetries: 5 } } };
    const DeliveryPolicy = '{"healthyRetryPolicy":{"numRetries":5,"backoffFunction":"linear"},"guaranteed":false}';
    const GetSubscriptionAttributes = { Attributes: { Endpoint: 'https://a:****@host/', DeliveryPolicy } };
    const drift = await statusOf('AWS::SNS::Subscription', declared, { GetSubscriptionAttributes });
    expect(drift).toMatchObject({ status: 'IN_SYNC' });
  });

  test("a bucket's filter names, dates and logging", async () => {
    const Filter = { S3Key: { Rules: [{ Name: 'prefix', Value: 'in/' }] } };
    const declared = {
      NotificationConfiguration: { QueueConfigurations: [{ Event: 's3:ObjectCreated:*', Queue: 'q', Filter }] },
      LifecycleConfiguration: { Rules: [{ Status: 'Enabled', Prefix: 'a', ExpirationDate: '2030-01-01T00:00:00' }] },
      LoggingConfiguration: { DestinationBucketName: 'logs', LogFilePrefix: 'p' },
      ObjectLockEnabled: true,
      ObjectLockConfiguration: { Rule: { DefaultRetention: { Mode: 'GOVERNANCE', Days: 1 } } },
    };
    const Key = { FilterRules: [{ Name: 'Prefix', Value: 'in/' }] };
    const drift = await statusOf('AWS::S3::Bucket', declared, {
      HeadBucket: {},
      GetBucketNotificationConfiguration: {
        QueueConfigurations: [{ Id: 'x', Events: ['s3:ObjectCreated:*'], QueueArn: 'q', Filter: { Key } }],
      },
      GetBucketLifecycleConfiguration: {
        Rules: [{ ID: 'x', Status: 'Enabled', Filter: { Prefix: 'a' }, Expiration: { Date: new Date('2030-01-01') } }],
      },
      GetBucketLogging: { LoggingEnabled: { TargetBucket: 'logs', TargetPrefix: 'p' } },
      GetObjectLockConfiguration: {
        ObjectLockConfiguration: { ObjectLockEnabled: 'Enabled', ...declared.ObjectLockConfiguration },
      },
    });
    expect(drift).toMatchObject({ status: 'IN_SYNC', skipped: [] });
  });

  test("a table's key, stream destination and insights", async () => {
    const declared = {
      SSESpecification: { SSEEnabled: true, SSEType: 'KMS', KMSMasterKeyId: 'alias/data' },
      KinesisStreamSpecification: { StreamArn: 'new' },
      ContributorInsightsSpecification: { Enabled: true },
    };
    const SSEDescription = { Status: 'ENABLED', SSEType: 'KMS', KMSMasterKeyArn: 'arn:aws:kms:r:1:key/k' };
    const drift = await statusOf('AWS::DynamoDB::Table', declared, {
      DescribeTable: { Table: { SSEDescription } },
      DescribeKinesisStreamingDestination: {
        KinesisDataStreamDestinations: [
          { StreamArn: 'old', DestinationStatus: 'DISABLED' },
          { StreamArn: 'new', DestinationStatus: 'ACTIVE' },
        ],
      },
      DescribeContributorInsights: { ContributorInsightsStatus: 'DISABLED' },
    });
    expect(drift).toMatchObject({
      differences: [{ path: 'ContributorInsightsSpecification.Enabled' }],
      skipped: [{ path: 'SSESpecification.KMSMasterKeyId' }],
    });
  });

  test('the capacity that Auto Scaling sets, and no other', async () => {
    const capacity = (units: number) => ({
      ProvisionedThroughput: { ReadCapacityUnits: units, WriteCapacityUnits: units },
    });
    const table = (units: number) => ({
      ...capacity(units),
      GlobalSecondaryIndexes: [{ IndexName: 'i', KeySchema: [], Projection: {}, ...capacity(units) }],
    });
    const targets = [
      'table/w|dynamodb:table:ReadCapacityUnits|dynamodb',
      'table/w/index/i|dynamodb:index:WriteCapacityUnits|dynamodb',
      'function:f:live|lambda:function:ProvisionedConcurrency|lambda',
    ];
    const GetResource = ({ Identifier }) =>
      targets.includes(Identifier) ? {} : failing('ResourceNotFoundException')();
    const DescribeTable = { Table: { TableName: 'w', ...table(9) } };
    expect(await statusOf('AWS::DynamoDB::Table', table(5), { DescribeTable, GetResource })).toMatchObject({
      differences: [
        { path: 'ProvisionedThroughput.WriteCapacityUnits' },
        { path: 'GlobalSecondaryIndexes.0.ProvisionedThroughput.ReadCapacityUnits' },
      ],
      current: { ProvisionedThroughput: { ReadCapacityUnits: 5, WriteCapacityUnits: 9 } },
    });

    const declared = { ProvisionedConcurrencyConfig: { ProvisionedConcurrentExecutions: 1 } };
    const GetProvisionedConcurrencyConfig = { RequestedProvisionedConcurrentExecutions: 4 };
    const replies = { GetAlias: {}, GetProvisionedConcurrencyConfig, GetResource };
    const alias = (name: string) =>
      statusOf('AWS::Lambda::Alias', declared, replies, { physicalId: `arn:aws:lambda:r:1:function:f:${name}` });
    expect([(await alias('live')).status, (await alias('other')).status]).toEqual(['IN_SYNC', 'MODIFIED']);
  });

  test("a log group's policies, beside the account's", async () => {
    const declared = { DataProtectionPolicy: { Name: 'p' }, FieldIndexPolicies: [{ Fields: ['a'] }] };
    const drift = await statusOf('AWS::Logs::LogGroup', declared, {
      DescribeLogGroups: { logGroups: [{ logGroupName: 'w' }] },
      GetDataProtectionPolicy: { policyDocument: '{"Name":"p"}' },
      DescribeIndexPolicies: {
        indexPolicies: [
          { source: 'ACCOUNT', policyDocument: '{"Fields":["b"]}' },
          { source: 'LOG_GROUP', policyDocument: '{"Fields":["a"]}' },
        ],
      },
    });
    expect(drift).toMatchObject({ status: 'IN_SYNC' });
  });
});
