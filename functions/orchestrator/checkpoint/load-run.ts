import { type Json, mapStrings } from '../../core/json';
import type { Checkpoint, Run, RunSpec } from '../../engine';
import { sdkProviderFor } from '../../providers/aws';
import { TypeRegistry } from '../../resource-types/type-registry';
import { openDecrypter } from '../../secrets/encryption';
import type { GivenSecrets } from '../../secrets/given';
import { holdsSecret, inlineReferences } from '../../secrets/tokens';
import type { Backend } from '../../store/backend';
import { fillInOperation, normalizeRecords } from '../../store/cdkd/records';

/** Fills in what older records lack. A run that release 0.1.0 left open also has operations in its steps. */
export function normalizeCheckpoint(rootName: string, checkpoint: Checkpoint, types: TypeRegistry): void {
  const { state, journal, schedule } = checkpoint;
  const operations = [
    ...(journal.file?.segments.flatMap((segment) => segment.operations) ?? []),
    ...journal.operations,
  ];
  normalizeRecords(rootName, state.stacks, operations, (type) => types.get(type).provider !== undefined);
  for (const step of schedule.steps) if (step.kind === 'undo') fillInOperation(step.operation);
}

/** Loads what the engine needs. `encrypted` is every document whose secrets the engine may have to compare. */
export async function loadRun(
  { homeRegion }: Backend,
  spec: RunSpec,
  checkpoint: Checkpoint,
  encrypted: readonly unknown[],
  given?: GivenSecrets,
): Promise<Run> {
  const [providers, decrypt] = await Promise.all([
    Promise.all(Object.keys(spec.types).map(sdkProviderFor)),
    openDecrypter({ region: homeRegion, documents: encrypted, given }),
  ]);
  const types = new TypeRegistry(
    spec.types,
    new Map(providers.flatMap((provider) => (provider ? [[provider.type, provider]] : []))),
    spec.environment,
  );
  normalizeCheckpoint(spec.stackName, checkpoint, types);
  const ssmValues = new Map(Object.entries(spec.ssmValues));
  const reveal = (value: Json): Json =>
    holdsSecret(value) ? mapStrings(inlineReferences(value, ssmValues), decrypt) : value;
  return { ...checkpoint, spec, types, reveal, now: Date.now(), changes: [] };
}
