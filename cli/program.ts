import { Command, CommanderError } from 'commander';
import type { Failure } from '../functions/core/errors';
import { VERSION } from '../functions/core/version';
import * as cancel from './commands/cancel';
import * as deploy from './commands/deploy';
import * as destroy from './commands/destroy';
import * as doctor from './commands/doctor';
import * as drift from './commands/drift';
import * as events from './commands/events';
import * as exporting from './commands/export';
import * as gc from './commands/gc';
import * as install from './commands/install';
import * as local from './commands/local';
import * as releases from './commands/releases';
import * as rollback from './commands/rollback';
import * as state from './commands/state';
import * as ui from './commands/ui';
import { exitCodeOf, failureOf, INTERRUPTED_EXIT_CODE, Interrupted, printFailure } from './shared/failure';
import { addGlobalOptions, applyAwsOptions, type GlobalOptions } from './shared/options';
import { printJson } from './shared/output';

/** Each module only declares flags, and imports its action when that runs, so that `--help` loads no SDK. */
const COMMANDS = [
  local,
  install,
  doctor,
  deploy,
  destroy,
  rollback,
  cancel,
  drift,
  events,
  releases,
  state,
  exporting,
  gc,
  ui,
];

/** Runs one command line. A failure is printed, sets the exit code and is returned; nothing is thrown. */
export async function runCli(args: readonly string[]): Promise<Failure | undefined> {
  // The flag is read before parsing, because a usage error must also be printed as JSON.
  const json = args.includes('--json');
  let commandName = '';
  const program = new Command('cdkplane')
    .description('Deploys CDK apps without CloudFormation, from a control plane inside your AWS account.')
    .version(VERSION)
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
    .hook('preAction', async (_, command) => {
      commandName = command.name();
      const { profile } = (await import('./app/project')).readProject();
      applyAwsOptions({ profile, ...command.optsWithGlobals<GlobalOptions>() });
    });
  addGlobalOptions(program);
  for (const { register } of COMMANDS) register(program, runCli);

  try {
    await program.parseAsync(args, { from: 'user' });
    return undefined;
  } catch (error) {
    if (error instanceof CommanderError) {
      // Commander has already written its own text.
      const message = error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '');
      const failure = error.exitCode === 0 ? undefined : ({ code: 'INVALID_INPUT', message } as const);
      if (json && failure) printJson({ error: failure });
      process.exitCode = error.exitCode;
      return failure;
    }
    const failure = failureOf(error);
    printFailure(failure, json);
    process.exitCode = error instanceof Interrupted ? INTERRUPTED_EXIT_CODE : exitCodeOf(failure, commandName);
    return failure;
  }
}
