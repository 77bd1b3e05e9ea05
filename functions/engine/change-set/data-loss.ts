import { difference } from 'es-toolkit/array';
import { own } from '../../core/json';
import type { Change } from '../../protocol/change-set';
import type { RunEvent } from '../../protocol/event';
import { isTaggedForEmptying } from '../../resource-types/data';
import type { ResourceRecord } from '../../store/state';
import { joinNotes } from '../diff/notes';
import type { Run } from '../model/run';
import type { StepChange } from '../model/step';
import { shortAddress } from '../state/addresses';
import { addressKey, pendingOf, recordOf } from '../state/working-state';

const holdsData = (run: Run, { resourceType, properties }: ResourceRecord): boolean =>
  run.types.get(resourceType).holdsData(properties);

/** The name of what deleting this record empties. `lost` has the addresses whose own change reports their loss. */
function emptiedBy(
  { stackName, deletes }: StepChange,
  start: Run,
  end: Run,
  lost: ReadonlySet<string>,
): string | undefined {
  const emptying = deletes && start.types.get(deletes.resourceType).emptiesOnDelete;
  if (!emptying) return undefined;
  const name = String(own(deletes.properties, emptying.property));
  const isTarget = (record: ResourceRecord | undefined): boolean =>
    record?.resourceType === emptying.type && record.physicalId === name;
  for (const logicalId of deletes.dependencies ?? []) {
    const address = { stackName, logicalId };
    // The cleanup comes after the updates, so the handler sees the tags that the run leaves.
    const pending = pendingOf(start, address).map(({ record }) => record);
    const target = [recordOf(end, address), recordOf(start, address), ...pending].find(isTarget);
    if (!target) continue;
    return !lost.has(addressKey(address)) && isTaggedForEmptying(emptying, target.properties) ? name : undefined;
  }
  return name;
}

/** Marks the changes that delete data, or may. */
export function withDataLoss(noted: readonly StepChange[], start: Run, end: Run): StepChange[] {
  const deletesData = ({ deletes }: StepChange): boolean => deletes !== undefined && holdsData(start, deletes);
  const lost = new Set(noted.filter(deletesData).map(addressKey));
  const resourceOf = (change: StepChange): string => `${addressKey(change)} ${change.deletes?.physicalId}`;
  const gone = new Set(noted.filter(({ onlyIfGone }) => onlyIfGone).map(resourceOf));
  return noted.map((change) => {
    if (gone.has(resourceOf(change))) return change;
    if (deletesData(change)) return { ...change, losesData: true };
    const emptied = emptiedBy(change, start, end, lost);
    return emptied ? { ...change, losesData: true, note: joinNotes(change.note, `empties ${emptied}`) } : change;
  });
}

/** The addresses of the resources whose data would go, if there are any. */
export function dataLostBy(run: Run, changes: readonly Change[]): string[] | undefined {
  const addresses = changes
    .filter(({ losesData }) => losesData)
    .map(({ stackName = run.spec.stackName, logicalId }) => shortAddress(run, { stackName, logicalId }));
  return addresses.length > 0 ? [...new Set(addresses)] : undefined;
}

/** The planned losses of a run that has ended, without the resources that it found gone and only had to create. */
export function dataLostIn(run: Run): string[] | undefined {
  const addressesWhere = (isWanted: (event: RunEvent) => boolean): string[] =>
    run.history.events
      .filter(isWanted)
      .map(({ stackName, logicalId = '' }) => shortAddress(run, { stackName, logicalId }));
  const created = addressesWhere(({ operation }) => operation === 'CREATE');
  const changed = addressesWhere(({ operation }) => operation !== 'CREATE');
  const lost = difference(run.spec.risks?.losesData ?? [], difference(created, changed));
  return lost.length > 0 ? lost : undefined;
}
