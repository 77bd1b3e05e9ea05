import {
  DescribeAddressesCommand,
  DescribeInternetGatewaysCommand,
  DescribeNatGatewaysCommand,
  DescribeNetworkAclsCommand,
  DescribeRouteTablesCommand,
  DescribeSecurityGroupRulesCommand,
  DescribeSecurityGroupsCommand,
  DescribeSubnetsCommand,
  DescribeVpcAttributeCommand,
  DescribeVpcsCommand,
  EC2Client,
} from '@aws-sdk/client-ec2';
import type { Case, Scenario, World } from '../../harness/case';
import { missingOn500For } from '../../harness/moto-gaps';

const idOf = async (world: World, type: string, properties = {}) =>
  (await world.make(`AWS::EC2::${type}`, properties)).physicalId;
const makeVpc = (world: World) => idOf(world, 'VPC', { CidrBlock: '10.0.0.0/16' });
const makeSubnet = (world: World, VpcId: string) => idOf(world, 'Subnet', { VpcId, CidrBlock: '10.0.0.0/24' });
const ask = (world: World, command) => world.client(EC2Client).send(command);
const by = (Name: string, value: string) => ({ Filters: [{ Name, Values: [value] }] });

const withTags = (live) =>
  live && { ...live, tags: Object.fromEntries((live.Tags ?? []).map(({ Key, Value }) => [Key, Value])) };

/** The life of a resource of which only the tags can change. */
function retagged(base, look: (id: string) => Promise<unknown>, live = {}): Scenario {
  return {
    observe: async ({ physicalId }) => withTags(await look(physicalId)),
    created: { properties: { ...base, Tags: [{ Key: 'team', Value: 'a' }] }, live: { ...live, tags: { team: 'a' } } },
    updated: {
      properties: { ...base, Tags: [{ Key: 'env', Value: 'b' }] },
      live: { tags: { team: undefined, env: 'b' } },
    },
    reduced: { properties: base, live: { tags: { env: undefined } } },
  };
}

async function rulesOf(world: World, groupId: string, egress: boolean) {
  const { SecurityGroupRules } = await ask(world, new DescribeSecurityGroupRulesCommand(by('group-id', groupId)));
  return SecurityGroupRules.filter(({ IsEgress }) => IsEgress === egress)
    .map((rule) => [rule.IpProtocol, rule.CidrIpv4, rule.Description].filter(Boolean).join(' '))
    .sort();
}

const https = { IpProtocol: 'tcp', FromPort: 443, ToPort: 443, CidrIp: '10.1.0.0/16' };
const dnsRule = { IpProtocol: 'udp', FromPort: 53, ToPort: 53, CidrIp: '10.2.0.0/16' };
const sources = [
  { IpProtocol: '-1', CidrIpv6: '2001:db8::/32', Description: 'Six' },
  { IpProtocol: '-1', SourcePrefixListId: 'pl-1' },
  { IpProtocol: '-1', SourceSecurityGroupId: 'sg-1', SourceSecurityGroupOwnerId: '111111111111' },
  { IpProtocol: '-1', SourceSecurityGroupName: 'web' },
];
const destinations = [
  { IpProtocol: '-1', CidrIpv6: '2001:db8::/32', Description: 'Six' },
  { IpProtocol: '-1', DestinationPrefixListId: 'pl-1' },
  { IpProtocol: '-1', DestinationSecurityGroupId: 'sg-1' },
];

const securityGroup: Case = {
  type: 'AWS::EC2::SecurityGroup',
  physicalId: /^sg-/,
  async arrange(world) {
    const base = { GroupName: world.name, GroupDescription: 'Web', VpcId: await makeVpc(world) };
    const allowAll = { IpProtocol: '-1', CidrIp: '0.0.0.0/0', Description: 'Anywhere' };
    return {
      async observe({ physicalId }) {
        const { SecurityGroups } = await ask(world, new DescribeSecurityGroupsCommand({ GroupIds: [physicalId] }));
        const [ingress, egress] = [await rulesOf(world, physicalId, false), await rulesOf(world, physicalId, true)];
        return { ...withTags(SecurityGroups[0]), ingress, egress };
      },
      created: {
        properties: { ...base, SecurityGroupIngress: [https], SecurityGroupEgress: [allowAll] },
        live: { Description: 'Web', ingress: ['tcp 10.1.0.0/16'], egress: ['-1 0.0.0.0/0 Anywhere'] },
      },
      updated: {
        properties: {
          ...base,
          SecurityGroupIngress: [{ ...https, Description: 'Office' }, dnsRule],
          SecurityGroupEgress: [dnsRule],
          Tags: [{ Key: 'env', Value: 'b' }],
        },
        live: {
          ingress: ['tcp 10.1.0.0/16 Office', 'udp 10.2.0.0/16'],
          egress: ['udp 10.2.0.0/16'],
          tags: { env: 'b' },
        },
      },
      reduced: { properties: base, live: { ingress: [], egress: [], tags: { env: undefined } } },
      variants: [{ ...base, SecurityGroupIngress: sources, SecurityGroupEgress: destinations }],
    };
  },
};

