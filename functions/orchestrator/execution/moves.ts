import { environmentUri, qualifiedName } from '../../core/environment';
import type { QueuedStack } from '../../protocol/stack-queue';
import { inEnvironment } from '../../store/backend';
import { addressOf, isBetweenRoots, rootAt } from '../moves/address';
import { type Inventory, recordedIn } from '../moves/candidates';
import { resolveMoves } from '../moves/resolve';
import { writtenIn } from '../planning/check-options';
import { statesOf } from '../planning/moves';
import type { PlanningContext } from '../planning/prepare-run';
import type { StackRequest } from '../planning/request';
import { StackTree } from '../planning/stack-tree';

/** A stack may not compile until an earlier one is deployed, so its templates are taken as they are written. */
async function inventoryOf(context: PlanningContext, request: StackRequest): Promise<Inventory> {
  const { stackName, deploy } = request;
  const { backend, target } = inEnvironment(context, request.environment);
  const environment = environmentUri(target.environment);
  const tree = new StackTree(backend, stackName);
  await tree.load();
  const written = deploy ? writtenIn(stackName, deploy.template, deploy.nestedTemplates) : [];
  return {
    stacks: [{ stackName, environment }],
    ...recordedIn(environment, statesOf(tree)),
    declared: written.map((resource) => ({ ...resource, environment })),
  };
}

/** Resolves `moves` against all the stacks of a deploy, and gives each request those that begin or end in its stack. */
export async function assignMoves(context: PlanningContext, requests: readonly StackRequest[]): Promise<void> {
  // A stored plan has them already.
  if (requests.some(({ moves }) => moves)) return;
  const parts = await Promise.all(requests.map((request) => inventoryOf(context, request)));
  const { moves, warnings } = resolveMoves(requests[0]?.options.moves ?? {}, {
    stacks: parts.flatMap(({ stacks }) => stacks),
    recorded: parts.flatMap(({ recorded }) => recorded),
    former: parts.flatMap(({ former }) => former),
    declared: parts.flatMap(({ declared }) => declared),
    isPartial: true,
  });
  for (const [index, request] of requests.entries()) {
    const environment = parts[index]?.stacks[0]?.environment;
    const resolved = moves
      .filter(({ from, to }) => from.environment === environment && [from, to].map(rootAt).includes(request.stackName))
      .map(({ from, to }) => ({ from: addressOf(from), to: addressOf(to) }));
    request.moves = { resolved, warnings: index === 0 ? warnings : [] };
  }
}

/** The stacks that resources move between run one at a time, in the order of the queue. Any order is safe. */
export function takeTurns(queued: readonly QueuedStack[], requests: readonly StackRequest[]): void {
  const names = requests.filter(({ moves }) => moves?.resolved.some(isBetweenRoots)).map(qualifiedName);
  const involved = queued.filter(({ stackName }) => names.includes(stackName));
  for (const [index, stack] of involved.entries()) {
    const before = involved[index - 1]?.stackName;
    if (before !== undefined && !stack.after.includes(before)) stack.after = [...stack.after, before];
  }
}
