import { mapValues, omit, omitBy, pick } from 'es-toolkit/object';
import * as z from 'zod';
import { isObject, type Json, type JsonObject, own, tryParseJson } from '../../core/json';
import { NESTED_STACK } from '../../core/resource-types';
import { jsonObject } from '../../protocol/message';
import type { DataOutput } from '../../protocol/take-over/task';

// The template with which CloudFormation keeps every resource when its stack is deleted. It notes what it replaced, so
// a take-over that is run again still finds the policies that the user wrote.

export const CDK_METADATA = 'AWS::CDK::Metadata';

const NOTE = 'CdkplaneTakeOver';
const OUTPUT_PREFIX = 'CdkplaneData';
const POLICIES = ['DeletionPolicy', 'UpdateReplacePolicy'];
/** An output is text, so a list is joined. An item may hold a comma. */
const LIST_SEPARATOR = '||';

/** By logical id. It is kept as text, in which CloudFormation evaluates nothing. */
const noteSchema = z.record(z.string(), jsonObject);

export function objectAt(holder: Json | undefined, key: string): JsonObject {
  const value = isObject(holder) ? own(holder, key) : undefined;
  return isObject(value) ? value : {};
}

export function resourcesOf(template: JsonObject): Record<string, JsonObject> {
  const resources = objectAt(template, 'Resources');
  return mapValues(resources, (_resource, logicalId) => objectAt(resources, String(logicalId)));
}

/** An empty section is the same as none. */
function withSections(template: JsonObject, sections: Record<string, JsonObject>): JsonObject {
  const filled = Object.entries(sections).filter(([name, one]) => name === 'Resources' || Object.keys(one).length > 0);
  return { ...omit(template, Object.keys(sections)), ...Object.fromEntries(filled) };
}

function withUrl(resource: JsonObject, TemplateURL: Json | undefined): JsonObject {
  if (TemplateURL === undefined) return resource;
  return { ...resource, Properties: { ...objectAt(resource, 'Properties'), TemplateURL } };
}

function noteIn(template: JsonObject): Record<string, JsonObject> | undefined {
  const text = own(objectAt(template, 'Metadata'), NOTE);
  return typeof text === 'string' ? noteSchema.safeParse(tryParseJson(text)).data : undefined;
}

export const isFromTakeOver = (template: JsonObject): boolean => noteIn(template) !== undefined;

/** The template as it was before any take-over changed it. */
export function originalOf(template: JsonObject): JsonObject {
  const note = noteIn(template);
  const restore = (resource: JsonObject, logicalId: string): JsonObject => {
    const replaced = own(note, logicalId);
    if (!replaced) return resource;
    return withUrl({ ...omit(resource, POLICIES), ...pick(replaced, POLICIES) }, replaced.TemplateURL);
  };
  const isOurs = (_output: Json, key: string): boolean => note !== undefined && key.startsWith(OUTPUT_PREFIX);
  return withSections(template, {
    Metadata: omit(objectAt(template, 'Metadata'), [NOTE]),
    Resources: mapValues(resourcesOf(template), restore),
    Outputs: omitBy(objectAt(template, 'Outputs'), isOurs) as JsonObject,
  });
}

/** A nested stack itself is deleted with its parent. Were it retained, it would go on owning its resources. */
const deletionPolicyFor = (type: Json | undefined): string => (type === NESTED_STACK ? 'Delete' : 'Retain');

const outputKey = (index: number): string => `${OUTPUT_PREFIX}${index + 1}`;

function outputFor({ logicalId, attribute, isList }: DataOutput): JsonObject {
  const value = { 'Fn::GetAtt': [logicalId, attribute] };
  return { Value: isList ? { 'Fn::Join': [LIST_SEPARATOR, value] } : value };
}

/** `nestedUrls` are those of the nested stacks' own retained templates, by logical id. */
export function withRetain(
  original: JsonObject,
  nestedUrls: Readonly<Record<string, string>>,
  dataOutputs: readonly DataOutput[],
): JsonObject {
  const resources = resourcesOf(original);
  const replaced: Record<string, JsonObject> = {};
  for (const [logicalId, resource] of Object.entries(resources)) {
    if (resource.Type === CDK_METADATA) continue;
    const url = own(nestedUrls, logicalId);
    replaced[logicalId] = {
      ...pick(resource, POLICIES),
      ...(url && pick(objectAt(resource, 'Properties'), ['TemplateURL'])),
    };
    const policies = { DeletionPolicy: deletionPolicyFor(resource.Type), UpdateReplacePolicy: 'Retain' };
    resources[logicalId] = withUrl({ ...resource, ...policies }, url);
  }
  const outputs = Object.fromEntries(dataOutputs.map((output, index) => [outputKey(index), outputFor(output)]));
  return withSections(original, {
    Metadata: { ...objectAt(original, 'Metadata'), [NOTE]: JSON.stringify(replaced) },
    Resources: resources,
    Outputs: { ...objectAt(original, 'Outputs'), ...outputs },
  });
}

/** Whether deleting the stack leaves this resource, or for a nested stack leaves the decision to that stack. */
export function isSafeToDelete(template: JsonObject, logicalId: string, type: string): boolean {
  return objectAt(objectAt(template, 'Resources'), logicalId).DeletionPolicy === deletionPolicyFor(type);
}

/** The value that the output at this place in `withRetain`'s list has. */
export function dataIn(outputs: Record<string, string>, { isList }: DataOutput, index: number): Json | undefined {
  const text = own(outputs, outputKey(index));
  if (text === undefined || !isList) return text;
  return text === '' ? [] : text.split(LIST_SEPARATOR);
}
