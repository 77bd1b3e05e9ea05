import { DEFAULT_PREFIX } from '../../infra/names';
import type { AppOptions } from './flags';
import type { GlobalOptions } from './options';

// These write parts of a command that the user may paste into a shell.

const quoted = (word: string): string => (/^[\w.@+=/:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Each flag that has a value, after a space. */
export function flagsOf(values: Record<string, string | undefined>): string {
  return Object.entries(values)
    .map(([name, value]) => (value ? ` --${name} ${quoted(value)}` : ''))
    .join('');
}

/** The flags that chose the control plane. */
export function controlPlaneFlags({ profile, region, prefix }: Partial<GlobalOptions>): string {
  return flagsOf({ profile, region, prefix: prefix === DEFAULT_PREFIX ? undefined : prefix });
}

/** The flags that chose the app, and what it declares. */
export function appFlags({ app, context = {}, environment }: AppOptions): string {
  const values = Object.entries(context).map(([key, value]) => flagsOf({ context: `${key}=${value}` }));
  return flagsOf({ app }) + values.join('') + flagsOf({ environment });
}

const READS_APP = ['deploy', 'diff', 'plan', 'publish', 'synth'];

/** A command that is pasted without these flags reaches another account, another control plane or another app. */
export function withRepeatedFlags(command: string, options: Partial<GlobalOptions> & AppOptions): string {
  const words = command.split(' ');
  const [name = ''] = words;
  const has = (flag: string): boolean => words.includes(`--${flag}`);
  // These are run without an account, or with the credentials of another.
  if (name === 'local' || name === 'demo' || has('target')) return command;
  const lacking = Object.fromEntries(Object.entries(options).filter(([flag]) => !has(flag)));
  const readsApp = READS_APP.includes(name) && !has('plan') && !has('release');
  return command + (readsApp ? appFlags(lacking) : '') + controlPlaneFlags(lacking);
}
