import type { Refusal } from '../../../protocol/change-set';
import { findImports } from './find-imports';
import type { LivePlanning } from './read-records';
import { readDrift } from './revert-drift';

export { hideLiveValues } from './hide-live-values';
export { checkOwners } from './import-owners';

/** Reads the live resources that the run's options ask for. Drift comes first, so that an import can fill a gap. */
export async function readFirst(planning: LivePlanning): Promise<Refusal[]> {
  const { options } = planning.run.spec;
  const ofDrift = options.revertDrift ? await readDrift(planning) : [];
  const imports = options.importExisting || Object.keys(options.import).length > 0;
  return [...ofDrift, ...(imports ? await findImports(planning) : [])];
}
