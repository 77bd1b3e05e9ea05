import { releaseLines } from '../../cli/releases/text';

const release = (runId, sourceDigest, fields = {}) => ({
  runId,
  sourceDigest,
  deployedAt: '2030-01-02T03:04:05.678Z',
  counts: { created: 0, updated: 0, deleted: 0 },
  ...fields,
});

test('a release says what it changed, where it came from, and why', () => {
  const counts = { created: 2, updated: 1, deleted: 0 };
  expect(
    releaseLines([
      release('third', 'a', { counts, returnedTo: 'second' }),
      release('second', 'a', { caller: 'ci' }),
      release('first', 'a', { counts, caller: 'ann', gitCommit: 'abc123', message: 'Ship it\r\n\r\nAt last' }),
    ]),
  ).toEqual([
    'third  2030-01-02 03:04:05 UTC  +2/~1/-0  returned to second',
    'second  2030-01-02 03:04:05 UTC  no resource changed  same source as first',
    '    by ci',
    'first  2030-01-02 03:04:05 UTC  +2/~1/-0',
    '    commit abc123 by ann',
    '    Ship it',
    '    At last',
  ]);
});

test.each([
  [{ counts: { created: 0, updated: 0, deleted: 0, moved: 2 } }, '2 moved'],
  [{ counts: { created: 1, updated: 0, deleted: 0, imported: 1, retained: 3 } }, '+1/~0/-0, 1 imported, 3 retained'],
  [{ changedOnly: ['outputs', 'settings'] }, 'only outputs and settings changed'],
])('a release with %j says so', (fields, text) => {
  expect(releaseLines([release('id', 'a', fields)])).toEqual([`id  2030-01-02 03:04:05 UTC  ${text}`]);
});

test("a message can neither drive the terminal nor pass for a release's line", () => {
  const [, ...details] = releaseLines([release('id', 'a', { message: '\u001b[2Jhello\nforged  2030' })]);
  expect(details).toEqual(['    hello', '    forged  2030']);
});
