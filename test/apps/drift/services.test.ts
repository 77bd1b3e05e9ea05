import { APIGateway } from '@aws-sdk/client-api-gateway';
import { CloudFront } from '@aws-sdk/client-cloudfront';
import { CloudWatch } from '@aws-sdk/client-cloudwatch';
import { EC2 } from '@aws-sdk/client-ec2';
import { ECS } from '@aws-sdk/client-ecs';
import { DescribeStreamSummaryCommand, IncreaseStreamRetentionPeriodCommand } from '@aws-sdk/client-kinesis';
import { RDS } from '@aws-sdk/client-rds';
import { Http1KinesisClient } from '../../../functions/providers/aws/kinesis/client';
import { useCloud } from '../../support/cloud';
import { stacksIn } from '../../support/stacks';
import { useAssemblies } from '../command-line';

const local = useCloud();
const { state } = stacksIn(local);
const { cdkplane, deploy } = useAssemblies('drift/services.ts');

/** Each drifted resource as its type, and its paths or its status. */
async function drifted() {
  const [{ drifted }] = JSON.parse((await cdkplane('drift Services --json')).stdout).stacks;
  const { resources } = await state('Services');
  return drifted
    .map(({ logicalId, status, differences }) => {
      const paths = differences.map(({ path }) => path).join(' ');
      return `${resources[logicalId].resourceType} ${paths || status}`;
    })
    .sort();
}

test('changes by hand to networks, containers, databases and APIs are found and reverted', async () => {
  const [gateway, cloudFront, cloudWatch, ec2, ecs, kinesis, rds] = [
    APIGateway,
    CloudFront,
    CloudWatch,
    EC2,
    ECS,
    Http1KinesisClient,
    RDS,
  ].map((Client) => local.client(Client));
  const ids = await deploy('Services', 'working');
  const [service, stage] = [
    { cluster: ids.ClusterId, service: ids.ServiceId },
    { restApiId: ids.RestApiId, stageName: 'prod' },
  ];
  // This is the call that Auto Scaling makes, so it is no drift.
  await ecs.updateService({ ...service, desiredCount: 7 });
  expect(await drifted()).toEqual([]);

  async function live() {
    const [group] = (await ec2.describeSecurityGroups({ GroupIds: [ids.BalancerGroupId] })).SecurityGroups;
    const [table] = (await ec2.describeRouteTables({ RouteTableIds: [ids.RouteTableId] })).RouteTables;
    const [web] = (await ecs.describeServices({ cluster: service.cluster, services: [service.service] })).services;
    const [database] = (await rds.describeDBClusters({ DBClusterIdentifier: ids.DatabaseId })).DBClusters;
    const stream = await kinesis.send(new DescribeStreamSummaryCommand({ StreamName: ids.StreamId }));
    return {
      alarms: (await cloudWatch.describeAlarms({ AlarmNames: [ids.AlarmId] })).MetricAlarms.length,
      copiesTags: database.CopyTagsToSnapshot,
      count: web.desiredCount,
      isServing: (await cloudFront.getDistributionConfig({ Id: ids.DistributionId })).DistributionConfig.Enabled,
      natRoutes: table.Routes.filter(({ NatGatewayId }) => NatGatewayId).length,
      ports: group.IpPermissions.map(({ FromPort }) => FromPort).sort(),
      rate: (await gateway.getStage(stage)).methodSettings['*/*'].throttlingRateLimit,
      retention: stream.StreamDescriptionSummary.RetentionPeriodHours,
    };
  }
  const declared = {
    alarms: 1,
    copiesTags: true,
    count: 7,
    isServing: true,
    natRoutes: 1,
    ports: [80],
    rate: 5,
    retention: 24,
  };
  expect(await live()).toEqual(declared);

  const ssh = { IpProtocol: 'tcp', FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: '0.0.0.0/0' }] };
  await ec2.authorizeSecurityGroupIngress({ GroupId: ids.BalancerGroupId, IpPermissions: [ssh] });
  await ec2.deleteRoute({ RouteTableId: ids.RouteTableId, DestinationCidrBlock: '0.0.0.0/0' });
  await cloudWatch.deleteAlarms({ AlarmNames: [ids.AlarmId] });
  await gateway.updateStage({
    ...stage,
    patchOperations: [{ op: 'replace', path: '/*/*/throttling/rateLimit', value: '900' }],
  });
  await kinesis.send(new IncreaseStreamRetentionPeriodCommand({ StreamName: ids.StreamId, RetentionPeriodHours: 48 }));
  await rds.modifyDBCluster({ DBClusterIdentifier: ids.DatabaseId, CopyTagsToSnapshot: false });
  const { DistributionConfig, ETag: IfMatch } = await cloudFront.getDistributionConfig({ Id: ids.DistributionId });
  await cloudFront.updateDistribution({
    Id: ids.DistributionId,
    IfMatch,
    DistributionConfig: { ...DistributionConfig, Enabled: false },
  });
  const changed = await live();
  const found = [
    'AWS::ApiGateway::Stage MethodSettings.0.ThrottlingRateLimit',
    'AWS::CloudFront::Distribution DistributionConfig.Enabled',
    'AWS::CloudWatch::Alarm DELETED',
    'AWS::EC2::Route DELETED',
    'AWS::EC2::SecurityGroup SecurityGroupIngress.1',
    'AWS::Kinesis::Stream RetentionPeriodHours',
    'AWS::RDS::DBCluster CopyTagsToSnapshot',
  ];
  expect(await drifted()).toEqual(found);

  // A deploy that fails goes back to what it found.
  expect((await cdkplane('deploy Services --app ./broken --revert-drift', 1)).stderr).toContain('CannotPull');
  expect(await live()).toEqual(changed);

  const { stdout } = await cdkplane('deploy Services --app ./working --revert-drift --json');
  // The new alarm may have another generated name. Nothing else is made again.
  const { outputs } = JSON.parse(stdout);
  ids.AlarmId = outputs.AlarmId;
  expect(outputs).toEqual(ids);
  expect(await live()).toEqual(declared);
  expect(await drifted()).toEqual([]);
  expect(local.cloud.denials).toEqual([]);
});
