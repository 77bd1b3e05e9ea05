import { CreateDBInstanceCommand, type DBInstance, RDSClient, RebootDBInstanceCommand } from '@aws-sdk/client-rds';
import { omit, pick } from 'es-toolkit/object';
import * as z from 'zod';
import type { JsonObject } from '../../../core/json';
import { defineProvider } from '../../kit/define';
import { returned } from '../../kit/identity';
import { someTags } from '../../kit/tags';
import { flag, integer, text, texts, toFlag } from '../../kit/values';
import { deleteInstance } from '../../snapshot/rds-delete';
import { normalized, sharedProperties, sharedSettings, storedName, tagCalls } from './common';
import type { Database, Settings, State } from './database';
import { allInstanceAttributes, describeInstance, instanceAttributes, instanceNamed } from './instance-api';
import { liveInstance, WRITE_ONLY } from './live-database';
import { modify } from './modify';
import { syncRoles } from './roles';
import { waitUntilStable, whenIdle } from './waits';

const settings = z.object({
  ...sharedSettings,
  AllocatedStorage: integer,
  AllowMajorVersionUpgrade: flag,
  ApplyImmediately: flag,
  CACertificateIdentifier: text,
  DBInstanceClass: text,
  DBParameterGroupName: text,
  EnablePerformanceInsights: flag,
  Iops: integer,
  LicenseModel: text,
  MaxAllocatedStorage: integer,
  MultiAZ: flag,
  OptionGroupName: text,
  PerformanceInsightsKMSKeyId: text,
  ProcessorFeatures: z.array(z.object({ Name: text, Value: text }).partial()),
  PromotionTier: integer,
  PubliclyAccessible: flag,
  StorageThroughput: integer,
});

/** Restores and read replicas are left to Cloud Control. */
const properties = settings
  .extend({
    ...sharedProperties,
    AvailabilityZone: text,
    CharacterSetName: text,
    DBInstanceIdentifier: text,
    DBName: text,
    Timezone: text,
    VPCSecurityGroups: texts,
  })
  .partial();
type Properties = z.output<typeof properties>;

const FIXED_AT_CREATE = [
  'AvailabilityZone',
  'CharacterSetName',
  'DBClusterIdentifier',
  'DBName',
  'DBSubnetGroupName',
  'KmsKeyId',
  'StorageEncrypted',
  'Timezone',
] as const;

/** The changes of engine that RDS makes in place, as "old new". */
const ENGINE_UPGRADE = /^(aurora aurora-mysql|oracle-se1? oracle-se2|(oracle-ee|oracle-se2) \2-cdb)$/i;

function replacedBetween(before: JsonObject, after: JsonObject): string[] {
  const becomesMultiAz = !after.AvailabilityZone && toFlag(after.MultiAZ) === true;
  return [
    ...(ENGINE_UPGRADE.test(`${before.Engine} ${after.Engine}`) ? [] : ['Engine']),
    ...(becomesMultiAz || !(before.AvailabilityZone || after.AvailabilityZone) ? [] : ['AvailabilityZone']),
    ...(before.PerformanceInsightsKMSKeyId ? ['PerformanceInsightsKMSKeyId'] : []),
  ];
}

const settingsOf = (declared: Properties): Settings =>
  normalized({
    ...pick(declared, settings.keyof().options),
    // Of the engine's upgrades, only that to a container database is asked for by name. The rest follow the version.
    Engine: declared.Engine?.endsWith('-cdb') ? declared.Engine : undefined,
    MasterUserSecretKmsKeyId: declared.MasterUserSecret?.KmsKeyId,
    VpcSecurityGroupIds: declared.VPCSecurityGroups,
  });

/** An instance whose storage is full refuses every other change until it has more. */
async function growFullStorage(database: Database, before: Settings, after: Settings): Promise<void> {
  if ((after.AllocatedStorage ?? 0) <= (before.AllocatedStorage ?? 0)) return;
  const isFull = await database.context.once(
    'is full',
    async () => (await database.describe()).status === 'storage-full',
  );
  const grown = { ...before, ...pick(after, ['AllocatedStorage', 'Iops']), ApplyImmediately: true };
  if (isFull) await modify(database, 'grow storage', before, grown);
}

/** A new parameter group, and a change to a static parameter, take effect only at a reboot. */
async function rebootIfPending(database: Database): Promise<void> {
  const { context, id: DBInstanceIdentifier } = database;
  const isInSync = ({ partStatuses }: State): boolean => !partStatuses.includes('pending-reboot');
  await context.call('reboot', async () => {
    const state = await database.describe();
    if (isInSync(state)) return;
    const command = new RebootDBInstanceCommand({ DBInstanceIdentifier });
    await whenIdle(context, context.client(RDSClient).send(command), state.status);
  });
  await waitUntilStable(database, 'reboot', { isReached: isInSync });
}

export const dbInstance = defineProvider({
  type: 'AWS::RDS::DBInstance',
  client: RDSClient,
  properties: properties.shape,
  changesInPlace: ['Port'],
  replacedBetween,
  usualSeconds: 360,
  describe: ({ physicalId }, context) => describeInstance(context, physicalId),
  isDeleting: ({ DBInstanceStatus }) => DBInstanceStatus === 'deleting',
  identify: (live: DBInstance) => ({
    physicalId: returned(live.DBInstanceIdentifier, 'DBInstanceIdentifier'),
    attributes: instanceAttributes(live),
  }),
  readAttributes: async ({ physicalId }, context) => allInstanceAttributes(await describeInstance(context, physicalId)),
  tags: ({ physicalId }, context) => tagCalls(context, 'db', physicalId),
  writeOnly: [...WRITE_ONLY, 'AllowMajorVersionUpgrade', 'ApplyImmediately'],
  toProperties: (live, { declared }) => liveInstance(live, declared),

  async create(declared, context) {
    const physicalId = storedName(declared.DBInstanceIdentifier, 'DBInstanceIdentifier');
    const command = new CreateDBInstanceCommand({
      ...omit(settingsOf(declared), ['AllowMajorVersionUpgrade', 'ApplyImmediately', 'AdditionalStorageVolumes']),
      ...pick(declared, FIXED_AT_CREATE),
      DBInstanceIdentifier: physicalId,
      DBInstanceClass: declared.DBInstanceClass,
      Engine: declared.Engine,
      Tags: someTags(declared.Tags),
    });
    const { attributes = {} } = await context.createNamed(physicalId, async () =>
      returned((await whenIdle(context, context.send(command))).DBInstance, 'DBInstance'),
    );
    context.reportIdentity({ physicalId, attributes: pick(attributes, ['DBInstanceArn', 'DbiResourceId']) });
    const database = instanceNamed(context, physicalId);
    await waitUntilStable(database, 'create', { awaitsPending: true });
    await syncRoles(database, [], declared.AssociatedRoles);
    // An instance has no endpoint until it is available.
    return { physicalId, attributes: instanceAttributes(await describeInstance(context, physicalId)) };
  },

  async update({ physicalId, properties: recorded }, declared, context) {
    const database = instanceNamed(context, physicalId);
    const [before, after] = [settingsOf(recorded), settingsOf(declared)];
    await growFullStorage(database, before, after);
    const isModified = await modify(database, 'modify', before, after);
    if (isModified && after.ApplyImmediately !== false) await rebootIfPending(database);
    await syncRoles(database, recorded.AssociatedRoles, declared.AssociatedRoles);
    return { attributes: instanceAttributes(await describeInstance(context, physicalId)) };
  },

  delete: ({ physicalId, properties: recorded }, context) => deleteInstance(context, physicalId, recorded),
});
