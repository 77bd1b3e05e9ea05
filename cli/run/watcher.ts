import { qualifiedName, type StackLocation } from '../../functions/core/environment';
import { EventReader } from '../../functions/events/reader';
import { type Colors, clean, renderEvent } from '../../functions/events/render';
import { listRunIds } from '../../functions/events/run-files';
import type { StoredEvent } from '../../functions/events/stored';
import { openWaits } from '../../functions/events/waits';
import { type Connection, inEnvironment } from '../../functions/store/backend';
import type { StackRef } from '../../functions/store/keys';
import { expiryOf, isLive, parseLock } from '../../functions/store/lock';
import { type OpenRun, readOpenRun } from '../../functions/store/open-run';
import type { StateBucket } from '../../functions/store/state-bucket';
import { lastingLines } from '../display/lasting';
import type { StackProgress } from '../display/layout';
import { progressMode } from '../display/mode';
import { colorsFor } from '../shared/output';
import { inCliWords, noteConstructs } from '../wording/translate';

/** Run ids use Lambda's clock, while an execution's start time uses the clock of Step Functions. */
const CLOCK_SKEW_MS = 5_000;

/** Finds the run that one execution makes on one stack, and reports each line of its progress once. */
export class RunWatcher implements StackProgress {
  /** The run's events so far. */
  readonly events: StoredEvent[] = [];
  prelude: StackProgress['prelude'];
  /** Whether the last look failed, so that the events may not be all there are. */
  isBehind = false;
  /** A job that has to queue gives its run up and opens another, so this is settled only by the first event. */
  private candidate: string | undefined;
  private eventsReported = 0;
  private readonly readers = new Map<string, EventReader>();
  private readonly otherRuns = new Set<string>();
  private readonly reported = new Set<string>();

  private readonly bucket: StateBucket;
  private readonly stack: StackRef;
  readonly environment?: string;

  constructor(
    home: Connection,
    { stackName, environment }: StackLocation,
    private readonly executionArn: string,
    /** If true, each row starts with the stack's name, because rows of other stacks are mixed in. */
    private readonly labelled: boolean,
    private readonly known: { runId?: string; lockTimeoutSeconds?: number; isForced?: boolean } = {},
  ) {
    const { state, region } = inEnvironment(home, environment).backend;
    this.bucket = state;
    this.stack = { stackName, region };
    this.environment = environment;
    this.candidate = known.runId;
  }

  get region(): string {
    return this.stack.region;
  }

  get stackName(): string {
    return this.stack.stackName;
  }

  get runId(): string | undefined {
    return this.events.length > 0 ? this.candidate : this.known.runId;
  }

  get isFinished(): boolean {
    return this.runId !== undefined && this.readerOf(this.runId).isFinished;
  }

  /**
   * With `executionStart`, a run that has not shown itself is also searched among the closed ones, and what it waits
   * for is looked up. Calls must not overlap.
   */
  async news(executionStart?: Date): Promise<string[]> {
    this.isBehind = true;
    if (!this.isFinished && this.runId) await this.readEvents();
    const notes = this.runId ? [] : await this.findRun(executionStart);
    this.isBehind = false;
    const unreported = this.events.slice(this.eventsReported);
    noteConstructs(this.stackName, unreported);
    const rows = unreported.flatMap((event) =>
      progressMode() === 'events' ? this.rowsOf(event) : lastingLines(event, this.style),
    );
    this.eventsReported = this.events.length;
    const fresh = [...new Set([...notes, ...rows])].filter((line) => !this.reported.has(line));
    for (const line of fresh) this.reported.add(line);
    return this.labelled ? fresh.map((line) => `${qualifiedName(this)} | ${line}`) : fresh;
  }

  private get style(): { colors: Colors; stackName: string } {
    return { colors: colorsFor(process.stderr), stackName: this.stackName };
  }

  private readerOf(runId: string): EventReader {
    const reader = this.readers.get(runId) ?? new EventReader(this.bucket, this.stack, runId);
    this.readers.set(runId, reader);
    return reader;
  }

  private async readEvents(): Promise<void> {
    if (this.candidate) for (const event of await this.readerOf(this.candidate).poll()) this.events.push(event);
  }

