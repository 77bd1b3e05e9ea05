import { uniqBy } from 'es-toolkit/array';
import { AppStacks, select } from '../../assembly/app-stacks';
import { qualifiedName, type StackLocation } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import { type Command, type DeployInput, deployInput, destroyInput, rollbackInput } from '../../protocol/input';
import { type Connection, inEnvironment } from '../../store/backend';
import { locate } from '../../store/environments/locate';
import { ROOT_STACK_NAME } from '../../store/keys';
import type { RefusedStack } from './refusals';

// An input can be refused before it has become requests. These find the stacks that it was about.

type Found = Pick<RefusedStack, 'stackName' | 'environment' | 'isUnconfirmed'>;

const namesIn = ({ stackName, stackNames = [] }: { stackName?: string; stackNames?: string[] }): string[] =>
  [stackName ?? [], stackNames].flat();

/** Whatever is wrong with one name must not keep the others from being found. */
function unlessRefused<Item>(find: () => Item[]): Item[] {
  try {
    return find();
  } catch (error) {
    if (error instanceof CdkplaneError) return [];
    throw error;
  }
}

/** `undefined` if the assembly cannot be read. */
async function inAssembly(
  connection: Connection,
  uri: string,
  input: DeployInput,
): Promise<StackLocation[] | undefined> {
  const { readAssembly } = await import('../../assembly/read');
  const assembly = await readAssembly(connection, uri).catch(() => undefined);
  if (!assembly) return undefined;
  try {
    const names = namesIn(input);
    return (names.length > 0 ? names.map((name) => [name]) : [[]]).flatMap((selection) =>
      unlessRefused(() => {
        const app = new AppStacks(assembly.stacks, connection);
        return select(app, selection, input.exclusively).map((stack) => app.locate(stack));
      }),
    );
  } finally {
    assembly.close();
  }
}

const asTyped = ({ backend }: Connection, names: readonly string[], isUnconfirmed: boolean): Found[] =>
  names.flatMap((name) => unlessRefused(() => [{ ...locate(backend, name), isUnconfirmed }]));

async function deployedBy(connection: Connection, input: DeployInput): Promise<Found[]> {
  const found = input.assembly === undefined ? undefined : await inAssembly(connection, input.assembly, input);
  return found ?? asTyped(connection, namesIn(input), (input.template ?? input.templateUrl) === undefined);
}

/** A dry run names no stack here, and nor does an input that does not fit its schema, which might have been one. */
export async function stacksNamedIn(home: Connection, machine: Command, raw: unknown): Promise<RefusedStack[]> {
  const deploy = machine === 'deploy' ? deployInput.safeParse(raw).data : undefined;
  const destroy = machine === 'destroy' ? destroyInput.safeParse(raw).data : undefined;
  const input = machine === 'rollback' ? rollbackInput.safeParse(raw).data : (deploy ?? destroy);
  const [connection] = input && !input.dryRun ? unlessRefused(() => [inEnvironment(home, input.environment)]) : [];
  if (!input || !connection) return [];
  const found = deploy ? await deployedBy(connection, deploy) : asTyped(connection, namesIn(input), true);
  const command = destroy?.forget?.length ? 'forget' : machine;
  return uniqBy(found, qualifiedName)
    .filter(({ stackName }) => ROOT_STACK_NAME.test(stackName))
    .map((stack) => ({ ...stack, command, options: input }));
}
