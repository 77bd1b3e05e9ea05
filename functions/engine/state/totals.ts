import { NESTED_STACK } from '../../core/resource-types';
import type { Change } from '../../protocol/change-set';
import type { Run } from '../model/run';
import { entriesOf } from './journal';
import { addressKey } from './working-state';

// A total counts resources, and not operations, so that it can be compared with the resources whose events have ended.

/** The note of a change that is made without an event. */
export const POLICY_ONLY = 'policy only';

function countResources({ spec }: Run, subjects: readonly Pick<Change, 'stackName' | 'logicalId'>[]): number {
  return new Set(subjects.map(({ stackName = spec.stackName, logicalId }) => addressKey({ stackName, logicalId })))
    .size;
}

export function plannedTotal(run: Run, changes: readonly Change[]): number {
  return countResources(
    run,
    changes.filter(({ action, note }) => action !== 'UPDATE' || note !== POLICY_ONLY),
  );
}

/** For a rollback that has just begun. The command goes on to the older deploys in the journal. */
export function rollbackTotal(run: Run): number {
  const { schedule, journal, spec } = run;
  const steps = schedule.steps.filter(({ kind, resourceType }) =>
    resourceType === NESTED_STACK ? kind === 'delete-nested' : kind !== 'barrier',
  );
  const older = spec.command === 'rollback' ? (journal.file?.segments.slice(0, -1) ?? []) : [];
  return countResources(run, [...steps, ...older.flatMap(entriesOf)]);
}
