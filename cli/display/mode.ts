import type { GlobalOptions } from '../shared/options';

type ProgressMode = NonNullable<GlobalOptions['progress']>;
type Choice = Pick<GlobalOptions, 'progress' | 'ci' | 'verbose'>;

/** A live display needs a terminal that can move its cursor, so even `--progress bar` gives a log its rows. */
export function modeOf({ progress, ci, verbose }: Choice, terminal: { isTTY?: boolean; name?: string }): ProgressMode {
  const wanted = progress ?? (ci || verbose ? 'events' : 'bar');
  return wanted === 'bar' && (!terminal.isTTY || terminal.name === 'dumb') ? 'events' : wanted;
}

/** Like stderr itself, the choice belongs to the process. */
let choice: Choice = {};

export function chooseProgress(options: Choice): void {
  choice = options;
}

export function progressMode(): ProgressMode {
  return modeOf(choice, { isTTY: process.stderr.isTTY, name: process.env.TERM });
}
