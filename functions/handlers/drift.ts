import { driftEventSchema } from '../orchestrator/drift/job';
import { runDriftTask } from '../orchestrator/drift/tasks';
import { handlerFor } from './runtime';

/** The reads that are under way by then may take several minutes more, and the function has fifteen. */
const WORK_MS = 2 * 60_000;

export const handler = handlerFor<unknown, object>((event, connection) => {
  const settings = { readFunction: process.env.CDKPLANE_READ_FUNCTION };
  return runDriftTask({ ...connection, settings, workMs: WORK_MS }, driftEventSchema.parse(event));
}, 'read');
