// One app that keeps to aws-cdk-lib's defaults, and is refactored. Writes an assembly for each release.
import { type App, NestedStack, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { AttributeType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { CfnSubscription } from 'aws-cdk-lib/aws-sns';
import { RECOMMENDED_FLAGS, synthesize } from '../synthesis';

const RELEASES = ['first', 'broken', 'renamed', 'updated', 'split'] as const;

function fill(app: App, release: (typeof RELEASES)[number]) {
  const shop = new Stack(app, 'Shop');
  const data = release === 'split' ? new Stack(app, 'Data') : shop;
  const [tableId, bucketId, workerId] =
    release === 'first' ? ['Orders', 'Files', 'Worker'] : ['Sales', 'Uploads', 'Runner'];
  const removalPolicy = RemovalPolicy.DESTROY;
  const table = new Table(data, tableId, {
    partitionKey: { name: 'id', type: AttributeType.STRING },
    timeToLiveAttribute: release === 'updated' || release === 'split' ? 'expires' : undefined,
    removalPolicy,
  });
  new Bucket(release === 'split' ? new NestedStack(data, 'Store') : shop, bucketId, {
    removalPolicy,
    autoDeleteObjects: true,
  });
  const worker = new LambdaFunction(shop, workerId, {
    runtime: Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: Code.fromInline('exports.handler = async () => {}'),
    environment: { TABLE: table.tableName },
  });
  table.grantReadData(worker);
  if (release !== 'broken') return;
  const topicArn = `arn:aws:sns:${shop.region}:${shop.account}:none`;
  new CfnSubscription(shop, 'Bad', { protocol: 'sms', endpoint: 'not-a-number', topicArn }).node.addDependency(worker);
}

for (const release of RELEASES) synthesize(release, RECOMMENDED_FLAGS, (app) => fill(app, release));
