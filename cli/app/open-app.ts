import { statSync } from 'node:fs';
import { groupBy } from 'es-toolkit/array';
import { AppStacks } from '../../functions/assembly/app-stacks';
import { CdkplaneError } from '../../functions/core/errors';
import { type Connection, inEnvironment } from '../../functions/store/backend';
import type { AppOptions } from '../shared/flags';
import { type AppStack, type LockedFolder, loadAssembly, reportFindings, stagesOf, synthFailed } from './assembly';
import { offerDeclared } from './constructs';
import { readProject } from './project';
import { lockForReading } from './read-lock';
import { type Selection, selectStacks } from './select';
import type { SynthOptions, SynthTarget } from './synth';

export interface App extends LockedFolder {
  stacks: AppStack[];
  /** Tells where each stack is. */
  all: AppStacks<AppStack>;
  /** The paths of the CDK stages that these stacks are in. */
  stages: string[];
}

/**
 * Gives `use` the selected stacks of the app, which is synthesized first unless it is a folder.
 * What needs no account is done while the connection is still being made.
 */
export async function withApp<T>(
  connecting: Promise<Connection>,
  options: AppOptions,
  selection: Selection,
  use: (app: App) => Promise<T>,
): Promise<T> {
  const folder = await folderOf(async () => {
    // The app is told its account, so it cannot run before the installation is known.
    const [connection, { targetIn }] = await Promise.all([connecting, import('./synth')]);
    return targetIn(inEnvironment(connection, options.environment));
  }, options);
  try {
    const { assembly, stacks: found } = loadAssembly(folder.directory);
    const all = new AppStacks(found, inEnvironment(await connecting, options.environment));
    const stacks = selectStacks(all, selection);
    await reportFindings(assembly, stacks, options);
    offerDeclared(stacks);
    return await use({ ...folder, stacks, all, stages: stagesOf(assembly, stacks) });
  } finally {
    await folder.unlock();
  }
}

/** The app's assembly. `findTarget` is called only if the app has to be run. */
export async function folderOf(findTarget: () => Promise<SynthTarget>, options: SynthOptions): Promise<LockedFolder> {
  const project = readProject();
  const app = options.app ?? project.app;
  if (!app) {
    throw new CdkplaneError('INVALID_INPUT', 'There is no app here. Run this beside its cdk.json, or pass --app.');
  }
  if (isFolder(app)) return { directory: app, unlock: await lockForReading(app).catch(synthFailed) };
  const [target, { synthesize }] = await Promise.all([findTarget(), import('./synth')]);
  return synthesize(target, app, project, options);
}

/** The selected stacks of each environment, with the connection to it. */
export function byEnvironment({ all, stacks }: App): { connection: Connection; stacks: AppStack[] }[] {
  const groups = groupBy(stacks, (stack) => all.locate(stack).environment ?? '');
  return Object.values(groups).flatMap((its) => (its[0] ? { connection: all.connect(its[0]), stacks: its } : []));
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // `path` may be a shell command, which need not be a valid path.
    return false;
  }
}
