import {
  DeleteFunctionCommand,
  type FunctionConfiguration,
  GetFunctionCommand,
  LambdaClient,
  PublishVersionCommand,
  paginateListVersionsByFunction,
} from '@aws-sdk/client-lambda';
import { once } from 'es-toolkit/function';
import { collect } from '../../../core/collect';
import { type Attributes, type Identity, type ProviderContext, ProvisioningError } from '../../contract';
import { defineProvider } from '../../kit/define';
import { needed, returned } from '../../kit/identity';
import { text } from '../../kit/values';
import {
  concurrencyConfig,
  liveConcurrency,
  provision,
  type Qualified,
  waitUntilAllocated,
} from './provisioned-concurrency';
import { functionAsDeclared } from './spelling';

/** The number is required, because a delete without it would remove the whole function. */
function addressOf(arn: string): Qualified {
  const [, FunctionName = '', Qualifier = ''] = needed(
    /:function:([^:]+):(\d+)$/.exec(arn) ?? undefined,
    "a version's ARN",
  );
  return { FunctionName, Qualifier };
}

const attributesOf = (arn: string): Attributes => ({
  FunctionArn: arn,
  Version: addressOf(arn).Qualifier,
});

function identify({ FunctionArn }: FunctionConfiguration): Identity {
  const physicalId = returned(FunctionArn, 'FunctionArn');
  return { physicalId, attributes: attributesOf(physicalId) };
}

/** `$LATEST` counts as 0. */
const numberOf = ({ Version }: FunctionConfiguration): number => Number(Version) || 0;

async function versionsOf(context: ProviderContext, FunctionName: string): Promise<FunctionConfiguration[]> {
  const client = context.client(LambdaClient);
  const pages = await collect(paginateListVersionsByFunction({ client }, { FunctionName }));
  return pages.flatMap((page) => page.Versions ?? []);
}

function unchanged({ Version }: FunctionConfiguration): ProvisioningError {
  return new ProvisioningError(
    `A version for this Lambda function exists (${Version}), and the function has not changed since. ` +
      "Change the function's code or configuration, such as its description, to publish another.",
    { awsErrorCode: 'AlreadyExists' },
  );
}

/** A version with SnapStart is pending until its snapshot has been taken. */
function isActive({ State, StateReason, StateReasonCode }: FunctionConfiguration = {}): boolean {
  if (State !== 'Failed') return State !== 'Pending';
  throw new ProvisioningError(`The version did not become active: ${StateReason}`, { awsErrorCode: StateReasonCode });
}

export const version = defineProvider({
  type: 'AWS::Lambda::Version',
  client: LambdaClient,
  properties: {
    CodeSha256: text.optional(),
    Description: text.optional(),
    FunctionName: text,
    ProvisionedConcurrencyConfig: concurrencyConfig.optional(),
  },
  describe: ({ physicalId }, { send }) => send(new GetFunctionCommand(addressOf(physicalId))),
  attributes: ({ physicalId }) => attributesOf(physicalId),
  toProperties: async ({ Configuration: live }, { physicalId, properties: declared }, context) => ({
    CodeSha256: live?.CodeSha256,
    Description: live?.Description,
    FunctionName: functionAsDeclared(declared.FunctionName, addressOf(physicalId).FunctionName),
    ProvisionedConcurrencyConfig: await liveConcurrency(
      context,
      addressOf(physicalId),
      declared.ProvisionedConcurrencyConfig,
    ),
  }),

  async create({ ProvisionedConcurrencyConfig, ...request }, context) {
    const listed = once(() => versionsOf(context, request.FunctionName));
    // Lambda never reuses a number, so only a version above this one can be ours.
    const newest = await context.once('newest', async () => Math.max(0, ...(await listed()).map(numberOf)));
    const mayBeOurs = (live: FunctionConfiguration): boolean =>
      numberOf(live) > newest && (!request.Description || live.Description === request.Description);
    let reply: FunctionConfiguration | undefined;
    const identity = await context.create({
      foundBy: 'listing',
      list: async () => (await listed()).filter(mayBeOurs).map(identify),
      async create() {
        // For an unchanged function Lambda answers with the last version. Adopting that would later delete it.
        reply = await context.send(new PublishVersionCommand(request));
        if (numberOf(reply) <= newest) throw unchanged(reply);
        return identify(reply);
      },
    });
    const address = addressOf(identity.physicalId);
    await context.until('active', async () =>
      isActive(reply ?? (await context.send(new GetFunctionCommand(address))).Configuration),
    );
    if (ProvisionedConcurrencyConfig) {
      await provision(context, address, ProvisionedConcurrencyConfig);
      await waitUntilAllocated(context, address);
    }
    return identity;
  },

  deleteIfExists: ({ physicalId }, { send }) => send(new DeleteFunctionCommand(addressOf(physicalId))),
});
