import { randomUUID } from 'node:crypto';
import { omitBy } from 'es-toolkit/object';
import { type Json, type JsonObject, own } from '../../functions/core/json';
import { sdkProviderFor } from '../../functions/providers/aws';
import type { Identity, ProviderContext, SdkProvider } from '../../functions/providers/contract';
import { exposedValues } from '../../functions/resource-types/exposed-properties';
import { factsOf } from '../../functions/resource-types/facts';
import { currentNameVersion, generateName } from '../../functions/resource-types/names/generate';
import { type ResourceTypeInfo, typeInfoOf } from '../../functions/resource-types/type-info';
import type { Driver } from '../cloud-control/lifecycle/driver';
import { generatedId, type Owner, type ResourceHandler } from './handler';
import type { Provisioned } from './provisioned';
import { unsupported } from './wire';

/** Nothing in AWS stands for these alone, so CloudFormation makes up an id. */
const WITH_GENERATED_ID = ['AWS::IAM::Policy', 'AWS::SNS::TopicPolicy', 'AWS::SQS::QueuePolicy'];

async function lookUp(type: string): Promise<{ provider: SdkProvider; info: ResourceTypeInfo }> {
  const provider = await sdkProviderFor(type);
  if (!provider) throw unsupported(`the type ${type}`);
  return { provider, info: typeInfoOf(type, await factsOf(type), provider) };
}

function refuseUnhandled(provider: SdkProvider, properties: JsonObject): void {
  const unhandled = provider.unhandled(properties);
  if (unhandled.length > 0) throw unsupported(`${unhandled.join(', ')} of ${provider.type}`);
}

const defined = (attributes: Identity['attributes'] = {}): JsonObject =>
  omitBy(attributes, (value) => value === undefined) as JsonObject;

/** CloudFormation overwrites an inline policy of the same name, which the provider's create refuses to do. */
async function create(provider: SdkProvider, properties: JsonObject, context: ProviderContext): Promise<Identity> {
  if (provider.type !== 'AWS::IAM::Policy') return provider.create(properties, context);
  const blank = { physicalId: String(properties.PolicyName), attributes: {} };
  await provider.update({ ...blank, properties: { ...properties, PolicyDocument: {} } }, properties, context);
  return blank;
}

/** Resources in moto, made with cdkplane's own SDK providers. */
export class SdkResources implements ResourceHandler {
  constructor(
    private readonly driver: Driver,
    /** moto would give a host at AWS. */
    private readonly functionUrlOf: (functionArn: string) => Promise<string>,
  ) {}

  /** A create that fails leaves nothing behind. */
  async create(type: string, declared: JsonObject, owner: Owner): Promise<Provisioned> {
    const { provider, info } = await lookUp(type);
    refuseUnhandled(provider, declared);
    // The name is random, as on AWS, so that nothing can work it out from the stack's id.
    const seed = { stackName: owner.stack.name, logicalId: owner.logicalId, stackInstanceId: randomUUID() };
    const naming = { ...seed, generation: 0, nameVersion: currentNameVersion(type), facts: info };
    const { property, name = '' } = generateName({ ...naming, layer: 'sdk', properties: declared }) ?? {};
    const generatedName = property ? { [property]: name } : {};
    const properties = { ...generatedName, ...declared };
    const madeUp = WITH_GENERATED_ID.includes(type) ? generatedId(owner) : undefined;
    const resourceOf = ({ physicalId, attributes, refValue }: Identity): Provisioned => {
      const existing = { physicalId, properties, attributes: defined(attributes) };
      const ref = madeUp ?? refValue ?? provider.ref?.(existing) ?? physicalId;
      return { ...existing, type, handler: 'sdk', declared, generatedName, ref };
    };
    let partial: Identity | undefined;
    const track = (identity: Identity | undefined): void => {
      partial = identity;
    };
    try {
      const made = resourceOf(await this.driver.run(type, (context) => create(provider, properties, context), track));
      if (type === 'AWS::Lambda::Url') made.attributes.FunctionUrl = await this.functionUrlOf(made.physicalId);
      return made;
    } catch (error) {
      if (partial) await this.delete(resourceOf(partial));
      throw error;
    }
  }

  /** Gives the provider's view of a resource that Cloud Control has found. */
  async adopt(found: Provisioned): Promise<Provisioned> {
    const { provider } = await lookUp(found.type);
    const resource = { ...found, physicalId: provider.fromCloudControlId?.(found) ?? found.physicalId };
    return { ...resource, handler: 'sdk', ref: provider.ref?.(resource) ?? resource.physicalId };
  }

  async update(resource: Provisioned, declared: JsonObject): Promise<Provisioned> {
    const { provider } = await lookUp(resource.type);
    refuseUnhandled(provider, declared);
    const properties = { ...resource.generatedName, ...declared };
    const changes = await this.driver.run(resource.type, (context) => provider.update(resource, properties, context));
    const existing = {
      physicalId: changes?.physicalId ?? resource.physicalId,
      attributes: { ...resource.attributes, ...defined(changes?.attributes) },
      properties,
    };
    const ref = changes?.refValue ?? provider.ref?.(existing) ?? changes?.physicalId ?? resource.ref;
    return { ...resource, ...existing, declared, ref: WITH_GENERATED_ID.includes(resource.type) ? resource.ref : ref };
  }

  async delete(resource: Provisioned): Promise<void> {
    const { provider } = await lookUp(resource.type);
    await this.driver.run(resource.type, (context) => provider.delete(resource, context));
  }

  async attribute(resource: Provisioned, name: string): Promise<Json | undefined> {
    const { provider, info } = await lookUp(resource.type);
    const read = await this.driver.run(resource.type, async (context) => provider.readAttributes?.(resource, context));
    return own({ ...exposedValues(info, resource.properties), ...defined(read) }, name);
  }
}
