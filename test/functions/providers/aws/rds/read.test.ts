import { writes } from '../../harness/mocked';
import { readingsOf } from '../../harness/readings';

const instance = readingsOf('AWS::RDS::DBInstance', 'shop');
const live = (fields: object) => ({
  DescribeDBInstances: { DBInstances: [{ DBInstanceStatus: 'available', Engine: 'mysql', ...fields }] },
});
const key = 'arn:aws:kms:us-east-1:123456789012:key/1234';

test.each([
  ['a major version', { EngineVersion: '8.0' }, { EngineVersion: '8.0.35', AutoMinorVersionUpgrade: false }],
  ['an automatic upgrade', { EngineVersion: '8.0.9' }, { EngineVersion: '8.0.35', AutoMinorVersionUpgrade: true }],
  ['storage that grew by itself', { AllocatedStorage: '20' }, { AllocatedStorage: 40, MaxAllocatedStorage: 100 }],
  ['a limit that turns autoscaling off', { MaxAllocatedStorage: 20 }, { AllocatedStorage: 20 }],
  ['a failover', { AvailabilityZone: 'us-east-1a' }, { AvailabilityZone: 'us-east-1b', MultiAZ: true }],
  [
    'a deferred change',
    { DBInstanceClass: 'large' },
    { DBInstanceClass: 'small', PendingModifiedValues: { DBInstanceClass: 'large' } },
  ],
  ["a key's id", { KmsKeyId: '1234' }, { KmsKeyId: key }],
  ["a key's alias", { KmsKeyId: 'alias/shop' }, { KmsKeyId: key }],
  [
    'a feature that is off',
    { MonitoringInterval: 0, MonitoringRoleArn: 'arn:role', PerformanceInsightsRetentionPeriod: 7 },
    {},
  ],
  [
    'names in lower case',
    { DBInstanceIdentifier: 'Shop', Engine: 'MySQL', PreferredMaintenanceWindow: 'Sun:05:00-Sun:06:00' },
    { DBInstanceIdentifier: 'shop', PreferredMaintenanceWindow: 'sun:05:00-sun:06:00' },
  ],
  [
    'members that RDS renames',
    { DBParameterGroupName: 'tuned', OptionGroupName: 'audit', Port: '3306', VPCSecurityGroups: ['sg-2', 'sg-1'] },
    {
      DBParameterGroups: [{ DBParameterGroupName: 'tuned' }],
      OptionGroupMemberships: [{ OptionGroupName: 'audit' }],
      Endpoint: { Port: 3306 },
      VpcSecurityGroups: [{ VpcSecurityGroupId: 'sg-1' }, { VpcSecurityGroupId: 'sg-2' }],
    },
  ],
])('an instance has not drifted for %s', async (_name, declared, found) => {
  expect(await instance.differences(declared, live(found))).toEqual({});
});

test.each([
  ['an upgrade by hand', { EngineVersion: '8.0.9' }, { EngineVersion: '8.0.35', AutoMinorVersionUpgrade: false }],
  ['a major upgrade', { EngineVersion: '8.0' }, { EngineVersion: '8.4.3', AutoMinorVersionUpgrade: true }],
  ['storage that was added by hand', { AllocatedStorage: '20' }, { AllocatedStorage: 40 }],
  ['another key', { KmsKeyId: '234' }, { KmsKeyId: key }],
])('an instance has drifted for %s', async (_name, declared, found) => {
  expect(Object.keys(await instance.differences(declared, live(found)))).toEqual(Object.keys(declared));
});

test('a revert sends what drifted, and never the password', async () => {
  const declared = { DeletionProtection: true, MasterUsername: 'admin', MasterUserPassword: 'old' };
  const found = { DeletionProtection: false, MasterUsername: 'admin' };
  const outcome = await instance.revert(declared, {
    DescribeDBInstances: () => live(found).DescribeDBInstances,
    ModifyDBInstance: ({ DeletionProtection }) => Object.assign(found, { DeletionProtection }),
  });
  expect(writes(outcome)).toEqual([{ DBInstanceIdentifier: 'shop', DeletionProtection: true, ApplyImmediately: true }]);
});

test('a cluster has not drifted for the defaults that RDS leaves out', async () => {
  const declared = {
    BacktrackWindow: 0,
    ClusterScalabilityType: 'standard',
    StorageType: 'aurora',
    EnableHttpEndpoint: true,
  };
  const DescribeDBClusters = { DBClusters: [{ Status: 'available', HttpEndpointEnabled: true }] };
  expect(await readingsOf('AWS::RDS::DBCluster', 'shop').differences(declared, { DescribeDBClusters })).toEqual({});
});
