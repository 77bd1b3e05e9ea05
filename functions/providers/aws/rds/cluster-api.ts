import {
  AddRoleToDBClusterCommand,
  type DBCluster,
  DescribeDBClustersCommand,
  ModifyDBClusterCommand,
  RDSClient,
  RemoveRoleFromDBClusterCommand,
} from '@aws-sdk/client-rds';
import { pick } from 'es-toolkit/object';
import type { Attributes, ProviderContext } from '../../contract';
import { returned } from '../../kit/identity';
import { renamedInReply } from './common';
import type { Database, State } from './database';

export async function describeCluster(context: ProviderContext, DBClusterIdentifier: string): Promise<DBCluster> {
  const reply = await context.client(RDSClient).send(new DescribeDBClustersCommand({ DBClusterIdentifier }));
  return returned(reply.DBClusters?.[0], 'DBCluster');
}

export function clusterState(live: DBCluster): State {
  const { AssociatedRoles = [], PendingModifiedValues: pending = {}, LocalWriteForwardingStatus: forwarding } = live;
  // A managed secret and a domain stay in their first status until the cluster has an instance.
  const ofMembers = [live.MasterUserSecret?.SecretStatus, live.DomainMemberships?.[0]?.Status, forwarding];
  return {
    status: returned(live.Status, 'Status'),
    partStatuses: [...AssociatedRoles.map(({ Status }) => Status), ...(live.DBClusterMembers?.length ? ofMembers : [])],
    settings: {
      ...live,
      ...renamedInReply(live),
      DBClusterParameterGroupName: live.DBClusterParameterGroup,
      EnableHttpEndpoint: live.HttpEndpointEnabled,
      EnableLocalWriteForwarding: forwarding && !forwarding.startsWith('disabl'),
    },
    pending: {
      ...pick(pending, ['EngineVersion', 'MasterUserPassword', 'StorageType']),
      EnableIAMDatabaseAuthentication: pending.IAMDatabaseAuthenticationEnabled,
    },
    roles: AssociatedRoles,
    subnetGroupName: live.DBSubnetGroup,
  };
}

export function clusterNamed(context: ProviderContext, DBClusterIdentifier: string): Database {
  const rds = context.client(RDSClient);
  return {
    context,
    id: DBClusterIdentifier,
    sourceType: 'db-cluster',
    describe: async () => clusterState(await describeCluster(context, DBClusterIdentifier)),
    modify: (changes) => rds.send(new ModifyDBClusterCommand({ ...changes, DBClusterIdentifier })),
    addRole: (role) => rds.send(new AddRoleToDBClusterCommand({ DBClusterIdentifier, ...role })),
    removeRole: (role) => rds.send(new RemoveRoleFromDBClusterCommand({ DBClusterIdentifier, ...role })),
  };
}

export const clusterAttributes = (live: DBCluster): Attributes => ({
  DBClusterArn: live.DBClusterArn,
  DBClusterResourceId: live.DbClusterResourceId,
  'Endpoint.Address': live.Endpoint,
  'Endpoint.Port': live.Port?.toString(),
  'MasterUserSecret.SecretArn': live.MasterUserSecret?.SecretArn,
  'ReadEndpoint.Address': live.ReaderEndpoint,
});

/** The rest are read only when a template uses one. */
export const allClusterAttributes = (live: DBCluster): Attributes => ({
  ...clusterAttributes(live),
  StorageEncryptionType: live.StorageEncryptionType,
  StorageThroughput: live.StorageThroughput,
  Endpoint: live.Endpoint && { Address: live.Endpoint, Port: String(live.Port) },
  ReadEndpoint: live.ReaderEndpoint && { Address: live.ReaderEndpoint },
});
