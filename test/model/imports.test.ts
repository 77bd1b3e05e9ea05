import fc from 'fast-check';
import { Rehearsal } from '../functions/engine/rehearsal';
import { queue } from '../support/stacks';
import { Account, urlOf } from './account';
import { carryOut } from './driver';
import { mishaps } from './model';

const url = urlOf('found');
const template = (withBad: boolean) => ({
  Before: queue(),
  Found: queue({ VisibilityTimeout: 60 }, { DependsOn: ['Before'] }),
  After: queue(withBad ? { QueueName: 'bad' } : {}, { DependsOn: ['Found'] }),
});
const step = fc.record({
  command: fc.constantFrom('deploy', 'deploy', 'rollback', 'destroy'),
  withBad: fc.constantFrom(true, true, false),
  noRollback: fc.boolean(),
  mishaps,
});

test('whatever goes wrong, an imported queue stays until a deploy has succeeded, and a rollback restores it', async () => {
  const seen = { committed: 0, rolledBack: 0, destroyed: 0 };
  const life = async (steps) => {
    const [account, stack] = [new Account(), new Rehearsal()];
    account.operations.CreateQueue({ QueueName: 'found', Attributes: { VisibilityTimeout: '45' } });
    const timeout = () => account.queues.get(url)?.attributes.VisibilityTimeout;
    let asFound = timeout();
    for (const [index, { command, withBad, noRollback, mishaps }] of steps.entries()) {
      if (command === 'rollback' && !stack.journal) continue;
      const wasRecorded = stack.record('Found') !== undefined;
      if (!wasRecorded) asFound = timeout();
      stack.imports = { Found: { physicalId: url, properties: { VisibilityTimeout: Number(asFound) } } };
      const { run } = await stack.plan(command, command === 'deploy' ? template(withBad) : undefined, { noRollback });
      const { end, isCommitted, log } = await carryOut(run, account, mishaps);
      stack.state = end.state.stacks.Shop ?? { ...new Rehearsal().state, stackInstanceId: `${index}` };
      stack.journal = end.journal.file;

      expect(log.join('\n')).not.toContain(`DeleteQueue {"QueueUrl":"${url}"`);
      if (command === 'deploy' && isCommitted) {
        seen.committed++;
        expect([stack.record('Found').physicalId, timeout()]).toEqual([url, '60']);
        return;
      }
      if (command === 'destroy') seen.destroyed += Number(wasRecorded);
      else if (!stack.record('Found')) expect(timeout()).toBe(asFound);
      if (end.history.events.some(({ operation }) => operation === 'FORGET')) seen.rolledBack++;
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.noShrink(step), { minLength: 2, maxLength: 6 }), life), {
    numRuns: 150,
    seed: 1,
  });
  expect(Object.entries(seen).filter(([, times]) => times < 5)).toEqual([]);
});
