import {
  CreateInternetGatewayCommand,
  DeleteInternetGatewayCommand,
  DescribeInternetGatewaysCommand,
  EC2Client,
  type InternetGateway,
} from '@aws-sdk/client-ec2';
import { defineProvider } from '../../kit/define';
import { identifiedBy } from '../../kit/identity';
import { tagList } from '../../kit/values';
import { createTagged, ec2Tags } from './common';

export const internetGateway = defineProvider({
  type: 'AWS::EC2::InternetGateway',
  client: EC2Client,
  properties: { Tags: tagList.optional() },
  describe: async ({ physicalId }, { send }) =>
    (await send(new DescribeInternetGatewaysCommand({ InternetGatewayIds: [physicalId] }))).InternetGateways?.[0],
  tags: ec2Tags,
  toProperties: ({ Tags }) => ({ Tags }),

  create: ({ Tags }, context) =>
    createTagged(context, 'internet-gateway', Tags, {
      identify: (live?: InternetGateway) => identifiedBy('InternetGatewayId', live?.InternetGatewayId),
      list: async (tagged) => (await context.send(new DescribeInternetGatewaysCommand(tagged))).InternetGateways,
      create: async (TagSpecifications) =>
        (await context.send(new CreateInternetGatewayCommand({ TagSpecifications }))).InternetGateway,
    }),

  deleteIfExists: ({ physicalId: InternetGatewayId }, { send }) =>
    send(new DeleteInternetGatewayCommand({ InternetGatewayId })),

  readAttributes: async ({ physicalId }) => ({ InternetGatewayId: physicalId }),
});
