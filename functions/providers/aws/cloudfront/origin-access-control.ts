import {
  CloudFrontClient,
  CreateOriginAccessControlCommand,
  DeleteOriginAccessControlCommand,
  GetOriginAccessControlCommand,
  type OriginAccessControlOriginTypes,
  type OriginAccessControlSigningBehaviors,
  type OriginAccessControlSigningProtocols,
  paginateListOriginAccessControls,
  UpdateOriginAccessControlCommand,
} from '@aws-sdk/client-cloudfront';
import * as z from 'zod';
import type { Identity } from '../../contract';
import { defineProvider } from '../../kit/define';
import { identifiedBy } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { choice, text } from '../../kit/values';
import { retryOnStaleETag } from './common';

/** A distribution that has just been deleted may still count as using it. */
const IN_USE = /^OriginAccessControlInUse\b/;
const IN_USE_SECONDS = 60;

async function findByName(client: CloudFrontClient, name: string): Promise<Identity | undefined> {
  for await (const page of paginateListOriginAccessControls({ client }, {})) {
    const found = page.OriginAccessControlList?.Items?.find(({ Name }) => Name === name);
    if (found) return identifiedBy('Id', found.Id);
  }
  return undefined;
}

export const originAccessControl = defineProvider({
  type: 'AWS::CloudFront::OriginAccessControl',
  client: CloudFrontClient,
  properties: {
    OriginAccessControlConfig: z.object({
      Description: text.default(''),
      Name: text,
      OriginAccessControlOriginType: choice<OriginAccessControlOriginTypes>(),
      SigningBehavior: choice<OriginAccessControlSigningBehaviors>(),
      SigningProtocol: choice<OriginAccessControlSigningProtocols>(),
    }),
  },
  describe: ({ physicalId: Id }, { send }) => send(new GetOriginAccessControlCommand({ Id })),
  attributes: ({ physicalId: Id }) => ({ Id }),
  toProperties: ({ OriginAccessControl }) => ({
    OriginAccessControlConfig: OriginAccessControl?.OriginAccessControlConfig,
  }),

  create: (declared, context) =>
    context.create({
      foundBy: 'name',
      find: () => findByName(context.client(CloudFrontClient), declared.OriginAccessControlConfig.Name),
      async create() {
        const { OriginAccessControl } = await context.send(new CreateOriginAccessControlCommand(declared));
        return identifiedBy('Id', OriginAccessControl?.Id);
      },
    }),

  async update({ physicalId: Id }, after, context) {
    const { ETag: IfMatch } = await context.send(new GetOriginAccessControlCommand({ Id }));
    await retryOnStaleETag(context, context.send(new UpdateOriginAccessControlCommand({ Id, IfMatch, ...after })));
  },

  async deleteIfExists({ physicalId: Id }, context) {
    const { ETag: IfMatch } = await context.send(new GetOriginAccessControlCommand({ Id }));
    const call = context.send(new DeleteOriginAccessControlCommand({ Id, IfMatch }));
    await retryOn(context, IN_USE, IN_USE_SECONDS, retryOnStaleETag(context, call));
  },
});
