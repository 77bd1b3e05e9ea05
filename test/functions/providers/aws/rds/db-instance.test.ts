import { dbInstance } from '../../../../../functions/providers/aws/rds/db-instance';
import { awsError, drive, recordOf, succeeded } from '../../harness/drive';
import { loseTaskAt } from '../../harness/faults';
import { inTurn, mockedService, operations, operationsOf, writes } from '../../harness/mocked';

const rds = mockedService('rds');
const orders = operationsOf(dbInstance, 'orders');
const small = { DBInstanceClass: 'db.t3.micro' };
const large = { DBInstanceClass: 'db.r6g.large' };
const login = { MasterUsername: 'owner', MasterUserPassword: 'first-password' };
const ROLLBACK = { isRollback: true };

const live = (rest = {}) => ({ DBInstanceIdentifier: 'orders', DBInstanceStatus: 'available', ...rest });
const shows = (...states: object[]) =>
  rds.on('DescribeDBInstances').callsFake(inTurn(...states.map((state) => ({ DBInstances: [live(state)] }))));
const status = (DBInstanceStatus: string, rest = {}) => ({ DBInstanceStatus, ...rest });
const modified = (changes: object) => [{ DBInstanceIdentifier: 'orders', ApplyImmediately: true, ...changes }];

describe('a create', () => {
  beforeEach(() => rds.on('CreateDBInstance').resolves({ DBInstance: live(status('creating')) }));

  test('waits for the endpoint, under a name in lower case, and stores no password', async () => {
    const Endpoint = { Address: 'orders.example', Port: 5432, HostedZoneId: 'Z1' };
    shows(status('creating'), status('backing-up'), { Endpoint });
    const outcome = await orders.create({ DBInstanceIdentifier: 'Orders', ...login });
    expect(succeeded(outcome)).toEqual({
      physicalId: 'orders',
      attributes: { 'Endpoint.Address': 'orders.example', 'Endpoint.Port': '5432', 'Endpoint.HostedZoneId': 'Z1' },
    });
    expect(outcome.tasks).toBe(3);
    expect(JSON.stringify(outcome.callbackContext)).not.toContain('first-password');
  });

  test.each(['failed', 'incompatible-network', 'inaccessible-encryption-credentials'])(
    'fails at the status %s, with the instance tracked',
    async (stuck) => {
      shows(status('creating'), status(stuck));
      expect(await orders.create({ DBInstanceIdentifier: 'orders' })).toMatchObject({
        error: { message: expect.stringContaining(`orders has the status ${stuck}`) },
        callbackContext: { tracked: { physicalId: 'orders' } },
      });
    },
  );

  test('is retried while its cluster is busy', async () => {
    rds.on('CreateDBInstance').callsFake(inTurn(awsError('InvalidDBClusterStateFault'), { DBInstance: live() }));
    shows({});
    const member = { DBInstanceIdentifier: 'orders', DBClusterIdentifier: 'shop' };
    expect(await orders.create(member)).toMatchObject({ status: 'done', tasks: 2 });
  });
});

describe('the wait after a modify', () => {
  test('does not believe a status that still says available', async () => {
    shows(small, small, status('modifying', small), status('modifying', large), large);
    const outcome = await orders.update(small, large);
    expect([outcome.status, outcome.waits]).toEqual(['done', [20_000, undefined, undefined]]);
    expect(writes(outcome)).toEqual(modified(large));
  });

  test('ends after a minute when the change never shows', async () => {
    shows({ EngineVersion: '15.4' }, { EngineVersion: '16.8' });
    const outcome = await orders.update({ EngineVersion: '15' }, { EngineVersion: '16' });
    expect([outcome.status, outcome.waits]).toEqual(['done', [20_000, 20_000, 20_000]]);
  });

  test.each([
    { PendingModifiedValues: large },
    { PendingModifiedValues: { MasterUserPassword: '****' } },
    { DBParameterGroups: [{ ParameterApplyStatus: 'applying' }] },
    { VpcSecurityGroups: [{ Status: 'adding' }] },
    { MasterUserSecret: { SecretStatus: 'creating' } },
  ])('lasts while the instance has %j', async (busy) => {
    shows(small, { ...large, ...busy }, status('storage-optimization', large));
    expect(await orders.update(small, large)).toMatchObject({ status: 'done', tasks: 2 });
  });

  test("fails with RDS's event when the change was given up", async () => {
    const Message = 'Database instance is in a state that cannot be upgraded: PreUpgrade checks failed.';
    shows({ EngineVersion: '15.4' });
    rds.on('DescribeEvents').resolves({ Events: [{ Message: 'Backing up DB instance' }, { Message }] });
    const startedAt = Date.now();
    const { error } = await orders.update({ EngineVersion: '15.4' }, { EngineVersion: '16.4' });
    expect(error.message).toBe(`RDS could not change orders: ${Message}`);
    expect(rds.firstInput('DescribeEvents').StartTime.getTime()).toBeGreaterThanOrEqual(startedAt);
  });
});

