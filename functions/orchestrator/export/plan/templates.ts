import { mapValues, omit, pick } from 'es-toolkit/object';
import { isObject, type JsonObject } from '../../../core/json';
import { PLACEHOLDER_TYPE } from '../../../resource-types/export';
import { sectionOf } from '../../../template/structure';
import { PLACEHOLDER } from './model';
import { type Inline, withInlined } from './references';

// The templates that one stack goes through. Each keeps a resource's own expressions, so that CloudFormation finds no
// change in it from one to the next, and none gains a name that was generated.

const RETAINED = { DeletionPolicy: 'Retain', UpdateReplacePolicy: 'Retain' };

export const definitionsOf = (template: JsonObject): Record<string, JsonObject> =>
  mapValues(sectionOf(template, 'Resources'), (definition) => (isObject(definition) ? definition : {}));

export function withDefinitions(
  template: JsonObject,
  change: (definition: JsonObject, logicalId: string) => JsonObject,
): JsonObject {
  return { ...template, Resources: mapValues(definitionsOf(template), change) };
}

/** An import can add neither outputs, tags nor other resources, so the stack is created first. */
export function emptyTemplate(template: JsonObject): JsonObject {
  return { ...omit(template, ['Outputs']), Resources: { [PLACEHOLDER]: { Type: PLACEHOLDER_TYPE, ...RETAINED } } };
}

/** Adds resources to the template of the step before. What they say of a resource that is still absent is written out. */
export function withImports(
  before: JsonObject,
  template: JsonObject,
  logicalIds: readonly string[],
  recorded: Inline,
): JsonObject {
  const [held, declared] = [definitionsOf(before), definitionsOf(template)];
  const isAbsent = (id: string): boolean =>
    Object.hasOwn(declared, id) && !Object.hasOwn(held, id) && !logicalIds.includes(id);
  const inline: Inline = (reference) => (isAbsent(reference.logicalId) ? recorded(reference) : undefined);
  const added = mapValues(pick(declared, logicalIds), ({ DependsOn = [], ...definition }) => {
    const after = [DependsOn].flat().filter((id) => !isAbsent(String(id)));
    const inlined = mapValues(definition, (value) => withInlined(value, inline));
    return { ...inlined, ...(after.length > 0 && { DependsOn: after }), ...RETAINED };
  });
  return { ...before, Resources: { ...held, ...added } };
}

/** A rollback would otherwise delete a policy that was only written again, or have a handler empty a bucket. */
export const retainingAll = (template: JsonObject): JsonObject =>
  withDefinitions(template, (definition) => ({ ...definition, ...RETAINED }));

export const retainsAll = (template: JsonObject): boolean =>
  Object.values(definitionsOf(template)).every(({ DeletionPolicy }) => DeletionPolicy === 'Retain');

export const isEmptyTemplate = (template: JsonObject): boolean =>
  Object.keys(definitionsOf(template)).join() === PLACEHOLDER;
