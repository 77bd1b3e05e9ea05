import { CdkplaneError } from '../../../core/errors';
import type { Target } from '../../../core/target';
import type { ExportProgress } from '../../../store/export/progress';
import { pinKey } from '../../../store/pins';
import { describeStack, isBusy, readTemplate } from '../cloudformation/reads';
import { deleteStack } from '../cloudformation/writes';
import { pinIdOf } from '../plan';
import { isEmptyTemplate, retainsAll } from '../plan/templates';
import type { ExportCursor } from './cursor';
import { type ExportTask, goTo, lookAgain, readProgress, writeProgress } from './export-run';

/** CloudFormation's reads may lag behind a delete that it has accepted. */
const LOOKS_FOR_A_START = 3;

function cannotDelete(name: string, problem: string): CdkplaneError {
  const remedy = 'Delete it there, once every resource that cdkplane made has the DeletionPolicy Retain.';
  return new CdkplaneError('EXPORT_FAILED', `CloudFormation's stack ${name} ${problem} ${remedy}`);
}

/** Takes the delete of one stack further, and gives `undefined` once it is gone. No resource goes with it. */
async function remove(
  target: Target,
  cursor: ExportCursor,
  { name, id }: ExportProgress['stacks'][number],
): Promise<ExportCursor | undefined> {
  const stack = await describeStack(target, id ?? name);
  if (!stack?.StackId || stack.StackStatus === 'REVIEW_IN_PROGRESS') return undefined;
  if (isBusy(stack)) return lookAgain(cursor);
  const template = await readTemplate(target, stack.StackId);
  // Nothing was imported into a stack whose id is not noted, and it may be someone else's.
  if (!id && !isEmptyTemplate(template)) return undefined;
  if (!retainsAll(template)) throw cannotDelete(name, 'has been updated since the export began, so it was left.');
  if (!cursor.isSent) {
    await deleteStack(target, stack.StackId);
    return lookAgain({ ...cursor, isSent: true, looks: 0 });
  }
  if (cursor.looks <= LOOKS_FOR_A_START) return lookAgain(cursor);
  throw cannotDelete(name, `was not deleted: ${stack.StackStatusReason ?? stack.StackStatus}`);
}

/** Deletes CloudFormation's stacks, the root first, and then gives the stack back to cdkplane's other runs. */
export async function undo(task: ExportTask): Promise<ExportCursor> {
  const { backend, target, cursor } = task;
  const { job, problem } = cursor;
  const noted = await readProgress(task);
  if (noted?.progress.isHandedOver) return { ...goTo(cursor, 'restore-policies'), problem: undefined };
  const stack = noted?.progress.stacks[cursor.step];
  if (stack) return (await remove(target, cursor, stack)) ?? goTo(cursor, 'undo', cursor.step + 1);
  if (noted) {
    await writeProgress(task, noted.state, undefined);
    await backend.state.delete(pinKey(backend, pinIdOf(job.stackName)));
  }
  return goTo(cursor, problem || job.abort ? 'close' : 'plan');
}
