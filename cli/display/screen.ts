import { beforePrinting, colorsFor } from '../shared/output';
import type { Frame } from './layout';

const TICK_MS = 200;
/** A pseudo-terminal may not know its size. */
const USUAL = { columns: 80, rows: 24 };

const ERASE_REST_OF_LINE = '\x1b[K';
const ERASE_BELOW = '\x1b[J';
/** Erasing from the screen's very first cell makes tmux save the screen to its history, so this starts at the second. */
const ERASE_ALL = `\r${ERASE_REST_OF_LINE}\x1b[2G${ERASE_BELOW}\r`;
/** A terminal may take a character to be wider than we do. The line then loses its end, and does not wrap. */
const unwrapped = (text: string): string => `\x1b[?7l${text}\x1b[?7h`;
const up = (lines: number): string => `\x1b[${lines}A`;

/**
 * The cursor rests on an empty line above the display. Everything below it is ours, so nothing has to be counted to
 * erase it, even after a resize has wrapped the lines anew. No mode stays set between two writes.
 */
function drawing(lines: readonly string[]): string {
  if (lines.length === 0) return ERASE_ALL;
  const body = ['', ...lines].map((line) => `\r${line}${ERASE_REST_OF_LINE}`).join('\n');
  return `${unwrapped(body)}${ERASE_BELOW}${up(lines.length)}\r`;
}

/** Keeps `view` below all that is printed, until the function that this returns is called. */
export function showLive(view: (frame: Frame) => string[]): () => void {
  const { stderr } = process;
  const colors = colorsFor(stderr);
  let shown: string | undefined;

  const draw = (): void => {
    const size = { columns: stderr.columns || USUAL.columns, rows: stderr.rows || USUAL.rows };
    const next = drawing(view({ ...size, colors, now: Date.now() }));
    if (next !== shown) stderr.write(next);
    shown = next;
  };
  const erase = (): void => {
    if (shown !== undefined) stderr.write(ERASE_ALL);
    shown = undefined;
  };
  const redraw = (): void => {
    erase();
    draw();
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    hide();
    // Listening has taken the signal's own effect away.
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  };
  const suspend = (): void => {
    erase();
    process.off('SIGTSTP', suspend).kill(process.pid, 'SIGTSTP');
    process.on('SIGTSTP', suspend);
  };
  const hide = (): void => {
    clearInterval(ticker);
    stderr.off('resize', redraw);
    process.off('exit', erase).off('SIGTERM', onSignal).off('SIGINT', onSignal).off('SIGTSTP', suspend);
    stopErasing();
    erase();
  };

  const ticker = setInterval(draw, TICK_MS).unref();
  const stopErasing = beforePrinting(erase);
  stderr.on('resize', redraw);
  process.on('SIGTSTP', suspend);
  // These come first, so that the display is gone before another listener prints, and that listener is still counted.
  process.prependListener('exit', erase).prependListener('SIGTERM', onSignal).prependListener('SIGINT', onSignal);
  return hide;
}
