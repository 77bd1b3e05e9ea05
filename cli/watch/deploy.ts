import { type DeployOptions, deploy } from '../run/deploy';
import type { Session } from '../shared/session';
import { onEachChange } from './watch';

export async function watchAndDeploy(
  opening: Promise<Session>,
  patterns: string[],
  options: DeployOptions,
): Promise<void> {
  // No change of a file can fix a missing installation.
  await opening;
  // The CDK's watch never asks, but it only hotswaps. Here a half-typed rename could delete a table.
  const requireApproval = options.requireApproval ?? (options.yes ? undefined : ['destructive']);
  await onEachChange(options, () => deploy(opening, patterns, { ...options, requireApproval }));
}
