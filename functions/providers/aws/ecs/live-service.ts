import type { Service } from '@aws-sdk/client-ecs';
import { type LiveProperties, type ProviderContext, UNCOMPARED } from '../../contract';
import { isAutoScaled } from '../../kit/auto-scaling';
import { asDeclared, comparedIf, sameIgnoringCase } from '../../kit/spelling';
import { fromEcs, namespaceAsDeclared } from './common';
import { primaryOf } from './deployment';
import { type ServiceProperties, serviceProperties } from './service-properties';

/** CodeDeploy, or whatever else controls a service's deployments, changes these by itself. */
const DEPLOYED_ELSEWHERE = {
  CapacityProviderStrategy: UNCOMPARED,
  LoadBalancers: UNCOMPARED,
  NetworkConfiguration: UNCOMPARED,
  PlatformVersion: UNCOMPARED,
  TaskDefinition: UNCOMPARED,
};

/** A family without a revision means whichever was the latest. */
const namesRevision = (declared: string, arn: string): boolean =>
  [arn, arn.replace(/:\d+$/, '')].some((name) => name === declared || name.endsWith(`/${declared}`));

export async function liveService(
  context: ProviderContext,
  live: Service,
  declared: ServiceProperties,
): Promise<LiveProperties> {
  // Only a deployment shows these.
  const { serviceConnectConfiguration: connect, volumeConfigurations } = primaryOf(live) ?? {};
  const controller = live.deploymentController?.type ?? 'ECS';
  const hasOtherCount = (declared.DesiredCount ?? live.desiredCount) !== live.desiredCount;
  const id = `service/${live.clusterArn?.split('/').at(-1)}/${live.serviceName}`;
  const isScaled =
    hasOtherCount &&
    (live.schedulingStrategy === 'DAEMON' || (await isAutoScaled(context, id, 'ecs:service:DesiredCount')));
  return {
    HealthCheckGracePeriodSeconds: 0,
    PropagateTags: 'NONE',
    ...fromEcs(serviceProperties.shape, { ...live, volumeConfigurations }),
    Cluster: asDeclared(declared.Cluster, live.clusterArn),
    DeploymentController: { Type: controller },
    DesiredCount: comparedIf(!isScaled, live.desiredCount),
    PlacementStrategies: live.placementStrategy?.map(({ field, type }, index) => ({
      Field: asDeclared(declared.PlacementStrategies?.[index]?.Field, field, sameIgnoringCase),
      Type: type,
    })),
    // ECS may report the version that `LATEST` stood for.
    PlatformVersion: comparedIf(declared.PlatformVersion !== 'LATEST', live.platformVersion),
    Role: asDeclared(declared.Role, live.roleArn),
    ServiceConnectConfiguration: connect && {
      ...fromEcs(serviceProperties.shape.ServiceConnectConfiguration.unwrap().shape, connect),
      Namespace: namespaceAsDeclared(declared.ServiceConnectConfiguration?.Namespace, connect.namespace),
    },
    TaskDefinition: asDeclared(declared.TaskDefinition, live.taskDefinition, namesRevision),
    ...(controller !== 'ECS' && DEPLOYED_ELSEWHERE),
  };
}
