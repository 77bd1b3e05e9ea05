import { type JsonObject, own, same } from '../../core/json';
import { holdsUnknown, UNKNOWN } from '../../core/unknown';
import type { ResourceAddress } from '../../protocol/operation';
import { claimRuleOf } from '../../resource-types/claims';
import { type Claim, claimId } from '../../resource-types/claims/claim';
import { evaluateProperties } from '../../template/evaluate';
import type { Diagnostic } from '../model/diagnostics';
import type { Run } from '../model/run';
import { plannedResource } from '../model/run';
import { fullAddress, isNamedBy, shortAddress } from '../state/addresses';
import { addressKey, isSameAddress } from '../state/working-state';
import { type Described, nameClaimOf, settingsOf } from './claims';
import { allHolders, type Holder } from './holders';
import { otherStackWith } from './ownership';

// Two resources cannot have one name, nor write different values to a setting where one would have no effect.

type Declared = ResourceAddress & { record: Described };

function* clashesAmong(run: Run, resources: Iterable<Declared>): Generator<Diagnostic> {
  const seen = new Map<string, { address: ResourceAddress; value: Claim['value'] }>();
  for (const resource of resources) {
    const name = nameClaimOf(run.types, resource.record);
    const settings = settingsOf(run.types, resource.record).filter(({ exclusive }) => exclusive);
    const claims = [
      ...(name === undefined ? [] : [{ id: name, value: addressKey(resource) }]),
      ...settings.map((claim) => ({ id: claimId(claim), value: run.reveal(claim.value ?? null) })),
    ];
    for (const { id, value } of claims.filter((claim) => !holdsUnknown(claim.value))) {
      const rival = seen.get(id);
      seen.set(id, { address: resource, value });
      if (!rival || same(rival.value, value) || isSameAddress(rival.address, resource)) continue;
      const both = [rival.address, resource].map((address) => shortAddress(run, address));
      yield {
        code: 'INVALID_TEMPLATE',
        message: `${both.join(' and ')} both declare the ${id}. Give one another name, or remove it.`,
        unless: 'unchanged',
        address: resource,
        key: both.toSorted().join(),
      };
    }
  }
}

/** With a stand-in for each reference, so that two policies on one role are seen to clash before the role exists. */
function* declaredResources(run: Run): Generator<Declared> {
  for (const [stackName, { resources }] of Object.entries(run.spec.stacks)) {
    const standIn = (logicalId: string): string => {
      const { type = '', properties } = own(resources, logicalId) ?? {};
      const name = own(properties, run.types.get(type).nameRule?.property ?? '');
      // What holds inline settings goes by its name, however a policy refers to it.
      if (typeof name === 'string' && claimRuleOf(type)) return name;
      return `<${shortAddress(run, { stackName, logicalId }).replace(':', '.')}>`;
    };
    const scope = { ref: standIn, attribute: () => UNKNOWN, parameter: () => UNKNOWN, imported: () => UNKNOWN };
    for (const [logicalId, { type: resourceType, properties: declared }] of Object.entries(resources)) {
      let properties: JsonObject;
      try {
        properties = evaluateProperties(declared, scope, logicalId);
      } catch {
        // A stand-in is not what every function expects. The real values are checked when they are known.
        continue;
      }
      const physicalId = claimRuleOf(resourceType)?.isSetting ? undefined : standIn(logicalId);
      yield { stackName, logicalId, record: { resourceType, properties, physicalId } };
    }
  }
}

export const checkDeclaredOnce = (run: Run): Diagnostic[] => [...clashesAmong(run, declaredResources(run))];

function nameInUse(run: Run, created: Holder, old: Holder, name: string): Diagnostic {
  const [newId, oldId] = [created, old].map((address) => shortAddress(run, address));
  const isRename = plannedResource(run, old) === undefined;
  const remedy = isRename
    ? `To keep the resource, pass --moves ${fullAddress(old)}=${fullAddress(created)}. Or give ${newId} another name, or deploy without both first.`
    : `Give ${newId} another name, or free this one in a deploy of its own first.`;
  const holder = isSameAddress(created, old) ? `an earlier ${oldId}` : oldId;
  return {
    code: 'REPLACEMENT_NEEDS_NEW_NAME',
    unless: 'unchanged',
    address: created,
    message: `${newId} would be created as the ${name}, but ${holder} has that name until the deploy has succeeded. ${remedy}`,
  };
}

/** This is checked at the commit, when every resource has its final properties and the old ones still exist. */
export function* checkConflicts(run: Run): Generator<Diagnostic> {
  const holders = [...allHolders(run)];
  const isWanted = (holder: Holder): boolean => !holder.isPending && plannedResource(run, holder) !== undefined;
  const undecided = new Set(run.schedule.steps.filter((step) => step.undecided).map(addressKey));
  yield* clashesAmong(
    run,
    holders.filter((holder) => isWanted(holder) && !undecided.has(addressKey(holder))),
  );
  // Only while planning is an id unknown. In a run, a create that succeeded has shown that the name was free.
  const planned = holders.filter((holder) => isWanted(holder) && holder.record.physicalId === UNKNOWN);
  if (planned.length === 0) return;
  const leaving = holders.filter(
    (holder) => !isWanted(holder) && !isNamedBy(run, 'retain', holder) && !holder.record.lostWithParent,
  );
  const oldByName = new Map(leaving.map((holder) => [nameClaimOf(run.types, holder.record), holder]));
  for (const created of planned) {
    const name = nameClaimOf(run.types, created.record);
    const old = name === undefined ? undefined : oldByName.get(name);
    if (name && old && !otherStackWith(run, name)) yield nameInUse(run, created, old, name);
  }
}
