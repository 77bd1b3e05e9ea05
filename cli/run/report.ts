import { countBy } from 'es-toolkit/array';
import { parseQualifiedName, qualifiedName } from '../../functions/core/environment';
import { clean, renderCounts } from '../../functions/events/render';
import type { Command } from '../../functions/protocol/input';
import type { ExecutionOutput, RunOutput } from '../../functions/protocol/output';
import type { GlobalOptions } from '../shared/options';
import { printResult, printWarnings, renderOutputs, writeResultFile } from '../shared/output';
import type { MachineName } from '../shared/session';
import { renderStabilizing, type StackResult } from './no-wait';
import { howToRejoin } from './rejoin';

/** The commands that have a state machine of their own. */
export type RunMachine = Extract<Command, MachineName>;

const PAST_TENSE: Record<RunMachine, string> = { deploy: 'deployed', destroy: 'destroyed', rollback: 'rolled back' };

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
  printWarnings(results);
}

export function reportDetached(executionArn: string, stackNames: readonly string[], options: GlobalOptions): void {
  const runs = stackNames.map(parseQualifiedName);
  const lines = [`Started ${executionArn}`, ...howToRejoin(executionArn, runs, options)];
  printResult(options, { executionArn, detached: true }, lines);
}

export function renderResult(result: RunOutput, machine: RunMachine): string[] {
  const { counts, outputs, unverified = [] } = result;
  const { imported, moved, forgotten, ...inAws } = counts;
  const inState = Object.entries({ imported, moved, forgotten }).flatMap(([verb, count]) =>
    count ? `${count} ${verb}` : [],
  );
  // A rollback counts nothing that it undoes.
  const uncounted = machine === 'deploy' ? 'no changes' : PAST_TENSE[machine];
  const changed = Object.values(inAws).some(Boolean) ? [`${PAST_TENSE[machine]} (${renderCounts(inAws)})`] : [];
  const summary = [...changed, ...inState].join(', ') || uncounted;
  return [
    `${clean(qualifiedName(result))}: ${summary}`,
    ...unverified.map((id) => `  ${clean(id)} was deleted although a safety check could not answer`),
    ...renderOutputs(outputs),
  ];
}
