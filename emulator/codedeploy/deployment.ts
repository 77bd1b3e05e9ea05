import { randomBytes, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CloudWatch } from '@aws-sdk/client-cloudwatch';
import type { AutoRollbackEvent, DeploymentInfo, ErrorCode, TrafficRoutingConfig } from '@aws-sdk/client-codedeploy';
import type { Lambda } from '@aws-sdk/client-lambda';
import * as z from 'zod';
import { messageOf } from '../../functions/core/errors';
import { tryParseJson } from '../../functions/core/json';
import type { LambdaHost } from '../lambda/host';
import type { Place } from '../shared/account';
import { stagesOf } from './configs';

const TICK_MS = 100;
const HOOK_MINUTES = 60;

const target = z.object({ Name: z.string(), Alias: z.string(), CurrentVersion: z.string(), TargetVersion: z.string() });
const appSpec = z.object({
  Resources: z.tuple([z.record(z.string(), z.object({ Properties: target }))]),
  Hooks: z.array(z.record(z.string(), z.string())).default([]),
});
type Target = z.output<typeof target>;

/** What a deployment takes from its group. */
export interface Group {
  routing: TrafficRoutingConfig;
  alarms: string[];
  rollsBackOn: string[];
}

/** The services that a deployment uses. */
export interface Surroundings {
  lambda: Lambda;
  cloudWatch: CloudWatch;
  host: LambdaHost;
  place: Place;
  minuteMs: number;
}

/** Ends a deployment early. */
class Ending extends Error {
  constructor(
    readonly event: AutoRollbackEvent,
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** One deployment, which moves a Lambda alias in moto. */
export class Deployment {
  readonly info: DeploymentInfo;
  /** By the id of a hook's execution, what the hook has reported. */
  readonly hookStatuses = new Map<string, string>();
  private stopRequest?: { rollsBack: boolean };
  private moved?: Target;

  constructor(
    info: DeploymentInfo,
    private readonly group: Group,
    private readonly around: Surroundings,
  ) {
    const deploymentId = `d-${randomBytes(5).toString('hex').slice(0, 9).toUpperCase()}`;
    this.info = { ...info, deploymentId, status: 'InProgress', creator: 'user', createTime: new Date() };
  }

  get isRunning(): boolean {
    return this.info.status === 'InProgress';
  }

  stop(rollsBack: boolean): void {
    this.stopRequest ??= { rollsBack };
  }

  /** Never rejects. The outcome is in `info`. */
  async run(): Promise<void> {
    try {
      await this.shift();
      this.info.status = 'Succeeded';
    } catch (error) {
      const { event, code, message } =
        error instanceof Ending
          ? error
          : new Ending('DEPLOYMENT_FAILURE', 'INVALID_LAMBDA_CONFIGURATION', messageOf(error));
      if (this.moved && (this.stopRequest?.rollsBack || this.group.rollsBackOn.includes(event))) {
        // Someone may have deleted the alias meanwhile.
        await this.route(this.moved, this.moved.CurrentVersion).catch(() => undefined);
      }
      this.info.status = event === 'DEPLOYMENT_FAILURE' ? 'Failed' : 'Stopped';
      this.info.errorInformation = { code, message };
    }
    this.info.completeTime = new Date();
  }

  private async shift(): Promise<void> {
    const spec = appSpec.safeParse(tryParseJson(this.info.revision?.appSpecContent?.content ?? '')).data;
    const alias = Object.values(spec?.Resources[0] ?? {})[0]?.Properties;
    if (!spec || !alias) throw new Error('The local cloud takes only AppSpec content in JSON, for one function.');
    const live = await this.around.lambda.getAlias({ FunctionName: alias.Name, Name: alias.Alias });
    if (live.FunctionVersion !== alias.CurrentVersion) {
      throw new Error('The Lambda function alias version does not match the current version in AppSpec file.');
    }
    const hooks: Record<string, string | undefined> = Object.assign({}, ...spec.Hooks);
    await this.runHook(hooks.BeforeAllowTraffic);
    for (const { percent, minutes } of stagesOf(this.group.routing)) {
      await this.route(alias, alias.CurrentVersion, { [alias.TargetVersion]: percent / 100 });
      await this.watch(minutes);
    }
    await this.route(alias, alias.TargetVersion);
    await this.runHook(hooks.AfterAllowTraffic);
  }

  private async route(alias: Target, FunctionVersion: string, AdditionalVersionWeights = {}): Promise<void> {
    this.moved = alias;
    const routing = { FunctionVersion, RoutingConfig: { AdditionalVersionWeights } };
    await this.around.lambda.updateAlias({ FunctionName: alias.Name, Name: alias.Alias, ...routing });
  }

  private async runHook(name: string | undefined): Promise<void> {
    await this.watch(0);
    if (name === undefined) return;
    const { host } = this.around;
    const id = randomUUID();
    const event = { DeploymentId: this.info.deploymentId, LifecycleEventHookExecutionId: id };
    this.hookStatuses.set(id, 'Pending');
    host.enqueue(await host.find(name, this.around.place), JSON.stringify(event));
    await this.watch(HOOK_MINUTES, () => this.hookStatuses.get(id) !== 'Pending');
    if (this.hookStatuses.get(id) === 'Succeeded') return;
    const message = 'The deployment failed because one or more of the lifecycle event validation functions failed.';
    throw new Ending('DEPLOYMENT_FAILURE', 'HOOK_EXECUTION_FAILURE', message);
  }

  /** Lets the time pass, unless a stop request or an alarm ends the deployment. */
  private async watch(minutes: number, isOver = (): boolean => false): Promise<void> {
    const until = Date.now() + minutes * this.around.minuteMs;
    for (;;) {
      if (this.stopRequest) {
        throw new Ending('DEPLOYMENT_STOP_ON_REQUEST', 'MANUAL_STOP', 'The deployment was stopped on request.');
      }
      await this.checkAlarms();
      if (isOver() || Date.now() >= until) return;
      await sleep(TICK_MS);
    }
  }

  private async checkAlarms(): Promise<void> {
    const { alarms: AlarmNames } = this.group;
    if (AlarmNames.length === 0) return;
    const { MetricAlarms = [] } = await this.around.cloudWatch.describeAlarms({ AlarmNames });
    const active = MetricAlarms.filter(({ StateValue }) => StateValue === 'ALARM').map(({ AlarmName }) => AlarmName);
    if (active.length === 0) return;
    throw new Ending(
      'DEPLOYMENT_STOP_ON_ALARM',
      'ALARM_ACTIVE',
      `One or more alarms have been activated: ${active.join(', ')}.`,
    );
  }
}
