// A serverless app, as the CDK writes it. Writes its assemblies into the given folder.
import { CfnOutput, Duration, Stack, Tags } from 'aws-cdk-lib';
import { AttributeType, TableV2 } from 'aws-cdk-lib/aws-dynamodb';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { SfnStateMachine } from 'aws-cdk-lib/aws-events-targets';
import { ManagedPolicy, PolicyDocument, PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { CfnEventSourceMapping, Code, FunctionUrlAuthType, Function as Lambda, Runtime } from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { DefinitionBody, StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { RECOMMENDED_FLAGS, synthesize } from '../synthesis';

for (const release of ['working', 'broken']) {
  synthesize(release, RECOMMENDED_FLAGS, (app) => {
    const stack = new Stack(app, 'Serverless');
    Tags.of(stack).add('team', 'shop');
    const encryptionKey = new Key(stack, 'Key', { alias: 'shop', enableKeyRotation: true });
    const bucket = new Bucket(stack, 'Files', {
      encryptionKey,
      enforceSSL: true,
      versioned: true,
      lifecycleRules: [{ prefix: 'tmp/', expiration: Duration.days(1) }],
    });
    const table = new TableV2(stack, 'Orders', {
      partitionKey: { name: 'id', type: AttributeType.STRING },
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
    });
    const queue = new Queue(stack, 'Jobs', {
      deadLetterQueue: { queue: new Queue(stack, 'Dead'), maxReceiveCount: 3 },
    });
    new Topic(stack, 'News').addSubscription(new SqsSubscription(queue, { rawMessageDelivery: true }));
    const parameter = new StringParameter(stack, 'Mode', { parameterName: '/shop/mode', stringValue: 'live' });

    // The role's policies come from three resources, and the shared policy is attached from both sides.
    const statements = [new PolicyStatement({ actions: ['sts:GetCallerIdentity'], resources: ['*'] })];
    const assumedBy = new ServicePrincipal('lambda.amazonaws.com');
    const role = new Role(stack, 'Role', { assumedBy, inlinePolicies: { own: new PolicyDocument({ statements }) } });
    const shared = new ManagedPolicy(stack, 'Shared', { statements, roles: [role] });
    new Role(stack, 'Other', { assumedBy, managedPolicies: [shared] });

    const worker = new Lambda(stack, 'Worker', {
      role,
      runtime: Runtime.NODEJS_22_X,
      handler: 'index.handler',
      code: Code.fromInline('exports.handler = async () => {};'),
      environment: { TABLE: table.tableName },
      events: [new SqsEventSource(queue)],
    });
    worker.addFunctionUrl({ authType: FunctionUrlAuthType.NONE });
    bucket.grantRead(worker);
    new Secret(stack, 'Password').grantRead(worker);
    const definitionBody = DefinitionBody.fromChainable(new LambdaInvoke(stack, 'Work', { lambdaFunction: worker }));
    const targets = [new SfnStateMachine(new StateMachine(stack, 'Flow', { definitionBody }))];
    const rule = new Rule(stack, 'Yearly', { schedule: Schedule.rate(Duration.days(365)), targets });

    if (release === 'broken') {
      const eventSourceArn = stack.formatArn({ service: 'sqs', resource: 'missing' });
      const mapping = new CfnEventSourceMapping(stack, 'Broken', { functionName: worker.functionName, eventSourceArn });
      mapping.node.addDependency(bucket, parameter, rule);
    }
    const outputs = {
      Bucket: bucket.bucketName,
      Function: worker.functionName,
      Parameter: parameter.parameterName,
      Role: role.roleName,
      Rule: rule.ruleName,
      Table: table.tableName,
    };
    for (const [name, value] of Object.entries(outputs)) new CfnOutput(stack, `${name}Id`, { value });
  });
}
