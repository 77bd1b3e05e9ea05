import type { PropertyChange } from '../../protocol/change-set';
import type { Layer } from '../../protocol/operation';
import { differsAt, dotted, overlaps } from '../../resource-types/compare';
import type { Run } from '../model/run';
import type { ChangeDescription } from '../model/step';
import { mayBeDeleted } from '../state/existence';
import { isUncommittedImport } from '../state/imported';
import { operationOn } from '../state/journal';
import type { Decision, ProviderInputs, ResourceChange } from './decide';
import { driftNote, joinNotes, readOnlyNote, SNAPSHOT_NOTE, takenBackNote } from './notes';
import { describeProperties } from './property-changes';
import { isGuardedAsStateful, policyOnReplace, type Revision } from './replacement';
import { noteFor } from './routing';

/** Only the type's handler can say whether a change to one of these paths can be made in place. */
function replacementDoubt(run: Run, type: string, changes: readonly PropertyChange[]): string | undefined {
  const paths = (run.types.get(type).conditionalCreateOnly ?? [])
    .map(dotted)
    .filter((conditional) => changes.some(({ path }) => overlaps(conditional, dotted(path.split('.')))));
  return paths.length > 0 ? `may be replaced, because of ${paths.join(', ')}` : undefined;
}

/** Whether an update can turn into a replacement that deletes the old resource, with no guard to stop it. */
function mayDeleteOld(revision: Revision, layer: Layer, isInDoubt: boolean, run: Run): boolean {
  const { record, properties } = revision;
  const { stateful, emptiesOnDelete } = run.types.get(record.resourceType);
  if (policyOnReplace(revision, run) === 'Retain') return false;
  if (emptiesOnDelete) return differsAt(record.properties, properties, [emptiesOnDelete.property]);
  // A handler may refuse any update, but that is worth a warning only where the run has switched the guard off.
  return stateful ? layer !== 'sdk' && !isGuardedAsStateful(revision, run) : isInDoubt;
}

/** A decision as the change set lists it. */
export function describeDecision(
  subject: ResourceChange,
  decision: Decision & ProviderInputs,
  run: Run,
): ChangeDescription {
  const { resource, record } = subject;
  const { layer: provisionedBy } = decision.route;
  const note = joinNotes(driftNote(run, subject), noteFor(decision.route), readOnlyNote(resource));
  if (!record) return { action: 'CREATE', provisionedBy, note };

  const revision = { ...subject, record };
  const replacing = decision.action === 'replace' ? decision.paths : [];
  const { properties, edits } = describeProperties(run, record.properties, decision.properties, replacing);
  if (decision.action !== 'replace') {
    const canBeReplaced = !isUncommittedImport(run, subject);
    const paths = canBeReplaced && provisionedBy !== 'sdk' && replacementDoubt(run, resource.type, properties);
    const mayDelete = canBeReplaced && mayDeleteOld(revision, provisionedBy, Boolean(paths), run);
    const doubt = paths || (mayDelete && 'may be replaced');
    const ifGone =
      mayBeDeleted(record) && !operationOn(run, subject) && 'created again if its failed delete took effect';
    return {
      action: 'UPDATE',
      provisionedBy,
      note: joinNotes(takenBackNote(run, subject), note, doubt, ifGone),
      properties,
      edits,
      deletes: mayDelete ? record : undefined,
    };
  }
  const policy = policyOnReplace(revision, run);
  const keepsOld = policy === 'Retain' && !decision.deletesFirst;
  const takesSnapshot = policy === 'Snapshot' && !run.spec.options.skipFinalSnapshot;
  const refusal = decision.diagnostics.find(({ unless }) => unless === 'gone');
  const notes = [
    note,
    decision.deletesFirst && 'deleted first',
    takesSnapshot && SNAPSHOT_NOTE,
    refusal && `refused with ${refusal.code} unless it is gone already`,
  ];
  return {
    action: 'REPLACE',
    provisionedBy,
    note: joinNotes(...notes),
    properties,
    edits,
    deletesFirst: decision.deletesFirst || undefined,
    deletes: keepsOld || record.lostWithParent ? undefined : record,
    onlyIfGone: refusal !== undefined,
  };
}
