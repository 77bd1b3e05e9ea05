import { qualifiedName } from '../../functions/core/environment';
import { offerDeployed } from '../app/constructs';
import { type EnvironmentOptions, locateTyped } from '../shared/environments/locate';
import type { RunOptions } from '../shared/flags';
import { provenanceOf } from '../shared/provenance';
import type { Session } from '../shared/session';
import { carryOut } from './carry-out';
import { dryRun } from './dry-run';
import { printDryRun } from './preview';

interface RollbackOptions extends RunOptions, EnvironmentOptions {
  skip?: string[];
  skipFinalSnapshot?: boolean;
}

export async function rollback(opening: Promise<Session>, name: string, options: RollbackOptions): Promise<void> {
  const session = await opening;
  const stackName = qualifiedName(locateTyped(session, name, options));
  offerDeployed(session, [stackName]);
  const input = { stackName, skip: options.skip, skipFinalSnapshot: options.skipFinalSnapshot };
  if (options.dryRun) return printDryRun(await dryRun(session, 'rollback', input), options);
  const provenance = await provenanceOf(session, options);
  await carryOut(session, { machine: 'rollback', input, provenance, stackNames: [stackName] }, options);
}
