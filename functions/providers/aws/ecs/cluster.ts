import {
  type Cluster,
  type ClusterField,
  type ClusterSettingName,
  CreateClusterCommand,
  DeleteClusterCommand,
  DescribeClustersCommand,
  ECSClient,
  type ExecuteCommandLogging,
  UpdateClusterCommand,
} from '@aws-sdk/client-ecs';
import * as z from 'zod';
import { arnOf } from '../../../core/environment';
import { type ProviderContext, ProvisioningError } from '../../contract';
import { changed, orReset } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { named } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { someTags } from '../../kit/tags';
import { choice, flag, tagList, text } from '../../kit/values';
import { ecsTags, forEcs, fromEcs, namespaceAsDeclared } from './common';

/** The tasks of a deleted service, and the instances of a deleted group, take minutes to leave. */
const DRAINING_SECONDS = 600;
const UPDATING_SECONDS = 300;

const executeCommand = z
  .object({
    KmsKeyId: text,
    Logging: choice<ExecuteCommandLogging>(),
    LogConfiguration: z
      .object({
        CloudWatchEncryptionEnabled: flag,
        CloudWatchLogGroupName: text,
        S3BucketName: text,
        S3EncryptionEnabled: flag,
        S3KeyPrefix: text,
      })
      .partial(),
  })
  .partial();

const clusterArn = ({ environment }: ProviderContext, name: string): string =>
  arnOf(environment, 'ecs', `cluster/${name}`);

/** ECS goes on showing a deleted cluster as `INACTIVE`, although its name is free. */
async function describe(
  context: ProviderContext,
  name: string,
  include?: ClusterField[],
): Promise<Cluster | undefined> {
  const { clusters } = await context.client(ECSClient).send(new DescribeClustersCommand({ clusters: [name], include }));
  return clusters?.find(({ status }) => status !== 'INACTIVE');
}

const isDeleting = ({ status }: Cluster): boolean => status === 'DEPROVISIONING';

const properties = {
  ClusterName: text.optional(),
  ClusterSettings: z.array(z.object({ Name: choice<ClusterSettingName>(), Value: text }).partial()).optional(),
  Configuration: z.object({ ExecuteCommandConfiguration: executeCommand.optional() }).optional(),
  ServiceConnectDefaults: z.object({ Namespace: text.default('') }).optional(),
  Tags: tagList.optional(),
};

export const cluster = defineProvider({
  type: 'AWS::ECS::Cluster',
  client: ECSClient,
  properties,
  describe: ({ physicalId }, context) => describe(context, physicalId),
  isDeleting,
  attributes: ({ physicalId }, context) => ({ Arn: clusterArn(context, physicalId) }),
  tags: ({ physicalId }, context) => ecsTags(context, clusterArn(context, physicalId)),

  async read({ physicalId, properties: declared }, context) {
    const live = await describe(context, physicalId, ['CONFIGURATIONS', 'SETTINGS', 'TAGS']);
    if (!live || isDeleting(live)) return undefined;
    // ECS lists every setting, with the account's default for one that was not declared.
    const settings = live.settings?.filter(({ name }) => declared.ClusterSettings?.some(({ Name }) => Name === name));
    const Namespace = namespaceAsDeclared(
      declared.ServiceConnectDefaults?.Namespace,
      live.serviceConnectDefaults?.namespace,
    );
    return { ...fromEcs(properties, { ...live, clusterSettings: settings }), ServiceConnectDefaults: { Namespace } };
  },

  async create({ ClusterSettings: Settings, Tags, ...declared }, context) {
    const name = named(declared.ClusterName, 'ClusterName');
    const command = new CreateClusterCommand(forEcs({ ...declared, Settings, Tags: someTags(Tags) }));
    let reply: Cluster | undefined;
    const identity = await context.createNamed(name, async () => {
      reply = (await context.send(command)).cluster;
      return reply ?? {};
    });
    await context.until('active', async () => {
      const status = (reply ?? (await describe(context, name)))?.status;
      if (status === 'FAILED') throw new ProvisioningError(`ECS could not provision the cluster ${name}.`);
      return status === 'ACTIVE';
    });
    return identity;
  },

  async update({ physicalId, properties: before }, after, context) {
    if (!changed(before, after, 'ClusterSettings', 'Configuration', 'ServiceConnectDefaults')) return;
    const [settingsBefore, settings] = [before, after].map(({ ClusterSettings }) =>
      ClusterSettings?.length ? ClusterSettings : undefined,
    );
    const [execBefore, exec] = [before, after].map(({ Configuration }) => Configuration?.ExecuteCommandConfiguration);
    const ExecuteCommandConfiguration = orReset(execBefore, exec, { Logging: 'DEFAULT' });
    const input = forEcs({
      Cluster: physicalId,
      Settings: orReset(settingsBefore, settings, [{ Name: 'containerInsights', Value: 'disabled' }]),
      Configuration: ExecuteCommandConfiguration && { ExecuteCommandConfiguration },
      ServiceConnectDefaults: orReset(before.ServiceConnectDefaults, after.ServiceConnectDefaults, { Namespace: '' }),
    });
    await context.call('update', () =>
      retryOn(context, /^UpdateInProgress/, UPDATING_SECONDS, context.send(new UpdateClusterCommand(input))),
    );
  },

  deleteIfExists({ physicalId }, context) {
    const call = context.send(new DeleteClusterCommand({ cluster: physicalId }));
    return retryOn(context, /^(ClusterContains|UpdateInProgress)/, DRAINING_SECONDS, call);
  },
  waitUntilGone: true,
});
