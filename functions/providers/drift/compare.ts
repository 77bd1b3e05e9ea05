import { uniqBy } from 'es-toolkit/array';
import { isObject, type Json, type JsonObject, keysOf, own, same, tryParseJson } from '../../core/json';
import { holdsUnknown } from '../../core/unknown';
import { holdsMasked } from '../../protocol/masked';
import { HIDDEN, holdsSecret } from '../../secrets/tokens';
import { UNCOMPARED, UNREADABLE } from '../contract';
import { toDecimal, toFlag } from '../kit/values';
import { DOCUMENT, type Layout, POLICY } from './layout';
import { pairItems } from './pairing';
import { canonicalPolicy, isPolicy } from './policy';

/** A path is dotted, with the declared list's indexes. An added item follows the declared ones. `null` is "not set". */
export interface PropertyDifference {
  path: string;
  /** The path's steps, since a key may hold a dot. */
  at: readonly string[];
  expected: Json;
  actual: Json;
}

/** A declared value that was not compared. */
export interface SkippedPath {
  path: string;
  reason: 'write-only' | 'secret' | 'unknown' | 'unreadable';
}

export interface Comparison<Value = JsonObject> {
  differences: PropertyDifference[];
  skipped: SkippedPath[];
  /** The declared value, with the live one wherever they differ. An update from this to the declared one reverts. */
  current: Value;
}

type Value = Json | undefined;
type Compared = Comparison<Value>;

interface Place {
  path: readonly string[];
  layout: Layout;
  /** An update replaces a list's item as a whole, so it must be told all of a changed one. */
  inItem?: boolean;
}

export const hidesValue = (value: unknown): boolean => holdsMasked(value) || holdsSecret(value);

const isMarker = (live: Value): boolean => live === UNCOMPARED || live === UNREADABLE;

/** The live value without what a read could not give, and without the objects that held nothing else. */
function withoutMarkers(live: Value): Value {
  if (typeof live !== 'object' || live === null) return isMarker(live) ? undefined : live;
  if (Array.isArray(live)) return live.map(withoutMarkers).filter((item) => item !== undefined);
  const entries = Object.entries(live).map(([key, item]) => [key, withoutMarkers(item)]);
  const kept = entries.filter(([, item]) => item !== undefined);
  return kept.length === 0 && entries.length > 0 ? undefined : Object.fromEntries(kept);
}

const agreed = (declared: Value): Compared => ({ differences: [], skipped: [], current: declared });

const skip = (declared: Value, { path }: Place, reason: SkippedPath['reason']): Compared => ({
  ...agreed(declared),
  skipped: [{ path: path.join('.'), reason }],
});

function differ(declared: Value, live: Value, { path }: Place): Compared {
  const current = withoutMarkers(live);
  const difference = { path: path.join('.'), at: path, expected: declared ?? null, actual: current ?? null };
  return { differences: [difference], skipped: [], current };
}

function joined(declared: Value, parts: readonly Compared[], current: () => Value): Compared {
  const differences = parts.flatMap((part) => part.differences);
  const skipped = parts.flatMap((part) => part.skipped);
  return { differences, skipped, current: differences.length > 0 ? current() : declared };
}

/** Services leave out what is empty or switched off. */
const isBlank = (value: Value): boolean =>
  value === undefined || value === null || value === '' || toFlag(value) === false;

function sameScalar(declared: Value, live: Value, { form }: Layout): boolean {
  if (form !== 'typed' && typeof declared === 'string' && typeof live === 'string') return declared === live;
  return toFlag(toDecimal(declared)) === toFlag(toDecimal(live));
}

