import type { DBCluster, DBInstance } from '@aws-sdk/client-rds';
import { pickBy } from 'es-toolkit/object';
import { type Json, type JsonObject, same } from '../../../core/json';
import { fieldsOf, textOf } from '../../../resource-types/claims/reading';
import { type LiveProperties, UNCOMPARED } from '../../contract';
import { asDeclared, comparedIf, keyAsDeclared, sameIgnoringCase } from '../../kit/spelling';
import { exceeds, majorVersion } from './changes';
import { clusterState } from './cluster-api';
import type { Settings, State } from './database';
import { instanceState } from './instance-api';

/** These steer a call or hold a secret, so no description shows them. */
export const WRITE_ONLY = ['DeleteAutomatedBackups', 'MasterUserPassword'];

/** RDS changes the case of these. */
const ANY_CASE = [
  'DBClusterIdentifier',
  'DBClusterParameterGroupName',
  'DBInstanceIdentifier',
  'DBName',
  'DBParameterGroupName',
  'DBSubnetGroupName',
  'Engine',
  'OptionGroupName',
  'PreferredMaintenanceWindow',
];

/** A declared `8.0` stands for any `8.0.x`, and RDS moves to later minor versions unless it is told not to. */
function engineVersion({ AutoMinorVersionUpgrade, Engine, EngineVersion: live }: Settings, declared = ''): unknown {
  if (live?.startsWith(`${declared}.`)) return declared;
  const isMinorUpgrade = exceeds(live, declared) && majorVersion(Engine, live) === majorVersion(Engine, declared);
  return isMinorUpgrade && AutoMinorVersionUpgrade !== false ? UNCOMPARED : live;
}

/** A change that waits for the maintenance window counts as made. */
const settledSettings = ({ settings, pending }: State): Settings => ({
  ...settings,
  ...pickBy(pending, (value) => value !== undefined),
});

/** The properties that instances and clusters spell alike. */
function liveDatabase(live: DBInstance | DBCluster, state: State, declared: JsonObject): LiveProperties {
  const settings = settledSettings(state);
  const found: LiveProperties = { ...settings, DBSubnetGroupName: state.subnetGroupName };
  const key = (wanted: Json | undefined, arn: string | undefined): unknown => keyAsDeclared(textOf(wanted), arn);
  const hasInsights = settings.EnablePerformanceInsights;
  const insightsKey = declared.PerformanceInsightsKMSKeyId ?? declared.PerformanceInsightsKmsKeyId;
  const PerformanceInsightsKMSKeyId = comparedIf(hasInsights, key(insightsKey, live.PerformanceInsightsKMSKeyId));
  const respelled = ANY_CASE.map((name) => [
    name,
    asDeclared(textOf(declared[name]), textOf(found[name]), sameIgnoringCase),
  ]);
  return {
    ...found,
    ...Object.fromEntries(respelled),
    AssociatedRoles: state.roles.map(({ FeatureName, RoleArn }) => ({ FeatureName, RoleArn })),
    EngineVersion: engineVersion(settings, textOf(declared.EngineVersion)),
    KmsKeyId: key(declared.KmsKeyId, live.KmsKeyId),
    MasterUserSecret: comparedIf(settings.ManageMasterUserPassword, {
      KmsKeyId: key(fieldsOf(declared.MasterUserSecret).KmsKeyId, settings.MasterUserSecretKmsKeyId),
    }),
    MonitoringInterval: settings.MonitoringInterval ?? 0,
    MonitoringRoleArn: comparedIf(Boolean(settings.MonitoringInterval), settings.MonitoringRoleArn),
    PerformanceInsightsKMSKeyId,
    PerformanceInsightsKmsKeyId: PerformanceInsightsKMSKeyId,
    PerformanceInsightsRetentionPeriod: comparedIf(hasInsights, settings.PerformanceInsightsRetentionPeriod),
    Tags: live.TagList,
  };
}

/** An empty list stands for the VPC's default group. */
const securityGroups = ({ settings }: State, declared: Json | undefined): unknown =>
  comparedIf(!same(declared, []), settings.VpcSecurityGroupIds);

export function liveInstance(live: DBInstance, declared: JsonObject): LiveProperties {
  const state = instanceState(live);
  const { AllocatedStorage, MaxAllocatedStorage, MultiAZ } = settledSettings(state);
  const hasGrown = MaxAllocatedStorage !== undefined && exceeds(AllocatedStorage, textOf(declared.AllocatedStorage));
  return {
    ...liveDatabase(live, state, declared),
    AllocatedStorage: comparedIf(!hasGrown, AllocatedStorage),
    // A failover moves the instance to another zone.
    AvailabilityZone: comparedIf(!MultiAZ, live.AvailabilityZone),
    // RDS shows no limit while autoscaling is off, which a limit that equals the storage asks for.
    MaxAllocatedStorage: MaxAllocatedStorage ?? AllocatedStorage,
    VPCSecurityGroups: securityGroups(state, declared.VPCSecurityGroups),
    // A cluster decides the version of its instances.
    ...(live.DBClusterIdentifier && { EngineVersion: UNCOMPARED }),
  };
}

export function liveCluster(live: DBCluster, declared: JsonObject): LiveProperties {
  const state = clusterState(live);
  return {
    BacktrackWindow: 0,
    ClusterScalabilityType: 'standard',
    StorageType: 'aurora',
    ...pickBy(liveDatabase(live, state, declared), (value) => value !== undefined),
    // An Aurora cluster reports what its instances have.
    AutoMinorVersionUpgrade: comparedIf(!live.DBClusterMembers?.length, live.AutoMinorVersionUpgrade),
    VpcSecurityGroupIds: securityGroups(state, declared.VpcSecurityGroupIds),
  };
}
