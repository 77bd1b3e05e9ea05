import { queue, ref, resource, topic } from '../../../support/stacks';
import { Rehearsal, refused } from '../rehearsal';
import { policyDocument, role } from '../samples';

const inlinePolicy = (PolicyName: string, action: string, Role: unknown = ref('Role')) =>
  resource('IAM::Policy', { PolicyName, Roles: [Role], PolicyDocument: policyDocument(action) });
const queuePolicy = (action: string, rest = {}) =>
  resource('SQS::QueuePolicy', { Queues: ['https://sqs/1/jobs'], PolicyDocument: policyDocument(action) }, rest);
const bucket = (BucketName: unknown) => resource('S3::Bucket', { BucketName });

describe('two resources that claim one name are refused while planning:', () => {
  const inline = { Policies: [{ PolicyName: 'p', PolicyDocument: policyDocument('s3:*') }] };
  test.each([
    ['buckets', { A: bucket('x'), B: bucket('x') }],
    [
      'queues, of which one spells its name out',
      { A: queue({ QueueName: 'a-b' }), B: queue({ QueueName: { 'Fn::Join': ['-', ['a', 'b']] } }) },
    ],
    ['roles, whose names ignore case', { A: role({ RoleName: 'x' }), B: role({ RoleName: 'X' }) }],
    ['policies on a new role', { Role: role(), A: inlinePolicy('p', 's3:*'), B: inlinePolicy('p', 'sqs:*') }],
    ['a role and a policy on it', { A: role(inline), B: inlinePolicy('p', 'sqs:*', ref('A')) }],
    [
      'a named role and a policy on it',
      { A: role({ RoleName: 'x', ...inline }), B: inlinePolicy('p', 'sqs:*', ref('A')) },
    ],
  ])('%s', async (_, template) => {
    await expect(new Rehearsal().deploy(template)).rejects.toMatchObject(
      refused('INVALID_TEMPLATE', 'A and B both declare'),
    );
  });

  test('but not policies of one name on two new roles', async () => {
    const template = {
      Role: role(),
      Other: role(),
      A: inlinePolicy('p', 's3:*'),
      B: inlinePolicy('p', 'sqs:*', ref('Other')),
    };
    expect(await new Rehearsal().calls(template)).toHaveLength(4);
  });
});

describe('a name that an old resource still has', () => {
  test('is refused while planning when the logical id is renamed, naming the old id', async () => {
    const stack = await Rehearsal.of({ Old: queue({ QueueName: 'jobs' }) });
    await expect(stack.deploy({ New: queue({ QueueName: 'jobs' }) })).rejects.toMatchObject(
      refused('REPLACEMENT_NEEDS_NEW_NAME', ':Old='),
    );
  });

  test('is refused when two resources trade names', async () => {
    const named = (a, b) => ({ A: queue({ QueueName: a }), B: queue({ QueueName: b }) });
    await expect((await Rehearsal.of(named('x', 'y'))).deploy(named('y', 'x'))).rejects.toMatchObject(
      refused('REPLACEMENT_NEEDS_NEW_NAME', 'but B has that name'),
    );
  });

  test('is free once a deploy has dropped the old resource', async () => {
    const stack = await Rehearsal.of({ Old: queue({ QueueName: 'jobs' }), Other: topic() });
    await stack.deploy({ Other: topic() });
    expect(await stack.calls({ New: queue({ QueueName: 'jobs' }), Other: topic() })).toEqual(['create New sdk']);
  });
});

