import type { ErrorCode } from '../../functions/core/errors';
import { appFlags, controlPlaneFlags } from '../shared/command-text';
import type { AppOptions } from '../shared/flags';
import type { GlobalOptions } from '../shared/options';
import { type Construct, hasHashedId, withConstructPaths } from './construct-paths';
import { withFlagNames } from './flag-names';

// The one place where a message of the control plane is put into the command line's words.

/** What is known of the command that is running. Like its output streams, there is one in a process. */
interface Invocation {
  args: readonly string[];
  options?: GlobalOptions & AppOptions;
  constructs: Construct[];
  unread: (() => Promise<Construct[]>)[];
}

let current: Invocation = { args: [], constructs: [], unread: [] };

export function beginInvocation(args: readonly string[], options?: Invocation['options']): void {
  current = { args, options, constructs: [], unread: [] };
}

/** Forgets the constructs, which the next deploy of a watch may have changed. */
export function beginAgain(): void {
  beginInvocation(current.args, current.options);
}

/** `read` is called only if a message turns out to need it, so a command that succeeds pays nothing. */
export function offerConstructs(read: () => Promise<Construct[]>): void {
  current.unread.push(read);
}

/** Reads what `inCliWords` needs for this text. It never fails, because an id will do when its path is unknown. */
export async function learnConstructsIn(text: string): Promise<void> {
  if (!hasHashedId(text)) return;
  const found = await Promise.all(current.unread.splice(0).map((read) => read().catch(() => [])));
  current.constructs = current.constructs.concat(found.flat());
}

const COMMAND = /`cdkplane ((?:--prefix \S+ )?([a-z]+)[^`]*)`/g;
const READS_APP = ['deploy', 'diff', 'plan', 'publish', 'synth'];

/** A command that is pasted without these flags reaches another account, another control plane or another app. */
function completed(words: string, name: string, options: GlobalOptions & AppOptions): string {
  const has = (flag: string): boolean => words.split(' ').includes(`--${flag}`);
  // These are run without an account, or with the credentials of another.
  if (name === 'local' || name === 'demo' || has('target')) return words;
  const lacking = Object.fromEntries(Object.entries(options).filter(([flag]) => !has(flag)));
  const readsApp = READS_APP.includes(name) && !has('plan') && !has('release');
  return words + (readsApp ? appFlags(lacking) : '') + controlPlaneFlags(lacking);
}

/** A message with flags for the input's fields, construct paths for hashed ids, and commands that can be pasted. */
export function inCliWords(message: string, code?: ErrorCode): string {
  const { args, options, constructs } = current;
  // Each further refusal has a line, which starts with its own code.
  const lines = message.split('\n').map((line) => withFlagNames(line, /^ {2}([A-Z_]+): /.exec(line)?.[1] ?? code));
  const text = withConstructPaths(lines.join('\n'), constructs, args);
  if (!options) return text;
  return text.replace(COMMAND, (_, words: string, name: string) => `\`cdkplane ${completed(words, name, options)}\``);
}
