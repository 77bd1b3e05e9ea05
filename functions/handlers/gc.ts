import { collectorFor } from '../gc/shared/job';
import { runTask } from '../gc/tasks';
import { gcEventSchema, gcInputSchema } from '../protocol/gc';
import { handlerFor } from './runtime';

const keepReleases = gcInputSchema.shape.keepReleases.parse(process.env.CDKPLANE_KEEP_RELEASES);

export const handler = handlerFor<unknown, object>(
  (event, connection) => runTask(collectorFor(connection, keepReleases), gcEventSchema.parse(event)),
  'assets',
);
