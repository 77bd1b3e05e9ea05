// Everyday constructs with their usual options, as the CDK writes them. Writes its assembly into the given folder.
import { Duration, RemovalPolicy, Stack, Tags } from 'aws-cdk-lib';
import { Cors, LambdaRestApi } from 'aws-cdk-lib/aws-apigateway';
import { CorsHttpMethod, HttpApi, IpAddressType, WebSocketApi, WebSocketStage } from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpUserPoolAuthorizer } from 'aws-cdk-lib/aws-apigatewayv2-authorizers';
import { HttpLambdaIntegration, WebSocketLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import { type Definition, GraphqlApi } from 'aws-cdk-lib/aws-appsync';
import { Distribution } from 'aws-cdk-lib/aws-cloudfront';
import { S3BucketOrigin } from 'aws-cdk-lib/aws-cloudfront-origins';
import { Dashboard, GraphWidget } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { UserPool } from 'aws-cdk-lib/aws-cognito';
import { AttributeType, BillingMode, StreamViewType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Repository } from 'aws-cdk-lib/aws-ecr';
import { EventBus, Rule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction, SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { Group, User } from 'aws-cdk-lib/aws-iam';
import { Architecture, Code, Function as Lambda, Runtime, StartingPosition, Tracing } from 'aws-cdk-lib/aws-lambda';
import { SqsDestination } from 'aws-cdk-lib/aws-lambda-destinations';
import { DynamoEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { FilterPattern } from 'aws-cdk-lib/aws-logs';
import { BlockPublicAccess, Bucket, BucketEncryption, HttpMethods, ObjectOwnership } from 'aws-cdk-lib/aws-s3';
import { Schedule, ScheduleExpression } from 'aws-cdk-lib/aws-scheduler';
import { LambdaInvoke } from 'aws-cdk-lib/aws-scheduler-targets';
import { SubscriptionFilter, Topic } from 'aws-cdk-lib/aws-sns';
import { LambdaSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { RECOMMENDED_FLAGS, synthesize } from '../synthesis';

const SCHEMA = `# What the shop answers.
type Query @aws_api_key {
  orders(limit: Int = 10): [Order!]
  greeting: String
}

type Order { id: ID!, at: AWSDateTime }
`;

synthesize('app', RECOMMENDED_FLAGS, (app) => {
  const stack = new Stack(app, 'Everyday');
  Tags.of(stack).add('team', 'shop');
  const removalPolicy = RemovalPolicy.DESTROY;

  const bucket = new Bucket(stack, 'Site', {
    blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
    cors: [{ allowedMethods: [HttpMethods.GET], allowedOrigins: ['*'] }],
    encryption: BucketEncryption.S3_MANAGED,
    objectOwnership: ObjectOwnership.BUCKET_OWNER_ENFORCED,
    serverAccessLogsBucket: new Bucket(stack, 'AccessLogs', { removalPolicy }),
    removalPolicy,
  });
  new Distribution(stack, 'Cdn', {
    defaultBehavior: { origin: S3BucketOrigin.withOriginAccessControl(bucket) },
    defaultRootObject: 'index.html',
    errorResponses: [{ httpStatus: 404, responseHttpStatus: 200, responsePagePath: '/index.html' }],
  });
  const table = new Table(stack, 'Orders', {
    partitionKey: { name: 'id', type: AttributeType.STRING },
    billingMode: BillingMode.PAY_PER_REQUEST,
    stream: StreamViewType.NEW_IMAGE,
    timeToLiveAttribute: 'expires',
    removalPolicy,
  });
  table.addGlobalSecondaryIndex({ indexName: 'byDay', partitionKey: { name: 'day', type: AttributeType.STRING } });
  new Repository(stack, 'Images', { imageScanOnPush: true, lifecycleRules: [{ maxImageCount: 5 }], removalPolicy });

  const queue = new Queue(stack, 'Failures', { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true });
  new Queue(stack, 'InOrder', { fifo: true, contentBasedDeduplication: true });
  const handler = new Lambda(stack, 'Handler', {
    runtime: Runtime.NODEJS_22_X,
    architecture: Architecture.ARM_64,
    handler: 'index.handler',
    code: Code.fromInline('exports.handler = async () => {};'),
    timeout: Duration.seconds(10),
    tracing: Tracing.ACTIVE,
    onFailure: new SqsDestination(queue),
    events: [new DynamoEventSource(table, { startingPosition: StartingPosition.LATEST, retryAttempts: 2 })],
  });
  handler.addAlias('live');
  const filterPattern = FilterPattern.anyTerm('ERROR');
  handler.logGroup.addMetricFilter('Errors', { filterPattern, metricNamespace: 'Shop', metricName: 'Errors' });

  const topic = new Topic(stack, 'Alerts');
  const filterPolicy = { level: SubscriptionFilter.stringFilter({ allowlist: ['high'] }) };
  topic.addSubscription(new LambdaSubscription(handler, { filterPolicy }));
  const errors = handler.metricErrors();
  errors.createAlarm(stack, 'Failing', { threshold: 1, evaluationPeriods: 1 }).addAlarmAction(new SnsAction(topic));
  new Dashboard(stack, 'Board', { widgets: [[new GraphWidget({ left: [errors] })]] });
  new Rule(stack, 'Placed', {
    eventBus: new EventBus(stack, 'Bus'),
    eventPattern: { source: ['shop'] },
    targets: [new LambdaFunction(handler, { retryAttempts: 2 }), new SqsQueue(queue)],
  });
  const schedule = ScheduleExpression.rate(Duration.days(1));
  new Schedule(stack, 'Daily', { schedule, target: new LambdaInvoke(handler) });
  new User(stack, 'Robot', { groups: [new Group(stack, 'Robots')] });

  const pool = new UserPool(stack, 'Users', { signInAliases: { email: true }, removalPolicy });
  new HttpApi(stack, 'Http', {
    corsPreflight: { allowOrigins: ['https://example.com'], allowMethods: [CorsHttpMethod.GET] },
    defaultAuthorizer: new HttpUserPoolAuthorizer('Users', pool),
    defaultIntegration: new HttpLambdaIntegration('Handler', handler),
    ipAddressType: IpAddressType.DUAL_STACK,
  });
  const webSocketApi = new WebSocketApi(stack, 'Socket', {
    defaultRouteOptions: { integration: new WebSocketLambdaIntegration('Handler', handler) },
  });
  new WebSocketStage(stack, 'Live', { webSocketApi, stageName: 'live', autoDeploy: true });
  const rest = new LambdaRestApi(stack, 'Rest', {
    handler,
    defaultCorsPreflightOptions: { allowOrigins: Cors.ALL_ORIGINS },
  });
  rest.addUsagePlan('Plan', { apiStages: [{ stage: rest.deploymentStage }] }).addApiKey(rest.addApiKey('Key'));
  const definition: Definition = { schema: { bind: ({ apiId }) => ({ apiId, definition: SCHEMA }) } };
  const graphql = new GraphqlApi(stack, 'Graph', { name: 'shop', definition });
  graphql.addLambdaDataSource('Handler', handler).createResolver('Orders', { typeName: 'Query', fieldName: 'orders' });
});
