import { createHash } from 'node:crypto';
import { mapValues } from 'es-toolkit/object';
import { CdkplaneError } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import { startEarly } from '../../core/promises';
import {
  type ClaimChanges,
  claimChanges,
  dataLostBy,
  exportsAtRisk,
  exportsLost,
  mustWidenAssetPolicies,
  propertyChanges,
  type Run,
  type Simulation,
  type Simulations,
  securityChangesOf,
  simulateBoth,
  stateOf,
} from '../../engine';
import { type ChangeSet, type Refusal, risksSchema } from '../../protocol/change-set';
import { checkOptionsOfRun } from './check-options';
import { findClaimedElsewhere } from './claimed-elsewhere';
import { checkExportNamesFree } from './exports';
import { checkFirstDeploy, checkNotExportedByCloudFormation } from './first-deploy';
import { AccountLookups } from './lookups/account';
import type { Basis } from './lookups/basis';
import { RegionStates } from './lookups/region-states';
import { lockNames } from './name-locks';
import type { Planning } from './prepare-run';
import { prepareRun } from './prepare-run';
import { Refused } from './refusal';
import { checkReleaseAssets } from './release-assets';
import { requestFormat } from './request';
import { renewStaleSchemas } from './stale-schemas';

export interface PlannedRun extends Omit<Simulations, 'refusals'> {
  /** It has not started. */
  run: Run;
  changeSet: ChangeSet;
  /** By stack, the exports that it might change or remove. */
  withdrawing: Map<string, string[]>;
  claims: ClaimChanges;
  /** The SSM parameters that its templates' parameters name. */
  parametersRead: ReadonlySet<string>;
  basis: Basis;
}

/** Locks what another stack could create or delete too, and notes what another stack holds. True if there is any. */
async function checkClaims(planning: Planning, run: Run, claims: ClaimChanges): Promise<boolean> {
  const { backend, identity, others } = planning;
  const { spec } = run;
  if (identity) await lockNames(backend, run, claims);
  if (!claims.contested.some((claim) => claims.removed.includes(claim))) return false;
  // A run reads afresh: a state that it read before it had the locks may be out of date.
  const found = await findClaimedElsewhere(planning, others ?? new RegionStates(backend), spec, claims.removed);
  if (Object.keys(found).length === 0) return false;
  spec.claimedElsewhere = found;
  return true;
}

const live = () => import('./live/read-first');

const readsFirst = ({ spec: { options } }: Run): boolean =>
  options.revertDrift || options.importExisting || Object.keys(options.import).length > 0;

/** A run reads the other states afresh once it has its locks, so that two stacks cannot both import one resource. */
async function checkImports(context: Planning, run: Run, locking: unknown): Promise<Refusal[]> {
  if (!run.spec.toImport) return [];
  const [{ checkOwners }] = await Promise.all([live(), locking]);
  return checkOwners({ context, others: context.others ?? new RegionStates(context.backend), run });
}

/** It calls no service, but it decides whether the stack can be destroyed. */
function settingChangesOf(run: Run): ChangeSet['settingChanges'] {
  const before = stateOf(run, run.spec.stackName)?.terminationProtection ?? false;
  const after = run.spec.settings?.terminationProtection ?? before;
  return after === before ? undefined : [{ path: 'terminationProtection', before, after }];
}

function changeSetOf(
  { request }: Planning,
  run: Run,
  lookups: AccountLookups,
  { end, changes }: Simulation,
  refusals: Refusal[],
): ChangeSet {
  const { stackName, command, before, ssmValues } = run.spec;
  const outputsIn = (moment: Run): JsonObject => stateOf(moment, stackName)?.outputs ?? {};
  return {
    stackName,
    environment: request.environment,
    command,
    requestDigest: createHash('sha256').update(requestFormat.format(request)).digest('hex'),
    stateETags: mapValues(before, ({ etag }) => etag),
    lookups: { ...lookups.values, ...ssmValues },
    changes,
    losesData: dataLostBy(run, changes),
    ...securityChangesOf(run, { end, changes }),
    parameterResets: run.spec.parameters?.resets,
    outputChanges: propertyChanges(run, outputsIn(run), outputsIn(end)),
    settingChanges: settingChangesOf(run),
    refusals,
    warnings: end.result.warnings,
  };
}

