import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packagePath } from '../infra/package-root';

const read = (page: string) => readFileSync(packagePath(page), 'utf8');
const withoutBlocks = (markdown: string) => markdown.replace(/^ *```.*?^ *```/gms, '');

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(markdown: string) {
  const slugs = [...withoutBlocks(markdown).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

const relativeLinksOf = (markdown: string) =>
  [...withoutBlocks(markdown).matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g)].map(([, link]) => link);

function resolves(page: string, link: string) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(packagePath(target)) && (!anchor || anchorsOf(read(target)).includes(anchor));
}

test('headings and links are read as GitHub reads them', () => {
  const page = '# `state rm`, again\n```sh\n# [a](b)\n```\n## Limits\n## Limits\n[c](d.md#e) [f](https://g)';
  expect(anchorsOf(page)).toEqual(['state-rm-again', 'limits', 'limits-1']);
  expect(relativeLinksOf(page)).toEqual(['d.md#e']);
});

test('a link to a missing page or heading does not resolve', () => {
  const links = ['docs/reference/cli.md#the-command-line', 'docs/reference/cli.md#nothing', 'docs/nothing.md'];
  expect(links.map((link) => resolves('README.md', link))).toEqual([true, false, false]);
});

test('every relative link in the README and the docs leads to a file and a heading', () => {
  const pages = readdirSync(packagePath('docs'), { recursive: true })
    .map((path) => join('docs', String(path)))
    .filter((path) => path.endsWith('.md'));
  const links = ['README.md', ...pages].flatMap((page) => relativeLinksOf(read(page)).map((link) => [page, link]));
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(([page, link]) => !resolves(page, link)).map((pair) => pair.join(': '))).toEqual([]);
});
