import {
  BatchGetProjectsCommand,
  CodeBuildClient,
  CreateProjectCommand,
  DeleteProjectCommand,
  type ProjectVisibilityType,
  UpdateProjectCommand,
  type UpdateProjectInput,
  UpdateProjectVisibilityCommand,
} from '@aws-sdk/client-codebuild';
import { unlessMissing } from '../../../core/aws-errors';
import { arnOf, type Environment } from '../../../core/environment';
import { same } from '../../../core/json';
import type { ProviderContext } from '../../contract';
import { camelCased } from '../../kit/camel-case';
import { changed, orReset } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { named } from '../../kit/identity';
import { comparedIf } from '../../kit/spelling';
import { choice, text } from '../../kit/values';
import { liveSettings, settings } from './project-settings';
import { syncWebhook, triggers } from './webhook';

const access = { ResourceAccessRole: text.optional(), Visibility: choice<ProjectVisibilityType>().optional() };

type Access = PropertiesOf<typeof access>;
type Settings = Partial<PropertiesOf<typeof settings>>;

const arnOfProject = (environment: Environment, name: string): string =>
  arnOf(environment, 'codebuild', `project/${name}`);

function updateRequest(Name: string, before: Settings, after: Settings): UpdateProjectInput {
  const initialLogs = { CloudWatchLogs: { Status: 'ENABLED' }, S3Logs: { Status: 'DISABLED' } } as const;
  return camelCased({
    Name,
    Artifacts: after.Artifacts,
    AutoRetryLimit: orReset(before.AutoRetryLimit, after.AutoRetryLimit, 0),
    BadgeEnabled: orReset(before.BadgeEnabled, after.BadgeEnabled, false),
    BuildBatchConfig: orReset(before.BuildBatchConfig, after.BuildBatchConfig, {}),
    Cache: orReset(before.Cache, after.Cache, { Type: 'NO_CACHE' }),
    ConcurrentBuildLimit: orReset(before.ConcurrentBuildLimit, after.ConcurrentBuildLimit, -1),
    Description: orReset(before.Description, after.Description, ''),
    EncryptionKey: orReset(before.EncryptionKey, after.EncryptionKey, 'alias/aws/s3'),
    Environment: after.Environment,
    FileSystemLocations: orReset(before.FileSystemLocations, after.FileSystemLocations, []),
    LogsConfig: orReset(before.LogsConfig, after.LogsConfig, initialLogs),
    QueuedTimeoutInMinutes: orReset(before.QueuedTimeoutInMinutes, after.QueuedTimeoutInMinutes, 480),
    SecondaryArtifacts: orReset(before.SecondaryArtifacts, after.SecondaryArtifacts, []),
    SecondarySources: orReset(before.SecondarySources, after.SecondarySources, []),
    SecondarySourceVersions: orReset(before.SecondarySourceVersions, after.SecondarySourceVersions, []),
    ServiceRole: after.ServiceRole,
    Source: after.Source,
    SourceVersion: orReset(before.SourceVersion, after.SourceVersion, ''),
    // The list replaces every tag, including those that others added, so it is sent only when the tags change.
    Tags: changed(before, after, 'Tags') ? (after.Tags ?? []) : undefined,
    TimeoutInMinutes: orReset(before.TimeoutInMinutes, after.TimeoutInMinutes, 60),
    VpcConfig: orReset(before.VpcConfig, after.VpcConfig, {}),
  });
}

async function syncAccess(context: ProviderContext, name: string, before: Access, after: Access): Promise<void> {
  if (!changed(before, after, 'ResourceAccessRole', 'Visibility')) return;
  const command = new UpdateProjectVisibilityCommand({
    projectArn: arnOfProject(context.environment, name),
    projectVisibility: after.Visibility ?? 'PRIVATE',
    resourceAccessRole: after.ResourceAccessRole,
  });
  await context.call('visibility', () => context.client(CodeBuildClient).send(command));
}

export const project = defineProvider({
  type: 'AWS::CodeBuild::Project',
  client: CodeBuildClient,
  properties: { ...settings, ...access, Name: text.optional(), Triggers: triggers.optional() },
  neverCloudControl: true,
  describe: async ({ physicalId }, { send }) =>
    (await send(new BatchGetProjectsCommand({ names: [physicalId] }))).projects?.[0],
  attributes: ({ physicalId }, { environment }) => ({ Arn: arnOfProject(environment, physicalId) }),
  toProperties: (live, { properties: declared }) => ({
    ...liveSettings(live, declared),
    Name: live.name,
    ResourceAccessRole: live.resourceAccessRole,
    // The other triggers are never sent without a webhook.
    Triggers: comparedIf(live.webhook !== undefined || declared.Triggers?.Webhook, {
      ...inShapeOf(triggers.shape, live.webhook),
      Webhook: live.webhook !== undefined,
    }),
    Visibility: live.projectVisibility,
  }),

  async create({ Name, ResourceAccessRole, Triggers, Visibility, ...wanted }, context) {
    const name = named(Name, 'Name');
    const command = new CreateProjectCommand({ ...camelCased(wanted), name });
    const identity = await context.createNamed(name, () => context.send(command));
    await syncAccess(context, name, {}, { ResourceAccessRole, Visibility });
    await syncWebhook(context, name, {}, Triggers);
    return identity;
  },

  async update({ physicalId: name, properties: before }, after, context) {
    if (!same(updateRequest(name, {}, before), updateRequest(name, {}, after))) {
      const command = new UpdateProjectCommand(updateRequest(name, before, after));
      await context.call('settings', () => context.send(command));
    }
    await syncAccess(context, name, before, after);
    await syncWebhook(context, name, before.Triggers, after.Triggers);
  },

  async delete({ physicalId: name, properties }, context) {
    await syncWebhook(context, name, properties.Triggers, {});
    await unlessMissing(context.send(new DeleteProjectCommand({ name })));
  },
});
