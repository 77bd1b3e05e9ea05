import {
  AddPermissionCommand,
  type FunctionUrlAuthType,
  GetPolicyCommand,
  LambdaClient,
  RemovePermissionCommand,
} from '@aws-sdk/client-lambda';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { isObject, type JsonObject, same, tryParseJson } from '../../../core/json';
import { permissionKey } from '../../../resource-types/claims/lambda';
import { fieldsOf, textOf } from '../../../resource-types/claims/reading';
import type { Existing, LiveProperties, ProviderContext } from '../../contract';
import { defineProvider } from '../../kit/define';
import { named, needed } from '../../kit/identity';
import { asDeclared } from '../../kit/spelling';
import { choice, flag, text } from '../../kit/values';
import { functionAsDeclared } from './spelling';

type Address = { FunctionName?: string; StatementId: string };

const resourcePolicy = z.object({ Statement: z.array(z.custom<JsonObject>(isObject)) });

/** The id is the statement's, or Cloud Control's `{function}|{statement}`. */
function addressOf({ physicalId, properties }: Existing<{ FunctionName?: unknown }>): Address {
  const [StatementId = '', fromId] = physicalId.split('|').reverse();
  return { FunctionName: fromId ?? text.safeParse(properties.FunctionName).data, StatementId };
}

async function findStatement(
  context: ProviderContext,
  FunctionName: string,
  statementId: string,
): Promise<JsonObject | undefined> {
  const reply = await unlessMissing(context.client(LambdaClient).send(new GetPolicyCommand({ FunctionName })));
  const policy = resourcePolicy.safeParse(tryParseJson(reply?.Policy ?? '')).data;
  return policy?.Statement.find(({ Sid }) => Sid === statementId);
}

/** Lambda turns each optional property into a condition. */
function grantedBy({ Action, Condition, Principal }: JsonObject, declaredPrincipal?: string): LiveProperties {
  const tests = Object.values(fieldsOf(Condition)).flatMap((keys) => Object.entries(fieldsOf(keys)));
  const conditions = new Map(tests.map(([key, value]) => [key.toLowerCase(), value]));
  const principal = textOf(isObject(Principal) ? Object.values(Principal)[0] : Principal);
  return {
    Action,
    EventSourceToken: conditions.get('lambda:eventsourcetoken'),
    FunctionUrlAuthType: conditions.get('lambda:functionurlauthtype'),
    InvokedViaFunctionUrl: conditions.get('lambda:invokedviafunctionurl'),
    Principal: asDeclared(declaredPrincipal, principal, (wanted, live) => live.endsWith(`:iam::${wanted}:root`)),
    PrincipalOrgID: conditions.get('aws:principalorgid'),
    SourceAccount: conditions.get('aws:sourceaccount'),
    SourceArn: conditions.get('aws:sourcearn'),
  };
}

async function removeStatement(context: ProviderContext, FunctionName: string, StatementId: string): Promise<void> {
  await unlessMissing(context.client(LambdaClient).send(new RemovePermissionCommand({ FunctionName, StatementId })));
}

export const permission = defineProvider({
  type: 'AWS::Lambda::Permission',
  client: LambdaClient,
  properties: {
    Action: text,
    EventSourceToken: text.optional(),
    FunctionName: text,
    FunctionUrlAuthType: choice<FunctionUrlAuthType>().optional(),
    InvokedViaFunctionUrl: flag.optional(),
    Principal: text,
    PrincipalOrgID: text.optional(),
    SourceAccount: text.optional(),
    SourceArn: text.optional(),
  },
  attachedBy: ['FunctionName'],
  ref: (existing) => addressOf(existing).StatementId,
  fromCloudControlId: (existing) => addressOf(existing).StatementId,

  toCloudControlId(existing) {
    const { FunctionName, StatementId } = addressOf(existing);
    return `${FunctionName}|${StatementId}`;
  },
  attributes: (existing) => ({ Id: addressOf(existing).StatementId }),

  async describe(existing, context) {
    const { FunctionName, StatementId } = addressOf(existing);
    return FunctionName === undefined || (await findStatement(context, FunctionName, StatementId)) !== undefined;
  },

  async read(existing, context) {
    const { FunctionName, StatementId } = addressOf(existing);
    const statement = await findStatement(context, needed(FunctionName, 'FunctionName'), StatementId);
    const { FunctionName: declared, Principal } = existing.properties;
    return (
      statement && { ...grantedBy(statement, Principal), FunctionName: functionAsDeclared(declared, FunctionName) }
    );
  },

  create(properties, context) {
    const StatementId = named(context.generatedName, 'the statement id');
    return context.createNamed(StatementId, () =>
      context.send(new AddPermissionCommand({ ...properties, StatementId })),
    );
  },

  /** Lambda cannot edit a statement, so it is removed and added again under the same id. */
  async update(existing, after, context) {
    if (same(existing.properties, after)) return;
    const { FunctionName = after.FunctionName, StatementId } = addressOf(existing);
    await context.call('remove', () => removeStatement(context, FunctionName, StatementId));
    if (!(await findStatement(context, after.FunctionName, StatementId))) {
      await context.send(new AddPermissionCommand({ ...after, StatementId }));
    }
    // A recorded id may name the function, which may have changed.
    return { physicalId: StatementId };
  },

  async delete(existing, context) {
    const { FunctionName, StatementId } = addressOf(existing);
    const name = needed(FunctionName, 'FunctionName');
    if (!context.ownedByOthers.includes(permissionKey(name, StatementId)))
      await removeStatement(context, name, StatementId);
  },
});
