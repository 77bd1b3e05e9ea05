import { CdkplaneError } from '../../../core/errors';
import type { RunSpec } from '../../../engine';
import { sdkProviderFor } from '../../../providers/aws';
import { loadTypeFacts } from '../../../providers/cloud-control/registry';
import { TypeRegistry } from '../../../resource-types/type-registry';
import type { Connection } from '../../../store/backend';
import type { ResourceRecord, StackState } from '../../../store/state';
import type { RegionStates } from './region-states';

/** Another stack may hold the same thing through a type that this run has no facts about. */
export async function registryOf(
  connection: Connection,
  spec: RunSpec,
  types: readonly string[],
): Promise<TypeRegistry> {
  const [facts, providers] = await Promise.all([
    Promise.all(types.map((type) => spec.types[type] ?? loadTypeFacts(connection, type, { askRegistry: false }))),
    Promise.all(types.map(sdkProviderFor)),
  ]);
  return new TypeRegistry(
    Object.fromEntries(facts.flatMap((one) => (one ? [[one.type, one]] : []))),
    new Map(providers.flatMap((one) => (one ? [[one.type, one]] : []))),
    spec.environment,
  );
}

/** A damaged state stops only the runs whose resources it mentions. */
export async function readUnlessUnrelated(
  states: RegionStates,
  stackName: string,
  claims: readonly { record: ResourceRecord }[],
): Promise<StackState | undefined> {
  try {
    return await states.get(stackName);
  } catch (error) {
    if (!(error instanceof CdkplaneError)) throw error;
    const { state: bucket, region } = states.backend;
    const text = (await bucket.get(bucket.keys.state({ stackName, region })))?.text ?? '';
    if (claims.some(({ record }) => text.includes(record.physicalId))) throw error;
    return undefined;
  }
}
