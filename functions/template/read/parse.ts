import { isObject, type Json, type JsonObject } from '../../core/json';
import { enforceLimit } from '../../core/limits';
import type { Template } from '../model';
import { at, invalid } from '../refusal';
import { enforceDepthOf, SizeBudget } from '../size';
import { checkStructure, usesTransforms } from '../structure';
import { decodeText } from './decode';
import { readJson } from './json';
import { readYaml } from './yaml';

/** Reads JSON or YAML, whatever it holds. */
export function readText(source: Uint8Array | string, origin: string): Json {
  enforceLimit('templateBytes', Buffer.byteLength(source), origin);
  const raw = typeof source === 'string' ? source : decodeText(source, origin);
  const text = raw.replace(/^\uFEFF+/, '').replace(/\r\n?/g, '\n');
  if (text.trimStart().startsWith('```')) {
    throw invalid(origin, 'this starts with a Markdown fence. Remove the ``` lines.');
  }
  return /^\s*(\{|\/[/*])/.test(text) ? readJson(text, origin) : readYaml(text, origin);
}

/** CDK leaves `Resources` out of an empty stack. In any other template, that is a mistake. */
function completed(body: JsonObject): JsonObject {
  const synthesized = isObject(body.Rules) && body.Rules.CheckBootstrapVersion !== undefined;
  return synthesized && body.Resources === undefined ? { ...body, Resources: {} } : body;
}

/** Reads JSON or YAML, as bytes, text or an object, and checks its structure. */
export function parseTemplate(source: Uint8Array | string | JsonObject, origin: string): Template {
  const document = typeof source === 'string' || ArrayBuffer.isView(source) ? readText(source, origin) : source;
  if (document === null) throw invalid(origin, 'the template is empty.');
  if (!isObject(document)) {
    throw invalid(origin, 'this is not a template, which is an object with a Resources section.');
  }
  const body = completed(document);
  enforceDepthOf(body, origin);
  new SizeBudget(origin).spendOn(body);
  // A transform may change any part, so such a template is checked only when it is compiled.
  if (!usesTransforms(body)) at(origin, () => checkStructure(body));
  return { origin, body };
}
