// Writes the assemblies `first` and `second` of an app with the CDK's defaults into the folder that it is given.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type App, CfnParameter, CustomResource, Duration, NestedStack, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { AttributeType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction as LambdaTarget } from 'aws-cdk-lib/aws-events-targets';
import { Code, Function as LambdaFunction, LayerVersion, Runtime } from 'aws-cdk-lib/aws-lambda';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { RECOMMENDED_FLAGS, synthesize } from '../synthesis';

const scratch = mkdtempSync(join(tmpdir(), 'cdkplane-code-'));

function folderWith(source: string): string {
  const folder = mkdtempSync(join(scratch, 'asset-'));
  writeFileSync(join(folder, 'index.js'), source);
  return folder;
}

/** Its `Data` is new each time that it is called. */
const STAMPER = `exports.handler = async (event) => {
  const body = JSON.stringify({ ...event, Status: 'SUCCESS', PhysicalResourceId: 'stamp', Data: { Id: event.RequestId } });
  await new Promise((done) => require('node:http').request(event.ResponseURL, { method: 'PUT' }, done).end(body));
};`;

function addStacks(app: App, release: string): void {
  const stack = new Stack(app, 'Shop', { tags: { team: 'shop' }, analyticsReporting: true });
  const token = new CfnParameter(stack, 'Token', { noEcho: true });
  const stage = new CfnParameter(stack, 'Stage', { default: 'test' });
  const table = new Table(stack, 'Orders', { partitionKey: { name: 'id', type: AttributeType.STRING } });
  const bucket = new Bucket(stack, 'Files', { autoDeleteObjects: true, removalPolicy: RemovalPolicy.DESTROY });
  new Queue(stack, 'Jobs', { visibilityTimeout: Duration.seconds(release === 'first' ? 30 : 60) });

  const node = { runtime: Runtime.NODEJS_22_X, handler: 'index.handler' };
  const stamper = new LambdaFunction(stack, 'Stamper', { ...node, code: Code.fromInline(STAMPER) });
  const stamp = new CustomResource(stack, 'Stamp', { serviceToken: stamper.functionArn });

  const alerts = new NestedStack(stack, 'Alerts');
  new Topic(alerts, 'Topic').addSubscription(new SqsSubscription(new Queue(alerts, 'Inbox')));
  const stringValue = `café? ${stamp.getAttString('Id')} ${alerts.stackName} ${alerts.stackId} ${stage.valueAsString}`;
  new StringParameter(alerts, 'Where', { parameterName: '/shop/where', stringValue });

  const prices = new Asset(stack, 'Prices', { path: folderWith(`// prices of the ${release} release`) });
  const handler = new LambdaFunction(stack, 'Handler', {
    ...node,
    code: Code.fromAsset(folderWith(`exports.handler = async () => '${release} ' + process.env.TOKEN;`)),
    layers: [new LayerVersion(stack, 'Shared', { code: Code.fromAsset(folderWith('// shared')) })],
    environment: { TABLE: table.tableName, TOKEN: token.valueAsString, PRICES: prices.s3ObjectUrl },
  });
  table.grantReadWriteData(handler);
  bucket.grantRead(handler);
  prices.grantRead(handler);
  const targets = [new LambdaTarget(handler.addAlias('live'))];
  new Rule(stack, 'Nightly', { schedule: Schedule.rate(Duration.days(1)), targets });

  const reports = new Stack(app, 'Reports');
  new StringParameter(reports, 'Source', { stringValue: table.tableName });
}

for (const release of ['first', 'second']) {
  // The CDK CLI adds the first two. With the third, the stacks share the table through an export.
  const context = {
    ...RECOMMENDED_FLAGS,
    'aws:cdk:enable-path-metadata': true,
    'aws:cdk:enable-asset-metadata': true,
    '@aws-cdk/core:defaultCrossStackReferences': 'strong',
  };
  synthesize(release, context, (app) => addStacks(app, release));
}
rmSync(scratch, { recursive: true });
