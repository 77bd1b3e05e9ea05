import * as z from 'zod';
import type { StoredRun } from './stored';

export const nextStepSchema = z.object({
  text: z.string().describe('What the run left behind, and what to do about it.'),
  command: z.string().describe('It can be typed as it is.'),
});
export type NextStep = z.infer<typeof nextStepSchema>;

const REPEATABLE = ['deploy', 'destroy', 'rollback'];

function whatHappened({ ending, command = 'run' }: StoredRun): string {
  switch (ending) {
    case 'refused':
      return `The ${command} was refused, and changed nothing.`;
    case 'cancelled':
      return `The ${command} was cancelled.`;
    case 'interrupted':
      return `The ${command} was stopped before it finished.`;
    case 'rolled-back':
      return 'The deploy failed, and was rolled back.';
    case 'rollback-incomplete':
      return 'The rollback could not undo everything.';
    case 'not-rolled-back':
      return 'The deploy failed, and was not rolled back.';
    default:
      return `The ${command} failed.`;
  }
}

/** For a stack's latest run, if that did not succeed. `name` is the stack's qualified name. */
export function nextStepOf(run: StoredRun, name: string): NextStep | undefined {
  const { result, ending, needsRollback, command = '', runId } = run;
  if (result !== 'FAILED' && !ending) return undefined;
  const step = (advice: string, typed: string): NextStep => ({
    text: `${whatHappened(run)} ${advice}`,
    command: `cdkplane ${typed}`,
  });
  if (ending === 'rollback-incomplete') {
    return step('Roll back again, with --skip for what should stay as it is, or deploy over it.', `rollback ${name}`);
  }
  if (needsRollback && command !== 'destroy') {
    return step('The stack is partly changed. Roll it back, or deploy over it.', `rollback ${name}`);
  }
  if (!REPEATABLE.includes(command)) return step('Its events say more.', `events ${name} --run ${runId}`);
  const wasStopped = ending === 'cancelled' || ending === 'interrupted';
  return step(wasStopped ? 'Run it again to finish it.' : 'Fix the cause, and run it again.', `${command} ${name}`);
}
