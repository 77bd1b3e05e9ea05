import {
  type Address,
  AllocateAddressCommand,
  AssociateAddressCommand,
  DescribeAddressesCommand,
  DisassociateAddressCommand,
  type DomainType,
  EC2Client,
  ReleaseAddressCommand,
} from '@aws-sdk/client-ec2';
import { unlessMissing } from '../../../core/aws-errors';
import { own } from '../../../core/json';
import type { ProviderContext } from '../../contract';
import { displaceForeign } from '../../kit/claims';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, idParts, returned } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { choice, tagList, text } from '../../kit/values';
import { createTagged, despiteLag, ec2Tags } from './common';

/** An address may stay associated for this long with a NAT gateway or load balancer that was just deleted. */
const RELEASE_SECONDS = 180;

function identify({ PublicIp, AllocationId }: Address): FullIdentity {
  const physicalId = `${returned(PublicIp, 'PublicIp')}|${returned(AllocationId, 'AllocationId')}`;
  return { physicalId, attributes: { PublicIp, AllocationId } };
}

function addressOf(physicalId: string): { PublicIp: string; AllocationId: string } {
  const [PublicIp, AllocationId] = idParts(physicalId, 2);
  return { PublicIp, AllocationId };
}

async function describe(context: ProviderContext, allocationId: string): Promise<Address | undefined> {
  const command = new DescribeAddressesCommand({ AllocationIds: [allocationId] });
  return (await unlessMissing(context.client(EC2Client).send(command)))?.Addresses?.[0];
}

/** `target` is an instance or a network interface. */
function associate(context: ProviderContext, AllocationId: string, target: string): Promise<void> {
  const to = target.startsWith('eni-') ? { NetworkInterfaceId: target } : { InstanceId: target };
  const command = new AssociateAddressCommand({ AllocationId, ...to, AllowReassociation: true });
  return context.call('associate', () => despiteLag(context, context.client(EC2Client).send(command)));
}

/** An association with anything but the declared instance is someone else's, and stays. */
function disassociate(context: ProviderContext, AllocationId: string, InstanceId: string): Promise<void> {
  const ec2 = context.client(EC2Client);
  return context.call('disassociate', async () => {
    const live = await describe(context, AllocationId);
    if (live?.InstanceId !== InstanceId) return;
    await unlessMissing(ec2.send(new DisassociateAddressCommand({ AssociationId: live.AssociationId })));
  });
}

export const eip = defineProvider({
  type: 'AWS::EC2::EIP',
  client: EC2Client,
  properties: {
    Domain: choice<DomainType>().optional(),
    InstanceId: text.optional(),
    NetworkBorderGroup: text.optional(),
    Tags: tagList.optional(),
  },
  // Every address is now a VPC address, so adding or removing `Domain` must not release it.
  changesInPlace: ['Domain'],
  writeOnly: ['Domain'],
  ref: ({ physicalId }) => physicalId.replace(/\|.*/, ''),
  describe: ({ physicalId }, context) => describe(context, addressOf(physicalId).AllocationId),
  tags: ({ physicalId }, context) => ec2Tags({ physicalId: addressOf(physicalId).AllocationId }, context),
  toProperties: ({ InstanceId, NetworkBorderGroup, Tags }) => ({ InstanceId, NetworkBorderGroup, Tags }),

  async create({ Domain = 'vpc', InstanceId, NetworkBorderGroup, Tags }, context) {
    const identity = await createTagged<Address>(context, 'elastic-ip', Tags, {
      identify,
      list: async (tagged) => (await context.send(new DescribeAddressesCommand(tagged))).Addresses,
      create: (TagSpecifications) =>
        context.send(new AllocateAddressCommand({ Domain, NetworkBorderGroup, TagSpecifications })),
    });
    if (InstanceId) await associate(context, addressOf(identity.physicalId).AllocationId, InstanceId);
    return identity;
  },

  async update({ physicalId, properties: before }, after, context) {
    const { AllocationId } = addressOf(physicalId);
    if (after.InstanceId && !before.InstanceId) {
      await displaceForeign(context, AllocationId, async () => {
        const live = await describe(context, AllocationId);
        return live?.NetworkInterfaceId || live?.InstanceId || undefined;
      });
    }
    const target = after.InstanceId || own(context.restore, AllocationId);
    if (typeof target === 'string') {
      if (target !== before.InstanceId) await associate(context, AllocationId, target);
    } else if (before.InstanceId && !context.ownedByOthers.includes(AllocationId)) {
      await disassociate(context, AllocationId, before.InstanceId);
    }
  },

  async delete({ physicalId, properties: { InstanceId, NetworkBorderGroup } }, context) {
    const { AllocationId } = addressOf(physicalId);
    if (InstanceId) await disassociate(context, AllocationId, InstanceId);
    const call = context.send(new ReleaseAddressCommand({ AllocationId, NetworkBorderGroup }));
    // EC2 reports an address that one of its own services still holds as a lack of permission.
    await retryOn(context, /^AuthFailure/, RELEASE_SECONDS, unlessMissing(call));
  },

  readAttributes: async ({ physicalId }) => addressOf(physicalId),
});
