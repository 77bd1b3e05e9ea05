import {
  DescribeEventBusCommand,
  EventBridgeClient,
  PutPermissionCommand,
  RemovePermissionCommand,
} from '@aws-sdk/client-eventbridge';
import { unlessMissing } from '../../../core/aws-errors';
import { type Json, type JsonObject, own } from '../../../core/json';
import { statementKey, statementsOf } from '../../../resource-types/claims/events';
import { documentOf, fieldsOf, textOf } from '../../../resource-types/claims/reading';
import type { ProviderContext } from '../../contract';
import type { Sync } from '../../kit/changes';
import { displaceForeign, mustStay } from '../../kit/claims';

// A bus has one policy. Its own property and any number of EventBusPolicy resources each add statements to that.

function statementsById(policy: Json | undefined): Map<string, Json> {
  return new Map(
    statementsOf(policy).flatMap((statement) => {
      const id = textOf(fieldsOf(statement).Sid);
      return id === undefined ? [] : [[id, statement]];
    }),
  );
}

async function liveStatements(context: ProviderContext, Name: string): Promise<Map<string, Json>> {
  return statementsById((await context.client(EventBridgeClient).send(new DescribeEventBusCommand({ Name }))).Policy);
}

export function putPolicy(context: ProviderContext, EventBusName: string, policy: JsonObject): Promise<unknown> {
  return context
    .client(EventBridgeClient)
    .send(new PutPermissionCommand({ EventBusName, Policy: JSON.stringify(policy) }));
}

/** The bus's policy without the statements that other resources add to it. */
export function ownPolicy(context: ProviderContext, bus: string, declared: Json | undefined, live?: string): unknown {
  const ours = statementsById(declared);
  const Statement = statementsOf(live).filter((statement) => {
    const id = textOf(fieldsOf(statement).Sid) ?? '';
    return ours.has(id) || !context.ownedByOthers.includes(statementKey(bus, id));
  });
  return live ? { ...fieldsOf(documentOf(live)), Statement } : undefined;
}

export const displaceStatements: Sync<JsonObject | undefined> = async (context, bus, before, after) => {
  const earlier = statementsById(before);
  for (const id of statementsById(after).keys()) {
    if (earlier.has(id)) continue;
    await displaceForeign(context, statementKey(bus, id), async () => (await liveStatements(context, bus)).get(id));
  }
};

/** A put replaces the whole policy, so it must include the statements that others own. */
export const changePolicy: Sync<JsonObject | undefined> = (context, EventBusName, before, after) => {
  return context.call('policy', async () => {
    const [earlier, wanted] = [statementsById(before), statementsById(after)];
    const others = [...(await liveStatements(context, EventBusName))].flatMap(([id, statement]) => {
      const key = statementKey(EventBusName, id);
      const stays = !wanted.has(id) && (!earlier.has(id) || mustStay(context, key));
      return stays ? [own(context.restore, key) ?? statement] : [];
    });
    if (others.length > 0) {
      const Statement = [...statementsOf(after), ...others];
      return putPolicy(context, EventBusName, { Version: '2012-10-17', ...after, Statement });
    }
    if (after) return putPolicy(context, EventBusName, after);
    const command = new RemovePermissionCommand({ EventBusName, RemoveAllPermissions: true });
    return unlessMissing(context.client(EventBridgeClient).send(command));
  });
};
