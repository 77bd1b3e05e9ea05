import { join } from 'node:path';
import { build } from 'esbuild';
import { DIST, INSTALLED, SPLIT_BUNDLE } from './options';

/** Node takes several times as long to find a package's files as to run them. Each chunk is loaded on first use. */
export async function buildCli(): Promise<void> {
  await build({
    ...SPLIT_BUNDLE,
    entryPoints: ['cli/main.ts'],
    outdir: join(DIST, 'cli'),
    mainFields: ['module', 'main'],
    // Names stay as they are, because errors are recognised by name.
    minifyWhitespace: true,
    minifySyntax: true,
    external: INSTALLED,
  });
}
