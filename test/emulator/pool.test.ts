import { Pool } from '../../emulator/lambda/pool';

function poolOfFakes() {
  const made = [];
  const pool = new Pool(() => {
    const sandbox = {
      isAlive: true,
      ready: Promise.resolve(),
      kill: async () => Object.assign(sandbox, { isAlive: false }),
    };
    made.push(sandbox);
    return { sandbox };
  });
  return { pool, alive: () => made.filter(({ isAlive }) => isAlive).length };
}

beforeEach(() => jest.useFakeTimers({ doNotFake: ['nextTick'] }));
afterEach(() => jest.useRealTimers());

test("a burst's idle workers end, but not one that is at work again, nor the last", async () => {
  const { pool, alive } = poolOfFakes();
  for (const member of await Promise.all([pool.acquire(), pool.acquire(), pool.acquire()])) pool.release(member);
  const busy = await pool.acquire();
  jest.advanceTimersByTime(60_000);
  expect([alive(), busy.sandbox.isAlive]).toEqual([1, true]);
  pool.release(busy);
  jest.advanceTimersByTime(60_000);
  expect(await pool.acquire()).toBe(busy);
});

test('workers that were warmed on purpose stay', async () => {
  const { pool, alive } = poolOfFakes();
  await pool.prewarm(3);
  jest.advanceTimersByTime(60_000);
  expect(alive()).toBe(3);
});
