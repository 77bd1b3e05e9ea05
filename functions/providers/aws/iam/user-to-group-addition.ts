import {
  AddUserToGroupCommand,
  IAMClient,
  paginateListGroupsForUser,
  RemoveUserFromGroupCommand,
} from '@aws-sdk/client-iam';
import { unlessMissing } from '../../../core/aws-errors';
import { collect } from '../../../core/collect';
import { membershipKey } from '../../../resource-types/claims/iam';
import type { ProviderContext } from '../../contract';
import { displaceForeign, isOnAny, lacking, mustStay } from '../../kit/claims';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { needed } from '../../kit/identity';
import { callEach } from '../../kit/settings';
import { text, texts } from '../../kit/values';

const properties = { GroupName: text, Users: texts };

interface Membership {
  GroupName: string;
  UserName: string;
}

function membershipsOf({ GroupName, Users = [] }: Partial<PropertiesOf<typeof properties>>): Membership[] {
  return GroupName === undefined ? [] : Users.map((UserName) => ({ GroupName, UserName }));
}

const keyOf = ({ GroupName, UserName }: Membership): string => membershipKey(GroupName, UserName);

async function isMember(context: ProviderContext, { GroupName, UserName }: Membership): Promise<boolean> {
  const pages = await unlessMissing(
    collect(paginateListGroupsForUser({ client: context.client(IAMClient) }, { UserName })),
  );
  const groups = pages?.flatMap(({ Groups }) => Groups ?? []) ?? [];
  return groups.some((group) => group.GroupName?.toLowerCase() === GroupName.toLowerCase());
}

/** Joining twice is no error, so a rollback must know who was a member already. */
async function displaceMembers(context: ProviderContext, memberships: Membership[]): Promise<void> {
  for (const membership of memberships) {
    await displaceForeign(context, keyOf(membership), async () => (await isMember(context, membership)) || undefined);
  }
}

function join(context: ProviderContext, memberships: Membership[]): Promise<void> {
  const iam = context.client(IAMClient);
  return callEach(context, 'add', memberships, (membership) => iam.send(new AddUserToGroupCommand(membership)));
}

function leave(context: ProviderContext, memberships: Membership[]): Promise<void> {
  const iam = context.client(IAMClient);
  const stale = memberships.filter((membership) => !mustStay(context, keyOf(membership)));
  return callEach(context, 'remove', stale, (membership) =>
    unlessMissing(iam.send(new RemoveUserFromGroupCommand(membership))),
  );
}

export const userToGroupAddition = defineProvider({
  type: 'AWS::IAM::UserToGroupAddition',
  properties,
  attachedBy: ['GroupName', 'Users'],

  async create(wanted, context) {
    await displaceMembers(context, membershipsOf(wanted));
    // IAM has no name for a set of memberships.
    const physicalId = `${context.stackName}-${context.logicalId}`;
    return context.create({
      foundBy: 'overwrite',
      identity: { physicalId, attributes: { Id: physicalId } },
      create: () => join(context, membershipsOf(wanted)),
    });
  },

  async update({ properties: before }, after, context) {
    const [earlier, wanted] = [membershipsOf(before), membershipsOf(after)];
    const added = lacking(wanted, earlier, keyOf);
    await displaceMembers(context, added);
    await join(context, added);
    await leave(context, lacking(earlier, wanted, keyOf));
  },

  async delete({ properties: { GroupName, Users } }, context) {
    const recorded = { GroupName: needed(GroupName, 'GroupName'), Users: needed(Users, 'Users') };
    await leave(context, membershipsOf(recorded));
  },

  readAttributes: async ({ physicalId }) => ({ Id: physicalId }),

  exists: (existing, context) =>
    isOnAny(membershipsOf(existing.properties), (membership) => isMember(context, membership)),

  /** The group's other members are none of this resource's business. */
  async read({ properties: declared }, context) {
    const Users: string[] = [];
    for (const membership of membershipsOf(declared)) {
      if (await isMember(context, membership)) Users.push(membership.UserName);
    }
    return Users.length === 0 && declared.Users?.length ? undefined : { GroupName: declared.GroupName, Users };
  },
});
