import {
  AssociateSubnetCidrBlockCommand,
  CreateSubnetCommand,
  DeleteSubnetCommand,
  DescribeSubnetsCommand,
  DisassociateSubnetCidrBlockCommand,
  EC2Client,
  type HostnameType,
  ModifySubnetAttributeCommand,
  type Subnet,
  type SubnetIpv6CidrBlockAssociation,
} from '@aws-sdk/client-ec2';
import { partition } from 'es-toolkit/array';
import { omit } from 'es-toolkit/object';
import * as z from 'zod';
import { type Identity, type ProviderContext, ProvisioningError } from '../../contract';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { returned } from '../../kit/identity';
import { asDeclared } from '../../kit/spelling';
import { Stabilizer } from '../../kit/stabilizer';
import { choice, flag, integer, tagList, text } from '../../kit/values';
import { createTagged, despiteLag, ec2Tags, filter, isSameCidr } from './common';
import { despiteLambdaInterfaces } from './lambda-interfaces';
import { aclAssociationOf } from './subnet-network-acl-association';

const settings = {
  AssignIpv6AddressOnCreation: flag.optional(),
  EnableDns64: flag.optional(),
  MapPublicIpOnLaunch: flag.optional(),
  PrivateDnsNameOptionsOnLaunch: z
    .object({
      EnableResourceNameDnsAAAARecord: flag,
      EnableResourceNameDnsARecord: flag,
      HostnameType: choice<HostnameType>(),
    })
    .partial()
    .optional(),
};

type Settings = PropertiesOf<typeof settings>;

/** Gives the settings under the names that ModifySubnetAttribute uses, with the defaults filled in. */
function attributesOf(declared: Settings): Record<string, boolean | string> {
  const names = declared.PrivateDnsNameOptionsOnLaunch;
  return {
    AssignIpv6AddressOnCreation: declared.AssignIpv6AddressOnCreation ?? false,
    EnableDns64: declared.EnableDns64 ?? false,
    MapPublicIpOnLaunch: declared.MapPublicIpOnLaunch ?? false,
    EnableResourceNameDnsAAAARecordOnLaunch: names?.EnableResourceNameDnsAAAARecord ?? false,
    EnableResourceNameDnsARecordOnLaunch: names?.EnableResourceNameDnsARecord ?? false,
    PrivateDnsHostnameTypeOnLaunch: names?.HostnameType ?? 'ip-name',
  };
}

function changedAttributes(before: Settings, after: Settings): [string, boolean | string][] {
  const earlier = attributesOf(before);
  return Object.entries(attributesOf(after)).filter(([name, value]) => value !== earlier[name]);
}

/** EC2 takes one attribute a call. */
async function modify(
  context: ProviderContext,
  SubnetId: string,
  attributes: [string, boolean | string][],
): Promise<void> {
  for (const [name, Value] of attributes) {
    const command = new ModifySubnetAttributeCommand({
      SubnetId,
      [name]: typeof Value === 'string' ? Value : { Value },
    });
    await context.call(name, () => despiteLag(context, context.client(EC2Client).send(command)));
  }
}

const stateOf = (block: SubnetIpv6CidrBlockAssociation): string => block.Ipv6CidrBlockState?.State ?? 'associated';

const ipv6BlocksOf = (live: Subnet): SubnetIpv6CidrBlockAssociation[] =>
  (live.Ipv6CidrBlockAssociationSet ?? []).filter((block) => !/^(disassociated|failing|failed)$/.test(stateOf(block)));

const isReady = (live: Subnet): boolean =>
  live.State === 'available' && ipv6BlocksOf(live).every((block) => !stateOf(block).endsWith('associating'));

function identify(live: Subnet): Identity {
  const { SubnetId, AvailabilityZone, AvailabilityZoneId, CidrBlock, VpcId } = live;
  const Ipv6CidrBlocks = ipv6BlocksOf(live).flatMap(({ Ipv6CidrBlock }) => Ipv6CidrBlock ?? []);
  return {
    physicalId: returned(SubnetId, 'SubnetId'),
    attributes: {
      SubnetId,
      AvailabilityZone,
      AvailabilityZoneId,
      CidrBlock,
      VpcId,
      // Another resource may add one later, so "none yet" must not be recorded as the answer.
      Ipv6CidrBlocks: Ipv6CidrBlocks.length > 0 ? Ipv6CidrBlocks : undefined,
    },
  };
}

