import {
  CreateRoleCommand,
  DeleteRoleCommand,
  DeleteRolePermissionsBoundaryCommand,
  GetRoleCommand,
  IAMClient,
  PutRolePermissionsBoundaryCommand,
  paginateListInstanceProfilesForRole,
  paginateListRolePolicies,
  RemoveRoleFromInstanceProfileCommand,
  type Role,
  TagRoleCommand,
  UntagRoleCommand,
  UpdateAssumeRolePolicyCommand,
  UpdateRoleCommand,
} from '@aws-sdk/client-iam';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { collect } from '../../../core/collect';
import type { Principal } from '../../../resource-types/claims/iam';
import type { Identity, ProviderContext } from '../../contract';
import { changed, orReset } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { named, returned } from '../../kit/identity';
import { syncSettings } from '../../kit/settings';
import { document, integer, tagList, text, texts } from '../../kit/values';
import { type Attachment, attachAdded, attachedTo, detach, detachRemoved, displaceAttachments } from './attachments';
import {
  decodedDocument,
  deleteInline,
  deleteRemoved,
  type InlinePolicy,
  liveDocument,
  putChanged,
  refuseForeign,
} from './inline-policies';

const policies = {
  ManagedPolicyArns: texts.optional(),
  Policies: z.array(z.object({ PolicyName: text, PolicyDocument: document })).optional(),
};

type Policies = PropertiesOf<typeof policies>;

function identify(reply: { Role?: Role }): Identity {
  const { RoleName, Arn, RoleId } = returned(reply.Role, 'Role');
  return { physicalId: returned(RoleName, 'RoleName'), attributes: { Arn, RoleId } };
}

const attachmentsOf = (name: string, { ManagedPolicyArns = [] }: Policies): Attachment[] =>
  ManagedPolicyArns.map((PolicyArn) => ({ kind: 'role', name, PolicyArn }));

const inlineOf = (name: string, { Policies = [] }: Policies): InlinePolicy[] =>
  Policies.map((policy) => ({ kind: 'role', name, ...policy }));

/** Adds policies before it removes any, so that the role never briefly lacks a permission that it keeps. */
async function syncPolicies(context: ProviderContext, name: string, before: Policies, after: Policies): Promise<void> {
  await attachAdded(context, attachmentsOf(name, before), attachmentsOf(name, after));
  await putChanged(context, inlineOf(name, before), inlineOf(name, after));
  await detachRemoved(context, attachmentsOf(name, before), attachmentsOf(name, after));
  await deleteRemoved(context, inlineOf(name, before), inlineOf(name, after));
}

async function livePolicies(context: ProviderContext, RoleName: string): Promise<object[]> {
  const principal: Principal = { kind: 'role', name: RoleName };
  const pages = await collect(paginateListRolePolicies({ client: context.client(IAMClient) }, { RoleName }));
  const found: object[] = [];
  for (const PolicyName of pages.flatMap((page) => page.PolicyNames ?? [])) {
    const PolicyDocument = await liveDocument(context, { ...principal, PolicyName });
    if (PolicyDocument !== undefined) found.push({ PolicyName, PolicyDocument });
  }
  return found;
}

/** IAM deletes only a role that has no policies and is in no instance profile, whoever set that up. */
async function emptyAndDelete(context: ProviderContext, RoleName: string): Promise<void> {
  const client = context.client(IAMClient);
  const principal: Principal = { kind: 'role', name: RoleName };
  const [attached, inline, profiles] = await Promise.all([
    attachedTo(context, principal),
    collect(paginateListRolePolicies({ client }, { RoleName })),
    collect(paginateListInstanceProfilesForRole({ client }, { RoleName })),
  ]);
  for (const PolicyArn of attached) await detach(context, { ...principal, PolicyArn });
  for (const PolicyName of inline.flatMap((page) => page.PolicyNames ?? [])) {
    await deleteInline(context, { ...principal, PolicyName });
  }
  for (const { InstanceProfileName } of profiles.flatMap((page) => page.InstanceProfiles ?? [])) {
    await unlessMissing(client.send(new RemoveRoleFromInstanceProfileCommand({ InstanceProfileName, RoleName })));
  }
  await client.send(new DeleteRoleCommand({ RoleName }));
}

export const role = defineProvider({
  type: 'AWS::IAM::Role',
  client: IAMClient,
  properties: {
    ...policies,
    AssumeRolePolicyDocument: document,
    Description: text.optional(),
    MaxSessionDuration: integer.optional(),
    Path: text.optional(),
    PermissionsBoundary: text.optional(),
    RoleName: text.optional(),
    Tags: tagList.optional(),
  },
  returnsFromCloudControl: 'on-change',
  describe: ({ physicalId: RoleName }, { send }) => send(new GetRoleCommand({ RoleName })),
  identify,
  tags: ({ physicalId: RoleName }, { send }) => ({
    set: (Tags) => send(new TagRoleCommand({ RoleName, Tags })),
    remove: (TagKeys) => send(new UntagRoleCommand({ RoleName, TagKeys })),
  }),

  async toProperties({ Role: live }, { physicalId: name, properties: declared }, context) {
    return {
      ...live,
      AssumeRolePolicyDocument: decodedDocument(live?.AssumeRolePolicyDocument),
      ManagedPolicyArns: declared.ManagedPolicyArns && (await attachedTo(context, { kind: 'role', name })),
      PermissionsBoundary: live?.PermissionsBoundary?.PermissionsBoundaryArn,
      Policies: declared.Policies && (await livePolicies(context, name)),
    };
  },

  async create({ ManagedPolicyArns, Policies, RoleName, ...settings }, context) {
    const AssumeRolePolicyDocument = JSON.stringify(settings.AssumeRolePolicyDocument);
    const identity = await context.createNamed(named(RoleName, 'RoleName'), () =>
      context.send(new CreateRoleCommand({ ...settings, RoleName, AssumeRolePolicyDocument })),
    );
    await syncPolicies(context, identity.physicalId, {}, { ManagedPolicyArns, Policies });
    return identity;
  },

  async update({ physicalId: RoleName, properties: before }, after, context) {
    await refuseForeign(context, inlineOf(RoleName, before), inlineOf(RoleName, after));
    await displaceAttachments(context, attachmentsOf(RoleName, before), attachmentsOf(RoleName, after));
    if (changed(before, after, 'AssumeRolePolicyDocument')) {
      const PolicyDocument = JSON.stringify(after.AssumeRolePolicyDocument);
      await context.call('trust', () => context.send(new UpdateAssumeRolePolicyCommand({ RoleName, PolicyDocument })));
    }
    if (changed(before, after, 'Description', 'MaxSessionDuration')) {
      const Description = orReset(before.Description, after.Description, '');
      const MaxSessionDuration = orReset(before.MaxSessionDuration, after.MaxSessionDuration, 3_600);
      await context.call('settings', () =>
        context.send(new UpdateRoleCommand({ RoleName, Description, MaxSessionDuration })),
      );
    }
    await syncSettings(context, before, after, {
      PermissionsBoundary: {
        step: 'boundary',
        put: (arn) => context.send(new PutRolePermissionsBoundaryCommand({ RoleName, PermissionsBoundary: arn })),
        remove: () => unlessMissing(context.send(new DeleteRolePermissionsBoundaryCommand({ RoleName }))),
      },
    });
    await syncPolicies(context, RoleName, before, after);
  },

  deleteIfExists: ({ physicalId }, context) => emptyAndDelete(context, physicalId),
});
