import { assessExport } from '../../../../functions/orchestrator/export/plan';
import { StackTree } from '../../../../functions/orchestrator/planning/stack-tree';
import { queue, table } from '../../../support/stacks';
import { refusal, stateKey } from '../region';
import { App } from './app';

const moves = { 'Giver:Orders': 'Receiver:Sales' };

let app: App;
beforeEach(async () => {
  app = new App();
  await app.deploy({ Giver: { Orders: table() } });
});

test('a receiver is not exported while the giver could still take the resource back', async () => {
  await app.deploy({ Receiver: { Sales: table() }, Giver: {} }, { moves }, 'Receiver');
  const tree = new StackTree(app.context.backend, 'Receiver');
  const { obstacles } = await assessExport(app.context, { tree, exportId: 'dry-run', recreate: [] });
  expect(obstacles).toMatchObject([refusal('MOVE_BLOCKED', 'Deploy Giver')]);
});

test('state rm forgets what a failed deploy received, and deletes nothing', async () => {
  await app.deploy({ Giver: {}, Receiver: { Sales: table(), Bad: queue() } }, { moves }).catch(() => {});
  const id = app.idAt('Receiver:Sales');
  await app.command('destroy', 'Receiver', { forget: ['Sales'] });
  expect([app.idAt('Receiver:Sales'), app.live.has(id)]).toEqual([undefined, true]);
});

describe('advice does not name the home stack in the place of one elsewhere', () => {
  const environment = 'aws://123456789012/eu-west-1';
  const elsewhere = () => Object.assign(app.context.backend, { environment });

  test('to roll back before a move', async () => {
    const more = { Made: queue(), Bad: queue({}, { DependsOn: 'Made' }) };
    await app.deploy({ Giver: { Orders: table(), ...more } }, { noRollback: true }).catch(() => {});
    elsewhere();
    await expect(app.deploy({ Giver: { Sales: table() } }, { moves: { Orders: 'Sales' } })).rejects.toMatchObject(
      refusal('MOVE_BLOCKED', `rollback ${environment}/Giver`),
    );
  });

  test('to finish an export', async () => {
    app.state.put(stateKey('Giver'), JSON.stringify({ ...app.stateOf('Giver'), exporting: {} }));
    elsewhere();
    await expect(app.deploy({ Giver: {} })).rejects.toMatchObject(
      refusal('STACK_IN_CLOUDFORMATION', `export ${environment}/Giver`),
    );
  });
});
