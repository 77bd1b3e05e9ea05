import { own } from '../core/json';
import { type RollbackAction, UNDOING } from '../protocol/event';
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
  const action = rollbackAction ?? (eventType.startsWith('ROLLBACK_') ? own(UNDOING, operation) : undefined);
  const words = own(WORDS, action ?? '');
  if (!words) return undefined;
  if (eventType === 'RESOURCE_WAITING') return words.doing;
  return /_(FAILED|SKIPPED)$/.test(eventType) ? `not ${words.done}` : words.done;
}
