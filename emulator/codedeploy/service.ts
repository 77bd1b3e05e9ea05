import type {
  BatchGetDeploymentsInput,
  CreateDeploymentInput,
  GetDeploymentConfigInput,
  GetDeploymentInput,
  ListDeploymentsInput,
  PutLifecycleEventHookExecutionStatusInput,
  StopDeploymentInput,
  TrafficRoutingConfig,
} from '@aws-sdk/client-codedeploy';
import { type JsonObject, own } from '../../functions/core/json';
import { valueAt } from '../../functions/resource-types/schema/paths';
import type { CloudControl } from '../cloud-control';
import { valuesAt } from '../cloud-control/model/models';
import { AwsError } from '../gateway/errors';
import { jsonOf, jsonReply, type Layer } from '../gateway/request';
import type { LambdaHost } from '../lambda/host';
import { administratorIn, clientAt, type Place } from '../shared/account';
import type { Activity } from '../shared/activity';
import { builtInRouting, declaredRouting } from './configs';
import { Deployment } from './deployment';

const DEFAULT_CONFIG = 'CodeDeployDefault.LambdaCanary10Percent5Minutes';
const DEFAULT_MINUTE_MS = 1_000;

type GroupName = Pick<ListDeploymentsInput, 'applicationName' | 'deploymentGroupName'>;
/** `undefined` leaves the call to moto. */
type Answer = (input: never) => object | undefined | Promise<object | undefined>;

/** The protocol has times in seconds. */
function shown({ info }: Deployment): object {
  const [createTime, completeTime] = [info.createTime, info.completeTime].map((time) => time && Number(time) / 1_000);
  return { ...info, createTime, completeTime };
}

/** A setting of a deployment group's model that counts only while its `Enabled` is true. */
function enabled(model: JsonObject, setting: string, ...path: string[]): string[] {
  return String(valueAt(model, [setting, 'Enabled'])) === 'true' ? valuesAt(model, [setting, ...path]).map(String) : [];
}

/** Runs the deployments of Lambda aliases, for the deployment groups that the Cloud Control stand-in holds. */
export class CodeDeploy {
  /** How long a minute of a deployment lasts here. A change applies to the deployments that start after it. */
  minuteMs = DEFAULT_MINUTE_MS;
  /** The oldest comes first. */
  deployments: Deployment[] = [];

  constructor(
    private readonly motoUrl: string,
    private readonly cloudControl: CloudControl,
    private readonly host: LambdaHost,
    private readonly activity: Activity,
    private readonly place: Place,
  ) {}

  readonly layer: Layer = async (request, next) => {
    const answer = own(this.answers, request.operation);
    const output = await answer?.(jsonOf<never>(request));
    return output ? jsonReply(output) : next(request);
  };

  /** Stops every deployment, and forgets them. */
  halt(): void {
    for (const deployment of this.deployments.splice(0)) deployment.stop(false);
    this.minuteMs = DEFAULT_MINUTE_MS;
  }

  private readonly answers: Record<string, Answer> = {
    'codedeploy:CreateDeployment': (input: CreateDeploymentInput) => this.create(input),
    'codedeploy:ListDeployments': (input: ListDeploymentsInput) => this.list(input),
    'codedeploy:GetDeployment': ({ deploymentId }: GetDeploymentInput) => {
      const deployment = this.find(deploymentId);
      return deployment && { deploymentInfo: shown(deployment) };
    },
    'codedeploy:BatchGetDeployments': ({ deploymentIds = [] }: BatchGetDeploymentsInput) => {
      const found = deploymentIds.flatMap((id) => this.find(id) ?? []);
      return found.length > 0 ? { deploymentsInfo: found.map(shown) } : undefined;
    },
    'codedeploy:GetDeploymentConfig': ({ deploymentConfigName = '' }: GetDeploymentConfigInput) => ({
      deploymentConfigInfo: { deploymentConfigName, trafficRoutingConfig: this.routingOf(deploymentConfigName) },
    }),
    'codedeploy:StopDeployment': ({ deploymentId, autoRollbackEnabled = false }: StopDeploymentInput) => {
      this.running(deploymentId).stop(autoRollbackEnabled);
      return { status: 'Pending' };
    },
    'codedeploy:PutLifecycleEventHookExecutionStatus': (input: PutLifecycleEventHookExecutionStatusInput) => {
      const { deploymentId, lifecycleEventHookExecutionId = '', status = '' } = input;
      const { hookStatuses } = this.running(deploymentId);
      if (!hookStatuses.has(lifecycleEventHookExecutionId)) {
        throw new AwsError('InvalidLifecycleEventHookExecutionIdException', 'No hook was started with this id.');
      }
      hookStatuses.set(lifecycleEventHookExecutionId, status);
      return { lifecycleEventHookExecutionId };
    },
  };

