import { forEcs } from '../../../../../functions/providers/aws/ecs/common';
import { awsError } from '../../harness/drive';
import { readingsOf } from '../../harness/readings';
import { wholeService, wholeTaskDefinition } from './samples';

describe('a service', () => {
  const arn = (resource: string) => `arn:aws:ecs:us-east-1:123456789012:${resource}`;
  const service = readingsOf('AWS::ECS::Service', arn('service/shop/web'));
  const { Cluster, Role, ServiceConnectConfiguration, VolumeConfigurations, ...settings } = wholeService;
  const connect = { ...ServiceConnectConfiguration, Namespace: 'arn:aws:servicediscovery:us-east-1:1:namespace/ns-1' };
  const live = (changes = {}) => ({
    DescribeServices: {
      services: [
        {
          ...forEcs(settings),
          status: 'ACTIVE',
          clusterArn: arn(`cluster/${Cluster}`),
          roleArn: Role,
          taskDefinition: arn('task-definition/web:1'),
          deployments: [forEcs({ Status: 'PRIMARY', ServiceConnectConfiguration: connect, VolumeConfigurations })],
          ...changes,
        },
      ],
    },
  });

  test('has every property read, apart from a namespace that was given by name', async () => {
    expect(await service.differences(wholeService, live())).toEqual({});
    expect(await service.skipped(wholeService, live())).toEqual(['ServiceConnectConfiguration.Namespace']);
  });

  test('has another count as drift, unless Auto Scaling sets it', async () => {
    const GetResource = ({ Identifier }) =>
      Identifier === 'service/shop/web|ecs:service:DesiredCount|ecs'
        ? {}
        : Promise.reject(awsError('ResourceNotFoundException'));
    expect(await service.differences(wholeService, { ...live({ desiredCount: 7 }), GetResource })).toEqual({});
    const other = { ...live({ desiredCount: 7, clusterArn: arn('cluster/other') }), GetResource };
    expect(await service.differences({ ...wholeService, Cluster: 'other' }, other)).toEqual({ DesiredCount: 7 });
  });

  test('has another revision as drift, unless CodeDeploy deploys it or no revision is declared', async () => {
    const taskDefinition = arn('task-definition/web:11');
    expect(await service.differences(wholeService, live({ taskDefinition }))).toEqual({
      TaskDefinition: taskDefinition,
    });
    expect(await service.differences({ ...wholeService, TaskDefinition: 'web' }, live({ taskDefinition }))).toEqual({});
    const declared = { ...wholeService, DeploymentController: { Type: 'CODE_DEPLOY' } };
    const deploymentController = { type: 'CODE_DEPLOY' };
    expect(await service.differences(declared, live({ taskDefinition, deploymentController }))).toEqual({});
  });

  test.each(['DRAINING', 'INACTIVE'])('that is %s is gone', async (status) => {
    expect(await service.status(wholeService, live({ status }))).toBe('DELETED');
  });
});

describe('a task definition', () => {
  const revision = readingsOf('AWS::ECS::TaskDefinition', 'arn:revision');
  const { Tags, ...settings } = wholeTaskDefinition;
  const live = (status: string) => ({
    DescribeTaskDefinition: { taskDefinition: { ...forEcs(settings), status }, tags: forEcs(Tags) },
  });

  test('has every property read, whatever the unit of its sizes', async () => {
    const declared = { ...wholeTaskDefinition, Cpu: '.25 vCPU', Memory: '0.5GB' };
    expect(await revision.differences(declared, live('ACTIVE'))).toEqual({});
    expect(await revision.differences({ ...declared, Cpu: '1 vCPU' }, live('ACTIVE'))).toEqual({ Cpu: '256' });
  });

  test('that is inactive is gone', async () => {
    expect(await revision.status(wholeTaskDefinition, live('INACTIVE'))).toBe('DELETED');
  });
});
