import { uniq } from 'es-toolkit/array';
import { mapValues } from 'es-toolkit/object';
import { environmentUri } from '../../core/environment';
import { own, same } from '../../core/json';
import { type Run, type RunSpec, recordStateEdits, warn } from '../../engine';
import type { Refusal } from '../../protocol/change-set';
import type { AssignedMoves } from '../../protocol/moves/schemas';
import type { Connection } from '../../store/backend';
import { type Journal, readJournal } from '../../store/journal';
import type { StackState } from '../../store/state';
import { addressOf, isAt, rootAt } from './address';
import { declaredIn, recordedIn } from './candidates';
import type { Peer } from './peer';
import { type Request, statesOf, type Tree } from './request';
import { resolveMoves } from './resolve';
import { rewriteStates } from './rewrite';

interface Planning extends Connection {
  request: Request;
  tree: Tree;
  /** For another root stack of the environment. */
  treeOf(stackName: string): Tree;
  /** Absent for a dry run. */
  identity?: { runId: string };
}

interface PlannedMoves {
  /** With any of these, the rest is of no use. */
  refusals: Refusal[];
  /** The run starts from these. */
  states: Record<string, StackState>;
  /** Tells the run what was rewritten, so that it shows the moves and commits them in its first round. */
  recordIn(run: Run): void;
}

async function readPeer({ backend, identity, treeOf }: Planning, stackName: string): Promise<Peer> {
  const stack = { stackName, region: backend.region };
  // This comes first. A run that opens later sees our marker, and one that has closed has saved its states.
  // A dry run does not look: whoever may only plan cannot read markers, and the run may have ended by the deploy.
  const hasOpenRun =
    identity !== undefined && (await backend.state.head(backend.state.keys.openRun(stack))) !== undefined;
  const tree = treeOf(stackName);
  const [, journal] = await Promise.all([tree.load(), readJournal(backend.state, stack)]);
  const states = statesOf(tree);
  const { moved: history = [], outgoing = [] } = own(states, stackName) ?? {};
  const etags = mapValues(Object.fromEntries(tree.stored), ({ etag }) => etag);
  return { states, etags, history, outgoing, hasJournal: Boolean(journal?.segments.length), hasOpenRun };
}

/** With several stacks the addresses were resolved against them all. One stack's are resolved here, under its lock. */
function givenTo({ request, target, tree }: Planning, planned: RunSpec['stacks']): AssignedMoves {
  const { stackName, options, moves } = request;
  if (moves || same(options.moves, {})) return moves ?? { resolved: [], warnings: [] };
  const environment = environmentUri(target.environment);
  const found = resolveMoves(options.moves, {
    stacks: [{ stackName, environment }],
    ...recordedIn(environment, statesOf(tree)),
    declared: declaredIn(environment, planned),
  });
  const resolved = found.moves.map(({ from, to }) => ({ from: addressOf(from), to: addressOf(to) }));
  return { resolved, warnings: found.warnings };
}

/** Rewrites a copy of the stack's states, for the moves that it was given and for those that it has yet to finish. */
export async function planMoves(
  planning: Planning,
  planned: RunSpec['stacks'],
  journal: Journal | undefined,
): Promise<PlannedMoves> {
  const { target, request, tree, identity } = planning;
  const { command, stackName: rootName, options } = request;
  const stored = statesOf(tree);
  const { resolved: given, warnings } = givenTo(planning, planned);
  const named = [...given, ...(own(stored, rootName)?.outgoing ?? [])].flatMap(({ from, to }) => [from, to]);
  const others = uniq(named.map(rootAt)).filter((name) => name !== rootName);
  const peers = new Map(await Promise.all(others.map(async (name) => [name, await readPeer(planning, name)] as const)));

  const rewrite = rewriteStates({
    command,
    rootName,
    runId: identity?.runId ?? 'dry-run',
    environment: target.environment,
    environmentUri: planning.backend.environment,
    options,
    planned,
    stored,
    hasJournal: Boolean(journal?.segments.length),
    given,
    peers,
  });

  const edits = rewrite.arrivals.map(({ from, to }) => ({
    ...addressOf(to),
    action: 'MOVE' as const,
    ...(isAt(from, to) ? { note: 'its move is called off' } : { movedFrom: addressOf(from) }),
  }));
  const givers = uniq(rewrite.arrivals.flatMap(({ from, receiptFor }) => (receiptFor ? rootAt(from) : [])));
  return {
    refusals: rewrite.refusals,
    states: rewrite.states,
    recordIn(run) {
      recordStateEdits(run, edits, rewrite.changed);
      for (const warning of [...warnings, ...rewrite.warnings]) warn(run, warning);
      if (givers.length > 0) run.spec.giverETags = Object.assign({}, ...givers.map((name) => peers.get(name)?.etags));
    },
  };
}
