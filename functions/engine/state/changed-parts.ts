import { type Json, same } from '../../core/json';
import type { StackPart } from '../../protocol/event';
import type { StackState } from '../../store/state';
import type { Run } from '../model/run';

function settingsOf({ terminationProtection, stackDependencies = [], resources }: StackState): [string, Json][] {
  const policies = Object.entries(resources).map(([logicalId, record]): [string, Json] => [
    logicalId,
    [record.deletionPolicy ?? null, record.updateReplacePolicy ?? null],
  ]);
  const isSet = terminationProtection === true || stackDependencies.length > 0;
  return isSet ? [['', [terminationProtection === true, stackDependencies]], ...policies] : policies;
}

function partsOf({ state }: Run): Record<StackPart, Json> {
  const collect = (entriesOf: (stack: StackState) => [string, Json][]): Json =>
    Object.fromEntries(
      Object.entries(state.stacks).flatMap(([name, stack]) =>
        entriesOf(stack).map(([key, value]) => [`${name}/${key}`, value]),
      ),
    );
  return { outputs: collect(({ outputs }) => Object.entries(outputs)), settings: collect(settingsOf) };
}

/** Call this before a deploy's commit. What it returns comes after it, and notes which parts have changed. */
export function watchParts(run: Run): () => void {
  const before = partsOf(run);
  return () => {
    const after = partsOf(run);
    const changed = (['outputs', 'settings'] as const).filter((part) => !same(before[part], after[part]));
    if (changed.length > 0) run.result.changedParts = changed;
  };
}
