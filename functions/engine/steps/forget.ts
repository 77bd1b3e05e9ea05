import { own } from '../../core/json';
import type { ResourceAddress } from '../../protocol/operation';
import type { JournalOperation } from '../../store/journal';
import { layerOf, type ResourceRecord } from '../../store/state';
import { allHolders, type Holder } from '../claims/holders';
import type { Run } from '../model/run';
import { isNamedBy, shortAddress } from '../state/addresses';
import { emitEvent, noteChange, warn } from '../state/history';
import { entriesOf, setSegments } from '../state/journal';
import { listed } from '../state/result';
import { addressKey, dropRecord, recordKeyOf } from '../state/working-state';
import { aboutRecord } from './delete';

// `cdkplane state rm` takes records out of the state and calls nothing, so its run has no steps.

export function reportForgotten(run: Run, address: ResourceAddress, record: ResourceRecord, reason?: string): void {
  const subject = aboutRecord(address, record);
  emitEvent(run, { eventType: 'RESOURCE_RETAINED', ...subject, operation: 'FORGET', reason });
  noteChange(run, subject, {
    action: 'FORGET',
    provisionedBy: layerOf(record),
    physicalId: record.physicalId,
    note: reason,
  });
}

/** The forgotten resource whose data would go if this one were deleted later. */
function emptiedBy(run: Run, { record }: Holder, forgotten: readonly Holder[]): Holder | undefined {
  const emptying = run.types.get(record.resourceType).emptiesOnDelete;
  if (!emptying) return undefined;
  const name = own(record.properties, emptying.property);
  return forgotten.find((one) => one.record.resourceType === emptying.type && one.record.physicalId === name);
}

/** A rollback must not act on what the stack no longer has. */
function dropFromJournal(run: Run, keys: ReadonlySet<string>): void {
  const segments = run.journal.file?.segments ?? [];
  const stays = ({ stackName = run.spec.stackName, logicalId }: JournalOperation): boolean =>
    !keys.has(addressKey({ stackName, logicalId }));
  if (segments.flatMap(entriesOf).every(stays)) return;
  const left = segments.map((segment) => ({
    ...segment,
    operations: segment.operations.filter(stays),
    failedOperations: segment.failedOperations?.filter(stays),
  }));
  setSegments(
    run,
    left.filter((segment) => entriesOf(segment).length > 0),
  );
}

/** The stack goes on managing its other resources, and may change or delete those under the forgotten one. */
function warnOfTies(run: Run, forgotten: Holder, staying: readonly Holder[]): void {
  const name = shortAddress(run, forgotten);
  const uses = (user: Holder, used: Holder): boolean =>
    user.stackName === used.stackName && (user.record.dependencies ?? []).includes(used.logicalId);
  const names = (holders: readonly Holder[]): string => listed(holders.map((one) => shortAddress(run, one)));
  const [users, used] = [staying.filter((one) => uses(one, forgotten)), staying.filter((one) => uses(forgotten, one))];
  if (users.length > 0)
    warn(run, `These refer to ${name}, and the stack can still change or delete them: ${names(users)}.`);
  if (used.length > 0) warn(run, `${name} uses these, and the stack can still change or delete them: ${names(used)}.`);
  if (layerOf(forgotten.record) === 'cloudformation') {
    warn(run, `${name} stays in the helper stack ${forgotten.record.physicalId}. Deleting that deletes it too.`);
  }
}

/** Forgets every record at the addresses that the run names, with the pending deletes there. */
export function forgetResources(run: Run): void {
  const holders = [...allHolders(run)];
  const named = holders.filter((holder) => isNamedBy(run, 'forget', holder));
  const forgotten: Holder[] = [];
  for (const holder of holders) {
    const emptied = emptiedBy(run, holder, named);
    if (!emptied && !named.includes(holder)) continue;
    const reason = emptied ? `its delete would empty ${emptied.logicalId}` : undefined;
    reportForgotten(
      run,
      holder,
      holder.record,
      reason ?? (holder.isPending ? 'it was still to be deleted' : undefined),
    );
    dropRecord(run, holder, holder.isPending ? recordKeyOf(holder.record) : {});
    forgotten.push(holder);
  }
  dropFromJournal(run, new Set(forgotten.map(addressKey)));
  const staying = [...allHolders(run)];
  for (const holder of named) warnOfTies(run, holder, staying);
}
