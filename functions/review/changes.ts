import { compact } from 'es-toolkit/array';
import type { Json } from '../core/json';
import type { Change, PropertyChange, Refusal } from '../protocol/change-set';
import type { Alert } from './alerts';
import { titleOf } from './names';
import { prose, visible } from './text';
import { compactJson, type Line, valueLines } from './values';

export const MARKS: Record<Change['action'], string> = {
  CREATE: '[+]',
  IMPORT: '[<-]',
  MOVE: '[->]',
  UPDATE: '[~]',
  REPLACE: '[-/+]',
  DELETE: '[-]',
  FORGET: '[.]',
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
  /** Follows the hint. It is never wrapped, so that it can be pasted. */
  advice?: string;
  properties: PropertyReview[];
}

const UNKNOWN = '(known after deploy)';
const LIST_ITEM = /\.\d+$/;
/** The note of a custom resource that deletes another resource's data. */
const EMPTYING = /(?<=^|; )empties [^;]+/;
/** A path and its two values share a line up to this length. */
const MOST_INLINE = 80;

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

export const describeRefusal = ({ code, message }: Refusal): string => prose(`${code}: ${message}`);

/** Where an imported or moved resource comes from. Within its own stack, the logical id says it. */
function originOf({ action, physicalId, movedFrom, stackName }: Change, rootName: string): string | undefined {
  if (action === 'FORGET') return `${physicalId} stays in AWS`;
  if (movedFrom === undefined) return physicalId && `imported from ${physicalId}`;
  const ownStack = `${stackName ?? rootName}:`;
  return `moved from ${movedFrom.startsWith(ownStack) ? movedFrom.slice(ownStack.length) : movedFrom}`;
}

/** `refusals` are those about this resource. */
export function reviewChange(
  change: Change,
  refusals: readonly Refusal[],
  rootName: string,
  hint: string | undefined,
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
    hint,
    properties: (change.edits ?? change.properties ?? []).map(reviewProperty),
  };
}
