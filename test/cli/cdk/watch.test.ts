import { setTimeout as sleep } from 'node:timers/promises';
import { Interrupted } from '../../../cli/shared/failure';
import { ignoring } from '../../../cli/watch/changes';
import { onEachChange } from '../../../cli/watch/watch';
import { useProject } from '../harness';

const write = useProject();
afterEach(() => jest.restoreAllMocks());

test.each([
  ['lib/app.ts', false],
  ['bin/deep/main.ts', false],
  ['cdk.json', false],
  ['lib/app.js', true],
  ['lib/test/app.ts', true],
  ['lib/.app.ts.swp', true],
  ['lib/node_modules/a/index.ts', true],
  ['lib/out/template.json', true],
  ['lib/read.1.a.lock', true],
  ['README.md', true],
])('%s is ignored: %j', (path, isIgnored) => {
  const watched = {
    include: ['lib', 'bin/**/*.ts', 'cdk.json'],
    exclude: ['**/*.js', 'lib/test/'],
    written: ['./lib/out'],
  };
  expect(ignoring(watched)(path, { isFile: () => true })).toBe(isIgnored);
});

test('it acts at once, survives a failure, and acts once for all that changed meanwhile', async () => {
  write({ 'cdk.json': { watch: {} }, 'lib/a.ts': '1' });
  const stderr = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  const turns = [
    async () => {
      write({ 'lib/a.ts': '2' });
      await sleep(400);
      write({ 'lib/b.ts': '1', 'cdk.out/manifest.json': '{}', 'outputs.json': '{}' });
      await sleep(400);
      throw new Error('The app does not compile');
    },
    async () => void setTimeout(() => write({ 'lib/c.ts': '1' }), 500),
    async () => Promise.reject(new Interrupted('Stopped')),
  ];
  await expect(onEachChange({ outputsFile: 'outputs.json' }, () => turns.shift()())).rejects.toThrow('Stopped');
  expect(stderr.mock.calls.map(([text]) => String(text).trim())).toEqual([
    'INTERNAL_ERROR: The app does not compile',
    'Watching for changes. Press Ctrl-C to stop.',
    'lib/a.ts and 1 more changed.',
    'Watching for changes. Press Ctrl-C to stop.',
    'lib/c.ts changed.',
  ]);
}, 20_000);

test('without a watch key, it says what to add', async () => {
  write({ 'cdk.json': {} });
  await expect(onEachChange({}, jest.fn())).rejects.toThrow('Add this to it: "watch": {');
});
