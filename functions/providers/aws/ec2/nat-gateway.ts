import {
  type ConnectivityType,
  CreateNatGatewayCommand,
  DeleteNatGatewayCommand,
  DescribeNatGatewaysCommand,
  EC2Client,
  type NatGateway,
} from '@aws-sdk/client-ec2';
import { unlessMissing } from '../../../core/aws-errors';
import { type ProviderContext, ProvisioningError } from '../../contract';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, returned } from '../../kit/identity';
import { choice, tagList, text } from '../../kit/values';
import { createWithToken, despiteLag, ec2Tags } from './common';

/** A NAT gateway needs the internet gateway to be attached, and templates often omit that dependency. */
const ATTACHMENT_SECONDS = 120;

function identify({ NatGatewayId, NatGatewayAddresses }: NatGateway = {}): FullIdentity {
  const EniId = NatGatewayAddresses?.[0]?.NetworkInterfaceId;
  return { physicalId: returned(NatGatewayId, 'NatGatewayId'), attributes: { NatGatewayId, EniId } };
}

async function describe(context: ProviderContext, id: string): Promise<NatGateway | undefined> {
  const command = new DescribeNatGatewaysCommand({ NatGatewayIds: [id] });
  return (await context.client(EC2Client).send(command)).NatGateways?.[0];
}

function fail(context: ProviderContext, { NatGatewayId, State, FailureCode, FailureMessage }: NatGateway): never {
  const message = FailureMessage ?? `NAT gateway ${NatGatewayId} is ${State}`;
  const error = new ProvisioningError(message, { awsErrorCode: FailureCode });
  if (FailureCode !== 'Gateway.NotAttached') throw error;
  // EC2 removes a failed gateway by itself.
  context.track(undefined);
  return context.startOver(error, ATTACHMENT_SECONDS);
}

export const natGateway = defineProvider({
  type: 'AWS::EC2::NatGateway',
  client: EC2Client,
  properties: {
    AllocationId: text.optional(),
    ConnectivityType: choice<ConnectivityType>().optional(),
    PrivateIpAddress: text.optional(),
    SubnetId: text,
    Tags: tagList.optional(),
  },
  usualSeconds: 100,
  describe: ({ physicalId }, context) => describe(context, physicalId),
  isDeleting: ({ State = '' }) => /^(delet|failed)/.test(State),
  identify,
  tags: ec2Tags,
  toProperties({ ConnectivityType, NatGatewayAddresses: addresses = [], SubnetId, Tags }) {
    const { AllocationId, PrivateIp } = addresses.find(({ IsPrimary }) => IsPrimary) ?? addresses[0] ?? {};
    return { AllocationId, ConnectivityType, PrivateIpAddress: PrivateIp, SubnetId, Tags };
  },

  async create({ Tags, ...settings }, context) {
    let reply: NatGateway | undefined;
    const { physicalId } = await createWithToken(context, 'natgateway', Tags, async (request) => {
      reply = (await context.send(new CreateNatGatewayCommand({ ...settings, ...request }))).NatGateway;
      return identify(reply);
    });
    context.reportIdentity({ physicalId, attributes: { NatGatewayId: physicalId } });
    const EniId = await context.until('available', async () => {
      const live = reply ?? (await despiteLag(context, describe(context, physicalId)));
      if (!live || live.State === 'pending') return false;
      return live.State === 'available' ? (identify(live).attributes.EniId ?? null) : fail(context, live);
    });
    return { physicalId, attributes: { NatGatewayId: physicalId, EniId: EniId ?? undefined } };
  },

  /** The delete waits, because the gateway blocks the deletion of its address, subnet and internet gateway. */
  async delete({ physicalId: NatGatewayId }, context) {
    const command = new DeleteNatGatewayCommand({ NatGatewayId });
    await context.call('delete', () => unlessMissing(context.send(command)));
    await context.until('deleted', async () => {
      const live = await unlessMissing(describe(context, NatGatewayId));
      return !live || live.State === 'deleted' || live.State === 'failed';
    });
  },
});
