import {
  APIGatewayClient,
  type CacheClusterSize,
  CreateStageCommand,
  DeleteStageCommand,
  GetStageCommand,
  type PatchOperation,
  type Stage,
  UpdateStageCommand,
} from '@aws-sdk/client-api-gateway';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { own, same } from '../../../core/json';
import type { ProviderContext } from '../../contract';
import type { Sync } from '../../kit/changes';
import { changed } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { named, needed } from '../../kit/identity';
import { ignoreError, retryOn } from '../../kit/refusals';
import { callEach } from '../../kit/settings';
import { asDeclared, comparedIf } from '../../kit/spelling';
import { someTagMap, syncTags, tagsFromMap } from '../../kit/tags';
import { choice, flag, tagList, text, textMap } from '../../kit/values';
import { isSameLogDestination } from './arn';
import {
  claimOn,
  entryPath,
  partOfApi,
  removeEntries,
  replace,
  replaceChanged,
  type StageAddress,
  tagsAt,
} from './common';
import { liveMethodSettings, methodSetting, methodsToClear, patchMethods } from './method-settings';

const settings = {
  AccessLogSetting: z.object({ DestinationArn: text, Format: text }).partial().optional(),
  CacheClusterEnabled: flag.optional(),
  CacheClusterSize: choice<CacheClusterSize>().optional(),
  ClientCertificateId: text.optional(),
  DeploymentId: text.optional(),
  Description: text.optional(),
  DocumentationVersion: text.optional(),
  MethodSettings: z.array(methodSetting).optional(),
  Tags: tagList.optional(),
  TracingEnabled: flag.optional(),
  Variables: textMap.optional(),
};

type Settings = PropertiesOf<typeof settings>;

/** A stage with logging needs the account's logging role, and templates often omit that dependency. */
const LOGGING_ROLE_SECONDS = 90;

function patchAccessLog(
  { AccessLogSetting: before }: Settings,
  { AccessLogSetting: after }: Settings,
): PatchOperation[] {
  if (!after?.DestinationArn || same(before, after)) return [];
  return [
    replace('/accessLogSettings/destinationArn', after.DestinationArn),
    ...(after.Format ? [replace('/accessLogSettings/format', after.Format)] : []),
  ];
}

function patchSettings(before: Settings, after: Settings): PatchOperation[] {
  const variables = Object.entries(after.Variables ?? {}).filter(
    ([key, value]) => own(before.Variables, key) !== value,
  );
  return [
    // A stage goes on serving its last deployment when none is named.
    ...(after.DeploymentId ? replaceChanged('/deploymentId', before.DeploymentId, after.DeploymentId, '') : []),
    ...replaceChanged('/cacheClusterEnabled', before.CacheClusterEnabled, after.CacheClusterEnabled, false),
    ...replaceChanged('/cacheClusterSize', before.CacheClusterSize, after.CacheClusterSize, '0.5'),
    ...replaceChanged('/clientCertificateId', before.ClientCertificateId, after.ClientCertificateId, ''),
    ...replaceChanged('/description', before.Description, after.Description, ''),
    ...replaceChanged('/documentationVersion', before.DocumentationVersion, after.DocumentationVersion, ''),
    ...replaceChanged('/tracingEnabled', before.TracingEnabled, after.TracingEnabled, false),
    ...variables.map(([key, value]) => replace(entryPath('/variables', key), value)),
    ...patchAccessLog(before, after),
    ...patchMethods(before.MethodSettings, after.MethodSettings),
  ];
}

async function patchRemovals(
  context: ProviderContext,
  address: StageAddress,
  before: Settings,
  after: Settings,
): Promise<PatchOperation[]> {
  const stopsLogging = before.AccessLogSetting && !after.AccessLogSetting?.DestinationArn;
  if (!stopsLogging && !changed(before, after, 'Variables')) return [];
  const live = await context.client(APIGatewayClient).send(new GetStageCommand(address));
  const removals = removeEntries('/variables', live.variables, before.Variables, after.Variables);
  return stopsLogging && live.accessLogSettings
    ? [...removals, { op: 'remove', path: '/accessLogSettings' }]
    : removals;
}

