import type { Command } from 'commander';
import type { Project } from '../app/project';
import { REASONS } from './answers';

type Applies = (command: string, value: unknown) => boolean;

const always: Applies = () => true;
const deploying: Applies = (command) => command === 'deploy' || command === 'watch';
const when =
  (wanted: boolean): Applies =>
  (_, value) =>
    value === wanted;

/**
 * The keys that the CDK CLI reads and cdkplane does not. None is refused, because one cdk.json serves both tools.
 * The CDK's `browser` and `language` are for commands that cdkplane lacks.
 */
export const IGNORED_KEYS: Record<string, [Applies, string]> = {
  plugin: [always, REASONS.plugin],
  proxy: [always, REASONS.proxy],
  caBundlePath: [always, REASONS.caBundle],
  outdir: [always, 'Name the folder of the assembly in output.'],
  unstable: [always, REASONS.unstable],
  versionReporting: [when(true), REASONS.telemetry],
  notices: [when(true), REASONS.notices],
  staging: [when(false), REASONS.staging],
  toolkitStackName: [deploying, REASONS.bootstrap],
  toolkitBucket: [deploying, REASONS.bootstrap],
  hotswap: [deploying, REASONS.hotswap],
  assetParallelism: [deploying, REASONS.assets],
  assetBuildConcurrency: [deploying, REASONS.assets],
  assetPrebuild: [deploying, REASONS.assets],
};

/** Gives the command's flags that were not typed their values from cdk.json. Returns a note for each key left unused. */
export function applySettings(command: Command, project: Project): string[] {
  const { plan, release, template, detach } = command.opts();
  // The other commands do not read the app, so its settings say nothing about them.
  const readsApp = command.options.some(({ long }) => long === '--app');
  const notes = Object.entries(IGNORED_KEYS).flatMap(([key, [applies, reason]]) =>
    readsApp && project[key] !== undefined && applies(command.name(), project[key])
      ? `${key} in cdk.json is ignored. ${reason}`
      : [],
  );
  if (detach && project.outputsFile && deploying(command.name(), true)) {
    notes.push('outputsFile in cdk.json is ignored. With --detach, the command ends before there are outputs.');
  }
  if (template !== undefined && project.app && command.name() === 'diff') {
    notes.push('--template is compared with the deployed stack here, and not with the app as in the CDK CLI.');
  }

  const isOfApp = [plan, release, template].every((source) => source === undefined);
  const defaults = {
    outputsFile: detach ? undefined : project.outputsFile,
    // A stored plan keeps its own, unless the flag is typed.
    rollback: plan === undefined ? project.rollback : undefined,
    tags: isOfApp ? project.tags : undefined,
    progress: project.progress,
    quiet: project.quiet,
    ignoreNoStacks: project.ignoreNoStacks,
  };
  for (const option of command.options) {
    const name = option.attributeName();
    const value = defaults[name as keyof typeof defaults];
    if (value !== undefined && command.getOptionValue(name) === undefined) {
      command.setOptionValueWithSource(name, value, 'config');
    }
  }
  if ((project.verbose || project.debugCli) && command.parent) command.parent.setOptionValue('verbose', true);
  return notes;
}
