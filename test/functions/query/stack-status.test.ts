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

const refused = (name: string) => ({ result: 'FAILED', ending: 'refused', error: { name, message: '' } });
const [SUCCEEDED, FAILED] = [{ result: 'SUCCEEDED' }, { result: 'FAILED', ending: 'rolled-back' }];

test.each([
  ['a healthy stack healthy', [SUCCEEDED, refused('STACK_LOCKED'), refused('INVALID_TEMPLATE')], true, 'healthy'],
  ['a failed stack failed', [SUCCEEDED, FAILED, refused('INVALID_TEMPLATE')], true, 'failed'],
  ['a stack that it was to create failed', [refused('INVALID_TEMPLATE')], false, 'failed'],
])('a refused deploy leaves %s, and is its last run', async (_, runs, hasState, status) => {
  const { state } = new Account().collector().backend;
  for (const [index, run] of runs.entries()) {
    const runId = `20260101T00000${index}000Z-00000001`;
    await recordInIndex(state, stack, { command: 'deploy', eventCount: 2, runId, ...run });
  }
  const lastRun = await lastRunOf(state, stack);
  expect(lastRun).toMatchObject(refused('INVALID_TEMPLATE'));
  expect(await conditionOf(state, { ...stack, hasState }, lastRun)).toEqual({ status });
});
