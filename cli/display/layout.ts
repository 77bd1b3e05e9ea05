import stringWidth from 'string-width';
import { qualifiedName, type StackLocation } from '../../functions/core/environment';
import { own } from '../../functions/core/json';
import { progressOf } from '../../functions/events/progress';
import { type Colors, clean } from '../../functions/events/render';
import { finishOf, type StoredEvent } from '../../functions/events/stored';
import { describeCause } from '../../functions/events/time/totals';
import { queuedIn } from '../../functions/events/waits';
import { plural } from '../../functions/review/text';
import { activityOf, type Operation, timeOf } from './activity';
import { cut, cutPath, duration, padded } from './text';
import { resourceName, verbOf } from './words';

// The live display as a pure function. Every line is narrower than the terminal, and all of them fit on its screen.

export interface Frame {
  columns: number;
  rows: number;
  now: number;
  colors: Colors;
}

export interface StackProgress extends StackLocation {
  events: readonly StoredEvent[];
  /** What is known of a run that has no events yet. */
  prelude?: 'planning' | 'locked';
}

export interface Upload {
  name: string;
  since: number;
}

const LIMITS = { columns: 100, lines: 20, succeeded: 3 };
const WIDTHS = { verb: 10, type: 26, time: 7, bar: 20 };
/** A narrower display leaves the types out, and keeps the room for the names. */
const LEAST_WIDTH_WITH_TYPES = 70;
const LEAST_WIDTH_OF_BAR = 5;
const INDENT = '  ';

const DOING: Record<string, string> = { deploy: 'deploying', destroy: 'destroying', rollback: 'rolling back' };
const PRELUDES = { planning: 'planning', locked: `waiting for ${describeCause({ cause: 'lock' })}` };

/** The last column stays empty, because terminals differ in what they do there. */
const widthOf = ({ columns }: Frame): number => Math.min(columns - 1, LIMITS.columns);
/** The rest of the screen is for what was printed before, and for lines that a resize wraps. */
const heightOf = ({ rows }: Frame): number => Math.min(Math.floor(rows / 2), LIMITS.lines);

const note = (text: string, frame: Frame): string => frame.colors.dim(cut(text, widthOf(frame)));

function row(cells: { verb: string; name: string; type?: string; ms?: number }, frame: Frame): string {
  const { verb, name, type = '', ms } = cells;
  const width = widthOf(frame);
  const typeCell = width < LEAST_WIDTH_WITH_TYPES ? '' : `  ${padded(cut(type, WIDTHS.type), WIDTHS.type)}`;
  const before = `${INDENT}${verb.padEnd(WIDTHS.verb)} `;
  const after = `${typeCell} ${(ms === undefined ? '' : duration(ms)).padStart(WIDTHS.time)}`;
  const room = width - stringWidth(before + after);
  return cut(`${before}${padded(cutPath(name, room), room)}${after}`.trimEnd(), width);
}

function resourceRow(event: StoredEvent, rootName: string, ms: number | undefined, frame: Frame): string {
  const type = clean(event.resourceType ?? '').replace(/^AWS::/, '');
  return row({ verb: verbOf(event), name: resourceName(event, rootName), type, ms }, frame);
}

function operationLines({ event, since }: Operation, rootName: string, frame: Frame): string[] {
  const line = resourceRow(event, rootName, frame.now - since, frame);
  if (!event.waitingFor) return [line];
  return [line, note(`${INDENT}${INDENT}waiting for ${clean(event.waitingFor)}`, frame)];
}

/** The lines of as many items as fit. If some do not, the last line counts them. */
function listed<Item>(
  items: readonly Item[],
  room: number,
  linesOf: (item: Item) => string[],
  rest: (count: number, isAll: boolean) => string,
): string[] {
  const lines: string[] = [];
  for (const [index, item] of items.entries()) {
    const next = linesOf(item);
    const isLast = index === items.length - 1;
    if (lines.length + next.length > room - (isLast ? 0 : 1)) {
      return lines.length < room ? [...lines, rest(items.length - index, index === 0)] : lines;
    }
    lines.push(...next);
  }
  return lines;
}

const moreInProgress =
  (frame: Frame) =>
  (count: number, isAll: boolean): string =>
    note(`${INDENT}${isAll ? count : `and ${count} more`} in progress`, frame);

