import { type ReadReply, readRequestSchema } from '../protocol/reading';
import { readResources } from '../worker/read/read';
import { handlerFor } from './runtime';

export const handler = handlerFor<unknown, ReadReply>(
  (event, connection) => readResources(connection, readRequestSchema.parse(event)),
  'read',
);
