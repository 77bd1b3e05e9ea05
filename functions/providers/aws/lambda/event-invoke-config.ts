import {
  DeleteFunctionEventInvokeConfigCommand,
  GetFunctionEventInvokeConfigCommand,
  LambdaClient,
  PutFunctionEventInvokeConfigCommand,
} from '@aws-sdk/client-lambda';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { type JsonObject, own } from '../../../core/json';
import { invokeConfigKey } from '../../../resource-types/claims/lambda';
import type { ProviderContext } from '../../contract';
import { displaceForeign } from '../../kit/claims';
import { defineProvider } from '../../kit/define';
import { idParts } from '../../kit/identity';
import { integer, text } from '../../kit/values';
import { functionAsDeclared } from './spelling';

const destination = z.object({ Destination: text }).optional();

const settings = {
  DestinationConfig: z.object({ OnFailure: destination, OnSuccess: destination }).optional(),
  MaximumEventAgeInSeconds: integer.optional(),
  MaximumRetryAttempts: integer.optional(),
};

async function liveSettings(
  context: ProviderContext,
  FunctionName: string,
  Qualifier: string,
): Promise<JsonObject | undefined> {
  const command = new GetFunctionEventInvokeConfigCommand({ FunctionName, Qualifier });
  const live = await unlessMissing(context.client(LambdaClient).send(command));
  if (!live) return undefined;
  const { MaximumEventAgeInSeconds, MaximumRetryAttempts } = live;
  // Lambda reports a destination that is not set as an empty object.
  const destinations = Object.entries(live.DestinationConfig ?? {}).filter(([, target]) => target?.Destination);
  return {
    DestinationConfig: Object.fromEntries(destinations),
    ...(MaximumEventAgeInSeconds !== undefined && { MaximumEventAgeInSeconds }),
    ...(MaximumRetryAttempts !== undefined && { MaximumRetryAttempts }),
  };
}

export const eventInvokeConfig = defineProvider({
  type: 'AWS::Lambda::EventInvokeConfig',
  client: LambdaClient,
  properties: { ...settings, FunctionName: text, Qualifier: text },
  attachedBy: ['FunctionName', 'Qualifier'],
  returnsFromCloudControl: 'always',
  describe: ({ physicalId }, context) => liveSettings(context, ...idParts(physicalId, 2)),
  toProperties(live, { physicalId, properties: declared }) {
    const [name, Qualifier] = idParts(physicalId, 2);
    return { ...live, FunctionName: functionAsDeclared(declared.FunctionName, name), Qualifier };
  },

  async create(properties, context) {
    const { FunctionName, Qualifier } = properties;
    await displaceForeign(context, invokeConfigKey(FunctionName, Qualifier), () =>
      liveSettings(context, FunctionName, Qualifier),
    );
    return context.create({
      foundBy: 'overwrite',
      identity: { physicalId: `${FunctionName}|${Qualifier}` },
      create: () => context.send(new PutFunctionEventInvokeConfigCommand(properties)),
    });
  },

  /** A put replaces the whole configuration, which resets what was removed. */
  async update(_existing, properties, context) {
    await context.send(new PutFunctionEventInvokeConfigCommand(properties));
  },

  async delete({ physicalId }, context) {
    const [FunctionName, Qualifier] = idParts(physicalId, 2);
    const key = invokeConfigKey(FunctionName, Qualifier);
    if (context.ownedByOthers.includes(key)) return;
    const earlier = z.object(settings).safeParse(own(context.restore, key)).data;
    const call: Promise<unknown> = earlier
      ? context.send(new PutFunctionEventInvokeConfigCommand({ FunctionName, Qualifier, ...earlier }))
      : context.send(new DeleteFunctionEventInvokeConfigCommand({ FunctionName, Qualifier }));
    await unlessMissing(call);
  },
});
