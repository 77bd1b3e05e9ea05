import { TIMED_ID } from '../core/timed-id';

/** Every key that more than one part of the system reads. docs/internals/storage.md describes what each holds. */

export interface StackRef {
  readonly stackName: string;
  readonly region: string;
}

export const DEFAULT_STATE_PREFIX = 'cdkd';
export const OPEN_RUNS_PREFIX = 'cdkplane/open/';
export const RESPONSES_PREFIX = 'custom-resource-responses/';

export const STATE_SUFFIX = '/state.json';
export const JOURNAL_SUFFIX = '/rollback-journal.json';
export const LOCK_SUFFIX = '/lock.json';
export const RUN_INDEX_SUFFIX = '/deployments/index.json';

/** Joins a nested stack's logical id to its parent's name. CloudFormation allows it in neither. */
export const NESTED_SEPARATOR = '~';

/** Returns the parent of a nested stack, and the nested stack's logical id in that parent. */
export function parentAddress(stackName: string): { stackName: string; logicalId: string } | undefined {
  const end = stackName.lastIndexOf(NESTED_SEPARATOR);
  return end < 0 ? undefined : { stackName: stackName.slice(0, end), logicalId: stackName.slice(end + 1) };
}

export const rootNameOf = (stackName: string): string => stackName.split(NESTED_SEPARATOR)[0] ?? stackName;

export const ROOT_STACK_NAME = /^[A-Za-z][A-Za-z0-9-]{0,127}$/;
export const RUN_ID = TIMED_ID;

/** The keys in the state bucket that depend on the state prefix. Those under the prefix are cdkd's own layout. */
export class StateKeys {
  /** The folder that holds every stack. */
  readonly stacks: string;
  /** The state prefix as cdkd would be given it, which for another account starts with that account's folder. */
  readonly prefix: string;

  /** `accountFolder` is empty for the home account. */
  constructor(
    statePrefix: string,
    readonly accountFolder = '',
  ) {
    this.prefix = `${accountFolder}${statePrefix}`;
    this.stacks = `${this.prefix}/`;
  }

  state(stack: StackRef): string {
    return `${this.folder(stack)}state.json`;
  }

  lock(stack: StackRef): string {
    return `${this.folder(stack)}lock.json`;
  }

  journal(stack: StackRef): string {
    return `${this.folder(stack)}rollback-journal.json`;
  }

  drift(stack: StackRef): string {
    return `${this.folder(stack)}drift.json`;
  }

  deployments(stack: StackRef): string {
    return `${this.folder(stack)}deployments/`;
  }

  runIndex(stack: StackRef): string {
    return `${this.deployments(stack)}index.json`;
  }

  runFile(stack: StackRef, runId: string): string {
    return `${this.deployments(stack)}${runId}.jsonl`;
  }

  /** Parts never end in `.jsonl`, which cdkd would take for a run. */
  runParts(stack: StackRef, runId: string): string {
    return `${this.deployments(stack)}${runId}.parts/`;
  }

  /** Version 1 kept state without a region in the key. */
  regionlessState(stackName: string): string {
    return `${this.stacks}${stackName}/state.json`;
  }

  /** Inside a top folder that all environments share, this is the folder of one. */
  environmentFolder(region: string): string {
    return `${this.accountFolder}${region}/`;
  }

  exportsIndex(region: string): string {
    return `${this.stacks}_index/${region}/exports.json`;
  }

  /** Every other prefix has a folder inside the default's, so that gc finds all of a region's runs in one listing. */
  openRuns(region: string): string {
    return `${OPEN_RUNS_PREFIX}${region}/${this.prefix === DEFAULT_STATE_PREFIX ? '' : this.stacks}`;
  }

  openRun({ stackName, region }: StackRef): string {
    return `${this.openRuns(region)}${stackName}.json`;
  }

  private folder({ stackName, region }: StackRef): string {
    return `${this.stacks}${stackName}/${region}/`;
  }
}

/** Each top folder of the work bucket has its own lifecycle rule and grants. */
export const WORK_FOLDERS = {
  uploads: 'uploads/',
  requests: 'requests/',
  runs: 'runs/',
  cancels: 'cancels/',
  outcomes: 'outcomes/',
  names: 'names/',
  cache: 'cache/',
  gc: 'gc/',
  plans: 'plans/',
} as const;

export const cancelKey = (runId: string): string => `${WORK_FOLDERS.cancels}${runId}`;
