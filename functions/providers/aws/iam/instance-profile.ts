import {
  AddRoleToInstanceProfileCommand,
  CreateInstanceProfileCommand,
  DeleteInstanceProfileCommand,
  GetInstanceProfileCommand,
  IAMClient,
  type InstanceProfile,
  RemoveRoleFromInstanceProfileCommand,
} from '@aws-sdk/client-iam';
import { unlessMissing } from '../../../core/aws-errors';
import type { Identity, ProviderContext } from '../../contract';
import { difference } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { named, returned } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { eachAsDeclared, sameIgnoringCase } from '../../kit/spelling';
import { text, texts } from '../../kit/values';

/** IAM may report for this long that a new profile or role does not exist. */
const VISIBLE_SECONDS = 20;

function identify(reply: { InstanceProfile?: InstanceProfile }): Identity {
  const { InstanceProfileName, Arn } = returned(reply.InstanceProfile, 'InstanceProfile');
  return { physicalId: returned(InstanceProfileName, 'InstanceProfileName'), attributes: { Arn } };
}

/** A profile holds one role, and adding the same role twice fails. So this compares with the live profile. */
async function setRoles(iam: IAMClient, InstanceProfileName: string, wanted: readonly string[]): Promise<void> {
  const { InstanceProfile } = await iam.send(new GetInstanceProfileCommand({ InstanceProfileName }));
  const live = InstanceProfile?.Roles?.flatMap(({ RoleName }) => RoleName ?? []);
  const { added, removed } = difference(live, wanted);
  for (const RoleName of removed) {
    await unlessMissing(iam.send(new RemoveRoleFromInstanceProfileCommand({ InstanceProfileName, RoleName })));
  }
  for (const RoleName of added) await iam.send(new AddRoleToInstanceProfileCommand({ InstanceProfileName, RoleName }));
}

function assignRoles(context: ProviderContext, name: string, roles: readonly string[]): Promise<void> {
  return retryOn(context, /^NoSuchEntity/, VISIBLE_SECONDS, setRoles(context.client(IAMClient), name, roles));
}

export const instanceProfile = defineProvider({
  type: 'AWS::IAM::InstanceProfile',
  client: IAMClient,
  properties: { InstanceProfileName: text.optional(), Path: text.optional(), Roles: texts },
  describe: ({ physicalId: InstanceProfileName }, { send }) =>
    send(new GetInstanceProfileCommand({ InstanceProfileName })),
  identify,
  toProperties({ InstanceProfile: live }, { properties: declared }) {
    const names = live?.Roles?.flatMap(({ RoleName }) => RoleName ?? []);
    const Roles = eachAsDeclared(declared.Roles, names, sameIgnoringCase);
    return { InstanceProfileName: live?.InstanceProfileName, Path: live?.Path, Roles };
  },

  async create({ InstanceProfileName, Path, Roles }, context) {
    const identity = await context.createNamed(named(InstanceProfileName, 'InstanceProfileName'), () =>
      context.send(new CreateInstanceProfileCommand({ InstanceProfileName, Path })),
    );
    await assignRoles(context, identity.physicalId, Roles);
    return identity;
  },

  update: ({ physicalId }, { Roles }, context) => assignRoles(context, physicalId, Roles),

  async delete({ physicalId: InstanceProfileName }, context) {
    const iam = context.client(IAMClient);
    await unlessMissing(setRoles(iam, InstanceProfileName, []));
    await unlessMissing(iam.send(new DeleteInstanceProfileCommand({ InstanceProfileName })));
  },
});
