import { isObject, type Json, type JsonObject, own } from '../../functions/core/json';
import { NESTED_STACK } from '../../functions/core/resource-types';
import { factsOf } from '../../functions/resource-types/facts';
import { evaluate } from '../../functions/template/evaluate';
import { referencesOf } from '../../functions/template/expression';
import type { CompiledResource, CompiledStack, Expression } from '../../functions/template/model';
import type { Provisioner } from './provisioner';
import type { StackResource } from './stack';

export function inDependencyOrder({ resources }: CompiledStack): Map<string, CompiledResource> {
  const ordered = new Map<string, CompiledResource>();
  const visit = (logicalId: string): void => {
    const definition = own(resources, logicalId);
    if (!definition || ordered.has(logicalId)) return;
    definition.dependencies.forEach(visit);
    ordered.set(logicalId, definition);
  };
  Object.keys(resources).forEach(visit);
  return ordered;
}

export async function resolve(
  expression: Expression,
  resources: ReadonlyMap<string, StackResource>,
  provisioner: Provisioner,
): Promise<Json | undefined> {
  const resource = (logicalId: string): StackResource => {
    const found = resources.get(logicalId);
    if (found) return found;
    throw new Error(`Unresolved resource dependencies [${logicalId}]`);
  };
  for (const { logicalId, attribute } of referencesOf(expression)) {
    if (attribute) await provisioner.ensureAttribute(resource(logicalId), attribute);
  }
  // Parameters and imports were filled in when the template was compiled.
  return evaluate(expression, {
    ref: (logicalId) => resource(logicalId).ref,
    attribute: (logicalId, name) => own(resource(logicalId).attributes, name) ?? null,
    parameter: () => null,
    imported: () => null,
  });
}

/** A stack's tags reach each of its resources that can have tags, and its nested stacks. */
export async function tagged(type: string, properties: JsonObject, tags: Record<string, string>): Promise<JsonObject> {
  const facts = await factsOf(type);
  const { property = '', form } = type === NESTED_STACK ? { property: 'Tags', form: 'list' } : (facts?.tagging ?? {});
  const isFixed = facts?.createOnly.some(([name]) => name === property);
  if (!form || isFixed || Object.keys(tags).length === 0) return properties;
  const declared = properties[property] ?? (form === 'map' ? {} : []);
  if (isObject(declared)) return { ...properties, [property]: { ...tags, ...declared } };
  const list = [declared].flat();
  const added = Object.entries(tags)
    .filter(([Key]) => !list.some((tag) => isObject(tag) && tag.Key === Key))
    .map(([Key, Value]) => ({ Key, Value, ...(form === 'launch-list' && { PropagateAtLaunch: true }) }));
  return { ...properties, [property]: [...list, ...added] };
}
