import type { RollbackAction } from './event';

/** What undoes each operation, unless a task says otherwise. The web page reads it, so this file loads no schema. */
export const UNDOING: ReadonlyMap<string, RollbackAction> = new Map([
  ['CREATE', 'DELETE'],
  ['UPDATE', 'RESTORE'],
  ['DELETE', 'RECREATE'],
]);
