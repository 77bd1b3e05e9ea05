import { ManagedPolicy, PermissionsBoundary, type Role } from 'aws-cdk-lib/aws-iam';
import { HELPER_STACK_PREFIX } from '../functions/core/resource-types';
import { acknowledge } from './nag';
import { inRegions, type Permissions, type Regions } from './permissions';
import type { ControlPlaneProps } from './props';

// The Provision function's role has these at home, and the target role has them in another account.

const CLOUD_CONTROL_ACTIONS = [
  'CreateResource',
  'GetResource',
  'UpdateResource',
  'DeleteResource',
  'GetResourceRequestStatus',
  'DescribeType',
];
const HELPER_STACK_ACTIONS = [
  'CreateStack',
  'UpdateStack',
  'DeleteStack',
  'ContinueUpdateRollback',
  'SetStackPolicy',
  'DescribeStacks',
  'DescribeStackEvents',
  'GetTemplate',
];

export function attachProvisioningPolicies(
  role: Role,
  {
    provisioningPolicies,
    permissionsBoundary,
  }: Pick<ControlPlaneProps, 'provisioningPolicies' | 'permissionsBoundary'>,
): void {
  for (const policy of provisioningPolicies ?? [ManagedPolicy.fromAwsManagedPolicyName('AdministratorAccess')]) {
    role.addManagedPolicy(policy);
  }
  if (!provisioningPolicies) {
    acknowledge(
      role,
      'IAM4',
      'A deploy may hold any resource, as with CloudFormation. provisioningPolicies narrows it.',
    );
  }
  if (permissionsBoundary) PermissionsBoundary.of(role).apply(permissionsBoundary);
}

/** Cloud Control and CloudFormation act with their caller's permissions, so they can do no more than the policies allow. */
export function grantProvisioningLayers(provisioner: Permissions, where: Regions): void {
  const named = (actions: string[]): string[] => actions.map((action) => `cloudformation:${action}`);
  provisioner.allow(named(CLOUD_CONTROL_ACTIONS), ['*']);
  provisioner.allow(named(HELPER_STACK_ACTIONS), inRegions(where, 'cloudformation', `stack/${HELPER_STACK_PREFIX}*`));
}
