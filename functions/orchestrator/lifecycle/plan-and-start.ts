import { setImmediate as nextTurn } from 'node:timers/promises';
import { CdkplaneError } from '../../core/errors';
import { allEnded, startEarly } from '../../core/promises';
import type { AssetBatch } from '../../protocol/assets';
import type { EtagHints } from '../../protocol/cursor';
import { type Lock, takeLock } from '../../store/lock';
import type { OpenRun } from '../../store/open-run';
import { closePin } from '../../store/pins';
import { checkRun } from '../approval/check';
import { claimOf } from '../checkpoint/persist';
import { readShares } from '../checkpoint/shares';
import { type Waiting, waitingFor } from '../history/job-waits';
import { recordRefusal } from '../history/refusals';
import { NameLocked } from '../planning/name-locks';
import { completePlan, type Draft, draftPlan, unlessRefused } from '../planning/plan-run';
import type { PlanningContext } from '../planning/prepare-run';
import { ReadAhead } from '../planning/read-ahead';
import { refusalOf } from '../planning/refusal';
import type { StackRequest } from '../planning/request';
import { StackTree } from '../planning/stack-tree';
import { markApplied } from '../plans/applied';
import { prepareRelease } from '../releases/keep';
import { batchesToPublish, pinAndCheck } from './assets';
import { cancelledEarly, isCancelledEarly } from './cancel';
import { type Invocation, type Next, refused } from './invocation';
import { lookAgain, queueBehind, recordIfLockedOut } from './queue';
import { release } from './release';
import { asNoOp, closeNoOp, start } from './start';
import { awaitUploads } from './uploads';

const GC_WAIT_SECONDS = 1;

class Locked extends Error {
  constructor(readonly holder: Lock) {
    super('The lock is held');
  }
}

/** The state or the journal changed between its read and the lock. */
class Outdated extends Error {}

/** Pins the run's assets, and returns those that are still to be published, or what the run has to wait for. */
async function prepareAssets(
  { backend, target }: Invocation,
  request: StackRequest,
  { run, simulations: { certain } }: Draft,
  onUploadWait: () => void,
): Promise<AssetBatch[] | 'upload' | 'gc'> {
  const [awaitsGc, isUploaded] = await allEnded([
    pinAndCheck(backend, request, { run, certain }),
    awaitUploads(backend, request, onUploadWait),
  ]);
  if (!isUploaded) return 'upload';
  if (awaitsGc) return 'gc';
  return batchesToPublish({ backend, target }, request, { run, certain });
}

/** One task's try at a run whose marker it has. It knows all that it took, so that it can give the stack up again. */
class Attempt {
  private etags: EtagHints;
  /** Resolves once the root's lock is held. */
  private readonly locked: Promise<void>;
  /** Resolves once it is also known that what was read before that is current. */
  private readonly confirmed: Promise<void>;
  private tree?: StackTree;
  private draft?: Draft;
  private readonly startedAt = Date.now();
  /** When it first found that the command line is still uploading. */
  private uploadAwaitedAt?: number;

  constructor(
    private readonly invocation: Invocation,
    private readonly open: OpenRun,
    markerETag: string,
    private readonly ahead: ReadAhead | undefined,
  ) {
    this.etags = { openRun: markerETag };
    this.locked = this.lock(open.stackName).then((lock) => {
      this.etags = { ...this.etags, lock };
    });
    this.confirmed = startEarly(this.confirm());
  }

  /** Does all that comes before the first round. What it returns takes the run from there. */
  async prepare(request: StackRequest): Promise<() => Promise<Next>> {
    const { invocation, open } = this;
    const draft = await this.draftPlan(request);
    const noOp = asNoOp(invocation, open, draft, this.waits);
    const onUploadWait = (): void => {
      this.uploadAwaitedAt ??= Date.now();
    };
    const [, planned, assets, isCancelled, shared] = await allEnded([
      this.confirmed,
      completePlan(draft).then(unlessRefused),
      noOp || draft.refusals.length > 0 ? [] : prepareAssets(invocation, request, draft, onUploadWait),
      this.isCancelled(),
      noOp ? undefined : readShares(invocation.backend, invocation.state.cursor.job),
      prepareRelease(invocation.backend, draft, noOp?.index),
    ]);
    if (isCancelled) throw new CdkplaneError('CANCELLED', cancelledEarly(invocation.state.cursor.job).message);
    if (noOp) return () => closeNoOp(invocation, open, noOp, this.etags);
    await checkRun(this.context, request, planned);
    if (assets === 'upload') return async () => this.giveUp(await lookAgain(invocation, 'upload', this.startedAt));
    if (assets === 'gc') return async () => ({ next: 'plan', waitSeconds: GC_WAIT_SECONDS, ...waitingFor('gc') });
    if (planned.run.spec.giverETags) await (await import('../moves/giver')).markGivers(invocation.backend, planned.run);
    await markApplied(invocation.backend, request, open);
    return () => start(invocation, open, planned, assets, this.etags, this.waits, shared);
  }

