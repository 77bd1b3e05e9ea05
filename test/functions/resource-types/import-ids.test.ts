import { sdkProviderFor } from '../../../functions/providers/aws';
import { loadTypeFacts } from '../../../functions/providers/cloud-control/registry';
import { declaredIdOf, importIdOf, wantedIdOf } from '../../../functions/resource-types/import-ids';
import { typeInfoOf } from '../../../functions/resource-types/type-info';

const environment = { account: '123456789012', region: 'eu-west-1', partition: 'aws', urlSuffix: 'amazonaws.com' };
const arn = (service: string, rest: string) => `arn:aws:${service}:eu-west-1:123456789012:${rest}`;

async function infoOf(short: string) {
  const type = `AWS::${short}`;
  return typeInfoOf(type, await loadTypeFacts(undefined, type, { askRegistry: false }), await sdkProviderFor(type));
}

test.each([
  ['S3::Bucket', 'arn:aws:s3:::files', { id: 'files' }],
  ['S3::Bucket', 's3://files/', { id: 'files' }],
  ['DynamoDB::Table', arn('dynamodb', 'table/Orders'), { id: 'Orders' }],
  ['IAM::Role', 'arn:aws:iam::123456789012:role/service-role/worker', { id: 'worker' }],
  ['Logs::LogGroup', arn('logs', 'log-group:/aws/lambda/f:*'), { id: '/aws/lambda/f' }],
  ['SSM::Parameter', arn('ssm', 'parameter/plain'), { id: 'plain' }],
  ['SSM::Parameter', arn('ssm', 'parameter/in/tree'), { id: '/in/tree' }],
  ['RDS::DBInstance', 'Orders-DB', { id: 'orders-db' }],
  ['SNS::Topic', 'news', { id: arn('sns', 'news') }],
  ['SNS::Topic', arn('sns', 'news'), { id: arn('sns', 'news') }],
  ['IAM::ManagedPolicy', 'reader', { id: 'arn:aws:iam::123456789012:policy/reader' }],
  ['KMS::Key', arn('kms', 'key/1234'), { id: '1234' }],
  ['KMS::Key', arn('kms', 'alias/data'), { id: 'alias/data', lookUp: true }],
  ['SQS::Queue', 'https://sqs.eu-west-1.amazonaws.com/123456789012/jobs', { id: 'jobs', lookUp: true }],
  ['SQS::Queue', 'https://queue.amazonaws.com/123456789012/jobs', { id: 'jobs', lookUp: true }],
  [
    'SQS::Queue',
    'https://sqs.us-east-1.amazonaws.com/123456789012/jobs',
    { problem: expect.stringContaining('region') },
  ],
  ['IAM::Role', 'arn:aws:iam::210987654321:role/worker', { problem: expect.stringContaining('account') }],
  ['Lambda::Function', arn('lambda', 'function:f:live'), { problem: expect.stringContaining('cannot be told') }],
  ['DynamoDB::Table', arn('sqs', 'Orders'), { problem: expect.stringContaining('cannot be told') }],
])('the id of the %s %s', async (type, typed, expected) => {
  expect(importIdOf(await infoOf(type), typed, {}, environment)).toEqual(expected);
});

test.each([
  ['DynamoDB::Table', { TableName: 'Orders' }, { id: 'Orders' }],
  ['DynamoDB::Table', {}, undefined],
  ['DynamoDB::Table', { TableName: '{{resolve:secretsmanager:name}}' }, undefined],
  [
    'Events::Rule',
    { Name: 'nightly', EventBusName: arn('events', 'event-bus/shop') },
    { id: arn('events', 'rule/shop/nightly') },
  ],
  ['StepFunctions::StateMachine', { StateMachineName: 'flow' }, { id: arn('states', 'stateMachine:flow') }],
  ['IAM::ManagedPolicy', { ManagedPolicyName: 'p', Path: '/a/' }, { id: 'arn:aws:iam::123456789012:policy/a/p' }],
  ['SecretsManager::Secret', { Name: 'db' }, { id: 'db', lookUp: true }],
  ['ElasticLoadBalancingV2::LoadBalancer', { Name: 'web' }, { id: 'web', lookUp: true }],
  ['KMS::Key', { Description: 'data' }, undefined],
])('the id that a %s with %j declares', async (type, properties, expected) => {
  expect(declaredIdOf(await infoOf(type), properties, environment)).toEqual(expected);
});

test.each([
  ['EC2::VPC', 'its id or its ARN'],
  ['SecretsManager::Secret', 'its name or its ARN'],
  ['Cognito::UserPoolClient', 'its UserPoolId|ClientId'],
])('a message asks for the %s by %s', async (type, wanted) => {
  expect(wantedIdOf(await infoOf(type))).toBe(wanted);
});
