import { DeleteTableCommand, DynamoDBClient, PutItemCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import { Route53 } from '@aws-sdk/client-route-53';
import { DeleteQueueCommand, GetQueueAttributesCommand, ListQueuesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { useProject } from '../cli/harness';
import { captureCli } from '../support/cli';
import { useCloud } from '../support/cloud';
import { readingBack } from '../support/read-back';
import { failing, parameter, queue, ref, resource, stacksIn, table } from '../support/stacks';

const local = useCloud();
const write = useProject();
const { client, run } = local;
const { deploy, deployed, state } = stacksIn(local);
const { valueAt } = readingBack(local);

const RETAIN = { DeletionPolicy: 'Retain' };
const cli = (line: string) => captureCli(line.split(' '));
const queuesOf = async (QueueNamePrefix: string) =>
  ((await client(SQSClient).send(new ListQueuesCommand({ QueueNamePrefix }))).QueueUrls ?? [])
    .map((url) => url.split('/').at(-1))
    .sort();
const deleteQueue = (QueueUrl: string) => client(SQSClient).send(new DeleteQueueCommand({ QueueUrl }));
const itemsIn = async (TableName: string) => (await client(DynamoDBClient).send(new ScanCommand({ TableName }))).Count;
const putItem = (TableName: string) =>
  client(DynamoDBClient).send(new PutItemCommand({ TableName, Item: { id: { S: '1' } } }));

test('a destroy after a failed rename keeps the retained original', async () => {
  await deployed('Kept', { It: queue({ QueueName: 'kept-old' }, RETAIN) });
  await deploy('Kept', { It: queue({ QueueName: 'kept-new' }), Bad: failing('It') }, { noRollback: true });
  expect(await run('destroy', { stackName: 'Kept' })).toMatchObject({ status: 'SUCCEEDED' });
  expect(await queuesOf('kept-')).toEqual(['kept-old']);
});

test('a rollback keeps the new resource when the old one was deleted by hand', async () => {
  const template = (QueueName: string) => ({ It: queue({ QueueName }), User: parameter(ref('It'), { Name: 'user' }) });
  await deployed('Lost', template('lost-old'));
  const { physicalId } = (await state('Lost')).resources.It;
  await deploy('Lost', { ...template('lost-new'), Bad: failing('User') }, { noRollback: true });
  await deleteQueue(physicalId);
  expect(await run('rollback', { stackName: 'Lost' })).toMatchObject({ error: 'ROLLBACK_INCOMPLETE' });
  expect([await queuesOf('lost-'), await valueAt('user')]).toEqual([['lost-new'], expect.stringContaining('lost-new')]);
  await deployed('Lost', template('lost-new'));
  expect(await queuesOf('lost-')).toEqual(['lost-new']);
});

test('a stack takes back the table that its failed first deploy retained, with its data', async () => {
  const Orders = table({ TableName: 'orders' }, RETAIN);
  expect(await deploy('First', { Orders, Bad: failing('Orders') })).toMatchObject({ error: 'RESOURCE_FAILED' });
  await putItem('orders');
  await deployed('First', { Orders });
  expect([(await state('First')).resources.Orders.physicalId, await itemsIn('orders')]).toEqual(['orders', 1]);
});

test('two of one name, and a renamed logical id, are refused before any change', async () => {
  const bucket = resource('S3::Bucket', { BucketName: 'twice' });
  const Early = queue({ QueueName: 'clash-early' });
  expect(await deploy('Clash', { Early, A: bucket, B: bucket })).toMatchObject({ error: 'INVALID_TEMPLATE' });
  await deployed('Clash', { Old: queue({ QueueName: 'clash-jobs' }) });
  expect(await deploy('Clash', { Early, New: queue({ QueueName: 'clash-jobs' }) })).toMatchObject({
    error: 'REPLACEMENT_NEEDS_NEW_NAME',
    cause: expect.stringContaining(':Old='),
  });
  expect(await queuesOf('clash-')).toEqual(['clash-jobs']);
});

describe('by the command line', () => {
  const templateFile = (Resources: object) => write({ 'template.json': JSON.stringify({ Resources }) });

  test('the error for a queue that was deleted by hand names a flag that makes it again', async () => {
    const jobs = (DelaySeconds: number) => ({ Jobs: queue({ QueueName: 'gone-jobs', DelaySeconds }) });
    await deployed('Gone', jobs(1));
    const { physicalId: QueueUrl } = (await state('Gone')).resources.Jobs;
    await deleteQueue(QueueUrl);
    templateFile(jobs(2));
    const { failure } = await cli('deploy Gone --template template.json');
    const [advice] = /--recreate [\w:]+/.exec(failure.message);
    expect(await cli(`deploy Gone --template template.json ${advice}`)).toMatchObject({ exitCode: 0 });
    const { Attributes } = await client(SQSClient).send(
      new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }),
    );
    expect(Attributes.DelaySeconds).toBe('2');
  });

  test('a table is recreated only with --allow-data-loss, unless it is gone', async () => {
    const Data = table({ TableName: 'data' }, { Metadata: { 'aws:cdk:path': 'Store/Data/Resource' } });
    await deployed('Store', { Data });
    await putItem('data');
    templateFile({ Data });
    const line = 'deploy Store --template template.json --recreate Store/Data';
    expect([(await cli(line)).failure.code, await itemsIn('data')]).toEqual(['STATEFUL_REPLACE_BLOCKED', 1]);
    expect([(await cli(`${line} --allow-data-loss Store:Data`)).exitCode, await itemsIn('data')]).toEqual([0, 0]);
    await client(DynamoDBClient).send(new DeleteTableCommand({ TableName: 'data' }));
    expect([(await cli(line)).exitCode, await itemsIn('data')]).toEqual([0, 0]);
  });

  test('destroy --retain says what the kept resource would lose, before it asks', async () => {
    await deployed('Uses', {
      Dead: queue({ QueueName: 'uses-dead' }),
      Jobs: queue({ QueueName: 'uses-jobs' }, { DependsOn: 'Dead' }),
    });
    const unasked = await cli('destroy Uses --retain Jobs');
    expect([unasked.failure.code, unasked.stderr]).toEqual([
      'CONFIRMATION_REQUIRED',
      expect.stringContaining('it uses Uses:Dead'),
    ]);
    const { stdout } = await cli('destroy Uses --retain Jobs --yes --json');
    expect([JSON.parse(stdout).warnings, await queuesOf('uses-')]).toEqual([
      [expect.stringContaining('it uses Uses:Dead')],
      ['uses-jobs'],
    ]);
  });
});

test("a record set's Ref has no trailing dot, unless an earlier release recorded it with one", async () => {
  const { HostedZone } = await client(Route53).createHostedZone({ Name: 'example.com', CallerReference: 'ref' });
  const shared = { HostedZoneId: HostedZone.Id, Name: 'www.example.com.', TTL: 60 };
  const pointingAt = (Type: string, value: string) => ({
    Record: resource('Route53::RecordSet', { ...shared, Type, ResourceRecords: [value] }),
    Host: parameter(ref('Record'), { Name: 'host' }),
  });
  const [ipv4, ipv6] = [pointingAt('A', '192.0.2.1'), pointingAt('AAAA', '2001:db8::1')];
  await deployed('Dns', ipv4);
  await deployed('Dns', ipv6);
  expect(await valueAt('host')).toBe('www.example.com');

  await stacksIn(local).editState('Dns', ({ resources }) => delete resources.Record.refValue);
  await deployed('Dns', ipv6);
  expect(await valueAt('host')).toBe('www.example.com.');
  await deployed('Dns', pointingAt('A', '192.0.2.2'));
  expect(await valueAt('host')).toBe('www.example.com.');
});