async function describeOnceVisible(context: ProviderContext, id: string): Promise<Subnet> {
  const command = new DescribeSubnetsCommand({ SubnetIds: [id] });
  const live = returned((await despiteLag(context, context.client(EC2Client).send(command))).Subnets?.[0], 'subnet');
  if (live.State?.startsWith('failed')) throw new ProvisioningError(`Subnet ${id} is in the state ${live.State}`);
  return live;
}

/** A subnet has one IPv6 block at most, so the old one goes first. Gives the blocks that it then has. */
async function swapIpv6Block(
  context: ProviderContext,
  SubnetId: string,
  Ipv6CidrBlock: string | undefined,
): Promise<string[]> {
  const ec2 = context.client(EC2Client);
  const live = new Stabilizer(context, async () => {
    const subnet = await describeOnceVisible(context, SubnetId);
    return isReady(subnet) ? ipv6BlocksOf(subnet) : undefined;
  });
  await live.step('disassociate', ([block]) => {
    if (!block || block.Ipv6CidrBlock === Ipv6CidrBlock) return undefined;
    return ec2.send(new DisassociateSubnetCidrBlockCommand({ AssociationId: block.AssociationId }));
  });
  await live.step('associate', ([block]) => {
    if (block || !Ipv6CidrBlock) return undefined;
    return ec2.send(new AssociateSubnetCidrBlockCommand({ SubnetId, Ipv6CidrBlock }));
  });
  return context.until('associated', async () => (await live.stable())?.flatMap((block) => block.Ipv6CidrBlock ?? []));
}

export const subnet = defineProvider({
  type: 'AWS::EC2::Subnet',
  client: EC2Client,
  properties: {
    ...settings,
    AvailabilityZone: text.optional(),
    AvailabilityZoneId: text.optional(),
    CidrBlock: text.optional(),
    Ipv4IpamPoolId: text.optional(),
    Ipv4NetmaskLength: integer.optional(),
    Ipv6CidrBlock: text.optional(),
    Tags: tagList.optional(),
    VpcId: text,
  },
  describe: async ({ physicalId }, { send }) =>
    (await send(new DescribeSubnetsCommand({ SubnetIds: [physicalId] }))).Subnets?.[0],
  tags: ec2Tags,
  writeOnly: ['Ipv4IpamPoolId', 'Ipv4NetmaskLength'],
  toProperties: (live, { properties: declared }) => ({
    ...live,
    CidrBlock: asDeclared(declared.CidrBlock, live.CidrBlock, isSameCidr),
    Ipv6CidrBlock: asDeclared(declared.Ipv6CidrBlock, ipv6BlocksOf(live)[0]?.Ipv6CidrBlock, isSameCidr),
  }),

  async create(properties, context) {
    const { Tags, ...request } = omit(properties, Object.keys(settings) as (keyof Settings)[]);
    let reply: Subnet | undefined;
    const identity = await createTagged(context, 'subnet', Tags, {
      identify,
      list: async (tagged) => (await context.send(new DescribeSubnetsCommand(tagged))).Subnets,
      async create(TagSpecifications) {
        const call = context.send(new CreateSubnetCommand({ ...request, TagSpecifications }));
        reply = returned((await despiteLag(context, call)).Subnet, 'subnet');
        return reply;
      },
    });
    const id = identity.physicalId;
    await context.until(
      'available',
      async () => (reply && isReady(reply)) || isReady(await describeOnceVisible(context, id)),
    );
    await modify(context, id, changedAttributes({}, properties));
    return identity;
  },

  async update({ physicalId, properties: before }, after, context) {
    // Some attributes need an IPv6 block. So attributes are turned off before the block changes, and turned on after.
    const [turnedOff, others] = partition(changedAttributes(before, after), ([, value]) => value === false);
    await modify(context, physicalId, turnedOff);
    const swaps = before.Ipv6CidrBlock !== after.Ipv6CidrBlock;
    const Ipv6CidrBlocks = swaps ? await swapIpv6Block(context, physicalId, after.Ipv6CidrBlock) : undefined;
    await modify(context, physicalId, others);
    return Ipv6CidrBlocks && { attributes: { Ipv6CidrBlocks } };
  },

  deleteIfExists: ({ physicalId: SubnetId }, context) =>
    despiteLambdaInterfaces(
      context,
      filter('subnet-id', SubnetId),
      context.send(new DeleteSubnetCommand({ SubnetId })),
    ),

  async readAttributes({ physicalId }, context) {
    const { attributes } = identify(await describeOnceVisible(context, physicalId));
    return { ...attributes, NetworkAclAssociationId: (await aclAssociationOf(context, physicalId))?.id };
  },
});
