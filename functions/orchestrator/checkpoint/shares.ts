import { parseQualifiedName, qualifiedName } from '../../core/environment';
import { same } from '../../core/json';
import { type Run, sharesAfterRound } from '../../engine';
import type { Job } from '../../protocol/cursor';
import type { Share } from '../../protocol/stack-queue';
import type { Backend } from '../../store/backend';
import { readStackQueue, type StoredQueue, tryToSaveStackQueue } from '../../store/stack-queue';

export interface Shares extends StoredQueue {
  /** This stack, and the shares that count against its rates. */
  sharing: { stackName: string; shares: Share[] };
}

/**
 * The queue lists the shares of each rate. A job beside which no other stack can run reads nothing.
 * Some rates, such as IAM's, are for all of an account's regions, so only other accounts are left out.
 */
export async function readShares({ work, account, environments }: Backend, job: Job): Promise<Shares | undefined> {
  if (!job.slot?.sharesRates) return undefined;
  const stored = await readStackQueue(work, job.slot.queueId);
  const accountOf = ({ stackName }: Share): string =>
    environments.connect(parseQualifiedName(stackName).environment).backend.account;
  const shares = stored.queue.shares.filter((share) => accountOf(share) === account);
  return { ...stored, sharing: { stackName: qualifiedName(job), shares } };
}

/** Writes only when the run starts or stops using a rate. If the write fails, the next round tries again. */
export async function saveShares({ work }: Backend, run: Run, stored: Shares | undefined): Promise<void> {
  if (!stored) return;
  const { queue, etag, sharing } = stored;
  const shares = sharesAfterRound(run, { ...sharing, shares: queue.shares });
  if (!same(shares, queue.shares)) await tryToSaveStackQueue(work, { queue: { ...queue, shares }, etag });
}
