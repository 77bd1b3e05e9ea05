import {
  DescribeContinuousBackupsCommand,
  DescribeContributorInsightsCommand,
  DescribeKinesisStreamingDestinationCommand,
  DescribeTimeToLiveCommand,
  DynamoDBClient,
  GetResourcePolicyCommand,
  ListTagsOfResourceCommand,
  type TableDescription,
  type Tag,
} from '@aws-sdk/client-dynamodb';
import { unlessMissing } from '../../../core/aws-errors';
import { type LiveProperties, type ProviderContext, UNCOMPARED } from '../../contract';
import { isAutoScaled } from '../../kit/auto-scaling';
import { inShapeOf } from '../../kit/from-api';
import { comparedIf, keyAsDeclared } from '../../kit/spelling';
import { type Capacity, isOnDemand, type TableProperties, tableProperties } from './table-properties';

type Declared = Partial<TableProperties>;
type Live = Pick<TableDescription, keyof Capacity>;

type LiveIndex = LiveProperties & { IndexName?: string };
export type LiveTable = LiveProperties & { GlobalSecondaryIndexes?: LiveIndex[] };

const NO_LIMITS = { MaxReadRequestUnits: -1, MaxWriteRequestUnits: -1 };

const isOn = (status: string | undefined): boolean => status === 'ENABLED' || status === 'ENABLING';

async function throughputOf(context: ProviderContext, id: string, live: Live, declared: Capacity): Promise<object> {
  const units = (['ReadCapacityUnits', 'WriteCapacityUnits'] as const).map(async (name) => {
    const [wanted, actual] = [declared.ProvisionedThroughput?.[name], live.ProvisionedThroughput?.[name]];
    const dimension = `dynamodb:${id.includes('/index/') ? 'index' : 'table'}:${name}`;
    const isScaled = (wanted ?? actual) !== actual && (await isAutoScaled(context, id, dimension));
    return [name, comparedIf(!isScaled, actual)];
  });
  return Object.fromEntries(await Promise.all(units));
}

async function insightsOf(
  dynamo: DynamoDBClient,
  address: { TableName: string | undefined; IndexName?: string },
  declared: Declared['ContributorInsightsSpecification'],
): Promise<object | undefined> {
  if (!declared) return undefined;
  const live = await dynamo.send(new DescribeContributorInsightsCommand(address));
  const { ContributorInsightsStatus, ContributorInsightsMode = 'ACCESSED_AND_THROTTLED_KEYS' } = live;
  return { Enabled: isOn(ContributorInsightsStatus), Mode: comparedIf(declared.Enabled, ContributorInsightsMode) };
}

async function tagsOf(dynamo: DynamoDBClient, ResourceArn: string | undefined, NextToken?: string): Promise<Tag[]> {
  const { Tags = [], NextToken: next } = await dynamo.send(new ListTagsOfResourceCommand({ ResourceArn, NextToken }));
  return next ? [...Tags, ...(await tagsOf(dynamo, ResourceArn, next))] : Tags;
}

type Reader = (dynamo: DynamoDBClient, table: TableDescription, declared: Declared) => Promise<unknown>;

