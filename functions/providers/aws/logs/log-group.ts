import {
  AssociateKmsKeyCommand,
  CloudWatchLogsClient,
  CreateLogGroupCommand,
  DeleteDataProtectionPolicyCommand,
  DeleteIndexPolicyCommand,
  DeleteLogGroupCommand,
  DeleteRetentionPolicyCommand,
  DescribeIndexPoliciesCommand,
  DescribeLogGroupsCommand,
  DisassociateKmsKeyCommand,
  GetDataProtectionPolicyCommand,
  ListTagsForResourceCommand,
  type LogGroup,
  type LogGroupClass,
  PutDataProtectionPolicyCommand,
  PutIndexPolicyCommand,
  PutLogGroupDeletionProtectionCommand,
  PutRetentionPolicyCommand,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-cloudwatch-logs';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { arnOf, type Environment } from '../../../core/environment';
import { documentOf } from '../../../resource-types/claims/reading';
import { ProvisioningError } from '../../contract';
import type { Sync } from '../../kit/changes';
import { changed } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { named } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { syncSettings } from '../../kit/settings';
import { someTagMap, tagsToMap } from '../../kit/tags';
import { choice, document, flag, integer, tagList, text } from '../../kit/values';

const properties = {
  LogGroupName: text.optional(),
  DataProtectionPolicy: document.optional(),
  DeletionProtectionEnabled: flag.optional(),
  FieldIndexPolicies: z.array(document).max(1).optional(),
  KmsKeyId: text.optional(),
  LogGroupClass: choice<LogGroupClass>().optional(),
  RetentionInDays: integer.optional(),
  Tags: tagList.optional(),
};

type Properties = PropertiesOf<typeof properties>;

/** CloudWatch Logs gives this error for a while after a key is created or its policy changes. */
const KEY_NOT_YET = /KMS key does not exist or is not allowed/i;
const KEY_SECONDS = 20;

const groupArn = (environment: Environment, name: string): string => arnOf(environment, 'logs', `log-group:${name}`);

/** Groups are listed by name, so an exact match is the first one with that prefix. */
async function describe(logs: CloudWatchLogsClient, name: string): Promise<LogGroup | undefined> {
  const { logGroups } = await logs.send(new DescribeLogGroupsCommand({ logGroupNamePrefix: name, limit: 1 }));
  return logGroups?.find(({ logGroupName }) => logGroupName === name);
}

/** Writes the settings that the create call does not take. */
const writePolicies: Sync<Properties> = async (context, logGroupName, before, after) => {
  const logs = context.client(CloudWatchLogsClient);
  const group = { logGroupIdentifier: logGroupName };
  await syncSettings(context, before, after, {
    RetentionInDays: {
      step: 'retention',
      put: (retentionInDays) => logs.send(new PutRetentionPolicyCommand({ logGroupName, retentionInDays })),
      remove: () => logs.send(new DeleteRetentionPolicyCommand({ logGroupName })),
    },
    DataProtectionPolicy: {
      step: 'data protection',
      put: (policy) =>
        logs.send(new PutDataProtectionPolicyCommand({ ...group, policyDocument: JSON.stringify(policy) })),
      remove: () => unlessMissing(logs.send(new DeleteDataProtectionPolicyCommand(group))),
    },
    FieldIndexPolicies: {
      step: 'index',
      put: ([policy]) => logs.send(new PutIndexPolicyCommand({ ...group, policyDocument: JSON.stringify(policy) })),
      remove: () => unlessMissing(logs.send(new DeleteIndexPolicyCommand(group))),
    },
  });
};

async function assertClass(
  logs: CloudWatchLogsClient,
  name: string,
  wanted: LogGroupClass = 'STANDARD',
): Promise<void> {
  const actual = (await describe(logs, name))?.logGroupClass ?? 'STANDARD';
  if (actual === wanted) return;
  throw new ProvisioningError(
    `LogGroupClass cannot change from ${actual}. Declare a log group with another name instead.`,
  );
}

export const logGroup = defineProvider({
  type: 'AWS::Logs::LogGroup',
  client: CloudWatchLogsClient,
  properties,
  describe: ({ physicalId }, context) => describe(context.client(CloudWatchLogsClient), physicalId),
  attributes: ({ physicalId }, { environment }) => ({ Arn: `${groupArn(environment, physicalId)}:*` }),
  tags: ({ physicalId }, { send, environment }) => ({
    set: (tags) =>
      send(new TagResourceCommand({ resourceArn: groupArn(environment, physicalId), tags: tagsToMap(tags) })),
    remove: (tagKeys) => send(new UntagResourceCommand({ resourceArn: groupArn(environment, physicalId), tagKeys })),
  }),

  async toProperties(live, { physicalId: name, properties: declared }, { send, environment }) {
    const arn = groupArn(environment, name);
    const protection =
      declared.DataProtectionPolicy &&
      (await unlessMissing(send(new GetDataProtectionPolicyCommand({ logGroupIdentifier: name }))));
    const indexes =
      declared.FieldIndexPolicies && (await send(new DescribeIndexPoliciesCommand({ logGroupIdentifiers: [arn] })));
    return {
      ...inShapeOf(properties, { logGroupClass: 'STANDARD', ...live }),
      DataProtectionPolicy: protection?.policyDocument,
      // The account's own policy is listed too.
      FieldIndexPolicies: indexes?.indexPolicies
        ?.filter(({ source }) => source !== 'ACCOUNT')
        .map(({ policyDocument }) => documentOf(policyDocument)),
      Tags: declared.Tags && (await send(new ListTagsForResourceCommand({ resourceArn: arn }))).tags,
    };
  },

  async create(declared, context) {
    const logGroupName = named(declared.LogGroupName, 'LogGroupName');
    const command = new CreateLogGroupCommand({
      logGroupName,
      kmsKeyId: declared.KmsKeyId,
      logGroupClass: declared.LogGroupClass,
      deletionProtectionEnabled: declared.DeletionProtectionEnabled,
      tags: someTagMap(declared.Tags),
    });
    const identity = await context.createNamed(logGroupName, () =>
      retryOn(context, KEY_NOT_YET, KEY_SECONDS, context.send(command)),
    );
    await writePolicies(context, logGroupName, {}, declared);
    return identity;
  },

  async update({ physicalId: logGroupName, properties: before }, after, context) {
    const logs = context.client(CloudWatchLogsClient);
    const { DeletionProtectionEnabled: deletionProtectionEnabled = false } = after;
    if (changed(before, after, 'LogGroupClass')) await assertClass(logs, logGroupName, after.LogGroupClass);
    await syncSettings(context, before, after, {
      KmsKeyId: {
        step: 'key',
        put: (kmsKeyId) =>
          retryOn(context, KEY_NOT_YET, KEY_SECONDS, logs.send(new AssociateKmsKeyCommand({ logGroupName, kmsKeyId }))),
        remove: () => logs.send(new DisassociateKmsKeyCommand({ logGroupName })),
      },
    });
    if (changed(before, after, 'DeletionProtectionEnabled')) {
      const input = { logGroupIdentifier: logGroupName, deletionProtectionEnabled };
      await context.call('deletion protection', () => logs.send(new PutLogGroupDeletionProtectionCommand(input)));
    }
    await writePolicies(context, logGroupName, before, after);
  },

  deleteIfExists: ({ physicalId: logGroupName }, { send }) => send(new DeleteLogGroupCommand({ logGroupName })),
});
