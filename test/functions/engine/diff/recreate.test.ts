import { getAtt, parameter, queue, ref, resource, topic } from '../../../support/stacks';
import { Rehearsal, refused } from '../rehearsal';
import { group, lambda, permission, table } from '../samples';

const RECREATE = { recreate: 'It' };
const RETAIN = { DeletionPolicy: 'Retain', UpdateReplacePolicy: 'Retain' };

describe('recreate', () => {
  test('creates first when the name is generated, and repoints what uses it', async () => {
    const template = { It: queue(), User: parameter(ref('It')) };
    expect(await (await Rehearsal.of(template)).calls(template, RECREATE)).toEqual([
      'create It sdk',
      'update User sdk',
      'delete It sdk',
    ]);
  });

  test('deletes first when the name is declared, or with replace', async () => {
    const [named, unnamed] = [{ It: queue({ QueueName: 'jobs' }) }, { It: queue() }];
    expect(await (await Rehearsal.of(named)).calls(named, RECREATE)).toEqual(['delete It sdk', 'create It sdk']);
    expect(await (await Rehearsal.of(unnamed)).calls(unnamed, { ...RECREATE, replace: true })).toEqual([
      'delete It sdk',
      'create It sdk',
    ]);
  });

  test('keeps the layer', async () => {
    const template = { It: queue({ QueueName: 'jobs' }) };
    const stack = await Rehearsal.of(template);
    stack.record('It').provisionedBy = 'cc-api';
    expect(await stack.calls(template, RECREATE)).toEqual(['delete It cc-api', 'create It cc-api']);
  });

  test('refuses to lose data before anything has changed, unless allowDataLoss names the resource', async () => {
    const stack = await Rehearsal.of({ It: table('id'), Other: table('id') });
    const template = { It: table('id'), Other: table('id'), New: topic() };
    expect(await stack.dryRun(template, RECREATE)).toContainEqual(
      expect.objectContaining({ action: 'REPLACE', note: expect.stringContaining('STATEFUL_REPLACE_BLOCKED') }),
    );
    expect(await stack.deploy(template, { ...RECREATE, allowDataLoss: 'Other' })).toMatchObject({
      calls: [],
      failure: 'STATEFUL_REPLACE_BLOCKED',
      message: expect.stringContaining('allowDataLoss: Shop:It'),
    });
    expect((await stack.deploy(template, { ...RECREATE, allowDataLoss: 'It' })).failure).toBeUndefined();
  });

  test('needs no consent, and deletes nothing, when the resource is gone', async () => {
    const template = { It: table('id', { TableName: 'orders' }, RETAIN) };
    const stack = await Rehearsal.of(template);
    stack.gone = ['orders'];
    expect(await stack.deploy(template, RECREATE)).toMatchObject({ calls: ['create It sdk'], failure: undefined });
  });

  test('is a replacement in its events, unless the resource was gone', async () => {
    const stack = await Rehearsal.of({ It: queue({ QueueName: 'jobs' }) });
    const outcome = async () => {
      const { run } = await stack.plan('deploy', { It: queue({ QueueName: 'jobs' }) }, RECREATE);
      const { operation, replacement } = stack.carryOut(run).eventOptionsSent.at(-1);
      return [operation, replacement, run.result.counts];
    };
    expect(await outcome()).toMatchObject(['UPDATE', true, { created: 0, updated: 1 }]);
    stack.gone = ['jobs'];
    expect(await outcome()).toMatchObject(['CREATE', undefined, { created: 1, updated: 0 }]);
  });

  test.each([{}, { TableName: 'orders' }])('loses no data unless that is allowed: %j', async (properties) => {
    const template = { It: table('id', properties) };
    const stack = await Rehearsal.of(template);
    expect((await stack.dryRun(template, RECREATE)).map(({ losesData }) => losesData)).toEqual([undefined]);
    expect(await stack.dryRun(template, { ...RECREATE, allowDataLoss: 'It' })).toMatchObject([{ losesData: true }]);
  });

  test('makes again what went with the resource', async () => {
    const template = { It: lambda({ FunctionName: 'f' }), Allow: permission(getAtt('It')) };
    const stack = await Rehearsal.of(template);
    stack.gone = ['f'];
    expect(await stack.calls(template, RECREATE)).toEqual(['create It sdk', 'delete Allow sdk', 'create Allow sdk']);
  });

  test('is named by the error for an update of what AWS cannot find', async () => {
    const stack = await Rehearsal.of({ It: queue() });
    Object.assign(stack, {
      failing: ['update It sdk'],
      error: { name: 'E', message: 'No.', awsErrorCode: 'QueueDoesNotExist' },
    });
    expect((await stack.deploy({ It: queue({ DelaySeconds: 1 }) })).message).toContain('--recreate Shop:It');
  });
});

