import { uniqBy } from 'es-toolkit/array';
import { memoize } from 'es-toolkit/function';
import * as z from 'zod';
import { collect } from '../../core/collect';
import { environmentUri, qualifiedName, type StackLocation } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import { parseInput, typedEnvironment, typedList } from '../../core/input';
import { didYouMean } from '../../core/suggest';
import { destroyInput } from '../../protocol/input';
import { type Backend, type Connection, inEnvironment } from '../../store/backend';
import { locate } from '../../store/environments/locate';
import { NESTED_SEPARATOR, rootNameOf } from '../../store/keys';
import { type ListedStack, listStacks } from '../../store/stacks';
import { assertRootStackName, namesIn } from '../execution/stack-names';

const driftInput = z.strictObject({
  stackName: destroyInput.shape.stackName,
  stackNames: typedList.default([]),
  environment: typedEnvironment.optional(),
});

/** The root stacks of these environments, with those that were destroyed. */
async function listRoots(connections: readonly Connection[]): Promise<[Backend, ListedStack][]> {
  const listAccount = memoize(({ state }: Backend) => collect(listStacks(state)), {
    getCacheKey: ({ account }) => account,
  });
  const listing = connections.map(async ({ backend }) =>
    (await listAccount(backend))
      // A state of version 1 has no region in its key, and is reported with the home environment.
      .filter(({ region }) => (region === undefined ? backend.environment === undefined : region === backend.region))
      .filter(({ stackName }) => !stackName.includes(NESTED_SEPARATOR))
      .map((stack): [Backend, ListedStack] => [backend, stack]),
  );
  return (await Promise.all(listing)).flat();
}

const deployed = (roots: readonly [Backend, ListedStack][]): StackLocation[] =>
  roots.flatMap(([{ environment }, { stackName, hasState }]) => (hasState ? [{ stackName, environment }] : []));

/** Only a destroy of ours deletes a result. One that cdkd's destroy or an export left is deleted here. */
async function allStacks(connections: readonly Connection[]): Promise<StackLocation[]> {
  const roots = await listRoots(connections);
  for (const [{ state, region }, { stackName, hasState, hasDrift }] of roots) {
    if (hasDrift && !hasState) await state.delete(state.keys.drift({ stackName, region }));
  }
  return deployed(roots);
}

async function notFound({ backend, target }: Connection, stackName: string): Promise<CdkplaneError> {
  const all = deployed(await listRoots(backend.environments.all()));
  const namesakes = all.filter((stack) => stack.stackName === stackName).map(qualifiedName);
  const hint =
    namesakes.length > 0 ? ` Name it as ${namesakes.join(' or ')}.` : didYouMean(stackName, all.map(qualifiedName));
  const problem = `There is no stack ${stackName} in ${environmentUri(target.environment)}.`;
  return new CdkplaneError('STACK_NOT_FOUND', problem + (hint || ' Without a name, every stack is checked.'));
}

async function namedStack(scope: Connection, name: string): Promise<StackLocation> {
  const { stackName, environment } = locate(scope.backend, name);
  if (stackName.includes(NESTED_SEPARATOR)) {
    const root = qualifiedName({ stackName: rootNameOf(stackName), environment });
    throw new CdkplaneError(
      'INVALID_INPUT',
      `${name} is a nested stack, which is checked with its root. Name ${root} instead.`,
    );
  }
  assertRootStackName(stackName);
  const connection = inEnvironment(scope, environment);
  const { state, region } = connection.backend;
  const stored =
    (await state.head(state.keys.state({ stackName, region }))) ??
    (await state.head(state.keys.regionlessState(stackName)));
  if (!stored) throw await notFound(connection, stackName);
  return { stackName, environment };
}

/** The stacks that an execution's input asks for. */
export async function selectStacks(home: Connection, raw: unknown): Promise<StackLocation[]> {
  const input = parseInput(driftInput, raw);
  const scope = inEnvironment(home, input.environment);
  const stacks: StackLocation[] = [];
  for (const name of namesIn(input)) stacks.push(await namedStack(scope, name));
  if (stacks.length === 0)
    stacks.push(...(await allStacks(input.environment ? [scope] : home.backend.environments.all())));
  return uniqBy(stacks, qualifiedName);
}
