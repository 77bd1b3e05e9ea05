import { rmSync } from 'node:fs';
import { buildCli } from './build/cli';
import { buildConstruct } from './build/construct';
import { buildFunctions } from './build/functions';
import { buildLocal } from './build/local';
import { buildLocalSdk } from './build/local-sdk';
import { DIST } from './build/options';
import { buildPage } from './build/page';
import { buildTypeTable } from './build/type-table';

async function main(): Promise<void> {
  rmSync(DIST, { recursive: true, force: true });
  // The bundles import what these two generate.
  await Promise.all([buildTypeTable(), buildPage()]);
  await Promise.all([buildFunctions(), buildCli(), buildLocal(), buildLocalSdk(), buildConstruct()]);
}

void main();
