import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HandlerErrorCode } from '@aws-sdk/client-cloudcontrol';
import { isNotFound, statusOf } from '../../../functions/core/aws-errors';
import { messageOf, nameOf } from '../../../functions/core/errors';
import type { Target } from '../../../functions/core/target';
import { INITIAL_CALLBACK_CONTEXT } from '../../../functions/protocol/operation';
import { type ProviderContext, ProvisioningError } from '../../../functions/providers/contract';
import { invokeProvider } from '../../../functions/providers/runtime/invoke';
import { endsTask } from '../../../functions/providers/runtime/suspend';
import type { TaskSetting } from '../../../functions/providers/runtime/task';
import type { Backend } from '../../../functions/store/backend';
import { connect } from '../../../functions/store/environments/connect';
import { HandlerFailure } from '../model/errors';
import { inventName } from '../model/invent';

const HANDLER_MS = 60_000;
const POLL_MS = 50;

function handlerCodeOf(error: unknown): HandlerErrorCode {
  const name = (error instanceof ProvisioningError && error.details.awsErrorCode) || nameOf(error);
  if (/AlreadyExists|AlreadyOwned|NameExists|Duplicate/.test(name)) return 'AlreadyExists';
  if (isNotFound(error)) return 'NotFound';
  // moto answers 500 to what it does not implement, and trying again will not change that.
  return (statusOf(error) ?? 400) >= 500 ? 'GeneralServiceException' : 'InvalidRequest';
}

export function asHandlerFailure(error: unknown, identifier?: string): HandlerFailure {
  if (error instanceof HandlerFailure)
    return new HandlerFailure(error.code, error.message, identifier ?? error.identifier);
  return new HandlerFailure(handlerCodeOf(error), `${messageOf(error)} (Error Code: ${nameOf(error)})`, identifier);
}

/** Runs SDK providers against moto, as a resource handler calls its service. */
export class Driver {
  private readonly backend: Backend;

  constructor(readonly target: Target) {
    // A provider's context must have a backend, though no SDK provider uses it.
    const unused = { stateBucket: '', workBucket: '', defaultAssetStorage: { bucket: '', repository: '' } };
    this.backend = connect({ place: target.environment, ...unused }).backend;
  }

  /** Runs the operation to its end. An error from moto ends it at once, because Cloud Control's caller retries. */
  async run<T>(
    resourceType: string,
    operation: (context: ProviderContext) => Promise<T>,
    track?: ProviderContext['track'],
  ): Promise<T> {
    const setting = this.settingFor(resourceType);
    for (let from = INITIAL_CALLBACK_CONTEXT; Date.now() < setting.notAfter; await sleep(POLL_MS)) {
      const result = await invokeProvider(setting, from, (context) =>
        operation(context).catch((error: unknown) =>
          endsTask(error) ? Promise.reject(error) : context.retryLater(error, 0),
        ),
      );
      from = result.callbackContext;
      track?.(from.tracked);
      if (result.status === 'done') return result.value;
      if (result.status === 'failed') throw result.error;
    }
    throw new HandlerFailure('NotStabilized', `Resource of type '${resourceType}' did not stabilize.`);
  }

  private settingFor(resourceType: string): TaskSetting {
    const deadline = Date.now() + HANDLER_MS;
    return {
      backend: this.backend,
      target: this.target,
      stackName: 'CloudControl',
      stackId: 'CloudControl',
      logicalId: 'Resource',
      resourceType,
      operationId: randomUUID(),
      deleting: false,
      generatedName: inventName(),
      propagatingUntil: 0,
      notAfter: deadline,
      abortAt: deadline,
      save: async () => {},
    };
  }
}
