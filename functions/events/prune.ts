import { collect } from '../core/collect';
import { qualifiedName, type StackLocation } from '../core/environment';
import { CdkplaneError } from '../core/errors';
import type { ObjectRef } from '../store/bucket';
import type { StackRef } from '../store/keys';
import { readOpenRun } from '../store/open-run';
import type { StateBucket } from '../store/state-bucket';
import { listRunIds, readRunFile, runIdOf } from './run-files';
import { removeFromIndex } from './run-index';
import { finishOf, startOf } from './stored';

/** A run is pruned only when neither rule keeps it. */
export interface Retention {
  /** How many of the newest runs stay. */
  keep: number;
  /** Runs that started at or after this time stay. */
  since?: Date;
}

interface PrunePlan {
  /** These runs are deleted, newest first. They include runs of which only earlier object versions are left. */
  runIds: string[];
  kept: string[];
  versions: ObjectRef[];
}

/** An open run is never part of the plan. */
export function planPrune(bucket: StateBucket, stack: StackRef, retention: Retention): Promise<PrunePlan> {
  return planFor(bucket, stack, retention, async () => (await readOpenRun(bucket, stack))?.runId);
}

/** Removes all of a stack's history. An open run is kept unless it has finished, so a destroy can purge its own. */
export async function purgeHistory(bucket: StateBucket, stack: StackRef & StackLocation): Promise<void> {
  const plan = await planFor(bucket, stack, { keep: 0 }, async () => {
    const runId = (await readOpenRun(bucket, stack))?.runId;
    return runId && !finishOf((await readRunFile(bucket, stack, runId)) ?? []) ? runId : undefined;
  });
  await prune(bucket, stack, plan);
}

/** The index is updated first, because a file without an entry is harmless and an entry without a file is not. */
export async function prune(bucket: StateBucket, stack: StackRef & StackLocation, plan: PrunePlan): Promise<void> {
  if (plan.runIds.length > 0) await removeFromIndex(bucket, stack, new Set(plan.runIds));
  const indexKey = bucket.keys.runIndex(stack);
  const staleIndexes = (await collect(bucket.versions(indexKey))).filter(
    ({ key, isLatest }) => key === indexKey && (!isLatest || plan.kept.length === 0),
  );
  const failures = await bucket.deleteMany([...plan.versions, ...staleIndexes]);
  const [first] = failures;
  if (!first) return;
  throw new CdkplaneError(
    first.code === 'AccessDenied' ? 'ACCESS_DENIED' : 'INTERNAL_ERROR',
    `${failures.length} of the history's object versions could not be deleted, ` +
      `first ${first.key} (${first.code}: ${first.message}). ` +
      `Run "cdkplane events prune ${qualifiedName(stack)}" again, with s3:DeleteObjectVersion on the state bucket.`,
  );
}

async function planFor(
  bucket: StateBucket,
  stack: StackRef,
  { keep, since }: Retention,
  findOpenRunId: () => Promise<string | undefined>,
): Promise<PrunePlan> {
  // A run writes its marker before any event. Reading the marker last thus finds any open run that was listed.
  const stored = await collect(bucket.versions(bucket.keys.deployments(stack)));
  const current = await listRunIds(bucket, stack);
  const openRunId = await findOpenRunId();

  const newest = new Set(current.slice(0, keep));
  const isPruned = (runId: string): boolean =>
    runId !== openRunId && !newest.has(runId) && (!since || new Date(startOf(runId)) < since);
  const all = new Set(stored.flatMap(({ key }) => runIdOf(bucket, stack, key) ?? []));
  const pruned = new Set([...all].filter(isPruned));
  return {
    runIds: [...pruned].sort().reverse(),
    kept: current.filter((runId) => !pruned.has(runId)),
    versions: stored.filter(({ key }) => pruned.has(runIdOf(bucket, stack, key) ?? '')),
  };
}
