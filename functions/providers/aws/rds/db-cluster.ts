import {
  type ClusterScalabilityType,
  CreateDBClusterCommand,
  type DBCluster,
  DisableHttpEndpointCommand,
  EnableHttpEndpointCommand,
  RDSClient,
} from '@aws-sdk/client-rds';
import { omit, pick } from 'es-toolkit/object';
import * as z from 'zod';
import type { JsonObject } from '../../../core/json';
import { holdsSecret } from '../../../secrets/tokens';
import { orReset } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { returned } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { someTags } from '../../kit/tags';
import { choice, decimal, flag, integer, text, texts } from '../../kit/values';
import { retryTimeoutOf } from '../../runtime/retry-class';
import { deleteCluster } from '../../snapshot/rds-delete';
import { allClusterAttributes, clusterAttributes, clusterNamed, describeCluster } from './cluster-api';
import { normalized, sharedProperties, sharedSettings, storedName, tagCalls } from './common';
import type { Database, Settings } from './database';
import { liveCluster, WRITE_ONLY } from './live-database';
import { modify } from './modify';
import { syncRoles } from './roles';
import { waitUntilStable } from './waits';

/** CloudFormation uses this port for PostgreSQL too, where RDS itself would use 5432. */
const DEFAULT_PORT = 3306;
const DEFAULT_BACKUP_DAYS = 1;

const settings = z.object({
  ...sharedSettings,
  BacktrackWindow: integer,
  DBClusterParameterGroupName: text,
  EnableLocalWriteForwarding: flag,
  ServerlessV2ScalingConfiguration: z
    .object({ MaxCapacity: decimal, MinCapacity: decimal, SecondsUntilAutoPause: integer })
    .partial(),
  VpcSecurityGroupIds: texts,
});

/** Restores, replicas, global databases, Serverless v1 and Multi-AZ DB clusters are left to Cloud Control. */
const properties = settings
  .extend({
    ...sharedProperties,
    ClusterScalabilityType: choice<ClusterScalabilityType>(),
    DatabaseName: text,
    EnableHttpEndpoint: flag,
    PerformanceInsightsEnabled: flag,
    PerformanceInsightsKmsKeyId: text,
  })
  .partial();
type Properties = z.output<typeof properties>;

const SENT_ON_CREATE = [
  'ClusterScalabilityType',
  'DatabaseName',
  'DBSubnetGroupName',
  'EnableHttpEndpoint',
  'KmsKeyId',
  'StorageEncrypted',
] as const;

function replacedBetween(before: JsonObject, after: JsonObject): string[] {
  const isUpgrade = before.Engine === 'aurora' && after.Engine === 'aurora-mysql';
  // Two references to secrets may give the same name, so those are compared by the update.
  const isHidden = holdsSecret([before.MasterUsername, after.MasterUsername]);
  return [...(isUpgrade ? [] : ['Engine']), ...(isHidden || !after.MasterUsername ? [] : ['MasterUsername'])];
}

const settingsOf = (declared: Properties): Settings =>
  normalized({
    ...pick(declared, settings.keyof().options),
    EnablePerformanceInsights: declared.PerformanceInsightsEnabled,
    MasterUserSecretKmsKeyId: declared.MasterUserSecret?.KmsKeyId,
    PerformanceInsightsKMSKeyId: declared.PerformanceInsightsKmsKeyId,
  });

/** A modify switches the Data API only for Serverless v1. */
async function switchDataApi(database: Database, isOn: boolean): Promise<void> {
  const { context, id } = database;
  await context.call('data api', async () => {
    const { DBClusterArn: ResourceArn, HttpEndpointEnabled = false } = await describeCluster(context, id);
    if (HttpEndpointEnabled === isOn) return;
    const rds = context.client(RDSClient);
    const call = isOn
      ? rds.send(new EnableHttpEndpointCommand({ ResourceArn }))
      : rds.send(new DisableHttpEndpointCommand({ ResourceArn }));
    await retryOn(context, /^InvalidResourceState/, retryTimeoutOf('busy', 0), call);
  });
  await waitUntilStable(database, 'data api', {
    isReached: ({ settings: { EnableHttpEndpoint = false } }) => EnableHttpEndpoint === isOn,
  });
}

export const dbCluster = defineProvider({
  type: 'AWS::RDS::DBCluster',
  client: RDSClient,
  properties: properties.shape,
  replacedBetween,
  usualSeconds: 45,
  describe: ({ physicalId }, context) => describeCluster(context, physicalId),
  isDeleting: ({ Status }) => Status === 'deleting',
  identify: (live: DBCluster) => ({
    physicalId: returned(live.DBClusterIdentifier, 'DBClusterIdentifier'),
    attributes: clusterAttributes(live),
  }),
  readAttributes: async ({ physicalId }, context) => allClusterAttributes(await describeCluster(context, physicalId)),
  tags: ({ physicalId }, context) => tagCalls(context, 'cluster', physicalId),
  writeOnly: WRITE_ONLY,
  toProperties: (live, { declared }) => liveCluster(live, declared),

  async create(declared, context) {
    const physicalId = storedName(declared.DBClusterIdentifier, 'DBClusterIdentifier');
    const command = new CreateDBClusterCommand({
      ...settingsOf(declared),
      ...pick(declared, SENT_ON_CREATE),
      DBClusterIdentifier: physicalId,
      Engine: declared.Engine,
      Port: declared.Port ?? DEFAULT_PORT,
      Tags: someTags(declared.Tags),
    });
    const { attributes = {} } = await context.createNamed(physicalId, async () =>
      returned((await context.send(command)).DBCluster, 'DBCluster'),
    );
    // A role may be refused after the wait, and instances would then block the delete of the failed cluster.
    if (!declared.AssociatedRoles?.length) {
      // The secret that RDS manages may have no value yet.
      context.reportIdentity({ physicalId, attributes: omit(attributes, ['MasterUserSecret.SecretArn']) });
    }
    const database = clusterNamed(context, physicalId);
    await waitUntilStable(database, 'create', { awaitsPending: true });
    await syncRoles(database, [], declared.AssociatedRoles);
    return { physicalId, attributes: clusterAttributes(await describeCluster(context, physicalId)) };
  },

  async update({ physicalId, properties: recorded }, declared, context) {
    const database = clusterNamed(context, physicalId);
    // A cluster has no property for this, and CloudFormation always allows it.
    const always = { AllowMajorVersionUpgrade: true };
    const after = {
      ...settingsOf(declared),
      BackupRetentionPeriod: orReset(
        recorded.BackupRetentionPeriod,
        declared.BackupRetentionPeriod,
        DEFAULT_BACKUP_DAYS,
      ),
      Port: orReset(recorded.Port, declared.Port, DEFAULT_PORT),
    };
    await modify(database, 'modify', { ...settingsOf(recorded), ...always }, { ...after, ...always });
    const hasDataApi = orReset(recorded.EnableHttpEndpoint, declared.EnableHttpEndpoint, false);
    if (hasDataApi !== undefined && hasDataApi !== recorded.EnableHttpEndpoint)
      await switchDataApi(database, hasDataApi);
    await syncRoles(database, recorded.AssociatedRoles, declared.AssociatedRoles);
    return { attributes: clusterAttributes(await describeCluster(context, physicalId)) };
  },

  delete: ({ physicalId, properties: recorded }, context) => deleteCluster(context, physicalId, recorded),
});
