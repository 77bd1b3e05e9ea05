import {
  EventBridgeClient,
  ListTargetsByRuleCommand,
  PutTargetsCommand,
  type PutTargetsResultEntry,
  RemoveTargetsCommand,
  type Target,
} from '@aws-sdk/client-eventbridge';
import * as z from 'zod';
import { type ProviderContext, ProvisioningError } from '../../contract';
import type { Sync } from '../../kit/changes';
import { difference } from '../../kit/changes';
import { tagList, text, textMap, texts } from '../../kit/values';
import { deliveryParameters, ecsTaskParameters, taskNetwork } from './target-parameters';

const BUSY_SECONDS = 120;

export const target = z.object({
  ...deliveryParameters,
  Arn: text,
  EcsParameters: z
    .object({
      ...ecsTaskParameters,
      NetworkConfiguration: z
        .object({ AwsVpcConfiguration: taskNetwork.optional() })
        .transform(({ AwsVpcConfiguration }) => ({ awsvpcConfiguration: AwsVpcConfiguration }))
        .optional(),
      TagList: tagList.optional(),
    })
    .transform(({ TagList, ...rest }) => ({ ...rest, Tags: TagList }))
    .optional(),
  HttpParameters: z
    .object({ HeaderParameters: textMap, PathParameterValues: texts, QueryStringParameters: textMap })
    .partial()
    .optional(),
  Id: text,
  InputPath: text.optional(),
  InputTransformer: z.object({ InputPathsMap: textMap.optional(), InputTemplate: text }).optional(),
  KinesisParameters: z.object({ PartitionKeyPath: text }).optional(),
  RoleArn: text.optional(),
});

export interface RuleAddress {
  Name: string;
  EventBusName: string | undefined;
}

/** EventBridge reports a target that it refused inside a successful reply. */
function assertAccepted(context: ProviderContext, [failed]: PutTargetsResultEntry[] = []): void {
  if (!failed) return;
  const error = new ProvisioningError(`Target ${failed.TargetId}: ${failed.ErrorMessage}`, {
    awsErrorCode: failed.ErrorCode,
  });
  if (failed.ErrorCode === 'ConcurrentModificationException') context.retryLater(error, BUSY_SECONDS);
  throw error;
}

async function removeTargets(
  context: ProviderContext,
  { Name: Rule, EventBusName }: RuleAddress,
  Ids: string[],
): Promise<void> {
  const reply = await context.client(EventBridgeClient).send(new RemoveTargetsCommand({ Rule, EventBusName, Ids }));
  assertAccepted(context, reply.FailedEntries);
}

const idsOf = (targets: readonly Target[] = []): string[] => targets.flatMap(({ Id }) => Id ?? []);

/** Removes first, because a rule holds five targets at most. A put replaces the whole target of that id. */
export const syncTargets: Sync<readonly Target[] | undefined, RuleAddress> = async (context, rule, before, after) => {
  const { removed } = difference(idsOf(before), idsOf(after));
  if (removed.length > 0) await context.call('remove targets', () => removeTargets(context, rule, removed));
  const { added: Targets } = difference(before, after);
  if (Targets.length === 0) return;
  await context.call('put targets', async () => {
    const command = new PutTargetsCommand({ Rule: rule.Name, EventBusName: rule.EventBusName, Targets });
    assertAccepted(context, (await context.client(EventBridgeClient).send(command)).FailedEntries);
  });
};

export async function liveTargets(context: ProviderContext, rule: RuleAddress): Promise<Target[] | undefined> {
  const command = new ListTargetsByRuleCommand({ Rule: rule.Name, EventBusName: rule.EventBusName });
  return (await context.client(EventBridgeClient).send(command)).Targets;
}

export async function removeAllTargets(context: ProviderContext, rule: RuleAddress): Promise<void> {
  const ids = idsOf(await liveTargets(context, rule));
  if (ids.length > 0) await removeTargets(context, rule, ids);
}
