import { cloudControlCandidates } from '../../../../functions/providers/take-over/cloud-control-ids';
import { sdkIdOf } from '../../../../functions/providers/take-over/physical-ids';
import { factsOf } from '../../../../functions/resource-types/facts';
import { canned, drive, succeeded } from '../harness/drive';

// The forms that a provider's own case does not show.

const EVENTS = 'arn:aws:events:us-east-1:123456789012';
const OTHER_ACCOUNT = 'arn:aws:events:us-east-1:210987654321';
const replies = {
  DescribeSecurityGroups: ({ GroupNames }) => ({ SecurityGroups: [{ GroupId: `sg-of-${GroupNames}` }] }),
  ListHostedZonesByName: { HostedZones: [{ Id: '/hostedzone/Z1', Name: 'example.com.' }] },
};

test.each([
  ['Events::Rule', 'nightly', {}, `${EVENTS}:rule/nightly`],
  ['Events::Rule', 'nightly', { EventBusName: `${EVENTS}:event-bus/default` }, `${EVENTS}:rule/nightly`],
  ['Events::Rule', 'orders|paid', { EventBusName: 'orders' }, `${EVENTS}:rule/orders/paid`],
  ['Events::Rule', 'hub|paid', { EventBusName: `${OTHER_ACCOUNT}:event-bus/hub` }, `${OTHER_ACCOUNT}:rule/hub/paid`],
  ['EC2::SecurityGroup', 'Shop-Group-1A2B', {}, 'sg-of-Shop-Group-1A2B'],
  ['EC2::Route', 'rtb-1|::/0', { RouteTableId: 'rtb-1', DestinationIpv6CidrBlock: '::/0' }, 'rtb-1|::/0'],
  [
    'EC2::NetworkAclEntry',
    'Shop-Entry-1',
    { NetworkAclId: 'acl-1', RuleNumber: '100', Egress: 'True' },
    'acl-1|100|true',
  ],
  ['EC2::VPCGatewayAttachment', 'VGW|vpc-1', { VpcId: 'vpc-1', VpnGatewayId: 'vgw-1' }, undefined],
  ['Lambda::Permission', 'handler|Shop-Invoke-1A2B', { FunctionName: 'handler' }, 'Shop-Invoke-1A2B'],
  [
    'Route53::RecordSet',
    'a.example.com',
    { HostedZoneName: 'example.com.', Name: 'a.example.com.', Type: 'A' },
    'Z1|a.example.com.|A',
  ],
])('a %s that CloudFormation has as %s', async (type, physicalId, properties, expected) => {
  const convert = (context) => sdkIdOf({ physicalId, attributes: {}, properties }, context);
  expect(succeeded(await drive(convert, { resourceType: `AWS::${type}`, wires: [canned(replies)] }))).toBe(expected);
});

const POLICY = 'arn:aws:autoscaling:us-east-1:123456789012:scalingPolicy:1:resource/ecs/service/a/b:policyName/p';
const TARGET = 'service/a/b|ecs:service:DesiredCount|ecs';

test.each([
  ['Cognito::UserPool', 'pool', {}, 'pool'],
  ['Cognito::UserPoolClient', 'client', { UserPoolId: 'pool' }, 'pool|client'],
  ['Logs::MetricFilter', 'errors', { LogGroupName: 'logs' }, 'logs|errors'],
  ['Logs::SubscriptionFilter', 'all', { LogGroupName: 'logs' }, 'all|logs'],
  ['ApiGateway::UsagePlanKey', 'key:plan', { KeyId: 'key', UsagePlanId: 'plan' }, 'key:plan'],
  ['ApplicationAutoScaling::ScalableTarget', TARGET, {}, TARGET],
  ['ApplicationAutoScaling::ScalingPolicy', POLICY, { ScalingTargetId: TARGET }, `${POLICY}|ecs:service:DesiredCount`],
  ['EC2::VPCGatewayAttachment', 'Shop-VPCGW-1A2B', { VpcId: 'vpc-1', VpnGatewayId: 'vgw-1' }, 'VGW|vpc-1'],
  ['WAFv2::WebACL', 'acl|1|REGIONAL', { Scope: 'REGIONAL' }, 'acl|1|REGIONAL'],
])(
  "Cloud Control's identifier of a %s is first taken to be the right one",
  async (type, physicalId, properties, expected) => {
    const candidates = cloudControlCandidates(await factsOf(`AWS::${type}`), {
      physicalId,
      attributes: {},
      properties,
    });
    expect(candidates[0]).toBe(expected);
  },
);

test('a part that neither the id nor a property gives is taken from the end of an ARN, but only after the ARN', async () => {
  const facts = { ...(await factsOf('AWS::Cognito::UserPoolClient')), refIdentifier: undefined };
  const deployed = { physicalId: 'arn:aws:x:::clients/client', attributes: {}, properties: { UserPoolId: 'pool' } };
  expect(cloudControlCandidates(facts, deployed)).toEqual(['pool|arn:aws:x:::clients/client', 'pool|client']);
});
