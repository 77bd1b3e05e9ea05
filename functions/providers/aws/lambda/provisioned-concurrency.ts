import {
  DeleteProvisionedConcurrencyConfigCommand,
  GetProvisionedConcurrencyConfigCommand,
  type GetProvisionedConcurrencyConfigResponse,
  LambdaClient,
  PutProvisionedConcurrencyConfigCommand,
} from '@aws-sdk/client-lambda';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { type ProviderContext, ProvisioningError } from '../../contract';
import { isAutoScaled } from '../../kit/auto-scaling';
import { comparedIf } from '../../kit/spelling';
import { integer } from '../../kit/values';

export const concurrencyConfig = z.object({ ProvisionedConcurrentExecutions: integer });

/** A version or an alias of a function. */
export interface Qualified {
  FunctionName: string;
  Qualifier: string;
}

type Allocation = GetProvisionedConcurrencyConfigResponse;

export function allocationOf(context: ProviderContext, target: Qualified): Promise<Allocation | undefined> {
  return unlessMissing(context.client(LambdaClient).send(new GetProvisionedConcurrencyConfigCommand(target)));
}

export async function liveConcurrency(
  context: ProviderContext,
  target: Qualified,
  declared: z.output<typeof concurrencyConfig> | undefined,
): Promise<unknown> {
  if (!declared) return undefined;
  const count = (await allocationOf(context, target))?.RequestedProvisionedConcurrentExecutions;
  const id = `function:${target.FunctionName}:${target.Qualifier}`;
  const isScaled =
    count !== declared.ProvisionedConcurrentExecutions &&
    (await isAutoScaled(context, id, 'lambda:function:ProvisionedConcurrency'));
  return comparedIf(!isScaled, count && { ProvisionedConcurrentExecutions: count });
}

export function assertNotFailed(allocation: Allocation): void {
  if (allocation.Status !== 'FAILED') return;
  throw new ProvisioningError(`Its provisioned concurrency could not be allocated: ${allocation.StatusReason}`);
}

export function provision(
  context: ProviderContext,
  target: Qualified,
  config: z.output<typeof concurrencyConfig>,
): Promise<void> {
  const command = new PutProvisionedConcurrencyConfigCommand({ ...target, ...config });
  return context.call('concurrency', () => context.client(LambdaClient).send(command));
}

export async function waitUntilAllocated(context: ProviderContext, target: Qualified): Promise<void> {
  await context.until('allocated', async () => {
    const allocation = await allocationOf(context, target);
    if (allocation) assertNotFailed(allocation);
    return allocation?.Status !== 'IN_PROGRESS';
  });
}

export function release(context: ProviderContext, target: Qualified): Promise<void> {
  const command = new DeleteProvisionedConcurrencyConfigCommand(target);
  return context.call('release', () => unlessMissing(context.client(LambdaClient).send(command)));
}