/** A run that has been simulated, but not yet checked against other stacks. */
export interface Draft {
  planning: Planning;
  run: Run;
  simulations: Simulations;
  refusals: Refusal[];
  lookups: AccountLookups;
  others: RegionStates;
  /** The refusals of a first deploy, which are looked for beside all the rest. */
  firstDeploy: Promise<Refusal[]>;
}

/** An error that keeps a stack from being planned at all comes with the refusals that were found by then. */
function withRefusals(error: unknown, refusals: readonly Refusal[]): unknown {
  return error instanceof CdkplaneError && refusals.length > 0 ? new Refused([...refusals, error.toFailure()]) : error;
}

/** The first half of `planChanges`. A run can pin its assets with this, while the second half goes on. */
export async function draftPlan(planning: Planning): Promise<Draft> {
  const { backend, target, request, tree, others = new RegionStates(backend) } = planning;
  const firstDeploy = startEarly(
    tree.load().then(
      (state) => checkFirstDeploy(planning, request, state),
      // `prepareRun` reports a state that cannot be read.
      () => [],
    ),
  );
  const simulate = async (hasFreshSchemas: boolean): Promise<Draft> => {
    const refusals: Refusal[] = [];
    const lookups = new AccountLookups(others, target, request.approved);
    try {
      const run = request.takeOver
        ? await (await import('./prepare-take-over')).prepareTakeOverRun(planning, request.takeOver, lookups, refusals)
        : await prepareRun(planning, lookups, refusals);
      checkOptionsOfRun(request, run);
      if (readsFirst(run)) refusals.push(...(await (await live()).readFirst({ context: planning, others, run })));
      let simulations = simulateBoth(run);
      if (mustWidenAssetPolicies(run, simulations.possible.changes)) {
        run.spec.widensAssetPolicies = true;
        simulations = simulateBoth(run);
      }
      refusals.push(...simulations.refusals);
      const isStale = !hasFreshSchemas && (await renewStaleSchemas(planning, run, refusals));
      if (!isStale) return { planning, run, simulations, refusals, lookups, others, firstDeploy };
    } catch (error) {
      throw withRefusals(error, [...(await firstDeploy), ...refusals]);
    }
    return simulate(true);
  };
  return simulate(false);
}

/** The second half of `planChanges`: the checks against other stacks, all at once. */
export async function completePlan(draft: Draft): Promise<PlannedRun> {
  const { planning, run, lookups, others, firstDeploy } = draft;
  let { simulations } = draft;
  const claims = claimChanges(run, simulations.possible);
  const claiming = draft.refusals.length === 0 && checkClaims(planning, run, claims);
  const checks = [
    checkImports(planning, run, claiming),
    checkExportNamesFree(others, run),
    checkNotExportedByCloudFormation(run, lookups),
    checkReleaseAssets(planning, planning.request, { run, certain: simulations.certain }),
  ];
  await Promise.allSettled([claiming, firstDeploy, ...checks]);

  const refusals = [...(await firstDeploy), ...draft.refusals];
  try {
    for (const check of checks) refusals.push(...(await check));
    // A run that is refused anyway does not care who else wants its names.
    if (refusals.length === 0 && (await claiming)) {
      simulations = simulateBoth(run);
      refusals.push(...simulations.refusals);
    }
  } catch (error) {
    throw withRefusals(error, refusals);
  }
  const { certain, possible } = simulations;
  run.spec.removedExports = [...exportsLost(run, certain).values()].flat();
  let changeSet = changeSetOf(planning, run, lookups, possible, refusals);
  if (planning.givenSecrets && run.spec.toImport) changeSet = (await live()).hideLiveValues(changeSet, run.spec);
  run.spec.risks = risksSchema.parse(changeSet);
  const { parametersRead, basis } = lookups;
  const withdrawing = exportsAtRisk(run, possible);
  return { run, changeSet, possible, certain, withdrawing, claims, parametersRead, basis };
}

/**
 * Works out a stack's change set, with every refusal that can be known before a change. It writes only locks.
 * It throws only what keeps it from planning at all, together with the refusals that it had found by then.
 */
export async function planChanges(planning: Planning): Promise<PlannedRun> {
  return completePlan(await draftPlan(planning));
}

/** For a run that is about to start. */
export function unlessRefused(planned: PlannedRun): PlannedRun {
  if (planned.changeSet.refusals.length > 0) throw new Refused(planned.changeSet.refusals);
  return planned;
}
