import { DynamoDBClient, paginateListTables } from '@aws-sdk/client-dynamodb';
import { DescribeKeyCommand, KMSClient, paginateListKeys } from '@aws-sdk/client-kms';
import { LambdaClient, paginateListFunctions } from '@aws-sdk/client-lambda';
import { GetTopicAttributesCommand, paginateListTopics, SNSClient } from '@aws-sdk/client-sns';
import { GetQueueAttributesCommand, ListQueuesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { GetParameterCommand, paginateDescribeParameters, SSMClient } from '@aws-sdk/client-ssm';
import { collect } from '../../functions/core/collect';
import { recordsOf, type StackState } from '../../functions/store/state';
import { helperStacksOf, LIFECYCLE_CONFIG, NAME, scriptOf } from '../support/lifecycle-configs';
import { whatTheHandlerMade } from './handler';

/** Each key's description, which names its trial and never changes. Clear it with the account, whose ids repeat. */
export const keyOwners = new Map<string, string>();

/** What exists in the account for one trial, with the values that the scenarios change. One line a thing. */
export async function whatExists(local, stackName: string): Promise<string[]> {
  const [sqs, sns] = [local.client(SQSClient), local.client(SNSClient)];
  const [ssm, kms] = [local.client(SSMClient), local.client(KMSClient)];
  const lines: string[] = [];
  for (const QueueUrl of (await sqs.send(new ListQueuesCommand({ QueueNamePrefix: stackName }))).QueueUrls ?? []) {
    const { Attributes } = await sqs.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }));
    lines.push(`queue ${QueueUrl}`);
    if (Attributes?.Policy) lines.push(`policy ${QueueUrl} ${JSON.parse(Attributes.Policy).Statement[0].Resource}`);
  }
  const topics = (await collect(paginateListTopics({ client: sns }, {}))).flatMap(({ Topics = [] }) => Topics);
  for (const { TopicArn } of topics) {
    if (!TopicArn?.includes(stackName)) continue;
    lines.push(
      `topic ${TopicArn} ${(await sns.send(new GetTopicAttributesCommand({ TopicArn }))).Attributes?.DisplayName}`,
    );
  }
  const ParameterFilters = [{ Key: 'Name', Option: 'Contains', Values: [stackName] }];
  for await (const { Parameters = [] } of paginateDescribeParameters({ client: ssm }, { ParameterFilters })) {
    for (const { Name } of Parameters)
      lines.push(`parameter ${Name} ${(await ssm.send(new GetParameterCommand({ Name }))).Parameter?.Value}`);
  }
  const keys = (await collect(paginateListKeys({ client: kms }, { Limit: 1_000 }))).flatMap(({ Keys = [] }) => Keys);
  for (const { KeyId } of keys) {
    if (keyOwners.has(KeyId) && keyOwners.get(KeyId) !== stackName) continue;
    const { KeyMetadata } = await kms.send(new DescribeKeyCommand({ KeyId }));
    keyOwners.set(KeyId, KeyMetadata?.Description);
    if (KeyMetadata?.Description === stackName && KeyMetadata.KeyState !== 'PendingDeletion')
      lines.push(`key ${KeyId}`);
  }
  for await (const { TableNames = [] } of paginateListTables({ client: local.client(DynamoDBClient) }, {}))
    for (const name of TableNames) if (name.startsWith(stackName)) lines.push(`table ${name}`);
  for await (const { Functions = [] } of paginateListFunctions({ client: local.client(LambdaClient) }, {}))
    for (const { FunctionName, Environment } of Functions)
      if (FunctionName.startsWith(stackName)) lines.push(`function ${FunctionName} ${Environment.Variables.TABLE}`);
  for (const { identifier, model } of local.cloud.cloudControlResources())
    if (model.Name === stackName) lines.push(`query ${identifier}`);
  for (const id of await whatTheHandlerMade(local.cloud, stackName)) lines.push(`custom ${id}`);
  for (const id of await helperStacksOf(local, stackName)) lines.push(`stack ${id}`);
  for (const name of ['renamed1', 'renamed2', 'edited', 'kept'].map((suffix) => `${stackName}-${suffix}`)) {
    const script = await scriptOf(local.cloud.endpoint, name);
    if (script) lines.push(`script ${name} ${script}`);
  }
  return lines.sort();
}

const LINES = {
  'AWS::SQS::Queue': ({ physicalId }) => `queue ${physicalId}`,
  'AWS::SQS::QueuePolicy': ({ properties }) =>
    `policy ${properties.Queues[0]} ${properties.PolicyDocument.Statement[0].Resource}`,
  'AWS::SNS::Topic': ({ physicalId, properties }) => `topic ${physicalId} ${properties.DisplayName}`,
  'AWS::SSM::Parameter': ({ physicalId, properties }) => `parameter ${physicalId} ${properties.Value}`,
  'AWS::KMS::Key': ({ physicalId }) => `key ${physicalId}`,
  'AWS::DynamoDB::Table': ({ physicalId }) => `table ${physicalId}`,
  'AWS::Lambda::Function': ({ physicalId, properties }) =>
    `function ${physicalId} ${properties.Environment.Variables.TABLE}`,
  'AWS::Logs::QueryDefinition': ({ physicalId }) => `query ${physicalId}`,
  [LIFECYCLE_CONFIG]: ({ physicalId, properties }) => [
    `stack ${physicalId}`,
    `script ${properties[NAME]} ${properties.OnStart[0].Content}`,
  ],
  'Custom::Thing': ({ physicalId }) => `custom ${physicalId}`,
  'AWS::CloudFormation::Stack': () => [],
};

/** The same lines, from the states. */
export function whatIsRecorded(states: StackState[]): string[] {
  return states
    .flatMap(recordsOf)
    .flatMap(({ record }) => LINES[record.resourceType](record))
    .sort();
}
