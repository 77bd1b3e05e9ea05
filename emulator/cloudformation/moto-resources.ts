import { randomUUID } from 'node:crypto';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import type { JsonObject } from '../../functions/core/json';
import type { Target } from '../../functions/core/target';
import type { Owner, ResourceHandler } from './handler';
import type { Provisioned } from './provisioned';
import { unsupported } from './wire';

const LOGICAL_ID = 'It';

function templateOf(Type: string, Properties: JsonObject, attribute?: string): string {
  const Value = attribute ? { 'Fn::GetAtt': [LOGICAL_ID, attribute] } : { Ref: LOGICAL_ID };
  return JSON.stringify({ Resources: { [LOGICAL_ID]: { Type, Properties } }, Outputs: { Value: { Value } } });
}

/** Resources of the types that only CloudFormation has. Each is alone in a stack of moto's own CloudFormation. */
export class MotoResources implements ResourceHandler {
  constructor(private readonly moto: Target) {}

  private get client(): CloudFormation {
    return this.moto.client(CloudFormation);
  }

  async create(type: string, declared: JsonObject, { stack }: Owner): Promise<Provisioned> {
    // moto builds a generated name from that of its stack.
    const StackName = `${stack.name.slice(0, 40)}-${randomUUID().slice(0, 8)}`;
    await this.client.createStack({ StackName, TemplateBody: templateOf(type, declared) });
    // moto reports success for a type that it ignores, but does not list the resource.
    const { StackResourceSummaries: [made] = [] } = await this.client.listStackResources({ StackName });
    const ref = made?.PhysicalResourceId;
    if (!ref) throw unsupported(`the type ${type}`);
    const existing = { physicalId: ref, properties: declared, attributes: {} };
    return { ...existing, type, handler: 'moto', ref, declared, generatedName: {}, motoStack: StackName };
  }

  async update(resource: Provisioned, declared: JsonObject): Promise<Provisioned> {
    await this.client.updateStack({ StackName: resource.motoStack, TemplateBody: templateOf(resource.type, declared) });
    return { ...resource, declared, properties: declared, attributes: {} };
  }

  async delete({ motoStack }: Provisioned): Promise<void> {
    await this.client.deleteStack({ StackName: motoStack });
  }

  async attribute({ motoStack: StackName, type, declared }: Provisioned, name: string): Promise<string | undefined> {
    await this.client.updateStack({ StackName, TemplateBody: templateOf(type, declared, name) });
    const { Stacks: [stack] = [] } = await this.client.describeStacks({ StackName });
    return stack?.Outputs?.[0]?.OutputValue;
  }
}
