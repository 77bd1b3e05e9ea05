import { parameter, queue, ref, resource, table } from '../../../support/stacks';
import { refusal } from '../region';
import { App, at, nested } from './app';

let app: App;
beforeEach(() => {
  app = new App();
});

const shop = (resources: object, fields = {}) => app.deploy({ Shop: resources }, fields);
const lastRunId = () => app.sent.at(-1).Detail.runId;

/** Deploys, and returns the physical ids at these addresses. */
async function deployed(resources: object, ...addresses: string[]) {
  await shop(resources);
  app.asked();
  return addresses.map((address) => app.idAt(address));
}

describe('a rename', () => {
  const moves = { Old: 'New' };

  test('calls nothing, is shown as a move, and can be repeated', async () => {
    const [id] = await deployed({ Old: table(), Reader: parameter(ref('Old')) }, 'Shop:Old');
    const renamed = { New: table(), Reader: parameter(ref('New')) };
    expect((await app.diff({ Shop: renamed }, { moves })).outputs[0].changes).toMatchObject([
      { action: 'MOVE', logicalId: 'New', movedFrom: 'Shop:Old' },
    ]);
    await shop(renamed, { moves });
    const state = app.stateOf('Shop');
    expect(await shop(renamed, { moves })).toEqual([]);
    expect([app.idAt('Shop:New'), app.idAt('Shop:Old'), app.asked()]).toEqual([id, undefined, []]);
    expect(app.stateOf('Shop')).toEqual(state);
  });

  test('never gives the name to a new resource at the old address, also when repeated', async () => {
    const [id] = await deployed({ Old: table() }, 'Shop:Old');
    await shop({ Old: table(), New: table() }, { moves });
    await shop({ Old: table(), New: table() }, { moves });
    expect([app.idAt('Shop:New'), app.asked()]).toEqual([id, ['create Shop:Old']]);
    expect(app.idAt('Shop:Old')).not.toBe(id);
  });

  test('outlasts a rollback, with its dependents, and the old template moves it back', async () => {
    const old = { Old: table(), Reader: parameter(ref('Old')) };
    const [id] = await deployed(old, 'Shop:Old');
    const failing = shop({ New: table(), Reader: parameter(ref('New')), Bad: queue() }, { moves });
    await expect(failing).rejects.toMatchObject({ code: 'RESOURCE_FAILED' });
    expect(app.stateOf('Shop').resources).toMatchObject({ New: { physicalId: id }, Reader: { dependencies: ['New'] } });
    await shop(old);
    expect([app.idAt('Shop:Old'), app.asked()]).toEqual([id, ['create Shop:Bad']]);
  });

  test('waits for a journal, unless it is done', async () => {
    await deployed({ Old: table() });
    const fail = (resources, fields = {}) =>
      shop(
        { ...resources, Made: queue(), Bad: queue({}, { DependsOn: 'Made' }) },
        { noRollback: true, ...fields },
      ).catch(({ code }) => code);
    expect(await fail({ Old: table() })).toBe('RESOURCE_FAILED');
    await expect(shop({ New: table() }, { moves })).rejects.toMatchObject(refusal('MOVE_BLOCKED', 'rollback Shop'));
    await app.command('rollback', 'Shop');
    expect(await fail({ New: table() }, { moves })).toBe('RESOURCE_FAILED');
    await shop({ New: table() }, { moves });
    expect(app.asked()).not.toContainEqual(expect.stringMatching(/Old|New/));
  });

  test('takes along what awaits its delete', async () => {
    await deployed({ Old: queue() });
    const state = app.stateOf('Shop');
    const record = { ...state.resources.Old, physicalId: 'earlier' };
    app.store('Shop', { ...state, pendingDeletes: [{ logicalId: 'Old', cause: 'replaced', record }] });
    await shop({ New: queue() }, { moves });
    expect([app.asked(), app.requests.at(-1).operation.existing.physicalId]).toEqual([['delete Shop:New'], 'earlier']);
  });

  test('keeps the name of a layer for its next version', async () => {
    const layer = (S3Key) => resource('Lambda::LayerVersion', { Content: { S3Bucket: 'code', S3Key } });
    await deployed({ Old: layer('one') });
    await shop({ New: layer('two') }, { moves });
    await shop({ New: layer('three') });
    const names = app.requests.flatMap(({ operation }) => operation.generatedName ?? []);
    expect(names).toEqual([expect.stringMatching(/^Shop-Old-/), names[0], names[0]]);
  });

  test('tells a handler where its resource was created', async () => {
    const ServiceToken = 'arn:aws:lambda:us-east-1:123456789012:function:handler';
    const thing = (Version) => resource('Custom::Thing', { ServiceToken, Version });
    await deployed({ Old: thing(1) });
    await shop({ Child: nested({ New: thing(2) }) }, { moves });
    const [created, updated] = app.requests;
    expect(updated.operation.existing.origin).toMatchObject({ logicalId: 'Old', stackId: created.stackId });
  });

  test('is harmless where the stack is new', async () => {
    expect(await shop({ New: table() }, { moves })).toEqual([expect.stringContaining('its stack is new')]);
    expect(await shop({ New: table() }, { moves })).toEqual([expect.stringContaining('Nothing was moved to New')]);
  });
});

