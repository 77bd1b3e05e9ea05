import { imageName } from '../../assembly/missing';
import { uriOf } from '../../assembly/s3-location';
import { isSameStack, qualifiedName } from '../../core/environment';
import { CdkplaneError } from '../../core/errors';
import { isObject, same } from '../../core/json';
import { allEnded } from '../../core/promises';
import type { Target } from '../../core/target';
import { describeRefusals } from '../../protocol/change-set';
import { type DeployInput, deployInput, destroyInput, type RunOptions } from '../../protocol/input';
import type { Plan } from '../../protocol/plan';
import { readAssetStorage } from '../../store/asset-storage';
import type { Backend } from '../../store/backend';
import { locate } from '../../store/environments/locate';
import { assertNotExpired, findPlan, PLAN_AGAIN, planKeys, planNotFound } from '../../store/plans';
import { planStale } from '../planning/lookups/basis';
import type { PlanningContext } from '../planning/prepare-run';
import { byEnvironment, type StackRequest } from '../planning/request';
import { assertNotAppliedByOther } from '../plans/applied';
import { assetsOf, tryFindMissing } from '../plans/keep-assets';
import { planRequestsFormat } from '../plans/requests-file';
import type { Dependencies } from './order';
import { namesIn } from './stack-names';

/** Given beside a plan, these take the place of the plan's own. */
const OVERRIDES = ['resourceTimeoutSeconds', 'noRollback', 'message'] as const;
/** These do not change what a plan does. */
const ALLOWED: readonly string[] = [
  ...OVERRIDES,
  ...['planId', 'stackName', 'stackNames', 'dryRun', 'lockTimeoutSeconds', 'concurrency', 'noWait', 'caller'],
  // The plan is the approval, and its own commit is the one that is deployed.
  ...['requireApproval', 'yes', 'gitCommit'],
];

type Input = Partial<DeployInput> & { planId: string };

/** A script may spell out a default, such as `"replace": false`. */
function assertOnlyAllowed(command: Plan['command'], input: Input): void {
  const defaults = new Map(Object.entries((command === 'deploy' ? deployInput : destroyInput).parse({})));
  const refused = Object.entries(input)
    .filter(([field, value]) => !ALLOWED.includes(field) && !same(value, defaults.get(field)))
    .map(([field]) => `"${field}"`);
  if (refused.length === 0) return;
  const them = refused.length > 1 ? 'them' : 'it';
  throw new CdkplaneError(
    'INVALID_INPUT',
    `${refused.join(' and ')} cannot be given with "planId", because the plan says what is done. ` +
      `Leave ${them} out, or make a new plan with ${them}.`,
  );
}

function assertApplicable({ planId, command, stacks }: Plan, wanted: Plan['command']): void {
  if (command !== wanted) {
    const remedy = `Give it to ${command}, or make a plan to ${wanted}.`;
    throw new CdkplaneError('INVALID_INPUT', `The plan ${planId} is a plan to ${command}. ${remedy}`);
  }
  const refusals = stacks.flatMap((stack) => stack.refusals);
  if (!refusals[0]) return;
  throw new CdkplaneError(
    refusals[0].code,
    `The plan ${planId} was refused, and cannot be applied. Correct this, and make a new plan:\n` +
      describeRefusals(refusals),
  );
}

/** A plan is applied whole. So the names must stand for all of its stacks, as they would in a deploy of its source. */
function assertSameStacks(
  home: Backend,
  planId: string,
  requests: readonly StackRequest[],
  names: readonly string[],
): void {
  if (names.length === 0) return;
  const named = (backend: Backend, name: string): StackRequest | undefined =>
    requests.find((request) => isSameStack(request, locate(backend, name)));
  const reached = new Set(
    names.map((name) => named(home, name) ?? requests.find(({ aliases }) => aliases?.includes(name))),
  );
  for (const request of reached) {
    const { backend } = home.environments.connect(request?.environment);
    for (const name of request?.deploy?.settings?.stackDependencies ?? []) reached.add(named(backend, name) ?? request);
  }
  if (!reached.has(undefined) && reached.size === requests.length) return;
  throw new CdkplaneError(
    'INVALID_INPUT',
    `The plan ${planId} is for ${requests.map(qualifiedName).join(', ')}, and not for ` +
      `${JSON.stringify(names.join(', ').slice(0, 300))}. Name those stacks or none, or make a plan for the ones you mean.`,
  );
}

/** The templates name the asset storage of their day, and the region's first deploy may have chosen another since. */
async function assertSameStorage(backend: Backend, planId: string, [first]: readonly StackRequest[]): Promise<void> {
  if (!first?.deploy) return;
  const marked = await readAssetStorage(backend);
  if (!marked || same(marked, first.markedStorage ?? backend.defaultAssetStorage)) return;
  throw planStale(planId, `the region's assets have moved to ${marked.bucket} since it was made`);
}

/** Publish would find this out too, but only at that stack's turn. */
async function assertAssetsBuilt(target: Target, planId: string, requests: readonly StackRequest[]): Promise<void> {
  const { files, images } = assetsOf(requests);
  const missing = await tryFindMissing(target, { files: files.filter(({ path }) => path === undefined), images });
  const names = missing ? [...missing.files.map(uriOf), ...missing.images.map(imageName)] : [];
  if (names.length === 0) return;
  throw new CdkplaneError(
    'ASSET_MISSING',
    `The plan ${planId} needs assets that are not published, and that a run cannot build: ${names.join(', ')}. ` +
      'Run `cdkplane publish` on the source that was planned, then apply the plan again.',
  );
}

/**
 * The requests of a stored plan. Whether it is stale shows when they are planned again: all together before the first
 * changes, and each under its lock. `raw` is the input as it was written, without defaults.
 */
export async function readPlanRequests(
  context: PlanningContext,
  command: Plan['command'],
  input: Input,
  raw: unknown,
): Promise<{ waves: StackRequest[][]; dependencies: Dependencies }> {
  const { backend, executionArn } = context;
  const { planId, caller, gitCommit, noWait = false } = input;
  assertOnlyAllowed(command, input);
  const plan = await findPlan(backend.work, planId);
  if (!plan) throw planNotFound(planId);
  // A retried task has to get back to the run that it started.
  const isResumed = plan.applied?.executionArn === executionArn;
  if (!isResumed) assertNotExpired(plan);
  assertApplicable(plan, command);

  const stored = await backend.work.read(planRequestsFormat, planKeys.requests(planId));
  if (!stored) throw new CdkplaneError('PLAN_NOT_FOUND', `A file of the plan ${planId} is gone. ${PLAN_AGAIN}`);
  const requests = stored.waves.flat();
  assertSameStacks(backend, planId, requests, namesIn(input));
  assertNotAppliedByOther(plan, executionArn);
  await allEnded(
    byEnvironment(context, requests).flatMap(({ context: there, requests: its }) => [
      assertSameStorage(there.backend, planId, its),
      !isResumed && !input.dryRun && assertAssetsBuilt(there.target, planId, its),
    ]),
  );

  const given = OVERRIDES.filter((field) => isObject(raw) && field in raw).map((field) => [field, input[field]]);
  const overrides: Partial<RunOptions> = {
    ...Object.fromEntries(given),
    planId,
    caller,
    noWait,
    gitCommit: plan.gitCommit ?? gitCommit,
  };
  return {
    waves: stored.waves.map((wave) => wave.map((one) => ({ ...one, options: { ...one.options, ...overrides } }))),
    dependencies: new Map(Object.entries(stored.dependencies)),
  };
}
