import { recordOf } from '../../../../functions/engine';
import { queue } from '../../../support/stacks';
import { Rehearsal } from '../../engine/rehearsal';

jest.mock('../../../../functions/orchestrator/live/read-live', () => ({
  readLive: async (_context, resources) => resources.map(() => ({ status: 'DELETED' })),
}));

test('a resource of another account is not taken for deleted because it is not found here', async () => {
  // The mock is not hoisted above the imports.
  const { readDrift } = await import('../../../../functions/orchestrator/planning/live/revert-drift');
  const template = { Here: queue(), There: queue() };
  const stack = await Rehearsal.of(template);
  stack.record('There').attributes = { Arn: 'arn:aws:sqs:eu-west-1:999999999999:there' };
  const { run } = await stack.plan('deploy', template, {});
  await readDrift({ run, others: { backend: {}, names: async () => [] } });
  const has = (logicalId: string) => recordOf(run, { stackName: 'Shop', logicalId }) !== undefined;
  expect([has('Here'), has('There')]).toEqual([false, true]);
  expect(run.result.warnings).toEqual([expect.stringContaining('999999999999')]);
});