test('a swap is made once, and a return to the release before it swaps back', async () => {
  const [a, b] = await deployed({ A: queue({ DelaySeconds: 1 }), B: queue({ DelaySeconds: 2 }) }, 'Shop:A', 'Shop:B');
  const release = lastRunId();
  const swap = () =>
    shop({ A: queue({ DelaySeconds: 2 }), B: queue({ DelaySeconds: 1 }) }, { moves: { A: 'B', B: 'A' } });
  expect([await swap(), await swap()]).toEqual([[], [expect.stringContaining('have swapped already')]]);
  expect([app.idAt('Shop:A'), app.idAt('Shop:B')]).toEqual([b, a]);
  await app.run('deploy', undefined, { release });
  expect([app.idAt('Shop:A'), app.idAt('Shop:B'), app.asked()]).toEqual([a, b, []]);
});

test('a return to a release is refused if another resource has taken the old address', async () => {
  await deployed({ Old: table() });
  const release = lastRunId();
  await shop({ Old: table(), New: table() }, { moves: { Old: 'New' } });
  await expect(app.preview('deploy', { stackName: 'Shop', release })).rejects.toMatchObject(
    refusal('INVALID_INPUT', 'Shop:New cannot move to Shop:Old, which has a resource already'),
  );
});

test('a new stack does not skip a move from a stack that is not in the deploy', async () => {
  const moves = { 'Other/Orders': 'Shop/Orders' };
  await expect(shop({ Orders: at('Shop/Orders/Resource', table()) }, { moves })).rejects.toMatchObject(
    refusal('INVALID_INPUT', 'deployed together'),
  );
});

test('a chain shifts each resource once, and the old template shifts them back', async () => {
  const old = { A: queue(), B: queue() };
  const ids = await deployed(old, 'Shop:A', 'Shop:B');
  for (const _ of [1, 2]) await shop({ B: queue(), C: queue() }, { moves: { A: 'B', B: 'C' } });
  expect([app.idAt('Shop:B'), app.idAt('Shop:C')]).toEqual(ids);
  await shop(old);
  expect([app.idAt('Shop:A'), app.idAt('Shop:B'), ...app.asked()]).toEqual(ids);
});

test('a stack that has missed a rename makes both at once', async () => {
  const [id] = await deployed({ A: table() }, 'Shop:A');
  for (const _ of [1, 2]) await shop({ C: table() }, { moves: { A: 'B', B: 'C' } });
  expect([app.idAt('Shop:C'), app.asked()]).toEqual([id, []]);
});

describe('nested stacks', () => {
  test('a resource moves into a new one, whose failed deploy keeps it, and out again', async () => {
    const [id] = await deployed({ Orders: table() }, 'Shop:Orders');
    const inside = (more) => ({ Child: nested({ Deep: nested({ Orders: table(), ...more }) }) });
    const moves = { 'Shop:Orders': 'Child/Deep/Orders' };
    await expect(shop(inside({ Bad: queue() }), { moves })).rejects.toMatchObject({ code: 'RESOURCE_FAILED' });
    await shop(inside({}), { moves });
    expect(app.idAt('Shop~Child~Deep:Orders')).toBe(id);
    await shop({ Sales: table() }, { moves: { Orders: 'Sales' } });
    expect([app.idAt('Shop:Sales'), app.stateOf('Shop~Child'), app.asked()]).toEqual([
      id,
      undefined,
      ['create Shop~Child~Deep:Bad'],
    ]);
  });

  test('a whole one moves with what the new one declares, and the rest is deleted', async () => {
    const inner = { Orders: table(), Deep: nested({ Jobs: queue() }) };
    const ids = await deployed({ Old: nested({ ...inner, Gone: queue() }) }, 'Shop~Old:Orders', 'Shop~Old~Deep:Jobs');
    for (const _ of [1, 2]) await shop({ New: nested(inner) }, { moves: { Old: 'New' } });
    expect([app.idAt('Shop~New:Orders'), app.idAt('Shop~New~Deep:Jobs')]).toEqual(ids);
    expect([app.stateOf('Shop~Old'), app.asked()]).toEqual([undefined, ['delete Shop~Old:Gone']]);
    await app.command('destroy', 'Shop');
    expect(app.live).toEqual(new Set());
  });
});

