import { own } from '../../core/json';
import { isCustomResource } from '../../core/resource-types';
import type { Bounds } from '../../protocol/bounds';
import type { ResourceAddress } from '../../protocol/operation';
import type { ResourceRecord } from '../../store/state';
import type { Decision, ResourceChange } from '../diff/decide';
import type { Diagnostic } from '../model/diagnostics';
import type { ChangeIntent, DeleteIntent } from '../model/intent';
import type { Run } from '../model/run';
import { fullAddress, shortAddress } from '../state/addresses';
import { importsAndMoves, movedFromNote } from '../state/edits';
import { isGone } from '../state/existence';
import { operationOn } from '../state/journal';
import { isNewResource } from '../state/unstable';
import { recordOf } from '../state/working-state';
import { unplannedProperties } from './values';

// A run that applies a plan may do less than the plan showed, and never more. A step that only writes a record's own
// properties again is not checked, and neither is a rollback. The messages name properties and never their values.

type Action = ChangeIntent['action'];

/** For each action, those of a plan that allow it. An update is judged by its values alone. */
const ALLOWED_BY: Record<Exclude<Action, 'update'>, Action[]> = {
  create: ['create'],
  replace: ['replace', 'delete-first'],
  'delete-first': ['delete-first'],
};

const WORDS: Record<Action, string> = {
  create: 'created',
  update: 'updated in place',
  replace: 'replaced',
  'delete-first': 'deleted before its replacement is created',
};

function beyondAction(run: Run, approved: Bounds, intent: ChangeIntent): Diagnostic | undefined {
  const { action, replacing } = intent;
  const address = fullAddress(intent);
  const shown = own(approved, address)?.action;
  if (action === 'update' || (shown && ALLOWED_BY[action].includes(shown))) return undefined;
  // It went with its parent, so making it again takes nothing away.
  if (recordOf(run, intent)?.lostWithParent) return undefined;
  const because = replacing.length > 0 ? ` because of ${replacing.join(', ')}` : '';
  const planned =
    shown === 'replace' ? 'creates the replacement first' : shown ? `has it ${WORDS[shown]}` : 'does not list it';
  const option = `recreate: ${address}${action === 'delete-first' ? ' and replace' : ''}`;
  const remedy = action === 'create' ? '' : ` If that does not show the replacement either, add ${option}.`;
  return {
    code: 'PLAN_EXCEEDED',
    unless: 'unchanged',
    key: `${action} ${address}`,
    message: `${shortAddress(run, intent)} would be ${WORDS[action]}${because}, but the plan ${planned}. Make a new plan.${remedy}`,
  };
}

function beyondValues(run: Run, approved: Bounds, intent: ChangeIntent): Diagnostic | undefined {
  const names = unplannedProperties(run, approved, intent);
  if (names.length === 0) return undefined;
  return {
    code: 'PLAN_EXCEEDED',
    key: `values ${fullAddress(intent)}`,
    message: `${shortAddress(run, intent)} would get a value for ${names.join(', ')} that the plan does not show. Make a new plan.`,
  };
}

/** Notes what a step has decided for its resource, and refuses what goes beyond the run's plan. */
export function checkChange(run: Run, subject: ResourceChange, decision: Decision): (Diagnostic | undefined)[] {
  // A step that has journaled something has passed already. It now ends a replacement, or redoes an early start.
  const journalled = operationOn(run, subject);
  if (decision.action === 'keep' || (journalled && !journalled.imported)) return [];
  const { stackName, logicalId, properties } = subject;
  const replacement = decision.action === 'replace' ? decision : undefined;
  const action = replacement?.deletesFirst ? 'delete-first' : decision.action;
  const intent: ChangeIntent = { stackName, logicalId, action, properties, replacing: replacement?.paths ?? [] };
  run.intents?.push(intent);
  const approved = run.spec.approved?.bounds;
  return approved ? [beyondAction(run, approved, intent), beyondValues(run, approved, intent)] : [];
}

/** Refuses each import or move that the run's plan does not have. */
export function checkStateEdits(run: Run): Diagnostic[] {
  const approved = run.spec.approved?.bounds;
  if (!approved) return [];
  return importsAndMoves(run).flatMap((edit): Diagnostic[] => {
    const { imports, movedFrom } = own(approved, fullAddress(edit)) ?? {};
    if (edit.movedFrom ? movedFrom === fullAddress(edit.movedFrom) : imports === edit.physicalId) return [];
    const what = movedFromNote(edit) ?? `imported from ${edit.physicalId}`;
    const message = `${shortAddress(run, edit)} would be ${what}, which the plan does not show. Make a new plan.`;
    return [{ code: 'PLAN_EXCEEDED', message, address: edit }];
  });
}

function mayDelete(run: Run, approved: Bounds, intent: DeleteIntent): boolean {
  const { record } = intent;
  const { action, deletes = [] } = own(approved, fullAddress(intent)) ?? {};
  if (deletes.includes(record.physicalId) || record.lostWithParent || isGone(run, record)) return true;
  // A handler may answer any update with a new id, and is then told to delete the old one.
  if (action && isCustomResource(record.resourceType)) return true;
  // This run made it, on an id that did not last.
  return record === recordOf(run, intent) && isNewResource(run, intent);
}

/** Notes that the record's resource goes, whether this step deletes it or one that shares it does. */
export function noteDelete(run: Run, { stackName, logicalId }: ResourceAddress, record: ResourceRecord): DeleteIntent {
  const intent: DeleteIntent = { stackName, logicalId, action: 'delete', record };
  run.intents?.push(intent);
  return intent;
}

/** Notes a delete, and refuses one that the run's plan does not have. */
export function checkDelete(run: Run, address: ResourceAddress, record: ResourceRecord): Diagnostic | undefined {
  const intent = noteDelete(run, address, record);
  const approved = run.spec.approved?.bounds;
  if (!approved || run.schedule.phase === 'rollback' || mayDelete(run, approved, intent)) return undefined;
  return {
    code: 'PLAN_EXCEEDED',
    unless: 'unchanged',
    key: `delete ${fullAddress(address)}`,
    message: `${shortAddress(run, address)} would be deleted, but the plan keeps it. Make a new plan.`,
  };
}
