import { isAccessDenied } from '../../core/aws-errors';
import { CdkplaneError, messageOf } from '../../core/errors';
import { same } from '../../core/json';
import { sendDriftChecked } from '../../events/bus';
import type { Backend } from '../../store/backend';
import { driftStatusOf, type Findings, noFindings, notChecked, type StackDrift } from '../../store/drift/result';
import { haveStatesChanged, type StateEtags, writeDrift } from '../../store/drift/stored';
import type { StackRef } from '../../store/keys';
import { isLive, parseLock } from '../../store/lock';
import type { ReadingContext } from '../live/read-live';
import { StackTree } from '../planning/stack-tree';
import { Claims } from './claims';
import { addFinding } from './findings';
import type { Progress } from './job';
import { readRecords } from './read-records';
import { resourcesOf, typesOf } from './records';

/** At the slowest service's rate, this many take about a minute. */
const RESOURCES_AT_ONCE = 200;

const BEING_CHANGED =
  'A run is changing the stack, or changed it during the check. Check it again once that has ended.';

export interface Checking extends ReadingContext {
  executionArn: string;
  /** After this time, a stack that has more to read is left to the next task. */
  notAfter: number;
  allClaims(): Promise<Claims>;
}

/** Findings without ETags are reported and not stored, because they would replace a result that may still hold. */
type Ended = { findings: Findings; stateEtags?: StateEtags };

/** Our runs have a marker from before their first write until after their last. cdkd's have only the lock. */
async function isBeingChanged({ state: bucket }: Backend, root: StackRef): Promise<boolean> {
  const [marker, stored] = await Promise.all([
    bucket.head(bucket.keys.openRun(root)),
    bucket.get(bucket.keys.lock(root)),
  ]);
  const lock = stored && parseLock(stored.text);
  return marker !== undefined || (lock !== undefined && lock.runId === undefined && isLive(lock, Date.now()));
}

async function readStack(context: Checking, root: StackRef, earlier?: Progress): Promise<Ended | Progress> {
  const { backend } = context;
  const changing = { findings: notChecked(BEING_CHANGED) };
  if (await isBeingChanged(backend, root)) return changing;
  const tree = new StackTree(backend, root.stackName);
  if (!(await tree.load())) return { findings: notChecked('The stack was destroyed during the check.') };
  const stateEtags = Object.fromEntries([...tree.stored].map(([stackName, { etag }]) => [stackName, etag]));
  if (earlier && !same(earlier.stateEtags, stateEtags)) return changing;

  const resources = resourcesOf(tree.stored);
  const types = await typesOf(context, resources);
  const ownClaims = new Claims();
  for (const [stackName, { state }] of tree.stored) await ownClaims.add(context, stackName, state);
  const reader = { context, types, ownClaims, allClaims: context.allClaims };
  const findings = earlier?.findings ?? noFindings();
  for (let next = earlier?.next ?? 0; next < resources.length; ) {
    const some = resources.slice(next, next + RESOURCES_AT_ONCE);
    for (const [resource, reading] of await readRecords(reader, some)) {
      addFinding(findings, root.stackName, resource, reading);
    }
    next += some.length;
    if (next < resources.length && Date.now() > context.notAfter) return { findings, stateEtags, next };
  }
  // No lock is held. A run that began meanwhile either still has its marker, or has saved its state by now.
  if (await isBeingChanged(backend, root)) return changing;
  return (await haveStatesChanged(backend.state, root.region, stateEtags)) ? changing : { findings, stateEtags };
}

/** Any other error may pass, so it is left to the task's retries. */
async function unreadable({ state: bucket }: Backend, root: StackRef, error: unknown): Promise<Ended> {
  if (!(error instanceof CdkplaneError) && !isAccessDenied(error)) throw error;
  const state = error instanceof CdkplaneError ? await bucket.head(bucket.keys.state(root)) : undefined;
  return { findings: notChecked(messageOf(error)), stateEtags: state && { [root.stackName]: state.etag } };
}

/** Stores a stack's result if it has ETags, and sends it to EventBridge. */
export async function conclude(
  { backend, executionArn }: Pick<Checking, 'backend' | 'executionArn'>,
  stackName: string,
  { findings, stateEtags }: Ended,
): Promise<StackDrift> {
  const { environment, region } = backend;
  const checkedAt = new Date().toISOString();
  const drift = { stackName, environment, status: driftStatusOf(findings), checkedAt, ...findings };
  if (stateEtags) await writeDrift(backend.state, { stackName, region }, drift, stateEtags);
  await sendDriftChecked(backend.homeRegion, executionArn, drift);
  return drift;
}

/** Checks a root stack and the stacks nested in it, or as much of them as there is time for. */
export async function checkStack(
  context: Checking,
  stackName: string,
  earlier?: Progress,
): Promise<StackDrift | Progress> {
  const root = { stackName, region: context.backend.region };
  const read = await readStack(context, root, earlier).catch((error: unknown) =>
    unreadable(context.backend, root, error),
  );
  return 'next' in read ? read : conclude(context, stackName, read);
}
