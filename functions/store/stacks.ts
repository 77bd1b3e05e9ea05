import { collect } from '../core/collect';
import { parentAddress } from './keys';
import { parseState, type StackState } from './state';
import type { StateBucket } from './state-bucket';

/** What the keys alone say about one stack in one region. */
export interface ListedStack {
  stackName: string;
  /** Absent for a version 1 record, whose key has none. */
  region?: string;
  /** False for a destroyed stack, and for one whose first run has saved nothing yet. */
  hasState: boolean;
  hasHistory: boolean;
  /** A lock file exists. It may have expired. */
  hasLock: boolean;
  hasJournal: boolean;
  hasDrift?: true;
  /** When its state was last saved. */
  lastModified?: Date;
}

type StackAddress = Pick<ListedStack, 'stackName' | 'region'>;

const EXPORTS_FOLDER = '_index';
const STATE_FILE = 'state.json';
const HISTORY_FOLDER = 'deployments';
const KEYS_PER_PAGE = 1_000;

/** A key that sorts after all of a folder's keys, because `0` follows `/`. */
const past = (folder: string): string => `${folder}0`;

/** Every name with a folder in the bucket, in any region: nested stacks and destroyed ones too. */
export async function listStackNames(bucket: StateBucket): Promise<string[]> {
  return (await collect(bucket.folders(bucket.keys.stacks))).filter((name) => name !== EXPORTS_FOLDER);
}

export function listRegions(bucket: StateBucket, stackName: string): Promise<string[]> {
  return collect(bucket.folders(`${bucket.keys.stacks}${stackName}/`));
}

export const parentOf = (stackName: string): string | undefined => parentAddress(stackName)?.stackName;

/** A stack's position in the order of `listStacks`. */
export const positionOf = ({ stackName, region }: StackAddress): string => `${stackName}/${region ?? STATE_FILE}`;

/** The stacks that have state or history, in key order: all of them, or those after a position. */
export async function* listStacks(bucket: StateBucket, after?: string): AsyncGenerator<ListedStack> {
  for await (const stack of listStackFolders(bucket, after)) if (stack.hasState || stack.hasHistory) yield stack;
}

/** Like `listStacks`, with those that have neither. A first deploy has only its lock while it plans. */
export async function* listStackFolders(bucket: StateBucket, after?: string): AsyncGenerator<ListedStack> {
  let current: ListedStack | undefined;
  for await (const { address, file, lastModified } of stackFiles(bucket, after && past(bucket.keys.stacks + after))) {
    if (!current || positionOf(current) !== positionOf(address)) {
      if (current) yield current;
      current = { ...address, hasState: false, hasHistory: false, hasLock: false, hasJournal: false };
    }
    if (file === STATE_FILE) {
      current.hasState = true;
      current.lastModified = lastModified;
    }
    current.hasHistory ||= file === HISTORY_FOLDER;
    current.hasLock ||= file === 'lock.json';
    current.hasJournal ||= file === 'rollback-journal.json';
    if (file === 'drift.json') current.hasDrift = true;
  }
  if (current) yield current;
}

/** Like `readState`, but a stack without a region is read from its version 1 key. */
export async function readListedState(bucket: StateBucket, address: StackAddress): Promise<StackState | undefined> {
  const { stackName, region } = address;
  const key = region === undefined ? bucket.keys.regionlessState(stackName) : bucket.keys.state({ stackName, region });
  const stored = await bucket.get(key);
  return stored && parseState(stored.text, key);
}

/** Lists the whole bucket once, but skips the rest of a stack's run history when that fills a page. */
async function* stackFiles(
  bucket: StateBucket,
  startAfter: string | undefined,
): AsyncGenerator<{ address: StackAddress; file: string; lastModified: Date | undefined }> {
  let historyKeys = 0;
  for await (const { key, lastModified } of bucket.list(bucket.keys.stacks, { startAfter })) {
    const [stackName, region, file] = key.slice(bucket.keys.stacks.length).split('/');
    if (!stackName || !region || stackName === EXPORTS_FOLDER) continue;
    if (file !== undefined) yield { address: { stackName, region }, file, lastModified };
    else if (region === STATE_FILE) yield { address: { stackName }, file: STATE_FILE, lastModified };

    historyKeys = file === HISTORY_FOLDER ? historyKeys + 1 : 0;
    if (historyKeys > KEYS_PER_PAGE) {
      return yield* stackFiles(bucket, past(`${bucket.keys.stacks}${stackName}/${region}/${HISTORY_FOLDER}`));
    }
  }
}
