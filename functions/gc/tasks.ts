import { isAccessDenied } from '../core/aws-errors';
import { CdkplaneError, type Failure, messageOf } from '../core/errors';
import type { GcEvent, GcState, GcTask } from '../protocol/gc';
import { inEnvironment } from '../store/backend';
import { deleteNext } from './delete/delete';
import { prepare } from './prepare';
import { report } from './report/series';
import { scan } from './scan/scan';
import type { Collector } from './shared/job';
import { start } from './start';
import { sweep } from './sweep/sweep';

const TASKS: { [Task in GcTask]: (collector: Collector, state: GcState<Task>) => Promise<object> } = {
  start,
  prepare,
  scan,
  sweep,
  delete: deleteNext,
  report,
};

const run = <Task extends GcTask>(collector: Collector, task: Task, state: GcState<Task>): Promise<object> =>
  TASKS[task](collector, state);

function failureOf(task: GcTask, error: unknown): Failure | undefined {
  if (error instanceof CdkplaneError) return error.toFailure();
  if (!isAccessDenied(error)) return undefined;
  return {
    code: task === 'delete' ? 'GC_DELETE_FAILED' : 'ACCESS_DENIED',
    message:
      `AWS refused a call of gc's ${task} task (${messageOf(error)}). ` +
      "Check gc's role, and the policies of the buckets and the repository.",
  };
}

/**
 * Every task is safe to repeat. An error that the user must fix is returned beside the job, so that gc goes on to its
 * report. Any other error is thrown, and Step Functions retries the task.
 */
export async function runTask(collector: Collector, { task, state }: GcEvent): Promise<object> {
  try {
    return await run(task === 'start' ? collector : inEnvironment(collector, state.job.environment), task, state);
  } catch (error) {
    const failure = failureOf(task, error);
    if (!failure) throw error;
    return { job: task === 'start' ? undefined : state.job, failure };
  }
}
