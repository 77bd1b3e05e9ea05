import { pickBy } from 'es-toolkit/object';
import { isObject, type Json, type JsonObject, mapStrings, stringsOf } from '../../../core/json';
import { UNKNOWN } from '../../../core/unknown';
import { listed, type ResourceToImport, type Run, shortAddress, UNTIL_COMMITTED, warn } from '../../../engine';
import { MASKED } from '../../../protocol/masked';
import { dotted, overlaps } from '../../../resource-types/compare';
import { holdsSecret } from '../../../secrets/tokens';
import type { ResourceRecord } from '../../../store/state';
import { type Found, livePropertiesOf, withMark } from './read-records';

/** A read skips an unknown value. It compares this one, and so gives the live value in its place. */
const STAND_IN = 'known-after-deploy';

/** `created` is the record that a create would make. */
export function recordToRead(created: ResourceRecord, physicalId: string): ResourceRecord {
  const { resourceType, dependencies, constructPath, provisionedBy } = created;
  const properties = mapStrings(created.properties, (text) => (text === UNKNOWN ? STAND_IN : text));
  return { physicalId, resourceType, properties, dependencies, constructPath, provisionedBy, ...UNTIL_COMMITTED };
}

function withMasks(value: Json, masks: (path: string, value: Json) => boolean, at: string[] = []): Json {
  if (at.length > 0 && masks(dotted(at), value)) return MASKED;
  if (Array.isArray(value)) return value.map((item, index) => withMasks(item, masks, [...at, String(index)]));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withMasks(item, masks, [...at, key])]));
}

/**
 * A value that could not be compared is masked, so the deploy sends it. The exceptions are taken to match: where sending
 * would replace the resource, and anywhere in one that holds data, whose password or secret it would overwrite.
 */
function withUnreadMasked(run: Run, resource: ResourceToImport, live: JsonObject, { skipped }: Found): JsonObject {
  const { record } = resource;
  const info = run.types.get(record.resourceType);
  const createOnly = info.replacedOn(run.types.layerFor(record)).map(dotted);
  const isAssumed = (path: string): boolean => info.stateful || createOnly.some((fixed) => overlaps(fixed, path));
  const unread = skipped.map(({ path, reason }) => ({ path: dotted(path.split('.')), reason }));
  const isUnread = (path: string, value: Json): boolean =>
    typeof value === 'string' && holdsSecret(value)
      ? true
      : unread.some((one) => one.reason !== 'secret' && one.path === path);

  const assumed = new Set<string>();
  const masks = (path: string, value: Json): boolean => {
    if (value === STAND_IN) return true;
    if (!isUnread(path, value)) return false;
    if (!isAssumed(path)) return true;
    if (![...stringsOf(value)].includes(STAND_IN)) assumed.add(path);
    return false;
  };
  const properties = withMasks(live, masks) as JsonObject;
  if (assumed.size > 0) {
    const names = `${listed([...assumed])} of ${shortAddress(run, resource)}`;
    warn(run, `The import cannot read ${names}. It takes the template's word for that, and does not send it.`);
  }
  return properties;
}

/** A read-only plan may be made by anyone, for any resource, so it gets no attribute that could be a secret. */
function harmless(attributes: JsonObject, physicalId: string): JsonObject {
  const isHarmless = (value: Json): boolean =>
    typeof value === 'string' && (value.startsWith('arn:') || physicalId.includes(value));
  return pickBy(attributes, isHarmless) as JsonObject;
}

/** The record of a resource as it was found. */
export function importedRecord(
  run: Run,
  resource: ResourceToImport,
  reading: Found,
  isReadOnlyPlan: boolean,
): ResourceRecord {
  const { record } = resource;
  const { physicalId = record.physicalId, attributes = {} } = reading;
  const properties = withUnreadMasked(run, resource, livePropertiesOf(run, record, reading), reading);
  return {
    ...record,
    physicalId,
    attributes: isReadOnlyPlan ? harmless(attributes, physicalId) : attributes,
    ...withMark(properties),
  };
}
