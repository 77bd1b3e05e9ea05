import { setTimeout as sleep } from 'node:timers/promises';
import { parseQualifiedName } from '../../functions/core/environment';
import { CdkplaneError, messageOf } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import { hasEndedLongWait } from '../../functions/events/waits';
import { progressMode } from '../display/mode';
import { awaitExecution } from '../shared/execution';
import { INTERRUPTED_EXIT_CODE } from '../shared/failure';
import type { GlobalOptions } from '../shared/options';
import { printResult, progress } from '../shared/output';
import { pollInterval } from '../shared/polling';
import type { Session } from '../shared/session';
import { howToRejoin, type RunRef } from './rejoin';
import { RunWatcher } from './watcher';

/** A look at the events costs S3 a read and a listing for each stack. */
const QUICKEST_LOOK_MS = 200;
/** S3 allows far more calls than Step Functions does, so the looks at the events slow down later. */
const SHARE_OF_WAIT = 1 / 100;
/** A stack whose run has not shown itself is searched more widely this often. */
const SEARCH_EVERY_MS = 1_000;

interface Watched {
  executionArn: string;
  watchers: readonly RunWatcher[];
}

const refOf = ({ stackName, environment, runId }: RunWatcher): RunRef => ({ stackName, environment, runId });

/** Prints the events that are new. `executionStart` is passed on to `RunWatcher.news`. */
type Show = (executionStart?: Date) => Promise<void>;

/** Returns the way to take the display off the screen. Only a command at a terminal loads it. */
async function showRuns(watchers: readonly RunWatcher[]): Promise<(() => void) | undefined> {
  if (progressMode() !== 'bar') return undefined;
  const startedAt = Date.now();
  const [{ showLive }, { layOutRuns }] = await Promise.all([import('../display/screen'), import('../display/layout')]);
  return showLive((frame) => layOutRuns(watchers, startedAt, frame));
}

/** Runs `wait`, which calls `show` to print new events. Ctrl-C detaches, and the runs continue. */
export async function watching<Result>(
  { executionArn, watchers }: Watched,
  options: GlobalOptions,
  wait: (show: Show) => Promise<Result>,
): Promise<Result> {
  const explain = (heading: string): void =>
    progress([heading, ...howToRejoin(executionArn, watchers.map(refOf), options)].join('\n'));
  const detach = (): void => {
    explain('\nDetached. The run goes on in AWS.');
    printResult(options, { executionArn, detached: true }, []);
    process.exit(INTERRUPTED_EXIT_CODE);
  };
  let warned = false;
  const warn = (error: unknown): string[] => {
    // The result comes from the execution, so the command does not fail when events cannot be read.
    if (!warned) progress(`Progress cannot be read, but the run goes on: ${clean(messageOf(error))}`);
    warned = true;
    return [];
  };

  process.once('SIGINT', detach);
  const hide = await showRuns(watchers);
  try {
    return await wait(async (executionStart) => {
      const lines = await Promise.all(watchers.map((watcher) => watcher.news(executionStart).catch(warn)));
      for (const line of lines.flat()) progress(line);
    });
  } catch (error) {
    // Credentials may expire, or the network may fail, during a run.
    if (!(error instanceof CdkplaneError)) explain('The run can no longer be followed.');
    throw error;
  } finally {
    hide?.();
    process.off('SIGINT', detach);
  }
}

interface Following<Output> {
  lockTimeoutSeconds?: number;
  /** It is called after each look at the events. If it gives an answer, the following ends with that. */
  afterLook?(watchers: readonly RunWatcher[]): Promise<Output | undefined>;
}

/**
 * Shows the execution's events as they happen, and returns its output.
 * The events and the execution are polled apart, so that neither waits for the other.
 */
export function follow<Output>(
  session: Session,
  executionArn: string,
  stackNames: readonly string[],
  options: GlobalOptions,
  { lockTimeoutSeconds, afterLook }: Following<Output> = {},
): Promise<Output> {
  const watchers = stackNames.map(
    (name) =>
      new RunWatcher(session, parseQualifiedName(name), executionArn, stackNames.length > 1, { lockTimeoutSeconds }),
  );
  const startedAt = Date.now();
  const [ended, answered] = [new AbortController(), new AbortController()];
  let executionStart: Date | undefined;
  let workEndedAt: number | undefined;
  let wasEnding = false;

  const lookUntilEnded = async (show: Show): Promise<Output | undefined> => {
    for (let searchedAt = startedAt; ; ) {
      const [now, isLast] = [Date.now(), ended.signal.aborted];
      if (isLast || now - searchedAt >= SEARCH_EVERY_MS) searchedAt = now;
      await show(searchedAt === now ? executionStart : undefined);
      const early = await afterLook?.(watchers);
      if (isLast || early !== undefined) return early;
      if (watchers.length > 0 && watchers.every((watcher) => watcher.isFinished)) {
        workEndedAt = Date.now();
        return undefined;
      }
      const isEnding =
        watchers.length > 0 && watchers.every((watcher) => watcher.isFinished || hasEndedLongWait(watcher.events));
      if (isEnding && !wasEnding) workEndedAt = Date.now();
      wasEnding = isEnding;
      const pause = now + pollInterval(now - startedAt, QUICKEST_LOOK_MS, SHARE_OF_WAIT) - Date.now();
      await sleep(Math.max(0, pause), undefined, { signal: ended.signal }).catch(() => undefined);
    }
  };

  return watching({ executionArn, watchers }, options, async (show) => {
    const output = awaitExecution<Output>(session, executionArn, {
      signal: answered.signal,
      workEndedAt: () => workEndedAt,
      onSeen: ({ startDate }) => {
        executionStart = startDate;
      },
    });
    const end = (): void => ended.abort();
    output.then(end, end);
    try {
      const early = await lookUntilEnded(show);
      // An execution that has ended has the last word.
      return early !== undefined && !ended.signal.aborted ? early : await output;
    } finally {
      answered.abort();
    }
  });
}
