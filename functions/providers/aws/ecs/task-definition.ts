import {
  DeregisterTaskDefinitionCommand,
  DescribeTaskDefinitionCommand,
  type DescribeTaskDefinitionResponse,
  ECSClient,
  ListTaskDefinitionsCommand,
  RegisterTaskDefinitionCommand,
} from '@aws-sdk/client-ecs';
import type { Identity, ProviderContext } from '../../contract';
import { defineProvider } from '../../kit/define';
import { identifiedBy, named } from '../../kit/identity';
import { ignoreError } from '../../kit/refusals';
import { asDeclared, sameOnce } from '../../kit/spelling';
import { ecsTags, forEcs, fromEcs } from './common';
import { taskProperties } from './task-properties';

/** ECS has no error of its own for a revision that does not exist. */
const UNKNOWN_REVISION = /^ClientException: .*(Unable to describe task definition|does not exist)/;
/** A revision whose reply was lost is among the newest of its family. */
const NEWEST_REVISIONS = 20;

/** A deregistered revision can still be described, but no service can move to it. */
async function activeRevision(context: ProviderContext, arn: string): Promise<DescribeTaskDefinitionResponse | false> {
  const command = new DescribeTaskDefinitionCommand({ taskDefinition: arn, include: ['TAGS'] });
  const reply = await ignoreError(UNKNOWN_REVISION, context.client(ECSClient).send(command));
  return reply?.taskDefinition?.status === 'ACTIVE' && reply;
}

/** Others may register revisions of the family at the same time, so only the tag tells which one is ours. */
async function findTagged(context: ProviderContext, familyPrefix: string): Promise<Identity | undefined> {
  const command = new ListTaskDefinitionsCommand({ familyPrefix, sort: 'DESC', maxResults: NEWEST_REVISIONS });
  const { taskDefinitionArns = [] } = await context.client(ECSClient).send(command);
  for (const arn of taskDefinitionArns) {
    const { tags } = (await activeRevision(context, arn)) || {};
    if (tags?.some(({ value }) => value === context.tag.Value)) return identifiedBy('TaskDefinitionArn', arn);
  }
  return undefined;
}

/** ECS stores "1 vCPU" and "1 GB" as 1024. */
const isSameSize = sameOnce((size) => Number.parseFloat(size) * (/vcpu|gb/i.test(size) ? 1_024 : 1));

export const taskDefinition = defineProvider({
  type: 'AWS::ECS::TaskDefinition',
  client: ECSClient,
  properties: taskProperties,
  describe: ({ physicalId }, context) => activeRevision(context, physicalId),
  attributes: ({ physicalId }) => ({ TaskDefinitionArn: physicalId }),
  tags: ({ physicalId }, context) => ecsTags(context, physicalId),
  ordered: [
    'ContainerDefinitions.Command',
    'ContainerDefinitions.EntryPoint',
    'ContainerDefinitions.HealthCheck.Command',
  ],
  toProperties: ({ taskDefinition: live, tags }, { properties: declared }) => ({
    ...fromEcs(taskProperties, { ...live, tags }),
    Cpu: asDeclared(declared.Cpu, live?.cpu, isSameSize),
    ExecutionRoleArn: asDeclared(declared.ExecutionRoleArn, live?.executionRoleArn),
    Memory: asDeclared(declared.Memory, live?.memory, isSameSize),
    TaskRoleArn: asDeclared(declared.TaskRoleArn, live?.taskRoleArn),
  }),

  create({ ContainerDefinitions = [], Tags = [], ...declared }, context) {
    const Family = named(declared.Family, 'Family');
    const input = forEcs({ ...declared, ContainerDefinitions, Family, Tags: [...Tags, context.tag] });
    return context.create({
      foundBy: 'tag',
      find: () => findTagged(context, Family),
      async create() {
        const reply = await context.send(new RegisterTaskDefinitionCommand(input));
        return identifiedBy('TaskDefinitionArn', reply.taskDefinition?.taskDefinitionArn);
      },
    });
  },

  /** As in CloudFormation, the revision becomes `INACTIVE`, and the tasks that use it go on running. */
  async delete({ physicalId }, context) {
    if (!(await activeRevision(context, physicalId))) return;
    await context.send(new DeregisterTaskDefinitionCommand({ taskDefinition: physicalId }));
  },
});