const standaloneRule = (type: string, physicalId: RegExp, peers: object[]): Case => ({
  type: `AWS::EC2::${type}`,
  physicalId,
  notReduced: "moto keeps a rule's description when a call omits it, and EC2 removes it",
  async arrange(world) {
    const group = { GroupName: world.name, GroupDescription: 'Web', VpcId: await makeVpc(world) };
    const GroupId = await idOf(world, 'SecurityGroup', group);
    return {
      async observe() {
        const rules = await rulesOf(world, GroupId, type.endsWith('Egress'));
        return rules.length > 0 ? { rules } : undefined;
      },
      created: { properties: { GroupId, ...https }, live: { rules: ['tcp 10.1.0.0/16'] } },
      updated: {
        properties: { GroupId, ...https, Description: 'Office' },
        live: { rules: ['tcp 10.1.0.0/16 Office'] },
      },
      variants: peers.map((peer) => ({ GroupId, ...peer })),
    };
  },
});

const vpc: Case = {
  type: 'AWS::EC2::VPC',
  physicalId: /^vpc-/,
  arrange(world) {
    const base = { CidrBlock: '10.0.0.0/16' };
    const attribute = (VpcId, Attribute) => ask(world, new DescribeVpcAttributeCommand({ VpcId, Attribute }));
    return {
      observe: async ({ physicalId }) => ({
        ...withTags((await ask(world, new DescribeVpcsCommand({ VpcIds: [physicalId] }))).Vpcs[0]),
        hostnames: (await attribute(physicalId, 'enableDnsHostnames')).EnableDnsHostnames.Value,
        support: (await attribute(physicalId, 'enableDnsSupport')).EnableDnsSupport.Value,
      }),
      created: {
        properties: { ...base, EnableDnsHostnames: true, InstanceTenancy: 'dedicated' },
        live: { ...base, hostnames: true, support: true, InstanceTenancy: 'dedicated' },
      },
      updated: {
        properties: { ...base, EnableDnsSupport: false, Tags: [{ Key: 'env', Value: 'b' }] },
        live: { hostnames: false, support: false, InstanceTenancy: 'default', tags: { env: 'b' } },
      },
      drifted: { ...base, Tags: [{ Key: 'env', Value: 'a' }] },
      reduced: { properties: base, live: { support: true, tags: { env: undefined } } },
      variants: [{ Ipv4IpamPoolId: 'ipam-pool-1', Ipv4NetmaskLength: 20 }],
    };
  },
};

const subnet: Case = {
  type: 'AWS::EC2::Subnet',
  physicalId: /^subnet-/,
  async arrange(world) {
    // On AWS the zones differ by account, and a subnet's IPv6 block must be part of its VPC's.
    const zone = !world.isReal && { AvailabilityZone: 'us-east-1b' };
    const Ipv6CidrBlock = '2001:db8::/64';
    const ipv6 = !world.isReal && { Ipv6CidrBlock, AssignIpv6AddressOnCreation: true };
    const base = { VpcId: await makeVpc(world), CidrBlock: '10.0.1.0/24', ...zone };
    return {
      observe: async ({ physicalId }) =>
        withTags((await ask(world, new DescribeSubnetsCommand({ SubnetIds: [physicalId] }))).Subnets[0]),
      created: { properties: { ...base, MapPublicIpOnLaunch: true }, live: { ...base, MapPublicIpOnLaunch: true } },
      updated: {
        properties: { ...base, ...ipv6, Tags: [{ Key: 'env', Value: 'b' }] },
        live: {
          MapPublicIpOnLaunch: false,
          ...(ipv6 && { AssignIpv6AddressOnCreation: true, Ipv6CidrBlockAssociationSet: [{ Ipv6CidrBlock }] }),
          tags: { env: 'b' },
        },
      },
      reduced: { properties: base, live: { AssignIpv6AddressOnCreation: false, Ipv6CidrBlockAssociationSet: [] } },
      variants: [
        {
          VpcId: base.VpcId,
          AvailabilityZoneId: 'use1-az1',
          EnableDns64: true,
          Ipv4IpamPoolId: 'ipam-pool-1',
          Ipv4NetmaskLength: 24,
          PrivateDnsNameOptionsOnLaunch: {
            EnableResourceNameDnsAAAARecord: true,
            EnableResourceNameDnsARecord: true,
            HostnameType: 'resource-name',
          },
        },
      ],
    };
  },
};

