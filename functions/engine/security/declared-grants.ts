import { CdkplaneError } from '../../core/errors';
import { type JsonObject, own } from '../../core/json';
import { UNKNOWN } from '../../core/unknown';
import type { ResourceAddress } from '../../protocol/operation';
import type { Declarer, Grant } from '../../resource-types/access/grant';
import { grantsOf } from '../../resource-types/access/index';
import { placeholder } from '../../resource-types/access/placeholders';
import type { ResourceRecord } from '../../store/state';
import type { Run } from '../model/run';
import { recordToImport } from '../state/imported';
import { pendingOf, recordOf } from '../state/working-state';
import type { NamedUnknowns } from './named-unknowns';

/** What one resource allows and forbids on both sides of a run. */
interface DeclaredGrants {
  before: Grant[];
  /** Those of its pending deletes. Any of them may be gone already. */
  leftOver: Grant[];
  after: Grant[];
}

/** On Cloud Control, `Ref` may be made of attributes that the record lacks. */
export function refOrId(run: Run, record: ResourceRecord): string {
  try {
    return run.types.ref(record);
  } catch (error) {
    if (error instanceof CdkplaneError) return record.physicalId;
    throw error;
  }
}

function identityOf(run: Run, logicalId: string, record: ResourceRecord): Pick<Declarer, 'ref' | 'attribute'> {
  if (record.physicalId === UNKNOWN) {
    const { attributes } = run.types.get(record.resourceType);
    return {
      ref: placeholder(logicalId),
      attribute: (name) => placeholder(attributes.includes(name) ? `${logicalId}.${name}` : logicalId),
    };
  }
  const ref = refOrId(run, record);
  return { ref, attribute: (name) => String(own(record.attributes, name) ?? ref) };
}

export function recordedGrants(
  run: Run,
  logicalId: string,
  record: ResourceRecord,
  properties: JsonObject = record.properties,
): Grant[] {
  return grantsOf({ type: record.resourceType, properties, ...identityOf(run, logicalId, record) });
}

export function declaredGrants(
  address: ResourceAddress,
  start: Run,
  end: Run,
  unknowns: NamedUnknowns,
): DeclaredGrants {
  const read = (record: ResourceRecord, properties?: JsonObject): Grant[] =>
    recordedGrants(start, address.logicalId, record, properties);
  const [old, next] = [recordOf(start, address) ?? recordToImport(start, address), recordOf(end, address)];
  // A resource that stays must be named alike on both sides, though its update has dropped attributes.
  const stays = old && old.physicalId === next?.physicalId && old.resourceType === next.resourceType;
  return {
    before: old ? read(old) : [],
    leftOver: pendingOf(start, address).flatMap(({ record }) => read(record)),
    after: next ? read(stays ? old : next, unknowns.fill(address, next.properties)) : [],
  };
}
