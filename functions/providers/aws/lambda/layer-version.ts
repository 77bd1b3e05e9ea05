import {
  type Architecture,
  DeleteLayerVersionCommand,
  GetLayerVersionCommand,
  type GetLayerVersionRequest,
  LambdaClient,
  PublishLayerVersionCommand,
  paginateListLayerVersions,
  type Runtime,
} from '@aws-sdk/client-lambda';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { collect } from '../../../core/collect';
import type { Identity } from '../../contract';
import { defineProvider } from '../../kit/define';
import { identifiedBy, named, needed } from '../../kit/identity';
import { asDeclared } from '../../kit/spelling';
import { choice, text } from '../../kit/values';

const identify = (live: { LayerVersionArn?: string }): Identity =>
  identifiedBy('LayerVersionArn', live.LayerVersionArn);

function addressOf(arn: string): GetLayerVersionRequest {
  const [, LayerName, version] = needed(/:layer:([^:]+):(\d+)$/.exec(arn) ?? undefined, "a layer version's ARN");
  return { LayerName, VersionNumber: Number(version) };
}

/** Every property is create-only, so a change publishes another version. */
export const layerVersion = defineProvider({
  type: 'AWS::Lambda::LayerVersion',
  client: LambdaClient,
  properties: {
    CompatibleArchitectures: z.array(choice<Architecture>()).optional(),
    CompatibleRuntimes: z.array(choice<Runtime>()).optional(),
    Content: z.object({ S3Bucket: text, S3Key: text, S3ObjectVersion: text.optional() }),
    Description: text.optional(),
    LayerName: text.optional(),
    LicenseInfo: text.optional(),
  },
  usualSeconds: 5,
  describe: ({ physicalId }, { send }) => send(new GetLayerVersionCommand(addressOf(physicalId))),
  attributes: ({ physicalId }) => ({ LayerVersionArn: physicalId }),
  writeOnly: ['Content'],
  toProperties: (live, { physicalId, properties }) => ({
    ...live,
    LayerName: asDeclared(properties.LayerName, addressOf(physicalId).LayerName),
  }),

  create(properties, context) {
    const client = context.client(LambdaClient);
    const LayerName = named(properties.LayerName, 'LayerName');
    const { Description = '' } = properties;
    return context.create({
      foundBy: 'listing',
      async list() {
        const pages = (await unlessMissing(collect(paginateListLayerVersions({ client }, { LayerName })))) ?? [];
        const versions = pages.flatMap((page) => page.LayerVersions ?? []);
        return versions.filter((version) => (version.Description ?? '') === Description).map(identify);
      },
      create: async () => identify(await client.send(new PublishLayerVersionCommand({ ...properties, LayerName }))),
    });
  },

  deleteIfExists: ({ physicalId }, { send }) => send(new DeleteLayerVersionCommand(addressOf(physicalId))),
});
