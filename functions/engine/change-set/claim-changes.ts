import { compact, uniq } from 'es-toolkit/array';
import { own, stringsOf } from '../../core/json';
import { serviceOf } from '../../core/resource-types';
import { type Change, updatesInPlace } from '../../protocol/change-set';
import { claimId, parentKey } from '../../resource-types/claims/claim';
import { recordsOf } from '../../store/state';
import { claimsOf, isIdentity, isSetting, nameClaimOf, settingsOf } from '../claims/claims';
import { allHolders, type Holder } from '../claims/holders';
import type { Run } from '../model/run';
import { recordToImport } from '../state/imported';
import { addressKey, stateOf } from '../state/working-state';
import type { Simulation } from './simulate';

/** One claim of one record. */
export interface HeldClaim extends Holder {
  id: string;
  /** What a setting is on. A declared name has none. */
  parent?: string;
}

/** What a run may take or give up that another stack could hold as well. */
export interface ClaimChanges {
  added: HeldClaim[];
  /** What it may delete, or take back into use, on the word of its own state. */
  removed: HeldClaim[];
  /** Those of both that are declared names, settings on another's resource, or settings leaving one that stays. */
  contested: HeldClaim[];
}

/** Two stacks may import one resource that has no declared name, so an import claims its id too. */
function importedIds(run: Run, holder: Holder): string[] {
  if (!recordToImport(run, holder)) return [];
  return [...claimsOf(run, holder, holder.record).values()].filter(isIdentity).map(claimId);
}

function claimsHeldBy(run: Run, holder: Holder): HeldClaim[] {
  const { types } = run;
  return [
    ...uniq(compact([nameClaimOf(types, holder.record), ...importedIds(run, holder)])).map((id) => ({ ...holder, id })),
    ...settingsOf(types, holder.record).map((claim) => ({ ...holder, id: claimId(claim), parent: claim.parent })),
  ];
}

function claimsIn(run: Run): HeldClaim[] {
  return [...allHolders(run)].flatMap((holder) => claimsHeldBy(run, holder));
}

/** What a rollback retained is taken back by the deploy that declares it again, unless another stack has it by then. */
function takenBack(run: Run, added: readonly HeldClaim[]): HeldClaim[] {
  const { stackName } = run.spec;
  const addedIds = new Set(added.map(({ id }) => id));
  return (stateOf(run, stackName)?.retainedOnRollback ?? [])
    .flatMap((retained) => claimsHeldBy(run, { ...retained, stackName, isPending: true }))
    .filter(({ id }) => addedIds.has(id));
}

/** The settings that imported resources have now. Another stack may have put some there. */
function foundOnImports(run: Run): HeldClaim[] {
  return Object.values(run.spec.toImport ?? {})
    .flatMap((imported) => claimsHeldBy(run, { ...imported, isPending: false }))
    .filter(({ parent }) => parent !== undefined);
}

/** Cloud Control and CloudFormation may refuse an update only once they are asked, and the resource is then replaced. */
function mayReplace(change: Change, { spec }: Run): boolean {
  const { action, provisionedBy } = change;
  return action === 'REPLACE' || (updatesInPlace(change) && provisionedBy !== 'sdk' && spec.options.replace);
}

/** A queue may have the name of someone else's role. */
const inService = (type: string, parent: string): string => `${serviceOf(type)} ${parent}`;

/** Every way in which a setting may name one of the run's own resources. */
function ownParents({ types }: Run, ...moments: Run[]): Set<string> {
  const records = moments.flatMap(({ state }) => Object.values(state.stacks).flatMap(recordsOf));
  const references = records.flatMap(({ record: { resourceType, physicalId, refValue, properties } }) => {
    // A setting's physical id is often just its parent's.
    if (isSetting(resourceType)) return [];
    const nameProperty = types.get(resourceType).nameRule?.property;
    const names = [...stringsOf([physicalId.split('|'), refValue, nameProperty && own(properties, nameProperty)])];
    return names.map((name) => inService(resourceType, parentKey(name)));
  });
  return new Set(references);
}

/** The unique names that the run's stacks declare once it has succeeded. */
export function declaredNames({ end }: Simulation): HeldClaim[] {
  return claimsIn(end).filter(({ parent, isPending }) => parent === undefined && !isPending);
}

export function claimChanges(run: Run, possible: Simulation): ClaimChanges {
  const before = claimsIn(run);
  const after = claimsIn(possible.end).filter(({ isPending }) => !isPending);
  const hadIds = new Set(before.map(({ id }) => id));
  const keptIds = new Set(after.map(({ id }) => id));
  // One that is deleted first and made again has the same claims at both ends.
  const replaced = new Set(
    possible.changes
      .filter((change) => mayReplace(change, run))
      .map(({ stackName = run.spec.stackName, logicalId }) => addressKey({ stackName, logicalId })),
  );
  const added = after.filter(({ id }) => !hadIds.has(id));
  const removed = before.filter((held) => held.isPending || !keptIds.has(held.id) || replaced.has(addressKey(held)));
  removed.push(...takenBack(run, added), ...foundOnImports(run).filter(({ id }) => !keptIds.has(id)));
  const [owned, staying] = [ownParents(run, run, possible.end), ownParents(run, possible.end)];
  const isOn = (parents: Set<string>, { parent, record }: HeldClaim): boolean =>
    parent !== undefined && parents.has(inService(record.resourceType, parent));
  const contested = [
    ...added.filter((claim) => !isOn(owned, claim)),
    // Another stack may declare a setting on one of ours, which matters for as long as that resource stays.
    ...removed.filter((claim) => !isOn(owned, claim) || isOn(staying, claim)),
  ];
  return { added, removed, contested };
}
