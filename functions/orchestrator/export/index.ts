import { isThrottled, isUncertain, statusOf } from '../../core/aws-errors';
import { qualifiedName } from '../../core/environment';
import { CdkplaneError, type Failure, messageOf, messageOfCause } from '../../core/errors';
import { log } from '../../core/log';
import type { RunSettings } from '../../protocol/settings';
import { type Connection, inEnvironment } from '../../store/backend';
import { readCancel } from '../../store/cancel';
import { cancelKey } from '../../store/keys';
import { renewLock } from '../../store/lock';
import { claimOf } from '../checkpoint/persist';
import { type EntryState, failed, succeeded } from '../execution/waves';
import { refusalOf } from '../planning/refusal';
import { begin } from './phases/begin';
import { close, type Ending } from './phases/close';
import { type ExportCursor, exportEventSchema } from './phases/cursor';
import { type ExportTask, goTo, markerOf, Superseded } from './phases/export-run';
import { assertHeld, lock } from './phases/lock';
import { withoutSecrets } from './phases/mask';
import { restorePolicies, transfer } from './phases/transfer';
import { undo } from './phases/undo';
import { start } from './start';

// An export hands a stack to CloudFormation, one short task after another:
//
//   lock ─▶ plan ─▶ transfer ─▶ restore-policies ─▶ close
//             ▲        │ failed or cancelled          ▲
//             └────── undo ───────────────────────────┘
//
// Until the end of `transfer`, every resource has the policy Retain in CloudFormation, so deleting its stacks undoes
// the export. From there it only goes forward. An export that finds a stopped one undoes or finishes that.

const PHASES = { lock, plan: begin, transfer, undo, 'restore-policies': restorePolicies };

/** A step that takes seconds renews the lock, which lasts half an hour. Ten looks take at most five minutes. */
const [LOOKS_BEFORE_RENEWAL, LOOKS_BETWEEN_RENEWALS] = [4, 10];

/** An error that a retry would only repeat. */
function failureOf(error: unknown): Failure | undefined {
  if (error instanceof CdkplaneError) return error.toFailure();
  const isRefusal = statusOf(error) !== undefined && !isThrottled(error) && !isUncertain(error);
  return isRefusal ? { code: 'EXPORT_FAILED', message: messageOf(error) } : undefined;
}

function afterFailure(cursor: ExportCursor, { code, message }: Failure): ExportCursor {
  const { phase, problem, job } = cursor;
  const name = qualifiedName(job);
  if (phase === 'restore-policies') {
    const remedy = 'Its resources may still have the policy Retain, until CloudFormation next deploys it.';
    return { ...goTo(cursor, 'close'), warning: `The last update of ${name} failed: ${message} ${remedy}` };
  }
  if (phase === 'undo') {
    const lines = [problem?.message, `The export could not be undone: ${message}`];
    return { ...goTo(cursor, 'close'), problem: { code: 'EXPORT_FAILED', message: lines.filter(Boolean).join('\n') } };
  }
  const told = phase === 'transfer' ? `${name} was not exported, and cdkplane still has it. ${message}` : message;
  return { ...goTo(cursor, phase === 'lock' ? 'close' : 'undo'), problem: { code, message: told } };
}

async function advance(task: ExportTask): Promise<ExportCursor | Ending> {
  const { backend, cursor } = task;
  const { phase, caught, job, looks } = cursor;
  if (caught) {
    const failure: Failure = { code: 'EXPORT_FAILED', message: messageOfCause(caught.Cause) || caught.Error };
    return phase === 'close' ? { failure } : afterFailure(cursor, failure);
  }
  if (phase === 'close') return close(task);
  try {
    // Within a step, the note in the state keeps a stopped export's task away.
    const isNewStep = looks === 0;
    if (isNewStep && phase !== 'lock') await assertHeld(task);
    if (looks % LOOKS_BETWEEN_RENEWALS === LOOKS_BEFORE_RENEWAL)
      await renewLock(backend.state, markerOf(task), claimOf(markerOf(task)));
    if (isNewStep && phase === 'transfer' && (await readCancel(backend.work, cancelKey(job.runId)))) {
      throw new CdkplaneError('CANCELLED', 'The export was cancelled.');
    }
    return await PHASES[phase](task);
  } catch (error) {
    const failure = failureOf(error);
    if (!failure) throw error;
    if (error instanceof Superseded) return { failure };
    return afterFailure(cursor, { ...failure, message: await withoutSecrets(task, failure.message) });
  }
}

/** One task of the state machine `export`. It gives the next cursor, or the execution's output or failure. */
export async function runExportTask(
  connection: Connection,
  settings: RunSettings,
  raw: unknown,
): Promise<ExportCursor | EntryState> {
  const event = exportEventSchema.parse(raw);
  let next: ExportCursor | Ending;
  if ('cursor' in event) {
    const { stackName, environment, executionArn, runId } = event.cursor.job;
    log.appendKeys({ stackName, runId });
    const cursor = { ...event.cursor, waitSeconds: undefined };
    next = await advance(inEnvironment({ ...connection, settings, executionArn, cursor }, environment));
  } else {
    next = await start({ ...connection, settings, executionArn: event.executionArn }, event.input).catch((error) => {
      const failure = refusalOf(error) ?? failureOf(error);
      if (failure) return { failure };
      throw error;
    });
  }
  if ('failure' in next) return failed(next.failure);
  return 'output' in next ? succeeded(connection.backend, [next.output]) : next;
}
