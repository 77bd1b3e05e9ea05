import { parseInput } from '../../../../functions/core/input';
import { afterEnd, newQueue } from '../../../../functions/orchestrator/execution/stack-queue';
import { deployInput, destroyInput } from '../../../../functions/protocol/input';

const queued = Array.from({ length: 12 }, (_, index) => ({ stackName: `S${index}`, after: [] }));

test.each([
  [2, 2],
  [50, 10],
  [undefined, 10],
])('a concurrency of %j gives %i slots', (concurrency, slots) => {
  expect(newQueue({ queued, concurrency }, 0).slots).toHaveLength(slots);
});

test('one slot runs every stack in turn', () => {
  let queue = newQueue({ queued, concurrency: 1 }, 0);
  for (const { stackName } of queued) {
    expect(queue.slots.map(({ stack }) => stack.stackName)).toEqual([stackName]);
    queue = afterEnd(queue, 0, { stackName, runId: 'run', isCancelled: false }, 0);
  }
});

test.each([deployInput, destroyInput])('the input takes a whole number from 1, also as text', (schema) => {
  expect(parseInput(schema, { concurrency: '3' }).concurrency).toBe(3);
  for (const concurrency of [0, 1.5, 'many'])
    expect(() => parseInput(schema, { concurrency })).toThrow('"concurrency"');
});
