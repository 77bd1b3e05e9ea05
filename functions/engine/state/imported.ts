import { own } from '../../core/json';
import type { ResourceAddress } from '../../protocol/operation';
import type { JournalOperation } from '../../store/journal';
import type { ResourceRecord } from '../../store/state';
import type { Run } from '../model/run';
import type { RecordDraft } from '../model/step';
import { operationOn } from './journal';
import { addressKey, isSameAddress } from './working-state';

// Until a deploy succeeds, what it imported is not the stack's to delete, replace or empty. Its record has the policy
// Retain until then, so that this holds for every later run and for every other reader of the state.

export const UNTIL_COMMITTED = { deletionPolicy: 'Retain', updateReplacePolicy: 'Retain' } as const;

export const recordToImport = (run: Run, address: ResourceAddress): ResourceRecord | undefined =>
  own(run.spec.toImport, addressKey(address))?.record;

const earlierImports = ({ journal }: Run): JournalOperation[] =>
  journal.file?.segments.flatMap(({ operations }) => operations.filter(({ imported }) => imported)) ?? [];

/** Whether a deploy that has not succeeded, which may be this one, imported the resource. */
export function isUncommittedImport(run: Run, address: ResourceAddress): boolean {
  const isIt = ({ stackName = run.spec.stackName, logicalId }: JournalOperation): boolean =>
    isSameAddress({ stackName, logicalId }, address);
  return operationOn(run, address)?.imported === true || earlierImports(run).some(isIt);
}

/** Whether deleting this new or updated resource, as a rollback does, would empty an uncommitted import. */
export function wouldEmptyImport(run: Run, { resourceType, properties }: RecordDraft): boolean {
  const emptying = run.types.get(resourceType).emptiesOnDelete;
  if (!emptying) return false;
  const imports = [...Object.values(run.spec.toImport ?? {}).map(({ record }) => record), ...earlierImports(run)];
  const name = own(properties, emptying.property);
  return imports.some((one) => one.resourceType === emptying.type && one.physicalId === name);
}
