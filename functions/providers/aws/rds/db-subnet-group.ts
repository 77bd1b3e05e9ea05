import {
  CreateDBSubnetGroupCommand,
  DeleteDBSubnetGroupCommand,
  DescribeDBSubnetGroupsCommand,
  ListTagsForResourceCommand,
  ModifyDBSubnetGroupCommand,
  RDSClient,
} from '@aws-sdk/client-rds';
import { arnOf } from '../../../core/environment';
import { changed } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { asDeclared, sameIgnoringCase } from '../../kit/spelling';
import { someTags } from '../../kit/tags';
import { tagList, text, texts } from '../../kit/values';
import { storedName, tagCalls } from './common';

export const dbSubnetGroup = defineProvider({
  type: 'AWS::RDS::DBSubnetGroup',
  client: RDSClient,
  properties: {
    DBSubnetGroupDescription: text,
    DBSubnetGroupName: text.optional(),
    SubnetIds: texts,
    Tags: tagList.optional(),
  },
  describe: async ({ physicalId: DBSubnetGroupName }, { send }) =>
    (await send(new DescribeDBSubnetGroupsCommand({ DBSubnetGroupName }))).DBSubnetGroups?.[0],
  attributes: ({ physicalId }, { environment }) => ({
    DBSubnetGroupArn: arnOf(environment, 'rds', `subgrp:${physicalId.toLowerCase()}`),
  }),
  tags: ({ physicalId }, context) => tagCalls(context, 'subgrp', physicalId),
  toProperties: async (live, { properties: declared }, { send }) => ({
    DBSubnetGroupDescription: live.DBSubnetGroupDescription,
    DBSubnetGroupName: asDeclared(declared.DBSubnetGroupName, live.DBSubnetGroupName, sameIgnoringCase),
    SubnetIds: live.Subnets?.map(({ SubnetIdentifier }) => SubnetIdentifier),
    Tags:
      declared.Tags && (await send(new ListTagsForResourceCommand({ ResourceName: live.DBSubnetGroupArn }))).TagList,
  }),

  create(declared, context) {
    const DBSubnetGroupName = storedName(declared.DBSubnetGroupName, 'DBSubnetGroupName');
    const command = new CreateDBSubnetGroupCommand({ ...declared, DBSubnetGroupName, Tags: someTags(declared.Tags) });
    return context.createNamed(DBSubnetGroupName, () => context.send(command));
  },

  async update({ physicalId: DBSubnetGroupName, properties: before }, after, context) {
    if (!changed(before, after, 'DBSubnetGroupDescription', 'SubnetIds')) return;
    const { DBSubnetGroupDescription, SubnetIds } = after;
    const command = new ModifyDBSubnetGroupCommand({ DBSubnetGroupName, DBSubnetGroupDescription, SubnetIds });
    await context.call('modify', () => context.send(command));
  },

  deleteIfExists: ({ physicalId: DBSubnetGroupName }, { send }) =>
    send(new DeleteDBSubnetGroupCommand({ DBSubnetGroupName })),
});
