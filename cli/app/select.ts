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

export function selectStacks(app: AppStacks<AppStack>, { patterns, withDependencies }: Selection): AppStack[] {
  const { all } = app;
  if (all.length === 0) throw new CdkplaneError('INVALID_ASSEMBLY', 'The app has no stacks. Add a Stack to it.');
  const pathOf = (pattern: string): string =>
    (all.find((stack) => stack.hierarchicalId === pattern) ?? app.named(pattern))?.hierarchicalId ?? pattern;

  const paths = patterns.map(pathOf);
  // Each pattern is checked alone, so that a typo among valid names is reported.
  for (const path of paths) if (path === '' || matching(all, [path]).length === 0) throw noSuchStack(path, all);
  const matched = matching(all, paths);
  if (matched.length === 0) throw noSuchStack(paths.join(' '), all);
  const selected = withDependencies ? withUpstream(all, matched) : matched;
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
