import { pick } from 'es-toolkit/object';
import * as z from 'zod';
import type { JsonObject } from '../../../core/json';
import { type LiveProperties, type ProviderContext, ProvisioningError, type SdkProvider } from '../../contract';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { integer, text } from '../../kit/values';
import type { LiveTable } from './live-table';
import { createTable, tableParts, updateTable } from './table';
import { type Capacity, localIndex, type TableProperties, tableProperties } from './table-properties';

// A global table with one replica is an ordinary table whose properties are arranged differently. Provisioned capacity
// is left to Cloud Control, because for this type it always comes with auto scaling.

const table = z.object(tableProperties);
const readLimit = { ReadOnDemandThroughputSettings: z.object({ MaxReadRequestUnits: integer.optional() }).optional() };
const writeLimit = {
  WriteOnDemandThroughputSettings: z.object({ MaxWriteRequestUnits: integer.optional() }).optional(),
};

const replicaIndex = table.pick({ ContributorInsightsSpecification: true }).extend({ ...readLimit, IndexName: text });

const replica = table
  .pick({
    ContributorInsightsSpecification: true,
    DeletionProtectionEnabled: true,
    KinesisStreamSpecification: true,
    PointInTimeRecoverySpecification: true,
    ResourcePolicy: true,
    TableClass: true,
    Tags: true,
  })
  .extend({
    ...readLimit,
    GlobalSecondaryIndexes: z.array(replicaIndex).optional(),
    Region: text,
    SSESpecification: z.object({ KMSMasterKeyId: text }).optional(),
  });

const properties = {
  ...table.pick({
    AttributeDefinitions: true,
    BillingMode: true,
    KeySchema: true,
    LocalSecondaryIndexes: true,
    StreamSpecification: true,
    TableName: true,
    TimeToLiveSpecification: true,
  }).shape,
  ...writeLimit,
  GlobalSecondaryIndexes: z.array(localIndex.extend(writeLimit)).optional(),
  Replicas: z.array(replica),
  SSESpecification: tableProperties.SSESpecification.unwrap().omit({ KMSMasterKeyId: true }).optional(),
};

type Declared = PropertiesOf<typeof properties>;

function limitsOf(
  { WriteOnDemandThroughputSettings: write }: PropertiesOf<typeof writeLimit>,
  { ReadOnDemandThroughputSettings: read }: PropertiesOf<typeof readLimit> = {},
): Capacity {
  const limits = { ...read, ...write };
  return { OnDemandThroughput: Object.keys(limits).length > 0 ? limits : undefined };
}

/** The properties of the `AWS::DynamoDB::Table` that this is. */
function asTable(declared: Partial<Declared>): Partial<TableProperties> {
  const [local] = declared.Replicas ?? [];
  return {
    ...declared,
    ...local,
    ...limitsOf(declared, local),
    SSESpecification: declared.SSESpecification && { ...declared.SSESpecification, ...local?.SSESpecification },
    GlobalSecondaryIndexes: declared.GlobalSecondaryIndexes?.map((index) => {
      const settings = local?.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === index.IndexName);
      return { ...index, ...settings, ...limitsOf(index, settings) };
    }),
  };
}

/** A replica's settings change one by one, so a revert must not hear of those that the template leaves out. */
const declaredOf = (live: LiveProperties, declared: object | undefined): LiveProperties =>
  declared ? pick(live, Object.keys(declared)) : live;

/** The reverse of `asTable`. The table and its replica each take the properties that their schemas have. */
function asGlobalTable(live: LiveTable, regions: string[], home: string, declared: Partial<Declared>): LiveProperties {
  const withLimits = (part: LiveProperties): LiveProperties => ({
    ...part,
    ReadOnDemandThroughputSettings: part.OnDemandThroughput,
    WriteOnDemandThroughputSettings: part.OnDemandThroughput,
  });
  const [local] = declared.Replicas ?? [];
  const indexes = live.GlobalSecondaryIndexes ?? [];
  // A replica lists only the indexes that it has settings for.
  const GlobalSecondaryIndexes = indexes.flatMap((index) => {
    const settings = local?.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === index.IndexName);
    return settings ? [declaredOf(withLimits(index), settings)] : [];
  });
  const Replicas = [
    declaredOf({ ...withLimits(live), GlobalSecondaryIndexes, Region: home }, local),
    ...regions.filter((Region) => Region !== home).map((Region) => ({ Region })),
  ];
  return inShapeOf(properties, { ...withLimits(live), GlobalSecondaryIndexes: indexes.map(withLimits), Replicas });
}

/** Refuses what CloudFormation refuses and DynamoDB would never hear of. */
function wantedTable(declared: Declared, { environment: { region } }: ProviderContext): TableProperties {
  const { AttributeDefinitions, KeySchema, GlobalSecondaryIndexes = [], Replicas } = declared;
  const [local] = Replicas;
  if (local?.Region !== region) {
    throw new ProvisioningError(`Replicas has none in the stack's own region. Add one with the Region ${region}.`);
  }
  for (const { IndexName } of local.GlobalSecondaryIndexes ?? []) {
    if (GlobalSecondaryIndexes.some((index) => index.IndexName === IndexName)) continue;
    throw new ProvisioningError(
      `The replica has settings for the index ${IndexName}, which the table lacks. Remove them, or add the index.`,
    );
  }
  if (local.SSESpecification && !declared.SSESpecification?.SSEEnabled) {
    throw new ProvisioningError("The replica names a KMS key, so set SSEEnabled in the table's SSESpecification.");
  }
  return { ...asTable(declared), AttributeDefinitions, KeySchema };
}

const inOneRegion = defineProvider({
  ...tableParts,
  type: 'AWS::DynamoDB::GlobalTable',
  properties,
  leavesUnhandledBehind: true,
  async toProperties(description, { properties: declared }, context) {
    const live = await (await import('./live-table')).liveTable(context, description, asTable(declared));
    const regions = description.Replicas?.flatMap(({ RegionName }) => RegionName ?? []) ?? [];
    return asGlobalTable(live, regions, context.environment.region, declared);
  },
  create: (declared, context) => createTable(context, wantedTable(declared, context)),
  update: ({ physicalId, properties: before }, after, context) =>
    updateTable(context, physicalId, asTable(before), wantedTable(after, context)),
});

const hasSeveralReplicas = ({ Replicas }: JsonObject): boolean => Array.isArray(Replicas) && Replicas.length > 1;

export const globalTable: SdkProvider = {
  ...inOneRegion,
  unhandled: (declared) => [...(hasSeveralReplicas(declared) ? ['Replicas'] : []), ...inOneRegion.unhandled(declared)],
};
