// Writes the assemblies `first` and `second` of an app with the CDK's defaults into the folder that it is given.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type App, CfnOutput, CfnParameter, Duration, NestedStack, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { AttributeType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Code, Function as LambdaFunction, LayerVersion, Runtime } from 'aws-cdk-lib/aws-lambda';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { RECOMMENDED_FLAGS, synthesize } from '../synthesis';

const scratch = mkdtempSync(join(tmpdir(), 'cdkplane-code-'));

function codeOf(source: string): Code {
  const folder = mkdtempSync(join(scratch, 'asset-'));
  writeFileSync(join(folder, 'index.js'), source);
  return Code.fromAsset(folder);
}

function addStack(app: App, release: string): void {
  const stack = new Stack(app, 'Orders', { tags: { team: 'shop' }, analyticsReporting: true });
  const token = new CfnParameter(stack, 'Token', { noEcho: true });
  const table = new Table(stack, 'Table', { partitionKey: { name: 'id', type: AttributeType.STRING } });
  const bucket = new Bucket(stack, 'Files', { autoDeleteObjects: true, removalPolicy: RemovalPolicy.DESTROY });
  const queue = new Queue(stack, 'Jobs', { visibilityTimeout: Duration.seconds(release === 'first' ? 30 : 60) });

  const alerts = new NestedStack(stack, 'Alerts');
  const topic = new Topic(alerts, 'Topic');
  topic.addSubscription(new SqsSubscription(new Queue(alerts, 'Inbox')));
  new StringParameter(alerts, 'Where', { stringValue: `${release} ${queue.queueUrl}` });

  const handler = new LambdaFunction(stack, 'Handler', {
    runtime: Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: codeOf(`exports.handler = async () => '${release} ' + process.env.TOKEN;`),
    layers: [new LayerVersion(stack, 'Shared', { code: codeOf('// shared') })],
    environment: { TABLE: table.tableName, TOPIC: topic.topicArn, TOKEN: token.valueAsString },
  });
  table.grantReadWriteData(handler);
  bucket.grantRead(handler);

  new CfnOutput(stack, 'TableName', { value: table.tableName, exportName: 'orders-table' });
  new CfnOutput(stack, 'BucketName', { value: bucket.bucketName });
  new CfnOutput(stack, 'QueueUrl', { value: queue.queueUrl });
  new CfnOutput(stack, 'FunctionName', { value: handler.functionName });
}

for (const release of ['first', 'second']) {
  // The CDK CLI adds these two.
  const context = { ...RECOMMENDED_FLAGS, 'aws:cdk:enable-path-metadata': true, 'aws:cdk:enable-asset-metadata': true };
  synthesize(release, context, (app) => addStack(app, release));
}
rmSync(scratch, { recursive: true });
