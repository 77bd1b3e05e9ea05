import { DescribeExecutionCommand, SFNClient } from '@aws-sdk/client-sfn';
import { unlessMissing } from '../../core/aws-errors';
import { retryingConfig } from '../../core/clients';
import { newTimedId } from '../../core/timed-id';
import type { Backend } from '../../store/backend';
import type { Stored } from '../../store/bucket';
import { formatDocument } from '../../store/document';
import { type OpenRun, parseOpenRun, starterOf } from '../../store/open-run';
import type { Invocation } from './invocation';

type Claim =
  /** `resumed`: an earlier try of this task had it already. */
  | { kind: 'own'; open: OpenRun; etag: string; resumed: boolean }
  /** A stopped run, which this execution must now recover. */
  | { kind: 'abandoned'; open: OpenRun; etag: string }
  | { kind: 'busy'; open: OpenRun }
  /** There was nothing to recover. */
  | { kind: 'free' };

/** DescribeExecution is eventually consistent, so it may not know of an execution this young. */
const DESCRIBE_LAG_MS = 60_000;

/** Whether the execution that a marker names has yet to end. */
export async function isRunning(backend: Backend, { executionArn, startedAt }: OpenRun): Promise<boolean> {
  const command = new DescribeExecutionCommand({ executionArn, includedData: 'METADATA_ONLY' });
  const execution = await unlessMissing(new SFNClient(retryingConfig(backend.homeRegion)).send(command));
  return execution ? execution.status === 'RUNNING' : Date.now() - startedAt < DESCRIBE_LAG_MS;
}

async function isAlive({ backend, state }: Invocation, open: OpenRun): Promise<boolean> {
  const { job } = state.cursor;
  // An earlier driver of our own job wrote this marker, before a redrive or a full history ended it.
  if (open.executionArn === job.executionArn || open.executionArn === job.endedExecutionArn) return false;
  return isRunning(backend, open);
}

/**
 * The open-run marker is the mutex among our own runs.
 * Whoever replaces a dead execution's name in it owns the recovery.
 */
export async function acquireStack(invocation: Invocation): Promise<Claim> {
  const { backend, driverArn } = invocation;
  const { stackName, executionArn, request } = invocation.state.cursor.job;
  const stack = { stackName, region: backend.region };
  const key = backend.state.keys.openRun(stack);
  let stored: Stored | undefined = request ? undefined : await backend.state.get(key);

  for (;;) {
    const standing = stored && parseOpenRun(stored.text, key);
    let open: OpenRun;
    if (stored && standing) {
      if (standing.driverArn === driverArn) {
        return standing.recovering
          ? { kind: 'abandoned', open: standing, etag: stored.etag }
          : { kind: 'own', open: standing, etag: stored.etag, resumed: true };
      }
      if (await isAlive(invocation, standing)) return { kind: 'busy', open: standing };
      open = { ...standing, executionArn, driverArn, recovering: true, startedBy: starterOf(standing) };
    } else if (request) {
      const startedAt = Date.now();
      open = {
        openRunVersion: 1,
        runId: newTimedId(startedAt),
        ...stack,
        environment: backend.environment,
        command: request.command,
        startedAt,
        executionArn,
        driverArn,
      };
    } else {
      return { kind: 'free' };
    }
    const result = await backend.state.putIf(key, formatDocument(open), stored ?? 'absent');
    if ('etag' in result) {
      return standing
        ? { kind: 'abandoned', open, etag: result.etag }
        : { kind: 'own', open, etag: result.etag, resumed: false };
    }
    stored = result.found;
  }
}
