/** A resource whose construct is known. */
export interface Construct {
  /** Its root stack. */
  stackName: string;
  logicalId: string;
  path: string;
}

/**
 * A logical id that ends in the CDK's hash, with its stack if it has one. It has to be a word of its own, so that
 * an ARN or a generated name that contains one stays whole.
 */
const HASHED_ADDRESS =
  /(?<=^|[\s(]|,|\w=|--import ')(?:([A-Za-z][\w-]*)(?:~[\w~]+)?:)?([A-Za-z0-9]+[0-9A-F]{8})(?=$|[\s),=`]|[.:;](?:\s|$))/g;

/** Advice is pasted into a shell, and into flags that split at commas and equals signs. */
const TYPABLE = /^[\w./@+:-]+$/;

export const hasHashedId = (text: string): boolean => text.search(HASHED_ADDRESS) >= 0;

/** People name the construct that they wrote, rather than the child that holds its resource. Every flag takes both. */
const shortened = (path: string): string => path.replace(/^\//, '').replace(/(\/(Resource|Default))+$/, '');

/** Replaces each hashed id with its construct path, unless either could mean another resource, or the user typed it. */
export function withConstructPaths(text: string, known: readonly Construct[], typed: readonly string[]): string {
  const words = new Set(text.split(/[^\w-]+/));
  return text.replace(HASHED_ADDRESS, (address, stackName: string | undefined, logicalId: string) => {
    if (typed.some((word) => word.includes(logicalId))) return address;
    const fitting = known.filter(
      (one) => one.logicalId === logicalId && (stackName ?? one.stackName) === one.stackName,
    );
    // Stages repeat their ids, and a message about one of them names its stack.
    const mentioned = fitting.filter((one) => words.has(one.stackName));
    const [path, ...others] = new Set((mentioned.length > 0 ? mentioned : fitting).map((one) => shortened(one.path)));
    if (!path || others.length > 0 || !TYPABLE.test(path)) return address;
    return known.some((one) => shortened(one.path) === path && one.logicalId !== logicalId) ? address : path;
  });
}