  private models(kind: string): JsonObject[] {
    return this.cloudControl
      .resources()
      .flatMap(({ type, model }) => (type === `AWS::CodeDeploy::${kind}` ? [model] : []));
  }

  private groupOf({ applicationName, deploymentGroupName }: GroupName): JsonObject | undefined {
    return this.models('DeploymentGroup').find(
      (model) => model.ApplicationName === applicationName && model.DeploymentGroupName === deploymentGroupName,
    );
  }

  private routingOf(name: string): TrafficRoutingConfig {
    const model = this.models('DeploymentConfig').find(({ DeploymentConfigName }) => DeploymentConfigName === name);
    const routing = model ? declaredRouting(model) : builtInRouting(name);
    if (routing) return routing;
    throw new AwsError('DeploymentConfigDoesNotExistException', `No Lambda deployment configuration is named ${name}.`);
  }

  private find(deploymentId: string | undefined): Deployment | undefined {
    return this.deployments.find(({ info }) => info.deploymentId === deploymentId);
  }

  private running(deploymentId: string | undefined): Deployment {
    const deployment = this.find(deploymentId);
    if (deployment?.isRunning) return deployment;
    const code = deployment ? 'DeploymentAlreadyCompletedException' : 'DeploymentDoesNotExistException';
    throw new AwsError(code, `The deployment ${deploymentId} is not running.`);
  }

  private within({ applicationName, deploymentGroupName }: GroupName): Deployment[] {
    return this.deployments.filter(
      ({ info }) => info.applicationName === applicationName && info.deploymentGroupName === deploymentGroupName,
    );
  }

  private list({ includeOnlyStatuses, createTimeRange, ...group }: ListDeploymentsInput): object | undefined {
    if (!this.groupOf(group)) return undefined;
    const since = Number(createTimeRange?.start ?? 0) * 1_000;
    const matching = this.within(group)
      .map(({ info }) => info)
      .filter(({ status }) => includeOnlyStatuses?.some((wanted) => wanted === status) ?? true)
      .filter(({ createTime }) => Number(createTime) >= since);
    return { deployments: matching.map(({ deploymentId }) => deploymentId).reverse() };
  }

  private async create(input: CreateDeploymentInput): Promise<object | undefined> {
    const model = this.groupOf(input);
    if (!model) return undefined;
    // SDK clients are slow to load, and few stacks have a deployment.
    const [{ Lambda }, { CloudWatch }] = await Promise.all([
      import('@aws-sdk/client-lambda'),
      import('@aws-sdk/client-cloudwatch'),
    ]);
    const other = this.within(input).find(({ isRunning }) => isRunning);
    if (other) {
      const message = `The Deployment Group '${input.deploymentGroupName}' already has an active Deployment '${other.info.deploymentId}'`;
      throw new AwsError('DeploymentLimitExceededException', message);
    }
    const deploymentConfigName = input.deploymentConfigName ?? String(model.DeploymentConfigName ?? DEFAULT_CONFIG);
    const group = {
      routing: this.routingOf(deploymentConfigName),
      alarms: enabled(model, 'AlarmConfiguration', 'Alarms', '*', 'Name'),
      rollsBackOn: enabled(model, 'AutoRollbackConfiguration', 'Events', '*'),
    };
    const { host, minuteMs, motoUrl, place } = this;
    const lambda = clientAt(Lambda, motoUrl, administratorIn(place));
    const around = { lambda, cloudWatch: clientAt(CloudWatch, motoUrl, administratorIn(place)), host, place, minuteMs };
    const deployment = new Deployment({ ...input, deploymentConfigName }, group, around);
    this.deployments.push(deployment);
    void this.activity.track(deployment.run());
    return { deploymentId: deployment.info.deploymentId };
  }
}