describe('a change that the handler answers with NotUpdatable', () => {
  async function refusing(template) {
    const stack = await Rehearsal.of(template);
    const error = { name: 'E', message: 'No.', awsErrorCode: 'NotUpdatable' };
    return Object.assign(stack, { failing: ['update It cc-api'], failsHalfway: true, error });
  }

  test('replaces the resource, and repoints what uses it', async () => {
    const template = (Path) => ({ It: group({ Path }), User: parameter(ref('It')) });
    expect(await (await refusing(template('/a/'))).deploy(template('/b/'))).toMatchObject({
      calls: ['update It cc-api', 'create It cc-api', 'update User sdk', 'delete It cc-api'],
      failure: undefined,
    });
  });

  test.each([
    ['REPLACEMENT_NEEDS_NEW_NAME', (value) => group({ GroupName: 'g', Path: value }), { replace: true }],
    [
      'STATEFUL_REPLACE_BLOCKED',
      (value) => resource('EC2::Volume', { AvailabilityZone: value }),
      { allowDataLoss: 'It' },
    ],
  ])('is under the usual guards: %s', async (code, It, consent) => {
    const stack = await refusing({ It: It('/a/') });
    expect(await stack.deploy({ It: It('/b/') })).toMatchObject({ calls: ['update It cc-api'], failure: code });
    expect((await stack.deploy({ It: It('/b/') }, consent)).failure).toBeUndefined();
  });

  test('is foreseen by the dry run where the schema allows for it', async () => {
    const stack = await Rehearsal.of({ It: group({ Path: '/a/' }) });
    stack.facts = { 'AWS::IAM::Group': { conditionalCreateOnly: [['Path']] } };
    expect(await stack.dryRun({ It: group({ Path: '/b/' }) })).toMatchObject([
      { action: 'UPDATE', note: 'may be replaced, because of Path' },
    ]);
  });
});

describe('an address', () => {
  const Metadata = { 'aws:cdk:path': 'Shop/Orders/Resource' };
  const template = { Orders1A2B: queue({}, { Metadata }), Other: queue() };

  test.each(['Orders1A2B', 'Shop:Orders1A2B', 'Shop/Orders/Resource', 'Shop/Orders', '/Shop/Orders'])(
    '%s names the resource in the template, and in the state',
    async (address) => {
      const stack = await Rehearsal.of(template);
      expect(await stack.calls(template, { recreate: address })).toEqual([
        'create Orders1A2B sdk',
        'delete Orders1A2B sdk',
      ]);
      expect((await stack.destroy({ retain: address })).calls).toEqual(['delete Other sdk']);
    },
  );

  test('names what a rollback is to skip', async () => {
    const stack = new Rehearsal();
    stack.failing = ['create Bad sdk'];
    await stack.deploy({ ...template, Bad: topic({}, { DependsOn: 'Other' }) }, { noRollback: true });
    expect((await stack.rollback(['Shop/Orders'])).calls).toEqual(['delete Other sdk']);
  });

  test.each([
    [{ recreate: 'Shop/Order' }, 'Did you mean "Shop/Orders"'],
    [{ allowDataLoss: 'Else:Orders1A2B' }, 'there is no resource'],
    [{ recreate: 'Shop/Orders', recreateViaCcApi: 'Orders1A2B' }, 'contradict'],
  ])('is refused in %j', async (options, reason) => {
    await expect((await Rehearsal.of(template)).deploy(template, options)).rejects.toMatchObject(
      refused('INVALID_INPUT', reason),
    );
  });

  test('that fits two resources is refused, with the addresses that fit one', async () => {
    const twins = { ...template, Other: queue({}, { Metadata: { 'aws:cdk:path': 'Shop/Orders/Default' } }) };
    await expect((await Rehearsal.of(twins)).deploy(twins, { recreate: 'Shop/Orders' })).rejects.toMatchObject(
      refused('INVALID_INPUT', 'Shop:Orders1A2B, Shop:Other'),
    );
  });
});
