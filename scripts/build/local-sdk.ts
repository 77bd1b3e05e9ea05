import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import * as z from 'zod';
import { devDependencies } from '../../package.json';
import { DIST, FUNCTION_BUNDLE, ROOT } from './options';

const MANIFEST = JSON.stringify({ type: 'module', exports: './index.mjs' });

function installedWithToolkit(): string[] {
  const text = readFileSync(join(ROOT, 'node_modules/@aws-cdk/toolkit-lib/package.json'), 'utf8');
  return Object.keys(z.object({ dependencies: z.record(z.string(), z.string()) }).parse(JSON.parse(text)).dependencies);
}

/** Lambda's runtime has the AWS SDK, so the local cloud offers its functions the clients that the toolkit does not bring. */
export async function buildLocalSdk(): Promise<void> {
  const outdir = join(DIST, 'local/sdk');
  const installed = installedWithToolkit();
  const names = Object.keys(devDependencies).filter(
    (name) => name.startsWith('@aws-sdk/') && !installed.includes(name),
  );
  const entryPoints = Object.fromEntries(names.map((name) => [`${name}/index`, name]));
  await build({ ...FUNCTION_BUNDLE, entryPoints, outdir });
  for (const name of names) {
    writeFileSync(join(outdir, name, 'package.json'), MANIFEST);
  }
}
