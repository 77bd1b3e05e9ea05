import { sortBy } from 'es-toolkit/array';
import { NESTED_STACK } from '../../core/resource-types';
import { sdkProviderFor } from '../../providers/aws';
import { loadTypeFacts } from '../../providers/cloud-control/registry';
import { TypeRegistry } from '../../resource-types/type-registry';
import type { Connection } from '../../store/backend';
import type { ResourceRecord, StackState } from '../../store/state';

/** A record, with the stack and the logical id that it has. */
export interface Recorded {
  stackName: string;
  logicalId: string;
  record: ResourceRecord;
}

/** The order is the same each time, so that a later task can go on where one stopped. */
export function resourcesOf(stacks: ReadonlyMap<string, { state: StackState }>): Recorded[] {
  const all = [...stacks].flatMap(([stackName, { state }]) =>
    Object.entries(state.resources).map(([logicalId, record]) => ({ stackName, logicalId, record })),
  );
  return sortBy(all, ['stackName', 'logicalId']).filter(({ record }) => record.resourceType !== NESTED_STACK);
}

/** The built-in table says enough to address a record, so this calls nothing. */
export async function typesOf(
  connection: Connection,
  records: readonly Pick<Recorded, 'record'>[],
): Promise<TypeRegistry> {
  const names = [...new Set(records.map(({ record }) => record.resourceType))];
  const facts = await Promise.all(names.map((type) => loadTypeFacts(connection, type, { askRegistry: false })));
  const providers = (await Promise.all(names.map(sdkProviderFor))).filter((provider) => provider !== undefined);
  return new TypeRegistry(
    Object.fromEntries(facts.filter((known) => known !== undefined).map((known) => [known.type, known])),
    new Map(providers.map((provider) => [provider.type, provider])),
    connection.target.environment,
  );
}
