import type { ErrorCode } from '../../functions/core/errors';
import { type Construct, hasHashedId, withConstructPaths } from './construct-paths';
import { withFlagNames } from './flag-names';

// The one place where a message of the control plane is put into the command line's words.

/** What is known of the command that is running. Like its output streams, there is one in a process. */
interface Invocation {
  args: readonly string[];
  /** Adds the flags that an advised command has to repeat. It gets the words after `cdkplane`. */
  complete?(words: string): string;
  constructs: Construct[];
  unread: (() => Promise<Construct[]>)[];
}

let current: Invocation = { args: [], constructs: [], unread: [] };

export function beginInvocation(args: readonly string[], complete?: Invocation['complete']): void {
  current = { args, complete, constructs: [], unread: [] };
}

/** Forgets the constructs, which the next deploy of a watch may have changed. */
export function beginAgain(): void {
  beginInvocation(current.args, current.complete);
}

/** `read` is called only if a message turns out to need it, so a command that succeeds pays nothing. */
export function offerConstructs(read: () => Promise<Construct[]>): void {
  current.unread.push(read);
}

/** Takes the paths that a run's events or a plan's changes give. These outlast a resource that is deleted. */
export function noteConstructs(
  rootName: string,
  resources: readonly { logicalId?: string; constructPath?: string }[],
): void {
  for (const { logicalId, constructPath: path } of resources) {
    if (logicalId && path) current.constructs.push({ stackName: rootName, logicalId, path });
  }
}

/** Reads what `inCliWords` needs for this text. It never fails, because an id will do when its path is unknown. */
export async function learnConstructsIn(text: string): Promise<void> {
  if (!hasHashedId(text)) return;
  const found = await Promise.all(current.unread.splice(0).map((read) => read().catch(() => [])));
  current.constructs = current.constructs.concat(found.flat());
}

/** Reads what the warnings and refusals of these stacks need. */
export function learnConstructsOf(
  stacks: readonly { warnings?: readonly string[]; refusals?: readonly { message: string }[] }[],
): Promise<void> {
  const texts = stacks.flatMap(({ warnings = [], refusals = [] }) => [
    ...warnings,
    ...refusals.map(({ message }) => message),
  ]);
  return learnConstructsIn(texts.join('\n'));
}

/** A message with flags for the input's fields, construct paths for hashed ids, and commands that can be pasted. */
export function inCliWords(message: string, code?: ErrorCode): string {
  const { args, complete, constructs } = current;
  // Each further refusal has a line, which starts with its own code.
  const lines = message.split('\n').map((line) => withFlagNames(line, /^ {2}([A-Z_]+): /.exec(line)?.[1] ?? code));
  const text = withConstructPaths(lines.join('\n'), constructs, args);
  return complete ? text.replace(/(?<=`cdkplane )[^`\n]+(?=`)/g, (words) => complete(words)) : text;
}
