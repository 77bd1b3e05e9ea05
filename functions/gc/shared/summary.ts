import { collect } from '../../core/collect';
import { gcKindSchema, type Job } from '../../protocol/gc';
import type { Backend } from '../../store/backend';
import {
  type GcItem,
  type GcKind,
  type GcReport,
  type KeepReason,
  REPORT_SAMPLE_SIZE,
  type Tally,
} from '../../store/gc-reports';
import type { Span } from './approved-dry-run';
import { mapAtMost } from './batches';
import { type Collector, jobKey, writeJobFile } from './job';

const MOST_MESSAGES = 10;
const LONGEST_MESSAGE = 1_500;
const MOST_TAGS_SHOWN = 5;

export type KeptItem = GcItem & { reason: KeepReason };

type Reported = 'scanned' | 'bytesFreed' | 'bytesHidden' | 'kept' | 'largest' | 'largestKept' | 'warnings';

interface Entries extends Pick<GcReport, GcKind | Reported> {
  /** `failed` counts the items that AWS refused to delete, and `failures` holds the first few reasons. */
  failed: number;
  failures: string[];
  lists: Span[];
  /** How many of `scanned` were not read. The tasks of an earlier release leave it out. */
  unchanged?: number;
}

function addTo(tally: Tally, more: Tally): void {
  tally.count += more.count;
  tally.bytes += more.bytes;
}

function note(messages: string[], message: string): void {
  const text = message.slice(0, LONGEST_MESSAGE);
  if (messages.length < MOST_MESSAGES && !messages.includes(text)) messages.push(text);
}

function largestOf<Item extends GcItem>(...lists: (readonly Item[] | undefined)[]): Item[] {
  return lists
    .flatMap((items) => items ?? [])
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, REPORT_SAMPLE_SIZE)
    .map((item) => ({ ...item, tags: item.tags?.slice(0, MOST_TAGS_SHOWN) }));
}

/** The totals of one task, in bounded size. The report is the sum of all tasks' summaries. */
export class Summary {
  readonly entries: Entries = {
    objects: { count: 0, bytes: 0 },
    images: { count: 0, bytes: 0 },
    placeholders: { count: 0, bytes: 0 },
    scanned: 0,
    bytesFreed: 0,
    bytesHidden: 0,
    kept: [],
    largest: [],
    warnings: [],
    failed: 0,
    failures: [],
    lists: [],
  };

  static async sum({ backend, sizes }: Collector, job: Job): Promise<Summary> {
    const saved = await collect(backend.work.list(jobKey(job, 'ledgers/')));
    const total = new Summary();
    for (const entries of await mapAtMost(sizes.readsAtOnce, saved, ({ key }) => backend.work.getOwn<Entries>(key))) {
      if (entries) total.merge(entries);
    }
    return total;
  }

  /** Counts items that were deleted, or that a dry run would delete. */
  collected(items: readonly GcItem[]): void {
    for (const { kind, bytes } of items) addTo(this.entries[kind], { count: 1, bytes });
    this.entries.largest = largestOf(this.entries.largest, items);
  }

  kept(items: readonly KeptItem[]): void {
    for (const { kind, reason, bytes } of items) this.addKept({ kind, reason, count: 1, bytes });
    this.entries.largestKept = largestOf(this.entries.largestKept, items);
  }

  warn(message: string): void {
    note(this.entries.warnings, message);
  }

  fail(id: string, problem: string): void {
    this.entries.failed++;
    note(this.entries.failures, `${id} (${problem})`);
  }

  /** A repeated task overwrites its own file, so nothing is counted twice. */
  save(backend: Backend, job: Job, task: string): Promise<void> {
    return writeJobFile(backend, job, `ledgers/${task}`, this.entries);
  }

  private merge(other: Entries): void {
    const { entries } = this;
    for (const kind of gcKindSchema.options) addTo(entries[kind], other[kind]);
    for (const sum of ['scanned', 'bytesFreed', 'bytesHidden', 'failed'] as const) entries[sum] += other[sum];
    entries.unchanged = (entries.unchanged ?? 0) + (other.unchanged ?? 0);
    for (const row of other.kept) this.addKept(row);
    for (const warning of other.warnings) this.warn(warning);
    for (const failure of other.failures) note(entries.failures, failure);
    entries.lists.push(...other.lists);
    entries.largest = largestOf(entries.largest, other.largest);
    entries.largestKept = largestOf(entries.largestKept, other.largestKept);
  }

  private addKept(more: Entries['kept'][number]): void {
    const row = this.entries.kept.find(({ kind, reason }) => kind === more.kind && reason === more.reason);
    if (row) addTo(row, more);
    else this.entries.kept.push(more);
  }
}