  /** Returns what there is to say while the run has no events. */
  private async findRun(executionStart?: Date): Promise<string[]> {
    const reading = this.readEvents();
    const [open, runIds = [], lockNotes = []] = await Promise.all([
      readOpenRun(this.bucket, this.stack),
      executionStart && this.runIdsSince(executionStart),
      executionStart && this.foreignLock(),
      reading,
    ]).finally(() => reading);
    if (this.runId) return [];
    const isOurs = open?.executionArn === this.executionArn && !open.recovering;
    if (open) this.prelude = isOurs ? 'planning' : 'locked';
    // Only a wide search looks for cdkd's lock.
    if (lockNotes.length > 0) this.prelude = 'locked';
    if (open && isOurs) {
      const isNew = this.candidate !== open.runId;
      this.candidate = open.runId;
      if (isNew) await this.readEvents();
    } else {
      await this.findClosedRun(runIds);
      if (!this.runId && open) return this.otherRun(open, executionStart !== undefined);
    }
    return this.runId ? [] : lockNotes;
  }

  /** Describes the run that this execution is queued behind, and what that run is waiting for. */
  private async otherRun({ command, runId, recovering, executionArn }: OpenRun, withWaits: boolean): Promise<string[]> {
    const state = recovering ? 'was interrupted, to be recovered' : 'holds the stack';
    const { lockTimeoutSeconds } = this.known;
    // An execution that does the recovery itself is not queueing.
    const isQueued = lockTimeoutSeconds !== undefined && executionArn !== this.executionArn;
    const limit = isQueued ? `, for up to ${lockTimeoutSeconds} s` : '';
    const heading = clean(`Waiting for the ${command} ${runId}, which ${state} (${executionArn})${limit}`);
    if (!withWaits) return [heading];
    const reader = this.readerOf(runId);
    await reader.poll();
    const waits = reader.isFinished ? [] : openWaits(reader.events);
    return [heading, ...waits.flatMap((event) => this.rowsOf(event))];
  }

  private rowsOf(event: StoredEvent): string[] {
    const { style } = this;
    const { eventType, logicalId, resourceType, reason } = event;
    // The command prints the run's error when it exits, so it is left out here.
    if (eventType === 'RUN_FINISHED') return [renderEvent({ ...event, error: undefined }, style)];
    if (eventType === 'RESOURCE_WAITING' && !this.known.isForced) {
      const hint = `If it is stuck, \`cdkplane cancel ${clean(qualifiedName(this))} --force\` ends the wait.`;
      return [renderEvent(event, style), inCliWords(hint)];
    }
    if (eventType !== 'RESOURCE_STARTED' || !reason) return [renderEvent(event, style)];
    return [clean(`${logicalId} (${resourceType}): ${reason}`), renderEvent({ ...event, reason: undefined }, style)];
  }

  private runIdsSince(executionStart: Date): Promise<string[]> {
    const oldest = new Date(executionStart.getTime() - CLOCK_SKEW_MS).toISOString().replace(/[-:.]/g, '');
    return listRunIds(this.bucket, this.stack, oldest);
  }

  /** A quick run can open and close between two polls. */
  private async findClosedRun(runIds: readonly string[]): Promise<void> {
    for (const runId of runIds.filter((id) => !this.otherRuns.has(id))) {
      const reader = this.readerOf(runId);
      await reader.poll();
      const start = reader.events.find(({ eventType }) => eventType === 'RUN_STARTED');
      if (start?.executionArn === this.executionArn) {
        this.candidate = runId;
        for (const event of reader.events) this.events.push(event);
        return;
      }
      if (start) this.otherRuns.add(runId);
    }
  }

  private async foreignLock(): Promise<string[]> {
    const stored = await this.bucket.get(this.bucket.keys.lock(this.stack));
    const lock = stored && parseLock(stored.text);
    if (!lock || lock.runId !== undefined || !isLive(lock, Date.now())) return [];
    const holder = `cdkd's ${lock.operation ?? 'command'} by ${lock.owner}`;
    return [clean(`Waiting for ${holder}, which holds the stack's lock until ${expiryOf(lock)}`)];
  }
}
