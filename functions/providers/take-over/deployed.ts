import { createHash } from 'node:crypto';
import {
  type CloudFormationClient,
  DescribeStacksCommand,
  GetTemplateCommand,
  paginateListStackResources,
  type Stack,
} from '@aws-sdk/client-cloudformation';
import { omit } from 'es-toolkit/object';
import { collect } from '../../core/collect';
import { isObject, type Json, type JsonObject } from '../../core/json';
import { NESTED_STACK } from '../../core/resource-types';
import { parseTemplate } from '../../template/read/parse';
import { returned } from '../kit/identity';
import { CDK_METADATA, originalOf } from './retained-template';

export interface DeployedResource {
  logicalId: string;
  type: string;
  /** It is also the resource's `Ref`. */
  physicalId: string;
  updatedAt: number;
}

/** One stack as CloudFormation has it. */
export interface Deployed {
  stackId: string;
  description: Stack;
  /** The processed template. An earlier try of the take-over may have set Retain in it. */
  template: JsonObject;
  resources: DeployedResource[];
}

export async function describeStack(client: CloudFormationClient, stackId: string): Promise<Stack> {
  const { Stacks } = await client.send(new DescribeStacksCommand({ StackName: stackId }));
  return returned(Stacks?.[0], 'stack');
}

/** It takes an id, because a name may pass to another stack between two calls. */
export async function readDeployed(client: CloudFormationClient, stackId: string): Promise<Deployed> {
  const description = await describeStack(client, stackId);
  const { TemplateBody } = await client.send(
    new GetTemplateCommand({ StackName: stackId, TemplateStage: 'Processed' }),
  );
  const pages = await collect(paginateListStackResources({ client }, { StackName: stackId }));
  const resources = pages
    .flatMap(({ StackResourceSummaries = [] }) => StackResourceSummaries)
    .filter(({ ResourceType }) => ResourceType !== CDK_METADATA)
    .filter(({ ResourceStatus }) => ResourceStatus !== 'DELETE_COMPLETE' && ResourceStatus !== 'DELETE_SKIPPED')
    .map(({ LogicalResourceId = '', ResourceType = '', PhysicalResourceId = '', LastUpdatedTimestamp }) => ({
      logicalId: LogicalResourceId,
      type: ResourceType,
      physicalId: PhysicalResourceId,
      updatedAt: LastUpdatedTimestamp?.getTime() ?? 0,
    }));
  const { body } = parseTemplate(returned(TemplateBody, 'template'), originOf(description));
  // Its transforms have run, and must not run on their own result.
  return { stackId, description, template: omit(body, ['Transform']), resources };
}

export const originOf = ({ StackName }: Stack): string => `CloudFormation's template of ${StackName}`;

export const nestedIn = ({ resources }: Deployed): DeployedResource[] =>
  resources.filter(({ type, physicalId }) => type === NESTED_STACK && physicalId !== '');

/** `GetTemplate` gives a question mark for each character outside ASCII, unless the template has it as an escape. */
export const asReturned = (text: string): string => text.replace(/\P{ASCII}/gu, '?');

/** Fills in the question marks that `GetTemplate` left. `undefined` if there are more or fewer than these characters. */
export function withCharacters(template: JsonObject, characters: string | undefined): JsonObject | undefined {
  if (characters === undefined) return template;
  const [first = '', ...rest] = JSON.stringify(template).split('?');
  const fillings = [...characters];
  if (fillings.length !== rest.length) return undefined;
  return JSON.parse(first + rest.map((text, index) => fillings[index] + text).join(''));
}

function canonical(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isObject(value)) return asReturned(JSON.stringify(value));
  const entries = Object.entries(value).map(([key, item]) => `${canonical(key)}:${canonical(item)}`);
  return `{${entries.sort().join()}}`;
}

/** Covers all that the records are made from, and nothing that setting Retain changes. */
export function fingerprintOf({ description: { Parameters = [], Tags = [] }, template, resources }: Deployed): string {
  const facts = [
    originalOf(template),
    Object.fromEntries(Parameters.map(({ ParameterKey = '', ParameterValue = '' }) => [ParameterKey, ParameterValue])),
    Object.fromEntries(Tags.map(({ Key = '', Value = '' }) => [Key, Value])),
    Object.fromEntries(resources.map(({ logicalId, physicalId }) => [logicalId, physicalId])),
  ];
  return createHash('sha256').update(canonical(facts)).digest('hex');
}
