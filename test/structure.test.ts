import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { countBy } from 'es-toolkit/array';
import { ERROR_CODES } from '../functions/core/errors';
import { packagePath } from '../infra/package-root';

const read = (path: string) => readFileSync(packagePath(path), 'utf8');
const filesIn = (folder: string, ending: string) =>
  readdirSync(packagePath(folder), { recursive: true })
    .map((path) => join(folder, String(path)))
    .filter((path) => path.endsWith(ending));

test('every error code is in the manual, and is raised somewhere', () => {
  const source = ['functions', 'cli', 'emulator', 'infra', 'statemachines']
    .flatMap((folder) => filesIn(folder, '.ts'))
    .filter((file) => !file.endsWith('core/errors.ts'))
    .map(read)
    .join('');
  expect(ERROR_CODES.filter((code) => !read('docs/reference/inputs-and-errors.md').includes(`\`${code}\``))).toEqual(
    [],
  );
  expect(ERROR_CODES.filter((code) => !source.includes(`'${code}'`))).toEqual([]);
});

test('no folder holds more than 21 files', () => {
  const files = ['cli', 'docs', 'emulator', 'functions', 'infra', 'scripts', 'statemachines', 'test'].flatMap(
    (folder) =>
      readdirSync(packagePath(folder), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()),
  );
  const counts = Object.entries(countBy(files, ({ parentPath }) => parentPath));
  expect(counts.length).toBeGreaterThan(100);
  expect(counts.filter(([, count]) => count > 21)).toEqual([]);
});

test('the engine, the orchestrator and the worker name no resource type', () => {
  const files = ['engine', 'orchestrator', 'worker'].flatMap((folder) => filesIn(`functions/${folder}`, '.ts'));
  expect(files.length).toBeGreaterThan(50);
  expect(files.filter((file) => /'(AWS::\w+|Custom)::/.test(read(file)))).toEqual([]);
});