function detailsOf({ events, stackName }: StackProgress, room: number, frame: Frame): string[] {
  const { underWay, succeeded } = activityOf(events);
  const queues = queuedIn(events)
    .slice(0, Math.ceil(room / 2))
    .map(({ count, ...cause }) => {
      const what = clean(describeCause(cause));
      const text = cause.cause === 'publish' ? `waiting for ${what} (${count})` : `${count} waiting for ${what}`;
      return frame.colors.yellow(cut(INDENT + text, widthOf(frame)));
    });
  const linesOf = (operation: Operation): string[] => operationLines(operation, stackName, frame);
  const current = [...listed(underWay, room - queues.length, linesOf, moreInProgress(frame)), ...queues];
  const latest = succeeded
    .slice(0, Math.min(room - current.length, LIMITS.succeeded))
    .map((event) => frame.colors.dim(resourceRow(event, stackName, event.durationMs, frame)));
  return [...latest.reverse(), ...current];
}

function headingOf(stack: StackProgress, startedAt: number, frame: Frame): string {
  const { events, prelude } = stack;
  const { colors, now } = frame;
  const width = widthOf(frame);
  const [start] = events;
  const { isRollback, done, total } = progressOf(events);
  const hasFailed = events.some(({ eventType }) => eventType === 'RESOURCE_FAILED');

  const running = own(DOING, isRollback ? 'rollback' : (start?.command ?? '')) ?? 'running';
  const doing = start ? running : prelude ? PRELUDES[prelude] : 'starting';
  const count = total === undefined ? `${done} done  ` : `${done}/${total}  `;
  const figures = `  ${start ? count : ''}${duration(now - (start ? timeOf(start) : startedAt))}`;
  const name = cutPath(
    clean(qualifiedName(stack)),
    Math.max(width - `: ${doing}${figures}`.length, Math.floor(width / 4)),
  );
  const title = `${name}: ${doing}`;

  const barWidth = Math.min(width - stringWidth(`${title}  ${figures}`), WIDTHS.bar);
  if (!total || barWidth < LEAST_WIDTH_OF_BAR) return colors.bold(cut(title + figures, width));
  const filled = Math.floor((barWidth * done) / total);
  const paint = isRollback ? colors.yellow : hasFailed ? colors.red : colors.green;
  return `${colors.bold(title)}  ${paint('█'.repeat(filled))}${colors.dim('░'.repeat(barWidth - filled))}${figures}`;
}

function overviewOf(stacks: readonly StackProgress[], active: number, startedAt: number, frame: Frame): string {
  const results = stacks.flatMap(({ events }) => finishOf(events)?.result ?? []);
  const done = results.filter((result) => result === 'SUCCEEDED').length;
  const others = Object.entries({
    failed: results.length - done,
    'not started': stacks.length - results.length - active,
  });
  const counts = others.flatMap(([label, count]) => (count > 0 ? `, ${count} ${label}` : [])).join('');
  return cut(`${done} of ${stacks.length} stacks done${counts}  ${duration(frame.now - startedAt)}`, widthOf(frame));
}

/** Every stack that is at work gets a heading, and they share the lines that are left. */
export function layOutRuns(stacks: readonly StackProgress[], startedAt: number, frame: Frame): string[] {
  const isAlone = stacks.length === 1;
  const active = stacks.filter(({ events, prelude }) => !finishOf(events) && (isAlone || prelude || events.length > 0));
  const overview = stacks.length > 1 ? [overviewOf(stacks, active.length, startedAt, frame)] : [];
  const room = heightOf(frame) - overview.length;
  const share = Math.max(Math.floor(room / active.length) - 1, 0);
  const blocks = listed(
    active,
    room,
    (stack) => [headingOf(stack, startedAt, frame), ...detailsOf(stack, share, frame)],
    (count) => note(`and ${plural(count, 'more stack')}`, frame),
  );
  return [...overview, ...blocks].slice(0, heightOf(frame));
}

export function layOutUploads(uploads: readonly Upload[], frame: Frame): string[] {
  const linesOf = ({ name, since }: Upload): string[] => [
    row({ verb: 'uploading', name: clean(name), ms: frame.now - since }, frame),
  ];
  return listed(uploads, heightOf(frame), linesOf, moreInProgress(frame));
}
