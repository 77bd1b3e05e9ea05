import { arnOf, type Environment } from '../../../core/environment';
import { type Json, type JsonObject, mapStrings, stringsOf, tryParseJson } from '../../../core/json';

const SHORTHAND = 'execute-api:/';

/**
 * API Gateway returns a policy with one more level of escapes than it was given. It also writes out each resource that
 * starts with `execute-api:/`, which is how a template names the API before it has an id.
 */
export function livePolicy(
  { id, policy }: { id?: string; policy?: string },
  declared: JsonObject | undefined,
  environment: Environment,
): Json | undefined {
  if (!policy) return undefined;
  const document = tryParseJson(policy) ?? tryParseJson(String(tryParseJson(`"${policy}"`))) ?? policy;
  const prefix = arnOf(environment, 'execute-api', `${id}/`);
  const short = [...stringsOf(declared)].filter((text) => text.startsWith(SHORTHAND));
  return mapStrings(document, (text) => short.find((name) => prefix + name.slice(SHORTHAND.length) === text) ?? text);
}
