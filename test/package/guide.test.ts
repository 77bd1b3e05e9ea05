import { applyDiff, blocksOf, missingLines } from './guide';

test('a block has its section and its file, and a comment in it is no heading', () => {
  const page = '# One\n```sh\n# note\nls\n```\n## Two\nText.\n```js title="a/b.mjs"\nx\n```\n';
  expect(blocksOf(page)).toEqual([
    { section: 'One', language: 'sh', text: '# note\nls\n' },
    { section: 'Two', language: 'js', file: 'a/b.mjs', text: 'x\n' },
  ]);
});

test('a diff changes its lines, and fails if they are not there', () => {
  expect(applyDiff('a\nb\nc\n', ' a\n-b\n+$&\n')).toBe('a\n$&\nc\n');
  expect(() => applyDiff('a\n', '-b\n+c\n')).toThrow('lacks the lines');
});

test('a sample must match whole lines, apart from its gaps', () => {
  expect(missingLines('Shop: (+1)\n  Url = …/q\nShop\n', 'Shop: (+1)\n  Url = http://x/q\n')).toEqual(['Shop']);
});
