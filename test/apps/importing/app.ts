// Writes the assemblies `good` and `broken` of an app with the CDK's defaults into the folder that it is given.
import { type App, CfnResource, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { AttributeType, BillingMode, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { failing } from '../../support/stacks';
import { RECOMMENDED_FLAGS, synthesize } from '../synthesis';

function addStack(app: App, isBroken: boolean): void {
  const stack = new Stack(app, 'Shop');
  const table = new Table(stack, 'Orders', {
    partitionKey: { name: 'id', type: AttributeType.STRING },
    billingMode: BillingMode.PAY_PER_REQUEST,
    timeToLiveAttribute: 'expires',
  });
  const bucket = new Bucket(stack, 'Files', { autoDeleteObjects: true, removalPolicy: RemovalPolicy.DESTROY });
  const handler = new LambdaFunction(stack, 'Handler', {
    runtime: Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: Code.fromInline('exports.handler = async () => {};'),
    environment: { TABLE: table.tableName },
  });
  table.grantReadData(handler);
  if (!isBroken) return;
  const { Type: type, Properties: properties } = failing();
  new CfnResource(stack, 'Bad', { type, properties }).node.addDependency(bucket, handler);
}

for (const name of ['good', 'broken']) {
  synthesize(name, RECOMMENDED_FLAGS, (app) => addStack(app, name === 'broken'));
}
