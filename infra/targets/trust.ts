import type { JsonObject } from '../../functions/core/json';
import { type TargetRole, targetRoleName } from '../../functions/store/environments/names';
import { functionName, TRUST_TAG } from '../names';

interface Trust {
  partition: string;
  prefix: string;
  trustedAccount: string;
  uploaders?: readonly string[];
}

/**
 * The control plane's roles have generated names, and need not exist yet. So a target role trusts the roles of the
 * home account that are tagged with its name. Those who deploy upload their own assets, so they too may assume the
 * role for assets, under any name but gc's.
 */
export function trustPolicy(
  role: TargetRole,
  { partition, prefix, trustedAccount, uploaders = [] }: Trust,
): JsonObject {
  const home = `arn:${partition}:iam::${trustedAccount}`;
  const allow = (Sid: string, Condition: JsonObject): JsonObject => ({
    Sid,
    Effect: 'Allow',
    Principal: { AWS: `${home}:root` },
    Action: 'sts:AssumeRole',
    Condition,
  });
  const controlPlane = allow('ControlPlane', {
    StringEquals: { [`aws:PrincipalTag/${TRUST_TAG}`]: targetRoleName(prefix, role) },
    ArnLike: { 'aws:PrincipalArn': `${home}:role/*` },
  });
  // IAM stores a list of one as its item, and `install` compares what is stored with this.
  const arns = uploaders.length > 1 ? [...uploaders] : uploaders[0];
  const uploading = allow('Uploaders', {
    StringNotEqualsIgnoreCase: { 'sts:RoleSessionName': functionName(prefix, 'gc') },
    ...(arns && { ArnLike: { 'aws:PrincipalArn': arns } }),
  });
  return { Version: '2012-10-17', Statement: role === 'assets' ? [controlPlane, uploading] : [controlPlane] };
}
