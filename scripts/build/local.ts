import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { DIST, INSTALLED, ROOT, SPLIT_BUNDLE } from './options';

const GUESTS = join(ROOT, 'emulator/guest');

/** Bundles the programs that the local cloud runs in workers and child processes. */
export async function buildLocal(): Promise<void> {
  const outdir = join(DIST, 'local');
  for (const file of readdirSync(GUESTS, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.py'),
  )) {
    cpSync(join(GUESTS, file), join(outdir, file));
  }
  const entryPoints = ['worker.ts', 'node-function.ts', 'synthesize.ts'].map((file) => join(GUESTS, file));
  await build({ ...SPLIT_BUNDLE, entryPoints, outdir, splitting: false, external: INSTALLED });
}
