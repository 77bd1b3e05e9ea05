import {
  type AliasRoutingConfiguration,
  CreateAliasCommand,
  DeleteAliasCommand,
  GetAliasCommand,
  LambdaClient,
  UpdateAliasCommand,
} from '@aws-sdk/client-lambda';
import * as z from 'zod';
import { arnOf } from '../../../core/environment';
import { shortName } from '../../../resource-types/claims/lambda';
import type { ProviderContext } from '../../contract';
import { changed, orReset } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { needed } from '../../kit/identity';
import { decimal, text } from '../../kit/values';
import {
  allocationOf,
  assertNotFailed,
  concurrencyConfig,
  liveConcurrency,
  provision,
  type Qualified,
  release,
  waitUntilAllocated,
} from './provisioned-concurrency';
import { functionAsDeclared } from './spelling';

/** The properties that say where an alias sends its traffic. */
export const routing = z.object({
  FunctionVersion: text,
  RoutingConfig: z
    .object({
      AdditionalVersionWeights: z.array(z.object({ FunctionVersion: text, FunctionWeight: decimal })).optional(),
    })
    .optional(),
});
type Routing = z.output<typeof routing>;

export interface AliasAddress {
  FunctionName: string;
  Name: string;
}

/** An alias's id is its ARN, on both layers. */
export function addressOf(arn: string): AliasAddress {
  const [, FunctionName = '', Name = ''] = needed(
    /:function:([^:]+):([^:]+)$/.exec(arn) ?? undefined,
    "an alias's ARN",
  );
  return { FunctionName, Name };
}

const qualified = ({ FunctionName, Name }: AliasAddress): Qualified => ({ FunctionName, Qualifier: Name });

/** It always has the weights, because Lambda keeps those that a request leaves out. */
export function routingRequest({ FunctionVersion, RoutingConfig }: Routing): {
  FunctionVersion: string;
  RoutingConfig: Required<AliasRoutingConfiguration>;
} {
  const weights = RoutingConfig?.AdditionalVersionWeights?.map((one) => [one.FunctionVersion, one.FunctionWeight]);
  return { FunctionVersion, RoutingConfig: { AdditionalVersionWeights: Object.fromEntries(weights ?? []) } };
}

/**
 * With provisioned concurrency, declared or set by Auto Scaling, Lambda keeps a weight on the old version until the new
 * one is allocated. Until then it refuses to change the concurrency, or to delete the old version.
 */
async function hasMoved(context: ProviderContext, address: AliasAddress, wanted: Routing): Promise<boolean> {
  const live = await context.client(LambdaClient).send(new GetAliasCommand(address));
  const declared = wanted.RoutingConfig?.AdditionalVersionWeights?.map((one) => one.FunctionVersion) ?? [];
  const weighted = Object.keys(live.RoutingConfig?.AdditionalVersionWeights ?? {});
  if (weighted.every((version) => declared.includes(version))) return true;
  const allocation = await allocationOf(context, qualified(address));
  if (allocation) assertNotFailed(allocation);
  return allocation === undefined;
}

export const alias = defineProvider({
  type: 'AWS::Lambda::Alias',
  client: LambdaClient,
  properties: {
    ...routing.shape,
    Description: text.optional(),
    FunctionName: text,
    Name: text,
    ProvisionedConcurrencyConfig: concurrencyConfig.optional(),
  },
  describe: ({ physicalId }, { send }) => send(new GetAliasCommand(addressOf(physicalId))),
  attributes: ({ physicalId }) => ({ AliasArn: physicalId }),

  async toProperties(live, { physicalId, properties: declared }, context) {
    const address = addressOf(physicalId);
    const AdditionalVersionWeights = Object.entries(live.RoutingConfig?.AdditionalVersionWeights ?? {}).map(
      ([FunctionVersion, FunctionWeight]) => ({ FunctionVersion, FunctionWeight }),
    );
    return {
      ...live,
      FunctionName: functionAsDeclared(declared.FunctionName, address.FunctionName),
      ProvisionedConcurrencyConfig: await liveConcurrency(
        context,
        qualified(address),
        declared.ProvisionedConcurrencyConfig,
      ),
      RoutingConfig: { AdditionalVersionWeights },
    };
  },

  async create(wanted, context) {
    const { FunctionName, Name, Description, ProvisionedConcurrencyConfig } = wanted;
    const arn = arnOf(context.environment, 'lambda', `function:${shortName(FunctionName)}:${Name}`);
    const identity = await context.createNamed(arn, () =>
      context.send(new CreateAliasCommand({ FunctionName, Name, Description, ...routingRequest(wanted) })),
    );
    if (ProvisionedConcurrencyConfig) {
      await provision(context, qualified(wanted), ProvisionedConcurrencyConfig);
      await waitUntilAllocated(context, qualified(wanted));
    }
    return identity;
  },

  async update({ physicalId, properties: before }, after, context) {
    const address = addressOf(physicalId);
    const [target, concurrency] = [qualified(address), after.ProvisionedConcurrencyConfig];
    const moves = changed(before, after, 'FunctionVersion', 'RoutingConfig');
    const resizes = changed(before, after, 'ProvisionedConcurrencyConfig');
    // This comes first, so that nothing is allocated for the new version only to be released.
    if (resizes && !concurrency) await release(context, target);
    if (moves || changed(before, after, 'Description')) {
      const Description = orReset(before.Description, after.Description, '');
      const command = new UpdateAliasCommand({ ...address, Description, ...(moves && routingRequest(after)) });
      await context.call('update', () => context.send(command));
    }
    if (moves) await context.until('moved', () => hasMoved(context, address, after));
    if (!concurrency || !(moves || resizes)) return;
    // An unchanged number is not sent, since Auto Scaling may have raised it. A failed allocation needs it again.
    const hasFailed = async (): Promise<boolean> => (await allocationOf(context, target))?.Status === 'FAILED';
    if (resizes || (await context.once('had failed', hasFailed))) await provision(context, target, concurrency);
    await waitUntilAllocated(context, target);
  },

  deleteIfExists: ({ physicalId }, { send }) => send(new DeleteAliasCommand(addressOf(physicalId))),
});