test('a modify is retried during a backup, and fails at once for a stopped instance', async () => {
  const refusal = awsError('InvalidDBInstanceStateFault');
  shows(status('backing-up', small), small, large);
  rds.on('ModifyDBInstance').callsFake(inTurn(refusal, {}, refusal));
  expect(await orders.update(small, large)).toMatchObject({ status: 'done', tasks: 2 });
  shows(status('stopped', small));
  expect(await orders.update(small, large)).toMatchObject({ error: refusal, tasks: 1 });
});

test.each(['stopped', 'storage-full'])('the rollback of a modify that was refused as %s succeeds', async (idle) => {
  shows(status(idle, { ...small, DBParameterGroups: [{ ParameterApplyStatus: 'pending-reboot' }] }));
  const outcome = await orders.update(large, small, { ...ROLLBACK, maxTasks: 3 });
  expect([outcome.status, writes(outcome)]).toEqual(['done', []]);
});

describe('a new parameter group', () => {
  const group = (DBParameterGroupName: string, ParameterApplyStatus: string) => ({
    DBParameterGroups: [{ DBParameterGroupName, ParameterApplyStatus }],
  });
  const [before, after] = [{ DBParameterGroupName: 'old' }, { DBParameterGroupName: 'new' }];
  const pending = group('new', 'pending-reboot');

  test('gets one reboot, even when the reply to it is lost', async () => {
    shows(group('old', 'in-sync'), pending, pending, status('rebooting', group('new', 'in-sync')));
    rds.on('RebootDBInstance').resolves({});
    const outcome = await orders.update(before, after, { wires: [loseTaskAt(5)], maxTasks: 4 });
    expect(operations(outcome).filter((name) => name === 'RebootDBInstance')).toHaveLength(1);
    expect([outcome.calls[5].operation, outcome.status]).toEqual(['RebootDBInstance', 'pending']);
  });

  test('is waited for until it is in sync', async () => {
    shows(group('old', 'in-sync'), pending, pending, pending, status('rebooting', pending), group('new', 'in-sync'));
    const outcome = await orders.update(before, after);
    expect([outcome.status, outcome.tasks]).toEqual(['done', 3]);
    expect(writes(outcome)).toEqual([...modified(after), { DBInstanceIdentifier: 'orders' }]);
  });

  test('gets no reboot without ApplyImmediately, and pending values are not waited for', async () => {
    shows({ ...small, ...group('old', 'in-sync') }, { ...small, ...pending, PendingModifiedValues: large });
    const deferred = { ...after, ...large, ApplyImmediately: false };
    const outcome = await orders.update({ ...before, ...small }, deferred);
    expect([outcome.status, outcome.tasks, writes(outcome)]).toEqual(['done', 1, modified(deferred)]);
  });

  test('gets no reboot from a change of tags', async () => {
    shows(pending);
    const outcome = await orders.update(after, { ...after, Tags: [{ Key: 'a', Value: 'b' }] });
    expect(operations(outcome)).toEqual(['DescribeDBInstances', 'AddTagsToResource']);
  });
});

