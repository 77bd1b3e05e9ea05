import { runSimulation, runUnsafeSimulation, type Simulation } from '@cloud-copilot/iam-simulate';
import type { Json } from '../../functions/core/json';
import { ENVIRONMENT, placeOf, rootOf } from '../shared/account';
import type { Permission } from './permission';
import type { Role } from './roles';

/** KMS denies whatever a key's own policy does not allow. This is the default policy, which defers to IAM. */
const keyPolicy = (account: string): Json => ({
  Version: '2012-10-17',
  Statement: { Effect: 'Allow', Principal: { AWS: rootOf(account) }, Action: 'kms:*', Resource: '*' },
});

function simulationOf(
  principal: string,
  role: Role,
  { action, resource, context }: Permission,
  owner: string,
): Simulation {
  const named = (policy: Json): { name: string; policy: Json } => ({ name: principal, policy });
  const contextVariables = {
    'aws:PrincipalAccount': placeOf(principal).account,
    'aws:PrincipalArn': principal,
    'aws:ResourceAccount': owner,
    's3:ResourceAccount': owner,
    'aws:RequestedRegion': ENVIRONMENT.region,
    'aws:SecureTransport': 'true',
    ...Object.fromEntries(role.tags?.map(({ Key, Value }) => [`aws:PrincipalTag/${Key}`, Value]) ?? []),
    ...context,
  };
  return {
    request: { principal, action, resource: { resource, accountId: owner }, contextVariables },
    identityPolicies: role.policies.map(named),
    permissionBoundaryPolicies: role.boundary ? [named(role.boundary)] : undefined,
    serviceControlPolicies: [],
    resourceControlPolicies: [],
  };
}

/** Only this variant can take a resource policy. It has no answer for an action or a resource that its tables lack. */
async function checked(simulation: Simulation, resourcePolicy: Json | undefined): Promise<boolean | undefined> {
  const result = await runSimulation({ ...simulation, resourcePolicy }, {});
  if (result.resultType !== 'error') return result.overallResult === 'Allowed';
  if (result.errors.message === 'policy.errors') throw new Error(`Invalid policy: ${JSON.stringify(result.errors)}`);
  return undefined;
}

/** Goes by the principal's own policies. A key of another account is refused, because its policy defers to its own. */
export async function isAllowed(principal: string, role: Role, permission: Permission): Promise<boolean> {
  const { action, resource } = permission;
  const home = placeOf(principal);
  if (!action.startsWith('kms:') || resource === '*') {
    return runUnsafeSimulation(simulationOf(principal, role, permission, home.account), {}) === 'Allowed';
  }
  const owner = placeOf(resource, home).account;
  const answer = await checked(simulationOf(principal, role, permission, owner), keyPolicy(owner));
  return answer ?? isAllowed(principal, role, { ...permission, resource: '*' });
}

/** A resource with a policy of its own, such as a role or another account's bucket. */
export interface Guarded {
  owner: string;
  policy: Json | undefined;
}

/** Goes by the principal's policies and the resource's. Across accounts, both must allow the action. */
export async function isAdmitted(
  principal: string,
  role: Role,
  permission: Permission,
  { owner, policy }: Guarded,
): Promise<boolean> {
  return (await checked(simulationOf(principal, role, permission, owner), policy)) === true;
}
