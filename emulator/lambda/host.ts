import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { memoize } from 'es-toolkit/function';
import { CdkplaneError } from '../../functions/core/errors';
import { same, tryParseJson } from '../../functions/core/json';
import { isWarmUp } from '../../functions/protocol/execution';
import { AwsError } from '../gateway/errors';
import { type Latencies, latenciesOf } from '../gateway/latency';
import { type Place, placeOf } from '../shared/account';
import type { Activity } from '../shared/activity';
import { deferred } from '../shared/deferred';
import type { AppFunctions } from './app-functions';
import { ControlPlaneFunction, type FunctionSpec, type Instance, type LambdaFunction, type Network } from './function';
import { CRASHED, failure, type Outcome, type Sandbox } from './protocol';

export interface Invocation {
  id: string;
  /** A short name such as `provision` for the control plane's functions; otherwise the function's name. */
  function: string;
  executionArn?: string;
  /** Invocations of one warm worker have the same number. */
  worker: number;
  memoryMb: number;
  /** JSON. */
  event: string;
  isWarmUp: boolean;
  logs: string;
  startedAt: number;
  /** Missing while it runs. */
  billedMs?: number;
  outcome?: Outcome;
}

const MAX_PAYLOAD_BYTES = 6 * 1024 * 1024;

let workersSeen = 0;
const numberOf = memoize((_sandbox: object) => ++workersSeen, { cache: new WeakMap() as Map<object, number> });
const QUEUE_POLL_MS = 50;

export class LambdaHost {
  invocations: Invocation[] = [];
  latencies: Latencies = latenciesOf({});
  private own: ControlPlaneFunction[] = [];
  private readonly busy = new Set<Sandbox>();
  /** What has been invoked since the last `reset`. */
  private readonly warm = new Set<Sandbox | string>();
  private admitted = 0;
  private halted = false;

  constructor(
    private readonly network: Network,
    private readonly apps: AppFunctions,
    private readonly activity: Activity,
    private readonly concurrency: number,
    private readonly keepsInvocations: boolean,
  ) {}

  reset(latencies: Latencies): void {
    this.latencies = latencies;
    this.warm.clear();
    this.invocations = [];
    this.halted = false;
  }

  /** A function that has not changed keeps its warm workers. A running invocation ends on the code that it began on. */
  install(specs: FunctionSpec[]): void {
    const before = this.own;
    this.own = specs.map(
      (spec) => before.find((one) => same(one.spec, spec)) ?? new ControlPlaneFunction(spec, this.network),
    );
    for (const replaced of before.filter((one) => !this.own.includes(one))) replaced.pool.retire();
  }

  /** A function that is given by its name is looked for in `near`. */
  async find(nameOrArn: string, near?: Place): Promise<LambdaFunction> {
    const unqualified = nameOrArn.replace(/:\$LATEST$/, '');
    const place = placeOf(unqualified, near);
    const isWanted = ({ spec }: LambdaFunction): boolean =>
      spec.arn === unqualified || (spec.name === unqualified && same(placeOf(spec.arn), place));
    const found = this.own.find(isWanted) ?? (await this.apps.find(unqualified, place));
    if (found) return found;
    throw new AwsError('ResourceNotFoundException', `Function not found: ${nameOrArn}`, 404);
  }

  async invoke(target: LambdaFunction, event: string, executionArn?: string): Promise<Outcome> {
    if (this.halted) throw new AwsError('ServiceException', 'The local cloud is shutting down.', 500);
    if (Buffer.byteLength(event) > MAX_PAYLOAD_BYTES) {
      throw new AwsError('RequestTooLargeException', `Request must be smaller than ${MAX_PAYLOAD_BYTES} bytes`, 413);
    }
    if (this.admitted >= this.concurrency) throw new AwsError('TooManyRequestsException', 'Rate Exceeded.', 429);
    this.admitted++;
    const askedAt = Date.now();
    const running = target.withInstance(async (instance) => {
      const remainingMs = askedAt + this.startMs(target, instance) - Date.now();
      if (remainingMs > 0) await sleep(remainingMs);
      return this.run(target.spec, instance, event, executionArn);
    });
    return this.activity.track(running.finally(() => this.admitted--));
  }

