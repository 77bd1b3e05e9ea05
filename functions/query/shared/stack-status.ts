import * as z from 'zod';
import { CdkplaneError } from '../../core/errors';
import { latestRun } from '../../events/list';
import { type Run, withNextStep } from '../../events/read';
import { readIndex } from '../../events/run-index';
import { stackDriftSchema } from '../../store/drift/result';
import { readDrift } from '../../store/drift/stored';
import type { StackRef } from '../../store/keys';
import { isLive, parseLock } from '../../store/lock';
import type { ListedStack } from '../../store/stacks';
import type { StateBucket } from '../../store/state-bucket';

export const conditionShape = {
  status: z
    .enum(['running', 'needs-rollback', 'drifted', 'failed', 'destroyed', 'healthy'])
    .describe("The first of these that applies. A nested stack has its root's."),
  drift: stackDriftSchema
    .pick({ status: true, checkedAt: true })
    .optional()
    .describe('The last drift check of a root stack, unless the stack has changed since.'),
};
export const existenceShape = {
  destroyed: z.boolean().describe('It has history but no state, and no run is creating it.'),
  neverDeployed: z.literal(true).optional().describe('Its history has only refused runs. It counts as destroyed too.'),
};
export type Condition = z.infer<z.ZodObject<typeof conditionShape>>;

/** A live run holds the lock, so the index is enough for a stack that is not locked. */
export async function lastRunOf(
  bucket: StateBucket,
  listed: ListedStack,
  environment?: string,
): Promise<Run | undefined> {
  const { stackName, region, hasHistory, hasLock } = listed;
  if (region === undefined || !(hasHistory || hasLock)) return undefined;
  const stack = { stackName, region, environment };
  const index = hasLock ? [] : await readIndex(bucket, stack);
  // A run that gave up waiting is newer than the one that it waited for, which is the one that left the stack as it is.
  const indexed = index.find(({ error }) => error?.name !== 'STACK_LOCKED') ?? index[0];
  return indexed ? withNextStep(indexed, stack, []) : latestRun(bucket, stack);
}

/** A damaged result must not hide the stacks. */
async function currentDrift(bucket: StateBucket, root: StackRef): Promise<Condition['drift']> {
  const stored = await readDrift(bucket, root).catch((error: unknown) =>
    error instanceof CdkplaneError ? undefined : Promise.reject(error),
  );
  return stored && !stored.outdated ? { status: stored.status, checkedAt: stored.checkedAt } : undefined;
}

/** A recovery and a run of cdkd's hold the lock, and are not live runs in the history. */
async function isLocked(bucket: StateBucket, root: StackRef): Promise<boolean> {
  const stored = await bucket.get(bucket.keys.lock(root));
  const lock = stored && parseLock(stored.text);
  if (!lock || !isLive(lock, Date.now())) return false;
  return lock.runId === undefined || (await bucket.head(bucket.keys.openRun(root))) !== undefined;
}

export async function conditionOf(
  bucket: StateBucket,
  root: ListedStack,
  lastRun: Run | undefined,
): Promise<Condition> {
  const { stackName, region, hasState, hasLock, hasJournal, hasDrift } = root;
  if (region === undefined) return { status: 'healthy' };
  if (lastRun?.running || (hasLock && (await isLocked(bucket, { stackName, region })))) return { status: 'running' };
  const drift = hasState && hasDrift ? await currentDrift(bucket, { stackName, region }) : undefined;
  if (hasJournal) return { status: 'needs-rollback', drift };
  if (drift?.status === 'DRIFTED') return { status: 'drifted', drift };
  if (lastRun && lastRun.result !== 'SUCCEEDED') return { status: 'failed', drift };
  return { status: hasState ? 'healthy' : 'destroyed', drift };
}

/** For a nested stack whose root is on an earlier page. What is cheaper to read than to look for is assumed to be there. */
export async function unlistedRoot(bucket: StateBucket, root: StackRef): Promise<ListedStack> {
  const hasJournal = (await bucket.head(bucket.keys.journal(root))) !== undefined;
  return { ...root, hasState: true, hasHistory: true, hasLock: true, hasDrift: true, hasJournal };
}
