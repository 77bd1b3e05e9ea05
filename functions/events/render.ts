import pc from 'picocolors';
import type { RunOrigin } from '../protocol/event';
import { NESTED_SEPARATOR } from '../store/keys';
import type { Run } from './read';
import { describeRollback } from './rollback-words';
import type { StoredEvent } from './stored';

export type Colors = ReturnType<typeof pc.createColors>;

interface RowStyle {
  /** Without colors, the text is plain. */
  colors?: Colors;
  /** This is the run's root stack. Resources of its nested stacks are shown with their path. */
  stackName?: string;
}

const PLAIN = pc.createColors(false);
const UNRENDERABLE = '<unrenderable>';
const DETAIL_INDENT = '    ';
/** In a list of runs, a longer caller or message is cut. */
const LONGEST_IN_LIST = 60;

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const TERMINAL_STRING = /(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)/g;
// Node's stripVTControlCharacters would also take the plain text between a sequence and a later bell.
// biome-ignore lint/suspicious/noControlCharactersInRegex: as above
const ESCAPE_SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]/g;
const LINE_BREAK = /[\t\n\v\f\r\u0085\u2028\u2029]+/g;
/** Matches control characters, and the invisible characters that reorder or hide text. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}]/gu;

/** Turns stored text into one line that cannot move the cursor, retitle the window or imitate another row. */
export function clean(text: string): string {
  const withoutEscapes = text.replace(TERMINAL_STRING, '').replace(ESCAPE_SEQUENCE, '');
  return withoutEscapes.replace(LINE_BREAK, ' ').replace(UNPRINTABLE, '').trim();
}

/** Cleans the text, and returns a placeholder if nothing is left. */
const shown = (text: string): string => clean(text) || UNRENDERABLE;

const timeOf = (time: string | undefined): string => clean(time ?? '') || '?';
const joined = (parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' ');

/** Renders `+created/~updated/-deleted`, followed by `✗failed` and `⚠skipped` if there are any. */
export function renderCounts({
  created,
  updated,
  deleted,
  failed,
  skipped,
}: NonNullable<StoredEvent['counts']>): string {
  const marked = (mark: string, count: number | null | undefined): string | false =>
    count !== undefined && count !== 0 && `${mark}${count ?? '?'}`;
  return joined([
    `+${created ?? '?'}/~${updated ?? '?'}/-${deleted ?? '?'}`,
    marked('✗', failed),
    marked('⚠', skipped),
  ]);
}

/** Renders one row, with its reason and its error on lines of their own. There is no final newline. */
export function renderEvent(event: StoredEvent, { colors = PLAIN, stackName }: RowStyle = {}): string {
  const row = joined([
    colors.gray(timeOf(event.timestamp)),
    colorOf(event.eventType, colors)(shown(event.eventType)),
    event.logicalId && resourcePath(event, stackName),
    event.resourceType && `(${shown(event.resourceType)})`,
    event.command && shown(event.command),
    event.region && shown(event.region),
    (event.rollbackAction && describeRollback(event)) || (event.operation && shown(event.operation)),
    event.replacement && '(replacement)',
    event.guard && `guard=${shown(event.guard)}`,
    event.provisionedBy && colors.gray(`[${shown(event.provisionedBy)}]`),
    event.result && renderResult(event.result, colors),
    event.counts && renderCounts(event.counts),
    event.durationMs !== undefined && colors.gray(`${event.durationMs}ms`),
  ]);
  const details = [
    ...originLines(event),
    ...(event.changedOnly ? [changedOnly(event)] : []),
    ...(event.reason ? [colors.yellow(shown(event.reason))] : []),
    ...(event.error ? errorLines(event.error).map(colors.red) : []),
  ];
  return [row, ...details.map((line) => DETAIL_INDENT + line)].join('\n');
}

/** Renders one line of a stack's list of runs. */
export function renderRun(run: Run, { colors = PLAIN }: RowStyle = {}): string {
  return [
    shown(run.runId),
    (run.command ? shown(run.command) : '?').padEnd('rollback'.length),
    run.running
      ? colors.cyan('RUNNING'.padEnd(9))
      : renderResult(run.result, colors) + ' '.repeat(9 - run.result.length),
    colors.gray(`${timeOf(run.startedAt)} -> ${timeOf(run.finishedAt)}`),
    colors.gray(`${run.eventCount ?? '?'} events`),
    ...[endingOf(run), changedOnly(run)].flatMap((column) => column || []),
    ...originColumns(run),
  ].join('  ');
}

const endingOf = ({ ending }: Run): string => ending?.replaceAll('-', ' ') ?? '';

const changedOnly = ({ changedOnly: parts }: Pick<Run, 'changedOnly'>): string =>
  parts ? `changed only ${shown(parts.join(' and '))}` : '';

/** A run of spaces could push the caller's text to the start of the terminal's next line, or look like a column. */
const words = (text: string): string => shown(text).replace(/\s+/g, ' ');

function shortened(text: string): string {
  const characters = [...words(text)];
  return characters.length > LONGEST_IN_LIST ? `${characters.slice(0, LONGEST_IN_LIST - 1).join('')}…` : words(text);
}

function originLines({ caller, gitCommit, planId, release, message }: RunOrigin): string[] {
  return Object.entries({ caller, commit: gitCommit, plan: planId, release, message }).flatMap(([label, text]) =>
    text ? `${label}: ${words(text)}` : [],
  );
}

/** Of an ARN, only the user or role is shown, and of a commit's hash only the start. */
function originColumns({ caller, gitCommit, planId, release, message }: RunOrigin): string[] {
  return [
    caller && `by ${shortened(caller.replace(/^arn:[\w-]+:(iam|sts)::\d+:(?=.)/, ''))}`,
    gitCommit && `commit ${shortened(gitCommit.replace(/^([0-9a-f]{8})[0-9a-f]{32,}/, '$1'))}`,
    planId && `plan ${shortened(planId)}`,
    release && `release ${shortened(release)}`,
    message && JSON.stringify(shortened(message)),
  ].flatMap((column) => column || []);
}

/** Only `FAILED` looks like a failure: an unknown or unreadable result is grey. */
function renderResult(result: string, colors: Colors): string {
  if (result === 'SUCCEEDED') return colors.green(result);
  return result === 'FAILED' ? colors.red(result) : colors.gray(shown(result));
}

function resourcePath({ stackName = '', logicalId = '' }: StoredEvent, root: string | undefined): string {
  const nesting =
    root && stackName.startsWith(root + NESTED_SEPARATOR) ? stackName.split(NESTED_SEPARATOR).slice(1) : [];
  return [...nesting, logicalId].map(shown).join('/');
}

function errorLines({ name, message, awsErrorCode, requestId, ownLines }: NonNullable<StoredEvent['error']>): string[] {
  const [first, ...rest] = ownLines ? message.split('\n').map(clean).filter(Boolean) : [clean(message)];
  const heading = joined([shown(name), awsErrorCode && awsErrorCode !== name && `(${shown(awsErrorCode)})`]);
  const lines = [message ? `${heading}: ${first || UNRENDERABLE}` : heading, ...rest];
  return requestId ? [...lines, `request id ${shown(requestId)}`] : lines;
}

function colorOf(eventType: string, colors: Colors): (text: string) => string {
  if (eventType.endsWith('_FAILED')) return colors.red;
  if (/^ROLLBACK_|_(SKIPPED|RETAINED|INDETERMINATE)$/.test(eventType)) return colors.yellow;
  return eventType.endsWith('_SUCCEEDED') ? colors.green : colors.cyan;
}
