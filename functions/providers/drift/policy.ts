import { isObject, type Json, type JsonObject } from '../../core/json';

// AWS rewrites the policies that it stores. These functions give every spelling of a policy one form.

/** A policy without a version has this one. */
const FIRST_VERSION = '2008-10-17';

const listed = (value: Json): Json[] => (Array.isArray(value) ? value : [value]);

/** A WAF rule has a `Statement` too, but no effect. */
export const isPolicy = (value: Json | undefined): value is JsonObject =>
  isObject(value) && listed(value.Statement ?? null).every((item) => isObject(item) && item.Effect !== undefined);

function mapEntries(value: Json, change: (item: Json, key: string) => Json): Json {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, change(item, key)]));
}

function respelled(value: Json, change: (text: string) => string): Json[] {
  return listed(value).map((item) => (typeof item === 'object' ? item : change(String(item))));
}

const withLowerCaseService = (action: string): string => action.replace(/^[\w-]+:/, (prefix) => prefix.toLowerCase());

const rootAsAccount = (principal: string): string => principal.replace(/^arn:[^:]+:iam::(\d{12}):root$/, '$1');

function canonicalElement(value: Json, name: string): Json {
  if (/^(Not)?Action$/.test(name)) return respelled(value, withLowerCaseService);
  if (/^(Not)?Resource$/.test(name)) return listed(value);
  if (/^(Not)?Principal$/.test(name)) {
    return mapEntries(value === '*' ? { AWS: '*' } : value, (principals) => respelled(principals, rootAsAccount));
  }
  if (name === 'Condition') return mapEntries(value, (tests) => mapEntries(tests, (item) => respelled(item, String)));
  return name === 'Sid' && value === '' ? null : value;
}

/** Some services give a policy an `Id`, so it counts only where the declared policy has one. */
export function canonicalPolicy(policy: JsonObject, declared: JsonObject): JsonObject {
  const { Id = null, Version = FIRST_VERSION, Statement = [], ...rest } = policy;
  return {
    ...rest,
    ...(declared.Id !== undefined && { Id }),
    Version,
    Statement: listed(Statement).map((statement) => mapEntries(statement, canonicalElement)),
  };
}
