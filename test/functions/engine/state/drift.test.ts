import { queue } from '../../../support/stacks';
import { Rehearsal, refused } from '../rehearsal';

const Jobs = queue({ VisibilityTimeout: 60 });
const LIVE = { VisibilityTimeout: 5 };

async function drifted(failing: string[] = []) {
  const stack = await Rehearsal.of({ Jobs });
  return Object.assign(stack, { drift: { Jobs: LIVE }, failing, failsHalfway: true });
}

test('the update starts from the live properties', async () => {
  const stack = await drifted();
  const before = structuredClone(stack.record('Jobs'));
  const { sent } = await stack.deploy({ Jobs });
  expect(sent.Jobs).toMatchObject({ existing: { properties: LIVE }, properties: Jobs.Properties });
  expect(stack.record('Jobs')).toEqual(before);
});

test('a template that has caught up with the drift changes only the state', async () => {
  const stack = await drifted();
  expect(await stack.calls({ Jobs: queue(LIVE) })).toEqual([]);
  expect(stack.record('Jobs').properties).toEqual(LIVE);
});

test('drift that the run did not get to is not recorded as if it were declared', async () => {
  const stack = await drifted(['create Bad sdk']);
  await stack.deploy({ Bad: queue(), Jobs: { ...Jobs, DependsOn: ['Bad'] } }, { noRollback: true });
  expect(stack.record('Jobs').properties).toEqual(Jobs.Properties);
});

test('the rollback of a revert that failed halfway returns to the live properties', async () => {
  const stack = await drifted(['update Jobs sdk']);
  await stack.deploy({ Jobs }, { noRollback: true });
  stack.failing = [];
  expect((await stack.rollback()).sent.Jobs.properties).toEqual(LIVE);
  expect(stack.record('Jobs').properties).toEqual(Jobs.Properties);
});

test('a deleted resource is created under a new name, and after a rollback by the next deploy', async () => {
  const stack = await drifted(['create Bad sdk']);
  const { physicalId } = stack.record('Jobs');
  stack.drift = { Jobs: null };
  const { calls } = await stack.deploy({ Jobs, Bad: queue({}, { DependsOn: ['Jobs'] }) });
  expect(calls).toEqual(['create Jobs sdk', 'create Bad sdk', 'delete Jobs sdk']);
  stack.drift = {};
  expect(await stack.calls({ Jobs })).toEqual(['create Jobs sdk']);
  expect(stack.record('Jobs').physicalId).not.toBe(physicalId);
});

test.each([LIVE, null])('a plan does not cover drift that came after it: %j', async (live) => {
  const stack = await Rehearsal.of({ Jobs });
  stack.approved = { bounds: (await stack.plan('deploy', { Jobs }, {})).bounds };
  stack.drift = { Jobs: live };
  await expect(stack.deploy({ Jobs })).rejects.toMatchObject(refused('PLAN_EXCEEDED'));
});
