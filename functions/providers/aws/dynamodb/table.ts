import {
  CreateTableCommand,
  type CreateTableInput,
  DeleteResourcePolicyCommand,
  DeleteTableCommand,
  DescribeTableCommand,
  DynamoDBClient,
  PutResourcePolicyCommand,
  type TableDescription,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateTableCommand,
} from '@aws-sdk/client-dynamodb';
import { unlessMissing } from '../../../core/aws-errors';
import { arnOf } from '../../../core/environment';
import type { Existing, Identity, ProviderContext } from '../../contract';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, named, returned } from '../../kit/identity';
import { ignoreError, retryOn } from '../../kit/refusals';
import { syncSettings } from '../../kit/settings';
import { Stabilizer } from '../../kit/stabilizer';
import { someTags, syncTags } from '../../kit/tags';
import { insightsAwaitBackfill, isBackfilling, mustAwaitBackfill } from './backfill';
import { assertChangeable, tableChanges } from './table-changes';
import { writeFeatures } from './table-features';
import { capacityOf, type TableProperties, tableProperties, toEncryption, toGlobalIndex } from './table-properties';

/** An account may have only so many tables and indexes changing at once. */
const TOO_MANY_AT_ONCE = /^LimitExceededException:.*simultaneous/i;
const NOT_READY = new RegExp(
  `^(ResourceInUse|ContinuousBackupsUnavailable)Exception|not in a valid state|${TOO_MANY_AT_ONCE.source}`,
  'i',
);
const RETRY_TIMEOUT_SECONDS = 600;

/** A key that is named by its alias cannot be compared with the table's, and asking for the same key is refused. */
const SAME_ENCRYPTION = /Table is already encrypted/i;

function identify(table: TableDescription): FullIdentity {
  const { TableName, TableArn, TableId, StreamSpecification, LatestStreamArn } = table;
  const StreamArn = StreamSpecification?.StreamEnabled ? LatestStreamArn : undefined;
  return { physicalId: returned(TableName, 'TableName'), attributes: { Arn: TableArn, TableName, TableId, StreamArn } };
}

async function describe(context: ProviderContext, TableName: string): Promise<TableDescription> {
  const { Table } = await context.client(DynamoDBClient).send(new DescribeTableCommand({ TableName }));
  return returned(Table, 'Table');
}

/** A backfill can take hours, and as in CloudFormation a deploy does not wait for it. */
function ifStable(table: TableDescription | undefined): TableDescription | undefined {
  const indexes = (table?.GlobalSecondaryIndexes ?? []).filter((index) => !isBackfilling(index));
  const statuses = [
    table?.TableStatus,
    table?.SSEDescription?.Status,
    ...indexes.map(({ IndexStatus }) => IndexStatus),
  ];
  return statuses.some((status) => status?.endsWith('ING')) ? undefined : table;
}

function createInput(TableName: string, declared: TableProperties): CreateTableInput {
  const { AttributeDefinitions, KeySchema, BillingMode, TableClass, DeletionProtectionEnabled } = declared;
  const { GlobalSecondaryIndexes: global, LocalSecondaryIndexes: local } = declared;
  const { StreamSpecification, ResourcePolicy } = declared;
  return {
    TableName,
    AttributeDefinitions,
    KeySchema,
    BillingMode,
    TableClass,
    DeletionProtectionEnabled,
    ...capacityOf(declared, declared),
    GlobalSecondaryIndexes: global?.length ? global.map((index) => toGlobalIndex(declared, index)) : undefined,
    LocalSecondaryIndexes: local?.length ? local : undefined,
    StreamSpecification: StreamSpecification && { StreamEnabled: true, ...StreamSpecification },
    SSESpecification: declared.SSESpecification && toEncryption(declared),
    ResourcePolicy: ResourcePolicy && JSON.stringify(ResourcePolicy.PolicyDocument),
    Tags: someTags(declared.Tags),
  };
}

