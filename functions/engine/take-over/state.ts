import { own, same } from '../../core/json';
import type { TakeOverSpec } from '../../protocol/take-over/task';
import type { Run } from '../model/run';
import { changeState, removeState } from '../state/working-state';

// A take-over saves no state until it has every record and CloudFormation retains every resource. One that fails
// earlier leaves nothing of ours, and the stack is still CloudFormation's alone.

/** Call this before the run is simulated. What an earlier try recorded is dropped, since the stack may have changed. */
export function prepareTakeOver(run: Run, takeOver: TakeOverSpec): void {
  run.spec.takeOver = takeOver;
  if (takeOver.isRecorded) return;
  run.state.stacks = {};
  for (const { stackName, stackId } of takeOver.stacks) changeState(run, stackName).cloudFormationStackId = stackId;
}

/** Has the states saved before the run's next task. The root's refuses other runs until CloudFormation lets go. */
export function saveRecords(run: Run): void {
  const { stackName: root, takeOver, parameters, before } = run.spec;
  if (!takeOver || takeOver.isRecorded) return;
  for (const stackName of Object.keys({ ...before, ...run.state.stacks })) {
    if (own(run.state.stacks, stackName)) changeState(run, stackName);
    else removeState(run, stackName);
  }
  Object.assign(changeState(run, root), {
    isInCloudFormation: true,
    bootstrapStorage: same(takeOver.bootstrapStorage, {}) ? undefined : takeOver.bootstrapStorage,
    givenParameters: parameters?.given,
  });
  // A round that changes the journal is saved before its tasks start.
  run.journal.changedIn = run.round;
}
