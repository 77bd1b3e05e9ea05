import { recordInIndex } from '../../../functions/events/run-index';
import { conditionOf, lastRunOf } from '../../../functions/query/shared/stack-status';
import { Account } from '../gc/support/account';

const stack = {
  stackName: 'Shop',
  region: 'us-east-1',
  hasState: true,
  hasHistory: true,
  hasLock: false,
  hasJournal: false,
};

test.each([
  ['STACK_LOCKED', 'healthy'],
  ['INVALID_TEMPLATE', 'failed'],
])('after a deploy that succeeded, one that was refused with %s leaves the stack %s', async (name, status) => {
  const { state } = new Account().collector().backend;
  const run = { command: 'deploy', eventCount: 2 };
  await recordInIndex(state, stack, { ...run, runId: '20260101T000000000Z-00000001', result: 'SUCCEEDED' });
  const refusal = { result: 'FAILED', ending: 'refused', error: { name, message: '' } };
  await recordInIndex(state, stack, { ...run, ...refusal, runId: '20260101T000001000Z-00000002' });
  expect(await conditionOf(state, stack, await lastRunOf(state, stack))).toEqual({ status });
});
