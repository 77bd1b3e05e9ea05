import { runExportTask } from '../orchestrator/export';
import { handlerFor, runSettings } from './runtime';

export const handler = handlerFor<unknown, object>((event, connection) =>
  runExportTask(connection, runSettings(), event),
);
