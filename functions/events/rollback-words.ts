import type { RollbackAction } from '../protocol/event';
import { UNDOING } from '../protocol/undoing';
import type { StoredEvent } from './stored';

const WORDS: Record<RollbackAction, { doing: string; done: string }> = {
  DELETE: { doing: 'deleting', done: 'deleted' },
  RESTORE: { doing: 'restoring', done: 'restored' },
  RECREATE: { doing: 'recreating', done: 'recreated' },
  RETAIN: { doing: 'retaining', done: 'retained' },
  FORGET: { doing: 'forgetting', done: 'forgotten' },
};

/** Says what a rollback did to the event's resource, such as "deleted" or "not restored". */
export function describeRollback({ eventType, operation = '', rollbackAction }: StoredEvent): string | undefined {
  // cdkd and earlier releases record only the operation that was undone.
  const action = rollbackAction ?? (eventType.startsWith('ROLLBACK_') ? UNDOING.get(operation) : undefined);
  const words = Object.entries(WORDS).find(([known]) => known === action)?.[1];
  if (!words) return undefined;
  if (eventType === 'RESOURCE_WAITING') return words.doing;
  return /_(FAILED|SKIPPED)$/.test(eventType) ? `not ${words.done}` : words.done;
}
