import type { AccessKeys } from '../gateway/identify';
import type { Caller } from '../gateway/request';
import { placeOf, sdkEnvironment } from '../shared/account';
import { OFFLINE } from '../shared/child';
import { Pool } from './pool';
import type { Sandbox } from './protocol';
import { WorkerSandbox } from './worker-sandbox';

export interface FunctionSpec {
  /** Logs and faults use this name. For the control plane's functions it is the bundle's name. */
  label: string;
  name: string;
  arn: string;
  role?: string;
  folder: string;
  handler: string;
  environment: Record<string, string>;
  timeoutSeconds: number;
  memoryMb: number;
}

/** A sandbox with the identity that its calls carry. */
export interface Instance<Kind extends Sandbox = Sandbox> {
  sandbox: Kind;
  caller: Caller;
  /** After it was cut off, it is not lent again before this. */
  heldUntil?: Promise<void>;
}

export interface LambdaFunction {
  spec: FunctionSpec;
  /** Lends a sandbox for one invocation. */
  withInstance<T>(use: (instance: Instance) => Promise<T>): Promise<T>;
}

/** How a sandbox reaches the cloud. */
export interface Network {
  endpoint: string;
  keys: AccessKeys;
}

/** Returns a sandbox's whole environment. Nothing is inherited from this process. */
export function environmentOf(spec: FunctionSpec, caller: Caller, { endpoint, keys }: Network): Record<string, string> {
  return {
    TZ: ':UTC',
    ...spec.environment,
    ...OFFLINE,
    ...sdkEnvironment(endpoint, keys.issue(caller), placeOf(spec.arn).region),
    AWS_LAMBDA_FUNCTION_NAME: spec.name,
    AWS_LAMBDA_FUNCTION_VERSION: '$LATEST',
    AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(spec.memoryMb),
    AWS_LAMBDA_INITIALIZATION_TYPE: 'on-demand',
    AWS_LAMBDA_LOG_GROUP_NAME: `/aws/lambda/${spec.name}`,
    AWS_LAMBDA_LOG_STREAM_NAME: 'local',
    LAMBDA_TASK_ROOT: spec.folder,
    _HANDLER: spec.handler,
  };
}

/** A function of the control plane: its real bundle, in workers that stay warm. */
export class ControlPlaneFunction implements LambdaFunction {
  readonly pool: Pool<Instance<WorkerSandbox>>;

  constructor(
    readonly spec: FunctionSpec,
    network: Network,
  ) {
    this.pool = new Pool(() => {
      const caller: Caller = { name: spec.label, kind: 'function', role: spec.role, session: spec.name };
      return { caller, sandbox: new WorkerSandbox(environmentOf(spec, caller, network), spec.memoryMb) };
    });
  }

  async withInstance<T>(use: (instance: Instance) => Promise<T>): Promise<T> {
    const instance = await this.pool.acquire();
    return use(instance).finally(() => {
      const release = (): void => this.pool.release(instance);
      if (instance.heldUntil) void instance.heldUntil.then(release);
      else release();
    });
  }
}
