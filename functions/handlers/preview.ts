import type { EntryState } from '../orchestrator/execution/waves';
import { preview } from '../orchestrator/preview/preview';
import { previewEventSchema } from '../protocol/execution';
import { handlerFor, runSettings } from './runtime';

export const handler = handlerFor<unknown, EntryState>((raw, connection) => {
  const { input, executionArn } = previewEventSchema.parse(raw);
  return preview({ ...connection, settings: runSettings(), executionArn }, input);
}, 'read');
