import { type Json, same } from '../../core/json';

// Helpers for a provider's read, which gives AWS's reply the spelling of a template.

const endsInName = (arn: string, name: string): boolean => arn.endsWith(`/${name}`) || arn.endsWith(`:${name}`);

/** Whether both name one resource, though one may be its ARN and the other its name or id. */
const namesSame = (left: string, right: string): boolean =>
  left === right || endsInName(left, right) || endsInName(right, left);

/** The declared spelling if it means the same as the live value, and otherwise the live value. */
export function asDeclared(
  declared: string | undefined,
  live: string | undefined,
  meansSame: (declared: string, live: string) => boolean = namesSame,
): string | undefined {
  return declared !== undefined && live !== undefined && meansSame(declared, live) ? declared : live;
}

export const sameIgnoringCase = (left: string, right: string): boolean => left.toLowerCase() === right.toLowerCase();

/**
 * Reads a policy that one resource writes on several holders. It gives one live document, a changed one if there is any,
 * and the holders that have that or the declared one. It gives `undefined` when no holder has a policy.
 */
export async function policyOnEach<Holder>(
  holders: readonly Holder[],
  declared: Json | undefined,
  get: (holder: Holder) => Promise<Json | undefined>,
): Promise<{ PolicyDocument: Json; holders: Holder[] } | undefined> {
  const documents: (Json | undefined)[] = [];
  for (const holder of holders) documents.push(await get(holder));
  const found = documents.filter((document) => document !== undefined);
  const PolicyDocument = found.find((document) => !same(document, declared)) ?? found[0];
  if (PolicyDocument === undefined) return undefined;
  const hasIt = (document: Json | undefined): boolean => same(document, PolicyDocument) || same(document, declared);
  return { PolicyDocument, holders: holders.filter((_, index) => hasIt(documents[index])) };
}
