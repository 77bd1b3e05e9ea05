import { own } from '../../core/json';
import type { ResourceAddress } from '../../protocol/operation';
import type { ResourceRecord } from '../../store/state';
import type { Run } from '../model/run';
import { addressKey, putRecord, recordOf } from './working-state';

// `revertDrift` gives a record its live properties before the first step. The diff, the guards and the update then
// start from what is really there, and a rollback returns to it.

export const foundDeleted = (run: Run, address: ResourceAddress): ResourceRecord | undefined =>
  own(run.spec.foundDeleted, addressKey(address));

export function noteModified(
  run: Run,
  address: ResourceAddress,
  live: Pick<ResourceRecord, 'properties' | 'hasUnreadValues'>,
): void {
  const record = recordOf(run, address);
  if (!record) return;
  const { properties, propertiesBeforeDrift = properties } = record;
  putRecord(run, address, { ...record, ...live, propertiesBeforeDrift });
}

/**
 * When a run ends, what it did not revert is still drift, so the state says what it did before. After a failed update
 * the record keeps the live values, which a rollback or the next deploy starts from.
 */
export function keepUnrevertedDrift(run: Run): void {
  for (const [stackName, { resources }] of Object.entries(run.state.stacks)) {
    for (const [logicalId, record] of Object.entries(resources)) {
      const { propertiesBeforeDrift: properties, attemptedProperties } = record;
      if (!properties || attemptedProperties) continue;
      putRecord(run, { stackName, logicalId }, { ...record, properties, propertiesBeforeDrift: undefined });
    }
  }
}
