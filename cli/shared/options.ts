import { type Command, Option } from 'commander';
import type { Failure } from '../../functions/core/errors';
import { DEFAULT_PREFIX } from '../../infra/names';

/** Runs one command line, and returns its failure if it had one. */
export type RunCli = (args: readonly string[]) => Promise<Failure | undefined>;

export const PROGRESS_MODES = ['bar', 'events', 'errors-only'] as const;

/** Every command takes these options. An action reads them, with its own, from `command.optsWithGlobals()`. */
export interface GlobalOptions {
  profile?: string;
  region?: string;
  prefix: string;
  json?: boolean;
  /** How a run is shown. Without it, that depends on `ci` and on whether there is a terminal. */
  progress?: (typeof PROGRESS_MODES)[number];
  /** `--ci` or `--no-ci`, and otherwise the variable CI. */
  ci?: boolean;
  verbose?: boolean;
  /** `--color` or `--no-color`. Without either, the stream decides. */
  color?: boolean;
}

export function addGlobalOptions(program: Command): void {
  program
    .option('--profile <name>', 'the AWS profile to use')
    .option('--region <region>', 'the region of the control plane')
    .option('--prefix <prefix>', 'the name prefix that the control plane was installed with', DEFAULT_PREFIX)
    .option('--json', 'print one JSON document on stdout')
    .option('-v, --verbose', "show more: each event, the CDK's own log, and where an unexpected error arose");
  addSwitch(program, '--ci', 'print for a log, without a live display (default: when the variable CI is set)');
  addSwitch(program, '--no-color', 'print without colors; --color prints them also into a pipe');
}

/** Declares a flag and, without help, its opposite. With neither, the option is undefined and a setting can decide. */
export function addSwitch(command: Command, flag: string, description: string): Command {
  const name = flag.replace(/^--(no-)?/, '');
  // Commander gives a negative flag a default unless the positive one comes first.
  for (const form of [`--${name}`, `--no-${name}`]) {
    command.addOption(new Option(form, description).hideHelp(form !== flag));
  }
  return command;
}

export const isCi = ({ CI = '' }: NodeJS.ProcessEnv): boolean => !['', '0', 'false'].includes(CI.toLowerCase());

/** Sets the variables that Node, the CDK and the user's app all read. */
export function applyColor({ color }: GlobalOptions): void {
  if (color === undefined) return;
  delete process.env[color ? 'NO_COLOR' : 'FORCE_COLOR'];
  process.env[color ? 'FORCE_COLOR' : 'NO_COLOR'] = '1';
}

/** Sets environment variables, because every SDK client, the CDK and the user's app all read those. */
export function applyAwsOptions({ profile, region }: GlobalOptions): void {
  if (profile) {
    process.env.AWS_PROFILE = profile;
    // As in the AWS CLI, `--profile` takes precedence over keys in the environment.
    for (const name of ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN']) delete process.env[name];
  }
  const chosen = region || process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION;
  if (chosen) process.env.AWS_REGION = chosen;
}
