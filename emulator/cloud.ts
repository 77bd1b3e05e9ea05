import { CdkplaneError } from '../functions/core/errors';
import type { Installation } from '../functions/store/backend';
import { parseEnvironments } from '../infra/environments';
import { DEFAULT_PREFIX } from '../infra/names';
import type { CloudControl } from './cloud-control';
import type { CodeDeploy } from './codedeploy/service';
import { TargetAccount } from './environments/targets';
import type { Call, CallCounts } from './gateway/call-log';
import type { Faults } from './gateway/faults';
import { type Listener, listen } from './gateway/http';
import { jsonOf } from './gateway/request';
import type { Denial } from './iam/authorizer';
import type { Invocation } from './lambda/host';
import type { Moto } from './moto/server';
import type { LocalCloudOptions } from './options';
import { Services } from './services';
import {
  ADMINISTRATOR_KEY,
  administratorOf,
  ENVIRONMENT,
  type Place,
  type SdkVariable,
  sdkEnvironment,
} from './shared/account';
import { Resources } from './stack/resources';
import type { TargetStack, Templates } from './stack/template';
import type { Execution } from './states/execution';
import { scheduleRequest } from './states/triggers';

type StackVariable = `CDKPLANE_${'STATE_BUCKET' | 'ASSET_BUCKET' | 'ASSET_REPOSITORY' | 'WORK_BUCKET' | 'API_URL'}`;

/** The prefix may be left out of the name: `deploy` finds `cdkplane-deploy`. */
function named<T extends { name: string }>(candidates: T[], name: string): T {
  const found =
    candidates.find((candidate) => candidate.name === name) ??
    candidates.find((candidate) => candidate.name.endsWith(`-${name}`));
  if (found) return found;
  throw new CdkplaneError(
    'INVALID_INPUT',
    `Nothing is named ${name}. Choose from: ${candidates.map((one) => one.name).join(', ')}.`,
  );
}

const placeAt = (uri: string | undefined): Place => parseEnvironments(uri ? [uri] : [], 'uri')[0] ?? ENVIRONMENT;

/** A running local cloud. It gives its endpoint and its records, and injects faults. */
export class LocalCloud {
  /** Resolves with the reason if moto dies. The caller must then stop the cloud. */
  readonly died: Promise<CdkplaneError>;
  private readonly services: Services;
  private gateway?: Listener;
  private resources?: Resources;
  private targets: TargetStack[] = [];
  private readonly targetAccounts = new Map<string, TargetAccount>();
  private stopping?: Promise<void>;

  constructor(
    moto: Moto,
    private readonly options: LocalCloudOptions,
  ) {
    this.died = moto.died;
    this.services = new Services(moto, options);
  }

  /** Listens, and installs the built-in control plane and its targets. `startLocalCloud` calls this. */
  async open(templates: Templates | undefined): Promise<void> {
    const { services } = this;
    const template = templates?.plane;
    this.targets = templates?.targets ?? [];
    this.gateway = await listen(this.options.port ?? 0, (request) => services.answer(request));
    services.network.endpoint = this.gateway.url;
    if (template) {
      this.options.editTemplate?.(template);
      this.resources = new Resources(template);
      const [url] = this.resources.ofType('AWS::Lambda::Url');
      if (url) this.resources.functionUrl = await services.planes.functionUrlOf(url.arn);
    }
    await services.install(this.resources, this.targets);
  }

  get endpoint(): string {
    return this.services.network.endpoint;
  }

  /** These variables point the CLI, an AWS SDK or the AWS CLI at this cloud. */
  get env(): Record<SdkVariable, string> & Partial<Record<StackVariable, string>> {
    const sdk = sdkEnvironment(this.endpoint, ADMINISTRATOR_KEY);
    if (!this.resources) return sdk;
    return {
      ...sdk,
      CDKPLANE_STATE_BUCKET: this.resources.output('StateBucket'),
      CDKPLANE_ASSET_BUCKET: this.resources.output('AssetBucket'),
      CDKPLANE_ASSET_REPOSITORY: this.resources.output('AssetRepository'),
      CDKPLANE_WORK_BUCKET: this.resources.output('WorkBucket'),
      CDKPLANE_API_URL: this.resources.output('ApiUrl'),
    };
  }

  /** Like `env`, with keys that may do only what this role of the control plane's template may. */
  envAs(roleName: string): LocalCloud['env'] {
    const { name, arn } = named(this.resources?.ofType('AWS::IAM::Role') ?? [], roleName);
    const key = this.services.network.keys.issue({ name, kind: 'user', role: arn });
    return { ...this.env, ...sdkEnvironment(this.endpoint, key) };
  }

