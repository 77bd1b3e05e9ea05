// An app of networks, containers, databases and APIs, as the CDK writes them. Writes its assemblies into the given folder.
import { CfnOutput, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { MockIntegration, RestApi } from 'aws-cdk-lib/aws-apigateway';
import { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpUrlIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import { Distribution } from 'aws-cdk-lib/aws-cloudfront';
import { LoadBalancerV2Origin } from 'aws-cdk-lib/aws-cloudfront-origins';
import { BuildSpec, Project } from 'aws-cdk-lib/aws-codebuild';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { Cluster, ContainerImage } from 'aws-cdk-lib/aws-ecs';
import { ApplicationLoadBalancedFargateService } from 'aws-cdk-lib/aws-ecs-patterns';
import { Stream } from 'aws-cdk-lib/aws-kinesis';
import {
  AuroraPostgresEngineVersion,
  ClusterInstance,
  DatabaseCluster,
  DatabaseClusterEngine,
} from 'aws-cdk-lib/aws-rds';
import { ARecord, HostedZone, RecordTarget } from 'aws-cdk-lib/aws-route53';
import { LoadBalancerTarget } from 'aws-cdk-lib/aws-route53-targets';
import { RECOMMENDED_FLAGS, synthesize } from '../synthesis';

/** The local cloud cannot pull an image with the tag `missing`. */
for (const [release, tag] of Object.entries({ working: 'stable', broken: 'missing' })) {
  synthesize(release, RECOMMENDED_FLAGS, (app) => {
    const stack = new Stack(app, 'Services');
    const vpc = new Vpc(stack, 'Vpc', { natGateways: 1, restrictDefaultSecurityGroup: false });
    const cluster = new Cluster(stack, 'Cluster', { vpc, defaultCloudMapNamespace: { name: 'shop.local' } });
    const { service, loadBalancer } = new ApplicationLoadBalancedFargateService(stack, 'Web', {
      cluster,
      circuitBreaker: { rollback: true },
      cloudMapOptions: {},
      desiredCount: 2,
      taskImageOptions: { image: ContainerImage.fromRegistry(`example/web:${tag}`) },
    });
    service.autoScaleTaskCount({ maxCapacity: 9 });
    const database = new DatabaseCluster(stack, 'Database', {
      engine: DatabaseClusterEngine.auroraPostgres({ version: AuroraPostgresEngineVersion.VER_16_4 }),
      copyTagsToSnapshot: true,
      removalPolicy: RemovalPolicy.DESTROY,
      vpc,
      writer: ClusterInstance.serverlessV2('Writer'),
    });
    database.connections.allowDefaultPortFrom(service);
    const zone = new HostedZone(stack, 'Zone', { zoneName: 'shop.example' });
    new ARecord(stack, 'Www', {
      zone,
      recordName: 'www',
      target: RecordTarget.fromAlias(new LoadBalancerTarget(loadBalancer)),
    });
    const cdn = new Distribution(stack, 'Cdn', { defaultBehavior: { origin: new LoadBalancerV2Origin(loadBalancer) } });
    const rest = new RestApi(stack, 'Rest', {
      binaryMediaTypes: ['image/png'],
      deployOptions: { throttlingRateLimit: 5 },
    });
    rest.root.addResource('pets').addMethod('GET', new MockIntegration());
    new HttpApi(stack, 'Http', { defaultIntegration: new HttpUrlIntegration('Proxy', 'https://example.com') });
    const stream = new Stream(stack, 'Clicks', { removalPolicy: RemovalPolicy.DESTROY });
    const alarm = stream.metricIncomingRecords().createAlarm(stack, 'Busy', { evaluationPeriods: 1, threshold: 100 });
    new Project(stack, 'Build', { buildSpec: BuildSpec.fromObject({ version: '0.2' }) });

    const outputs = {
      Alarm: alarm.alarmName,
      BalancerGroup: loadBalancer.connections.securityGroups[0].securityGroupId,
      Cluster: cluster.clusterName,
      Database: database.clusterIdentifier,
      Distribution: cdn.distributionId,
      RestApi: rest.restApiId,
      RouteTable: vpc.privateSubnets[0].routeTable.routeTableId,
      Service: service.serviceName,
      Stream: stream.streamName,
    };
    for (const [name, value] of Object.entries(outputs)) new CfnOutput(stack, `${name}Id`, { value });
  });
}
