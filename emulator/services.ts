import { environmentUri } from '../functions/core/environment';
import { ControlPlanes } from './control-planes';
import { RegionalServices } from './environments/regional';
import { createTargetStack } from './environments/targets';
import { CallLog } from './gateway/call-log';
import { Faults, refuseCutOff } from './gateway/faults';
import { gaps } from './gateway/gaps';
import { type Listener, type Upstream, upstreamAt } from './gateway/http';
import { AccessKeys, identify } from './gateway/identify';
import { type Latencies, latenciesOf, latency } from './gateway/latency';
import { stack } from './gateway/layers';
import { rateLimits } from './gateway/rate-limits';
import { type Handler, type HttpRequest, jsonReply, type Layer, type Reply } from './gateway/request';
import { RestRoutes } from './gateway/rest-routes';
import { settling } from './gateway/settling';
import { Authorizer } from './iam/authorizer';
import { RoleDirectory } from './iam/directory';
import { foreignBuckets } from './iam/foreign-buckets';
import { readPolicy } from './iam/roles';
import { Sts } from './iam/sts';
import { accountSettings } from './lambda/account-settings';
import { AppFunctions } from './lambda/app-functions';
import type { Network } from './lambda/function';
import { LambdaHost } from './lambda/host';
import { invokeApi } from './lambda/invoke-api';
import { snsDelivery } from './lambda/sns-delivery';
import type { Moto } from './moto/server';
import type { LocalCloudOptions } from './options';
import { Propagation } from './propagation';
import { ENVIRONMENT, type Place } from './shared/account';
import { Activity } from './shared/activity';
import { builtInReads } from './stack/reads';
import type { Resources } from './stack/resources';
import { createStorage } from './stack/storage';
import type { TargetStack } from './stack/template';
import { statesApi } from './states/api';
import { StatesHost } from './states/host';
import { statusChangeRequests } from './states/triggers';

const DEFAULT_LAMBDA_CONCURRENCY = 1_000;
const KEPT_HISTORY_BYTES = 64 * 2 ** 20;

/** Holds the services behind the endpoint, and decides the order in which a call passes through them. */
export class Services {
  readonly activity = new Activity();
  readonly log: CallLog;
  readonly authorizer: Authorizer;
  readonly sts: Sts;
  readonly faults = new Faults((arn) => this.states.stopRootOf(arn));
  readonly network: Network = { endpoint: '', keys: new AccessKeys() };
  readonly lambda: LambdaHost;
  readonly states: StatesHost;
  readonly planes: ControlPlanes;
  private readonly roles: RoleDirectory;
  private readonly environments = new Map<string, RegionalServices>();
  private readonly apps: AppFunctions;
  private readonly upstream: Upstream;
  private readonly routes: RestRoutes;
  private readonly propagation?: Propagation;
  private latencies: Latencies = latenciesOf({});
  private resources?: Resources;
  private relay?: Listener;
  private gateway: Handler = async () => jsonReply({ message: 'The local cloud is starting.' }, 503);

  constructor(
    private readonly moto: Moto,
    private readonly options: LocalCloudOptions,
  ) {
    const { keepRecords = true, iam = true, propagationDelaySeconds } = options;
    this.log = new CallLog(keepRecords);
    this.upstream = upstreamAt(moto.url);
    this.routes = new RestRoutes(moto.tools.serviceModels);
    if (propagationDelaySeconds) {
      this.propagation = new Propagation(propagationDelaySeconds, (arn) => readPolicy(arn, moto.url));
    }
    this.roles = new RoleDirectory(moto.url);
    this.authorizer = new Authorizer(this.roles);
    this.sts = new Sts(this.network.keys, this.roles, iam);
    this.apps = new AppFunctions(moto, this.network);
    this.lambda = new LambdaHost(
      this.network,
      this.apps,
      this.activity,
      options.lambdaConcurrency ?? DEFAULT_LAMBDA_CONCURRENCY,
      keepRecords,
    );
    this.states = new StatesHost(this.send, this.activity, (execution) => {
      for (const request of statusChangeRequests(this.planes.rules, execution)) void this.send(request);
      if (!keepRecords) this.states.forgetBeyond(KEPT_HISTORY_BYTES);
    });
    const { send, authorizer, roles, apps, lambda, states } = this;
    this.planes = new ControlPlanes({ motoUrl: moto.url, send, authorizer, roles, apps, lambda, states });
  }

