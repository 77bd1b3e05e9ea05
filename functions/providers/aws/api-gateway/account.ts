import { APIGatewayClient, GetAccountCommand, UpdateAccountCommand } from '@aws-sdk/client-api-gateway';
import { own } from '../../../core/json';
import { LOGGING_ROLE_KEY } from '../../../resource-types/claims/api-gateway';
import type { ProviderContext } from '../../contract';
import { displaceForeign } from '../../kit/claims';
import { defineProvider } from '../../kit/define';
import { comparedIf } from '../../kit/spelling';
import { text } from '../../kit/values';
import { replace } from './common';

const Id = 'ApiGatewayAccount';

async function setRole(context: ProviderContext, arn: string): Promise<void> {
  const patchOperations = [replace('/cloudwatchRoleArn', arn)];
  await context.client(APIGatewayClient).send(new UpdateAccountCommand({ patchOperations }));
}

async function liveRole(context: ProviderContext): Promise<string | undefined> {
  return (await context.client(APIGatewayClient).send(new GetAccountCommand({}))).cloudwatchRoleArn || undefined;
}

const displaceRole = (context: ProviderContext): Promise<void> =>
  displaceForeign(context, LOGGING_ROLE_KEY, () => liveRole(context));

/** In a rollback, this gives the role that the region had before the deploy. */
const displacedRole = (context: ProviderContext): string | undefined =>
  text.safeParse(own(context.restore, LOGGING_ROLE_KEY)).data;

export const account = defineProvider({
  type: 'AWS::ApiGateway::Account',
  properties: { CloudWatchRoleArn: text.optional() },
  // API Gateway refuses a new role until IAM has propagated it.
  usualSeconds: 10,

  async create({ CloudWatchRoleArn }, context) {
    if (CloudWatchRoleArn) await displaceRole(context);
    return context.create({
      foundBy: 'overwrite',
      identity: { physicalId: Id, attributes: { Id } },
      create: async () => CloudWatchRoleArn && setRole(context, CloudWatchRoleArn),
    });
  },

  async update({ properties: before }, { CloudWatchRoleArn }, context) {
    if (before.CloudWatchRoleArn === CloudWatchRoleArn) return;
    if (CloudWatchRoleArn) {
      if (!before.CloudWatchRoleArn) await displaceRole(context);
      await setRole(context, CloudWatchRoleArn);
    } else if (!context.ownedByOthers.includes(LOGGING_ROLE_KEY)) {
      await setRole(context, displacedRole(context) ?? '');
    }
  },

  /** As in CloudFormation the role stays set, since every API in the region logs through it. */
  async delete(_existing, context) {
    const displaced = displacedRole(context);
    if (displaced) await setRole(context, displaced);
  },

  /** Every region has these settings, and they cannot be deleted. */
  exists: async () => true,

  readAttributes: async () => ({ Id }),

  /** Of several resources that set the role, such as one for each API, the last one wins. */
  async read(_existing, context) {
    const role = await liveRole(context);
    return { CloudWatchRoleArn: comparedIf(!role || !context.ownedByOthers.includes(LOGGING_ROLE_KEY), role) };
  },
});
