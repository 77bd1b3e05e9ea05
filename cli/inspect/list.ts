import { clean } from '../../functions/events/render';
import type { AppStack } from '../app/assembly';
import { selectByName } from '../app/select';
import { printResult } from '../shared/output';
import { printDocument } from './document';
import { type InspectOptions, withAssembly } from './open';

interface ListOptions extends InspectOptions {
  long?: boolean;
  showDependencies?: boolean;
}

interface Dependency {
  id: string;
  dependencies: Dependency[];
}

const idOf = (stack: AppStack): string => stack.displayName;

const upstreamOf = (stack: AppStack, all: readonly AppStack[]): AppStack[] =>
  stack.dependencies.flatMap((artifact) => all.find((one) => one === artifact) ?? []);

function dependenciesOf(stack: AppStack, all: readonly AppStack[]): Dependency[] {
  return upstreamOf(stack, all).map((one) => ({ id: idOf(one), dependencies: dependenciesOf(one, all) }));
}

/** The output has the CDK CLI's form, because scripts read it. */
export function list(patterns: string[], options: ListOptions): Promise<void> {
  const { long, showDependencies } = options;
  return withAssembly({ ...options, bundles: false }, (_, all) => {
    const stacks = patterns.length === 0 ? all : selectByName(all, { patterns, withDependencies: true });
    const ids = stacks.map(idOf);
    if (!long && !showDependencies) return printResult(options, ids, ids.map(clean));
    const described = stacks.map((stack) => ({
      id: idOf(stack),
      ...(long && { name: stack.stackName, environment: stack.environment }),
      ...(showDependencies && { dependencies: dependenciesOf(stack, all) }),
    }));
    printDocument(options, described);
  });
}
