import type { DriftOutput } from '../../functions/store/drift/result';
import { screenOf } from '../diff/render';
import { flagsOf } from '../shared/command-text';
import type { EnvironmentOptions } from '../shared/environments/locate';
import { execute } from '../shared/execution';
import type { AppOptions } from '../shared/flags';
import type { GlobalOptions } from '../shared/options';
import { printResult, progress } from '../shared/output';
import { openSession, requireFeature } from '../shared/session';
import { driftLines, nextSteps } from './text';

interface DriftOptions extends GlobalOptions, AppOptions, EnvironmentOptions {
  fail?: boolean;
}

export async function detectDrift(names: string[], options: DriftOptions): Promise<void> {
  const session = await openSession(options);
  requireFeature(session, 'driftMachine', 'drift detection');
  progress('Reading the live resources...');
  const output = await execute<DriftOutput>(session, 'drift', { stackNames: names, environment: options.environment });
  printResult(options, output, driftLines(output.stacks, screenOf(process.stdout)));

  const drifted = output.stacks.filter(({ status }) => status === 'DRIFTED');
  const flags = session.flags + flagsOf({ app: options.app });
  if (drifted.length > 0 && !options.json) for (const line of nextSteps(drifted, flags)) progress(line);
  // A job that watches for drift must not pass when it has seen nothing of a stack.
  const unseen = output.stacks.some(({ status }) => status === 'NOT_CHECKED');
  if (options.fail && (drifted.length > 0 || unseen)) process.exitCode = 1;
}