  /** Invokes asynchronously. At the concurrency limit it waits, whereas a synchronous invocation is throttled. */
  enqueue(target: LambdaFunction, event: string, executionArn?: string): void {
    const deliver = async (): Promise<Outcome> => {
      while (this.admitted >= this.concurrency && !this.halted) await sleep(QUEUE_POLL_MS);
      return this.invoke(target, event, executionArn);
    };
    void this.activity.track(deliver());
  }

  async prewarm(label: string, workers: number): Promise<void> {
    const found = this.own.find(({ spec }) => spec.label === label);
    if (found) return found.pool.prewarm(workers);
    const labels = this.own.map(({ spec }) => spec.label).join(', ');
    throw new CdkplaneError('INVALID_INPUT', `There is no function ${label}. Choose from: ${labels}.`);
  }

  /** Plan acts on its own cold start. So where its next invocation is timed as cold, it gets workers that are new. */
  async renewPlan(): Promise<void> {
    if (this.latencies.coldInvocationMs > 0) await this.own.find(({ spec }) => spec.label === 'plan')?.pool.renew();
  }

  /** Kills what is running, and starts nothing more until the next `reset`. */
  async halt(): Promise<void> {
    this.halted = true;
    await Promise.all([...this.busy].map((sandbox) => sandbox.kill(CRASHED)));
  }

  async closePools(): Promise<void> {
    await Promise.all(this.own.map(({ pool }) => pool.close()));
  }

  /** An app's function gets a new process for each invocation, which Lambda would not do. So only its first is cold. */
  private startMs(target: LambdaFunction, { sandbox }: Instance): number {
    const key = target instanceof ControlPlaneFunction ? sandbox : target.spec.arn;
    const isWarm = this.warm.has(key);
    this.warm.add(key);
    return isWarm ? this.latencies.warmInvocationMs : this.latencies.coldInvocationMs;
  }

  private async run(spec: FunctionSpec, instance: Instance, event: string, executionArn?: string): Promise<Outcome> {
    if (this.halted) return CRASHED;
    const { sandbox, caller } = instance;
    const [id, startedAt, timeoutMs] = [randomUUID(), Date.now(), spec.timeoutSeconds * 1000];
    const invocation: Invocation = {
      id,
      function: spec.label,
      executionArn,
      worker: numberOf(sandbox),
      memoryMb: spec.memoryMb,
      event,
      isWarmUp: isWarmUp(tryParseJson(event)),
      logs: '',
      startedAt,
    };
    if (this.keepsInvocations) this.invocations.push(invocation);
    this.busy.add(sandbox);
    const abandoned = deferred<Outcome>();
    const cutOff = (until: Promise<void>): void => {
      caller.isCutOff = true;
      instance.heldUntil = until.then(() => returned).then(() => undefined);
      abandoned.resolve(CRASHED);
    };
    instance.heldUntil = undefined;
    Object.assign(caller, {
      executionArn,
      invocation: { id, kill: () => sandbox.kill(CRASHED), cutOff },
      isCutOff: false,
    });

    const timedOut = failure(
      'Sandbox.Timedout',
      `RequestId: ${id} Error: Task timed out after ${spec.timeoutSeconds.toFixed(2)} seconds`,
    );
    const timer = setTimeout(() => void sandbox.kill(timedOut), timeoutMs);
    const task = { payload: event, requestId: id, functionArn: spec.arn, deadline: startedAt + timeoutMs };
    const log = (text: string): void => {
      if (!caller.isCutOff) invocation.logs += text;
    };
    const returned = sandbox.run(task, log).finally(() => {
      clearTimeout(timer);
      this.busy.delete(sandbox);
    });
    const outcome = await Promise.race([returned, abandoned.promise]);

    invocation.billedMs = Math.max(1, Date.now() - startedAt);
    const message = `Response payload size exceeded maximum allowed payload size (${MAX_PAYLOAD_BYTES} bytes).`;
    const isTooLarge = Buffer.byteLength(outcome.payload) > MAX_PAYLOAD_BYTES;
    invocation.outcome = isTooLarge ? failure('Function.ResponseSizeTooLarge', message) : outcome;
    return invocation.outcome;
  }
}
