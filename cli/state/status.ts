import { memoize } from 'es-toolkit/function';
import pLimit from 'p-limit';
import { qualifiedName, type StackLocation } from '../../functions/core/environment';
import { type NextStep, nextStepOf } from '../../functions/events/next-step';
import type { Run } from '../../functions/events/read';
import { type Condition, conditionOf, lastRunOf, unlistedRoot } from '../../functions/query/shared/stack-status';
import { rootNameOf } from '../../functions/store/keys';
import type { ListedStack } from '../../functions/store/stacks';
import type { StateBucket } from '../../functions/store/state-bucket';

const PARALLEL_READS = 20;

/** `environment` is absent for the home environment, and for a region that only cdkd deploys to. */
export type PlacedStack = StackLocation & { region?: string; bucket: StateBucket };
export type DeployedStack = ListedStack & PlacedStack;

type Status = Condition & { lastRun?: Run };

async function statusOfRoot(bucket: StateBucket, root: ListedStack): Promise<Status> {
  const lastRun = await lastRunOf(bucket, root);
  return { ...(await conditionOf(bucket, root, lastRun)), lastRun };
}

/** The status that the API gives too. A nested stack has its root's. */
export async function statusOf({ bucket, stackName, region }: PlacedStack): Promise<Status> {
  // A version 1 record has no history, lock or journal.
  if (region === undefined) return { status: 'healthy' };
  return statusOfRoot(bucket, await unlistedRoot(bucket, { stackName: rootNameOf(stackName), region }));
}

/** The listing tells which files exist, so a quiet stack costs one read. */
export function withStatuses(stacks: readonly DeployedStack[]): Promise<(DeployedStack & Status)[]> {
  const limit = pLimit(PARALLEL_READS);
  const ofRoot = memoize((root: DeployedStack) => limit(statusOfRoot, root.bucket, root));
  const withStatus = async (stack: DeployedStack): Promise<DeployedStack & Status> => {
    const rootName = rootNameOf(stack.stackName);
    const root = stacks.find(
      ({ stackName, region, bucket }) => stackName === rootName && region === stack.region && bucket === stack.bucket,
    );
    return { ...stack, ...(await (root ? ofRoot(root) : limit(statusOf, stack))) };
  };
  return Promise.all(stacks.map(withStatus));
}

export const describeStatus = ({ status }: Condition): string =>
  status === 'needs-rollback' ? 'needs a rollback' : status;

/** What to type about a stack that is not healthy. */
export function adviceOn({ stackName, environment }: StackLocation, condition: Status): NextStep | undefined {
  const { status, drift, lastRun } = condition;
  const name = qualifiedName({ stackName: rootNameOf(stackName), environment });
  const step = (text: string, typed: string): NextStep => ({ text, command: `cdkplane ${typed}` });
  switch (status) {
    case 'running':
      return lastRun?.running ? step('A run is going on. Follow it.', `events ${name} --follow`) : undefined;
    case 'needs-rollback':
      return step('The stack is partly changed. Roll it back, or deploy over it.', `rollback ${name}`);
    case 'drifted':
      return step(`The check of ${drift?.checkedAt} found differences. Check again to see them.`, `drift ${name}`);
    case 'failed':
      return lastRun && nextStepOf(lastRun, name);
    default:
      return undefined;
  }
}
