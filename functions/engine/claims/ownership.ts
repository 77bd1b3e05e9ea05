import { type JsonObject, own, stringsOf } from '../../core/json';
import { serviceOf } from '../../core/resource-types';
import type { ClaimContext, ResourceAddress } from '../../protocol/operation';
import { apiOf, startsEmpty } from '../../resource-types/claims/api-gateway';
import { type Claim, claimId, parentKey } from '../../resource-types/claims/claim';
import type { ResourceRecord } from '../../store/state';
import type { Run } from '../model/run';
import type { Step } from '../model/step';
import { displacedBy } from '../state/journal';
import { isRetainedClaim } from '../state/retained-claims';
import { isNewResource, referencedRecord } from '../state/unstable';
import { pendingOf, recordOf, stateOf } from '../state/working-state';
import { claimsOf, type Described, isIdentity, isSetting, nameClaimOf, settingsOf, sharedClaimIdsOf } from './claims';
import { allHolders, type Holder, isLeaving, otherHolders, placeOf } from './holders';

// One rule serves updates, cleanup and rollback: nothing is removed that another record claims. The last record to give
// up a claim removes the thing. Tasks that share a claim run one at a time, so each sees what the other left.

/** What a task does to one resource: the record that it starts from, and what it is to leave. */
export interface Transition {
  from?: ResourceRecord;
  to?: Described;
}

function settingsBefore(run: Run, from: ResourceRecord | undefined): Claim[] {
  if (!from) return [];
  const attempted = from.attemptedProperties ? settingsOf(run.types, from, from.attemptedProperties) : [];
  return [...settingsOf(run.types, from), ...attempted];
}

/** The claims that a task may write or remove. */
export function claimsAtStake(run: Run, { from, to }: Transition): string[] | undefined {
  const ids = [...settingsBefore(run, from).map(claimId), ...(to ? sharedClaimIdsOf(run.types, to) : [])];
  return ids.length > 0 ? [...new Set(ids)] : undefined;
}

export function isBusyWith({ busyClaims }: Run, ids: readonly string[] = []): boolean {
  return ids.some((id) => busyClaims?.has(id));
}

/** The stack that has this claim too, of those outside the run. */
export const otherStackWith = ({ spec }: Run, id: string | undefined): string | undefined =>
  id === undefined ? undefined : own(spec.claimedElsewhere, id);

/** Of these claims, those that must stay when `self` gives them up. */
export function heldByOthers(run: Run, claims: readonly Claim[], self: ResourceRecord | undefined): Claim[] {
  if (self?.madeElsewhere) return [...claims];
  const holders = otherHolders(run, claims.map(claimId), self);
  return claims.filter((claim) => {
    const id = claimId(claim);
    if (isRetainedClaim(run, id) || otherStackWith(run, id)) return true;
    return holders.some((holder) => claimsOf(run, holder, holder.record).has(id));
  });
}

/** Whether another record holds this one's setting, and knows that someone else made it. */
export function isKnownAsMadeElsewhere(run: Run, record: Described): boolean {
  const holders = otherHolders(run, settingsOf(run.types, record).map(claimId));
  return isSetting(record.resourceType) && holders.some((holder) => holder.record.madeElsewhere);
}

/** The other stack that has the name of this resource, or of the one that its delete would empty. */
function namesakeOf(run: Run, { stackName }: ResourceAddress, record: ResourceRecord): string | undefined {
  const emptied = (run.types.get(record.resourceType).emptiesOnDelete ? (record.dependencies ?? []) : []).flatMap(
    (logicalId) => [
      recordOf(run, { stackName, logicalId }),
      ...pendingOf(run, { stackName, logicalId }).map((entry) => entry.record),
    ],
  );
  const isItsTarget = (other: ResourceRecord | undefined): other is ResourceRecord =>
    other !== undefined && [...stringsOf(record.properties)].includes(other.physicalId);
  return [record, ...emptied.filter(isItsTarget)]
    .map((one) => otherStackWith(run, nameClaimOf(run.types, one)))
    .find(Boolean);
}

/** What this record's delete would empty, if that has moved and stays. Its new place has a custom resource of its own. */
function movedTargetOf(run: Run, { resourceType, properties }: ResourceRecord): Holder | undefined {
  const emptying = run.types.get(resourceType).emptiesOnDelete;
  if (!emptying) return undefined;
  const isTarget = ({ record }: Holder): boolean =>
    record.resourceType === emptying.type && record.physicalId === own(properties, emptying.property);
  return [...allHolders(run)].find((holder) => holder.record.origin && isTarget(holder) && !isLeaving(run, holder));
}

/** A role goes with its inline policies, whoever else claims those. */
function claimsToRemove(run: Run, address: ResourceAddress, record: ResourceRecord): Claim[] {
  const all = [...claimsOf(run, address, record).values()];
  return isSetting(record.resourceType) ? all : all.filter(isIdentity);
}

/** For each thing that only other records of the run keep from being removed, those records. */
export function sharersOf(run: Run, address: ResourceAddress, record: ResourceRecord): Holder[][] {
  if (record.madeElsewhere || namesakeOf(run, address, record)) return [];
  return claimsToRemove(run, address, record)
    .map(claimId)
    .filter((id) => !isRetainedClaim(run, id) && !otherStackWith(run, id))
    .map((id) => otherHolders(run, [id], record));
}

