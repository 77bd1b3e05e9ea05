import {
  DuplicateRequest,
  GetOperationCommand,
  ListTagsForResourceCommand,
  type Operation,
  ServiceDiscoveryClient,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-servicediscovery';
import { arnOf } from '../../../core/environment';
import { type ProviderContext, ProvisioningError } from '../../contract';
import { returned } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import type { TagCalls } from '../../kit/tags';
import { retryTimeoutOf } from '../../runtime/retry-class';

/** A delete is refused while anything is inside. ECS removes its own services and instances within minutes. */
export const IN_USE = /^ResourceInUse/;
export const IN_USE_SECONDS = 600;

type Request = () => Promise<{ OperationId?: string }>;

/**
 * Starts an operation and gives its id. A request that clashes with an earlier one is refused with the id of that one,
 * whoever sent it and even if it has ended. `assertOurs` throws unless that operation may stand for this request.
 */
export async function startOperation(request: Request, assertOurs?: (id: string) => Promise<void>): Promise<string> {
  try {
    return returned((await request()).OperationId, 'OperationId');
  } catch (error) {
    if (!(error instanceof DuplicateRequest) || !error.DuplicateOperationId) throw error;
    await assertOurs?.(error.DuplicateOperationId);
    return error.DuplicateOperationId;
  }
}

/** Reads an operation, and throws its error if it has failed. */
export async function operationOf(context: ProviderContext, OperationId: string): Promise<Operation> {
  const reply = await context.client(ServiceDiscoveryClient).send(new GetOperationCommand({ OperationId }));
  const { Operation: operation = {} } = reply;
  if (operation.Status !== 'FAIL') return operation;
  const message = operation.ErrorMessage ?? `Cloud Map's operation ${OperationId} failed.`;
  throw new ProvisioningError(message, { awsErrorCode: operation.ErrorCode });
}

/** Makes a request that Cloud Map carries out in the background, and waits for its end. */
export async function runOperation(context: ProviderContext, step: string, request: Request): Promise<void> {
  const id = await context.once(step, () => startOperation(request));
  await context.until(`${step} done`, async () => (await operationOf(context, id)).Status === 'SUCCESS');
}

/** An update that is under way may be another one, such as the one that a rollback undoes, so this one waits its turn. */
export const runUpdate = (context: ProviderContext, request: Request): Promise<void> =>
  runOperation(context, 'update', () =>
    retryOn(context, /^DuplicateRequest: .*in progress/, retryTimeoutOf('busy', 0), request()),
  );

export const cloudMapArn = ({ environment }: ProviderContext, kind: 'namespace' | 'service', id: string): string =>
  arnOf(environment, 'servicediscovery', `${kind}/${id}`);

export function cloudMapTags(context: ProviderContext, ResourceARN: string): TagCalls {
  const client = context.client(ServiceDiscoveryClient);
  return {
    set: (Tags) => client.send(new TagResourceCommand({ ResourceARN, Tags })),
    remove: (TagKeys) => client.send(new UntagResourceCommand({ ResourceARN, TagKeys })),
  };
}

export async function liveTags(context: ProviderContext, ResourceARN: string | undefined): Promise<unknown> {
  return (await context.client(ServiceDiscoveryClient).send(new ListTagsForResourceCommand({ ResourceARN }))).Tags;
}