  roleNames(): string[] {
    return this.resources?.ofType('AWS::IAM::Role').map(({ name }) => name) ?? [];
  }

  /** These variables make their holder the administrator of any account, in any region. */
  envIn(uri: string): Record<SdkVariable, string> {
    const { account, region } = placeAt(uri);
    return sdkEnvironment(this.endpoint, administratorOf(account), region);
  }

  /** Removes the trust of an account's target roles, or revokes their sessions. */
  targetAccount(account: string): TargetAccount {
    const known = this.targetAccounts.get(account);
    const target = known ?? new TargetAccount(this.endpoint, this.installation.prefix ?? DEFAULT_PREFIX, account);
    this.targetAccounts.set(account, target);
    return target;
  }

  /** Limits the life of the sessions that STS gives from now on, until `reset()`. */
  limitSessions(seconds: number): void {
    this.services.sts.sessionSeconds = seconds;
  }

  /** Describes the built-in control plane. */
  get installation(): Installation {
    const output = (name: string): string => this.resources?.output(name) ?? '';
    const { prefix, environments } = this.options.plane || {};
    return {
      prefix,
      environments,
      place: ENVIRONMENT,
      stateBucket: output('StateBucket'),
      statePrefix: output('StatePrefix'),
      workBucket: output('WorkBucket'),
      defaultAssetStorage: { bucket: output('AssetBucket'), repository: output('AssetRepository') },
    };
  }

  get faults(): Faults {
    return this.services.faults;
  }

  get codeDeploy(): Pick<CodeDeploy, 'deployments' | 'minuteMs'> {
    return this.services.in(ENVIRONMENT).codeDeploy;
  }

  /** Every call in the order of its arrival, those of state machines, rules and schedules included. */
  get callLog(): readonly Call[] {
    return this.services.log.calls;
  }

  /** The calls that IAM has denied. */
  get denials(): readonly Denial[] {
    return this.services.authorizer.denials;
  }

  /** Lists the resources that Cloud Control manages at home or at this URI, including the types that moto does not keep. */
  cloudControlResources(uri?: string): ReturnType<CloudControl['resources']> {
    return this.services.in(placeAt(uri)).cloudControl.resources();
  }

  /** Counts the calls over HTTP, by operation. */
  calls(): CallCounts {
    return { ...this.services.log.counts };
  }

  /** Lists the invocations of one function, such as `provision`, or of all. Warm-ups are left out. */
  invocations(name?: string): Invocation[] {
    return this.services.lambda.invocations.filter(
      (one) => !one.isWarmUp && (name === undefined || one.function === name),
    );
  }

  /** Lists the invocations by which a cold Plan starts other functions. Whether Plan is cold depends on earlier tests. */
  warmUps(): Invocation[] {
    return this.services.lambda.invocations.filter((one) => one.isWarmUp);
  }

  logs(name?: string): string {
    return this.invocations(name)
      .map(({ logs }) => logs)
      .join('');
  }

  machineArn(name: string): string {
    return named(this.services.states.machines, name).arn;
  }

  /** Lists the executions of one state machine, such as `run`, or of all. The oldest comes first. */
  executions(name?: string): Execution[] {
    const arn = name && this.machineArn(name);
    return [...this.services.states.executions.values()].filter(({ machine }) => !arn || machine.arn === arn);
  }

  execution(arn: string): Execution {
    return this.services.states.execution(arn);
  }

  /** Resolves once no execution, invocation or call is under way. */
  idle(): Promise<void> {
    return this.services.activity.idle();
  }

  /** Starts workers ahead of need, so that a benchmark does not time cold starts. */
  prewarm(name: string, workers: number): Promise<void> {
    return this.services.lambda.prewarm(name, workers);
  }

  /** Schedules never fire by the clock. This fires one now, and returns the ARN of the execution that it starts. */
  async fireSchedule(name: string): Promise<string> {
    const reply = await this.services.send(scheduleRequest(named(this.services.planes.schedules, name)));
    const { executionArn, message } = jsonOf<{ executionArn?: string; message?: string }>(reply);
    if (executionArn) return executionArn;
    throw new CdkplaneError('LOCAL_CLOUD_UNAVAILABLE', `The schedule ${name} started nothing: ${message}`);
  }

  /** Empties every account, clears faults and records, and installs the built-in control plane again. Idle workers stay warm. */
  async reset(): Promise<void> {
    await this.services.halt();
    await this.idle();
    this.targetAccounts.clear();
    await this.services.install(this.resources, this.targets);
    await this.services.lambda.renewPlan();
  }

  stop(): Promise<void> {
    this.stopping ??= Promise.resolve(this.gateway?.close()).then(() => this.services.close());
    return this.stopping;
  }
}
