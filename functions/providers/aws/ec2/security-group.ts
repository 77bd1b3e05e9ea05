import {
  CreateSecurityGroupCommand,
  DeleteSecurityGroupCommand,
  DescribeSecurityGroupsCommand,
  EC2Client,
} from '@aws-sdk/client-ec2';
import type { Identity } from '../../contract';
import { defineProvider } from '../../kit/define';
import { named, returned } from '../../kit/identity';
import { tagList, text } from '../../kit/values';
import { createTagged, despiteLag, ec2Tags, filter } from './common';
import { displaceInline, fillInline, inline, syncInline } from './inline-rules';
import { despiteLambdaInterfaces } from './lambda-interfaces';
import { liveInline } from './live-rules';

export const securityGroup = defineProvider({
  type: 'AWS::EC2::SecurityGroup',
  client: EC2Client,
  properties: {
    ...inline,
    GroupDescription: text,
    GroupName: text.optional(),
    Tags: tagList.optional(),
    VpcId: text.optional(),
  },
  returnsFromCloudControl: 'on-change',
  describe: async ({ physicalId }, { send }) =>
    (await send(new DescribeSecurityGroupsCommand({ GroupIds: [physicalId] }))).SecurityGroups?.[0],
  tags: ec2Tags,
  toProperties: async ({ Description, GroupName, Tags, VpcId }, { physicalId, properties: declared }, context) => ({
    GroupDescription: Description,
    GroupName,
    SecurityGroupEgress: await liveInline(context, physicalId, 'egress', declared.SecurityGroupEgress),
    SecurityGroupIngress: await liveInline(context, physicalId, 'ingress', declared.SecurityGroupIngress),
    Tags,
    VpcId,
  }),

  async create(properties, context) {
    const { GroupDescription: Description, Tags, VpcId } = properties;
    const GroupName = named(properties.GroupName, 'GroupName');
    const identify = ({ GroupId }: { GroupId?: string }): Identity => ({
      physicalId: returned(GroupId, 'GroupId'),
      attributes: { GroupId, Id: GroupId, VpcId },
      // A group that names no VPC is referred to by its name.
      refValue: VpcId ? undefined : GroupName,
    });
    const request = { GroupName, Description, VpcId };
    const identity = await createTagged<{ GroupId?: string }>(context, 'security-group', Tags, {
      identify,
      list: async (tagged) => (await context.send(new DescribeSecurityGroupsCommand(tagged))).SecurityGroups,
      create: (TagSpecifications) =>
        despiteLag(context, context.send(new CreateSecurityGroupCommand({ ...request, TagSpecifications }))),
    });
    await despiteLag(context, fillInline(context, identity.physicalId, properties));
    return identity;
  },

  async update({ physicalId, properties: before }, after, context) {
    await displaceInline(context, physicalId, before, after);
    await despiteLag(context, syncInline(context, physicalId, before, after));
  },

  deleteIfExists: ({ physicalId: GroupId }, context) =>
    despiteLambdaInterfaces(
      context,
      filter('group-id', GroupId),
      context.send(new DeleteSecurityGroupCommand({ GroupId })),
    ),

  async readAttributes({ physicalId: GroupId }, context) {
    const command = new DescribeSecurityGroupsCommand({ GroupIds: [GroupId] });
    const { SecurityGroups } = await despiteLag(context, context.send(command));
    return { GroupId, Id: GroupId, VpcId: SecurityGroups?.[0]?.VpcId };
  },
});
