import type {
  GetTemplateSummaryOutput,
  Stack as StackDescription,
  StackResource,
} from '@aws-sdk/client-cloudformation';
import { groupBy } from 'es-toolkit/array';
import { type JsonObject, own } from '../../functions/core/json';
import { isNoEcho } from '../../functions/template/constraints';
import type { Provisioner } from './provisioner';
import { capabilityFor } from './rules/capabilities';
import type { Stack } from './stack';
import { entriesOf, type Submission } from './submission';

function parametersOf({ body, parameters, resolved }: Submission): StackDescription['Parameters'] {
  return Object.entries(entriesOf(body, 'Parameters')).map(([name, declared]) => ({
    ParameterKey: name,
    ParameterValue: isNoEcho(declared) ? '****' : own(parameters, name),
    ResolvedValue: own(resolved, name),
  }));
}

export function describeStack(stack: Stack): StackDescription {
  const { submission, parent } = stack;
  return {
    StackId: stack.id,
    StackName: stack.name,
    Description: submission?.body.Description?.toString(),
    CreationTime: stack.createdAt,
    LastUpdatedTime: stack.updatedAt,
    StackStatus: stack.status,
    StackStatusReason: stack.statusReason,
    Parameters: submission && parametersOf(submission),
    Tags: Object.entries(submission?.tags ?? {}).map(([Key, Value]) => ({ Key, Value })),
    Capabilities: submission?.capabilities as StackDescription['Capabilities'],
    RoleARN: submission?.roleArn,
    Outputs: stack.outputs,
    EnableTerminationProtection: stack.isProtected,
    ParentId: parent?.id,
    RootId: parent && stack.root.id,
  };
}

export function describeResources({ id, name, resources, events }: Stack): StackResource[] {
  return [...resources.values()].map(({ logicalId, ref, type }) => {
    const latest = events.find(
      ({ LogicalResourceId, ResourceType }) => LogicalResourceId === logicalId && ResourceType === type,
    );
    const { ResourceStatus, Timestamp } = latest ?? {};
    return {
      StackId: id,
      StackName: name,
      LogicalResourceId: logicalId,
      PhysicalResourceId: ref,
      ResourceType: type,
      ResourceStatus,
      Timestamp,
    };
  });
}

/** Only the types that can be imported have identifiers. */
export async function summarize(body: JsonObject, provisioner: Provisioner): Promise<GetTemplateSummaryOutput> {
  const resources = entriesOf(body, 'Resources');
  const byType = groupBy(Object.keys(resources), (id) => String(resources[id]?.Type));
  const ResourceIdentifierSummaries = [];
  for (const [ResourceType, LogicalResourceIds] of Object.entries(byType)) {
    const names = await provisioner.identifiersOf(ResourceType);
    if (names) ResourceIdentifierSummaries.push({ ResourceType, LogicalResourceIds, ResourceIdentifiers: [...names] });
  }
  const capability = capabilityFor(Object.values(resources));
  return {
    Parameters: Object.entries(entriesOf(body, 'Parameters')).map(([ParameterKey, declared]) => ({
      ParameterKey,
      ParameterType: String(declared.Type),
      DefaultValue: declared.Default?.toString(),
      NoEcho: isNoEcho(declared),
    })),
    Capabilities: capability && [capability],
    ResourceTypes: Object.keys(byType),
    ResourceIdentifierSummaries,
  };
}
