import { ageInMs } from '../../functions/core/age';
import { CdkplaneError } from '../../functions/core/errors';
import { planPrune, prune, type Retention } from '../../functions/events/prune';
import { INDEX_SIZE } from '../../functions/events/run-index';
import { gcInputSchema } from '../../functions/protocol/gc';
import { locateStack } from '../../functions/query/shared/locate';
import { inEnvironment } from '../../functions/store/backend';
import { confirm } from '../shared/confirm';
import { apiAddressOf, type EnvironmentOptions, locateTyped } from '../shared/environments/locate';
import type { GlobalOptions } from '../shared/options';
import { printResult } from '../shared/output';
import { openSession } from '../shared/session';

interface PruneOptions extends GlobalOptions, EnvironmentOptions {
  keep?: number;
  olderThan?: string;
  all?: boolean;
  stackRegion?: string;
  dryRun?: boolean;
  yes?: boolean;
}

function retentionOf({ all, keep, olderThan }: PruneOptions): Retention {
  if (olderThan === undefined) return { keep: all ? 0 : (keep ?? INDEX_SIZE) };
  const problem = gcInputSchema.shape.olderThan.safeParse(olderThan).error?.issues[0];
  if (problem) throw new CdkplaneError('INVALID_INPUT', `--older-than ${olderThan}: ${problem.message}.`);
  return { keep: keep ?? 0, since: new Date(Date.now() - ageInMs(olderThan)) };
}

/** Pruning uses the user's own permissions on the state bucket, because the query API is read-only. */
export async function pruneRuns(name: string, options: PruneOptions): Promise<void> {
  const retention = retentionOf(options);
  const session = await openSession(options);
  const { stackName, region } = apiAddressOf(name, options);
  const { backend } = inEnvironment(session, locateTyped(session, name, options).environment);
  const { state: bucket, environment } = backend;
  // With other environments, a plain name means the stack at home, and never a namesake.
  const usualRegion = backend.environments.all().length > 1 ? backend.region : undefined;
  const stack = await locateStack(bucket, stackName, region ?? usualRegion);
  const plan = stack && (await planPrune(bucket, stack, retention));
  const { runIds = [], kept = [] } = plan ?? {};
  const report = (pruned: string[], lines: string[]): void =>
    printResult(options, { stackName, region: stack?.region, dryRun: options.dryRun ?? false, pruned }, lines);
  const runs = `${runIds.length} ${runIds.length === 1 ? 'run' : 'runs'} of ${stackName}`;

  if (!stack || !plan || runIds.length === 0) return report([], [`${stackName} has no runs to prune.`]);
  if (options.dryRun) return report(runIds, [...runIds, `Would prune ${runs}, and keep ${kept.length}.`]);
  if (!(await confirm(`Delete ${runs} (${stack.region}) permanently?`, options)))
    return report([], ['Nothing was pruned.']);
  await prune(bucket, { ...stack, environment }, plan);
  report(runIds, [`Pruned ${runs}, and kept ${kept.length}.`]);
}
