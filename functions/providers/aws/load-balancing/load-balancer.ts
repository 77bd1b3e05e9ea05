import { DescribeSecurityGroupsCommand, EC2Client } from '@aws-sdk/client-ec2';
import {
  CreateLoadBalancerCommand,
  DeleteLoadBalancerCommand,
  DescribeLoadBalancerAttributesCommand,
  DescribeLoadBalancersCommand,
  ElasticLoadBalancingV2Client,
  type EnforceSecurityGroupInboundRulesOnPrivateLinkTrafficEnum,
  type IpAddressType,
  type LoadBalancer,
  type LoadBalancerSchemeEnum,
  type LoadBalancerTypeEnum,
  ModifyLoadBalancerAttributesCommand,
  SetIpAddressTypeCommand,
  SetSecurityGroupsCommand,
  SetSubnetsCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import * as z from 'zod';
import { type Identity, type LiveProperties, ProvisioningError } from '../../contract';
import { changed, orReset } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { named, returned } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { comparedIf } from '../../kit/spelling';
import { someTags } from '../../kit/tags';
import { choice, tagList, text, texts } from '../../kit/values';
import { attributesToSend, liveAttributes, loadBalancerDefaults } from './attributes';
import { type Context, despiteLag, liveTags, tagCalls } from './common';

/** Turning logs on writes a test file, which a bucket policy that is seconds old may not allow yet. */
const BUCKET_POLICY_SECONDS = 30;

const subnetMapping = z.object({
  AllocationId: text.optional(),
  IPv6Address: text.optional(),
  PrivateIPv4Address: text.optional(),
  SubnetId: text,
});

const properties = {
  EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic:
    choice<EnforceSecurityGroupInboundRulesOnPrivateLinkTrafficEnum>().optional(),
  IpAddressType: choice<IpAddressType>().optional(),
  LoadBalancerAttributes: tagList.optional(),
  Name: text.optional(),
  Scheme: choice<LoadBalancerSchemeEnum>().optional(),
  SecurityGroups: texts.optional(),
  SubnetMappings: z.array(subnetMapping).optional(),
  Subnets: texts.optional(),
  Tags: tagList.optional(),
  Type: choice<LoadBalancerTypeEnum>().optional(),
};
type Properties = PropertiesOf<typeof properties>;

const ENFORCE = 'EnforceSecurityGroupInboundRulesOnPrivateLinkTraffic';

function identify(live: LoadBalancer = {}): Identity {
  const LoadBalancerArn = returned(live.LoadBalancerArn, 'LoadBalancerArn');
  const attributes = {
    CanonicalHostedZoneID: live.CanonicalHostedZoneId,
    DNSName: live.DNSName,
    LoadBalancerArn,
    LoadBalancerFullName: LoadBalancerArn.split(':loadbalancer/')[1],
    LoadBalancerName: live.LoadBalancerName,
    SecurityGroups: live.SecurityGroups ?? [],
  };
  return { physicalId: LoadBalancerArn, attributes };
}

async function describe({ send }: Context, arnOrName: string): Promise<LoadBalancer | undefined> {
  const input = arnOrName.startsWith('arn:') ? { LoadBalancerArns: [arnOrName] } : { Names: [arnOrName] };
  return (await send(new DescribeLoadBalancersCommand(input))).LoadBalancers?.[0];
}

async function isActive(context: Context, arn: string): Promise<boolean> {
  const { Code = 'provisioning', Reason } = (await despiteLag(context, describe(context, arn)))?.State ?? {};
  if (Code !== 'failed') return Code !== 'provisioning';
  throw new ProvisioningError(`AWS could not set up the load balancer: ${Reason ?? 'it gave no reason'}`);
}

/** An application load balancer that declares no security group has its VPC's default one. */
async function securityGroupsOf(context: Context, arn: string, wanted: Properties): Promise<string[]> {
  const { SecurityGroups = [], Type = 'application' } = wanted;
  if (SecurityGroups.length > 0 || Type !== 'application') return SecurityGroups;
  const Filters = [
    { Name: 'vpc-id', Values: [returned((await describe(context, arn))?.VpcId, 'VpcId')] },
    { Name: 'group-name', Values: ['default'] },
  ];
  const reply = await context.client(EC2Client).send(new DescribeSecurityGroupsCommand({ Filters }));
  return [returned(reply.SecurityGroups?.[0]?.GroupId, 'default security group')];
}

async function syncSecurityGroups(context: Context, arn: string, before: Properties, after: Properties): Promise<void> {
  if (!changed(before, after, 'SecurityGroups', ENFORCE)) return;
  await context.call('security groups', async () => {
    const SecurityGroups = await securityGroupsOf(context, arn, after);
    const enforce = orReset(before[ENFORCE], after[ENFORCE], 'on');
    await context.send(new SetSecurityGroupsCommand({ LoadBalancerArn: arn, SecurityGroups, [ENFORCE]: enforce }));
  });
}

async function syncAttributes(context: Context, arn: string, before: Properties, after: Properties): Promise<void> {
  const defaults = loadBalancerDefaults(after);
  const Attributes = attributesToSend(before.LoadBalancerAttributes, after.LoadBalancerAttributes, defaults);
  if (!Attributes) return;
  const command = new ModifyLoadBalancerAttributesCommand({ LoadBalancerArn: arn, Attributes });
  await context.call('attributes', () =>
    retryOn(context, /Access Denied for bucket/, BUCKET_POLICY_SECONDS, context.send(command)),
  );
}

/** A dual-stack load balancer needs IPv6 in each of its subnets, so the order of the two calls depends on the direction. */
async function syncNetwork(context: Context, arn: string, before: Properties, after: Properties): Promise<void> {
  const { IpAddressType = 'ipv4', SubnetMappings, Subnets } = after;
  const setAddressType = (): Promise<void> =>
    context.call('address type', () =>
      context.send(new SetIpAddressTypeCommand({ LoadBalancerArn: arn, IpAddressType })),
    );
  const hasNewType = changed(before, after, 'IpAddressType');
  if (hasNewType && IpAddressType === 'ipv4') await setAddressType();
  if (changed(before, after, 'SubnetMappings', 'Subnets')) {
    const command = new SetSubnetsCommand({ LoadBalancerArn: arn, SubnetMappings, Subnets });
    await context.call('subnets', () => context.send(command));
  }
  if (hasNewType && IpAddressType !== 'ipv4') await setAddressType();
}

function liveNetwork(
  { AvailabilityZones: zones = [], SecurityGroups }: LoadBalancer,
  declared: Properties,
): LiveProperties {
  const mappings = zones.map(({ SubnetId, LoadBalancerAddresses }) => ({ ...LoadBalancerAddresses?.[0], SubnetId }));
  // An empty list leaves the choice to AWS, or to the other of the two lists of subnets.
  return {
    SecurityGroups: comparedIf(declared.SecurityGroups?.length !== 0, SecurityGroups),
    SubnetMappings: comparedIf(
      declared.SubnetMappings?.length !== 0,
      mappings.map((live) => inShapeOf(subnetMapping.shape, live)),
    ),
    Subnets: comparedIf(
      declared.Subnets?.length !== 0,
      mappings.map(({ SubnetId }) => SubnetId),
    ),
  };
}

export const loadBalancer = defineProvider({
  type: 'AWS::ElasticLoadBalancingV2::LoadBalancer',
  client: ElasticLoadBalancingV2Client,
  properties,
  usualSeconds: 160,
  describe: ({ physicalId }, context) => describe(context, physicalId),
  identify,
  tags: tagCalls,
  toProperties: async (live, { physicalId: LoadBalancerArn, properties: declared }, context) => ({
    ...inShapeOf(properties, live, { renamed: { Name: 'LoadBalancerName' } }),
    ...liveNetwork(live, declared),
    LoadBalancerAttributes: await liveAttributes(declared.LoadBalancerAttributes, () =>
      context.send(new DescribeLoadBalancerAttributesCommand({ LoadBalancerArn })),
    ),
    Tags: declared.Tags && (await liveTags(context, LoadBalancerArn)),
  }),

  async create(declared, context) {
    const { LoadBalancerAttributes: _, [ENFORCE]: enforce, Tags, ...settings } = declared;
    const Name = named(declared.Name, 'Name');
    const command = new CreateLoadBalancerCommand({ ...settings, Name, Tags: someTags(Tags) });
    const identity = await context.createNamed(
      Name,
      async () => (await context.send(command)).LoadBalancers?.[0] ?? {},
    );
    context.reportIdentity(identity);
    const arn = identity.physicalId;
    await context.until('active', () => isActive(context, arn));
    if (enforce) await syncSecurityGroups(context, arn, settings, declared);
    // These come last, so that deletion protection never keeps a load balancer whose create failed.
    await syncAttributes(context, arn, {}, declared);
    return identity;
  },

  async update({ physicalId: arn, properties: before }, after, context) {
    await syncNetwork(context, arn, before, after);
    await syncSecurityGroups(context, arn, before, after);
    await syncAttributes(context, arn, before, after);
  },

  deleteIfExists: ({ physicalId: LoadBalancerArn }, { send }) =>
    send(new DeleteLoadBalancerCommand({ LoadBalancerArn })),
  waitUntilGone: true,
});
