import { chunk } from 'es-toolkit/array';
import { isObject, type Json, type JsonObject, own } from '../../core/json';
import { type ResourceSchema, shapeAt, typesOf } from '../../resource-types/schema/resource-schema';
import { holdsSecret, TOKEN_START } from '../../secrets/tokens';
import { type Attributes, ProvisioningError } from '../contract';

// The template of a helper stack, and the way back from its outputs to `Ref` and attributes.

export interface HelperTemplate {
  Description?: string;
  Parameters?: JsonObject;
  Resources: JsonObject;
  Outputs: JsonObject;
}

/** A template, and the values of its NoEcho parameters. */
export interface Submission {
  template: HelperTemplate;
  secrets: Record<string, string>;
}

/** The one resource of a helper stack. */
export interface HeldResource {
  logicalId: string;
  type: string;
  /** With each secret resolved. */
  properties: JsonObject;
  /** The same with a token for each secret, which shows where the secrets are. */
  unresolved: JsonObject;
}

export interface OutputAttribute {
  name: string;
  isList: boolean;
}

/** A parameter's value has at most 4,096 bytes, and a character has up to four. */
const CHARACTERS_PER_PARAMETER = 1_000;
/** An output is text, so a list is joined. An item may hold a comma. */
const LIST_SEPARATOR = '||';

export const REF_OUTPUT = 'Ref';

const outputKeyOf = (attribute: string): string => `GetAtt${attribute.replace(/[^A-Za-z0-9]/g, '0')}`;

export function outputAttributes(names: readonly string[], schema: ResourceSchema | undefined): OutputAttribute[] {
  return names.map((name) => ({
    name,
    isList: schema !== undefined && typesOf(shapeAt(schema, name.split('.'))).includes('array'),
  }));
}

export function outputsFor(logicalId: string, attributes: readonly OutputAttribute[]): JsonObject {
  const entries = attributes.map(({ name, isList }) => {
    const value = { 'Fn::GetAtt': [logicalId, name] };
    return [outputKeyOf(name), { Value: isList ? { 'Fn::Join': [LIST_SEPARATOR, value] } : value }];
  });
  return { [REF_OUTPUT]: { Value: { Ref: logicalId } }, ...Object.fromEntries(entries) };
}

export function attributesIn(outputs: Record<string, string>, attributes: readonly OutputAttribute[]): Attributes {
  const entries = attributes.map(({ name, isList }) => {
    const text = own(outputs, outputKeyOf(name));
    if (text === undefined || !isList) return [name, text];
    return [name, text === '' ? [] : text.split(LIST_SEPARATOR)];
  });
  return Object.fromEntries(entries);
}

/** Rewrites each text that holds a secret. Resolving changes no list or key, so the two values have one shape. */
function mapSecrets(value: Json, unresolved: Json | undefined, change: (secret: string) => Json): Json {
  if (typeof value === 'string') return holdsSecret(unresolved) ? change(value) : value;
  if (Array.isArray(value) && Array.isArray(unresolved))
    return value.map((item, index) => mapSecrets(item, unresolved[index], change));
  if (!isObject(value) || !isObject(unresolved)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapSecrets(item, own(unresolved, key), change)]),
  );
}

/**
 * An attribute or a secret may look like a function or a dynamic reference. A template has no way to quote those, and
 * CloudFormation would evaluate them with our permissions.
 */
function assertLiteral(value: Json, place: string): void {
  const keys = isObject(value) ? Object.keys(value) : [];
  const isCall = keys.join() === 'Ref' || keys.some((key) => key.startsWith('Fn::'));
  if (isCall || (typeof value === 'string' && value.includes(TOKEN_START))) {
    throw new ProvisioningError(
      `${place} has a value that looks like ${isCall ? 'an intrinsic function' : 'a dynamic reference'}, which ` +
        'CloudFormation would evaluate in the helper stack. Change the attribute, parameter or secret that it comes from.',
    );
  }
  if (typeof value !== 'object' || value === null) return;
  for (const [key, item] of Object.entries(value)) assertLiteral(item, `${place}.${key}`);
}

/** GetTemplate gives a question mark for each character that is not ASCII, and a read sends that template back. */
export function textOf(template: HelperTemplate | JsonObject): string {
  return JSON.stringify(template).replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function submissionFor(
  { logicalId, type, properties, unresolved }: HeldResource,
  attributes: readonly OutputAttribute[],
  Description: string,
): Submission {
  assertLiteral(properties, 'Properties');
  const secrets: Record<string, string> = {};
  const asParameter = (characters: string[]): Json => {
    // Parameters and resources share their names.
    const name = `${logicalId.startsWith('Secret') ? 'NoEcho' : 'Secret'}${Object.keys(secrets).length + 1}`;
    secrets[name] = characters.join('');
    return { Ref: name };
  };
  const Properties = mapSecrets(properties, unresolved, (secret) => {
    const parts = chunk([...secret], CHARACTERS_PER_PARAMETER).map(asParameter);
    return parts.length > 1 ? { 'Fn::Join': ['', parts] } : (parts[0] ?? '');
  });
  const parameters = Object.keys(secrets).map((name) => [name, { Type: 'String', NoEcho: true }]);
  const template = {
    Description,
    ...(parameters.length > 0 && { Parameters: Object.fromEntries(parameters) }),
    // The engine applies the user's policies. Only deleting the helper stack may delete the resource.
    Resources: { [logicalId]: { Type: type, Properties, DeletionPolicy: 'Delete', UpdateReplacePolicy: 'Retain' } },
    Outputs: outputsFor(logicalId, attributes),
  };
  return { template, secrets };
}
