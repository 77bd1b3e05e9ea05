import { own } from '../../functions/core/json';
import { clean, renderCounts } from '../../functions/events/render';
import { describeRollback } from '../../functions/events/rollback-words';
import type { StoredEvent } from '../../functions/events/stored';
import type { Counts } from '../../functions/protocol/event';
import { nameOf } from '../../functions/review/names';
import { nestedStackAt } from '../wording/construct-paths';

const VERBS: Record<string, { doing: string; done: string }> = {
  CREATE: { doing: 'creating', done: 'created' },
  UPDATE: { doing: 'updating', done: 'updated' },
  DELETE: { doing: 'deleting', done: 'deleted' },
  IMPORT: { doing: 'importing', done: 'imported' },
  MOVE: { doing: 'moving', done: 'moved' },
  FORGET: { doing: 'forgetting', done: 'forgotten' },
};
const REPLACEMENT = { doing: 'replacing', done: 'replaced' };
const OTHER = { doing: 'changing', done: 'changed' };

export const isUnderWay = ({ eventType }: StoredEvent): boolean => /^RESOURCE_(STARTED|WAITING)$/.test(eventType);

/** What the event says of its resource, such as "creating", "restored" or "not deleted". */
export function verbOf(event: StoredEvent): string {
  const undoing = describeRollback(event);
  if (undoing) return undoing;
  const { doing, done } = event.replacement ? REPLACEMENT : (own(VERBS, event.operation ?? '') ?? OTHER);
  if (isUnderWay(event)) return doing;
  if (event.eventType === 'RESOURCE_RETAINED' && event.operation !== 'FORGET') return 'retained';
  return /_(FAILED|SKIPPED)$/.test(event.eventType) ? `not ${done}` : done;
}

type Resource = Pick<StoredEvent, 'stackName' | 'logicalId' | 'resourceType' | 'constructPath'>;

/** The construct path of the event's resource, within the root stack. */
export function resourceName({ logicalId = '', stackName, constructPath }: Resource, rootName: string): string {
  const name = nameOf({ logicalId, stackName, constructPath }, rootName);
  return nestedStackAt(name) ?? name;
}

export function resourceTitle(event: Resource, rootName: string): string {
  return `${resourceName(event, rootName)} (${clean(event.resourceType ?? '?')})`;
}

/** What a run did in AWS, such as `+1/~0/-0`, and what it did in the state alone, such as `2 moved`. */
export function describeCounts(counts: Counts & { retained?: number }): { inAws?: string; inState: string[] } {
  const { imported, moved, forgotten, retained, ...inAws } = counts;
  const inState = Object.entries({ imported, moved, forgotten, retained });
  return {
    inAws: Object.values(inAws).some(Boolean) ? renderCounts(inAws) : undefined,
    inState: inState.flatMap(([verb, count]) => (count ? `${count} ${verb}` : [])),
  };
}

export const onlyChanged = (parts: readonly string[]): string => `only ${parts.join(' and ')} changed`;
