import {
  CreateVpcCommand,
  DeleteVpcCommand,
  DescribeNetworkAclsCommand,
  DescribeSecurityGroupsCommand,
  DescribeVpcAttributeCommand,
  DescribeVpcsCommand,
  EC2Client,
  ModifyVpcAttributeCommand,
  ModifyVpcTenancyCommand,
  type Tenancy,
  type Vpc,
} from '@aws-sdk/client-ec2';
import { type Identity, type LiveProperties, type ProviderContext, ProvisioningError } from '../../contract';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { returned } from '../../kit/identity';
import { asDeclared } from '../../kit/spelling';
import { choice, flag, integer, tagList, text } from '../../kit/values';
import { createTagged, despiteLag, ec2Tags, filter, isSameCidr, LAG_SECONDS } from './common';

const dns = { EnableDnsHostnames: flag.optional(), EnableDnsSupport: flag.optional() };
type Dns = PropertiesOf<typeof dns>;

/** Each property, with its default and the name that it is read by. */
const DNS_ATTRIBUTES = [
  ['EnableDnsSupport', true, 'enableDnsSupport'],
  ['EnableDnsHostnames', false, 'enableDnsHostnames'],
] as const;

function identify({ VpcId, CidrBlock }: Vpc): Identity {
  return { physicalId: returned(VpcId, 'VpcId'), attributes: { VpcId, CidrBlock } };
}

async function describeOnceVisible(context: ProviderContext, id: string): Promise<Vpc> {
  const { Vpcs } = await despiteLag(context, context.client(EC2Client).send(new DescribeVpcsCommand({ VpcIds: [id] })));
  return returned(Vpcs?.[0], 'VPC');
}

/** EC2 takes one attribute a call. */
async function syncDns(context: ProviderContext, VpcId: string, before: Dns, after: Dns): Promise<void> {
  for (const [name, initial] of DNS_ATTRIBUTES) {
    const Value = after[name] ?? initial;
    if (Value === (before[name] ?? initial)) continue;
    const command = new ModifyVpcAttributeCommand({ VpcId, [name]: { Value } });
    await context.call(name, () => despiteLag(context, context.client(EC2Client).send(command)));
  }
}

async function changeTenancy(context: ProviderContext, VpcId: string, InstanceTenancy: Tenancy): Promise<void> {
  if (InstanceTenancy === 'default') {
    await context.client(EC2Client).send(new ModifyVpcTenancyCommand({ VpcId, InstanceTenancy }));
  } else if ((await describeOnceVisible(context, VpcId)).InstanceTenancy !== InstanceTenancy) {
    throw new ProvisioningError(
      `A VPC's InstanceTenancy can change only to default. For ${InstanceTenancy}, give the VPC a new logical id.`,
    );
  }
}

export const vpc = defineProvider({
  type: 'AWS::EC2::VPC',
  client: EC2Client,
  properties: {
    ...dns,
    CidrBlock: text.optional(),
    InstanceTenancy: choice<Tenancy>().optional(),
    Ipv4IpamPoolId: text.optional(),
    Ipv4NetmaskLength: integer.optional(),
    Tags: tagList.optional(),
  },
  describe: async ({ physicalId }, { send }) =>
    (await send(new DescribeVpcsCommand({ VpcIds: [physicalId] }))).Vpcs?.[0],
  tags: ec2Tags,
  writeOnly: ['Ipv4IpamPoolId', 'Ipv4NetmaskLength'],

  async toProperties({ CidrBlock, InstanceTenancy, Tags, VpcId }, { properties: declared }, { send }) {
    const live: LiveProperties = {
      CidrBlock: asDeclared(declared.CidrBlock, CidrBlock, isSameCidr),
      InstanceTenancy,
      Tags,
    };
    for (const [name, , Attribute] of DNS_ATTRIBUTES) {
      live[name] = (await send(new DescribeVpcAttributeCommand({ VpcId, Attribute })))[name]?.Value;
    }
    return live;
  },

  async create({ EnableDnsHostnames, EnableDnsSupport, Tags, ...request }, context) {
    let reply: Vpc | undefined;
    const identity = await createTagged(context, 'vpc', Tags, {
      identify,
      list: async (tagged) => (await context.send(new DescribeVpcsCommand(tagged))).Vpcs,
      async create(TagSpecifications) {
        reply = returned((await context.send(new CreateVpcCommand({ ...request, TagSpecifications }))).Vpc, 'VPC');
        return reply;
      },
    });
    await context.until(
      'available',
      async () =>
        reply?.State === 'available' || (await describeOnceVisible(context, identity.physicalId)).State === 'available',
    );
    await syncDns(context, identity.physicalId, {}, { EnableDnsHostnames, EnableDnsSupport });
    return identity;
  },

  async update({ physicalId, properties: before }, after, context) {
    const tenancy = after.InstanceTenancy ?? 'default';
    if (tenancy !== (before.InstanceTenancy ?? 'default')) {
      await context.call('tenancy', () => changeTenancy(context, physicalId, tenancy));
    }
    await syncDns(context, physicalId, before, after);
  },

  deleteIfExists: ({ physicalId: VpcId }, { send }) => send(new DeleteVpcCommand({ VpcId })),

  async readAttributes({ physicalId }, context) {
    const inVpc = filter('vpc-id', physicalId);
    const live = await describeOnceVisible(context, physicalId);
    const [{ SecurityGroups }, { NetworkAcls }] = await Promise.all([
      context.send(new DescribeSecurityGroupsCommand({ Filters: [inVpc, filter('group-name', 'default')] })),
      context.send(new DescribeNetworkAclsCommand({ Filters: [inVpc, filter('default', 'true')] })),
    ]);
    const [group, acl] = [SecurityGroups?.[0], NetworkAcls?.[0]];
    if (!group || !acl) {
      return context.retryLater(
        new ProvisioningError(`EC2 lists no default group or ACL of ${physicalId}`),
        LAG_SECONDS,
      );
    }
    const ipv6 = (live.Ipv6CidrBlockAssociationSet ?? [])
      .filter(({ Ipv6CidrBlockState }) => Ipv6CidrBlockState?.State === 'associated')
      .flatMap(({ Ipv6CidrBlock }) => Ipv6CidrBlock ?? []);
    return {
      ...identify(live).attributes,
      CidrBlockAssociations: live.CidrBlockAssociationSet?.flatMap(({ AssociationId }) => AssociationId ?? []),
      DefaultNetworkAcl: acl.NetworkAclId,
      DefaultSecurityGroup: group.GroupId,
      // Another resource adds these later, so "none yet" must not be recorded as the answer.
      Ipv6CidrBlocks: ipv6.length > 0 ? ipv6 : undefined,
    };
  },
});
