import { DescribeAddressesCommand, DescribeSecurityGroupsCommand, EC2Client } from '@aws-sdk/client-ec2';
import { unlessMissing } from '../../core/aws-errors';
import { type Direction, trafficKey } from '../../resource-types/claims/security-groups';
import { anyRule, keyOfLive, Rules } from '../aws/ec2/rules';
import type { Existing, ProviderContext } from '../contract';
import { text } from '../kit/values';

// The EC2 resources whose id CloudFormation does not always give.

/** CloudFormation knows an Elastic IP by its address. */
export async function addressId(context: ProviderContext, physicalId: string): Promise<string | undefined> {
  const [address = ''] = physicalId.split('|');
  const command = new DescribeAddressesCommand({ PublicIps: [address] });
  const allocationId = (await unlessMissing(context.client(EC2Client).send(command)))?.Addresses?.[0]?.AllocationId;
  return allocationId && `${address}|${allocationId}`;
}

/** It knows a group that names no VPC by its name, which EC2 looks up in the default VPC. */
export async function groupId(context: ProviderContext, physicalId: string): Promise<string | undefined> {
  if (physicalId.startsWith('sg-')) return physicalId;
  const command = new DescribeSecurityGroupsCommand({ GroupNames: [physicalId] });
  return (await unlessMissing(context.client(EC2Client).send(command)))?.SecurityGroups?.[0]?.GroupId;
}

/** A rule that is older than rule ids has a made-up one. */
export async function ruleId(
  context: ProviderContext,
  { physicalId, properties }: Existing,
  direction: Direction,
): Promise<string | undefined> {
  if (physicalId.startsWith('sgr-')) return physicalId;
  const key = trafficKey(anyRule.parse(properties));
  const live = await unlessMissing(new Rules(context, text.parse(properties.GroupId), direction).live());
  return live?.find((rule) => keyOfLive(rule) === key)?.SecurityGroupRuleId;
}
