import { qualifiedName } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import { inEnvironment } from '../../functions/store/backend';
import { type Cancel, executionCancelKey, writeCancel } from '../../functions/store/cancel';
import { cancelKey } from '../../functions/store/keys';
import { listAllOpenRuns, type OpenRun, readMarker, starterOf } from '../../functions/store/open-run';
import { type EnvironmentOptions, locateTyped } from '../shared/environments/locate';
import { executionPrefix, statusSoon } from '../shared/execution';
import type { GlobalOptions } from '../shared/options';
import { printResult, progress } from '../shared/output';
import { openSession, type Session } from '../shared/session';
import { inCliWords } from '../wording/translate';
import { follow } from './follow';
import { followRuns, recoverIfStopped } from './open-runs';

interface CancelOptions extends GlobalOptions, EnvironmentOptions {
  execution?: string;
  force?: boolean;
  detach?: boolean;
}

/** Describes the run or execution that has been asked to stop. */
interface Cancellation {
  subject: string;
  fields: { stackName?: string; environment?: string; runId?: string; executionArn: string };
  runs: readonly OpenRun[];
  /** Waits until it has ended, and throws its failure. */
  end(): Promise<unknown>;
}

/** Step Functions allows these execution names. */
const EXECUTION_NAME = /^[^\s\p{Cc}:<>{}[\]?*"#%\\^|~`$&,;/]{1,80}$/u;

async function cancelStack(session: Session, name: string, how: Cancel, options: CancelOptions): Promise<Cancellation> {
  const { stackName, environment } = locateTyped(session, name, options);
  const { state, work, region } = inEnvironment(session, environment).backend;
  const run = await readMarker(state, { stackName, region });
  if (!run) {
    const others = (await listAllOpenRuns(session.backend)).filter((open) => open.stackName === stackName);
    const remedy =
      others.length > 0
        ? `A stack of that name has one elsewhere. To cancel it, name ${others.map(qualifiedName).join(' or ')}.`
        : `\`cdkplane events ${qualifiedName({ stackName, environment })}\` lists its earlier runs.`;
    throw new CdkplaneError('RUN_NOT_FOUND', `${stackName} has no run going on in ${environment ?? region}. ${remedy}`);
  }
  await writeCancel(work, cancelKey(run.runId), how);
  return {
    subject: `${run.command} ${run.runId}`,
    fields: { stackName, environment, runId: run.runId, executionArn: starterOf(run) ?? run.executionArn },
    runs: [run],
    end: () => followRuns(session, [run], options),
  };
}

function commandOf(session: Session, executionArn: string): string {
  const command = (['deploy', 'destroy', 'rollback'] as const).find((machine) => {
    const prefix = executionPrefix(session, machine);
    return executionArn.startsWith(prefix) && EXECUTION_NAME.test(executionArn.slice(prefix.length));
  });
  if (command) return command;
  throw new CdkplaneError(
    'INVALID_INPUT',
    `--execution "${executionArn}" is not the ARN of a deploy, destroy or rollback of this control plane. ` +
      `One looks like ${executionPrefix(session, 'deploy')}NAME, and \`cdkplane deploy\` prints it. ` +
      'For another control plane, pass its --profile, --region and --prefix.',
  );
}

async function cancelExecution(
  session: Session,
  executionArn: string,
  how: Cancel,
  options: CancelOptions,
): Promise<Cancellation> {
  const { work } = session.backend;
  const command = commandOf(session, executionArn);
  const status = await statusSoon(session, executionArn, (seen) => seen !== undefined);
  // The cancel request is written before the listing, so a run that opens in between finds the request itself.
  if (status === 'RUNNING') await writeCancel(work, executionCancelKey(executionArn), how);
  const runs = (await listAllOpenRuns(session.backend)).filter((run) => starterOf(run) === executionArn);
  if (status !== 'RUNNING' && runs.length === 0) {
    const problem = status ? `has already ended as ${status}` : 'does not exist. Check its name';
    throw new CdkplaneError('RUN_NOT_FOUND', `The execution ${executionArn} ${problem}.`);
  }
  await Promise.all(runs.map(({ runId }) => writeCancel(work, cancelKey(runId), how)));
  const stackNames = runs.map(qualifiedName);
  return {
    subject: `${command} ${executionArn}`,
    fields: { executionArn },
    runs,
    end: () =>
      status === 'RUNNING' ? follow(session, executionArn, stackNames, options) : followRuns(session, runs, options),
  };
}

export async function cancel(stackName: string | undefined, options: CancelOptions): Promise<void> {
  const execution = options.execution?.trim();
  const target = execution ?? stackName;
  if (target === undefined || (execution !== undefined && stackName !== undefined)) {
    throw new CdkplaneError(
      'INVALID_INPUT',
      'Name either a stack or an execution: `cdkplane cancel STACK`, or `cdkplane cancel --execution ARN`.',
    );
  }
  const session = await openSession(options);
  const ask = execution === undefined ? cancelStack : cancelExecution;
  const { subject, fields, runs, end } = await ask(session, target, options.force ? 'force' : 'plain', options);
  const report = (result: string, message: string): void =>
    printResult(options, { ...fields, result }, [clean(inCliWords(message))]);
  if (options.detach) {
    await Promise.all(runs.map((run) => recoverIfStopped(session, run)));
    return report('CANCELLING', `Asked the ${subject} to stop.`);
  }

  progress(clean(`Cancelling the ${subject}`));
  try {
    await end();
    report('SUCCEEDED', `The ${subject} finished before it could be cancelled.`);
  } catch (error) {
    if (!(error instanceof CdkplaneError && error.code === 'CANCELLED')) throw error;
    report('CANCELLED', error.message);
  }
}