const tableOf = async (world: World, id: string) =>
  (await ask(world, new DescribeRouteTablesCommand({ RouteTableIds: [id] }))).RouteTables[0];
const aclOf = async (world: World, id: string) =>
  (await ask(world, new DescribeNetworkAclsCommand({ NetworkAclIds: [id] }))).NetworkAcls[0];
const gatewayOf = async (world: World, id: string) =>
  (await ask(world, new DescribeInternetGatewaysCommand({ InternetGatewayIds: [id] }))).InternetGateways[0];

const inVpc = (type: string, physicalId: RegExp, look): Case => ({
  type: `AWS::EC2::${type}`,
  physicalId,
  async arrange(world) {
    const base = { VpcId: await makeVpc(world) };
    return retagged(base, (id) => look(world, id), base);
  },
});

/** An association of a subnet with one route table or ACL, and then with another. */
const association = (kind: string, physicalId: RegExp, look): Case => ({
  type: `AWS::EC2::Subnet${kind}Association`,
  physicalId,
  async arrange(world) {
    const VpcId = await makeVpc(world);
    const SubnetId = await makeSubnet(world, VpcId);
    const [first, second] = [await idOf(world, kind, { VpcId }), await idOf(world, kind, { VpcId })];
    const stage = (id) => ({ properties: { SubnetId, [`${kind}Id`]: id }, live: { SubnetId, holder: id } });
    return {
      async observe({ physicalId: id }) {
        for (const holder of [first, second]) {
          const found = (await look(world, holder)).Associations.find((live) => live[`${kind}AssociationId`] === id);
          if (found) return { ...found, holder };
        }
        return undefined;
      },
      created: stage(first),
      updated: stage(second),
    };
  },
});

const route: Case = {
  type: 'AWS::EC2::Route',
  notOnAws: 'its gateways are attached to no VPC, which only moto accepts',
  notReduced: 'a route has exactly one target, which cannot be removed',
  physicalId: /^rtb-\w+\|0\.0\.0\.0\/0$/,
  async arrange(world) {
    const RouteTableId = await idOf(world, 'RouteTable', { VpcId: await makeVpc(world) });
    const stage = (GatewayId) => ({
      properties: { RouteTableId, DestinationCidrBlock: '0.0.0.0/0', GatewayId },
      live: { GatewayId },
    });
    const targets = [
      'CarrierGatewayId',
      'CoreNetworkArn',
      'EgressOnlyInternetGatewayId',
      'InstanceId',
      'LocalGatewayId',
      'NatGatewayId',
      'NetworkInterfaceId',
      'TransitGatewayId',
      'VpcEndpointId',
      'VpcPeeringConnectionId',
    ];
    return {
      observe: async () =>
        (await tableOf(world, RouteTableId)).Routes.find((live) => live.DestinationCidrBlock === '0.0.0.0/0'),
      created: stage(await idOf(world, 'InternetGateway')),
      updated: stage(await idOf(world, 'InternetGateway')),
      variants: [
        { RouteTableId, DestinationPrefixListId: 'pl-1', GatewayId: 'igw-1' },
        ...targets.map((target) => ({ RouteTableId, DestinationIpv6CidrBlock: '::/0', [target]: 'id' })),
      ],
    };
  },
};

const internetGateway: Case = {
  type: 'AWS::EC2::InternetGateway',
  physicalId: /^igw-/,
  arrange: (world) => retagged({}, (id) => gatewayOf(world, id)),
};

