import { uniq } from 'es-toolkit/array';
import { mapValues, pick } from 'es-toolkit/object';
import { isObject, type Json, type JsonObject, mapStrings, same } from '../../core/json';
import type { Change } from '../../protocol/change-set';
import type { ResourceAddress } from '../../protocol/operation';
import { differsAt } from '../../resource-types/compare';
import type { Run } from '../model/run';
import { isNamedBy } from '../state/addresses';
import { recordOf, stateOf } from '../state/working-state';

// A stack that was taken over has its assets in the CDK's bootstrap storage, and its records say so. Its templates name
// our storage. A resource moves to ours when it changes for another reason, and until then the two names count as one.

/** From each name of the CDK's to ours. */
type Names = Readonly<Record<string, string>>;

const BASE64 = /^[A-Za-z0-9+/]{40,}={0,2}$/;

const namesOf = (run: Run): Names | undefined =>
  run.spec.takeOver ? undefined : stateOf(run, run.spec.stackName)?.bootstrapStorage;

const renamed = (text: string, from: string, to: string): string =>
  text.replace(/[a-z0-9]+(?:-[a-z0-9]+)+/g, (word) => (word === from ? to : word));

/** For comparing only. User data holds its assets' locations in base64. */
function withOurNames(value: Json, names: Names): Json {
  return mapStrings(value, (text) => {
    const plain = BASE64.test(text) ? `base64 ${Buffer.from(text, 'base64').toString('latin1')}` : text;
    return Object.entries(names).reduce((result, [theirs, ours]) => renamed(result, theirs, ours), plain);
  });
}

/** One policy may serve a resource that has moved and one that has not, so what it says of our storage holds for both. */
function coveringBoth(value: Json, names: Names): Json {
  if (Array.isArray(value)) return value.map((item) => coveringBoth(item, names));
  if (!isObject(value)) return value;
  if (value.Effect === undefined || value.Resource === undefined) {
    return mapValues(value, (item) => coveringBoth(item, names));
  }
  const declared = [value.Resource].flat();
  const theirs = Object.entries(names).flatMap(([name, ours]) =>
    declared.map((arn) => (typeof arn === 'string' ? arn.replace(new RegExp(`(?<=[:/])${ours}(?=/|$)`), name) : arn)),
  );
  const added = uniq(theirs).filter((arn) => !declared.includes(arn));
  return added.length > 0 ? { ...value, Resource: [...declared, ...added] } : value;
}

/** The properties that a resource is to have, given those that its template asks for. */
export function withBootstrapAssets(
  run: Run,
  address: ResourceAddress,
  type: string,
  declared: JsonObject,
): JsonObject {
  const names = namesOf(run);
  if (!names) return declared;
  const wanted = coveringBoth(declared, names) as JsonObject;
  const record = recordOf(run, address);
  if (record?.resourceType !== type || isNamedBy(run, 'recreate', address)) return wanted;

  const [before, after] = [
    withOurNames(run.reveal(record.properties), names),
    withOurNames(run.reveal(declared), names),
  ];
  if (same(before, after) && !record.attemptedProperties) {
    return run.spec.widensAssetPolicies && !same(wanted, declared) ? wanted : record.properties;
  }
  const fixed = run.types.get(type).replacedOn(run.types.layerFor(record));
  if (fixed.some((path) => differsAt(before, after, path))) return wanted;
  const unchanged = fixed.map(([name = '']) => name).filter((name) => !differsAt(before, after, [name]));
  return { ...wanted, ...pick(record.properties, unchanged) };
}

/** The policies wait for the first deploy that changes anything, since only then can a resource come to use our storage. */
export function mustWidenAssetPolicies(run: Run, changes: readonly Change[]): boolean {
  return namesOf(run) !== undefined && changes.length > 0 && !run.spec.widensAssetPolicies;
}
