import { own } from '../../functions/core/json';
import { clean } from '../../functions/events/render';
import { describeRollback } from '../../functions/events/rollback-words';
import type { StoredEvent } from '../../functions/events/stored';
import { nameOf } from '../../functions/review/names';

const VERBS: Record<string, { doing: string; done: string }> = {
  CREATE: { doing: 'creating', done: 'created' },
  UPDATE: { doing: 'updating', done: 'updated' },
  DELETE: { doing: 'deleting', done: 'deleted' },
  IMPORT: { doing: 'importing', done: 'imported' },
  MOVE: { doing: 'moving', done: 'moved' },
  FORGET: { doing: 'forgetting', done: 'forgotten' },
};
const OTHER = { doing: 'changing', done: 'changed' };

export const isUnderWay = ({ eventType }: StoredEvent): boolean => /^RESOURCE_(STARTED|WAITING)$/.test(eventType);

/** What the event says of its resource, such as "creating", "restored" or "not deleted". */
export function verbOf(event: StoredEvent): string {
  const undoing = describeRollback(event);
  if (undoing) return undoing;
  const { doing, done } = own(VERBS, event.operation ?? '') ?? OTHER;
  if (isUnderWay(event)) return doing;
  if (event.eventType === 'RESOURCE_RETAINED' && event.operation !== 'FORGET') return 'retained';
  return /_(FAILED|SKIPPED)$/.test(event.eventType) ? `not ${done}` : done;
}

/** The construct path of the event's resource, within the root stack. */
export function resourceName({ logicalId = '', stackName, constructPath }: StoredEvent, rootName: string): string {
  return nameOf({ logicalId, stackName, constructPath }, rootName);
}

export function resourceTitle(event: StoredEvent, rootName: string): string {
  return `${resourceName(event, rootName)} (${clean(event.resourceType ?? '?')})`;
}
