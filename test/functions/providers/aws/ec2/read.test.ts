import { ruleKey } from '../../../../../functions/resource-types/claims/security-groups';
import { drive, succeeded } from '../../harness/drive';
import { operations, operationsOf, writes } from '../../harness/mocked';
import { readingsOf } from '../../harness/readings';
import { providerOf } from '../../harness/trial';

describe('a security group', () => {
  const group = readingsOf('AWS::EC2::SecurityGroup', 'sg-1');
  const rule = (id: string, fields: object) => ({
    SecurityGroupRuleId: id,
    GroupId: 'sg-1',
    IsEgress: false,
    ...fields,
  });
  const tcp = (port: number) => ({ IpProtocol: 'tcp', FromPort: port, ToPort: port });
  const all = { IpProtocol: '-1', FromPort: -1, ToPort: -1 };
  const declared = {
    GroupDescription: 'Web',
    SecurityGroupIngress: [
      { IpProtocol: 6, FromPort: '80', ToPort: '80', CidrIp: '10.0.0.18/24' },
      { IpProtocol: '-1', FromPort: 0, ToPort: 65_535, SourceSecurityGroupName: 'peers' },
    ],
    SecurityGroupEgress: [{ IpProtocol: '-1', CidrIp: '0.0.0.0/0', Description: 'All' }],
  };
  const live = (...more: object[]) => ({
    DescribeSecurityGroups: ({ GroupIds }) => ({
      SecurityGroups: [GroupIds ? { Description: 'Web' } : { GroupId: 'sg-2', GroupName: 'peers' }],
    }),
    DescribeSecurityGroupRules: {
      SecurityGroupRules: [
        rule('sgr-1', { ...all, ReferencedGroupInfo: { GroupId: 'sg-2' } }),
        rule('sgr-2', { ...tcp(80), CidrIpv4: '10.0.0.0/24' }),
        rule('sgr-3', { ...all, IsEgress: true, CidrIpv4: '0.0.0.0/0', Description: 'All' }),
        rule('sgr-4', { ...all, IsEgress: true, CidrIpv6: '::/0' }),
        ...more,
      ],
    },
  });
  const ssh = rule('sgr-5', { ...tcp(22), CidrIpv4: '0.0.0.0/0' });

  test("has not drifted for EC2's spelling of its rules, or for a default rule", async () => {
    expect(await group.differences(declared, live())).toEqual({});
  });

  test('loses a rule that was added by hand, and no other', async () => {
    expect(await group.differences(declared, live(ssh))).toEqual({
      'SecurityGroupIngress.2': { ...tcp(22), CidrIp: '0.0.0.0/0' },
    });
    expect(writes(await group.revert(declared, live(ssh)))).toEqual([
      { GroupId: 'sg-1', IpPermissions: [{ ...tcp(22), IpRanges: [{ CidrIp: '0.0.0.0/0' }] }] },
    ]);
  });

  test('leaves out a rule that is a resource of its own', async () => {
    const ownedByOthers = [ruleKey('sg-1', 'ingress', { ...tcp(22), CidrIp: '0.0.0.0/0' })];
    expect(await group.differences(declared, live(ssh), { ownedByOthers })).toEqual({});
    const { Key } = succeeded(await drive(async ({ tag }) => tag));
    expect(await group.differences(declared, live({ ...ssh, Tags: [{ Key, Value: 'another stack' }] }))).toEqual({});
  });

  test('is unchecked, and never drifted or gone, when a secret hides which rule is meant', async () => {
    const secret = '{{resolve:secretsmanager:network}}';
    const SecurityGroupIngress = [{ ...tcp(80), FromPort: secret, CidrIp: '10.0.0.0/24' }];
    expect(await group.status({ ...declared, SecurityGroupIngress }, live())).toBe('UNCHECKED');
    const ingress = readingsOf('AWS::EC2::SecurityGroupIngress', 'sg-1|tcp|80|80');
    expect(await ingress.status({ GroupId: 'sg-1', ...tcp(80), CidrIp: secret }, live())).toBe('UNCHECKED');
  });

  test('has a rule of its own that is found by its id once it has been edited', async () => {
    const egress = readingsOf('AWS::EC2::SecurityGroupEgress', 'sgr-5');
    const wanted = { GroupId: 'sg-1', ...tcp(22), CidrIp: '10.0.0.0/8' };
    expect(await egress.differences(wanted, live({ ...ssh, IsEgress: true }))).toEqual({ CidrIp: '0.0.0.0/0' });
    expect(await egress.status(wanted, live())).toBe('DELETED');
  });
});

describe('a route', () => {
  const route = readingsOf('AWS::EC2::Route', 'rtb-1|10.1.0.5/16');
  const to = (target: object) => ({ RouteTableId: 'rtb-1', DestinationCidrBlock: '10.1.0.5/16', ...target });
  const live = (fields: object) => ({
    DescribeRouteTables: {
      RouteTables: [{ Routes: [{ DestinationCidrBlock: '10.1.0.0/16', State: 'active', ...fields }] }],
    },
  });

  test.each([
    [{ VpcEndpointId: 'vpce-1' }, { GatewayId: 'vpce-1' }],
    [{ GatewayId: 'nat-1' }, { NatGatewayId: 'nat-1' }],
    [{ InstanceId: 'i-1' }, { InstanceId: 'i-1', NetworkInterfaceId: 'eni-1' }],
  ])('to %j has not drifted when EC2 reports %j', async (declared, found) => {
    expect(await route.differences(to(declared), live(found))).toEqual({});
  });

  test('that is a blackhole has lost its target, and is replaced in place', async () => {
    const [declared, replies] = [to({ NatGatewayId: 'nat-1' }), live({ NatGatewayId: 'nat-1', State: 'blackhole' })];
    expect(await route.differences(declared, replies)).toEqual({ NatGatewayId: null });
    expect(operations(await route.revert(declared, replies))).toEqual(['ReplaceRoute']);
  });

  test('is not rolled back to a blackhole', async () => {
    const { update } = operationsOf(await providerOf('AWS::EC2::Route'), 'rtb-1|10.1.0.5/16');
    const outcome = await update(to({ NatGatewayId: 'nat-1' }), to({}), {
      isRollback: true,
      wires: [async () => ({})],
    });
    expect(outcome).toMatchObject({ status: 'done', calls: [] });
  });
});

test.each(['deleting', 'deleted', 'failed'])('a NAT gateway that is %s is gone', async (State) => {
  const replies = { DescribeNatGateways: { NatGateways: [{ State }] } };
  expect(await readingsOf('AWS::EC2::NatGateway', 'nat-1').status({ SubnetId: 'subnet-1' }, replies)).toBe('DELETED');
});

test("an ACL entry's ports are not compared for a protocol that has none", async () => {
  const entry = { RuleNumber: 100, Egress: false, CidrBlock: '0.0.0.0/0' };
  const declared = {
    ...entry,
    NetworkAclId: 'acl-1',
    Protocol: '-1',
    RuleAction: 'Allow',
    PortRange: { From: 0, To: 65_535 },
  };
  const DescribeNetworkAcls = { NetworkAcls: [{ Entries: [{ ...entry, Protocol: '-1', RuleAction: 'allow' }] }] };
  const readings = readingsOf('AWS::EC2::NetworkAclEntry', 'acl-1|100|false');
  expect(await readings.differences(declared, { DescribeNetworkAcls })).toEqual({});
});
