import { omit } from 'es-toolkit/object';
import { attempt } from 'es-toolkit/util';
import { type JsonObject, own, stringsOf } from '../../core/json';
import { isCustomResource, serviceOf } from '../../core/resource-types';
import type { ResourceAddress } from '../../protocol/operation';
import type { ResourceRecord } from '../../store/state';
import { plannedResource, type Run } from '../model/run';
import { fullAddress, shortAddress } from '../state/addresses';
import { warn } from '../state/history';
import { addressKey, changeState, dropRecord } from '../state/working-state';
import { allHolders, type Holder, holdersNaming } from './holders';

type Owner = Omit<Holder, 'isPending'>;

/** Every text by which a child may refer to this resource. */
function namesOf(run: Run, record: ResourceRecord): string[] {
  const arns = Object.entries(record.attributes ?? {}).flatMap(([name, value]) =>
    name.endsWith('Arn') && typeof value === 'string' ? [value] : [],
  );
  // On Cloud Control, `Ref` may be made of attributes that the record lacks.
  const [, ref] = attempt(() => run.types.ref(record));
  return [record.physicalId, ...(ref === null ? [] : [ref]), ...arns];
}

/** The top-level properties by which a record refers to a parent. Equal text alone may be a coincidence. */
function linksTo(run: Run, parent: Owner, { stackName, record }: Owner): string[] {
  const parentType = parent.record.resourceType;
  const type = record.resourceType;
  if (type === parentType || isCustomResource(type) || serviceOf(type) !== serviceOf(parentType)) return [];

  const names = new Set(namesOf(run, parent.record));
  const isSameStack = stackName === parent.stackName;
  const dependsOnIt = isSameStack && record.dependencies?.includes(parent.logicalId);
  // A setting often goes by its own parent's id, which its siblings hold too.
  if (!dependsOnIt && run.types.get(parentType).provider?.attachedBy) return [];

  const candidates =
    dependsOnIt || !isSameStack ? Object.keys(record.properties) : run.types.get(type).provider?.attachedBy;
  const ownName = run.types.get(type).nameRule?.property;
  return (candidates ?? []).filter(
    (name) => name !== ownName && [...stringsOf(own(record.properties, name))].some((text) => names.has(text)),
  );
}

/** Marks the record if it is a child of the deleted parent. */
export function markLostWith(run: Run, parent: Owner, child: Owner): void {
  const { stackName, record } = child;
  const links = linksTo(run, parent, child);
  if (links.length === 0 || run.types.get(record.resourceType).stateful) return;
  const createOnly = run.types.get(record.resourceType).replacedOn(run.types.layerFor(record));
  if (createOnly.some(([name = '']) => links.includes(name))) record.lostWithParent = true;
  else record.attemptedProperties = omit(record.attemptedProperties ?? record.properties, links);
  changeState(run, stackName);
}

/**
 * Deleting a parent deletes its children, but recreating it under its old name leaves their properties unchanged. They
 * are marked in the state, so that a later deploy still creates them again if this one stops.
 */
export function markChildrenLost(run: Run, parent: Owner): void {
  for (const child of holdersNaming(run, namesOf(run, parent.record))) {
    if (!child.isPending) markLostWith(run, parent, child);
  }
}

/** For a resource that `revertDrift` found deleted. It is then created like a new one. */
export function noteDeleted(run: Run, { stackName, logicalId }: ResourceAddress): void {
  const address = { stackName, logicalId };
  const record = dropRecord(run, address);
  if (!record) return;
  markChildrenLost(run, { ...address, record });
  run.spec.foundDeleted ??= {};
  run.spec.foundDeleted[addressKey(address)] = record;
}

/** An update that deletes children leaves their records as they are, so it is the user who has to bring them back. */
export function warnOfDeletedChildren(run: Run, parent: Owner, previous: JsonObject, desired: JsonObject): void {
  const { updateDeletes } = run.types.get(parent.record.resourceType);
  if (!updateDeletes) return;
  const isWanted = (child: Holder): boolean =>
    !child.isPending && (run.schedule.phase === 'rollback' || plannedResource(run, child) !== undefined);
  const lost = [...allHolders(run)]
    .filter((child) => isWanted(child) && updateDeletes(child.record.resourceType, previous, desired))
    .filter((child) => linksTo(run, parent, child).length > 0);
  if (lost.length === 0) return;
  warn(
    run,
    `This update of ${shortAddress(run, parent)} deletes ${lost.map((child) => shortAddress(run, child)).join(', ')}. ` +
      `To bring them back, deploy again afterwards with recreate: ${lost.map(fullAddress).join(', ')}.`,
  );
}
