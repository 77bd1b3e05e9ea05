import type { Failure } from '../../core/errors';
import type { Counts, EventError, RunEvent, StackPart } from '../../protocol/event';
import type { Journal, JournalOperation } from '../../store/journal';
import type { StackState } from '../../store/state';
import type { Step } from './step';

/** Why no further step of this phase starts. */
export type Halt = 'failed' | 'cancelled' | 'interrupted' | 'conflict';

/** When things changed that other services see only later. A run starts with those of the runs just before it. */
export interface ChangeTimes {
  /** The last create or update of an IAM resource. */
  iamChangedAt?: number;
  /** The last of those that may have granted a permission. */
  grantedAt?: number;
  /** By physical id, for the resources that are still new. */
  createdAt?: Record<string, number>;
}

/** What the scheduler remembers from one round to the next. */
export interface Schedule extends ChangeTimes {
  phase: 'preparing' | 'apply' | 'cleanup' | 'rollback' | 'closed';
  /** The steps of the current phase. */
  steps: Step[];
  halt?: Halt;
  /** In a rollback: the index of the journal segment that is being undone. */
  segment?: number;
  /** When the run saw `cancel --force`. From then on it waits for nothing. */
  forcedAt?: number;
  /** `RUN_STABILIZING` is in the run's events. */
  reportedStabilizing?: boolean;
  /** The rounds that recovery committed. They outlast the run's other files, so that a late task still meets them. */
  fences: number[];
  /** By rate limit, when each of its units was spent in the last few seconds. */
  recentTasks: Record<string, number[]>;
  /** How long AWS has taken in this run, by type and verb. */
  observedMs: Record<string, number>;
}

/** The state of each stack as the run has it. `state/working-state.ts` changes it. */
export interface WorkingState {
  stacks: Record<string, StackState>;
  /** By stack, the last round that changed or removed its state. Only those files are saved. */
  changedIn: Record<string, number>;
  /** By a record's digest, whether AWS still has the resource. It holds only those that the run has asked about. */
  existence?: Record<string, boolean>;
  /** The claims of what this run has retained, which no other delete may remove. */
  retainedClaims?: string[];
  /** By the name of an export that this run may change, the stacks that import it. */
  importers: Record<string, string[]>;
}

/** The rollback journal as the run has it. `state/journal.ts` changes it. */
export interface WorkingJournal {
  /** Absent when there is nothing to roll back. */
  file?: Journal;
  /** The last round that changed or removed `file`. */
  changedIn?: number;
  /** What this deploy has done. It joins `file` only if the deploy does not succeed. */
  operations: JournalOperation[];
  failedOperations: JournalOperation[];
}

/** The run's events. They are only ever appended, so their number says what is new. */
export interface History {
  events: RunEvent[];
  /** A task has been sent, and may have written events to a file of its own. */
  hasParts?: boolean;
}

/** What the run will report when it ends. */
export interface RunResultSoFar {
  counts: Required<Omit<Counts, 'imported' | 'moved' | 'forgotten'>>;
  /** The first thing that went wrong. */
  failure?: Failure & { error: EventError };
  /** What a rollback could not undo. It is present once a rollback has begun. */
  rollback?: { failed: string[]; skipped: string[] };
  /** What the deploy's commit changed beside the resources. */
  changedParts?: StackPart[];
  /** What the user should know of a run that does as it was asked. */
  warnings?: string[];
  /** The run's execution was stopped, and recovery has taken over. Such a run is recorded as `UNKNOWN`. */
  interrupted?: boolean;
}

/** Where a run stands after a round. The state, journal and run files are all saved from it. */
export interface Checkpoint {
  round: number;
  readonly schedule: Schedule;
  readonly state: WorkingState;
  readonly journal: WorkingJournal;
  readonly history: History;
  readonly result: RunResultSoFar;
}

export function firstCheckpoint(
  stacks: Record<string, StackState>,
  journal: Journal | undefined,
  changeTimes: ChangeTimes = {},
): Checkpoint {
  return {
    round: 0,
    schedule: { ...changeTimes, phase: 'preparing', steps: [], fences: [], recentTasks: {}, observedMs: {} },
    state: { stacks, changedIn: {}, importers: {} },
    journal: { file: journal, operations: [], failedOperations: [] },
    history: { events: [] },
    result: { counts: { created: 0, updated: 0, deleted: 0, failed: 0, skipped: 0 } },
  };
}

/** The part of a run that is stored each round. */
export function checkpointOf({ round, schedule, state, journal, history, result }: Checkpoint): Checkpoint {
  return { round, schedule, state, journal, history, result };
}
