import { countBy } from 'es-toolkit/array';
import { parseQualifiedName, qualifiedName } from '../../functions/core/environment';
import type { Command } from '../../functions/protocol/input';
import type { ExecutionOutput, RunOutput } from '../../functions/protocol/output';
import { type EndedStack, renderEnded, renderResult } from '../display/summary';
import type { GlobalOptions } from '../shared/options';
import { printResult, printWarnings, progress, writeResultFile } from '../shared/output';
import type { MachineName, Session } from '../shared/session';
import { learnConstructsOf } from '../wording/translate';
import { outcomeOf, renderStabilizing, type StackResult } from './no-wait';
import { howToRejoin } from './rejoin';
import type { RunWatcher } from './watcher';

/** The commands that have a state machine of their own. */
export type RunMachine = Extract<Command, MachineName>;

export const stacksOf = <One extends object>(output: ExecutionOutput<One>): One[] =>
  'stacks' in output ? output.stacks : [output];

export function outputOf<One extends object>(stacks: One[]): ExecutionOutput<One> {
  const [only, ...others] = stacks;
  return only && others.length === 0 ? only : { stacks };
}

/** Prints how the stacks ended, or how far they are, and writes their outputs. */
export async function report(
  results: StackResult[],
  machine: RunMachine,
  executionArn: string,
  options: GlobalOptions & { outputsFile?: string },
): Promise<void> {
  if (options.outputsFile) {
    // As in the CDK's file, a key is a stack's name. Only one that would overwrite another gets its environment too.
    const counts = countBy(results, ({ stackName }) => stackName);
    const keyOf = (one: StackResult): string => (counts[one.stackName] === 1 ? one.stackName : qualifiedName(one));
    const outputs = Object.fromEntries(results.map((one) => [keyOf(one), one.outputs]));
    await writeResultFile(options.outputsFile, JSON.stringify(outputs, null, 2));
  }
  const lines = results.flatMap((one) =>
    one.result === 'STABILIZING' ? renderStabilizing(one) : renderResult(one, machine),
  );
  const going = results.filter(({ result }) => result === 'STABILIZING');
  if (going.length === 0) {
    printResult(options, outputOf(results), lines);
  } else {
    const rejoin = howToRejoin(executionArn, going, options);
    const heading = 'The run goes on in AWS until all is stable, and can still fail.';
    printResult(options, { ...outputOf(results), executionArn, detached: true }, [...lines, heading, ...rejoin]);
  }
  await learnConstructsOf(results.filter((one) => one.result !== 'STABILIZING'));
  printWarnings(results);
}

export function reportDetached(executionArn: string, stackNames: readonly string[], options: GlobalOptions): void {
  const runs = stackNames.map(parseQualifiedName);
  const lines = [`Started ${executionArn}`, ...howToRejoin(executionArn, runs, options)];
  printResult(options, { executionArn, detached: true }, lines);
}

/**
 * Says what became of each stack of an execution that failed. It goes to stderr, like the error that follows it.
 * `finished` are the stacks that an earlier execution of the same command had finished.
 */
export async function reportFailed(
  session: Session,
  machine: RunMachine,
  watchers: readonly RunWatcher[],
  finished: readonly RunOutput[],
): Promise<void> {
  // A run that could not be read must not be taken for one that never started.
  const known = watchers.filter(({ isBehind }) => !isBehind);
  const outcomes = await Promise.all(known.map((watcher) => outcomeOf(session.backend, watcher)));
  const stacks: EndedStack[] = [
    ...finished.map((output) => ({ ...output, output })),
    ...known.map(({ stackName, environment, events }, index) => {
      const outcome = outcomes[index];
      return { stackName, environment, events, output: outcome?.failure ? undefined : outcome?.output };
    }),
  ];
  // Of a single stack that was never touched, the error says all there is.
  const wasTouched = ({ events = [] }: EndedStack): boolean => events.some(({ logicalId }) => logicalId);
  if (stacks.length < 2 && !stacks.some(wasTouched)) return;
  const outputs = [...finished, ...outcomes.flatMap((outcome) => outcome?.output ?? [])];
  await learnConstructsOf(outputs);
  progress(['', ...renderEnded(stacks, machine, session.flags)].join('\n'));
  printWarnings(outputs);
}
