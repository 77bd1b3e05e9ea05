import {
  CreatePolicyCommand,
  CreatePolicyVersionCommand,
  DeletePolicyCommand,
  DeletePolicyVersionCommand,
  GetPolicyCommand,
  GetPolicyVersionCommand,
  IAMClient,
  ListPolicyVersionsCommand,
  type Policy,
  paginateListEntitiesForPolicy,
} from '@aws-sdk/client-iam';
import { unlessMissing } from '../../../core/aws-errors';
import { collect } from '../../../core/collect';
import type { Principal } from '../../../resource-types/claims/iam';
import type { Identity } from '../../contract';
import { changed } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { returned } from '../../kit/identity';
import { document, text } from '../../kit/values';
import { type Attachment, attachAdded, detach, detachRemoved, displaceAttachments } from './attachments';
import { decodedDocument } from './inline-policies';
import type { PrincipalLists } from './principals';
import { listsOf, principalLists, principalsOf } from './principals';

/** IAM keeps five versions, and one of them is the default. */
const MOST_OLD_VERSIONS = 4;

function identify(reply: { Policy?: Policy }): Identity {
  const { Arn, PolicyId, CreateDate } = returned(reply.Policy, 'Policy');
  return {
    physicalId: returned(Arn, 'Arn'),
    attributes: { PolicyArn: Arn, PolicyId, CreateDate: CreateDate?.toISOString() },
  };
}

/** Deletes all but the newest `keep` of the versions that are not the default. */
async function pruneVersions(iam: IAMClient, PolicyArn: string, keep: number): Promise<void> {
  const { Versions = [] } = await iam.send(new ListPolicyVersionsCommand({ PolicyArn }));
  const newestFirst = Versions.filter((version) => !version.IsDefaultVersion).sort(
    (left, right) => Number(right.CreateDate) - Number(left.CreateDate),
  );
  for (const { VersionId } of newestFirst.slice(keep)) {
    await unlessMissing(iam.send(new DeletePolicyVersionCommand({ PolicyArn, VersionId })));
  }
}

async function attachedPrincipals(client: IAMClient, PolicyArn: string): Promise<Principal[]> {
  const pages = paginateListEntitiesForPolicy({ client }, { PolicyArn, PolicyUsageFilter: 'PermissionsPolicy' });
  return (await collect(pages)).flatMap((page) =>
    principalsOf({
      Roles: page.PolicyRoles?.flatMap(({ RoleName }) => RoleName ?? []),
      Users: page.PolicyUsers?.flatMap(({ UserName }) => UserName ?? []),
      Groups: page.PolicyGroups?.flatMap(({ GroupName }) => GroupName ?? []),
    }),
  );
}

const attachmentsOf = (PolicyArn: string, lists: PrincipalLists): Attachment[] =>
  principalsOf(lists).map((principal) => ({ ...principal, PolicyArn }));

export const managedPolicy = defineProvider({
  type: 'AWS::IAM::ManagedPolicy',
  client: IAMClient,
  properties: {
    ...principalLists,
    Description: text.optional(),
    ManagedPolicyName: text.optional(),
    Path: text.optional(),
    PolicyDocument: document,
  },
  returnsFromCloudControl: 'on-change',
  describe: ({ physicalId: PolicyArn }, { send }) => send(new GetPolicyCommand({ PolicyArn })),
  identify,

  async toProperties({ Policy = {} }, { physicalId: PolicyArn, properties: declared }, context) {
    const version = await context.send(new GetPolicyVersionCommand({ PolicyArn, VersionId: Policy.DefaultVersionId }));
    const listsAny = declared.Roles ?? declared.Users ?? declared.Groups;
    return {
      ...(listsAny && listsOf(await attachedPrincipals(context.client(IAMClient), PolicyArn), declared)),
      Description: Policy.Description,
      ManagedPolicyName: Policy.PolicyName,
      Path: Policy.Path,
      PolicyDocument: decodedDocument(version.PolicyVersion?.Document),
    };
  },

  async create(properties, context) {
    const { ManagedPolicyName: PolicyName, Path = '/', Description } = properties;
    const PolicyArn = `arn:${context.environment.partition}:iam::${context.environment.account}:policy${Path}${PolicyName}`;
    const PolicyDocument = JSON.stringify(properties.PolicyDocument);
    const identity = await context.createNamed(PolicyArn, () =>
      context.send(new CreatePolicyCommand({ PolicyName, Path, Description, PolicyDocument })),
    );
    await attachAdded(context, [], attachmentsOf(PolicyArn, properties));
    return identity;
  },

  async update({ physicalId: PolicyArn, properties: before }, after, context) {
    const iam = context.client(IAMClient);
    const [earlier, wanted] = [attachmentsOf(PolicyArn, before), attachmentsOf(PolicyArn, after)];
    await displaceAttachments(context, earlier, wanted);
    if (changed(before, after, 'PolicyDocument')) {
      const PolicyDocument = JSON.stringify(after.PolicyDocument);
      await context.call('document', async () => {
        await pruneVersions(iam, PolicyArn, MOST_OLD_VERSIONS - 1);
        await iam.send(new CreatePolicyVersionCommand({ PolicyArn, PolicyDocument, SetAsDefault: true }));
      });
    }
    await attachAdded(context, earlier, wanted);
    await detachRemoved(context, earlier, wanted);
  },

  async deleteIfExists({ physicalId: PolicyArn }, context) {
    const iam = context.client(IAMClient);
    for (const principal of await attachedPrincipals(iam, PolicyArn))
      await detach(context, { ...principal, PolicyArn });
    await pruneVersions(iam, PolicyArn, 0);
    await iam.send(new DeletePolicyCommand({ PolicyArn }));
  },

  async readAttributes({ physicalId: PolicyArn }, context) {
    const { Policy } = await context.send(new GetPolicyCommand({ PolicyArn }));
    return {
      ...identify({ Policy }).attributes,
      AttachmentCount: Policy?.AttachmentCount,
      DefaultVersionId: Policy?.DefaultVersionId,
      IsAttachable: Policy?.IsAttachable,
      PermissionsBoundaryUsageCount: Policy?.PermissionsBoundaryUsageCount,
      UpdateDate: Policy?.UpdateDate?.toISOString(),
    };
  },
});
