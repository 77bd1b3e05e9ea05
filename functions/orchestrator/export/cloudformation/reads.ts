import {
  CloudFormationClient,
  DescribeStackEventsCommand,
  DescribeStacksCommand,
  GetTemplateCommand,
  GetTemplateSummaryCommand,
  paginateListStackResources,
  type Stack,
} from '@aws-sdk/client-cloudformation';
import { collect } from '../../../core/collect';
import { messageOf } from '../../../core/errors';
import type { JsonObject } from '../../../core/json';
import type { Target } from '../../../core/target';
import { parseTemplate } from '../../../template/read/parse';

export const clientOf = (target: Target): CloudFormationClient => target.client(CloudFormationClient);

/** By name or id. A deleted stack counts as absent. */
export async function describeStack(target: Target, StackName: string): Promise<Stack | undefined> {
  try {
    const { Stacks = [] } = await clientOf(target).send(new DescribeStacksCommand({ StackName }));
    return Stacks.find(({ StackStatus }) => StackStatus !== 'DELETE_COMPLETE');
  } catch (error) {
    if (/does not exist/.test(messageOf(error))) return undefined;
    throw error;
  }
}

export const isBusy = ({ StackStatus = 'CREATE_IN_PROGRESS' }: Stack): boolean =>
  StackStatus.endsWith('_IN_PROGRESS') && StackStatus !== 'REVIEW_IN_PROGRESS';

export const hasFailed = ({ StackStatus }: Stack): boolean => /ROLLBACK|FAILED/.test(StackStatus ?? '');

export async function readTemplate(target: Target, StackName: string): Promise<JsonObject> {
  const command = new GetTemplateCommand({ StackName, TemplateStage: 'Original' });
  const { TemplateBody = '' } = await clientOf(target).send(command);
  return parseTemplate(TemplateBody, `CloudFormation's template of ${StackName}`).body;
}

export async function logicalIdsOf(target: Target, StackName: string): Promise<string[]> {
  const pages = await collect(paginateListStackResources({ client: clientOf(target) }, { StackName }));
  return pages.flatMap(({ StackResourceSummaries = [] }) =>
    StackResourceSummaries.flatMap(({ LogicalResourceId }) => LogicalResourceId ?? []),
  );
}

/** The first failure of the stack's latest operation. The later ones follow from it. */
export async function reasonOfFailure(target: Target, stack: Stack): Promise<string> {
  const { StackEvents = [] } = await clientOf(target).send(
    new DescribeStackEventsCommand({ StackName: stack.StackId }),
  );
  const start = StackEvents.findIndex(({ ResourceStatusReason }) => ResourceStatusReason === 'User Initiated');
  const first = StackEvents.slice(0, start < 0 ? undefined : start).findLast(
    ({ ResourceStatus = '', ResourceStatusReason }) => ResourceStatusReason && /FAILED|ROLLBACK/.test(ResourceStatus),
  );
  const reason = first ? `${first.LogicalResourceId}: ${first.ResourceStatusReason}` : stack.StackStatusReason;
  return `${stack.StackName} is ${stack.StackStatus}. ${reason ?? 'Its events say why.'}`;
}

/** Asks CloudFormation which of these types it can import, and by which properties. */
export async function identifierNamesOf(target: Target, types: readonly string[]): Promise<Map<string, string[]>> {
  if (types.length === 0) return new Map();
  const Resources = Object.fromEntries(types.map((Type, index) => [`R${index}`, { Type }]));
  const command = new GetTemplateSummaryCommand({ TemplateBody: JSON.stringify({ Resources }) });
  const { ResourceIdentifierSummaries = [] } = await clientOf(target).send(command);
  return new Map(
    ResourceIdentifierSummaries.map(({ ResourceType = '', ResourceIdentifiers = [] }) => [
      ResourceType,
      // Several parts may come as one item.
      ResourceIdentifiers.flatMap((names) => names.split(',')),
    ]),
  );
}
