// The engine decides what a run does, and calls nothing. Code outside this folder imports only this file.

export { boundsOf } from './bounds/collect';
export { assertOptionsAgree, assertOptionsFit, type Candidate } from './change-set/check-options';
export { type ClaimChanges, claimChanges, declaredNames, type HeldClaim } from './change-set/claim-changes';
export { dataLostBy, dataLostIn } from './change-set/data-loss';
export { exportsAtRisk, exportsLost } from './change-set/export-changes';
export { type Simulation, type Simulations, simulate, simulateBoth } from './change-set/simulate';
export { isSetting, nameClaimOf, settingsOf, sharedClaimIdsOf } from './claims/claims';
export { allHolders, type Holder } from './claims/holders';
export { noteDeleted } from './claims/lost-children';
export { propertyChanges } from './diff/property-changes';
export { replacingPaths } from './diff/replacement';
export { type ChangeTimes, type Checkpoint, checkpointOf, firstCheckpoint } from './model/checkpoint';
export { copyOf, plannedResource, type Run } from './model/run';
export {
  nameInCommands,
  type PlannedResource,
  type PlannedStack,
  type Reads,
  type ResourceToImport,
  type RunSpec,
  resourceCount,
  rootOf,
} from './model/run-spec';
export type { ActiveOperation, InFlightTask } from './model/step';
export { endTask } from './scheduler/end-task';
export { endHold, noteHolds, queuedNow } from './scheduler/holds';
export { stepRun } from './scheduler/phases';
export { LONGEST_POLL_MS, schedulePoll } from './scheduler/polling';
export { newIdsIn, propagationFor, recentlyCreated } from './scheduler/propagation';
export { type ActiveStep, isActive, selectRound } from './scheduler/select-tasks';
export { sharesAfterRound, withShares } from './scheduler/shares';
export { reportStabilizing } from './scheduler/stabilizing';
export { securityChangesOf } from './security/security-changes';
export { type Addressable, addressableIn, addressesOf, fullAddress, isNamedBy, shortAddress } from './state/addresses';
export { noteModified } from './state/drift';
export { recordStateEdits } from './state/edits';
export { halt, noteFailure } from './state/failures';
export { warn } from './state/history';
export { UNTIL_COMMITTED } from './state/imported';
export { importNamesOf } from './state/imports';
export { changedOnly, countsOf, failureOf, listed, resultOf, retainedBy } from './state/result';
export { plannedTotal } from './state/totals';
export {
  addressKey,
  emptyState,
  isEmptied,
  nestedName,
  recordOf,
  retireGenerationOf,
  stateOf,
} from './state/working-state';
export { setStackFields } from './steps/commit';
export { checkEnvironment } from './steps/environment';
export { nestedStackArn } from './steps/nested';
export { prepareTakeOver } from './take-over/state';
export { mustWidenAssetPolicies } from './values/bootstrap-assets';
export { exclusiveDeploy, exportInUse } from './values/outputs';
export { asParameter, scopeOf } from './values/resolve';
export { secretIn } from './values/ssm-references';
