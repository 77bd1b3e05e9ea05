import {
  ApiGatewayV2Client,
  type ConnectionType,
  CreateIntegrationCommand,
  DeleteIntegrationCommand,
  GetIntegrationCommand,
  GetIntegrationsCommand,
  type IntegrationType,
  UpdateIntegrationCommand,
} from '@aws-sdk/client-apigatewayv2';
import * as z from 'zod';
import type { Identity } from '../../contract';
import { orReset } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { identifiedBy, needed } from '../../kit/identity';
import { choice, integer, text, textMap } from '../../kit/values';
import { findInPages } from '../api-gateway/pages';
import { blankingRemoved, partOfApi } from './common';

const identify = (live: { IntegrationId?: string }): Identity => identifiedBy('IntegrationId', live.IntegrationId);

/** The default timeout is the maximum, which is higher for HTTP APIs. Only they have a payload format. */
const initialTimeout = (payloadFormat: string | undefined): number => (payloadFormat ? 30_000 : 29_000);

export const integration = defineProvider({
  type: 'AWS::ApiGatewayV2::Integration',
  client: ApiGatewayV2Client,
  properties: {
    ApiId: text,
    ConnectionId: text.optional(),
    ConnectionType: choice<ConnectionType>().optional(),
    CredentialsArn: text.optional(),
    Description: text.optional(),
    IntegrationMethod: text.optional(),
    IntegrationSubtype: text.optional(),
    IntegrationType: choice<IntegrationType>(),
    IntegrationUri: text.optional(),
    PayloadFormatVersion: text.optional(),
    RequestParameters: textMap.optional(),
    TimeoutInMillis: integer.optional(),
    TlsConfig: z.object({ ServerNameToVerify: text.optional() }).optional(),
  },
  ...partOfApi,
  replacedWithout: ['IntegrationSubtype', 'IntegrationUri'],
  describe: ({ physicalId: IntegrationId, properties }, { send }) =>
    send(new GetIntegrationCommand({ ApiId: needed(properties.ApiId, 'ApiId'), IntegrationId })),
  attributes: ({ physicalId }) => ({ IntegrationId: physicalId }),
  toProperties: (live, { properties: { ApiId } }) => ({ ...live, ApiId }),

  /**
   * An integration has no name, token or tags, and an API often has several that are alike and made together.
   * So its description carries the tag until its id is known.
   */
  async create({ Description = '', ...properties }, context) {
    const { ApiId } = properties;
    const mark = `${context.tag.Key}=${context.tag.Value}`;
    let isIdSaved = true;
    const learnId = (live: { IntegrationId?: string }): Identity => {
      isIdSaved = false;
      return identify(live);
    };
    const identity = await context.create({
      foundBy: 'tag',
      find: findInPages(
        (NextToken) => context.send(new GetIntegrationsCommand({ ApiId, NextToken })),
        (live) => live.Description === mark,
        learnId,
      ),
      create: async () =>
        learnId(await context.send(new CreateIntegrationCommand({ ...properties, Description: mark }))),
    });
    context.reportIdentity(identity);
    // The id must be saved before the mark goes. In a new API the task ends to save it, so that routes start meanwhile.
    if (context.freshName) await context.until('id saved', async () => isIdSaved, 0);
    else await context.checkpoint();
    await context.send(
      new UpdateIntegrationCommand({ ...properties, IntegrationId: identity.physicalId, Description }),
    );
    return identity;
  },

  async update({ physicalId: IntegrationId, properties: before }, after, context) {
    const command = new UpdateIntegrationCommand({
      ...after,
      IntegrationId,
      ConnectionId: orReset(before.ConnectionId, after.ConnectionId, ''),
      ConnectionType: orReset(before.ConnectionType, after.ConnectionType, 'INTERNET'),
      CredentialsArn: orReset(before.CredentialsArn, after.CredentialsArn, ''),
      Description: orReset(before.Description, after.Description, ''),
      IntegrationMethod: orReset(before.IntegrationMethod, after.IntegrationMethod, after.IntegrationUri && 'POST'),
      PayloadFormatVersion: orReset(before.PayloadFormatVersion, after.PayloadFormatVersion, '1.0'),
      RequestParameters: blankingRemoved(before.RequestParameters, after.RequestParameters),
      TimeoutInMillis: orReset(
        before.TimeoutInMillis,
        after.TimeoutInMillis,
        initialTimeout(after.PayloadFormatVersion),
      ),
      TlsConfig: orReset(before.TlsConfig, after.TlsConfig, {}),
    });
    await context.send(command);
  },

  deleteIfExists: ({ physicalId: IntegrationId, properties }, { send }) =>
    send(new DeleteIntegrationCommand({ ApiId: needed(properties.ApiId, 'ApiId'), IntegrationId })),
});
