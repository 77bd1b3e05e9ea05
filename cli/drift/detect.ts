import { qualifiedName } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import type { DriftOutput } from '../../functions/store/drift/result';
import { stacksNamed } from '../app/deployed-stacks';
import { screenOf } from '../diff/render';
import { appFlags } from '../shared/command-text';
import { execute } from '../shared/execution';
import type { AppOptions } from '../shared/flags';
import type { GlobalOptions } from '../shared/options';
import { printResult, progress } from '../shared/output';
import { openSession, requireFeature, type Session } from '../shared/session';
import { driftLines, nextSteps } from './text';

interface DriftOptions extends GlobalOptions, AppOptions {
  fail?: boolean;
}

async function inputFor(session: Session, names: string[], options: DriftOptions): Promise<object> {
  if (names.length === 0) return { environment: options.environment };
  const stackNames = (await stacksNamed(session, names, options)).map(qualifiedName);
  if (stackNames.length > 0) return { stackNames };
  throw new CdkplaneError('STACK_NOT_FOUND', `No deployed stack matches ${names.join(' ')}. Deploy it first.`);
}

export async function detectDrift(names: string[], options: DriftOptions): Promise<void> {
  const session = await openSession(options);
  requireFeature(session, 'driftMachine', 'drift detection');
  const input = await inputFor(session, names, options);
  progress('Reading the live resources...');
  const output = await execute<DriftOutput>(session, 'drift', input);
  printResult(options, output, driftLines(output.stacks, screenOf(process.stdout)));

  const drifted = output.stacks.filter(({ status }) => status === 'DRIFTED');
  const flags = session.flags + appFlags(options);
  if (drifted.length > 0 && !options.json) for (const line of nextSteps(drifted, flags)) progress(line);
  // A job that watches for drift must not pass when it has seen nothing of a stack.
  const unseen = output.stacks.some(({ status }) => status === 'NOT_CHECKED');
  if (options.fail && (drifted.length > 0 || unseen)) process.exitCode = 1;
}