  /** Gives the stack up after an error of `prepare`. An error that nobody expects is thrown again, for a retry. */
  async fail(error: unknown, request: StackRequest): Promise<Next> {
    const { invocation } = this;
    const { backend, state } = invocation;
    if (error instanceof Outdated) return this.giveUp({ next: 'plan' });
    if (error instanceof Locked) {
      return this.giveUp(await recordIfLockedOut(invocation, request, await queueBehind(invocation, error.holder)));
    }
    if (error instanceof NameLocked && (await error.isWorthWaiting(backend, state.cursor.job))) {
      return this.giveUp(await lookAgain(invocation, 'lock'));
    }
    const refusal = refusalOf(error);
    if (!refusal) throw error;
    // Waiting for approval is no failed run, and has an event of its own.
    if (refusal.code === 'APPROVAL_REQUIRED') return this.giveUp(refused(refusal));
    const { open, waits } = this;
    await recordRefusal(backend, open, { failure: refusal, origin: request.options, waits, requests: [request] });
    return this.giveUp(refused(refusal));
  }

  /** What the job has spent its time on so far. */
  private get waits(): Waiting[] {
    const { startedAt, uploadAwaitedAt } = this;
    const upload = uploadAwaitedAt === undefined ? [] : [{ cause: 'upload', since: uploadAwaitedAt } as const];
    return [...(this.invocation.state.cursor.job.waits ?? []), { cause: 'planning', since: startedAt }, ...upload];
  }

  private get context(): PlanningContext {
    const { backend, target, settings, state } = this.invocation;
    return { backend, target, settings, executionArn: state.cursor.job.executionArn };
  }

  private async lock(stackName: string): Promise<string> {
    const result = await takeLock(this.invocation.backend.state, { ...this.open, stackName }, claimOf(this.open));
    if ('heldBy' in result) throw new Locked(result.heldBy);
    return result.etag;
  }

  private async confirm(): Promise<void> {
    await this.locked;
    if (this.ahead && !(await this.ahead.isCurrent())) throw new Outdated();
  }

  private async draftPlan(request: StackRequest): Promise<Draft> {
    const { context } = this;
    const { backend } = context;
    const { stackName, runId, startedAt } = this.open;
    // Planning keeps the thread busy, so the request for the lock is sent first.
    await (this.ahead ? nextTurn() : this.locked);
    const files = this.ahead ?? new ReadAhead(backend, stackName);
    const lockNested = async (name: string): Promise<void> => {
      await this.locked;
      await this.lock(name);
    };
    this.tree = new StackTree(backend, stackName, lockNested, files);
    const identity = { runId, startedAt };
    try {
      this.draft = await draftPlan({ ...context, request, tree: this.tree, identity, timings: files.timings });
      return this.draft;
    } catch (error) {
      // What an outdated state is refused for may no longer be true.
      await this.confirmed;
      throw error;
    }
  }

  /** This is asked as late as it can be without a round trip of its own. */
  private async isCancelled(): Promise<boolean> {
    await this.locked;
    return isCancelledEarly(this.invocation, this.open.runId);
  }

  private async giveUp(next: Next): Promise<Next> {
    const { backend } = this.invocation;
    const { stackName, runId } = this.open;
    await this.tree?.settled();
    if (this.draft?.run.spec.hasPin) await closePin(backend, runId);
    const locked = [...new Set([stackName, ...(this.tree?.names ?? [])])];
    await release(backend, { runId, stackName, locked }, this.etags);
    return next;
  }
}

/** Takes the locks, plans, pins and starts. With files that were read ahead, these overlap. */
export async function planAndStart(
  invocation: Invocation,
  request: StackRequest,
  open: OpenRun,
  markerETag: string,
  ahead: ReadAhead | undefined,
): Promise<Next> {
  const attempt = new Attempt(invocation, open, markerETag, ahead);
  // Once a round may be committed, an error must leave the marker for the recovery.
  return attempt.prepare(request).then(
    (goOn) => goOn(),
    (error: unknown) => attempt.fail(error, request),
  );
}
