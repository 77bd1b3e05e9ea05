import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startLocalCloud } from '../../emulator';
import { childEnvironment } from '../../emulator/shared/child';
import { CdkplaneError, type ErrorCode } from '../../functions/core/errors';
import { packagePath } from '../../infra/package-root';
import { progressMode } from '../display/mode';
import { INTERRUPTED_EXIT_CODE } from '../shared/failure';
import type { GlobalOptions, RunCli } from '../shared/options';
import { colorsFor, printResult } from '../shared/output';

interface Step {
  title: string;
  story: string;
  commandLine: string;
  failsWith?: ErrorCode;
  waitMs?: number;
}

/** Each line fits 80 columns. */
const STEPS: Step[] = [
  {
    title: 'Deploy a CDK app',
    story: 'The shop has an HTTP API, three functions, a table, a topic and a queue.',
    commandLine: 'deploy',
  },
  {
    title: 'Change it',
    story: 'Release 2 adds a route and changes the queue. Nothing else is touched.',
    commandLine: 'deploy -c release=2',
  },
  {
    title: 'Deploy a mistake',
    story: 'SNS will reject this phone number, and the deploy will undo its changes.',
    commandLine: 'deploy -c release=3 -c alerts=not-a-number',
    failsWith: 'RESOURCE_FAILED',
  },
  {
    title: 'See where it stands',
    story: 'The shop still runs release 2, and its status tells of the failed deploy.',
    commandLine: 'state list',
  },
  {
    title: 'Destroy it',
    story: 'Every resource is deleted, in the reverse order of its dependencies.',
    commandLine: 'destroy Shop --yes',
  },
  {
    title: 'Read the history',
    story: 'Every run is recorded, and the record outlives the stack.',
    commandLine: 'events Shop',
  },
  {
    title: 'Clean up',
    story: "Nothing uses the functions' code any more, so it can be deleted.",
    commandLine: 'gc --older-than 1s --yes',
    // The wait lets the assets' grace period run out.
    waitMs: 1_500,
  },
];

const { bold, dim } = colorsFor(process.stdout);
const say = (...lines: string[]): void => printResult({}, undefined, lines);

export async function runDemo(options: GlobalOptions, runCli: RunCli): Promise<void> {
  if (options.json) throw new CdkplaneError('INVALID_INPUT', 'The demo has no JSON output. Leave out --json.');
  const started = Date.now();
  // This handler is added first, so it exits before a command's own handler can say that the run continues.
  process.once('SIGINT', () => process.exit(INTERRUPTED_EXIT_CODE));
  useEnvironment(childEnvironment());

  say(bold('Starting a local cloud with the control plane in it. No AWS account is used.'));
  const cloud = await startLocalCloud();
  try {
    Object.assign(process.env, cloud.env);
    enterScratchProject();
    for (const [index, step] of STEPS.entries()) await show(step, `${index + 1}/${STEPS.length}`, runCli);
  } finally {
    await cloud.stop();
  }
  say(
    '',
    bold(`Done in ${Math.round((Date.now() - started) / 1_000)} s.`),
    'To try your own app on this local cloud, run `cdkplane local`.',
    'To set up an AWS account, run `cdkplane install`.',
  );
}

async function show(step: Step, position: string, runCli: RunCli): Promise<void> {
  const { title, story, commandLine, failsWith, waitMs = 0 } = step;
  say('', bold(`${position} ${title}`), story, '', dim(`$ cdkplane ${commandLine}`));
  await sleep(waitMs);
  const failure = await runCli(commandLine.split(' '));
  process.exitCode = 0;
  if (failure?.code === failsWith) return;
  throw new CdkplaneError(
    failure?.code ?? 'INTERNAL_ERROR',
    `The demo stopped, because \`cdkplane ${commandLine}\` did not end as expected.`,
  );
}

function useEnvironment(environment: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
  Object.assign(process.env, environment);
}

/** The demo runs in a temporary folder, since the package's may be read-only and the user's may hold another app. */
function enterScratchProject(): void {
  const folder = mkdtempSync(join(tmpdir(), 'cdkplane-demo-'));
  const app = `"${process.execPath}" "${packagePath('examples/shop/app.mjs')}"`;
  // The CDK's own validation would take longer than the deploys do, and the demo runs without a question.
  const settings = { app, validation: false, requireApproval: 'never' };
  // Where there is no live display, hundreds of event rows would bury the story.
  const progress = progressMode() === 'bar' ? 'bar' : 'errors-only';
  writeFileSync(join(folder, 'cdk.json'), JSON.stringify({ ...settings, progress }));
  process.chdir(folder);
  process.once('exit', () => {
    process.chdir(tmpdir());
    rmSync(folder, { recursive: true, force: true });
  });
}
