import { queue, ref, resource, table } from '../../../support/stacks';
import { refusal, stateKey } from '../region';
import { App, nested } from './app';

const moves = { 'Giver:Orders': 'Receiver:Sales' };
const OLD = { Giver: { Orders: table(), Own: queue() } };
const NEW = { Giver: { Own: queue() }, Receiver: { Sales: table() } };
const inOrder = (first: string, stacks: object = NEW) => ({ [first]: stacks[first], ...stacks });

let app: App;
let id: string;
beforeEach(async () => {
  app = new App();
  await app.deploy(OLD);
  id = app.idAt('Giver:Orders');
  app.asked();
});

const holders = () => ['Giver', 'Receiver'].filter((name) => JSON.stringify(app.stateOf(name) ?? '').includes(id));

describe.each(['Giver', 'Receiver'])('when the %s deploys first', (first) => {
  const move = (stacks = NEW, last?: string) => app.deploy(inOrder(first, stacks), { moves }, last);

  test('the stacks take turns, and the resource ends up in the receiver alone', async () => {
    const { queued, outputs } = await app.diff(inOrder(first), { moves });
    expect(queued.map(({ after }) => after)).toEqual([[], [first]]);
    expect(outputs.flatMap(({ changes }) => changes)).toMatchObject([{ action: 'MOVE', movedFrom: 'Giver:Orders' }]);
    expect([await move(), await move()]).toEqual([[], []]);
    expect([app.idAt('Receiver:Sales'), holders(), app.asked()]).toEqual([id, ['Receiver'], []]);
    expect(app.stateOf('Giver').outgoing).toBeUndefined();
  });

  test('a resource moves from one nested stack to another, and the first goes', async () => {
    await app.deploy({ Giver: { Child: nested({ Orders: table() }) } }, { moves: { 'Giver:Orders': 'Child/Orders' } });
    const stacks = { Giver: {}, Receiver: { Store: nested({ Orders: table() }) } };
    await app.deploy(inOrder(first, stacks), { moves: { 'Giver:Child': 'Receiver:Store' } });
    expect([app.idAt('Receiver~Store:Orders'), app.stateOf('Giver~Child'), app.live]).toEqual([
      id,
      undefined,
      new Set([id]),
    ]);
  });

  test('two stacks swap resources, once, though the first try stopped between them', async () => {
    const stacks = { Giver: { Orders: table() }, Receiver: { Sales: table() } };
    await app.deploy(stacks);
    const other = app.idAt('Receiver:Sales');
    const swap = { moves: { ...moves, 'Receiver:Sales': 'Giver:Orders' } };
    for (const last of [first, undefined, undefined]) await app.deploy(inOrder(first, stacks), swap, last);
    expect([app.idAt('Giver:Orders'), app.idAt('Receiver:Sales'), app.live.size]).toEqual([other, id, 2]);
  });

  test('it can move back, and there again', async () => {
    await move();
    await app.deploy(inOrder(first, { ...OLD, Receiver: {} }), { moves: { 'Receiver:Sales': 'Giver:Orders' } });
    expect(holders()).toEqual(['Giver']);
    await move();
    expect([holders(), app.asked()]).toEqual([['Receiver'], []]);
  });

  test('a failed receiver keeps it, does not delete it unasked, and can give it back', async () => {
    const failing = move({ ...NEW, Receiver: { Sales: table(), Bad: queue() } });
    await expect(failing).rejects.toMatchObject({ code: 'RESOURCE_FAILED' });
    const blocked = refusal('MOVE_BLOCKED', '--moves Receiver:Sales=Giver:Orders');
    await expect(app.command('destroy', 'Receiver')).rejects.toMatchObject(blocked);
    await expect(app.deploy({ ...OLD, Receiver: {} })).rejects.toMatchObject(blocked);
    await app.deploy(inOrder(first, { ...OLD, Receiver: {} }), { moves: { 'Receiver:Sales': 'Giver:Orders' } });
    await app.command('destroy', 'Receiver');
    expect([app.idAt('Giver:Orders'), app.live.has(id)]).toEqual([id, true]);
  });

  test('the custom resource that stays behind does not empty a bucket', async () => {
    const files = (handler) => ({
      Files: resource('S3::Bucket', { Tags: [{ Key: 'aws-cdk:auto-delete-objects', Value: 'true' }] }),
      Empty: resource('Custom::S3AutoDeleteObjects', {
        ServiceToken: `arn:aws:lambda:us-east-1:123456789012:function:${handler}`,
        BucketName: ref('Files'),
      }),
    });
    for (const also of [{}, { 'Giver:Empty': 'Receiver:Empty' }]) {
      app = new App();
      await app.deploy({ Giver: files('giver') });
      app.asked();
      const all = { 'Giver:Files': 'Receiver:Files', ...also };
      await app.deploy(inOrder(first, { Giver: {}, Receiver: files('receiver') }), { moves: all });
      expect(app.asked()).toEqual(['create Receiver:Empty']);
    }
  });

  test('a giver with a journal is refused', async () => {
    const more = { Made: queue(), Bad: queue({}, { DependsOn: 'Made' }) };
    await app.deploy({ Giver: { ...OLD.Giver, ...more } }, { noRollback: true }).catch(() => {});
    await expect(move()).rejects.toMatchObject(refusal('MOVE_BLOCKED', 'rollback Giver'));
  });

  test.each([{ isInCloudFormation: true }, { exporting: {} }])(
    'a giver that gets %j once the stacks are planned keeps the resource',
    async (mark) => {
      const { waves } = await app.diff(inOrder(first), { moves });
      app.state.put(stateKey('Giver'), JSON.stringify({ ...app.stateOf('Giver'), ...mark }));
      await expect(app.runRequest(waves[0][0])).rejects.toMatchObject({ code: 'STACK_IN_CLOUDFORMATION' });
      expect(holders()).toEqual(['Giver']);
    },
  );

  /** What the giver may be told after a crash, without the option. */
  const SEQUELS = {
    'its new template': () => app.deploy({ Giver: NEW.Giver }),
    'its old template': () => app.deploy(OLD),
    'a destroy': () => app.command('destroy', 'Giver'),
  };

  test.each(Object.keys(SEQUELS))(
    'after a crash at any write of a state, a round or a marker, %s does not delete it',
    async (sequel) => {
      let tried = 0;
      for (let writes = 0, hasCrashed = true; hasCrashed; writes++) {
        app = new App();
        await app.deploy(OLD);
        id = app.idAt('Giver:Orders');
        let left = writes;
        app.before = async ({ name, input }) => {
          const matters = /^(Put|Delete)Object$/.test(name) && /state\.json|rounds|open\//.test(input.Key);
          if (left < 0 || (matters && --left < 0)) throw new Error('crash');
        };
        await move().catch(() => {});
        hasCrashed = left < 0;
        await app.settle();
        app.before = async () => {};
        expect(holders()).not.toEqual([]);
        for (const name of ['Giver', 'Receiver']) await app.recoverRun(name);
        // Until the move has left a trace, the giver has been told of none.
        if (app.stateOf('Giver').outgoing || app.idAt('Receiver:Sales')) {
          await SEQUELS[sequel]().catch((error) => expect(error).toMatchObject({ code: 'MOVE_BLOCKED' }));
          tried++;
        }
        expect([writes, app.live.has(id), holders().length > 0]).toEqual([writes, true, true]);
        if (sequel === 'its old template' && !app.stateOf('Giver').outgoing && holders()[0] === 'Receiver') continue;
        await move();
        expect([writes, app.idAt('Receiver:Sales'), holders(), app.live.has(id)]).toEqual([
          writes,
          id,
          ['Receiver'],
          true,
        ]);
      }
      expect(tried).toBeGreaterThan(5);
    },
  );
});

