import { countBy, groupBy } from 'es-toolkit/array';
import { capitalize } from 'es-toolkit/string';
import { clean } from '../../functions/events/render';
import { openSite } from '../install/site';
import type { GlobalOptions } from '../shared/options';
import { colorsFor, printResult } from '../shared/output';
import { openSession, type Session } from '../shared/session';
import { inCliWords } from '../wording/translate';
import { type CheckResult, ok, runChecks, type Status } from './check';
import { controlPlaneChecks } from './control-plane';
import { environmentChecks } from './environment';
import { quotaChecks } from './quotas';
import { regionChecks } from './region';
import { storageChecks } from './storage';
import { targetChecks } from './target';

const COLORS = { ok: 'green', warning: 'yellow', failed: 'red', unchecked: 'gray' } as const;
const STATUS_WIDTH = 'unchecked'.length;

async function checkEnvironments(session: Session): Promise<CheckResult[]> {
  const [, ...others] = session.backend.environments.all();
  const checking = others.map(async (connection) => {
    const results = await runChecks('target', environmentChecks(session, connection));
    return results.map((result) => ({ ...result, environment: connection.backend.environment }));
  });
  return (await Promise.all(checking)).flat();
}

/** Without a control plane only the first check runs, so that doctor is of use before `install` too. */
async function checkInstallation(options: GlobalOptions): Promise<CheckResult[]> {
  let session: Session | undefined;
  const installed = await runChecks('installation', {
    async installed() {
      session = await openSession(options);
      return ok(`The control plane ${options.prefix} is installed.`);
    },
  });
  if (!session) return installed;
  const results = await Promise.all([
    runChecks('installation', { ...controlPlaneChecks(session), ...storageChecks(session) }),
    runChecks('target', targetChecks(session)),
    checkEnvironments(session),
  ]);
  return [...installed, ...results.flat()];
}

function render(checks: readonly CheckResult[], home: string): string[] {
  const colors = colorsFor(process.stdout);
  const titleOf = ({ section, environment = home }: CheckResult): string =>
    section === 'target' ? `Target ${environment}` : capitalize(section);
  const row = ({ name, status, message, remedy }: CheckResult): string[] => [
    // An error from AWS does not say which check it belongs to.
    `  ${colors[COLORS[status]](status.padEnd(STATUS_WIDTH))} ${status === 'ok' ? '' : `${name}: `}${clean(message)}`,
    ...(remedy ? [`  ${' '.repeat(STATUS_WIDTH)} ${clean(inCliWords(remedy))}`] : []),
  ];
  const counts = Object.entries(countBy(checks, ({ status }): Status => status));
  return [
    ...Object.entries(groupBy(checks, titleOf)).flatMap(([title, results]) => [
      colors.bold(title),
      ...results.flatMap(row),
      '',
    ]),
    counts.map(([status, count]) => `${status}: ${count}`).join(', '),
  ];
}

export async function doctor(options: GlobalOptions): Promise<void> {
  const { target } = await openSite(options.prefix);
  const results = await Promise.all([
    checkInstallation(options),
    runChecks('region', regionChecks(target)),
    runChecks('quotas', quotaChecks(target), 'unchecked'),
  ]);
  const checks = results.flat();
  const environment = `aws://${target.environment.account}/${target.environment.region}`;
  printResult(options, { environment, checks }, render(checks, environment));
  if (checks.some(({ status }) => status === 'failed')) process.exitCode = 1;
}