const gatewayAttachment: Case = {
  type: 'AWS::EC2::VPCGatewayAttachment',
  physicalId: /^igw-\w+\|vpc-\w+$/,
  async arrange(world) {
    const [first, second] = [await idOf(world, 'InternetGateway'), await idOf(world, 'InternetGateway')];
    const [VpcId, otherVpc] = [await makeVpc(world), await makeVpc(world)];
    const vpcOf = async (id) => (await gatewayOf(world, id)).Attachments[0]?.VpcId;
    return {
      async observe() {
        const live = { first: await vpcOf(first), second: await vpcOf(second) };
        return live.first || live.second ? live : undefined;
      },
      created: { properties: { InternetGatewayId: first, VpcId }, live: { first: VpcId } },
      updated: { properties: { InternetGatewayId: second, VpcId }, live: { first: undefined, second: VpcId } },
      reduced: { properties: { InternetGatewayId: second, VpcId: otherVpc }, live: { second: otherVpc } },
      offlineReplies: { DescribeInternetGateways: {} },
    };
  },
};

const eip: Case = {
  type: 'AWS::EC2::EIP',
  silentOnUpdate: { Domain: 'It means the same whether or not it is set.' },
  physicalId: /^[\d.]+\|eipalloc-\w+$/,
  arrange: (world) => ({
    ...retagged({ Domain: 'vpc' }, async (id) => {
      const AllocationIds = id.split('|').slice(1);
      return (await ask(world, new DescribeAddressesCommand({ AllocationIds }))).Addresses[0];
    }),
    variants: [{ InstanceId: 'i-1', NetworkBorderGroup: 'us-east-1' }],
  }),
};

const natGateway: Case = {
  type: 'AWS::EC2::NatGateway',
  notOnAws: 'a NAT gateway is billed by the hour',
  physicalId: /^nat-/,
  async arrange(world) {
    const SubnetId = await makeSubnet(world, await makeVpc(world));
    const AllocationId = (await idOf(world, 'EIP')).split('|')[1];
    async function look(id) {
      const { NatGateways } = await ask(world, new DescribeNatGatewaysCommand({ NatGatewayIds: [id] }));
      return NatGateways.find(({ State }) => State !== 'deleted');
    }
    return {
      ...retagged({ SubnetId, AllocationId }, look, { SubnetId, NatGatewayAddresses: [{ AllocationId }] }),
      variants: [{ SubnetId, ConnectivityType: 'private', PrivateIpAddress: '10.0.0.9' }],
    };
  },
};

const networkAclEntry: Case = {
  type: 'AWS::EC2::NetworkAclEntry',
  physicalId: /^acl-\w+\|100\|false$/,
  async arrange(world) {
    const NetworkAclId = await idOf(world, 'NetworkAcl', { VpcId: await makeVpc(world) });
    const base = { NetworkAclId, RuleNumber: '100', RuleAction: 'allow', Protocol: -1, CidrBlock: '0.0.0.0/0' };
    const changes = { RuleAction: 'deny', Protocol: '6', PortRange: { From: 22, To: 23 }, CidrBlock: '10.0.0.0/8' };
    const observe = async () => (await aclOf(world, NetworkAclId)).Entries.find(({ RuleNumber }) => RuleNumber === 100);
    return {
      observe,
      replies: missingOn500For('DeleteNetworkAclEntry'),
      created: { properties: base, live: { RuleAction: 'allow', Protocol: '-1', Egress: false } },
      updated: { properties: { ...base, ...changes }, live: changes },
      reduced: { properties: base, live: { RuleAction: 'allow', PortRange: undefined } },
      variants: [{ ...base, Egress: true, Icmp: { Code: -1, Type: 8 }, Ipv6CidrBlock: '::/0' }],
    };
  },
};

export const cases = [
  securityGroup,
  standaloneRule('SecurityGroupIngress', /^sg-\w+\|tcp\|443\|443$/, sources),
  standaloneRule('SecurityGroupEgress', /^sgr-/, destinations),
  vpc,
  subnet,
  inVpc('RouteTable', /^rtb-/, tableOf),
  association('RouteTable', /^rtbassoc-/, tableOf),
  route,
  internetGateway,
  gatewayAttachment,
  eip,
  natGateway,
  inVpc('NetworkAcl', /^acl-/, aclOf),
  networkAclEntry,
  association('NetworkAcl', /^aclassoc-/, aclOf),
];
