import picomatch from 'picomatch';
import type { AppStacks } from '../../functions/assembly/app-stacks';
import { CdkplaneError } from '../../functions/core/errors';
import { didYouMean } from '../../functions/core/suggest';
import type { AppStack } from './assembly';

export interface Selection {
  /** These are stack names, construct paths, or the CDK's patterns over paths. An empty list selects every stack. */
  patterns: readonly string[];
  withDependencies: boolean;
}

/** As in the CDK, a path must match one of the plain patterns, if there are any, and none that starts with `!`. */
function matching(all: readonly AppStack[], patterns: readonly string[]): AppStack[] {
  const matchers = patterns.map((pattern) => picomatch(pattern, undefined, true));
  const plain = matchers.filter(({ state }) => !state.negated);
  const negated = matchers.filter(({ state }) => state.negated);
  return all.filter(
    ({ hierarchicalId: path }) =>
      (plain.length === 0 || plain.some((matches) => matches(path))) && negated.every((allows) => allows(path)),
  );
}

function withUpstream(all: readonly AppStack[], stacks: readonly AppStack[]): AppStack[] {
  const reached = new Set(stacks.map((stack) => stack.hierarchicalId));
  const byPath = new Map(all.map((stack) => [stack.hierarchicalId, stack]));
  // Iterating a Set visits what is added on the way.
  for (const path of reached) {
    for (const { hierarchicalId } of byPath.get(path)?.dependencies ?? []) reached.add(hierarchicalId);
  }
  return all.filter((stack) => reached.has(stack.hierarchicalId));
}

export class NoStacks extends CdkplaneError {
  constructor() {
    super('INVALID_ASSEMBLY', 'The app has no stacks. Add a Stack to it.');
  }
}

function select(
  all: readonly AppStack[],
  { patterns, withDependencies }: Selection,
  named: (name: string) => AppStack[],
): AppStack[] {
  if (all.length === 0) throw new NoStacks();
  const paths = patterns.flatMap((pattern) => {
    const found = all.some((stack) => stack.hierarchicalId === pattern) ? [] : named(pattern);
    return found.length > 0 ? found.map((stack) => stack.hierarchicalId) : [pattern];
  });
  // Each pattern is checked alone, so that a typo among valid names is reported.
  for (const path of paths) if (path === '' || matching(all, [path]).length === 0) throw noSuchStack(path, all);
  const matched = matching(all, paths);
  if (matched.length === 0) throw noSuchStack(paths.join(' '), all);
  return withDependencies ? withUpstream(all, matched) : matched;
}

/** Without an installation no environment comes first, so a name selects every stack that has it. */
export function selectByName(all: readonly AppStack[], selection: Selection): AppStack[] {
  return select(all, selection, (name) => all.filter((stack) => stack.stackName === name));
}

export function selectStacks(app: AppStacks<AppStack>, selection: Selection): AppStack[] {
  const selected = select(app.all, selection, (name) => [app.named(name) ?? []].flat());
  app.assertDeployable(selected);
  return selected;
}

function noSuchStack(pattern: string, all: readonly AppStack[]): CdkplaneError {
  const paths = all.map((stack) => stack.hierarchicalId);
  return new CdkplaneError(
    'STACK_NOT_FOUND',
    `No stack of the app matches "${pattern}".${didYouMean(pattern, paths)} It has ${paths.join(', ')}.`,
  );
}
