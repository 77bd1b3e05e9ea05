import {
  CreateFunctionUrlConfigCommand,
  DeleteFunctionUrlConfigCommand,
  type FunctionUrlAuthType,
  GetFunctionUrlConfigCommand,
  type InvokeMode,
  LambdaClient,
  UpdateFunctionUrlConfigCommand,
} from '@aws-sdk/client-lambda';
import { unlessMissing } from '../../../core/aws-errors';
import { shortName, urlKey } from '../../../resource-types/claims/lambda';
import { orReset } from '../../kit/changes';
import { createOrTakeOver } from '../../kit/claims';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, returned } from '../../kit/identity';
import { asDeclared, sameOnce } from '../../kit/spelling';
import { choice, cors, text } from '../../kit/values';

const INITIAL = { Cors: {}, InvokeMode: 'BUFFERED' } as const;

function identify({ FunctionArn, FunctionUrl }: { FunctionArn?: string; FunctionUrl?: string }): FullIdentity {
  return { physicalId: returned(FunctionArn, 'FunctionArn'), attributes: { FunctionArn, FunctionUrl } };
}

/** The ARN of an alias's URL ends in the alias. A record that cdkd wrote may have it only in the properties. */
function addressOf(target: string, declared: string | undefined): { FunctionName: string; Qualifier?: string } {
  const [FunctionName = target, Qualifier = declared] = shortName(target).split(':');
  return { FunctionName, Qualifier };
}

export const url = defineProvider({
  type: 'AWS::Lambda::Url',
  client: LambdaClient,
  properties: {
    AuthType: choice<FunctionUrlAuthType>(),
    Cors: cors.optional(),
    InvokeMode: choice<InvokeMode>().optional(),
    Qualifier: text.optional(),
    TargetFunctionArn: text,
  },
  attachedBy: ['TargetFunctionArn', 'Qualifier'],
  describe: ({ physicalId, properties }, { send }) =>
    send(new GetFunctionUrlConfigCommand(addressOf(physicalId, properties.Qualifier))),
  identify,
  toProperties(live, { physicalId, properties: declared }) {
    const functionOf = (target: string): string => addressOf(target, undefined).FunctionName;
    return {
      ...INITIAL,
      ...live,
      Qualifier: addressOf(physicalId, declared.Qualifier).Qualifier,
      TargetFunctionArn: asDeclared(declared.TargetFunctionArn, live.FunctionArn, sameOnce(functionOf)),
    };
  },

  create({ TargetFunctionArn: FunctionName, Qualifier, ...settings }, context) {
    return createOrTakeOver(context, urlKey(FunctionName, Qualifier), {
      async find() {
        const found = await unlessMissing(context.send(new GetFunctionUrlConfigCommand({ FunctionName, Qualifier })));
        return found && identify(found);
      },
      create: async () =>
        identify(await context.send(new CreateFunctionUrlConfigCommand({ FunctionName, Qualifier, ...settings }))),
      async overwrite() {
        await context.send(new UpdateFunctionUrlConfigCommand({ FunctionName, Qualifier, ...INITIAL, ...settings }));
      },
    });
  },

  async update({ physicalId, properties: recorded }, after, context) {
    // A record without its auth type does not say what is in force, so all that is not declared is reset.
    const before = recorded.AuthType ? recorded : INITIAL;
    const command = new UpdateFunctionUrlConfigCommand({
      ...addressOf(physicalId, after.Qualifier),
      AuthType: after.AuthType,
      Cors: orReset(before.Cors, after.Cors, INITIAL.Cors),
      InvokeMode: orReset(before.InvokeMode, after.InvokeMode, INITIAL.InvokeMode),
    });
    await context.send(command);
  },

  async delete({ physicalId, properties }, context) {
    // A run that version 0.1 left open lists a URL in `ownedByOthers` by its function's ARN.
    if ([urlKey(physicalId, properties.Qualifier), physicalId].some((key) => context.ownedByOthers.includes(key)))
      return;
    const command = new DeleteFunctionUrlConfigCommand(addressOf(physicalId, properties.Qualifier));
    await unlessMissing(context.send(command));
  },
});
