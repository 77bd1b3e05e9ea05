import { mapValues } from 'es-toolkit/object';
import { isObject, type Json, type JsonObject } from '../../../core/json';
import { callIn } from '../../../template/expression';
import type { Reference } from '../../../template/model';

/** The value to write in place of a reference, or `undefined` to leave the reference. */
export type Inline = (reference: Reference) => Json | undefined;

const VARIABLE = /\$\{([^!}][^}]*)\}/g;

function referenceTo(dotted: string): Reference {
  const [logicalId = '', ...attribute] = dotted.trim().split('.');
  return attribute.length > 0 ? { logicalId, attribute: attribute.join('.') } : { logicalId };
}

/** A value becomes a variable of its own, because its text could otherwise be taken for one. */
function inlineInSub(argument: Json, inline: Inline): Json {
  const [text, given] = [argument].flat();
  if (typeof text !== 'string') return withInlined(argument, inline);
  const variables = mapValues(isObject(given) ? given : {}, (value) => withInlined(value, inline));
  const rewritten = text.replace(VARIABLE, (whole, name: string) => {
    const value = isObject(given) && Object.hasOwn(given, name) ? undefined : inline(referenceTo(name));
    if (value === undefined) return whole;
    const variable = `Cdkplane${Object.keys(variables).length}`;
    variables[variable] = value;
    return `\${${variable}}`;
  });
  return Array.isArray(argument) || rewritten !== text ? [rewritten, variables] : text;
}

/** A part of a template as it was written, with some of its references to resources replaced by their values. */
export function withInlined(value: Json, inline: Inline): Json {
  if (Array.isArray(value)) return value.map((item) => withInlined(item, inline));
  if (!isObject(value)) return value;
  const { name, argument = null } = callIn(value) ?? {};
  if (name === 'Fn::Sub') return { [name]: inlineInSub(argument, inline) };
  const parts = [argument].flat();
  const isReference = (name === 'Ref' || name === 'Fn::GetAtt') && parts.every((part) => typeof part === 'string');
  const inlined = isReference ? inline(referenceTo(parts.join('.'))) : undefined;
  return inlined ?? (mapValues(value, (item) => withInlined(item, inline)) as JsonObject);
}
