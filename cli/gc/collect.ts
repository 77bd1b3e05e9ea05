import { formatBytes } from '../../functions/core/bytes';
import { environmentUri } from '../../functions/core/environment';
import { CdkplaneError, type Failure } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import type { GcOutput } from '../../functions/protocol/gc';
import { readGcReport } from '../../functions/store/gc-reports';
import { folded } from '../display/text';
import { confirm } from '../shared/confirm';
import { execute } from '../shared/execution';
import type { GlobalOptions } from '../shared/options';
import { printResult, progress } from '../shared/output';
import { openSession, requireFeature, type Session } from '../shared/session';
import { countOf, planLines, summary } from './text';

interface GcOptions extends GlobalOptions {
  environment?: string;
  olderThan?: string;
  keepReleases?: string;
  dryRun?: boolean;
  reportId?: string;
  lockTimeoutSeconds?: string;
  yes?: boolean;
}

interface Collected {
  output: GcOutput;
  lines: string[];
}

function warn(warnings: readonly string[]): void {
  for (const warning of warnings) progress(`Warning: ${clean(warning)}`);
}

/** Makes a dry run first. The real run gets its report id, and deletes nothing that the dry run did not list. */
async function collect(session: Session, options: GcOptions): Promise<Collected> {
  const { environment, olderThan, keepReleases, lockTimeoutSeconds, reportId } = options;
  progress(`Looking for unused assets${environment ? ` in ${environment}` : ''}...`);
  const input = { environment, olderThan, keepReleases, lockTimeoutSeconds, reportId, dryRun: true };
  const planned = await execute<GcOutput>(session, 'gc', input);
  const plan = await readGcReport(session.backend.state, planned.reportId);
  if (!plan) throw new CdkplaneError('INTERNAL_ERROR', `The plan ${planned.reportUrl} is gone. Run gc again.`);
  warn(planned.warnings);
  const lines = planLines(session.backend.state.name, plan).flatMap((line) => folded(line, process.stderr.columns));
  if (options.dryRun || countOf(plan) === 0) return { output: planned, lines };

  for (const line of lines) progress(line);
  if (!(await confirm(`Delete these permanently from ${plan.environment ?? plan.region}?`, options))) {
    return { output: planned, lines: ['Nothing was deleted.'] };
  }
  const done = await execute<GcOutput>(session, 'gc', { lockTimeoutSeconds, reportId: plan.reportId });
  warn(done.warnings.filter((warning) => !planned.warnings.includes(warning)));
  const kept = countOf(plan) - countOf(done);
  return {
    output: done,
    lines: [
      `Deleted ${summary(done)}.`,
      `Freed ${formatBytes(done.bytesFreed)}.`,
      ...(kept > 0 ? [`${kept} of the plan were back in use or already gone.`] : []),
      `Report: ${done.reportUrl}`,
    ],
  };
}

/** One environment at a time, so that each has its own question, and a failure in one does not hide the others. */
async function collectEach(session: Session, environments: readonly string[], options: GcOptions): Promise<void> {
  const outputs: GcOutput[] = [];
  const failures: Failure[] = [];
  for (const environment of environments) {
    try {
      const { output, lines } = await collect(session, { ...options, environment });
      outputs.push(output);
      if (!options.json) printResult(options, output, lines);
    } catch (error) {
      if (!(error instanceof CdkplaneError)) throw error;
      failures.push({ code: error.code, message: `${environment}: ${error.message}` });
    }
  }
  if (failures[0]) throw new CdkplaneError(failures[0].code, failures.map(({ message }) => message).join('\n'));
  printResult(options, { ...outputs[0], otherEnvironments: outputs.slice(1) }, []);
}

export async function gc(options: GcOptions): Promise<void> {
  const session = await openSession(options);
  if (options.environment) requireFeature(session, 'environment', '--environment');
  const all = session.backend.environments.all().map(({ target }) => environmentUri(target.environment));
  if (all.length > 1 && !options.environment && !options.reportId) return collectEach(session, all, options);
  const { output, lines } = await collect(session, options);
  printResult(options, output, lines);
}
