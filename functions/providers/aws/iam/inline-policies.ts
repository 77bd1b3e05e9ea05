import { unescape as urlDecode } from 'node:querystring';
import {
  DeleteGroupPolicyCommand,
  DeleteRolePolicyCommand,
  DeleteUserPolicyCommand,
  GetGroupPolicyCommand,
  GetRolePolicyCommand,
  GetUserPolicyCommand,
  IAMClient,
  PutGroupPolicyCommand,
  PutRolePolicyCommand,
  PutUserPolicyCommand,
} from '@aws-sdk/client-iam';
import { unlessMissing } from '../../../core/aws-errors';
import { type Json, type JsonObject, same, tryParseJson } from '../../../core/json';
import { inlinePolicyKey, type Principal } from '../../../resource-types/claims/iam';
import type { ProviderContext } from '../../contract';
import { displaceForeign, lacking, madeElsewhere, mustStay } from '../../kit/claims';
import { callEach } from '../../kit/settings';

export interface InlinePolicy extends Principal {
  PolicyName: string;
  PolicyDocument?: JsonObject;
}

const keyOf = (policy: InlinePolicy): string => inlinePolicyKey(policy, policy.PolicyName);

function get(iam: IAMClient, { kind, name, PolicyName }: InlinePolicy): Promise<{ PolicyDocument?: string }> {
  if (kind === 'role') return iam.send(new GetRolePolicyCommand({ RoleName: name, PolicyName }));
  if (kind === 'user') return iam.send(new GetUserPolicyCommand({ UserName: name, PolicyName }));
  return iam.send(new GetGroupPolicyCommand({ GroupName: name, PolicyName }));
}

/** IAM returns a document URL-encoded. */
export function decodedDocument(text: string | undefined): Json | undefined {
  return text === undefined ? undefined : (tryParseJson(urlDecode(text)) ?? text);
}

export async function liveDocument(context: ProviderContext, policy: InlinePolicy): Promise<Json | undefined> {
  return decodedDocument((await unlessMissing(get(context.client(IAMClient), policy)))?.PolicyDocument);
}

function put(context: ProviderContext, { kind, name, PolicyName, PolicyDocument }: InlinePolicy): Promise<unknown> {
  const iam = context.client(IAMClient);
  const policy = { PolicyName, PolicyDocument: JSON.stringify(PolicyDocument) };
  if (kind === 'role') return iam.send(new PutRolePolicyCommand({ RoleName: name, ...policy }));
  if (kind === 'user') return iam.send(new PutUserPolicyCommand({ UserName: name, ...policy }));
  return iam.send(new PutGroupPolicyCommand({ GroupName: name, ...policy }));
}

export function deleteInline(context: ProviderContext, { kind, name, PolicyName }: InlinePolicy): Promise<unknown> {
  const iam = context.client(IAMClient);
  if (kind === 'role') return unlessMissing(iam.send(new DeleteRolePolicyCommand({ RoleName: name, PolicyName })));
  if (kind === 'user') return unlessMissing(iam.send(new DeleteUserPolicyCommand({ UserName: name, PolicyName })));
  return unlessMissing(iam.send(new DeleteGroupPolicyCommand({ GroupName: name, PolicyName })));
}

/**
 * IAM silently overwrites a policy of the same name, so this looks first. `before` is absent for a create. An update
 * accepts a document identical to its own, which an earlier attempt may have left. A rollback keeps that document.
 */
export async function refuseForeign(
  context: ProviderContext,
  before: InlinePolicy[] | undefined,
  after: InlinePolicy[],
): Promise<void> {
  for (const policy of lacking(after, before ?? [], keyOf)) {
    await displaceForeign(context, keyOf(policy), async () => {
      const live = await liveDocument(context, policy);
      if (live === undefined) return undefined;
      if (before && same(live, policy.PolicyDocument)) return true;
      const { kind, name, PolicyName } = policy;
      throw madeElsewhere(
        `The ${kind} ${name} already has an inline policy named ${PolicyName}`,
        `Choose another PolicyName, or delete it: aws iam delete-${kind}-policy --${kind}-name ${name} --policy-name ${PolicyName}`,
      );
    });
  }
}

export function putChanged(context: ProviderContext, before: InlinePolicy[], after: InlinePolicy[]): Promise<void> {
  const changed = after.filter((policy) => !before.some((old) => same(old, policy)));
  return callEach(context, 'put', changed, (policy) => put(context, policy));
}

export function deleteRemoved(context: ProviderContext, before: InlinePolicy[], after: InlinePolicy[]): Promise<void> {
  const stale = lacking(before, after, keyOf).filter((policy) => !mustStay(context, keyOf(policy)));
  return callEach(context, 'remove', stale, (policy) => deleteInline(context, policy));
}
