import type { Run } from '../../../events/read';
import type { Ending } from '../../../protocol/event';
import { prose, visible } from '../../../review/text';
import { type Child, h } from './dom';
import { badge, command, muted, notice, type Tone } from './parts';

type Result = Pick<Run, 'result' | 'running' | 'ending'>;

const RESULTS: Record<Run['result'], [Tone, string]> = {
  SUCCEEDED: ['good', 'Succeeded'],
  FAILED: ['bad', 'Failed'],
  UNKNOWN: ['quiet', 'Unknown'],
};

const ENDINGS: Record<Ending, string> = {
  refused: 'Refused',
  cancelled: 'Cancelled',
  interrupted: 'Stopped',
  'rolled-back': 'Rolled back',
  'rollback-incomplete': 'Rollback incomplete',
  'not-rolled-back': 'Not rolled back',
};

/** Somebody or something ended the run early, which is not a failure. */
export const wasCutShort = ({ ending }: Result): boolean => ending === 'cancelled' || ending === 'interrupted';

export const hasFailed = (run: Result): boolean => run.result === 'FAILED' && !wasCutShort(run);

export function resultBadge(run: Result): HTMLElement {
  if (run.running) return badge('live', 'Running');
  return run.ending && wasCutShort(run) ? badge('warn', ENDINGS[run.ending]) : badge(...RESULTS[run.result]);
}

/** Follows the badge of a failed run, and says what became of its changes. */
export function endingTag(run: Result): Child {
  return run.ending && hasFailed(run) && h('span.tag', {}, ENDINGS[run.ending].toLowerCase());
}

/** For a cell of a table. The title has what does not fit. */
export function shortCause(run: Run): Child {
  const text = prose(run.error?.message ?? '');
  return hasFailed(run) && text !== '' && h('div.cause', { title: text }, text);
}

/** Says how a run that did not succeed left its stack, and what to type next. `details` go between the two. */
export function outcomeNotice(run: Run, ...details: Child[]): HTMLElement {
  const { ending, needsRollback, nextStep } = run;
  const title = ending ? ENDINGS[ending] : 'Next step';
  if (!nextStep) return notice('quiet', title, ...details, h('p', {}, muted('The stack has had another run since.')));
  const tone = needsRollback || wasCutShort(run) || ending === 'rollback-incomplete' ? 'warn' : 'quiet';
  return notice(tone, title, ...details, h('p', {}, visible(nextStep.text)), command(visible(nextStep.command)));
}
