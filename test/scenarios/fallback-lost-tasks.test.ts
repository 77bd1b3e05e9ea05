import { throughCloudFormation } from '../../functions/providers/cloudformation';
import { drive, isRead, recordOf, succeeded, TaskLost, type Wire } from '../functions/providers/harness/drive';
import { loseTaskAt } from '../functions/providers/harness/faults';
import { useCloud } from '../support/cloud';
import { helperStacksOf, LIFECYCLE_CONFIG, lifecycleConfig, NAME, scriptOf } from '../support/lifecycle-configs';

const local = useCloud();
let serial = 0;

const loseTaskBefore = (index: number): Wire => {
  let count = 0;
  return (_call, send) => (count++ === index ? Promise.reject(new TaskLost()) : send());
};

/** The stack's operation ends before the next call, so that each life makes the same calls. */
const settling: Wire = (call, send) => send().finally(() => (isRead(call) ? undefined : local.cloud.idle()));

/** Takes a resource through a failed create, a create, a read, an update, a replacement and a delete. */
async function life(fault: Wire) {
  const stackName = `Lost${++serial}`;
  const [first, second] = [`${stackName}-first`, `${stackName}-second`];
  const setting = { stackName, resourceType: LIFECYCLE_CONFIG, backend: local.backend, target: local.target };
  let calls = 0;
  async function perform(wantedAttributes, operation) {
    const provider = throughCloudFormation({ wantedAttributes });
    const outcome = await drive((context) => operation(provider, context), { ...setting, wires: [fault, settling] });
    calls += outcome.calls.length;
    return outcome;
  }
  const propertiesOf = (name, script) => lifecycleConfig(name, script).Properties;
  const create = (name) => perform([], (provider, context) => provider.create(propertiesOf(name, 'one'), context));
  const remove = async (record) =>
    succeeded(await perform([], (provider, context) => provider.delete(record, context)));
  const account = async () => ({
    scripts: await Promise.all([first, second].map((name) => scriptOf(local.cloud.endpoint, name))),
    stacks: await helperStacksOf(local, stackName),
  });

  const made = succeeded(await create(first));
  const old = recordOf(made, propertiesOf(first, 'one'));
  expect(made.refValue).toMatch(new RegExp(`^arn:aws:sagemaker:.*/${first}$`));

  const taken = await create(first);
  expect(String(taken.error)).toContain('Notebook Instance Lifecycle Config already exists');
  expect(taken.callbackContext.tracked).toBeUndefined();
  expect(await account()).toEqual({ scripts: ['one', undefined], stacks: [old.physicalId] });

  expect(succeeded(await perform([NAME], (provider, context) => provider.readAttributes(old, context)))).toEqual({
    [NAME]: first,
  });
  const update = (provider, context) => provider.update(old, propertiesOf(first, 'two'), context);
  expect(succeeded(await perform([NAME], update))).toEqual({ ...made, attributes: { [NAME]: first } });

  const successor = recordOf(succeeded(await create(second)), propertiesOf(second, 'one'));
  expect(await account()).toEqual({ scripts: ['two', 'one'], stacks: [old.physicalId, successor.physicalId] });
  await remove(old);
  expect(await account()).toEqual({ scripts: [undefined, 'one'], stacks: [successor.physicalId] });
  await remove(successor);
  expect(await account()).toEqual({ scripts: [undefined, undefined], stacks: [] });
  return calls;
}

test.each([
  ['before', loseTaskBefore],
  ['after', loseTaskAt],
])(
  'a task that is lost %s any call takes effect loses nothing, and makes nothing twice',
  async (_moment, loseTask) => {
    const calls = await life((_call, send) => send());
    expect(calls).toBeGreaterThan(25);
    for (let index = 0; index < calls; index++) await life(loseTask(index));
  },
  180_000,
);
