import type { Report } from '../protocol/cursor';
import { itemPointerSchema } from '../protocol/cursor';
import { publish } from '../worker/publish';
import { handlerFor } from './runtime';

export const handler = handlerFor<unknown, Report>(
  (event, connection) => publish(connection, itemPointerSchema.parse(event)),
  'assets',
);
