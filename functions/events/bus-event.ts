import type { Failure } from '../core/errors';
import type { Counts, RunOrigin, RunResult } from '../protocol/event';
import type { Command, Provenance } from '../protocol/input';
import type { Plan } from '../protocol/plan';

// Users' rules match on these shapes. Within a version, a detail only gains fields.

export const EVENT_SOURCE = 'cdkplane';

interface Detail {
  version: 1;
  /** The installation's, because every installation in a region sends to the same bus. */
  prefix: string;
  /** The execution that someone started. */
  executionArn: string;
}

export type RunStatus = 'SUCCEEDED' | 'UNCHANGED' | 'FAILED' | 'CANCELLED' | 'REFUSED' | 'INTERRUPTED';

export interface RunFinished extends Detail, RunOrigin {
  stackName: string;
  /** Absent for the home environment. */
  environment?: string;
  runId: string;
  command: Command | 'export';
  /** As the history has it. */
  result: RunResult | 'UNKNOWN';
  status: RunStatus;
  startedAt: string;
  finishedAt: string;
  counts: Counts;
  error?: Failure;
}

interface StackSummary {
  stackName: string;
  environment?: string;
  /** How many resources would change. */
  changes: number;
  broadensPermissions: boolean;
  losesData: boolean;
  resetsParameters: boolean;
}

interface ApprovalRequired extends Detail, Provenance, Pick<Plan, 'planId' | 'command' | 'expiresAt'> {
  /** All of the plan's stacks, of which `stacks` may list only the first. */
  stackCount: number;
  stacks: StackSummary[];
}

interface DriftedResource {
  logicalId: string;
  /** Only for a resource of a nested stack. */
  stackName?: string;
  resourceType: string;
  status: 'MODIFIED' | 'DELETED';
  /** The first few that differ. No value is sent. */
  paths: string[];
}

interface DriftChecked extends Detail {
  stackName: string;
  environment?: string;
  status: 'DRIFTED' | 'IN_SYNC' | 'PARTLY_CHECKED' | 'NOT_CHECKED';
  checkedAt: string;
  counts: { inSync: number; drifted: number; unchecked: number };
  /** It may list only the first. */
  drifted: DriftedResource[];
  /** Why a stack is `NOT_CHECKED`. */
  reason?: string;
}

export type BusEvent =
  | { type: 'Run Finished'; detail: RunFinished }
  | { type: 'Approval Required'; detail: ApprovalRequired }
  | { type: 'Drift Checked'; detail: DriftChecked };
