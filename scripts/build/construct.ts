import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { DIST, INSTALLED, ROOT } from './options';

/** Users see the types of these files. They refer only to each other and the CDK, so no other file is declared. */
const PUBLIC_FILES = ['index', 'control-plane', 'props', 'stack'].map((name) => `infra/${name}.ts`);

async function buildDeclarations(): Promise<void> {
  const tsc = join(dirname(require.resolve('typescript/package.json')), 'bin/tsc');
  // Skipping import resolution makes this fast. `npm run typecheck` does the checking.
  const flags = ['--ignoreConfig', '--declaration', '--emitDeclarationOnly', '--noCheck', '--noResolve'];
  const folders = ['--rootDir', ROOT, '--outDir', join(DIST, 'types')];
  await promisify(execFile)(process.execPath, [tsc, ...flags, ...folders, ...PUBLIC_FILES], { cwd: ROOT });
}

/** One CommonJS file serves both `require` and `import`, so an app never holds two copies of the construct. */
export async function buildConstruct(): Promise<void> {
  await Promise.all([
    build({
      absWorkingDir: ROOT,
      entryPoints: ['infra/index.ts'],
      outfile: join(DIST, 'index.cjs'),
      bundle: true,
      platform: 'node',
      target: 'node20',
      external: INSTALLED,
      logLevel: 'warning',
    }),
    buildDeclarations(),
  ]);
}
