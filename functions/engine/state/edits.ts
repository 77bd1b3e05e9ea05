import { pick } from 'es-toolkit/object';
import { CdkplaneError } from '../../core/errors';
import { own } from '../../core/json';
import type { Run } from '../model/run';
import type { RunSpec, StateEdit } from '../model/run-spec';
import { fullAddress } from './addresses';
import { emitEvent } from './history';
import { changeState, recordOf, removeState, stateOf } from './working-state';

// Planning may rewrite the state before the first step: it imports records, or moves them. The steps then find those
// records like any other, and the first round commits them.

/** Call this once the records are in place. `alsoChanged` names other stacks whose state was changed or removed. */
export function recordStateEdits(run: Run, edits: readonly StateEdit[], alsoChanged: readonly string[] = []): void {
  const recorded = edits.map((edit) => {
    const record = recordOf(run, edit);
    if (!record) throw new CdkplaneError('INTERNAL_ERROR', `The state has no record for ${fullAddress(edit)}.`);
    return { ...edit, ...pick(record, ['resourceType', 'physicalId', 'provisionedBy']) };
  });
  if (recorded.length > 0) run.spec.stateEdits = [...(run.spec.stateEdits ?? []), ...recorded];
  const touched = edits.flatMap(({ stackName, movedFrom }) => [stackName, movedFrom?.stackName ?? stackName]);
  for (const stackName of new Set([...touched, ...alsoChanged])) {
    if (stateOf(run, stackName)) changeState(run, stackName);
    else if (own(run.spec.before, stackName)) removeState(run, stackName);
  }
}

/** With the imports that the steps have yet to make. */
export function importsAndMoves({ spec }: Run): NonNullable<RunSpec['stateEdits']> {
  const imports = Object.values(spec.toImport ?? {}).map(({ record, ...address }) => ({
    ...address,
    action: 'IMPORT' as const,
    ...pick(record, ['resourceType', 'physicalId', 'provisionedBy']),
  }));
  return [...(spec.stateEdits ?? []), ...imports];
}

export const movedFromNote = ({ movedFrom }: StateEdit): string | undefined =>
  movedFrom && `moved from ${fullAddress(movedFrom)}`;

export function reportStateEdits(run: Run): void {
  for (const edit of run.spec.stateEdits ?? []) {
    emitEvent(run, {
      eventType: 'RESOURCE_SUCCEEDED',
      ...pick(edit, ['stackName', 'logicalId', 'resourceType', 'provisionedBy', 'physicalId']),
      operation: edit.action,
      durationMs: 0,
      reason: movedFromNote(edit) ?? edit.note,
    });
  }
}
