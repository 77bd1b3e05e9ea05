import { fileURLToPath } from 'node:url';
import { App, CfnOutput, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { HttpApi, HttpMethod } from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import { AttributeType, BillingMode, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction as LambdaTarget } from 'aws-cdk-lib/aws-events-targets';
import { Code, Function as LambdaFunction, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Subscription, SubscriptionProtocol, Topic } from 'aws-cdk-lib/aws-sns';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Queue } from 'aws-cdk-lib/aws-sqs';

const app = new App();
// `-c prefix=Test` deploys another shop beside the first.
const prefix = app.node.tryGetContext('prefix') ?? '';
const stack = new Stack(app, `${prefix}Shop`);

// `-c release=2` updates the shop in place. `-c alerts=PHONE` texts each order there; SNS rejects a bad number.
const release = Number(app.node.tryGetContext('release') ?? 1);
const alerts = app.node.tryGetContext('alerts');

const orders = new Table(stack, 'Orders', {
  partitionKey: { name: 'id', type: AttributeType.STRING },
  billingMode: BillingMode.PAY_PER_REQUEST,
  removalPolicy: RemovalPolicy.DESTROY,
});
const placed = new Topic(stack, 'Placed');
const toFulfil = new Queue(stack, 'ToFulfil', { visibilityTimeout: Duration.minutes(release) });
placed.addSubscription(new SqsSubscription(toFulfil, { rawMessageDelivery: true }));

const [placeOrder, fulfilOrder, report] = [
  ['PlaceOrder', 'place-order'],
  ['FulfilOrder', 'fulfil-order'],
  ['Report', 'report'],
].map(
  ([id, folder]) =>
    new LambdaFunction(stack, id, {
      runtime: Runtime.NODEJS_22_X,
      handler: 'index.handler',
      code: Code.fromAsset(fileURLToPath(new URL(`functions/${folder}`, import.meta.url))),
      environment: { TABLE: orders.tableName },
      logGroup: new LogGroup(stack, `${id}Logs`, {
        retention: RetentionDays.ONE_WEEK,
        removalPolicy: RemovalPolicy.DESTROY,
      }),
    }),
);

orders.grantWriteData(placeOrder);
placed.grantPublish(placeOrder);
placeOrder.addEnvironment('TOPIC', placed.topicArn);

orders.grantWriteData(fulfilOrder);
toFulfil.grantConsumeMessages(fulfilOrder);
fulfilOrder.addEventSourceMapping('Orders', { eventSourceArn: toFulfil.queueArn });

orders.grantReadData(report);
new Rule(stack, 'Daily', { schedule: Schedule.rate(Duration.days(1)), targets: [new LambdaTarget(report)] });

const api = new HttpApi(stack, 'Api', { apiName: `${prefix}Api` });
api.addRoutes({
  path: '/orders',
  methods: [HttpMethod.POST],
  integration: new HttpLambdaIntegration('PlaceOrder', placeOrder),
});
if (release >= 2) {
  api.addRoutes({
    path: '/report',
    methods: [HttpMethod.GET],
    integration: new HttpLambdaIntegration('Report', report),
  });
}

if (alerts) {
  const subscription = new Subscription(stack, 'Alerts', {
    topic: placed,
    protocol: SubscriptionProtocol.SMS,
    endpoint: alerts,
  });
  // Orders must reach the queue before anyone is told about them.
  subscription.node.addDependency(toFulfil);
}

new CfnOutput(stack, 'ApiUrl', { value: api.apiEndpoint });
new CfnOutput(stack, 'OrdersTable', { value: orders.tableName });