/** Why a record is only dropped from the state: all that its delete would remove belongs to another resource. */
export function reasonToKeep(run: Run, address: ResourceAddress, record: ResourceRecord): string | undefined {
  if (record.madeElsewhere) return 'it existed before this stack declared it';
  const namesake = namesakeOf(run, address, record);
  if (namesake) return `the stack ${namesake} has a resource of this name`;
  const moved = movedTargetOf(run, record);
  if (moved) return `its delete would empty ${moved.logicalId}, which stays`;
  const claims = claimsToRemove(run, address, record);
  if (claims.length === 0 || heldByOthers(run, claims, record).length < claims.length) return undefined;
  const ids = claims.map(claimId);
  const [holder] = otherHolders(run, ids, record).sort((a, b) => Number(a.isPending) - Number(b.isPending));
  if (holder)
    return `it is also ${holder.logicalId}, which ${isLeaving(run, holder) ? 'is dealt with by itself' : 'stays'}`;
  const stackName = ids.map((id) => otherStackWith(run, id)).find(Boolean);
  return stackName ? `the stack ${stackName} declares it too` : 'a retained resource has it too';
}

/** Says what stays in force although the template no longer declares it. This run cannot write another stack's value. */
export function warningOnKeeping(run: Run, address: ResourceAddress, record: ResourceRecord): string | undefined {
  if (record.madeElsewhere) {
    const isStillDeclared = otherHolders(run, settingsOf(run.types, record).map(claimId), record).length > 0;
    if (isStillDeclared || run.schedule.phase === 'rollback') return undefined;
    return (
      `${address.logicalId} stays in force, because it existed before this stack declared it. ` +
      'If nothing else needs it, remove it by hand.'
    );
  }
  const written = isSetting(record.resourceType) ? settingsOf(run.types, record).filter(({ value }) => value) : [];
  const stackName = written.map((claim) => otherStackWith(run, claimId(claim))).find(Boolean);
  if (stackName === undefined) return undefined;
  return (
    `${address.logicalId} is not removed, because the stack ${stackName} declares the same setting. ` +
    `What it wrote may still be in force: deploy ${stackName} with recreate for its own resource.`
  );
}

/** The dependencies that this deploy has created. Nobody else can have put a setting on those. */
function newParents(
  run: Run,
  { stackName }: ResourceAddress,
  { resourceType, dependencies = [] }: Described,
): string[] {
  return dependencies.flatMap((logicalId) => {
    const address = { stackName, logicalId };
    const [record, isNew] = [referencedRecord(run, address), isNewResource(run, address)];
    // A queue may have the name of someone else's role.
    const canBeParent =
      record && serviceOf(record.resourceType) === serviceOf(resourceType) && !isSetting(record.resourceType);
    return canBeParent && isNew ? [...stringsOf([record.physicalId, record.attributes?.Arn])].map(parentKey) : [];
  });
}

/** Whether it is a part of an API that this deploy has created empty, so that nothing can have its name. */
export function isInNewApi(run: Run, step: Step, draft: Described): boolean {
  const apiId = apiOf(draft);
  if (apiId === undefined || !newParents(run, step, draft).includes(parentKey(apiId))) return false;
  const parents = (draft.dependencies ?? []).map((logicalId) =>
    recordOf(run, { stackName: step.stackName, logicalId }),
  );
  return parents.some((parent) => parent?.physicalId === apiId && startsEmpty(parent.properties));
}

function ownKeys(run: Run, step: Step, { from, to }: Transition, wanted: readonly Claim[]): string[] {
  if (!to || wanted.length === 0) return [];
  // A rollback writes only what the stack had before.
  if (run.schedule.phase === 'rollback') return wanted.map(({ key }) => key);
  const retained = stateOf(run, run.spec.stackName)?.retainedOnRollback ?? [];
  const held = [
    ...settingsBefore(run, from),
    ...otherHolders(run, wanted.map(claimId)).flatMap(({ record }) => settingsOf(run.types, record)),
    ...retained.flatMap(({ record }) => settingsOf(run.types, record)),
  ].map(claimId);
  const parents = newParents(run, step, to);
  return wanted
    .filter((claim) => held.includes(claimId(claim)) || parents.includes(claim.parent))
    .map(({ key }) => key);
}

/** A provider may touch more than its own claims on a parent, as the first egress rule does the default one. */
function keysOwnedByOthers(run: Run, from: ResourceRecord | undefined, claims: readonly Claim[]): string[] {
  const places = new Set(claims.map(placeOf));
  const nearby = otherHolders(run, [...places], from)
    .flatMap((holder) => [...claimsOf(run, holder, holder.record).values()])
    .filter((claim) => places.has(placeOf(claim)));
  return [...new Set([...nearby, ...heldByOthers(run, claims, from)].map(({ key }) => key))];
}

/** The operation that overwrote a setting may not be the last to give it up, so the whole deploy is searched. */
export function settingsToRestore(run: Run, step: Step, record: ResourceRecord | undefined): JsonObject {
  const segment = run.schedule.phase === 'rollback' && run.journal.file?.segments[run.schedule.segment ?? -1];
  if (!segment) return {};
  const keys = settingsBefore(run, record).map(({ key }) => key);
  const displaced = displacedBy(segment).filter(({ entry, key }) => entry === step.entry || keys.includes(key));
  return Object.fromEntries(displaced.map(({ key, value }) => [key, value]));
}

/** What a provider needs to know of the stack's other claims. */
export function claimContext(run: Run, step: Step, transition: Transition): ClaimContext {
  const { from, to } = transition;
  const wanted = to ? settingsOf(run.types, to) : [];
  const claims = [...settingsBefore(run, from), ...wanted];
  const restore = settingsToRestore(run, step, from);
  return {
    ...(claims.length > 0 && {
      ownedByOthers: keysOwnedByOthers(run, from, claims),
      ours: ownKeys(run, step, transition, wanted),
    }),
    ...(Object.keys(restore).length > 0 && { restore }),
  };
}
