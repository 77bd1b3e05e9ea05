import {
  DescribeNetworkAclsCommand,
  EC2Client,
  type NetworkAcl,
  ReplaceNetworkAclAssociationCommand,
} from '@aws-sdk/client-ec2';
import { own } from '../../../core/json';
import { type Identity, type ProviderContext, ProvisioningError } from '../../contract';
import { createOrTakeOver, displaceForeign } from '../../kit/claims';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { needed, returned } from '../../kit/identity';
import { text } from '../../kit/values';
import { despiteLag, filter, LAG_SECONDS } from './common';

const properties = { NetworkAclId: text, SubnetId: text };

const identify = (AssociationId: string): Identity => ({ physicalId: AssociationId, attributes: { AssociationId } });

/** A subnet always has exactly one association, which at first is with its VPC's default ACL. */
export async function aclAssociationOf(
  context: ProviderContext,
  subnetId: string,
): Promise<{ id: string; acl: NetworkAcl } | undefined> {
  const command = new DescribeNetworkAclsCommand({ Filters: [filter('association.subnet-id', subnetId)] });
  const acl = (await context.client(EC2Client).send(command)).NetworkAcls?.[0];
  const id = acl?.Associations?.find(({ SubnetId }) => SubnetId === subnetId)?.NetworkAclAssociationId;
  return acl && id ? { id, acl } : undefined;
}

/** Ignores an association with the default ACL, because no resource owns it. */
async function chosenAclOf(context: ProviderContext, subnetId: string): ReturnType<typeof aclAssociationOf> {
  const live = await aclAssociationOf(context, subnetId);
  return live?.acl.IsDefault ? undefined : live;
}

async function swap(context: ProviderContext, AssociationId: string, NetworkAclId: string): Promise<Identity> {
  const command = new ReplaceNetworkAclAssociationCommand({ AssociationId, NetworkAclId });
  const { NewAssociationId } = await despiteLag(context, context.client(EC2Client).send(command));
  return identify(returned(NewAssociationId, 'NewAssociationId'));
}

async function associate(
  context: ProviderContext,
  { NetworkAclId, SubnetId }: PropertiesOf<typeof properties>,
): Promise<Identity> {
  const live = await aclAssociationOf(context, SubnetId);
  if (!live) return context.retryLater(new ProvisioningError(`Subnet ${SubnetId} does not exist`), LAG_SECONDS);
  return live.acl.NetworkAclId === NetworkAclId ? identify(live.id) : swap(context, live.id, NetworkAclId);
}

export const subnetNetworkAclAssociation = defineProvider({
  type: 'AWS::EC2::SubnetNetworkAclAssociation',
  properties,
  attachedBy: ['SubnetId'],
  changesInPlace: ['NetworkAclId'],

  async create(wanted, context) {
    const { NetworkAclId, SubnetId } = wanted;
    await displaceForeign(context, SubnetId, async () => (await chosenAclOf(context, SubnetId))?.acl.NetworkAclId);
    return createOrTakeOver(context, SubnetId, {
      async find() {
        const live = await chosenAclOf(context, SubnetId);
        return live?.acl.NetworkAclId === NetworkAclId ? identify(live.id) : undefined;
      },
      create: () => associate(context, wanted),
      overwrite: async (found) => found,
    });
  },

  update: (_existing, wanted, context) => associate(context, wanted),

  /** Returns the subnet to the default ACL, unless another association has replaced this one. */
  async delete({ physicalId, properties: { SubnetId } }, context) {
    const subnetId = needed(SubnetId, 'SubnetId');
    const live = await aclAssociationOf(context, subnetId);
    if (live?.id !== physicalId) return;
    const earlier = own(context.restore, subnetId);
    if (typeof earlier === 'string') return void (await swap(context, live.id, earlier));
    if (live.acl.IsDefault) return;
    const Filters = [filter('vpc-id', returned(live.acl.VpcId, 'VpcId')), filter('default', 'true')];
    const { NetworkAcls } = await context.client(EC2Client).send(new DescribeNetworkAclsCommand({ Filters }));
    await swap(context, live.id, returned(NetworkAcls?.[0]?.NetworkAclId, 'default network ACL'));
  },

  readAttributes: async ({ physicalId }) => ({ AssociationId: physicalId }),

  /** This goes by the subnet, because the id changes when another of the stack's associations takes the subnet over. */
  async describe({ properties: { NetworkAclId, SubnetId } }, context) {
    if (!SubnetId) return {};
    const acl = (await aclAssociationOf(context, SubnetId))?.acl;
    return acl && (!acl.IsDefault || acl.NetworkAclId === NetworkAclId) && { NetworkAclId: acl.NetworkAclId, SubnetId };
  },
  toProperties: (live) => live,
});
