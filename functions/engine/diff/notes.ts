import type { ResourceAddress } from '../../protocol/operation';
import type { CompiledResource } from '../../template/model';
import type { Run } from '../model/run';
import { foundDeleted } from '../state/drift';
import { operationOn } from '../state/journal';
import { recordOf } from '../state/working-state';

// Remarks on a change, for the change set and the events alike.

export const SNAPSHOT_NOTE = 'final snapshot';

export function joinNotes(...notes: (string | false | undefined)[]): string | undefined {
  return notes.filter(Boolean).join('; ') || undefined;
}

export function takenBackNote(run: Run, address: ResourceAddress): string | undefined {
  return operationOn(run, address)?.takenBack ? 'taken back, since a rollback had retained it' : undefined;
}

export function driftNote(run: Run, address: ResourceAddress): string | undefined {
  if (foundDeleted(run, address)) return 'reverts drift: it was deleted';
  return recordOf(run, address)?.propertiesBeforeDrift && 'reverts drift';
}

export function readOnlyNote({ ignoredProperties }: CompiledResource): string | undefined {
  return (
    ignoredProperties &&
    `its read-only ${ignoredProperties.join(', ')} ${ignoredProperties.length > 1 ? 'are' : 'is'} ignored`
  );
}
