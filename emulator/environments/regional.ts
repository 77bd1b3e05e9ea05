import { instanceRefreshes } from '../auto-scaling/instance-refresh';
import { type CloudControl, createCloudControl } from '../cloud-control';
import { motoTarget } from '../cloud-control/moto-target';
import { cloudControlApi } from '../cloud-control/service';
import { cloudFormationApi } from '../cloudformation/api';
import type { StackHost } from '../cloudformation/deployment';
import { Stacks } from '../cloudformation/stacks';
import { CodeDeploy } from '../codedeploy/service';
import type { Latencies } from '../gateway/latency';
import { stack } from '../gateway/layers';
import type { Handler, Layer } from '../gateway/request';
import type { LambdaHost } from '../lambda/host';
import type { Moto } from '../moto/server';
import { ENVIRONMENT, type Place } from '../shared/account';
import type { Activity } from '../shared/activity';

/** What the services of all environments share. */
export interface Shared {
  moto: Moto;
  activity: Activity;
  lambda: LambdaHost;
  planes: StackHost;
  latencies(): Latencies;
  gateway(): string;
  /** Where Cloud Control's handlers reach moto. */
  handlersEndpoint(): string;
  /** Makes the layers that come before these services, and the handler that comes after them. */
  surroundings(): { before: Layer[]; after: Handler };
}

/** The services that keep something of their own, for one account in one region. moto keeps its own apart. */
export class RegionalServices {
  readonly cloudControl: CloudControl;
  readonly codeDeploy: CodeDeploy;
  private current?: { stacks: Stacks; send: Handler };

  constructor(
    readonly place: Place,
    private readonly shared: Shared,
  ) {
    const { moto, lambda, activity, latencies, gateway, handlersEndpoint } = shared;
    this.cloudControl = createCloudControl({
      endpoint: handlersEndpoint,
      gateway,
      environment: { ...ENVIRONMENT, ...place },
      python: moto.tools.python,
      settleMs: (type) => latencies().cloudControlMs + (latencies().settleMs[type] ?? 0),
    });
    this.codeDeploy = new CodeDeploy(moto.url, this.cloudControl, lambda, activity, place);
  }

  get stacks(): Stacks {
    return this.started().stacks;
  }

  readonly send: Handler = (request) => this.started().send(request);

  /** Forgets everything but the schemas, which are slow to load. */
  reset(): void {
    this.cloudControl.reset();
    this.current = undefined;
  }

  private started(): { stacks: Stacks; send: Handler } {
    if (this.current) return this.current;
    const { moto, activity, lambda, planes, gateway, surroundings } = this.shared;
    const target = motoTarget(() => moto.url, gateway, { ...ENVIRONMENT, ...this.place });
    const stacks = new Stacks(target, activity, planes, moto.tools.python, {
      lambda,
      cloudControl: this.cloudControl,
      gateway,
    });
    const { before, after } = surroundings();
    const own = [
      this.codeDeploy.layer,
      cloudControlApi(this.cloudControl),
      cloudFormationApi(stacks),
      instanceRefreshes(target),
    ];
    this.current = { stacks, send: stack([...before, ...own], after) };
    return this.current;
  }
}
