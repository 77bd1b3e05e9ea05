import type { ResourceRecord } from '../../store/state';
import { nameClaimOf } from '../claims/claims';
import { forgetRetained, noteRetained } from '../claims/retention';
import type { Run } from '../model/run';
import type { Step } from '../model/step';
import { emitEvent } from '../state/history';
import { recordToImport } from '../state/imported';
import { journalOperation, operationOn } from '../state/journal';
import { dropRecord, putRecord } from '../state/working-state';
import { aboutRecord } from './delete';
import { reportForgotten } from './forget';

/** Puts the record that planning read into the state. The step then treats it like any other. */
export function importIfAsked(step: Step, run: Run): void {
  const found = recordToImport(run, step);
  if (!found || operationOn(run, step)) return;
  const record = structuredClone(found);
  putRecord(run, step, record);
  journalOperation(run, step, record, { how: 'in-place', imported: true });
  const name = nameClaimOf(run.types, record);
  if (name) forgetRetained(run, (retained) => nameClaimOf(run.types, retained) === name);
  emitEvent(run, { eventType: 'RESOURCE_SUCCEEDED', ...aboutRecord(step, record), operation: 'IMPORT', durationMs: 0 });
}

/** Ends the rollback of an import, once the resource is as it was found. */
export function forgetImport(step: Step, record: ResourceRecord, run: Run): 'done' {
  reportForgotten(run, step, record, 'the deploy that imported it did not succeed');
  dropRecord(run, step);
  noteRetained(run, step, record, false);
  return 'done';
}