test('a construct moves with all under it, and a closer entry counts for its own resource', async () => {
  const construct = (name, more) => ({
    [name]: at(`Shop/${name}/Resource`, table()),
    [`${name}Jobs`]: at(`Shop/${name}/Inner/Jobs/Resource`, queue()),
    ...more,
  });
  const old = construct('Old', { Odd: at('Shop/Old/Odd', queue()), Gone: at('Shop/Old/Gone', queue()) });
  const ids = await deployed(old, 'Shop:Old', 'Shop:OldJobs', 'Shop:Odd');
  const renamed = construct('New', { Fresh: at('Shop/New/Odd', queue()), Far: at('Shop/Far', queue()) });
  for (const _ of [1, 2]) await shop(renamed, { moves: { 'Shop/Old': 'Shop/New', 'Shop/Old/Odd': 'Shop/Far' } });
  expect(['New', 'NewJobs', 'Far'].map((id) => app.idAt(`Shop:${id}`))).toEqual(ids);
  expect(app.asked()).toEqual(['create Shop:Fresh', 'delete Shop:Gone']);
});

test('a bucket that has moved is emptied only when it goes itself', async () => {
  const ServiceToken = 'arn:aws:lambda:us-east-1:123456789012:function:handler';
  const files = (name) => ({
    [name]: resource('S3::Bucket', { Tags: [{ Key: 'aws-cdk:auto-delete-objects', Value: 'true' }] }),
    [`Empty${name}`]: resource('Custom::S3AutoDeleteObjects', { ServiceToken, BucketName: ref(name) }),
  });
  await deployed(files('Old'));
  const moves = { Old: 'New' };
  await expect(shop({ ...files('New'), Bad: queue({}, { DependsOn: 'EmptyNew' }) }, { moves })).rejects.toBeDefined();
  await shop(files('New'), { moves });
  expect(app.asked().filter((one) => one.startsWith('delete'))).toEqual([]);
  await app.command('destroy', 'Shop');
  expect(app.asked()).toEqual(['delete Shop:EmptyNew', 'delete Shop:New']);
});

test.each([
  [{ Odrers: 'Sales' }, 'no stack of this deploy has Odrers. Did you mean "Orders"?'],
  [{ Orders: 'Slaes' }, 'which no template of this deploy declares. Did you mean "Sales"?'],
  [{ Orders: 'Other:Sales' }, 'only between stacks that are deployed together'],
  [{ Orders: 'Jobs' }, 'A move keeps the type'],
  [{ Orders: 'Kept' }, 'Shop:Kept, which has a resource already'],
  [{ Orders: 'Sales', Kept: 'Sales' }, 'Shop:Orders and Shop:Kept both move to Shop:Sales'],
  [{ Orders: 'Sales', 'Shop:Orders': 'Kept' }, 'Shop:Orders moves to both Shop:Sales and Shop:Kept'],
  [{ Twice: 'Sales' }, 'Write one of Shop:Twice, Shop~Child:Twice'],
  [{ constructor: 'Sales' }, 'no stack of this deploy has constructor'],
])('%j is refused, and nothing changes', async (moves, message) => {
  const staying = { Kept: table(), Twice: table(), Child: nested({ Twice: table() }) };
  await deployed({ Orders: table(), ...staying });
  await expect(shop({ Sales: table(), Jobs: queue(), ...staying }, { moves })).rejects.toMatchObject(
    refusal('INVALID_INPUT', message),
  );
  expect(app.asked()).toEqual([]);
});
