import { basename } from 'node:path';
import type { StackHost } from './cloudformation/deployment';
import type { Stack, StackResource } from './cloudformation/stack';
import { type Listener, listen } from './gateway/http';
import type { Handler } from './gateway/request';
import type { Authorizer } from './iam/authorizer';
import type { RoleDirectory } from './iam/directory';
import { rolesOf } from './iam/roles';
import type { AppFunctions } from './lambda/app-functions';
import { answerFunctionUrl } from './lambda/function-url';
import type { LambdaHost } from './lambda/host';
import { type Bundle, functionsOf, machinesOf, rulesOf, schedulesOf } from './stack/compute';
import type { Resource, ResourceSet } from './stack/resources';
import { aliasesOf } from './stack/storage';
import type { StatesHost } from './states/host';
import { type Rule, type Schedule, scheduleRequest } from './states/triggers';

interface Hosts {
  motoUrl: string;
  send: Handler;
  authorizer: Authorizer;
  roles: RoleDirectory;
  apps: AppFunctions;
  lambda: LambdaHost;
  states: StatesHost;
}

/** The functions of any other stack are run as an app's are, under no role. */
const isControlPlane = ({ submission }: Stack): boolean => submission?.text.includes('CDKPLANE_STATE_BUCKET') === true;

function deployedResources(stack: Stack): ResourceSet {
  return {
    ofType: <Properties>(wanted: string) =>
      [...stack.resources.values()]
        .filter(({ type }) => type === wanted)
        .map(({ ref, attributes, properties }) => ({
          name: String(attributes.Name ?? ref),
          arn: String(attributes.Arn ?? ref),
          properties: properties as Properties,
          metadata: {},
        })),
  };
}

/** EventBridge Scheduler starts the target of a rate schedule at once, unless the schedule has a start date. */
const firesAtOnce = ({ type, properties }: StackResource): boolean =>
  type === 'AWS::Scheduler::Schedule' && /^rate\(/.test(String(properties.ScheduleExpression)) && !properties.StartDate;

/**
 * Runs the control planes of the account: the built-in one, and those that CloudFormation has deployed. Each change to
 * a resource takes effect by itself, so a run sees an upgrade as it would on AWS, one function at a time.
 */
export class ControlPlanes implements StackHost {
  rules: Rule[] = [];
  schedules: Schedule[] = [];
  private builtIn: ResourceSet[] = [];
  private readonly deployed = new Set<Stack>();
  private readonly functionUrls = new Map<string, Promise<Listener>>();
  /** The key is a function's ARN and the location of its code. */
  private readonly unpacked = new Map<string, Promise<string>>();
  private loading = Promise.resolve();

  constructor(private readonly hosts: Hosts) {}

  /** Forgets every deployed control plane. */
  reset(builtIn: ResourceSet | undefined): Promise<void> {
    this.builtIn = builtIn ? [builtIn] : [];
    this.deployed.clear();
    this.unpacked.clear();
    return this.load();
  }

  async changed(stack: Stack): Promise<void> {
    if (!isControlPlane(stack)) return this.hosts.roles.forgetStored();
    this.deployed.add(stack);
    // Two stacks may be deployed at once, and an older reading must not overwrite a newer one.
    const load = (): Promise<void> => this.load();
    this.loading = this.loading.then(load, load);
    await this.loading;
  }

  async applied(written: StackResource[]): Promise<void> {
    const due = written.filter(firesAtOnce).map(({ ref }) => ref);
    for (const schedule of this.schedules) {
      if (due.includes(schedule.name)) await this.hosts.send(scheduleRequest(schedule));
    }
  }

  /** Each URL has a port of its own, because the web page takes the root of its origin. */
  async functionUrlOf(functionArn: string): Promise<string> {
    const listener =
      this.functionUrls.get(functionArn) ??
      listen(0, (request) => answerFunctionUrl(this.hosts.lambda, functionArn, request));
    this.functionUrls.set(functionArn, listener);
    return `${(await listener).url}/`;
  }

  async close(): Promise<void> {
    for (const listener of this.functionUrls.values()) await (await listener).close();
  }

  private async load(): Promise<void> {
    const { authorizer, roles, lambda, states, motoUrl } = this.hosts;
    const planes = [...this.builtIn, ...[...this.deployed].map(deployedResources)];
    const all: ResourceSet = { ofType: (type) => planes.flatMap((plane) => plane.ofType(type)) };
    roles.install(await rolesOf(all, motoUrl));
    authorizer.aliases = aliasesOf(all);
    lambda.install(await functionsOf(all, (resource) => this.bundleOf(resource)));
    states.machines = machinesOf(all);
    this.rules = rulesOf(all);
    this.schedules = schedulesOf(all);
  }

  /** The built-in control plane runs from the folders that were built. A deployed one runs what was uploaded. */
  private async bundleOf({ name, arn, properties, metadata }: Resource<{ Code?: unknown }>): Promise<Bundle> {
    const built = metadata['aws:asset:path'];
    if (typeof built === 'string') return { label: basename(built), folder: built };
    const key = JSON.stringify([arn, properties.Code]);
    const folder = this.unpacked.get(key) ?? this.hosts.apps.codeFolderOf(name, arn);
    this.unpacked.set(key, folder);
    return { label: name.replace(/.*-/, ''), folder: await folder };
  }
}
