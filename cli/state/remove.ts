import { qualifiedName } from '../../functions/core/environment';
import { clean } from '../../functions/events/render';
import { plural } from '../../functions/review/text';
import { renderDiff } from '../diff/render';
import { dryRun } from '../run/dry-run';
import { resultsOf, start } from '../run/perform';
import { assertNotRefused, printDryRun } from '../run/preview';
import { report, reportDetached } from '../run/report';
import { confirm } from '../shared/confirm';
import { type EnvironmentOptions, locateTyped } from '../shared/environments/locate';
import type { RunOptions } from '../shared/flags';
import { printResult, printWarnings, progress } from '../shared/output';
import { provenanceOf } from '../shared/provenance';
import { openSession, requireFeature, type Session } from '../shared/session';

type RemoveOptions = RunOptions & EnvironmentOptions & { yes?: boolean };

const NEXT_DEPLOY = 'The next deploy creates a new resource for each of these that the template still declares.';

async function isConfirmed(session: Session, input: { stackName: string }): Promise<boolean> {
  const found = await dryRun(session, 'destroy', input);
  assertNotRefused(found);
  progress(renderDiff(found.stacks, {}, { stream: process.stderr }).join('\n'));
  printWarnings(found.stacks);
  const count = found.stacks.flatMap(({ changes }) => changes).length;
  return confirm(clean(`Forget ${plural(count, 'resource')} of ${input.stackName}? Nothing changes in AWS.`));
}

/** The control plane does it, because only that may lock and write a state. */
export async function removeFromState(name: string, forget: string[], options: RemoveOptions): Promise<void> {
  const session = await openSession(options);
  requireFeature(session, 'forget', '`state rm`');
  const stackName = qualifiedName(locateTyped(session, name, options));
  const input = { stackName, forget };
  if (options.dryRun) return printDryRun(await dryRun(session, 'destroy', input), options);
  if (!options.yes && process.stdin.isTTY && !(await isConfirmed(session, input))) {
    return printResult(options, { declined: true }, ['Nothing was forgotten.']);
  }

  const provenance = await provenanceOf(session, options);
  const request = { machine: 'destroy' as const, input, provenance, stackNames: [stackName] };
  const executionArn = await start(session, request, options);
  if (options.detach) return reportDetached(executionArn, request.stackNames, options);
  const ended = await resultsOf(session, executionArn, request, options);
  // A rule of the installation wants approval, and the error says how to give it.
  if (!Array.isArray(ended)) throw ended.error;
  await report(ended, 'destroy', executionArn, options);
  progress(NEXT_DEPLOY);
}