describe('halfway', () => {
  test('a giver that went first keeps it, says so, and takes it back if it is declared again', async () => {
    await app.deploy(NEW, { moves }, 'Giver');
    expect(await app.deploy({ Giver: NEW.Giver })).toEqual([
      expect.stringContaining('is on its way to Receiver:Sales'),
    ]);
    await expect(app.command('destroy', 'Giver')).rejects.toMatchObject(refusal('MOVE_BLOCKED', 'call the move off'));
    await app.deploy(OLD);
    expect([app.idAt('Giver:Orders'), app.stateOf('Giver').outgoing, app.asked()]).toEqual([id, undefined, []]);
  });

  test('a giver does not take it back while the receiver has a run', async () => {
    await app.deploy(NEW, { moves }, 'Giver');
    app.openRun('other', { stackName: 'Receiver' });
    await expect(app.deploy(OLD)).rejects.toMatchObject({ code: 'STACK_LOCKED' });
  });

  test('a giver that went second refuses its old template', async () => {
    await app.deploy(inOrder('Receiver'), { moves }, 'Receiver');
    await expect(app.deploy(OLD)).rejects.toMatchObject(refusal('MOVE_BLOCKED', 'this template still declares it'));
  });
});

test.each(['before', 'while'])('a receiver records nothing if the giver gets a run %s it marks', async (when) => {
  const open = () => app.openRun('other', { stackName: 'Giver' });
  if (when === 'before') open();
  else app.once(({ name, input }) => name === 'PutObject' && input.Key === stateKey('Giver'), open);
  await expect(app.deploy(inOrder('Receiver'), { moves })).rejects.toMatchObject({ code: 'STACK_LOCKED' });
  expect(holders()).toEqual(['Giver']);
});

test("the receiver learns the CDK's asset storage of a giver that was taken over", async () => {
  const bootstrapStorage = { 'cdk-assets': 'our-assets' };
  app.store('Giver', { ...app.stateOf('Giver'), bootstrapStorage });
  await app.deploy(NEW, { moves });
  expect(app.stateOf('Receiver').bootstrapStorage).toEqual(bootstrapStorage);
});

test('a return to a release from before the move does not delete what was received', async () => {
  await app.deploy({ Receiver: { Jobs: queue() } });
  const { runId: release } = app.sent.at(-1).Detail;
  await app.deploy(NEW, { moves });
  await expect(app.preview('deploy', { stackName: 'Receiver', release })).rejects.toMatchObject(
    refusal('MOVE_BLOCKED', 'after that release'),
  );
  await app.command('destroy', 'Receiver');
  expect(app.live.has(id)).toBe(false);
});
