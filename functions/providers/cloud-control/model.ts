import { CloudControlClient, GetResourceCommand } from '@aws-sdk/client-cloudcontrol';
import { mapValues } from 'es-toolkit/object';
import { CdkplaneError } from '../../core/errors';
import { isObject, type Json, type JsonObject, own, tryParseJson } from '../../core/json';
import { exposedValues } from '../../resource-types/exposed-properties';
import { cloudControlRef, identifierParts } from '../../resource-types/ref';
import type { TypeFacts } from '../../resource-types/schema/facts';
import { isWithin, prune, valueAt } from '../../resource-types/schema/paths';
import { pathsOf, type ResourceSchema } from '../../resource-types/schema/resource-schema';
import { type Identity, type ProviderContext, ProvisioningError } from '../contract';
import { returned } from '../kit/identity';
import { endsTask } from '../runtime/suspend';
import { loadRegistration, loadTypeFacts } from './registry';

export interface ResourceType {
  facts: TypeFacts;
  schema: ResourceSchema;
}

/** Attributes such as a user pool client's secret stay out of the record. They are read if a template asks for one. */
const CREDENTIAL = /(Secret|Password|PrivateKey|SecretAccessKey)$/;

export async function typeOf({ connection, environment, resourceType }: ProviderContext): Promise<ResourceType> {
  const registration = await loadRegistration(connection, resourceType);
  const facts = registration && (await loadTypeFacts(connection, resourceType, { askRegistry: true }));
  if (registration && facts) return { facts, schema: registration.schema };
  throw new CdkplaneError(
    'UNSUPPORTED_TYPE',
    `The CloudFormation registry of ${environment.region} has no type ${resourceType}. Activate the type there.`,
  );
}

export async function liveModel(context: ProviderContext, Identifier: string): Promise<JsonObject> {
  const reply = await context
    .client(CloudControlClient)
    .send(new GetResourceCommand({ TypeName: context.resourceType, Identifier }));
  const model = tryParseJson(returned(reply.ResourceDescription?.Properties, 'Properties'));
  if (isObject(model)) return model;
  throw new ProvisioningError(`Cloud Control's model of ${Identifier} is not a JSON object`);
}

type Attributes = Record<string, Json | undefined>;

function readable({ schema }: ResourceType, model: JsonObject): JsonObject {
  const writeOnly = pathsOf(schema, 'writeOnlyProperties');
  return prune(model, (at) => isWithin(writeOnly, at));
}

/** Every attribute of the type, under the name that `Fn::GetAtt` uses. One that the model lacks is `undefined`. */
function ownAttributes(type: ResourceType, identifier: string, model: JsonObject): Attributes {
  const { facts } = type;
  const visible = { ...identifierParts(facts, identifier), ...readable(type, model) };
  const names = [...facts.attributes, ...(facts.refIdentifier ?? [])];
  return Object.fromEntries(names.map((name) => [name, own(visible, name) ?? valueAt(visible, name.split('.'))]));
}

/** All that `Fn::GetAtt` can return. Only `readAttributes` adds the exposed properties; a create does not record them. */
export function attributesOf(type: ResourceType, identifier: string, model: JsonObject): Attributes {
  return { ...exposedValues(type.facts, readable(type, model)), ...ownAttributes(type, identifier, model) };
}

/** A failed read is ignored, because the resource exists anyway. A missing attribute is read again when needed. */
async function modelIfReadable(context: ProviderContext, identifier: string): Promise<JsonObject> {
  try {
    return await liveModel(context, identifier);
  } catch (error) {
    if (endsTask(error)) throw error;
    return {};
  }
}

function refIfKnown({ facts }: ResourceType, physicalId: string, known: JsonObject): string | undefined {
  try {
    const ref = cloudControlRef(facts, { physicalId, attributes: known, properties: {} });
    return ref === physicalId ? undefined : ref;
  } catch {
    return undefined;
  }
}

export async function readBack(context: ProviderContext, type: ResourceType, physicalId: string): Promise<Identity> {
  const identifierSaysAll = !Object.values(ownAttributes(type, physicalId, {})).includes(undefined);
  const model = identifierSaysAll ? {} : await modelIfReadable(context, physicalId);
  const attributes = mapValues(ownAttributes(type, physicalId, model), (value, name) =>
    CREDENTIAL.test(name) && typeof value === 'string' ? undefined : value,
  );
  return { physicalId, attributes, refValue: refIfKnown(type, physicalId, model) };
}
