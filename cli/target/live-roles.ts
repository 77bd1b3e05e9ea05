import { GetRoleCommand, IAMClient, type Role } from '@aws-sdk/client-iam';
import { unlessMissing } from '../../functions/core/aws-errors';
import { type Json, tryParseJson } from '../../functions/core/json';
import type { Target } from '../../functions/core/target';
import { type TargetRole, targetRoleName } from '../../functions/store/environments/names';
import { TARGET_ROLES } from '../../infra/names';

export interface LiveRole {
  kind: TargetRole;
  role: Role;
  trust: Json | undefined;
}

/** Those of the account's target roles that exist. */
export async function readTargetRoles(target: Target, prefix: string): Promise<LiveRole[]> {
  const reads = TARGET_ROLES.map(async (kind) => {
    const command = new GetRoleCommand({ RoleName: targetRoleName(prefix, kind) });
    const role = (await unlessMissing(target.client(IAMClient).send(command)))?.Role;
    return role ? [{ kind, role, trust: tryParseJson(decodeURIComponent(role.AssumeRolePolicyDocument ?? '')) }] : [];
  });
  return (await Promise.all(reads)).flat();
}
