import { parseArgs } from 'node:util';
import { Command, CommanderError } from 'commander';
import type { Failure } from '../functions/core/errors';
import { VERSION } from '../functions/core/version';
import { clean } from '../functions/events/render';
import { type Respelled, respell } from './cdk/arguments';
import { linesOnVariables } from './cdk/variables';
import * as cancel from './commands/cancel';
import * as deploy from './commands/deploy';
import * as destroy from './commands/destroy';
import * as doctor from './commands/doctor';
import * as drift from './commands/drift';
import * as events from './commands/events';
import * as exporting from './commands/export';
import * as gc from './commands/gc';
import * as inspect from './commands/inspect';
import * as install from './commands/install';
import * as local from './commands/local';
import * as releases from './commands/releases';
import * as rollback from './commands/rollback';
import * as state from './commands/state';
import * as ui from './commands/ui';
import { chooseProgress } from './display/mode';
import { withRepeatedFlags } from './shared/command-text';
import { exitCodeOf, explainFailure, INTERRUPTED_EXIT_CODE, Interrupted } from './shared/failure';
import { addGlobalOptions, applyAwsOptions, applyColor, type GlobalOptions, isCi } from './shared/options';
import { printJson, progress } from './shared/output';
import { beginInvocation } from './wording/translate';

/** Each module only declares flags, and imports its action when that runs, so that `--help` loads no SDK. */
const COMMANDS = [
  local,
  install,
  doctor,
  inspect,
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

export function createProgram(): Command {
  const program = new Command('cdkplane')
    .description('Deploys CDK apps without CloudFormation, from a control plane inside your AWS account.')
    .version(VERSION)
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  addGlobalOptions(program);
  for (const { register } of COMMANDS) register(program, runCli);
  return program;
}

/** Completes a parsed command from cdk.json and the environment, and sets up the process for it. */
async function prepare(program: Command, command: Command, { args, notes }: Respelled): Promise<void> {
  const [{ readProject }, { applySettings }] = await Promise.all([import('./app/project'), import('./cdk/settings')]);
  const project = readProject();
  for (const line of linesOnVariables(program, command, process.env)) progress(line);
  for (const note of [...notes, ...applySettings(command, project)]) progress(clean(`Note: ${note}`));
  program.setOptionValue('ci', program.getOptionValue('ci') ?? isCi(process.env));
  const options = command.optsWithGlobals<GlobalOptions>();
  applyAwsOptions({ profile: project.profile, region: project.region, ...options });
  applyColor(options);
  chooseProgress(options);
  beginInvocation(args, (words) => withRepeatedFlags(words, options));
}

/** A command line that is refused before it is parsed gets advice too, which must reach the same account. */
function controlPlaneIn(args: readonly string[]): Partial<GlobalOptions> {
  const text = { type: 'string' } as const;
  const options = { profile: text, region: text, prefix: text };
  const { values } = parseArgs({ args: [...args], options, strict: false });
  return Object.fromEntries(Object.entries(values).filter(([name, value]) => name in options && value !== true));
}

/** Runs one command line. A failure is printed, sets the exit code and is returned; nothing is thrown. */
export async function runCli(typed: readonly string[]): Promise<Failure | undefined> {
  const program = createProgram();
  // The flag is read before parsing, because a usage error must also be printed as JSON.
  let json = typed.includes('--json');
  let commandName = '';
  beginInvocation(typed, (words) => withRepeatedFlags(words, controlPlaneIn(typed)));

  try {
    const respelled = respell(program, typed);
    json = respelled.args.includes('--json');
    program.hook('preAction', (_, command) => {
      commandName = command.name();
      return prepare(program, command, respelled);
    });
    await program.parseAsync(respelled.args, { from: 'user' });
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
    const failure = await explainFailure(error, { ...program.opts(), json });
    process.exitCode = error instanceof Interrupted ? INTERRUPTED_EXIT_CODE : exitCodeOf(failure, commandName);
    return failure;
  }
}
