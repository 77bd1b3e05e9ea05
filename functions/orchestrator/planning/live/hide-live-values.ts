import { mapStrings } from '../../../core/json';
import { addressKey, type RunSpec } from '../../../engine';
import type { ChangeSet } from '../../../protocol/change-set';
import { HIDDEN } from '../../../secrets/tokens';

/**
 * Whoever may make a read-only plan can name any resource of the account in `import`, and nothing says which of its
 * values are secrets. So such a plan shows which values differ, and of the live ones only numbers and flags.
 */
export function hideLiveValues(changeSet: ChangeSet, { toImport = {} }: RunSpec): ChangeSet {
  const isImported = ({ stackName = changeSet.stackName, logicalId }: { stackName?: string; logicalId: string }) =>
    Object.hasOwn(toImport, addressKey({ stackName, logicalId }));
  const changes = changeSet.changes.map((change) => {
    if (!isImported(change)) return change;
    const properties = change.properties?.map(({ before, ...property }) => ({
      ...property,
      before: before === undefined ? undefined : mapStrings(before, () => HIDDEN),
    }));
    // The paths of the edits lead into text that holds JSON.
    return { ...change, properties, edits: undefined };
  });
  const securityChanges = changeSet.securityChanges?.map((row) =>
    row.change === 'removed' && row.kind === 'statement' && row.condition && isImported(row)
      ? { ...row, condition: HIDDEN }
      : row,
  );
  return { ...changeSet, changes, securityChanges };
}
