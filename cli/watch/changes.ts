import { once } from 'node:events';
import type { Stats } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { watch } from 'chokidar';
import picomatch from 'picomatch';
import { messageOf } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import { progress } from '../shared/output';

/** An editor or a checkout writes several files, which should make one deploy. */
const QUIET_MS = 200;

/** The CDK leaves out the first three. The last are the locks that a deploy puts into an assembly. */
const NEVER_WATCHED = ['**/.*', '**/.*/**', '**/node_modules/**', '**/read.*.lock'];

export interface Watched {
  include?: string[];
  exclude?: string[];
  /** The files and folders that the command writes itself. */
  written: string[];
}

const fromHere = (path: string): string => relative('.', resolve(path)).split(sep).join('/');

/** As in the CDK, a name without a wildcard stands for a file or for all of a folder. */
const asGlob = (pattern: string): string => (/[*?[]/.test(pattern) ? pattern : `${pattern.replace(/\/+$/, '')}/**`);

/** Each folder on the way to what the pattern matches. */
const foldersOf = (glob: string): string[] => glob.split('/').map((_, at, all) => all.slice(0, at + 1).join('/'));

export function ignoring({ include = [], exclude = [], written }: Watched): (path: string, stats?: Stats) => boolean {
  const matcherOf = (globs: string[]): ((path: string) => boolean) => picomatch(globs.filter(Boolean), { dot: true });
  const included = include.length > 0 ? include.map(asGlob) : ['**'];
  const [isIncluded, isOnTheWay] = [matcherOf(included), matcherOf(included.flatMap(foldersOf))];
  const isExcluded = matcherOf([...exclude.filter(Boolean).map(asGlob), ...NEVER_WATCHED]);
  const own = written.map(fromHere);
  return (given, stats) => {
    const path = fromHere(given);
    if (path === '') return false;
    if (isExcluded(path) || own.some((one) => path === one || path.startsWith(`${one}/`))) return true;
    return !(stats?.isFile() ? isIncluded(path) : isOnTheWay(path));
  };
}

/**
 * Gives no paths at first, and then those that have changed since the last time. Whatever changes while the caller
 * is busy comes as one batch.
 */
export async function* changesIn(watched: Watched): AsyncGenerator<string[]> {
  const watcher = watch('.', { ignored: ignoring(watched), ignoreInitial: true });
  const changed = new Set<string>();
  let wake = (): void => {};
  let quiet: NodeJS.Timeout | undefined;
  const noteChange = (path: string): void => {
    changed.add(fromHere(path));
    clearTimeout(quiet);
    quiet = setTimeout(() => {
      quiet = undefined;
      wake();
    }, QUIET_MS);
  };
  for (const event of ['add', 'change', 'unlink'] as const) watcher.on(event, noteChange);
  watcher.on('error', (error) => progress(clean(`Warning: some files are not watched: ${messageOf(error)}`)));

  try {
    // An error has been reported above, and the other files are still watched.
    await once(watcher, 'ready').catch(() => undefined);
    yield [];
    for (;;) {
      if (changed.size === 0 || quiet) await new Promise<void>((resolve) => (wake = resolve));
      const paths = [...changed];
      changed.clear();
      yield paths;
    }
  } finally {
    clearTimeout(quiet);
    await watcher.close();
  }
}