describe('what a modify sends', () => {
  const size = (AllocatedStorage: number, rest = {}) => ({ AllocatedStorage, ...rest });
  const version = (EngineVersion: string, rest = {}) => ({ EngineVersion, ...rest });
  const managed = { MasterUsername: 'owner', ManageMasterUserPassword: true };
  const monitoring = (MonitoringInterval: number) => ({ MonitoringInterval, MonitoringRoleArn: 'role' });
  const [oldGroup, newGroup] = [{ DBParameterGroupName: 'old' }, { DBParameterGroupName: 'new' }];
  const postgres = { Engine: 'postgres' };
  const second = { MasterUserPassword: 'second-password' };

  async function sent(before, after, state, options = {}) {
    shows(state);
    const outcome = await orders.update(before, after, options);
    succeeded(outcome);
    expect(JSON.stringify(outcome.callbackContext)).not.toContain('-password');
    return writes(outcome);
  }

  test.each([
    ['no unchanged password', { ...login, ...small }, { ...login, ...large }, {}, large],
    ['no password that the record lacks after a failed delete', small, { ...login, ...large }, {}, large],
    ['a new password', login, { ...login, ...second }, {}, second],
    [
      'the password when RDS stops managing it',
      managed,
      { ...login, ...second },
      { MasterUserSecret: {} },
      { ManageMasterUserPassword: false, ...second },
    ],
    ['no size that autoscaling has passed', size(20), size(30), size(50), undefined],
    ['the grown size with new IOPS', size(20), size(20, { Iops: 4000 }), size(50), size(50, { Iops: 4000 })],
    [
      'the grown size as the limit that ends autoscaling',
      { MaxAllocatedStorage: 99 },
      {},
      size(50),
      { MaxAllocatedStorage: 50 },
    ],
    ['a smaller size, for RDS to refuse', size(50), size(20), size(50), size(20)],
    ['no version that RDS has passed', version('16.4'), version('16.6'), version('16.10'), undefined],
    ['an older version, for RDS to refuse', version('16.4'), version('15.4'), version('16.4'), version('15.4')],
    ['the role with a new monitoring interval', monitoring(60), monitoring(30), monitoring(60), monitoring(30)],
    ['no role when monitoring ends', monitoring(60), monitoring(0), monitoring(60), { MonitoringInterval: 0 }],
    [
      'nothing when deletion protection is merely removed',
      { DeletionProtection: true },
      {},
      { DeletionProtection: true },
      undefined,
    ],
    ['no setting that was changed by hand', size(20, small), size(30, small), size(20, large), size(30)],
    [
      'the engine of a container database',
      { Engine: 'oracle-ee' },
      { Engine: 'oracle-ee-cdb' },
      {},
      { Engine: 'oracle-ee-cdb' },
    ],
  ])('%s', async (_name, before, after, state, changes) => {
    expect(await sent(before, after, state)).toEqual(changes ? modified(changes) : []);
  });

  test.each([
    ['leaves the storage', size(50, { Iops: 4000 }), size(20, { Iops: 3000 }), size(50, { Iops: 4000 }), undefined],
    [
      'leaves a major upgrade and its group',
      version('16.4', newGroup),
      version('15.4', oldGroup),
      version('16.4', postgres),
      undefined,
    ],
    [
      'restores the group after a minor upgrade',
      version('16.6', newGroup),
      version('16.4', oldGroup),
      version('16.6', postgres),
      oldGroup,
    ],
    ['sends nothing for a change that was never made', large, small, small, undefined],
  ])('a rollback %s', async (_name, before, after, state, changes) => {
    expect(await sent(before, after, state, ROLLBACK)).toEqual(changes ? modified(changes) : []);
  });

  test('the old value, to cancel a pending one', async () => {
    const deferred = { ApplyImmediately: false };
    const state = { ...small, PendingModifiedValues: large };
    expect(await sent({ ...large, ...deferred }, { ...small, ...deferred }, state)).toEqual(
      modified({ ...small, ...deferred }),
    );
  });

  test('ApplyImmediately alone, to apply what was deferred', async () => {
    shows({ ...small, PendingModifiedValues: large }, large);
    expect(writes(await orders.update({ ...large, ApplyImmediately: false }, large))).toEqual(modified({}));
  });

  test('the storage first, when it is full', async () => {
    const full = status('storage-full', size(20, small));
    shows(full, full, full, size(40, small), size(40, small), size(40, large));
    const outcome = await orders.update(size(20, small), size(40, large));
    expect([outcome.status, writes(outcome)]).toEqual(['done', [...modified(size(40)), ...modified(large)]]);
  });
});

test('attributes that change by themselves are read on demand, as text', async () => {
  shows({ CertificateDetails: { CAIdentifier: 'ca', ValidTill: new Date(0) } });
  const read = await drive((context) => dbInstance.readAttributes(recordOf({ physicalId: 'orders' }, {}), context));
  expect(succeeded(read)).toMatchObject({
    DBInstanceStatus: 'available',
    'CertificateDetails.CAIdentifier': 'ca',
    'CertificateDetails.ValidTill': '1970-01-01T00:00:00.000Z',
  });
});
