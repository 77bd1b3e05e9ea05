import {
  type AliasListEntry,
  CreateAliasCommand,
  DeleteAliasCommand,
  KMSClient,
  paginateListAliases,
  UpdateAliasCommand,
} from '@aws-sdk/client-kms';
import { defineProvider } from '../../kit/define';
import { retryOn } from '../../kit/refusals';
import { asDeclared } from '../../kit/spelling';
import { text } from '../../kit/values';

/** KMS may report for this long that a new key does not exist. */
const VISIBLE_SECONDS = 30;

/** Describing the alias would be one call, but the policy of its key may forbid that. */
async function findAlias(client: KMSClient, name: string): Promise<AliasListEntry | undefined> {
  for await (const { Aliases = [] } of paginateListAliases({ client, pageSize: 100 }, {})) {
    const found = Aliases.find(({ AliasName }) => AliasName === name);
    if (found) return found;
  }
  return undefined;
}

export const alias = defineProvider({
  type: 'AWS::KMS::Alias',
  client: KMSClient,
  properties: { AliasName: text, TargetKeyId: text },
  describe: ({ physicalId }, context) => findAlias(context.client(KMSClient), physicalId),
  toProperties: ({ AliasName, TargetKeyId }, { properties }) => ({
    AliasName,
    TargetKeyId: asDeclared(properties.TargetKeyId, TargetKeyId),
  }),

  create: (declared, context) =>
    context.createNamed(declared.AliasName, () =>
      retryOn(context, /^NotFound/, VISIBLE_SECONDS, context.send(new CreateAliasCommand(declared))),
    ),

  async update({ physicalId: AliasName }, { TargetKeyId }, context) {
    const call = context.send(new UpdateAliasCommand({ AliasName, TargetKeyId }));
    await retryOn(context, /^NotFound/, VISIBLE_SECONDS, call);
  },

  deleteIfExists: ({ physicalId: AliasName }, { send }) => send(new DeleteAliasCommand({ AliasName })),
});