describe('of two policies on one queue', () => {
  const First = queuePolicy('sqs:SendMessage');
  const Second = queuePolicy('sqs:*', { DependsOn: 'First' });

  test('the first is written again when the second goes, as the dry run says', async () => {
    const stack = await Rehearsal.of({ First, Second });
    expect(await stack.dryRun({ First })).toMatchObject([
      { logicalId: 'First', action: 'UPDATE', note: expect.stringContaining('overwritten') },
      { logicalId: 'Second', action: 'DELETE' },
    ]);
    expect(await stack.calls({ First })).toEqual(['update First sdk']);
    expect(await stack.calls({ First })).toEqual([]);
  });

  test('also when version 0.1.0, which did not note which is in force, deployed them', async () => {
    const stack = await Rehearsal.of({ First, Second });
    delete stack.record('First').overwritten;
    expect(await stack.calls({ First })).toEqual(['update First sdk']);
  });

  test('one that another stack declares is left, with a warning', async () => {
    const stack = await Rehearsal.of({ First });
    stack.claimedElsewhere = { 'queue policy 1/jobs': 'Theirs' };
    expect(await stack.destroy()).toMatchObject({ calls: [], warnings: [expect.stringContaining('deploy Theirs')] });
  });

  test('nothing is written when the one that is not in force goes', async () => {
    const stack = await Rehearsal.of({ First, Second });
    expect(await stack.calls({ Second: queuePolicy('sqs:*') })).toEqual([]);
  });

  test('a write that fails is tried again by the next deploy', async () => {
    const stack = await Rehearsal.of({ First, Second });
    stack.failing = ['update First sdk'];
    expect((await stack.deploy({ First })).failure).toBe('RESOURCE_FAILED');
    stack.failing = [];
    expect(await stack.calls({ First })).toEqual(['update First sdk']);
  });
});

test("a new resource that only shares its name with a role does not make that role's policies the stack's", async () => {
  const Policy = (Role: unknown, DependsOn: string) => ({ ...inlinePolicy('p', 's3:*', Role), DependsOn });
  const oursIn = async (template) => (await new Rehearsal().deploy(template)).sent.P.ours;
  expect(await oursIn({ Q: queue({ QueueName: 'orders' }), P: Policy('orders', 'Q') })).toEqual([]);
  expect(await oursIn({ R: role({ RoleName: 'orders' }), P: Policy('orders', 'R') })).toEqual(['role/orders/p']);
});

describe('what another stack has taken', () => {
  async function stackWith(template) {
    const stack = await Rehearsal.of(template);
    stack.claimedElsewhere = { 'AWS::S3::Bucket x': 'Theirs' };
    return stack;
  }

  test('is neither deleted nor emptied', async () => {
    const Empty = resource('Custom::S3AutoDeleteObjects', { ServiceToken: 'arn', BucketName: ref('Bucket') });
    const { calls, events } = await (await stackWith({ Bucket: bucket('x'), Empty })).destroy();
    expect(calls).toEqual([]);
    expect(events.filter(({ reason }) => reason?.includes('the stack Theirs'))).toHaveLength(2);
  });

  test('is not deleted to make room', async () => {
    const stack = await stackWith({ Bucket: bucket('x') });
    const result = await stack.deploy({ Bucket: bucket('x') }, { recreate: 'Bucket', allowDataLoss: 'Bucket' });
    expect(result).toMatchObject({ calls: [], failure: 'REPLACEMENT_NEEDS_NEW_NAME' });
  });
});

describe('of two resources that hold one setting', () => {
  const notesOf = (changes) => changes.map(({ note }) => note).sort();

  test('neither is listed as retained when both go, since either may be the one that removes it', async () => {
    const stack = await Rehearsal.of({ A: queuePolicy('sqs:*'), B: queuePolicy('sqs:*'), Other: topic() });
    const together = expect.stringMatching(/^deleted together with [AB]$/);
    expect(notesOf(await stack.dryRun({ Other: topic() }))).toEqual([together, undefined]);
    expect(notesOf(await stack.dryDestroy())).toEqual([together, undefined, undefined]);
  });

  test('both are listed as retained when one of them is', async () => {
    const stack = await Rehearsal.of({
      A: queuePolicy('sqs:*'),
      B: queuePolicy('sqs:*', { DeletionPolicy: 'Retain' }),
    });
    expect(notesOf(await stack.dryDestroy())).toEqual(['retained', expect.stringMatching(/^retained: it is also/)]);
  });
});
