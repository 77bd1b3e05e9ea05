import { isObject, type Json, own, same } from '../../core/json';

/** The fields that say which item of a list this is, as opposed to how it is set up. */
const IDENTIFYING = /^(Key|Sid|Id|\w*Name)$/;

/** How many fields two items agree on. It is 0 for items that are named differently. */
function likeness(declared: Json, live: Json): number {
  if (!isObject(declared) || !isObject(live)) return 0;
  const keys = Object.keys(declared).filter((key) => declared[key] !== null);
  const agreed = keys.filter((key) => same(declared[key], own(live, key)));
  const names = keys.filter((key) => IDENTIFYING.test(key));
  if (names.length === 0) return agreed.length;
  return names.some((name) => agreed.includes(name)) ? keys.length + agreed.length : 0;
}

/**
 * Pairs the items of an unordered list, and gives the index of each declared item's live one. As many as possible get
 * one that `matches`. The rest get the most alike of those left over, if any is alike at all.
 */
export function pairItems(
  declared: readonly Json[],
  live: readonly Json[],
  matches: (declared: Json, live: Json) => boolean,
): (number | undefined)[] {
  const holders = new Map<number, number>();
  const entries = [...live.entries()];

  // A sparse item may match several live ones, so it gives way to an item that has no other choice.
  function assign(index: number, tried: Set<number>): boolean {
    const item = declared[index] ?? null;
    const free = entries.find(([at, other]) => !holders.has(at) && matches(item, other));
    const found =
      free ??
      entries.find(([at, other]) => {
        const holder = holders.get(at);
        return holder !== undefined && !tried.has(at) && matches(item, other) && assign(holder, tried.add(at));
      });
    if (found) holders.set(found[0], index);
    return found !== undefined;
  }

  // Most items are unchanged, and a list may have thousands, so identical ones are paired without a search.
  const places = new Map(entries.map(([at, item]) => [JSON.stringify(item), at]));
  for (const [index, item] of declared.entries()) {
    const at = places.get(JSON.stringify(item));
    if (at !== undefined) holders.set(at, index);
  }
  const identical = new Set(holders.values());
  const unmatched = [...declared.entries()].filter(([index]) => !identical.has(index) && !assign(index, new Set()));
  const paired = new Set<number>();
  const candidates = unmatched
    .filter(([, item]) => isObject(item))
    .flatMap(([index, item]) => entries.map(([at, other]) => ({ index, at, score: likeness(item, other) })))
    .filter(({ score }) => score > 0)
    .sort((left, right) => right.score - left.score);
  for (const { index, at } of candidates) {
    if (holders.has(at) || paired.has(index)) continue;
    holders.set(at, index);
    paired.add(index);
  }
  const partners = new Map([...holders].map(([at, index]) => [index, at]));
  return declared.map((_, index) => partners.get(index));
}
