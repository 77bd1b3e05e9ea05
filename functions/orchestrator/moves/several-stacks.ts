import { environmentUri, qualifiedName } from '../../core/environment';
import type { QueuedStack } from '../../protocol/stack-queue';
import { type Backend, type Connection, inEnvironment } from '../../store/backend';
import { addressOf, isBetweenRoots, rootAt } from './address';
import { type Candidate, type Inventory, recordedIn } from './candidates';
import { type Request, statesOf, type Tree } from './request';
import { resolveMoves } from './resolve';

interface Contents {
  tree: Tree;
  /** A stack may not compile until an earlier one is deployed, so its templates are taken as they are written. */
  written: Omit<Candidate, 'environment'>[];
}

async function inventoryOf(stackName: string, environment: string, { tree, written }: Contents): Promise<Inventory> {
  await tree.load();
  return {
    stacks: [{ stackName, environment }],
    ...recordedIn(environment, statesOf(tree)),
    declared: written.map((resource) => ({ ...resource, environment })),
  };
}

/** Resolves `moves` against all the stacks of a deploy, and gives each request those that begin or end in its stack. */
export async function assignMoves<R extends Request>(
  context: Connection,
  requests: readonly R[],
  contentsOf: (backend: Backend, request: R) => Contents,
): Promise<void> {
  // A stored plan has them already.
  if (requests.some(({ moves }) => moves)) return;
  const parts = await Promise.all(
    requests.map((request) => {
      const { backend, target } = inEnvironment(context, request.environment);
      return inventoryOf(request.stackName, environmentUri(target.environment), contentsOf(backend, request));
    }),
  );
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
export function takeTurns(queued: readonly QueuedStack[], requests: readonly Request[]): void {
  const names = requests.filter(({ moves }) => moves?.resolved.some(isBetweenRoots)).map(qualifiedName);
  const involved = queued.filter(({ stackName }) => names.includes(stackName));
  for (const [index, stack] of involved.entries()) {
    const before = involved[index - 1]?.stackName;
    if (before !== undefined && !stack.after.includes(before)) stack.after = [...stack.after, before];
  }
}
