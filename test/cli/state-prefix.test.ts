import { givenSettings } from '../../cli/install/settings';
import { checkStatePrefix } from '../../cli/install/state-prefix';
import { Account } from '../functions/gc/support/account';

let account: Account;
beforeEach(() => {
  account = new Account();
});

const site = {
  environment: { region: 'us-east-1' },
  names: { stateBucket: 'state' },
  backend: {},
  bucket: (_name, statePrefix) => account.collector({ statePrefix }).backend.state,
};
const at = (statePrefix?) => ({ existing: {}, settings: givenSettings(statePrefix ? { statePrefix } : {}) });

test('an installation cannot leave its stacks or its open runs behind', async () => {
  expect(await checkStatePrefix(site, at('team-a'), at())).toEqual([]);
  account.openRun('run', { stackName: 'First' });
  await expect(checkStatePrefix(site, at('team-a'), at())).rejects.toThrow('from cdkd while it holds stacks: First.');
  account.putState('Shop', {});
  await expect(checkStatePrefix(site, at('team-a'), at())).rejects.toThrow('Shop, First.');
});

test('the same prefix in another spelling is no change', async () => {
  account.putState('Shop', {});
  expect(await checkStatePrefix(site, at('/cdkd/'), at())).toEqual([]);
  expect(account.calls).toEqual([]);
});

test('a first install names the other prefixes that hold stacks', async () => {
  for (const name of ['A', 'B', 'C', 'D']) account.putState(name, {});
  expect(await checkStatePrefix(site, at())).toEqual([]);
  expect(await checkStatePrefix(site, at('team-a'))).toEqual([
    expect.stringContaining(
      's3://state/cdkd/ holds stacks that this control plane will not manage: A, B, C and 1 more',
    ),
  ]);
});