async function changeTable(
  context: ProviderContext,
  TableName: string,
  before: Partial<TableProperties>,
  after: TableProperties,
): Promise<FullIdentity> {
  const dynamo = context.client(DynamoDBClient);
  const live = new Stabilizer(context, async () => ifStable(await describe(context, TableName)));
  await live.step('check', (current) => void assertChangeable(current, after));
  for (const { name, request } of tableChanges(before, after)) {
    await live.step(name, (current) => {
      const input = request(current);
      if (input && mustAwaitBackfill(current, input)) return false;
      return input && ignoreError(SAME_ENCRYPTION, dynamo.send(new UpdateTableCommand({ TableName, ...input })));
    });
  }
  await live.step('settled', (current) => (insightsAwaitBackfill(current, before, after) ? false : undefined));
  await writeFeatures(context, TableName, before, after);

  const ResourceArn = arnOf(context.environment, 'dynamodb', `table/${TableName}`);
  await syncSettings(context, before, after, {
    ResourcePolicy: {
      step: 'policy',
      put: ({ PolicyDocument }) =>
        dynamo.send(new PutResourcePolicyCommand({ ResourceArn, Policy: JSON.stringify(PolicyDocument) })),
      remove: () => unlessMissing(dynamo.send(new DeleteResourcePolicyCommand({ ResourceArn }))),
    },
  });
  await syncTags(context, before.Tags, after.Tags, {
    set: (Tags) => dynamo.send(new TagResourceCommand({ ResourceArn, Tags })),
    remove: (TagKeys) => dynamo.send(new UntagResourceCommand({ ResourceArn, TagKeys })),
  });
  return identify((await live.stable()) ?? (await describe(context, TableName)));
}

export async function createTable(context: ProviderContext, declared: TableProperties): Promise<Identity> {
  const TableName = named(declared.TableName, 'TableName');
  let justSeen: TableDescription | undefined;
  const identity = await context.create({
    foundBy: 'name',
    async find() {
      justSeen = await unlessMissing(describe(context, TableName));
      return justSeen && identify(justSeen);
    },
    async create() {
      const call = context.client(DynamoDBClient).send(new CreateTableCommand(createInput(TableName, declared)));
      justSeen = (await retryOn(context, TOO_MANY_AT_ONCE, RETRY_TIMEOUT_SECONDS, call)).TableDescription;
      return identify(returned(justSeen, 'TableDescription'));
    },
  });
  context.reportIdentity(identity);
  await context.until('active', async () => {
    // A new table may not be visible yet.
    const current = justSeen ?? (await unlessMissing(describe(context, TableName)));
    return ifStable(current) !== undefined;
  });
  await retryOn(context, NOT_READY, RETRY_TIMEOUT_SECONDS, writeFeatures(context, TableName, {}, declared));
  return identity;
}

export const updateTable: typeof changeTable = (context, TableName, before, after) =>
  retryOn(context, NOT_READY, RETRY_TIMEOUT_SECONDS, changeTable(context, TableName, before, after));

/** The parts that do not depend on how the properties are arranged, which a global table therefore shares. */
export const tableParts = {
  replacedOn: ['KeySchema', 'LocalSecondaryIndexes'],
  usualSeconds: 8,
  ordered: ['KeySchema', 'GlobalSecondaryIndexes.KeySchema', 'LocalSecondaryIndexes.KeySchema'],
  describe: ({ physicalId }: Existing<object>, context: ProviderContext) => describe(context, physicalId),
  isDeleting: ({ TableStatus }: TableDescription) => TableStatus === 'DELETING',
  identify,
  deleteIfExists({ physicalId: TableName }: Existing<object>, context: ProviderContext) {
    const call = context.client(DynamoDBClient).send(new DeleteTableCommand({ TableName }));
    return retryOn(context, TOO_MANY_AT_ONCE, RETRY_TIMEOUT_SECONDS, call);
  },
  waitUntilGone: true,
};

export const table = defineProvider({
  ...tableParts,
  type: 'AWS::DynamoDB::Table',
  properties: tableProperties,
  toProperties: async (live, { properties }, context) =>
    (await import('./live-table')).liveTable(context, live, properties),
  create: (declared, context) => createTable(context, declared),
  update: ({ physicalId, properties: before }, after, context) => updateTable(context, physicalId, before, after),
});
