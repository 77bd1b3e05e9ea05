import { compact } from 'es-toolkit/array';
import type { Json } from '../core/json';
import type { Change, PropertyChange, Refusal } from '../protocol/change-set';
import type { Alert } from './alerts';
import { nameOf, titleOf } from './names';
import { prose, visible } from './text';
import { compactJson, type Line, valueLines } from './values';

export const MARKS: Record<Change['action'], string> = {
  CREATE: '[+]',
  IMPORT: '[<-]',
  MOVE: '[->]',
  UPDATE: '[~]',
  REPLACE: '[-/+]',
  DELETE: '[-]',
};

export interface PropertyReview {
  /** The path, with both values if they are short. Otherwise the values are in `lines`. */
  text: string;
  warning?: string;
  lines: Line[];
}

export interface ChangeReview {
  action: Change['action'];
  title: string;
  note?: string;
  /** Each text goes on from the title, as in "is deleted with its data". */
  alerts: Alert[];
  hint?: string;
  properties: PropertyReview[];
}

const UNKNOWN = '(known after deploy)';
const LIST_ITEM = /\.\d+$/;
/** The note of a custom resource that deletes another resource's data. */
const EMPTYING = /(?<=^|; )empties [^;]+/;
/** A path and its two values share a line up to this length. */
const MOST_INLINE = 80;
const MOST_SUCCESSORS = 3;

export function reviewProperty({ path, before, after, unknown, forcesReplacement }: PropertyChange): PropertyReview {
  const warning = forcesReplacement && (unknown ? '(may force replacement)' : '(forces replacement)');
  const isUnknown = unknown && after === undefined;
  const show = (value: Json | undefined): string => (value === undefined ? '(not set)' : compactJson(value));
  const [was, becomes] = [show(before), isUnknown ? UNKNOWN : show(after)];
  const areLists = Array.isArray(before) && Array.isArray(after);
  const isItem = LIST_ITEM.test(path) && (before === undefined || (after === undefined && !unknown));
  if (!areLists && !isItem && (path + was + becomes).length <= MOST_INLINE) {
    return { text: `${visible(path)}: ${was} -> ${becomes}`, warning, lines: [] };
  }
  const lines = valueLines(before, after);
  if (isUnknown) lines.push({ sign: '+', text: UNKNOWN });
  return { text: `${visible(path)}:`, warning, lines };
}

function alertsOf({ action, losesData, deletesFirst, note = '', properties = [] }: Change): Alert[] {
  const causes = properties.filter(({ forcesReplacement }) => forcesReplacement);
  const isInPlace = action !== 'REPLACE' && action !== 'DELETE';
  const isInDoubt = isInPlace || (causes.length > 0 && causes.every(({ unknown }) => unknown));
  const is = isInDoubt ? 'may be' : 'is';
  const emptying = EMPTYING.exec(note)?.[0];
  const loss = action === 'DELETE' ? 'is deleted with its data.' : `${is} replaced, and its data is not copied.`;
  return compact<Alert | undefined>([
    losesData && { label: 'DATA LOSS', text: emptying ? `${prose(emptying)}.` : loss },
    deletesFirst && { label: 'DELETED FIRST', text: `${is} deleted before its replacement is created.` },
  ]);
}

/** A logical id comes from the construct's path, so a rename looks like a delete and a create. */
function renameHint(change: Change, all: readonly Change[], rootName: string): string | undefined {
  const { action, losesData, note, resourceType, stackName } = change;
  const leavesData = note === 'retained' || (losesData && !EMPTYING.test(note ?? ''));
  if (action !== 'DELETE' || !leavesData) return undefined;
  const successors = all.filter((other) => other.action === 'CREATE' && other.resourceType === resourceType);
  if (successors.length === 0) return undefined;
  const names = successors.slice(0, MOST_SUCCESSORS).map((successor) => nameOf(successor, rootName));
  if (successors.length > MOST_SUCCESSORS) names.push('another');
  const remedy = successors.some((successor) => successor.stackName === stackName)
    ? `restore its name, or call overrideLogicalId('${visible(change.logicalId)}') on the new CfnResource`
    : 'move it back to its stack';
  return `Was it renamed to ${names.join(' or ')}? That is a new resource. To keep this one, ${remedy}.`;
}

export const describeRefusal = ({ code, message }: Refusal): string => prose(`${code}: ${message}`);

/** Where an imported or moved resource comes from. Within its own stack, the logical id says it. */
function originOf({ physicalId, movedFrom, stackName }: Change, rootName: string): string | undefined {
  if (movedFrom === undefined) return physicalId && `imported from ${physicalId}`;
  const ownStack = `${stackName ?? rootName}:`;
  return `moved from ${movedFrom.startsWith(ownStack) ? movedFrom.slice(ownStack.length) : movedFrom}`;
}

/** `all` are the changes of the root stack, and `refusals` are those about this resource. */
export function reviewChange(
  change: Change,
  refusals: readonly Refusal[],
  { stackName: rootName, changes: all }: { stackName: string; changes: readonly Change[] },
): ChangeReview {
  const notes = change.note?.split('; ').filter((note) => !(change.deletesFirst && note === 'deleted first'));
  return {
    action: change.action,
    title: titleOf(change, rootName),
    note: prose(compact([originOf(change, rootName), ...(notes ?? [])]).join('; ')) || undefined,
    alerts: [
      ...alertsOf(change),
      ...refusals.map((refusal): Alert => ({ label: 'REFUSED', text: `is refused with ${describeRefusal(refusal)}` })),
    ],
    hint: renameHint(change, all, rootName),
    properties: (change.edits ?? change.properties ?? []).map(reviewProperty),
  };
}
