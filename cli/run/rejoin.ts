import { qualifiedName, type StackLocation } from '../../functions/core/environment';
import { clean } from '../../functions/events/render';
import { controlPlaneFlags, flagsOf } from '../shared/command-text';
import type { GlobalOptions } from '../shared/options';

export interface RunRef extends StackLocation {
  runId?: string;
  /** The state bucket may hold a stack of the same name in another region. */
  region?: string;
}

/** The commands that follow and cancel an execution. They repeat the flags that chose its control plane. */
export function howToRejoin(executionArn: string, runs: readonly RunRef[], options: GlobalOptions): string[] {
  const flags = controlPlaneFlags(options);
  const follow = (run: RunRef): string =>
    `cdkplane events ${qualifiedName(run)} --follow${flagsOf({ run: run.runId, 'stack-region': run.environment ? undefined : run.region })}`;
  return [
    ...runs.map((run) => `Follow it:  ${follow(run)}`),
    `Cancel it:  cdkplane cancel --execution ${executionArn}`,
    ...(runs.length === 1
      ? [`Or cancel whichever run has the stack:  cdkplane cancel ${runs.map(qualifiedName).join()}`]
      : []),
  ].map((line) => `  ${clean(line + flags)}`);
}
