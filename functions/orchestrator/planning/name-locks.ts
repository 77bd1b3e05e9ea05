import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { qualifiedName } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import { type ClaimChanges, type HeldClaim, type Run, settingsOf } from '../../engine';
import type { Job } from '../../protocol/cursor';
import { queueDeadline } from '../../protocol/cursor';
import { claimId } from '../../resource-types/claims/claim';
import type { Backend } from '../../store/backend';
import { isLive, parseLock } from '../../store/lock';
import { type NameLock, takeNameLock } from '../../store/name-lock';
import { readMarker } from '../../store/open-run';

// A run asks for all its name locks at once, so two runs can each get some of the same set. The later run then releases
// its stack and its locks, and plans again. The earlier run keeps its locks and asks again, so nothing deadlocks.

const LOCKS_AT_ONCE = 50;
const RETRY_MS = 250;
/** For this long after taking a lock, its holder may be about to give it up for want of another. */
const NEW_LOCK_MS = 10_000;

const isNew = ({ takenAt }: NameLock): boolean => Date.now() - takenAt < NEW_LOCK_MS;

/** Another run is at work on a name or setting that this one would create or delete. */
export class NameLocked extends CdkplaneError {
  /** With `isClash`, both add a setting that only one can have, so the code is the one that the create would fail with. */
  constructor(
    { logicalId, id }: HeldClaim,
    private readonly holder: NameLock,
    isClash: boolean,
    environment: string | undefined,
  ) {
    const needs = `${logicalId} needs the ${id}, which run ${holder.runId} of ${holder.stackName} is creating`;
    super(
      isClash ? 'RESOURCE_FAILED' : 'STACK_LOCKED',
      isClash
        ? `${needs}. Nothing was changed. Declare it in one stack only.`
        : `${needs} or deleting. Wait for it, run \`cdkplane cancel ${qualifiedName({ ...holder, environment })}\`, or raise lockTimeoutSeconds.`,
    );
  }

  /**
   * Even with no time to queue, two runs that met while taking their locks must not both fail.
   * Nor does a stack time out behind another of its own execution, which would have to wait for that one anyway.
   */
  async isWorthWaiting({ state, region }: Backend, job: Job): Promise<boolean> {
    const { stackName, runId } = this.holder;
    if (Date.now() < queueDeadline(job) || isNew(this.holder)) return true;
    const stack = { stackName, region };
    const [open, lock] = await Promise.all([readMarker(state, stack), state.get(state.keys.lock(stack))]);
    if (open?.runId !== runId) return true;
    // A run that has broken off keeps its marker until the execution ends, but no longer renews its lock.
    return open.executionArn === job.executionArn && lock !== undefined && isLive(parseLock(lock.text), Date.now());
  }
}

/** The code is the one that the create would have failed with a moment later. */
function nameTaken({ logicalId, id }: HeldClaim, { stackName }: NameLock): CdkplaneError {
  return new CdkplaneError(
    'RESOURCE_FAILED',
    `${logicalId} would create the ${id}, which the stack ${stackName} is creating at this moment. ` +
      'Nothing was changed. Give one of the two another name.',
  );
}

interface Refused {
  claim: HeldClaim;
  holder: NameLock;
}

/** Makes this run the only open one that creates or deletes these names and settings. */
export async function lockNames(backend: Backend, { spec, types }: Run, changes: ClaimChanges): Promise<void> {
  const { runId, stackName } = spec;
  const isExclusive = ({ id, parent, record }: HeldClaim): boolean =>
    parent === undefined || settingsOf(types, record).some((claim) => claim.exclusive && claimId(claim) === id);
  const created = new Set(changes.added.filter(isExclusive).map(({ id }) => id));
  const isClash = ({ claim, holder }: Refused): boolean => created.has(claim.id) && holder.creates;
  const limit = pLimit(LOCKS_AT_ONCE);
  const take = async (claim: HeldClaim): Promise<Refused[]> => {
    const lock = { runId, stackName, takenAt: Date.now(), creates: created.has(claim.id) };
    const holder = await takeNameLock(backend, claim.id, lock);
    return holder ? [{ claim, holder }] : [];
  };

  let wanted = [...new Map(changes.contested.map((claim) => [claim.id, claim])).values()];
  while (wanted.length > 0) {
    const refused = (await Promise.all(wanted.map((claim) => limit(take, claim)))).flat();
    // Some settings can be taken over from another stack, so a clash over one is waited out first.
    const lost = refused.find((one) => isClash(one) && one.claim.parent === undefined && !isNew(one.holder));
    if (lost) throw nameTaken(lost.claim, lost.holder);
    // Run ids sort by their start.
    const ahead = refused.find(({ holder }) => holder.runId < runId || !isNew(holder));
    if (ahead)
      throw new NameLocked(
        ahead.claim,
        ahead.holder,
        isClash(ahead) && ahead.claim.parent !== undefined,
        backend.environment,
      );
    wanted = refused.map(({ claim }) => claim);
    if (wanted.length > 0) await sleep(RETRY_MS);
  }
}
