import {
  AddRoleToDBInstanceCommand,
  type DBInstance,
  DescribeDBInstancesCommand,
  ModifyDBInstanceCommand,
  RDSClient,
  RemoveRoleFromDBInstanceCommand,
} from '@aws-sdk/client-rds';
import { pick } from 'es-toolkit/object';
import type { Attributes, ProviderContext } from '../../contract';
import { returned } from '../../kit/identity';
import { renamedInReply } from './common';
import type { Database, State } from './database';

const READ_AS_THEY_ARE = [
  'AutomaticRestartTime',
  'CertificateDetails',
  'DBInstanceStatus',
  'DBSystemId',
  'InstanceCreateTime',
  'IsStorageConfigUpgradeAvailable',
  'LatestRestorableTime',
  'PercentProgress',
  'ReadReplicaDBClusterIdentifiers',
  'ReadReplicaDBInstanceIdentifiers',
  'ResumeFullAutomationModeTime',
  'SecondaryAvailabilityZone',
  'StatusInfos',
  'StorageOperationPercentProgress',
  'StorageOperationStatus',
] as const;

export async function describeInstance(context: ProviderContext, DBInstanceIdentifier: string): Promise<DBInstance> {
  const reply = await context.client(RDSClient).send(new DescribeDBInstancesCommand({ DBInstanceIdentifier }));
  return returned(reply.DBInstances?.[0], 'DBInstance');
}

export function instanceState(live: DBInstance): State {
  const { DBParameterGroups = [], OptionGroupMemberships = [], AssociatedRoles = [] } = live;
  const { AdditionalStorageVolumes: _volumes, DBSecurityGroups: _groups, ...sameNames } = live;
  const parts = [live.VpcSecurityGroups, live.DomainMemberships, OptionGroupMemberships, AssociatedRoles];
  // A new certificate stays pending until a restart, which nothing here asks for.
  const { CACertificateIdentifier, ProcessorFeatures, ...pending } = live.PendingModifiedValues ?? {};
  return {
    status: returned(live.DBInstanceStatus, 'DBInstanceStatus'),
    partStatuses: [
      ...parts.flatMap((list = []) => list.map(({ Status }) => Status)),
      ...DBParameterGroups.map(({ ParameterApplyStatus }) => ParameterApplyStatus),
      live.MasterUserSecret?.SecretStatus,
    ],
    settings: {
      ...sameNames,
      ...renamedInReply(live),
      CACertificateIdentifier: CACertificateIdentifier ?? live.CACertificateIdentifier,
      DBParameterGroupName: DBParameterGroups[0]?.DBParameterGroupName,
      OptionGroupName: OptionGroupMemberships[0]?.OptionGroupName,
      Port: live.Endpoint?.Port,
    } as State['settings'],
    pending: {
      ...pending,
      AdditionalStorageVolumes: undefined,
      EnableIAMDatabaseAuthentication: pending.IAMDatabaseAuthenticationEnabled,
      ProcessorFeatures: ProcessorFeatures?.length ? ProcessorFeatures : undefined,
    },
    roles: AssociatedRoles,
    subnetGroupName: live.DBSubnetGroup?.DBSubnetGroupName,
  };
}

export function instanceNamed(context: ProviderContext, DBInstanceIdentifier: string): Database {
  const rds = context.client(RDSClient);
  return {
    context,
    id: DBInstanceIdentifier,
    sourceType: 'db-instance',
    describe: async () => instanceState(await describeInstance(context, DBInstanceIdentifier)),
    modify: ({ Port: DBPortNumber, ...changes }) =>
      rds.send(new ModifyDBInstanceCommand({ ...changes, DBInstanceIdentifier, DBPortNumber })),
    addRole: ({ RoleArn, FeatureName }) =>
      rds.send(new AddRoleToDBInstanceCommand({ DBInstanceIdentifier, RoleArn, FeatureName })),
    removeRole: ({ RoleArn, FeatureName }) =>
      rds.send(new RemoveRoleFromDBInstanceCommand({ DBInstanceIdentifier, RoleArn, FeatureName })),
  };
}

/** The attributes that the state keeps. */
export const instanceAttributes = (live: DBInstance): Attributes => ({
  DBInstanceArn: live.DBInstanceArn,
  DbiResourceId: live.DbiResourceId,
  'Endpoint.Address': live.Endpoint?.Address,
  'Endpoint.HostedZoneId': live.Endpoint?.HostedZoneId,
  'Endpoint.Port': live.Endpoint?.Port?.toString(),
  'MasterUserSecret.SecretArn': live.MasterUserSecret?.SecretArn,
});

/** The rest are read only when a template uses one, since most of them change by themselves. */
export function allInstanceAttributes(live: DBInstance): Attributes {
  const { CertificateDetails: certificate, Endpoint, ListenerEndpoint: listener } = live;
  const endpoint = (of: DBInstance['Endpoint']): object | undefined => of && { ...of, Port: of.Port?.toString() };
  const others = {
    ...pick(live, READ_AS_THEY_ARE),
    Endpoint: endpoint(Endpoint),
    ListenerEndpoint: endpoint(listener),
    'ListenerEndpoint.Address': listener?.Address,
    'ListenerEndpoint.HostedZoneId': listener?.HostedZoneId,
    'ListenerEndpoint.Port': listener?.Port?.toString(),
    'CertificateDetails.CAIdentifier': certificate?.CAIdentifier,
    'CertificateDetails.ValidTill': certificate?.ValidTill,
  };
  // Going through JSON turns the dates into text.
  return { ...JSON.parse(JSON.stringify(others)), ...instanceAttributes(live) };
}
