import * as z from 'zod';
import type { JsonObject } from '../core/json';
import type { Command, Provenance } from './input';
import type { Layer } from './operation';

export type EventType =
  | 'RUN_STARTED'
  | 'RUN_STABILIZING'
  | 'RUN_FINISHED'
  | 'RESOURCE_STARTED'
  | 'RESOURCE_WAITING'
  | 'RESOURCE_SUCCEEDED'
  | 'RESOURCE_FAILED'
  | 'RESOURCE_RETAINED'
  | 'RESOURCE_SKIPPED'
  | 'RESOURCE_GUARD_INDETERMINATE'
  | 'ROLLBACK_STARTED'
  | 'ROLLBACK_FINISHED'
  | 'ROLLBACK_RESOURCE_SUCCEEDED'
  | 'ROLLBACK_RESOURCE_FAILED'
  | 'ROLLBACK_RESOURCE_SKIPPED';

export const operationTypeSchema = z.enum(['CREATE', 'UPDATE', 'DELETE', 'IMPORT']);
export type OperationType = z.output<typeof operationTypeSchema>;
export type RunResult = 'SUCCEEDED' | 'FAILED';

/** What a rollback does to a resource. An event's `operation` is the deploy's, which is being undone. */
export type RollbackAction = 'DELETE' | 'RESTORE' | 'RECREATE' | 'RETAIN' | 'FORGET';

/** How a run that did not succeed ended, where that is more than a failure. */
export const ENDINGS = [
  'refused',
  'cancelled',
  'interrupted',
  'rolled-back',
  'rollback-incomplete',
  'not-rolled-back',
] as const;
export type Ending = (typeof ENDINGS)[number];

/** What a deploy can change without changing a resource. */
export type StackPart = 'outputs' | 'settings';

export const waitCauseSchema = z.enum([
  'lock',
  'recovery',
  'planning',
  'upload',
  'gc',
  'publish',
  'rate-limit',
  'permissions',
]);
export type WaitCause = z.output<typeof waitCauseSchema>;

export const waitSchema = z.object({
  cause: waitCauseSchema,
  /** Whose rate limit it is. */
  service: z.string().optional(),
  startedAt: z.string(),
  /** Without it, the wait lasts until the run's next event. */
  durationMs: z.number().optional(),
});
/** A time in which a run or a resource could not go on. */
export type Wait = z.output<typeof waitSchema>;

export const queuedSchema = waitSchema.pick({ cause: true, service: true }).extend({ count: z.number() });
/** How many resources are ready, and are held back for one cause. */
export type Queued = z.output<typeof queuedSchema>;

export interface Counts {
  created: number;
  updated: number;
  deleted: number;
  failed?: number;
  skipped?: number;
  imported?: number;
  moved?: number;
  forgotten?: number;
}

export const eventErrorSchema = z.object({
  name: z.string(),
  message: z.string(),
  awsErrorCode: z.string().optional(),
  requestId: z.string().optional(),
});
export type EventError = z.output<typeof eventErrorSchema>;

/** Who asked for a run and why, and the stored plan or the release that it applied. */
export interface RunOrigin extends Provenance {
  planId?: string;
  release?: string;
}

const ORIGIN_FIELDS = ['caller', 'gitCommit', 'message', 'planId', 'release'] as const;

/** Only these fields of a run's options or of its first event, and none that is empty. */
export function originOf(source: RunOrigin): RunOrigin {
  return Object.fromEntries(ORIGIN_FIELDS.flatMap((field) => (source[field] ? [[field, source[field]]] : [])));
}

/**
 * An event as we write it: cdkd's fields, then ours. It never holds a resource's properties.
 * Only `RUN_STARTED` has the run's origin.
 */
export interface RunEvent extends RunOrigin {
  timestamp: string;
  eventType: EventType;
  stackName: string;
  command?: Command | 'export';
  region?: string;
  cdkdVersion?: string;
  result?: RunResult;
  counts?: Counts;
  /** The last three change only the state. */
  operation?: OperationType | 'MOVE' | 'FORGET';
  /** The `UPDATE` puts a new resource in the old one's place. */
  replacement?: true;
  logicalId?: string;
  resourceType?: string;
  constructPath?: string;
  /** On the events of a rollback's resources. */
  rollbackAction?: RollbackAction;
  provisionedBy?: Layer;
  physicalId?: string;
  durationMs?: number;
  reason?: string;
  guard?: string;
  /** On `RESOURCE_WAITING`: what is awaited, and when the run gives up on it. `reason` says both in a sentence. */
  waitingFor?: string;
  until?: string;
  /** On a refused run's `RUN_FINISHED`: the constructs that its error names, since it has no events about them. */
  constructs?: { stackName: string; logicalId: string; constructPath?: string }[];
  /** On `RUN_STABILIZING`: the resources that AWS is still at work on, and how many have yet to be looked at after them. */
  stabilizing?: { stackName: string; logicalId: string; resourceType: string; constructPath?: string }[];
  remaining?: number;
  /** On `RUN_STABILIZING`: the root stack's outputs that are known, with secrets hidden, and the names of the others. */
  outputs?: JsonObject;
  unknownOutputs?: string[];
  /** On the end of a delete: the final snapshot that was taken first. */
  snapshotId?: string;
  error?: EventError;
  /** On `RUN_STARTED`: the execution that the run belongs to. */
  executionArn?: string;
  /**
   * On `RESOURCE_STARTED`: the last to finish of the resources that it waited for.
   * These links are the critical path.
   */
  after?: { stackName: string; logicalId: string };
  /** On `RUN_STARTED` and `ROLLBACK_STARTED`: how many resources it changes at most. */
  total?: number;
  /** On `RUN_STARTED`, and on the first event of a resource's operation: what came before it could go on. */
  waits?: Wait[];
  /** On one event of a round: what that round held back. An empty list says that nothing is held back any more. */
  queued?: Queued[];
  /** On `RUN_FINISHED`, like the next two. */
  ending?: Ending;
  /** The stack is left with changes that `rollback` would undo. */
  needsRollback?: true;
  /** The deploy changed no resource, but it did change these. */
  changedOnly?: StackPart[];
  /** The file that a task first wrote this event to. A reader adds the files that the run file does not name. */
  part?: string;
}

/** Every file of events has one compact object a line, and a final newline. */
export function formatEvents(events: readonly RunEvent[]): string {
  return events.map((event) => `${JSON.stringify(event)}\n`).join('');
}
