import { randomUUID } from 'node:crypto';
import { CdkplaneError } from '../../functions/core/errors';
import { startEarly } from '../../functions/core/promises';
import { planIdIn } from '../../functions/protocol/approval';
import { deployInput, type Provenance } from '../../functions/protocol/input';
import type { ExecutionOutput, RunOutput } from '../../functions/protocol/output';
import { progressMode } from '../display/mode';
import { executionPrefix, startExecution } from '../shared/execution';
import type { RunOptions } from '../shared/flags';
import { progress, writeResultFile } from '../shared/output';
import { requireFeature, type Session } from '../shared/session';
import { follow } from './follow';
import { resultsSoFar, type StackResult, succeededOf } from './no-wait';
import { outputOf, type RunMachine, reportFailed, stacksOf } from './report';
import type { RunWatcher } from './watcher';

export interface RunRequest {
  machine: RunMachine;
  /** What to do. The fields that steer the run come from the options. */
  input: object;
  provenance: Provenance;
  /** The qualified names of the stacks whose events to show. */
  stackNames: readonly string[];
  /** The execution's name. */
  name?: string;
  /** Work that begins with the execution, and that the command finishes even when it detaches. */
  alongside?: () => Promise<void>;
  /** Work that begins once every stack has a run or a stored plan. It must not fail. */
  onceBegun?: () => Promise<void>;
}

export interface CarryOptions extends RunOptions {
  outputsFile?: string;
  rollback?: boolean;
  wait?: boolean;
}

/** An execution that stored a plan instead of going on. */
interface AwaitingApproval {
  planId: string;
  error: CdkplaneError;
  /** The stacks that it had finished by then. */
  finished: RunOutput[];
}

/** Returns the execution's ARN. */
export async function start(session: Session, request: RunRequest, options: CarryOptions): Promise<string> {
  const { machine, input, provenance, name = randomUUID(), alongside } = request;
  const concurrency = request.stackNames.length > 1 ? options.concurrency : undefined;
  if (concurrency) requireFeature(session, 'concurrency', '--concurrency');
  // The file comes first, so that a job which is killed at any moment can still cancel what it started.
  if (options.executionArnFile) {
    await writeResultFile(options.executionArnFile, executionPrefix(session, machine) + name);
  }
  // Its failure is thrown below, after the execution that it fails has been named.
  const working = alongside && startEarly(alongside());
  const steering = {
    noRollback: options.rollback === false || undefined,
    noWait: options.wait === false || undefined,
    lockTimeoutSeconds: options.lockTimeoutSeconds,
    resourceTimeoutSeconds: options.resourceTimeoutSeconds,
    concurrency,
  };
  const executionArn = await startExecution(session, machine, { ...input, ...steering, ...provenance }, name);
  if (!options.detach && progressMode() === 'events') progress(`Started ${executionArn}`);
  await working;
  return executionArn;
}

/** Follows the execution until it ends, or with `--no-wait` until it only waits. */
export async function resultsOf(
  session: Session,
  executionArn: string,
  { machine, stackNames, onceBegun }: RunRequest,
  options: CarryOptions,
  finishedBefore: readonly RunOutput[] = [],
): Promise<StackResult[] | AwaitingApproval> {
  let sideWork: Promise<void> | undefined;
  let watched: readonly RunWatcher[] = [];
  const afterLook = async (watchers: readonly RunWatcher[]): Promise<ExecutionOutput<StackResult> | undefined> => {
    watched = watchers;
    if (watchers.every(({ runId }) => runId)) sideWork ??= onceBegun?.();
    if (options.wait !== false) return undefined;
    // A script that reads the file relies on every output being in it.
    const stacks = await resultsSoFar(session.backend, watchers, { needsAllOutputs: Boolean(options.outputsFile) });
    return stacks && outputOf(stacks);
  };
  const lockTimeoutSeconds = options.lockTimeoutSeconds ?? deployInput.shape.lockTimeoutSeconds.parse(undefined);
  try {
    return stacksOf(await follow(session, executionArn, stackNames, options, { lockTimeoutSeconds, afterLook }));
  } catch (error) {
    // After any other error the execution may still be going.
    if (!(error instanceof CdkplaneError)) throw error;
    const planId = planIdIn(error);
    if (!planId) {
      await reportFailed(session, machine, watched, finishedBefore);
      throw error;
    }
    sideWork ??= onceBegun?.();
    const ended = await Promise.all(watched.map((one) => succeededOf(session.backend, one)));
    return { planId, error, finished: ended.filter((output) => output !== undefined) };
  } finally {
    await sideWork;
  }
}
