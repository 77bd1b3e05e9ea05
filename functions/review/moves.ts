import { groupBy, uniq } from 'es-toolkit/array';
import { qualifiedName, type StackLocation } from '../core/environment';
import { NESTED_STACK } from '../core/resource-types';
import type { Change } from '../protocol/change-set';
import { nameOf } from './names';
import { visible } from './text';

// A logical id comes from the construct's path, so a rename looks like a delete and a create.

const MOST_SUCCESSORS = 3;
/** The CDK gives these a new logical id on purpose, whenever their content changes. */
const VERSIONED = /(Version|::Deployment)$/;
/** A shell and `--moves` both take these as they are. */
const TYPABLE = /^\w[\w./~:-]*$/;

type Stack = StackLocation & { changes: readonly Change[] };

interface Entry {
  change: Change;
  root: StackLocation;
  /** Its stack's name, and its construct's path without the child that holds the resource. */
  stackName: string;
  construct?: string;
}

interface Pair {
  from: Entry;
  to: Entry;
}

export interface MoveSuggestions {
  hints: ReadonlyMap<Change, string | undefined>;
  /** The arguments of a deploy that makes every move of which there is little doubt. */
  args?: string;
}

function entriesOf(root: Stack): Entry[] {
  return root.changes
    .filter(({ action, note = '' }) => action === 'CREATE' || (action === 'DELETE' && !note.includes('earlier run')))
    .filter(({ resourceType }) => !VERSIONED.test(resourceType))
    .map((change) => ({
      change,
      root,
      stackName: change.stackName ?? root.stackName,
      construct: change.constructPath?.replace(/(\/(Resource|Default))+$/, ''),
    }));
}

const nameIn = ({ change, root }: Entry, seenFrom: Entry): string =>
  (root === seenFrom.root ? '' : `${visible(root.stackName)}/`) + nameOf(change, root.stackName);

function pathsOf({ from, to }: Pair): [string, string] | undefined {
  const isTypable = (path: string | undefined): path is string => path !== undefined && TYPABLE.test(path);
  return isTypable(from.construct) && isTypable(to.construct) ? [from.construct, to.construct] : undefined;
}

/** Nothing if even the logical ids cannot be typed. */
function optionOf(pair: Pair): string | undefined {
  const addressOf = ({ change, root, stackName }: Entry): string =>
    qualifiedName({ ...root, stackName: `${stackName}:${change.logicalId}` });
  const sides = pathsOf(pair) ?? [addressOf(pair.from), addressOf(pair.to)];
  return sides.every((side) => TYPABLE.test(side)) ? `--moves ${sides.join('=')}` : undefined;
}

/** Two resources are the more alike, the longer the ending that their paths share. These are listed longest first. */
function endingsOf({ construct, change }: Entry, most: number): (string | undefined)[] {
  const steps = construct?.split('/') ?? [change.logicalId];
  return Array.from({ length: most + 1 }, (_, index) => {
    const length = most - index;
    return length > steps.length ? undefined : steps.slice(steps.length - length).join('/');
  });
}

/** Pairs a delete with a create of its type wherever no other is as like either. `left` holds the rest. */
function pairUp(entries: readonly Entry[]): { pairs: Pair[]; left: Entry[] } {
  const most = entries.reduce((longest, { construct = '' }) => Math.max(longest, construct.split('/').length), 1);
  const left = new Map(entries.map((entry) => [entry, endingsOf(entry, most)]));
  const pairs: Pair[] = [];
  for (let index = 0; index <= most; index++) {
    const alike = groupBy(
      [...left].filter(([, endings]) => endings[index] !== undefined),
      ([, endings]) => `/${endings[index]}`,
    );
    for (const group of Object.values(alike).filter(({ length }) => length === 2)) {
      const [from, to] = ['DELETE', 'CREATE'].map((action) => group.find(([one]) => one.change.action === action)?.[0]);
      if (!from || !to) continue;
      pairs.push({ from, to });
      left.delete(from);
      left.delete(to);
    }
  }
  return { pairs, left: [...left.keys()] };
}

/** Whether `outer`'s move takes `inner` along, as a construct or a nested stack does all that is in it. */
function covers(outer: Pair, inner: Pair): boolean {
  if (outer.from.change.resourceType === NESTED_STACK) {
    const isIn = (end: keyof Pair): boolean =>
      inner[end].stackName === `${outer[end].stackName}~${outer[end].change.logicalId}`;
    return isIn('from') && isIn('to') && inner.from.change.logicalId === inner.to.change.logicalId;
  }
  const [old = '', innerOld = ''] = [outer.from.construct, inner.from.construct];
  if (innerOld[old.length] !== '/' || !innerOld.startsWith(old) || !pathsOf(outer)) return false;
  return inner.to.construct === outer.to.construct + innerOld.slice(old.length);
}

const leavesData = ({ losesData, note = '' }: Change): boolean =>
  note === 'retained' || (losesData === true && !note.includes('empties '));

function hintOf(from: Entry, successors: readonly Entry[], option: string | undefined): string | undefined {
  if (option === undefined) return undefined;
  const names = successors.slice(0, MOST_SUCCESSORS).map((successor) => nameIn(successor, from));
  if (successors.length > MOST_SUCCESSORS) names.push('another');
  const how = successors.length > 1 ? `a move such as ${option}` : option;
  return `Was it renamed to ${names.join(' or ')}? To keep it, deploy with ${how}`;
}

export function suggestMoves(stacks: readonly Stack[]): MoveSuggestions {
  const kinds = groupBy(stacks.flatMap(entriesOf), ({ root, change }) => `${root.environment} ${change.resourceType}`);
  const found = Object.values(kinds).map(pairUp);
  const pairs = found.flatMap((kind) => kind.pairs);
  const outermost = pairs.filter((pair) => !pairs.some((other) => covers(other, pair)));
  const hints = new Map<Change, string | undefined>();
  for (const pair of pairs) {
    const outer = outermost.find((other) => covers(other, pair));
    if (outer && !leavesData(pair.from.change)) continue;
    hints.set(pair.from.change, hintOf(pair.from, [pair.to], optionOf(outer ?? pair)));
  }
  // Where it is in doubt which became which, only data is worth a question.
  for (const { left } of found) {
    const successors = left.filter(({ change }) => change.action === 'CREATE');
    const [to] = successors;
    for (const from of left.filter(({ change }) => change.action === 'DELETE' && leavesData(change))) {
      if (to) hints.set(from.change, hintOf(from, successors, optionOf({ from, to })));
    }
  }
  const typable = outermost.filter(optionOf);
  const names = uniq(typable.flatMap(({ from, to }) => [from.root, to.root].map(qualifiedName)));
  const isTypable = typable.length > 0 && names.every((name) => TYPABLE.test(name));
  return { hints, args: isTypable ? [...names, ...typable.map(optionOf)].join(' ') : undefined };
}
