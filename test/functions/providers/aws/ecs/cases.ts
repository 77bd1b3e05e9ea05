import { ECS } from '@aws-sdk/client-ecs';
import type { Case } from '../../harness/case';
import { awsError } from '../../harness/drive';
import { wholeCluster, wholeService, wholeTaskDefinition } from './samples';

const tagged = (Value: string) => [{ Key: 'env', Value }];
const insights = (value: string) => [{ name: 'containerInsights', value }];
const containers = (tag: string) => [{ Name: 'web', Image: `public.ecr.aws/nginx/nginx:${tag}`, Memory: 128 }];

const cluster: Case = {
  type: 'AWS::ECS::Cluster',
  arrange: ({ name: ClusterName, client }) => ({
    async observe() {
      const include = ['TAGS', 'SETTINGS', 'CONFIGURATIONS'] as const;
      const { clusters } = await client(ECS).describeClusters({ clusters: [ClusterName], include: [...include] });
      return clusters.find(({ status }) => status !== 'INACTIVE');
    },
    created: {
      properties: { ClusterName, Tags: tagged('a') },
      live: { status: 'ACTIVE', tags: [{ key: 'env', value: 'a' }] },
    },
    updated: {
      properties: {
        ClusterName,
        ClusterSettings: [{ Name: 'containerInsights', Value: 'enabled' }],
        Configuration: { ExecuteCommandConfiguration: { Logging: 'NONE' } },
        Tags: tagged('b'),
      },
      live: {
        settings: insights('enabled'),
        configuration: { executeCommandConfiguration: { logging: 'NONE' } },
        tags: [{ key: 'env', value: 'b' }],
      },
    },
    reduced: {
      properties: { ClusterName },
      live: {
        settings: insights('disabled'),
        configuration: { executeCommandConfiguration: { logging: 'DEFAULT' } },
        tags: [],
      },
    },
    variants: [wholeCluster],
  }),
};

const taskDefinition: Case = {
  type: 'AWS::ECS::TaskDefinition',
  physicalId: /^arn:aws:ecs:us-east-1:123456789012:task-definition\/case\d+:\d+$/,
  arrange({ name: Family, client }) {
    const ContainerDefinitions = [{ ...containers('stable')[0], DockerLabels: { Owner: 'shop' } }];
    return {
      async observe({ physicalId }) {
        const reply = await client(ECS).describeTaskDefinition({ taskDefinition: physicalId, include: ['TAGS'] });
        const tags = reply.tags.filter(({ key }) => key === 'env');
        return reply.taskDefinition.status === 'ACTIVE' ? { ...reply.taskDefinition, tags } : undefined;
      },
      created: {
        properties: { Family, ContainerDefinitions, Tags: tagged('a') },
        live: {
          family: Family,
          containerDefinitions: [{ name: 'web', memory: 128, dockerLabels: { Owner: 'shop' } }],
          tags: [{ key: 'env', value: 'a' }],
        },
      },
      updated: {
        properties: { Family, ContainerDefinitions, Tags: tagged('b') },
        live: { tags: [{ key: 'env', value: 'b' }] },
      },
      reduced: { properties: { Family, ContainerDefinitions }, live: { tags: [] } },
      variants: [wholeTaskDefinition],
    };
  },
};

const service: Case = {
  type: 'AWS::ECS::Service',
  physicalId: /^arn:aws:ecs:us-east-1:123456789012:service\/case\d+\/case\d+$/,
  async arrange({ name, client, make, isReal }) {
    const { physicalId: Cluster } = await make('AWS::ECS::Cluster', { ClusterName: name });
    const revision = async (tag: string) =>
      (await make('AWS::ECS::TaskDefinition', { Family: name, ContainerDefinitions: containers(tag) })).physicalId;
    const [first, second] = [await revision('stable'), await revision('mainline')];
    // A real cluster would need instances to run a task.
    const [few, more] = isReal ? [0, 0] : [1, 3];
    const fixed = { Cluster, ServiceName: name, LaunchType: 'EC2' };
    const on = { Enable: true, Rollback: true };
    return {
      async observe() {
        const { services } = await client(ECS).describeServices({
          cluster: Cluster,
          services: [name],
          include: ['TAGS'],
        });
        return services.find(({ status }) => status !== 'INACTIVE');
      },
      // moto has no Cloud Control, which is asked whether Auto Scaling sets the count.
      replies: { GetResource: () => Promise.reject(awsError('ResourceNotFoundException')) },
      created: {
        properties: { ...fixed, TaskDefinition: first, DesiredCount: few, Tags: tagged('a') },
        live: { taskDefinition: first, runningCount: few, tags: [{ key: 'env', value: 'a' }] },
      },
      updated: {
        properties: {
          ...fixed,
          TaskDefinition: second,
          DesiredCount: more,
          DeploymentConfiguration: { DeploymentCircuitBreaker: on, MaximumPercent: 150 },
          PlacementStrategies: [{ Type: 'binpack', Field: 'memory' }],
          PropagateTags: 'SERVICE',
          Tags: tagged('b'),
        },
        live: {
          deployments: [{ taskDefinition: second, rolloutState: 'COMPLETED' }],
          runningCount: more,
          deploymentConfiguration: { deploymentCircuitBreaker: { enable: true, rollback: true }, maximumPercent: 150 },
          placementStrategy: [{ type: 'binpack' }],
          propagateTags: 'SERVICE',
          tags: [{ key: 'env', value: 'b' }],
        },
      },
      reduced: {
        properties: { ...fixed, TaskDefinition: second },
        live: {
          desiredCount: more,
          deploymentConfiguration: { deploymentCircuitBreaker: { enable: false }, maximumPercent: 200 },
          placementStrategy: [],
          propagateTags: 'NONE',
          tags: [],
        },
      },
      variants: [
        wholeService,
        ...[true, false].map((EnableForceNewDeployment) => ({
          ...fixed,
          ForceNewDeployment: { EnableForceNewDeployment, ForceNewDeploymentNonce: 'one' },
        })),
      ],
    };
  },
};

export const cases = [cluster, taskDefinition, service];
