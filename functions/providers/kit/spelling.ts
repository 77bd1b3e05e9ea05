import { UNCOMPARED } from '../contract';

// AWS often stores a value in another spelling than it was given. A read gives the template's, so that it is no drift.

type MeansSame = (declared: string, live: string) => boolean;

const endsInName = (arn: string, name: string): boolean => arn.endsWith(`/${name}`) || arn.endsWith(`:${name}`);

/** Whether both name one resource, though one may be its ARN and the other its name or id. */
const namesSame: MeansSame = (left, right) => left === right || endsInName(left, right) || endsInName(right, left);

/** The declared spelling if it means the same as the live value, and otherwise the live value. */
export function asDeclared(
  declared: string | undefined,
  live: string | undefined,
  meansSame = namesSame,
): string | undefined {
  return declared && live && meansSame(declared, live) ? declared : live;
}

/** Compares two spellings by the form that AWS stores. */
export const sameOnce =
  (stored: (text: string) => unknown): MeansSame =>
  (declared, live) =>
    stored(declared) === stored(live);

export const sameIgnoringCase = sameOnce((text) => text.toLowerCase());

/** Does for each item of a list what `asDeclared` does for one value. */
export function eachAsDeclared(
  declared: readonly string[] | undefined,
  live: readonly string[] | undefined,
  meansSame: MeansSame,
): string[] | undefined {
  return live?.map((item) => declared?.find((wanted) => meansSame(wanted, item)) ?? item);
}

const isAlias = (key: string): boolean => /(^|:)alias\//.test(key);

/** Some services report a KMS key that was given by an alias under the key's own ARN. */
export function keyAsDeclared(declared: string | undefined, live: string | undefined): unknown {
  return declared && live && isAlias(declared) && !isAlias(live) ? UNCOMPARED : asDeclared(declared, live);
}

/** The value, unless AWS ignores the property as the resource is set up now. */
export const comparedIf = (applies: boolean | undefined, live: unknown): unknown => (applies ? live : UNCOMPARED);
