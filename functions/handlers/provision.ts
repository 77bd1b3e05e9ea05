import { provisionTaskSchema, type Report } from '../protocol/cursor';
import { isWarmUp } from '../protocol/execution';
import { provision } from '../worker/provision';
import { handlerFor, runSettings } from './runtime';

export const handler = handlerFor<unknown, Report | undefined>(async (event, connection) =>
  isWarmUp(event) ? undefined : provision(connection, runSettings(), provisionTaskSchema.parse(event)),
);
