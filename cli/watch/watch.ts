import { CdkplaneError } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import { readProject } from '../app/project';
import { explainFailure, Interrupted } from '../shared/failure';
import type { AppOptions } from '../shared/flags';
import type { GlobalOptions } from '../shared/options';
import { isClosed, progress } from '../shared/output';
import { beginAgain } from '../wording/translate';
import { changesIn, type Watched } from './changes';

interface WatchOptions extends GlobalOptions, AppOptions {
  outputsFile?: string;
  executionArnFile?: string;
}

function watchedOf({ output, outputsFile, executionArnFile }: WatchOptions): Watched {
  const project = readProject();
  if (!project.watch) {
    const example = '"watch": { "include": ["**"], "exclude": ["**/*.js", "**/*.d.ts"] }';
    throw new CdkplaneError('INVALID_INPUT', `cdk.json does not say which files to watch. Add this to it: ${example}`);
  }
  const written = [output ?? project.output ?? 'cdk.out', outputsFile, executionArnFile];
  return { ...project.watch, written: written.filter((path) => path !== undefined) };
}

function describe([first, ...others]: string[]): string {
  return clean(`${first}${others.length > 0 ? ` and ${others.length} more` : ''} changed.`);
}

/** Does `action` now and after each change, until Ctrl-C. A failure is printed, since the next change may fix it. */
export async function onEachChange(options: WatchOptions, action: () => Promise<void>): Promise<void> {
  for await (const paths of changesIn(watchedOf(options))) {
    if (isClosed(process.stdout) || isClosed(process.stderr)) return;
    if (paths.length > 0) progress(`\n${describe(paths)}`);
    beginAgain();
    try {
      await action();
    } catch (error) {
      if (error instanceof Interrupted) throw error;
      await explainFailure(error, options);
    }
    progress('Watching for changes. Press Ctrl-C to stop.');
  }
}
