import { join } from 'node:path';
import type { BuildOptions } from 'esbuild';
import { dependencies, peerDependencies } from '../../package.json';

export const ROOT = join(__dirname, '../..');
export const DIST = join(ROOT, 'dist');

/**
 * Every other package is bundled, and is only a development dependency. These read their own files at run time, or
 * must be the same copy as the user's app has.
 */
export const INSTALLED = Object.keys({ ...dependencies, ...peerDependencies });

/** The bundles are ES modules, because only those can be split into chunks that load on first use. */
export const SPLIT_BUNDLE: BuildOptions = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: 'node',
  // Lambda runs Node 24, but the local cloud runs the same bundles on whatever the user has.
  target: 'node20',
  format: 'esm',
  splitting: true,
  outExtension: { '.js': '.mjs' },
  define: { __dirname: 'import.meta.dirname' },
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  logLevel: 'warning',
};

/**
 * Lambda parses every byte on a cold start, so these bundles are minified. Names are kept, because errors are
 * recognised by name. zod is always imported as a namespace, since only then are its unused parts dropped.
 */
export const FUNCTION_BUNDLE: BuildOptions = {
  ...SPLIT_BUNDLE,
  mainFields: ['module', 'main'],
  minify: true,
  keepNames: true,
};
