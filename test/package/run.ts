// Follows the getting-started guide with the packed package, and checks what that installed. With --git, the package
// comes from this checkout's last commit instead of a tarball.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../../infra/package-root';
import { followGuide } from './follow';
import { userEnvironment } from './terminal';

const ROOT = packagePath();
const SHIPPED = /^((bin|dist|docs|examples)\/.+|package\.json|README\.md|LICENSE|NOTICE)$/;
const STRAY = /\.test\.|cdk\.out|__pycache__|\.tsbuildinfo$|\.map$|\.tgz$/;
const USE = "new ControlPlane(new Stack(new App(), 'Platform'), 'Plane');\n";
const IMPORTS = "import { App, Stack } from 'aws-cdk-lib';\nimport { ControlPlane } from 'cdkplane';\n";
const REQUIRES = "const { App, Stack } = require('aws-cdk-lib');\nconst { ControlPlane } = require('cdkplane');\n";
/** If a declaration named a file that is not shipped, its types would be `any`, and this would be no error. */
const MISUSE = "// @ts-expect-error\nnew ControlPlane(new Stack(), 'Plane', { gc: { dryRun: 'yes' } });\n";
const OLDEST_CDK = { 'aws-cdk-lib': '2.200.0', constructs: '^10.0.0' };
/** With `engine_strict`, a package that does not support this Node fails the install. */
const NPM_SETTINGS = {
  npm_config_engine_strict: 'true',
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
};

const scratch = mkdtempSync(join(tmpdir(), 'cdkplane-package-'));
const project = join(scratch, 'project');

function run(command: string, args: string[], cwd = project, variables = {}): string {
  const started = Date.now();
  const env = { ...userEnvironment(), ...NPM_SETTINGS, ...variables };
  const output = execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  console.log(`ok  ${command} ${args.join(' ')} (${Math.round((Date.now() - started) / 1_000)} s)`);
  return output;
}

function source(): string {
  if (process.argv.includes('--git')) return `git+${pathToFileURL(ROOT)}`;
  run('npm', ['pack', '--pack-destination', scratch], ROOT);
  return join(scratch, readdirSync(scratch).find((name) => name.endsWith('.tgz')) ?? '');
}

function checkContents(folder: string): void {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((file) => !file.startsWith('node_modules/'));
  assert.deepEqual(
    files.filter((file) => !SHIPPED.test(file) || STRAY.test(file)),
    [],
    'files that do not belong',
  );
  for (const file of ['LICENSE', 'NOTICE']) assert.ok(files.includes(file), `${file} is missing`);
  const places = [ROOT, dirname(realpathSync(join(ROOT, 'node_modules'))), join(homedir(), '.'), scratch];
  const leaks = files.filter((file) => places.some((place) => readFileSync(join(folder, file)).includes(`${place}/`)));
  assert.deepEqual(leaks, [], 'files that hold a path of this machine');
}

function checkConstruct(): void {
  for (const [file, text] of Object.entries({ 'app.mjs': IMPORTS + USE, 'app.cjs': REQUIRES + USE })) {
    const CDK_OUTDIR = join(scratch, `${file}.out`);
    writeFileSync(join(project, file), text);
    run('node', [file], project, { CDK_OUTDIR });
    assert.match(readFileSync(join(CDK_OUTDIR, 'Platform.template.json'), 'utf8'), /"cdkplane-deploy"/);
  }
  for (const file of ['typed.mts', 'typed.cts']) writeFileSync(join(project, file), IMPORTS + USE + MISUSE);
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext'];
  run(join(ROOT, 'node_modules/.bin/tsc'), [...flags, 'typed.mts', 'typed.cts']);
  const copies = run('npm', ['ls', '--all', '--parseable', 'aws-cdk-lib']).trim().split('\n');
  assert.equal(copies.length, 1, 'copies of aws-cdk-lib');
  const { version } = JSON.parse(readFileSync(join(copies[0], 'package.json'), 'utf8'));
  assert.equal(version, OLDEST_CDK['aws-cdk-lib']);
}

async function main(): Promise<void> {
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), JSON.stringify({ devDependencies: OLDEST_CDK }));
  const PACKAGE = source();
  const guide = readFileSync(packagePath('docs/guides/getting-started.md'), 'utf8');
  await followGuide(guide, project, { ...userEnvironment(), ...NPM_SETTINGS, PACKAGE });
  console.log(`    node_modules has ${run('du', ['-sm', 'node_modules']).split('\t')[0]} MB`);
  checkContents(join(project, 'node_modules/cdkplane'));
  checkConstruct();

  const bare = join(scratch, 'bare');
  mkdirSync(bare);
  writeFileSync(join(bare, 'package.json'), '{}');
  if (!process.argv.includes('--git')) run('npm', ['install', '--package-lock-only', PACKAGE], bare);
}

// A signal would otherwise skip the exit handlers, which stop the local cloud and delete the project.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
