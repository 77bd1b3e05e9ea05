import { type Command, InvalidArgumentError, Option } from 'commander';
import type { DeployInput } from '../../functions/protocol/input';
import { environmentFlag } from './environments/flag';
import { addSwitch, type GlobalOptions, PROGRESS_MODES } from './options';

// Several commands share these groups of flags. Each group follows the type of its parsed options.

export interface AppOptions {
  environment?: string;
  app?: string;
  context?: Record<string, string>;
  output?: string;
  lookups?: boolean;
  build?: string;
  strict?: boolean;
  debug?: boolean;
  pathMetadata?: boolean;
  assetMetadata?: boolean;
  validation?: boolean;
}

export const APP_FIELDS = ['app', 'context', 'output', 'lookups', 'build'] as const;

export function addAppFlags(command: Command): Command {
  command
    .option('-a, --app <command>', 'the command that runs the CDK app, or a cdk.out folder (default: from cdk.json)')
    .option('-c, --context <key=value>', 'a context value; repeat it for more', assignments)
    .option('-o, --output <folder>', 'where to synthesize to (default: cdk.out)')
    .addOption(environmentFlag("where stacks that name no environment are (default: the control plane's own)"))
    .option('--build <command>', 'a command to run before the app (default: from cdk.json)')
    .option('--strict', 'fail if the app has warnings');
  addSwitch(command, '--no-lookups', 'fail instead of looking up missing context');
  addSwitch(command, '--no-path-metadata', 'leave construct paths out of the templates');
  addSwitch(command, '--no-asset-metadata', "leave the assets' paths out of the templates");
  addSwitch(command, '--no-validation', "skip the CDK's own checks of the templates");
  return addSwitch(command, '--debug', 'have the app record where each construct was made, which is slow');
}

export interface DeleteOptions {
  allowUnaddressed?: boolean;
  retain?: string[];
  skipFinalSnapshot?: boolean;
}

export function addSnapshotFlag(command: Command): Command {
  return command.option('--skip-final-snapshot', 'delete without the snapshot that a Snapshot policy asks for');
}

export function addDeleteFlags(command: Command): Command {
  return addSnapshotFlag(command)
    .option('--allow-unaddressed', 'succeed even if a resource has to be skipped')
    .option('--retain <address>', 'leave this resource in AWS instead of deleting it', list);
}

/** These flags go into a deploy's input unchanged. */
export const PLAN_FIELDS = [
  'parameters',
  'previousParameters',
  'tags',
  'preferSdkRoute',
  'pinCcApi',
  'recreateViaCcApi',
  'recreateViaSdkProvider',
  'recreate',
  'allowDataLoss',
  'skipFinalSnapshot',
  'exclusively',
  'ignoreCloudFormation',
  'cloudFormationFallback',
  'ignoreOtherPrefixes',
  'replace',
  'forceStatefulRecreation',
  'allowUnaddressed',
  'retain',
  'import',
  'importExisting',
  'fromCloudFormation',
  'revertDrift',
] as const;

/** These options decide what a deploy changes, so `diff` takes all of them too. */
export interface PlanOptions
  extends GlobalOptions,
    AppOptions,
    Partial<Pick<DeployInput, (typeof PLAN_FIELDS)[number]>> {
  template?: string;
  release?: string;
  plan?: string;
  all?: boolean;
  /** Each is a file, or `OLD=NEW` pairs. */
  moves?: string[];
}

/** These make sense on every deploy of a watch. */
export function addStackFlags(command: Command): Command {
  return addAppFlags(command)
    .option('--all', 'every stack of the app, which is also the default')
    .option('-e, --exclusively', 'only the named stacks, without those that they depend on')
    .option('--previous-parameters', 'a parameter that is left out keeps its last value')
    .option('--parameters <[stack:]name=value>', 'a parameter value; repeat it for more', assignments)
    .option('-t, --tags <key=value>', "a stack tag, instead of the app's; repeat it for more", assignments);
}

