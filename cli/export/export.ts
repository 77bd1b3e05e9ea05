import { qualifiedName } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import type { ExportOutput } from '../../functions/protocol/export';
import { confirm } from '../shared/confirm';
import { type EnvironmentOptions, locateTyped } from '../shared/environments/locate';
import { awaitExecution, execute, startExecution } from '../shared/execution';
import { Interrupted } from '../shared/failure';
import type { RunOptions } from '../shared/flags';
import { printResult, printWarnings, progress } from '../shared/output';
import { provenanceOf } from '../shared/provenance';
import { openSession, requireFeature, type Session } from '../shared/session';
import { planLines } from './text';

interface ExportOptions extends RunOptions, EnvironmentOptions {
  recreate?: string[];
  abort?: boolean;
  yes?: boolean;
}

/** Ctrl-C only stops the waiting. */
async function carryOut(session: Session, name: string, input: object): Promise<ExportOutput> {
  const executionArn = await startExecution(session, 'export', input);
  const controller = new AbortController();
  const cancel = `cdkplane cancel ${name}${session.flags}`;
  const detach = (): void => controller.abort(new Interrupted(`The export goes on in AWS. \`${cancel}\` undoes it.`));
  process.once('SIGINT', detach);
  return awaitExecution<ExportOutput>(session, executionArn, { signal: controller.signal }).finally(() =>
    process.off('SIGINT', detach),
  );
}

/** Makes a dry run first, and asks before the real one. */
export async function exportStack(typed: string, options: ExportOptions): Promise<void> {
  const session = await openSession(options, { asksCaller: true });
  requireFeature(session, 'exportMachine', 'export');
  const location = locateTyped(session, typed, options);
  const name = clean(qualifiedName(location));
  const { recreate, lockTimeoutSeconds, abort } = options;
  const input = { ...location, recreate, lockTimeoutSeconds, ...(await provenanceOf(session, options)) };
  if (abort) {
    const output = await carryOut(session, name, { ...input, abort });
    return printResult(options, output, [`${output.exported ? 'CloudFormation' : 'cdkplane'} has ${name}.`]);
  }

  const planned = await execute<ExportOutput>(session, 'export', { ...input, dryRun: true });
  if (planned.exported) return printResult(options, planned, [`${name} has been exported already.`]);
  printWarnings([planned]);
  const isRefused = planned.refusals.length > 0;
  if (options.dryRun) {
    process.exitCode = isRefused ? 1 : 0;
    return printResult(options, planned, planLines(planned));
  }
  for (const line of planLines({ ...planned, refusals: [] })) progress(line);
  if (isRefused) {
    const reasons = planned.refusals.map(({ message }) => message);
    throw new CdkplaneError(
      'EXPORT_FAILED',
      [`${name} cannot be exported. Nothing was changed.`, ...reasons].join('\n'),
    );
  }
  if (!(await confirm(`Hand ${name} to CloudFormation, and remove it from cdkplane?`, options))) {
    return printResult(options, { declined: true }, ['Nothing was exported.']);
  }
  progress(`Exporting ${name}. CloudFormation's events show how far it is.`);
  const output = await carryOut(session, name, input);
  printWarnings([{ ...output, warnings: output.warnings.filter((warning) => !planned.warnings.includes(warning)) }]);
  printResult(options, output, [`CloudFormation has ${name} now: ${clean(output.stackId ?? '')}`]);
}
