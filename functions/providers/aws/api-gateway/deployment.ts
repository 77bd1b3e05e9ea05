import {
  APIGatewayClient,
  CreateDeploymentCommand,
  CreateStageCommand,
  DeleteDeploymentCommand,
  DeleteStageCommand,
  type Deployment,
  GetDeploymentCommand,
  GetStageCommand,
  paginateGetDeployments,
  UpdateDeploymentCommand,
  UpdateStageCommand,
} from '@aws-sdk/client-api-gateway';
import { unlessMissing } from '../../../core/aws-errors';
import { collect } from '../../../core/collect';
import type { Existing, Identity, ProviderContext } from '../../contract';
import { defineProvider } from '../../kit/define';
import { needed, returned } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { text } from '../../kit/values';
import { claimOn, PAGE_SIZE, partOfApi, replace, replaceChanged, type StageAddress } from './common';

/** A delete retries for this long, because another task may be moving or deleting the deployment's stage. */
const STAGE_SECONDS = 30;

async function deploymentOn(context: ProviderContext, stage: StageAddress): Promise<string | undefined> {
  return (await unlessMissing(context.client(APIGatewayClient).send(new GetStageCommand(stage))))?.deploymentId;
}

async function point(context: ProviderContext, stage: StageAddress, deploymentId: string): Promise<void> {
  const patchOperations = [replace('/deploymentId', deploymentId)];
  await context.client(APIGatewayClient).send(new UpdateStageCommand({ ...stage, patchOperations }));
}

/**
 * Takes a deployment off its stage. The stage goes back to the deployment that it served before, if that still
 * exists, so that a rollback does not take the API down. Otherwise the stage goes too, unless it is `ownedByOthers`.
 */
async function leave(
  context: ProviderContext,
  stage: StageAddress,
  { physicalId, attributes }: Existing<unknown>,
  ownedByOthers = false,
): Promise<void> {
  const gateway = context.client(APIGatewayClient);
  if ((await deploymentOn(context, stage)) !== physicalId) return;
  const deploymentId = attributes.DisplacedDeploymentId;
  if (deploymentId && typeof deploymentId === 'string') {
    const command = new GetDeploymentCommand({ restApiId: stage.restApiId, deploymentId });
    if (await unlessMissing(gateway.send(command))) return point(context, stage, deploymentId);
  }
  if (!ownedByOthers) await unlessMissing(gateway.send(new DeleteStageCommand(stage)));
}

/** Points the stage at the deployment, creating it if necessary. Returns the deployment that it served before. */
async function join(context: ProviderContext, stage: StageAddress, deploymentId: string): Promise<string | undefined> {
  const displaced = await context.once('displaced', () => deploymentOn(context, stage));
  if (displaced === deploymentId) return undefined;
  await context.checkpoint();
  await context.call('join', async () => {
    if (await deploymentOn(context, stage)) await point(context, stage, deploymentId);
    else await context.client(APIGatewayClient).send(new CreateStageCommand({ ...stage, deploymentId }));
  });
  return displaced;
}

export const deployment = defineProvider({
  type: 'AWS::ApiGateway::Deployment',
  client: APIGatewayClient,
  properties: { Description: text.optional(), RestApiId: text, StageName: text.optional() },
  ...partOfApi,
  toCloudControlId: ({ physicalId, properties }) => `${physicalId}|${properties.RestApiId}`,
  fromCloudControlId: ({ physicalId }) => physicalId.replace(/\|.*/, ''),
  describe: ({ physicalId: deploymentId, properties }, { send }) =>
    send(new GetDeploymentCommand({ restApiId: needed(properties.RestApiId, 'RestApiId'), deploymentId })),
  // A stage rightly moves on to later deployments.
  writeOnly: ['StageName'],
  toProperties: ({ description }, { properties: { RestApiId } }) => ({ Description: description, RestApiId }),

  async create({ Description: description, RestApiId: restApiId, StageName: stageName }, context) {
    const client = context.client(APIGatewayClient);
    const DisplacedDeploymentId = stageName
      ? await context.once('displaced', () => deploymentOn(context, { restApiId, stageName }))
      : undefined;
    const identify = ({ id }: Deployment): Identity => ({
      physicalId: returned(id, 'id'),
      attributes: { DeploymentId: id, DisplacedDeploymentId },
    });
    return context.create({
      foundBy: 'listing',
      async list() {
        const pages = await collect(paginateGetDeployments({ client, pageSize: PAGE_SIZE }, { restApiId }));
        const all = pages.flatMap(({ items }) => items ?? []);
        return all.filter((live) => (live.description ?? '') === (description ?? '')).map(identify);
      },
      create: async () =>
        identify(await client.send(new CreateDeploymentCommand({ restApiId, description, stageName }))),
    });
  },

  async update(existing, { Description, RestApiId: restApiId, StageName: stageName }, context) {
    const { physicalId: deploymentId, properties: before } = existing;
    const patchOperations = replaceChanged('/description', before.Description, Description, '');
    if (patchOperations.length > 0) {
      const command = new UpdateDeploymentCommand({ restApiId, deploymentId, patchOperations });
      await context.call('description', () => context.send(command));
    }
    if (before.StageName === stageName) return undefined;
    const displaced = stageName && (await join(context, { restApiId, stageName }, deploymentId));
    if (before.StageName) {
      const old = { restApiId, stageName: before.StageName };
      await leave(context, old, existing, context.ownedByOthers.includes(claimOn(old)));
    }
    return { attributes: { DisplacedDeploymentId: displaced ?? '' } };
  },

  async delete(existing, context) {
    const { physicalId: deploymentId, properties } = existing;
    const restApiId = needed(properties.RestApiId, 'RestApiId');
    if (properties.StageName) await leave(context, { restApiId, stageName: properties.StageName }, existing);
    const call = context.send(new DeleteDeploymentCommand({ restApiId, deploymentId }));
    await retryOn(context, /Active stages/, STAGE_SECONDS, unlessMissing(call));
  },

  readAttributes: async ({ physicalId }) => ({ DeploymentId: physicalId }),
});
