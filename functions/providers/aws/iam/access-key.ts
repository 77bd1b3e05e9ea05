import {
  CreateAccessKeyCommand,
  DeleteAccessKeyCommand,
  GetAccessKeyLastUsedCommand,
  IAMClient,
  ListAccessKeysCommand,
  type StatusType,
  UpdateAccessKeyCommand,
} from '@aws-sdk/client-iam';
import { unlessMissing } from '../../../core/aws-errors';
import { type Identity, ProvisioningError } from '../../contract';
import { defineProvider } from '../../kit/define';
import { needed, returned } from '../../kit/identity';
import type { ClientContext } from '../../kit/parts';
import { choice, integer, text } from '../../kit/values';

// AWS returns a key's secret once. The secret leaves the task that made the key only in that task's result, which is
// encrypted. A later task therefore cannot finish the create: it deletes the key, which nobody can use, and makes another.

type Context = ClientContext<IAMClient>;

const START_OVER_SECONDS = 300;

/** A user has at most two keys, so the list has one page. */
async function keysOf({ send }: Context, UserName: string): Promise<Identity[]> {
  const { AccessKeyMetadata = [] } = await send(new ListAccessKeysCommand({ UserName }));
  return AccessKeyMetadata.map(({ AccessKeyId }) => ({ physicalId: returned(AccessKeyId, 'AccessKeyId') }));
}

/** A key that has been used is not the one whose secret was lost. Someone else made it at the same moment. */
async function discardAndStartOver(context: Context, UserName: string, AccessKeyId: string): Promise<never> {
  const usage = await unlessMissing(context.send(new GetAccessKeyLastUsedCommand({ AccessKeyId })));
  if (usage && !usage.AccessKeyLastUsed?.LastUsedDate) {
    await unlessMissing(context.send(new DeleteAccessKeyCommand({ UserName, AccessKeyId })));
  }
  context.track(undefined);
  const message = `Each try to create an access key for ${UserName} was interrupted before its secret was stored. Deploy again.`;
  return context.startOver(new ProvisioningError(message), START_OVER_SECONDS);
}

export const accessKey = defineProvider({
  type: 'AWS::IAM::AccessKey',
  client: IAMClient,
  properties: { Serial: integer.optional(), Status: choice<StatusType>().optional(), UserName: text },
  attachedBy: ['UserName'],
  writeOnly: ['Serial'],
  async describe({ physicalId, properties }, { send }) {
    const keys = await send(new ListAccessKeysCommand({ UserName: needed(properties.UserName, 'UserName') }));
    return keys.AccessKeyMetadata?.find(({ AccessKeyId }) => AccessKeyId === physicalId);
  },
  toProperties: ({ Status }, { properties: { UserName } }) => ({ Status, UserName }),
  // The create leaves `Id` to this, because all that it returns is encrypted.
  attributes: ({ physicalId }) => ({ Id: physicalId }),

  async create({ Status = 'Active', UserName }, context) {
    let SecretAccessKey: string | undefined;
    const { physicalId: AccessKeyId } = await context.create({
      foundBy: 'listing',
      list: () => keysOf(context, UserName),
      async create() {
        const { AccessKey } = await context.send(new CreateAccessKeyCommand({ UserName }));
        SecretAccessKey = AccessKey?.SecretAccessKey;
        return { physicalId: returned(AccessKey?.AccessKeyId, 'AccessKeyId') };
      },
    });
    if (SecretAccessKey === undefined) return discardAndStartOver(context, UserName, AccessKeyId);
    // If this task is lost from here on, the next one knows which key is ours without guessing from a listing.
    await context.checkpoint();
    if (Status !== 'Active') await context.send(new UpdateAccessKeyCommand({ UserName, AccessKeyId, Status }));
    return { physicalId: AccessKeyId, attributes: { SecretAccessKey }, noEcho: true };
  },

  async update({ physicalId: AccessKeyId }, { Status = 'Active', UserName }, { send }) {
    await send(new UpdateAccessKeyCommand({ UserName, AccessKeyId, Status }));
  },

  // Without a user's name, IAM would look for the key among the caller's own.
  deleteIfExists: ({ physicalId: AccessKeyId, properties }, { send }) =>
    send(new DeleteAccessKeyCommand({ UserName: needed(properties.UserName, 'UserName'), AccessKeyId })),
});