export function addPlanFlags(command: Command): Command {
  return addDeleteFlags(addStackFlags(command))
    .option('--ignore-cloud-formation', 'deploy although CloudFormation has a stack of the same name')
    .option('--ignore-other-prefixes', 'deploy although the stack has state under another state prefix')
    .option('--cloud-formation-fallback', 'use CloudFormation for the types and transforms that cdkplane lacks')
    .option('--template <file>', 'a JSON or YAML template, or its s3:// URI, instead of an app')
    .addOption(
      new Option('--release <id>', 'an earlier release of the stack, instead of an app').conflicts([
        ...APP_FIELDS,
        'template',
        'all',
      ]),
    )
    .option('--prefer-sdk-route <type:property>', 'keep the SDK provider, and leave this property out', list)
    .option('--pin-cc-api <address>', 'do not return this resource to its SDK provider in this deploy', list)
    .option('--recreate-via-cc-api <address>', 'destroy this resource, and create it through Cloud Control', list)
    .option('--recreate-via-sdk-provider <address>', 'destroy it, and create it through its SDK provider', list)
    .option('--recreate <address>', 'replace this resource, also when it was deleted by hand', list)
    .option('--allow-data-loss <address>', 'allow replacing this resource although it holds data', list)
    .option('--replace', 'allow a replacement that has to delete first')
    .option('--force-stateful-recreation', 'allow replacing any resource that holds data')
    .option('--moves <old=new|file>', 'give a resource a new address; or the mapping file of `cdk refactor`', repeated)
    .option('--import <address=id>', 'adopt this existing resource; repeat it for more', imports)
    .option('--import-existing', 'adopt each resource that exists under its declared name, if no stack owns it')
    .option('--from-cloud-formation', 'take over the CloudFormation stack of the same name')
    .addOption(new Option('--from-cloudformation').hideHelp().implies({ fromCloudFormation: true }))
    .option('--revert-drift', 'read the live resources first, and put back what the template declares');
}

export interface RunOptions extends GlobalOptions {
  dryRun?: boolean;
  message?: string;
  detach?: boolean;
  executionArnFile?: string;
  lockTimeoutSeconds?: number;
  resourceTimeoutSeconds?: number;
  concurrency?: number;
}

export function addRunFlags(command: Command): Command {
  return command
    .option('--dry-run', 'show the changes, and make none')
    .addOption(messageFlag())
    .addOption(progressFlag())
    .option('--detach', 'start the run, and do not follow it')
    .option('--execution-arn-file <file>', "write the execution's ARN to this file, for `cancel --execution`")
    .option('--lock-timeout-seconds <n>', 'how long to queue behind another run (default: 900)', wholeNumber)
    .option('--resource-timeout-seconds <n>', 'how long one resource may take (default: 14400)', wholeNumber);
}

export interface DiffOptions extends GlobalOptions {
  securityOnly?: boolean;
  markdown?: boolean;
}

export function addDiffFlags(command: Command): Command {
  return command
    .option('--security-only', 'show only the changes to IAM and security groups')
    .option('--markdown', 'print Markdown, for a comment on a pull request')
    .hook('preAction', () => {
      // `conflicts` does not see the options of the parent command.
      const { markdown, json } = command.optsWithGlobals<DiffOptions>();
      if (markdown && json) command.error("error: option '--markdown' cannot be used with option '--json'");
    });
}

/** A stored plan has fixed what is deployed, and how. */
export const storedPlanFlag = (description: string, conflicts: readonly string[]): Option =>
  new Option('--plan <id>', description).conflicts([
    ...PLAN_FIELDS,
    'moves',
    'template',
    'release',
    'all',
    ...conflicts,
  ]);

export const approvalFlag = (): Option =>
  new Option(
    '--require-approval <level>',
    'when to stop for approval: never, or any of broadening, destructive, parameter-reset and any-change',
  ).argParser(list);

export const progressFlag = (): Option =>
  new Option('--progress <mode>', 'how a run is shown (default: bar at a terminal, else events)').choices(
    PROGRESS_MODES,
  );

export const concurrencyFlag = (): Option =>
  new Option('--concurrency <n>', 'how many stacks may run at once (default, and at most: 10)').argParser((value) => {
    if (wholeNumber(value) > 0) return Number(value);
    throw new InvalidArgumentError('Give at least 1.');
  });

export const messageFlag = (): Option => new Option('-m, --message <text>', 'a note for the history');

export const yesFlag = (description = 'do not ask'): Option => new Option('-y, --yes', description);

export const statePrefixFlag = (): Option =>
  new Option('--state-prefix <folder>', 'the folder of the state bucket that holds the stacks (default: cdkd)');

/** Parses a list flag, which may be repeated, separated by commas, or both. */
export function list(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').map((item) => item.trim())];
}

export function wholeNumber(value: string): number {
  if (/^\d+$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Give a whole number.');
}

function assignments(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = value.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as name=value.');
  return { ...earlier, [value.slice(0, at)]: value.slice(at + 1) };
}

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A physical id may hold commas and equals signs, so only the first equals sign separates. */
function imports(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, address, id] = /^([^=]*)=(.*)$/s.exec(value)?.map((part) => part.trim()) ?? [];
  if (!address || !id) throw new InvalidArgumentError('Write it as address=id.');
  if (Object.hasOwn(earlier, address) && earlier[address] !== id) {
    throw new InvalidArgumentError(`${address} is already given the id ${earlier[address]}.`);
  }
  return { ...earlier, [address]: id };
}