  readonly send: Handler = (request) => this.activity.track(this.gateway(request));

  async answer(request: HttpRequest): Promise<Reply> {
    if (request.url === '/_cdkplane/calls') return jsonReply(this.log.counts);
    return this.send(identify(request, this.network.keys, this.routes));
  }

  in({ account, region }: Place): RegionalServices {
    const uri = environmentUri({ account, region });
    const known = this.environments.get(uri);
    if (known) return known;
    const { moto, activity, lambda, planes } = this;
    const services = new RegionalServices(
      { account, region },
      {
        moto,
        activity,
        lambda,
        planes,
        latencies: () => this.latencies,
        gateway: () => this.network.endpoint,
        handlersEndpoint: () => this.relay?.url ?? moto.url,
        surroundings: () => this.surroundings({ account, region }),
      },
    );
    this.environments.set(uri, services);
    return services;
  }

  /** Empties every account, and installs the built-in control plane and its targets, if there is one. */
  async install(resources: Resources | undefined, targets: TargetStack[]): Promise<void> {
    const { iam = true } = this.options;
    this.latencies = latenciesOf(this.options);
    this.relay ??= await this.propagation?.relay(
      (request) => identify(request, this.network.keys, this.routes),
      this.upstream.send,
    );
    this.propagation?.reset();
    this.resources = resources;
    this.sts.sessionSeconds = Number.POSITIVE_INFINITY;
    for (const services of this.environments.values()) services.reset();
    await this.moto.reset();
    if (resources) await createStorage(resources, this.moto.url);
    await this.planes.reset(resources);
    this.authorizer.denials = [];
    this.lambda.reset(this.latencies);
    this.states.reset(this.latencies);
    for (const target of targets) await createTargetStack(this.in(target.place).stacks, target);
    this.log.clear();
    this.gateway = stack(
      [
        refuseCutOff,
        this.log.layer,
        latency(this.latencies),
        this.faults.layer,
        this.sts.layer,
        ...(iam ? [this.authorizer.layer] : []),
        this.roles.layer,
      ],
      (request) => this.in(request).send(request),
    );
  }

  /** Each environment has its own rates, and its own resources that are settling. */
  private surroundings({ account, region }: Place): { before: Layer[]; after: Handler } {
    const isHome = account === ENVIRONMENT.account && region === ENVIRONMENT.region;
    const before = [
      ...(this.options.rateLimits ? [rateLimits()] : []),
      ...(this.propagation ? [this.propagation.layer] : []),
      statesApi(this.states),
      ...settling(this.latencies.settleMs),
      invokeApi(this.lambda),
      snsDelivery(this.lambda, this.moto.url),
    ];
    const after = [
      ...(this.resources && isHome ? [builtInReads(this.resources)] : []),
      accountSettings(this.options.lambdaConcurrency ?? DEFAULT_LAMBDA_CONCURRENCY),
      foreignBuckets(this.sts, this.moto.url),
      gaps,
    ];
    return { before, after: stack(after, this.upstream.send) };
  }

  /** Ends every execution, deployment, invocation and fault. */
  async halt(): Promise<void> {
    this.states.halt();
    for (const { codeDeploy } of this.environments.values()) codeDeploy.halt();
    await this.lambda.halt();
    this.faults.clear();
  }

  async close(): Promise<void> {
    await this.halt();
    await this.planes.close();
    await this.lambda.closePools();
    await this.relay?.close();
    this.upstream.close();
    this.apps.close();
    await this.moto.stop();
  }
}
