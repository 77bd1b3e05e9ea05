import { maxBy, uniq } from 'es-toolkit/array';

/** A resource whose construct is known. */
export interface Construct {
  /** Its root stack. */
  stackName: string;
  logicalId: string;
  path: string;
}

const HASHED = '[A-Za-z0-9]+[0-9A-F]{8}';

/**
 * A logical id that ends in the CDK's hash, as `Id`, `Stack:Id`, `Stack~Nested:Id` or `Nested/Id`, or a nested stack's
 * name. It has to be a word of its own, so that an ARN or a generated name that contains one stays whole.
 */
const HASHED_ADDRESS = new RegExp(
  String.raw`(?<=^|[\s(]|,|\w=|--import ')` +
    String.raw`(?:[A-Za-z][\w-]*(?:~\w+)*[:~]|(?:${HASHED}/)+)?${HASHED}` +
    String.raw`(?=$|[\s),=\x60]|'s |[.:;](?:\s|$))`,
  'g',
);

/** A place in a template, such as `Resources.Id.Properties.Name`. */
const IN_TEMPLATE = new RegExp(String.raw`(?<=^|\s)Resources\.(${HASHED})\b(?:\.(\S*[\w\]]))?`, 'g');

/** Advice is pasted into a shell, and into flags that split at commas and equals signs. */
const TYPABLE = /^[\w./@+:-]+$/;

export const hasHashedId = (text: string): boolean =>
  [HASHED_ADDRESS, IN_TEMPLATE].some((form) => text.search(form) >= 0);

/** People name the construct that they wrote, rather than the child that holds its resource. Every flag takes both. */
const shortened = (path: string): string => path.replace(/^\//, '').replace(/(\/(Resource|Default))+$/, '');

/** The CDK puts the resource of the nested stack `Shop/Inner` at `Shop/Inner.NestedStack/Inner.NestedStackResource`. */
export const nestedStackAt = (path: string): string | undefined => /^\/?(.+)\.NestedStack\/[^/]+$/.exec(path)?.[1];

const idOf = (address: string): string => address.replace(/^.*[:~/]/, '');

/** The constructs that an address can mean. */
function meantBy(address: string, known: readonly Construct[]): Construct[] {
  const steps = address.split(/[:~/]/);
  const rootName = /[:~]/.test(address) ? steps.shift() : undefined;
  const inRoot = known.filter(({ stackName }) => stackName === (rootName ?? stackName));
  const named = inRoot.filter(({ logicalId }) => logicalId === steps.at(-1));
  if (address === idOf(address)) return named;

  // Two nested stacks of one class repeat their ids, so only the innermost one around a construct tells them apart.
  const nested = inRoot.flatMap(({ logicalId, path }) => {
    const scope = nestedStackAt(path);
    return scope ? { logicalId, scope } : [];
  });
  const parentOf = ({ path }: Construct): string | undefined => {
    const around = nested.filter(({ scope }) => shortened(path).startsWith(`${scope}/`));
    return maxBy(around, ({ scope }) => scope.length)?.logicalId;
  };
  const inParent = named.filter((one) => parentOf(one) === steps.at(-2));
  return inParent.length > 0 ? inParent : named;
}

/** Replaces each hashed id with its construct path, unless either could mean another resource, or the user typed it. */
export function withConstructPaths(text: string, known: readonly Construct[], typed: readonly string[]): string {
  const words = new Set(text.split(/[^\w-]+/));
  const pathOf = (address: string, line: string, at: number): string => {
    const addresses = uniq(line.match(HASHED_ADDRESS) ?? []);
    const logicalId = idOf(address);
    if (typed.some((word) => word.includes(logicalId))) return address;
    // A refusal names its resource by the id alone, and in full in its advice.
    const [full, ...otherFull] = addresses.filter((other) => other !== logicalId && idOf(other) === logicalId);
    const fitting = meantBy(address === logicalId && full && otherFull.length === 0 ? full : address, known);
    // Stages repeat their ids, and a message about one of them names its stack.
    const mentioned = fitting.filter((one) => words.has(one.stackName));
    const [path, ...others] = new Set((mentioned.length > 0 ? mentioned : fitting).map((one) => shortened(one.path)));
    if (!path || others.length > 0 || !TYPABLE.test(path)) return address;
    if (address.endsWith(`~${logicalId}`)) {
      // No command takes a nested stack's path for its name.
      const isInCommand = line.slice(0, at).split('`').length % 2 === 0;
      return (!isInCommand && nestedStackAt(path)) || address;
    }
    return known.some((one) => shortened(one.path) === path && one.logicalId !== logicalId) ? address : path;
  };
  const inLine = (line: string): string =>
    line
      .replace(HASHED_ADDRESS, (address, at: number) => pathOf(address, line, at))
      .replace(IN_TEMPLATE, (place, logicalId: string, within: string | undefined) => {
        const path = pathOf(logicalId, line, 0);
        return path === logicalId ? place : path + (within ? ` (${within})` : '');
      });
  return text.split('\n').map(inLine).join('\n');
}
