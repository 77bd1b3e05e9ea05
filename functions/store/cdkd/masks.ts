import { omit } from 'es-toolkit/object';
import { isObject, type Json, type JsonObject, mapStrings, stringsOf } from '../../core/json';
import { holdsMasked, MASKED, maskedNames } from '../../protocol/masked';
import type { ResourceRecord, StackState } from '../state';

// cdkd stores `***` in place of a NoEcho value. A run has `MASKED` there instead, which no real value can be taken for.
// Masks are found by their text, so nothing depends on how cdkd spells the paths that it lists.

const MASK = '***';
const FIRST_MASKING_VERSION = 11;

/** Each of these says that a record's properties hold a mask. */
const PROPERTY_MARKS = [
  'noEchoLeaves',
  'noEchoExactEchoLeaves',
  'maskedPropertyFingerprints',
  'maskedPropertyInputFingerprints',
  'hasUnreadValues',
];

export const mayMask = ({ version = 0 }: Pick<StackState, 'version'>): boolean => version >= FIRST_MASKING_VERSION;
export const holdsMask = (value: unknown): boolean => [...stringsOf(value)].some((text) => text.includes(MASK));

export const hasEntries = (value: unknown): boolean =>
  Array.isArray(value) || isObject(value) ? Object.keys(value).length > 0 : Boolean(value);

/** Where `***` is a mask: anywhere in a text, only where it is the whole text, or nowhere. */
type Scope = 'anywhere' | 'whole' | 'nowhere';

/** The scope for the properties of these records, which are versions of one resource. */
export function maskScope(state: Pick<StackState, 'version'>, ...records: (ResourceRecord | undefined)[]): Scope {
  const has = (field: string): boolean => records.some((record) => hasEntries(record?.[field]));
  if (PROPERTY_MARKS.some(has)) return 'anywhere';
  if (has('literalAsterisks')) return 'nowhere';
  if (has('noEchoAttributeNames')) return 'anywhere';
  // A value that is nothing but the mask counts as one even if no field lists it.
  return mayMask(state) ? 'whole' : 'nowhere';
}

export function readMasks(values: JsonObject, scope: Scope): JsonObject {
  if (scope === 'nowhere') return values;
  return mapStrings(values, (text) => (scope === 'anywhere' || text === MASK ? text.replaceAll(MASK, MASKED) : text));
}

/** Converts a record in place. */
export function readRecordMasks(record: ResourceRecord, state: Pick<StackState, 'version'>): void {
  const scope = maskScope(state, record);
  const attributeScope = hasEntries(record.noEchoAttributeNames) ? 'anywhere' : scope;
  if (attributeScope === 'anywhere') record.physicalId = record.physicalId.replaceAll(MASK, MASKED);
  record.properties = readMasks(record.properties, scope);
  if (record.attemptedProperties) record.attemptedProperties = readMasks(record.attemptedProperties, scope);
  if (record.propertiesBeforeDrift) record.propertiesBeforeDrift = readMasks(record.propertiesBeforeDrift, scope);
  if (record.attributes) record.attributes = readMasks(record.attributes, attributeScope);
}

export function writeMasks<T>(document: T): T {
  return holdsMasked(document)
    ? (mapStrings(document as Json, (text) => text.replaceAll(MASKED, MASK)) as T)
    : document;
}

/** The record with the marks that let the next run tell its masks from real asterisks. */
export function withCurrentMarks(record: ResourceRecord, state: StackState): ResourceRecord {
  const { physicalId, properties, attemptedProperties, attributes = {} } = record;
  const hasMaskedProperty = holdsMasked([physicalId, properties, attemptedProperties, record.propertiesBeforeDrift]);
  const maskedAttributes = maskedNames(attributes);
  const hasAsterisks = mayMask(state) && holdsMask([properties, attemptedProperties, attributes]);
  return {
    ...(omit(record, hasMaskedProperty ? [] : PROPERTY_MARKS) as ResourceRecord),
    noEchoAttributeNames: maskedAttributes.length > 0 ? maskedAttributes : undefined,
    literalAsterisks: (hasAsterisks && !hasMaskedProperty) || undefined,
  };
}