function parsed(value: Value): Value {
  return typeof value === 'string' && /^\s*[{[]/.test(value) ? (tryParseJson(value) ?? value) : value;
}

/** The live tags that the template declares, in the template's form. Others add tags of their own. */
function declaredTags(declared: Json, live: Value): Value {
  if (typeof live !== 'object' || live === null) return live;
  const items: Json[] = Array.isArray(live) ? live : Object.entries(live).map(([Key, Value]) => ({ Key, Value }));
  const keyOf = (tag: Json): string => (isObject(tag) ? String(tag.Key ?? tag.TagKey ?? tag.key) : '');
  const keys = Array.isArray(declared) ? declared.map(keyOf) : Object.keys(declared ?? {});
  const kept = items.filter((tag) => keys.includes(keyOf(tag)));
  if (Array.isArray(declared)) return kept;
  return Object.fromEntries(kept.filter(isObject).map((tag) => [keyOf(tag), tag.Value ?? '']));
}

/** An object such as `{ Block: {} }` is a choice, although all that it declares is empty. */
function isOtherChoice(declared: JsonObject, live: JsonObject): boolean {
  const [name, ...others] = Object.keys(declared);
  if (name === undefined || others.length > 0 || !same(declared[name], {})) return false;
  return own(live, name) === undefined && Object.values(live).some(isObject);
}

function compareFields(declared: JsonObject, live: JsonObject, place: Place): Compared {
  const { path, layout, inItem } = place;
  const keys = layout.form === 'fields' ? Object.keys(declared) : keysOf(declared, live);
  const parts = keys.map((key): [string, Compared] => {
    const [wanted, found] = [own(declared, key) ?? undefined, own(live, key) ?? undefined];
    const below = { path: [...path, key], layout: layout.field(key), inItem };
    if (layout.form === 'fields') {
      const areTags = key.endsWith('Tags') && typeof wanted === 'object';
      // Templates write "" for "not set".
      const isUnset = wanted === undefined || (wanted === '' && below.layout.form !== 'fields');
      if (isUnset) return [key, agreed(own(declared, key))];
      return [key, compareValues(wanted, areTags ? declaredTags(wanted, found) : found, below)];
    }
    if (wanted === undefined) return [key, found === undefined ? agreed(undefined) : differ(wanted, found, below)];
    const isRemoved = found === undefined && wanted !== '' && !below.layout.writeOnly;
    return [key, isRemoved ? differ(wanted, found, below) : compareValues(wanted, found, below)];
  });
  const compared = parts.map(([, part]) => part);
  return joined(declared, compared, () => {
    const whole = inItem ? withoutMarkers(live) : undefined;
    const undeclared = Object.entries(isObject(whole) ? whole : {}).filter(([key]) => !keys.includes(key));
    const entries = parts.flatMap(([key, { current }]) => (current === undefined ? [] : [[key, current]]));
    return Object.fromEntries([...undeclared, ...entries]);
  });
}

function compareLists(declared: Json[], found: Json[], { path, layout }: Place): Compared {
  // A service keeps one of each item of an unordered list.
  const distinct = (items: Json[]): [number, Json][] =>
    uniqBy([...items.entries()], ([index, item]) => (layout.ordered ? index : JSON.stringify(item)));
  const [wanted, live] = [distinct(declared), distinct(found).map(([, item]) => item)];
  const itemLayout = layout.item();
  const at = (index: number): Place => ({ path: [...path, String(index)], layout: itemLayout, inItem: true });
  const partners = layout.ordered
    ? wanted.map(([index]) => (index < live.length ? index : undefined))
    : pairItems(
        wanted.map(([, item]) => item),
        live,
        (item, other) => compareValues(item, other, at(0)).differences.length === 0,
      );
  const paired = new Set(partners);
  const parts = [
    ...wanted.map(([index, item], position) => {
      const partner = partners[position];
      return partner === undefined ? differ(item, undefined, at(index)) : compareValues(item, live[partner], at(index));
    }),
    ...live
      .filter((_, index) => !paired.has(index))
      .map((item, index) => differ(undefined, item, at(declared.length + index))),
  ];
  return joined(declared, parts, () => parts.map(({ current }) => current).filter((item) => item !== undefined));
}

/** Either side may be JSON text. What is there now keeps the form that the template uses. */
function compareDocuments(declared: Json, live: Json, { path }: Place): Compared {
  const [wanted, found] = [parsed(declared), parsed(live)];
  const compared =
    isPolicy(wanted) && isObject(found)
      ? compareParts(canonicalPolicy(wanted, wanted), canonicalPolicy(found, wanted), { path, layout: POLICY })
      : compareParts(wanted, found, { path, layout: DOCUMENT });
  return joined(declared, [compared], () => {
    const current = hidesValue(declared) || compared.skipped.length > 0 ? compared.current : found;
    return typeof declared === 'string' ? JSON.stringify(current) : current;
  });
}

function compareParts(declared: Value, live: Value, place: Place): Compared {
  if (typeof declared !== 'object' || declared === null) {
    const isSame = sameScalar(declared, live, place.layout) || (live === undefined && isBlank(declared));
    if (isSame) return agreed(declared);
    // Some services give numbers and flags as text, which would look like a second difference.
    const typed = typeof declared === 'number' ? toDecimal(live) : typeof declared === 'boolean' ? toFlag(live) : live;
    return differ(declared, typed as Value, place);
  }
  if (Array.isArray(declared) && Array.isArray(live)) return compareLists(declared, live, place);
  if (isObject(declared) && isObject(live)) {
    return isOtherChoice(declared, live) ? differ(declared, live, place) : compareFields(declared, live, place);
  }
  if (live !== undefined) return differ(declared, live, place);
  // Nothing is there, which is right if the template declares nothing that a read would show.
  const compared = compareParts(declared, Array.isArray(declared) ? [] : {}, place);
  return compared.differences.length === 0 ? compared : differ(declared, live, place);
}

function compareValues(declared: Json, live: Value, place: Place): Compared {
  const { layout } = place;
  if (layout.writeOnly || live === UNCOMPARED) return skip(declared, place, 'write-only');
  if (layout.unhandled || live === UNREADABLE) return skip(declared, place, 'unreadable');
  if (typeof declared === 'string') {
    if (hidesValue(declared)) return skip(declared, place, 'secret');
    if (holdsUnknown(declared)) return skip(declared, place, 'unknown');
  }
  if (live === undefined || layout === POLICY) return compareParts(declared, live, place);
  const isText = typeof declared === 'string' || typeof live === 'string';
  const areDocuments = isText ? [declared, live].every((side) => typeof parsed(side) === 'object') : isPolicy(declared);
  return areDocuments ? compareDocuments(declared, live, place) : compareParts(declared, live, place);
}

/**
 * Compares the declared paths with the live properties. A secret is never compared. A live value may repeat one, or be
 * one that was moved, so no live value is shown from a top-level property that holds a secret.
 */
export function compareProperties(declared: JsonObject, live: JsonObject, layout: Layout): Comparison {
  const { differences, skipped, current } = compareFields(declared, live, { path: [], layout });
  const masked = differences.map(({ path, at, expected, actual }) => ({
    path,
    at,
    expected: hidesValue(expected) ? HIDDEN : expected,
    actual: actual !== null && hidesValue(own(declared, at[0] ?? '')) ? HIDDEN : actual,
  }));
  return { differences: masked, skipped, current: isObject(current) ? current : {} };
}
