import { countBy } from 'es-toolkit/array';
import { qualifiedName, type StackLocation } from '../../functions/core/environment';
import { nextStepOf } from '../../functions/events/next-step';
import { clean, renderCounts } from '../../functions/events/render';
import { describeRollback } from '../../functions/events/rollback-words';
import { rootCauseOf } from '../../functions/events/root-cause';
import { finishOf, type StoredEvent, summarize } from '../../functions/events/stored';
import type { RunOutput } from '../../functions/protocol/output';
import { renderOutputs } from '../shared/output';
import { inCliWords } from '../wording/translate';
import { describeCounts, onlyChanged, resourceTitle } from './words';

// A command's last lines, which say what became of each stack.

const PAST_TENSE = { deploy: 'deployed', destroy: 'destroyed', rollback: 'rolled back' };
type Command = keyof typeof PAST_TENSE;

export function renderResult(result: RunOutput, command: Command): string[] {
  const { counts, outputs, changedOnly, retained, unverified = [] } = result;
  const { inAws, inState } = describeCounts({ ...counts, retained });
  const changed = inAws ? [`${PAST_TENSE[command]} (${inAws})`] : [];
  const withoutResources = changedOnly ? `deployed (${onlyChanged(changedOnly)})` : 'no changes';
  // A rollback counts nothing that it undoes.
  const uncounted = command === 'deploy' ? withoutResources : PAST_TENSE[command];
  return [
    clean(`${qualifiedName(result)}: ${[...changed, ...inState].join(', ') || uncounted}`),
    ...unverified.map((id) => `  ${clean(inCliWords(id))} was deleted although a safety check could not answer`),
    ...renderOutputs(outputs),
  ];
}

/** A stack of an execution that failed. Without events, it had no run. */
export interface EndedStack extends StackLocation {
  events?: readonly StoredEvent[];
  /** The result of a run that succeeded. */
  output?: RunOutput;
}

/** Such as " (2 deleted, 1 not restored)". */
function undoneIn(events: readonly StoredEvent[]): string {
  const verbs = events.flatMap((event) => (event.eventType !== 'RESOURCE_WAITING' && describeRollback(event)) || []);
  const counts = Object.entries(countBy(verbs, (verb) => verb)).map(([verb, count]) => `${count} ${verb}`);
  return counts.length > 0 ? ` (${counts.join(', ')})` : '';
}

function fateOf(events: readonly StoredEvent[], command: Command): string {
  if (events.length === 0) return 'not started';
  const { result, ending } = summarize('', events);
  const finish = finishOf(events);
  const counts = finish?.counts ? ` (${renderCounts(finish.counts)})` : '';
  const undone = undoneIn(events);
  const stopped = finish?.error?.name === 'CANCELLED' ? 'cancelled' : 'failed';
  if (result === 'SUCCEEDED') return PAST_TENSE[command] + counts;
  if (!finish || ending === 'interrupted') return 'interrupted';
  if (ending === 'refused') return `not ${PAST_TENSE[command]}, and unchanged`;
  if (ending === 'rollback-incomplete') {
    return `${command === 'rollback' ? '' : `${stopped}, and `}only partly rolled back${undone}`;
  }
  if (ending === 'not-rolled-back') return `${stopped}, and not rolled back${counts}`;
  const wasRolledBack = ending === 'rolled-back' || (command === 'deploy' && undone && !finish.needsRollback);
  return wasRolledBack ? `${stopped}, and rolled back${undone}` : stopped + (undone || counts);
}

function causeOf({ events = [], stackName }: EndedStack): string[] {
  const cause = rootCauseOf(events);
  const message = cause?.error?.message ?? cause?.reason;
  if (!cause || !message) return [];
  return [`  ${cause.logicalId ? `${resourceTitle(cause, stackName)}: ` : ''}${clean(inCliWords(message))}`];
}

/** `flags` chose the control plane. The command's error follows these lines, and explains one failure. */
export function renderEnded(stacks: readonly EndedStack[], command: Command, flags: string): string[] {
  const runs = stacks.map((stack) => ({ stack, run: summarize('', stack.events ?? []) }));
  const failures = runs.filter(({ run }) => run.result === 'FAILED' && run.ending !== 'refused');
  return runs.flatMap((one) => {
    const { stack, run } = one;
    if (stack.output) return renderResult(stack.output, command);
    const name = qualifiedName(stack);
    const step = run.needsRollback && command === 'deploy' ? nextStepOf(run, name) : undefined;
    return [
      clean(`${name}: ${fateOf(stack.events ?? [], command)}`),
      ...(failures.length > 1 && failures.includes(one) ? causeOf(stack) : []),
      ...(step ? [`  To undo what is left: ${clean(step.command + flags)}`] : []),
    ];
  });
}
