import {
  type Container,
  type Deployment,
  DescribeServicesCommand,
  DescribeTasksCommand,
  ECSClient,
  ListTasksCommand,
  type Service,
  type ServiceField,
  type Task,
} from '@aws-sdk/client-ecs';
import { maxBy } from 'es-toolkit/array';
import { isAccessDenied } from '../../../core/aws-errors';
import { type ProviderContext, ProvisioningError } from '../../contract';

/** For this long, a read may not show what a create or an update has just returned. */
const VISIBLE_SECONDS = 30;
/** Without a circuit breaker, ECS starts failing tasks for ever. CloudFormation gives up after this long too. */
const PATIENCE_HOURS = 3;
/** ECS gives this reason when it stops a healthy task of a deployment that it has given up. */
const SCALED_IN = /^Scaling activity initiated by/;
const DISPLACED = 'was rolled back or replaced before it completed';

export interface ServiceAddress {
  cluster: string | undefined;
  /** The name or the ARN. */
  service: string;
}

/** ECS goes on showing a deleted service as `INACTIVE`, although its name is free. */
export async function describeService(
  context: ProviderContext,
  { cluster, service }: ServiceAddress,
  include?: ServiceField[],
): Promise<Service | undefined> {
  const command = new DescribeServicesCommand({ cluster, services: [service], include });
  return (await context.client(ECSClient).send(command)).services?.find(({ status }) => status !== 'INACTIVE');
}

/** The deployment that the service is moving to. There is none when CodeDeploy or another tool deploys the service. */
export const primaryOf = (live: Service | undefined): Deployment | undefined =>
  live?.deployments?.find(({ status }) => status === 'PRIMARY');

const sentence = (text: string): string => text.replace(/[.\s]*$/, '.');

function faultOf({ name, reason, exitCode }: Container): string[] {
  if (reason) return [sentence(`Container ${name}: ${reason}`)];
  return exitCode ? [`Container ${name} exited with code ${exitCode}.`] : [];
}

async function lastFailedTask(context: ProviderContext, live: Service, id: string): Promise<Task | undefined> {
  const ecs = context.client(ECSClient);
  const { clusterArn: cluster, serviceName } = live;
  const { taskArns } = await ecs.send(new ListTasksCommand({ cluster, serviceName, desiredStatus: 'STOPPED' }));
  if (!taskArns?.length) return undefined;
  const { tasks = [] } = await ecs.send(new DescribeTasksCommand({ cluster, tasks: taskArns }));
  const failed = tasks.filter(({ startedBy, stoppedReason: why }) => startedBy === id && why && !SCALED_IN.test(why));
  return maxBy(failed, ({ createdAt }) => createdAt?.getTime() ?? 0);
}

/** Says why the deployment's tasks stop. A task that was never placed leaves only an event. */
async function causeOf(context: ProviderContext, live: Service, id: string): Promise<string[]> {
  try {
    const task = await lastFailedTask(context, live, id);
    if (!task) return live.events?.[0]?.message ? [sentence(`Its last event: ${live.events[0].message}`)] : [];
    const stopped = sentence(`Task ${task.taskArn?.split('/').at(-1)} stopped: ${task.stoppedReason}`);
    return [stopped, ...(task.containers ?? []).flatMap(faultOf)];
  } catch (error) {
    if (!isAccessDenied(error)) throw error;
    return ['Allow ecs:ListTasks and ecs:DescribeTasks to see why its tasks stopped.'];
  }
}

async function failure(context: ProviderContext, live: Service, id: string, outcome: string): Promise<Error> {
  const primary = primaryOf(live);
  const parts = [
    sentence(`The deployment of ${live.serviceName} ${outcome}`),
    ...(await causeOf(context, live, id)),
    ...(primary && primary.id !== id ? [`The service is now on ${primary.taskDefinition?.split('/').at(-1)}.`] : []),
  ];
  return new ProvisioningError(parts.join(' '), { awsErrorCode: 'NotStabilized' });
}

function isStable({ deploymentController, deployments = [], desiredCount = 0, runningCount = 0 }: Service): boolean {
  // The tasks of such a service come from task sets, which need the service first.
  if (deploymentController?.type === 'EXTERNAL') return true;
  // Behind a Classic Load Balancer a deployment has no state, and ends when the older ones are gone.
  const state = primaryOf({ deployments })?.rolloutState;
  return (state ? state === 'COMPLETED' : deployments.length <= 1) && runningCount >= desiredCount;
}

/**
 * Waits until a deployment has completed. A service that ECS has rolled back is stable too, so this follows the one
 * deployment by its id. Without `id`, it follows the one that is primary when the service is first seen.
 */
export async function awaitDeployment(context: ProviderContext, address: ServiceAddress, id?: string): Promise<void> {
  await context.until('stable', async () => {
    const live = await describeService(context, address);
    if (live?.status !== 'ACTIVE') {
      const gone = new ProvisioningError(`The service ${address.service} was deleted before it became stable.`);
      return context.retryLater(gone, VISIBLE_SECONDS);
    }
    const followed = id ?? (await context.once('deployment', async () => primaryOf(live)?.id));
    if (!followed) return isStable(live);
    const ours = live.deployments?.find((deployment) => deployment.id === followed);
    const ending = (outcome: string): Promise<Error> => failure(context, live, followed, outcome);
    // A read that is out of date looks the same as a rollback that has ended.
    if (!ours) return context.retryLater(await ending(DISPLACED), VISIBLE_SECONDS);
    if (ours.rolloutState === 'FAILED') throw await ending(`failed: ${ours.rolloutStateReason}`);
    if (ours.status !== 'PRIMARY') throw await ending(DISPLACED);
    if (isStable(live)) return true;
    const since = await context.once('waiting since', async () => Date.now());
    if (Date.now() - since < PATIENCE_HOURS * 3_600_000) return false;
    throw await ending(`did not complete within ${PATIENCE_HOURS} hours`);
  });
}
