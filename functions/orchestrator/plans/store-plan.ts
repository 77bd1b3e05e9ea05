import { memoize } from 'es-toolkit/function';
import { mapValues, omit, omitBy } from 'es-toolkit/object';
import { uriOf } from '../../assembly/s3-location';
import { isSameStack, qualifiedName } from '../../core/environment';
import { same } from '../../core/json';
import { newTimedId } from '../../core/timed-id';
import { boundsOf } from '../../engine';
import type { Refusal } from '../../protocol/change-set';
import { provenanceSchema, runOptionsSchema } from '../../protocol/input';
import { type DryRunOutput, dryRunOutputOf } from '../../protocol/output';
import type { Plan, StackPlanOutput } from '../../protocol/plan';
import type { QueuedStack } from '../../protocol/stack-queue';
import type { Cipher } from '../../secrets/cipher';
import { openCipher } from '../../secrets/encryption';
import { rootNameOf } from '../../store/keys';
import { PLAN_LIFETIME_MS, planFormat, planKeys } from '../../store/plans';
import { withDefaultsEncrypted } from '../../template/read/no-echo-defaults';
import { readETag } from '../planning/lookups/upload';
import type { PlannedRun } from '../planning/plan-run';
import type { PlanningContext } from '../planning/prepare-run';
import type { Approved, DeploySource, StackRequest } from '../planning/request';
import { type KeptAssets, keepAssets } from './keep-assets';
import { planRequestsFormat } from './requests-file';

/** Requests that have just been planned. A dry run has all of this, and one stack under its lock the first two. */
export interface Planned {
  waves: readonly (readonly StackRequest[])[];
  /** It lacks the stacks that could not be planned. */
  plans: readonly PlannedRun[];
  queued?: readonly QueuedStack[];
  outputs?: readonly DryRunOutput[];
  refusals?: readonly Refusal[];
}

export function stackOutputsOf({ plans, outputs, refusals = [] }: Planned): StackPlanOutput[] {
  const stacks = outputs ?? plans.map(({ changeSet }) => dryRunOutputOf(changeSet));
  const names = stacks.map(qualifiedName);
  // No refusal may get lost, so one that is about none of these stacks goes with the first.
  const ownerOf = ({ stackName = '', environment }: Refusal): string | undefined =>
    names.find((name) => name === qualifiedName({ stackName: rootNameOf(stackName), environment })) ?? names[0];
  return stacks.map(({ broadensPermissions = false, losesData = [], ...output }) => ({
    ...output,
    refusals: refusals.filter((refusal) => ownerOf(refusal) === qualifiedName(output)),
    broadensPermissions,
    losesData,
  }));
}

/** Whoever approves a plan approves its options too. Those left out here do not affect what it does. */
function optionsToShow({ options }: StackRequest): Plan['options'] {
  const defaults = runOptionsSchema.parse({});
  const binding = omit(options, ['caller', 'gitCommit', 'message', 'planId', 'requireApproval', 'noWait']);
  const shown = omitBy(binding, (value, field) => same(value, defaults[field]));
  return Object.keys(shown).length > 0 ? shown : undefined;
}

async function approvalOf(
  { basis, possible }: PlannedRun,
  place: Pick<Approved, 'planId' | 'earlierStacks'>,
  cipher: () => Promise<Cipher>,
): Promise<Approved> {
  const { digests, stackInstanceIds } = basis;
  const opened = Object.keys(basis.ssmValues).length > 0 ? await cipher() : undefined;
  const ssmValues = opened ? mapValues(basis.ssmValues, (value) => opened.encrypt(value)) : {};
  return { ...place, bounds: boundsOf(possible), digests, stackInstanceIds, ssmValues };
}

/** A file that the plan's zip lacks loses its path, as one does that only the command line can build. */
function withKeptAssets(deploy: DeploySource, { source, copied }: KeptAssets): DeploySource {
  if (!deploy.assets) return deploy;
  const files = deploy.assets.files.map((file) => (copied.has(uriOf(file)) ? file : { ...file, path: undefined }));
  return { ...deploy, assets: { source, files, images: deploy.assets.images } };
}

async function storeRequests(
  { backend, settings }: PlanningContext,
  planId: string,
  { waves, plans, queued = [] }: Planned,
  kept: KeptAssets | undefined,
): Promise<void> {
  const cipher = memoize(() =>
    openCipher({ region: backend.homeRegion, keyArn: settings.encryptionKeyArn, documents: [], durable: true }),
  );
  const freeze = async (request: StackRequest, wave: number): Promise<StackRequest> => {
    const { options, deploy, upload } = request;
    const planned = plans.find(({ changeSet }) => isSameStack(changeSet, request));
    const earlierStacks = waves.slice(0, wave).flatMap((earlier) => earlier.map(qualifiedName));
    return {
      ...request,
      // Nobody has seen what a stack would do that could not be planned, so it stops for a plan of its own.
      options: planned ? options : { ...options, requireApproval: ['any-change'] },
      approved: planned && (await approvalOf(planned, { planId, earlierStacks }, cipher)),
      deploy: deploy && kept && withKeptAssets(await withDefaultsEncrypted(deploy, cipher), kept),
      upload: upload && { ...upload, etag: upload.etag ?? (await readETag(backend, upload)) },
    };
  };
  const file = {
    waves: await Promise.all(waves.map((wave, index) => Promise.all(wave.map((request) => freeze(request, index))))),
    dependencies: Object.fromEntries(queued.map(({ stackName, after }) => [stackName, after])),
  };
  await backend.work.put(planKeys.requests(planId), planRequestsFormat.format(file));
}

/**
 * Stores a plan under a new id, and changes no state. A plan with refusals can only be read. The requests' NoEcho values
 * must be encrypted with a durable key, which those of a dry run are not.
 */
export async function storePlan(context: PlanningContext, planned: Planned, approvalReasons?: string[]): Promise<Plan> {
  const now = Date.now();
  const planId = newTimedId(now);
  const requests = planned.waves.flat();
  const command = requests.every((request) => request.command === 'deploy') ? 'deploy' : 'destroy';
  const canBeApplied = !planned.refusals?.length;
  const kept =
    canBeApplied && command === 'deploy' ? await keepAssets(context, planId, requests, planned.plans) : undefined;
  if (canBeApplied) await storeRequests(context, planId, planned, kept);

  const toBuild = kept?.toBuild;
  const plan: Plan = {
    planId,
    command,
    createdAt: new Date(now).toISOString(),
    expiresAt: new Date(now + PLAN_LIFETIME_MS).toISOString(),
    ...provenanceSchema.parse(requests[0]?.options),
    options: requests[0] && optionsToShow(requests[0]),
    approvalReasons,
    stacks: stackOutputsOf(planned),
    assetsToBuild: toBuild && toBuild.files.length + toBuild.images.length > 0 ? toBuild : undefined,
  };
  await context.backend.work.put(planKeys.plan(planId), planFormat.format(plan));
  return plan;
}
