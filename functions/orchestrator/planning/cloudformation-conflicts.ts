import type { Run } from '../../engine';
import type { Refusal } from '../../protocol/change-set';
import { newExports } from './exports';
import type { AccountLookups } from './lookups/account';

/** Our exports are looked up first, so one of the same name would silently repoint whoever imports it. */
export async function checkNotExportedByCloudFormation(run: Run, lookups: AccountLookups): Promise<Refusal[]> {
  // A take-over's exports are those of the stack that it deletes.
  const wanted = run.spec.takeOver ? [] : newExports(run);
  const foreign = wanted.length > 0 ? await lookups.foreignExports() : undefined;
  return wanted.flatMap(({ name }) => {
    const holder = foreign?.get(name)?.stackName;
    const message = `The CloudFormation stack ${holder} already exports ${name}. Give this export another name.`;
    return holder === undefined ? [] : { code: 'EXPORT_NAME_TAKEN', message };
  });
}