async function patch(
  context: ProviderContext,
  address: StageAddress,
  patchOperations: PatchOperation[],
): Promise<void> {
  if (patchOperations.length === 0) return;
  const call = context.client(APIGatewayClient).send(new UpdateStageCommand({ ...address, patchOperations }));
  await retryOn(context, /role ARN must be set in account settings/, LOGGING_ROLE_SECONDS, call);
}

const change: Sync<Settings, StageAddress> = async (context, address, before, after) => {
  await callEach(context, 'clear method', methodsToClear(before.MethodSettings, after.MethodSettings), (path) =>
    ignoreError(/no method setting/, patch(context, address, [{ op: 'remove', path }])),
  );
  await context.call('settings', async () => {
    const removals = await patchRemovals(context, address, before, after);
    await patch(context, address, [...removals, ...patchSettings(before, after)]);
  });
  const tags = tagsAt(`/restapis/${address.restApiId}/stages/${address.stageName}`, context);
  await syncTags(context, before.Tags, after.Tags, tags);
};

export const stage = defineProvider({
  type: 'AWS::ApiGateway::Stage',
  client: APIGatewayClient,
  properties: { ...settings, RestApiId: text, StageName: text.optional() },
  ...partOfApi,
  describe: ({ physicalId: stageName, properties }, { send }) =>
    send(new GetStageCommand({ restApiId: needed(properties.RestApiId, 'RestApiId'), stageName })),
  toProperties: (live, { properties: { AccessLogSetting, MethodSettings, RestApiId } }) => ({
    ...inShapeOf(settings, live),
    AccessLogSetting: live.accessLogSettings && {
      DestinationArn: asDeclared(
        AccessLogSetting?.DestinationArn,
        live.accessLogSettings.destinationArn,
        isSameLogDestination,
      ),
      Format: live.accessLogSettings.format,
    },
    CacheClusterSize: comparedIf(live.cacheClusterEnabled, live.cacheClusterSize),
    MethodSettings: liveMethodSettings(live.methodSettings, MethodSettings),
    RestApiId,
    StageName: live.stageName,
    Tags: tagsFromMap(live.tags),
  }),

  async create(properties, context) {
    const { AccessLogSetting, ClientCertificateId, MethodSettings, Tags } = properties;
    const address = { restApiId: properties.RestApiId, stageName: named(properties.StageName, 'StageName') };
    const identity = { physicalId: address.stageName, attributes: { StageName: address.stageName } };
    const command = new CreateStageCommand({
      ...address,
      cacheClusterEnabled: properties.CacheClusterEnabled,
      cacheClusterSize: properties.CacheClusterSize,
      deploymentId: properties.DeploymentId,
      description: properties.Description,
      documentationVersion: properties.DocumentationVersion,
      tags: someTagMap(Tags),
      tracingEnabled: properties.TracingEnabled,
      variables: properties.Variables,
    });
    const find = (): Promise<Stage | undefined> => unlessMissing(context.send(new GetStageCommand(address)));
    // A deployment in this stack may have created the stage already, through its `StageName`.
    const key = claimOn(address);
    if (context.ours.includes(key) && context.ownedByOthers.includes(key)) {
      await context.displace(key, async () => (await find())?.deploymentId);
      if (await context.once('found', async () => (await find()) !== undefined)) {
        context.track(identity);
        await change(context, address, {}, properties);
        return identity;
      }
    }
    await context.create({
      foundBy: 'name',
      find: async () => (await find()) && identity,
      create: () => context.send(command).then(() => identity),
    });
    await patch(context, address, patchSettings({}, { AccessLogSetting, ClientCertificateId, MethodSettings }));
    return identity;
  },

  update: ({ physicalId: stageName, properties: before }, after, context) =>
    change(context, { restApiId: after.RestApiId, stageName }, before, after),

  async delete({ physicalId: stageName, properties }, context) {
    const address = { restApiId: needed(properties.RestApiId, 'RestApiId'), stageName };
    if (!context.ownedByOthers.includes(claimOn(address))) {
      await unlessMissing(context.send(new DeleteStageCommand(address)));
      return;
    }
    // A deployment's `StageName` still claims the stage, so only the settings are removed.
    const DeploymentId = text.safeParse(own(context.restore, claimOn(address))).data;
    await unlessMissing(change(context, address, properties, { DeploymentId }));
  },
});