/** The settings that have their own calls. Each is read only when it is declared. */
const READERS: Partial<Record<keyof TableProperties, Reader>> = {
  ContributorInsightsSpecification: (dynamo, { TableName }, declared) =>
    insightsOf(dynamo, { TableName }, declared.ContributorInsightsSpecification),

  async KinesisStreamSpecification(dynamo, { TableName }) {
    const reply = await dynamo.send(new DescribeKinesisStreamingDestinationCommand({ TableName }));
    const active = reply.KinesisDataStreamDestinations?.find(({ DestinationStatus = '' }) =>
      ['ACTIVE', 'ENABLING', 'UPDATING'].includes(DestinationStatus),
    );
    return active && { ApproximateCreationDateTimePrecision: 'MILLISECOND', ...active };
  },

  async PointInTimeRecoverySpecification(dynamo, { TableName }, { PointInTimeRecoverySpecification: declared }) {
    const reply = await dynamo.send(new DescribeContinuousBackupsCommand({ TableName }));
    const live = reply.ContinuousBackupsDescription?.PointInTimeRecoveryDescription;
    return {
      PointInTimeRecoveryEnabled: isOn(live?.PointInTimeRecoveryStatus),
      RecoveryPeriodInDays: comparedIf(declared?.PointInTimeRecoveryEnabled, live?.RecoveryPeriodInDays),
    };
  },

  async ResourcePolicy(dynamo, { TableArn: ResourceArn }) {
    const reply = await unlessMissing(dynamo.send(new GetResourcePolicyCommand({ ResourceArn })));
    return reply && { PolicyDocument: reply.Policy };
  },

  Tags: (dynamo, { TableArn }) => tagsOf(dynamo, TableArn),

  async TimeToLiveSpecification(dynamo, { TableName }, { TimeToLiveSpecification: declared }) {
    const { TimeToLiveDescription: live } = await dynamo.send(new DescribeTimeToLiveCommand({ TableName }));
    const Enabled = isOn(live?.TimeToLiveStatus);
    return { Enabled, AttributeName: comparedIf(Enabled || declared?.Enabled, live?.AttributeName) };
  },
};

function encryptionOf({ SSEDescription: live }: TableDescription, { SSESpecification: declared }: Declared): object {
  return {
    SSEEnabled: live !== undefined && !live.Status?.startsWith('DISABL'),
    SSEType: comparedIf(declared?.SSEEnabled, live?.SSEType),
    KMSMasterKeyId: comparedIf(declared?.SSEEnabled, keyAsDeclared(declared?.KMSMasterKeyId, live?.KMSMasterKeyArn)),
  };
}

export async function liveTable(
  context: ProviderContext,
  table: TableDescription,
  declared: Declared,
): Promise<LiveTable> {
  const dynamo = context.client(DynamoDBClient);
  const { TableName, StreamSpecification: stream } = table;
  // DynamoDB ignores the kind of capacity that the billing mode does not use.
  const capacityOf = async (id: string, part: Live, wanted: Capacity = {}): Promise<LiveProperties> => ({
    ProvisionedThroughput: isOnDemand(declared) ? UNCOMPARED : await throughputOf(context, id, part, wanted),
    OnDemandThroughput: comparedIf(isOnDemand(declared), { ...NO_LIMITS, ...part.OnDemandThroughput }),
  });
  const indexes: LiveIndex[] = [];
  // An index that is being deleted no longer counts, nor do the attributes that only it has as keys.
  const globalIndexes = table.GlobalSecondaryIndexes?.filter(({ IndexStatus }) => IndexStatus !== 'DELETING') ?? [];
  for (const index of globalIndexes) {
    const { IndexName, KeySchema, Projection } = index;
    const wanted = declared.GlobalSecondaryIndexes?.find((other) => other.IndexName === IndexName);
    const insights = await insightsOf(dynamo, { TableName, IndexName }, wanted?.ContributorInsightsSpecification);
    const capacity = await capacityOf(`table/${TableName}/index/${IndexName}`, index, wanted);
    indexes.push({ IndexName, KeySchema, Projection, ...capacity, ContributorInsightsSpecification: insights });
  }
  const keys = [table, ...globalIndexes, ...(table.LocalSecondaryIndexes ?? [])].flatMap((one) => one.KeySchema ?? []);
  const live: LiveTable = {
    ...inShapeOf(tableProperties, table),
    ...(await capacityOf(`table/${TableName}`, table, declared)),
    AttributeDefinitions: table.AttributeDefinitions?.filter(({ AttributeName }) =>
      keys.some((key) => key.AttributeName === AttributeName),
    ),
    BillingMode: table.BillingModeSummary?.BillingMode ?? 'PROVISIONED',
    GlobalSecondaryIndexes: indexes,
    SSESpecification: encryptionOf(table, declared),
    StreamSpecification: stream?.StreamEnabled ? { StreamViewType: stream.StreamViewType } : undefined,
    TableClass: table.TableClassSummary?.TableClass ?? 'STANDARD',
  };
  for (const [name, read] of Object.entries(READERS) as [keyof TableProperties, Reader][]) {
    if (declared[name]) Object.assign(live, { [name]: await read(dynamo, table, declared) });
  }
  return live;
}
