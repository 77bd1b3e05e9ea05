import {
  AttachInternetGatewayCommand,
  DescribeInternetGatewaysCommand,
  DetachInternetGatewayCommand,
  EC2Client,
} from '@aws-sdk/client-ec2';
import { same } from '../../../core/json';
import type { Existing, Identity, ProviderContext } from '../../contract';
import { createOrTakeOver, isHeld } from '../../kit/claims';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { idParts } from '../../kit/identity';
import { ignoreError } from '../../kit/refusals';
import { text } from '../../kit/values';
import { despiteLag } from './common';

const properties = { InternetGatewayId: text, VpcId: text };
type Attachment = PropertiesOf<typeof properties>;

const attributes = { AttachmentType: 'IGW' };

function identify({ InternetGatewayId, VpcId }: Attachment): Identity {
  return { physicalId: `${InternetGatewayId}|${VpcId}`, attributes };
}

function attachmentOf(physicalId: string): Attachment {
  const [InternetGatewayId, VpcId] = idParts(physicalId, 2);
  return { InternetGatewayId, VpcId };
}

const typeAndVpc = ({ physicalId }: Existing): string => physicalId.replace(/^[^|]*/, attributes.AttachmentType);

/** A gateway has one VPC at most. */
async function vpcOf(context: ProviderContext, gatewayId: string): Promise<string | undefined> {
  const command = new DescribeInternetGatewaysCommand({ InternetGatewayIds: [gatewayId] });
  return (await context.client(EC2Client).send(command)).InternetGateways?.[0]?.Attachments?.[0]?.VpcId;
}

async function attach(context: ProviderContext, attachment: Attachment): Promise<Identity> {
  await despiteLag(context, context.client(EC2Client).send(new AttachInternetGatewayCommand(attachment)));
  return identify(attachment);
}

async function detach(context: ProviderContext, attachment: Attachment): Promise<void> {
  const call = context.client(EC2Client).send(new DetachInternetGatewayCommand(attachment));
  await ignoreError(/^(Gateway\.NotAttached|[\w.]*NotFound):/, call);
}

/** Takes the gateway from the VPC that another of the stack's attachments gave it. */
async function move(context: ProviderContext, wanted: Attachment, from: string): Promise<Identity> {
  if (from === wanted.VpcId) return identify(wanted);
  await context.call('take', () => detach(context, { ...wanted, VpcId: from }));
  return attach(context, wanted);
}

/** This handles only internet gateways. A VPN gateway takes minutes to attach, and goes through Cloud Control. */
export const gatewayAttachment = defineProvider({
  type: 'AWS::EC2::VPCGatewayAttachment',
  properties,
  attachedBy: ['InternetGatewayId', 'VpcId'],
  // A gateway has one VPC, so it must leave the old one before it joins the new.
  changesInPlace: ['VpcId'],
  ref: typeAndVpc,
  toCloudControlId: typeAndVpc,
  fromCloudControlId: ({ properties }) => `${properties.InternetGatewayId}|${properties.VpcId}`,
  describe: ({ physicalId }, context) => vpcOf(context, attachmentOf(physicalId).InternetGatewayId),
  toProperties: (VpcId, { physicalId }) => ({ ...attachmentOf(physicalId), VpcId }),

  create(wanted, context) {
    const { InternetGatewayId } = wanted;
    return createOrTakeOver(context, InternetGatewayId, {
      async find() {
        const VpcId = await despiteLag(context, vpcOf(context, InternetGatewayId));
        const counts = VpcId === wanted.VpcId || isHeld(context, InternetGatewayId);
        return VpcId && counts ? identify({ InternetGatewayId, VpcId }) : undefined;
      },
      create: () => attach(context, wanted),
      overwrite: ({ physicalId }) => move(context, wanted, attachmentOf(physicalId).VpcId),
    });
  },

  async update({ physicalId, properties: before }, wanted, context) {
    const liveVpc = await despiteLag(context, vpcOf(context, wanted.InternetGatewayId));
    if (liveVpc === wanted.VpcId) return identify(wanted);
    // When a failed update is reverted, the properties name what it attached, and the id does not.
    const old = { ...attachmentOf(physicalId), ...before };
    if (!same(old, wanted)) await context.call('detach', () => detach(context, old));
    return liveVpc && isHeld(context, wanted.InternetGatewayId)
      ? move(context, wanted, liveVpc)
      : attach(context, wanted);
  },

  delete: ({ physicalId, properties: recorded }, context) =>
    detach(context, { ...attachmentOf(physicalId), ...recorded }),
  readAttributes: async () => attributes,
});
