import {
  type ApiKey,
  AppSyncClient,
  CreateApiKeyCommand,
  DeleteApiKeyCommand,
  paginateListApiKeys,
  UpdateApiKeyCommand,
} from '@aws-sdk/client-appsync';
import { collect } from '../../../core/collect';
import { arnOf, type Environment } from '../../../core/environment';
import type { ProviderContext } from '../../contract';
import { orReset } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, idParts, returned } from '../../kit/identity';
import { decimal, text } from '../../kit/values';

function identify(environment: Environment, apiId: string, id: string | undefined): FullIdentity {
  const Arn = arnOf(environment, 'appsync', `apis/${apiId}/apikeys/${id}`);
  return { physicalId: `${apiId}|${returned(id, 'id')}`, attributes: { ApiKey: id, ApiKeyId: id, Arn } };
}

async function keysOf(context: ProviderContext, apiId: string): Promise<ApiKey[]> {
  const pages = await collect(paginateListApiKeys({ client: context.client(AppSyncClient) }, { apiId }));
  return pages.flatMap(({ apiKeys }) => apiKeys ?? []);
}

/** A template may give a fraction of a second, which the API does not take. */
const expiry = decimal.transform(Math.floor);

/** AppSync rounds an expiry down to the hour. */
const hourOf = (seconds: unknown): number => Math.floor(Number(seconds) / 3_600);

export const apiKey = defineProvider({
  type: 'AWS::AppSync::ApiKey',
  client: AppSyncClient,
  properties: { ApiId: text, Description: text.optional(), Expires: expiry.optional() },
  neverCloudControl: true,
  ref: ({ physicalId, attributes: { Arn } }) => (typeof Arn === 'string' ? Arn : physicalId),
  async describe({ physicalId }, context) {
    const [apiId, id] = idParts(physicalId, 2);
    return (await keysOf(context, apiId)).find((live) => live.id === id);
  },
  toProperties: ({ description, expires }, { physicalId, declared: { Expires } }) => ({
    ApiId: idParts(physicalId, 2)[0],
    Description: description,
    Expires: hourOf(Expires) === hourOf(expires) ? Expires : expires,
  }),

  create({ ApiId: apiId, Description: description, Expires: expires }, context) {
    return context.create({
      foundBy: 'listing',
      async list() {
        return (await keysOf(context, apiId))
          .filter((live) => (live.description ?? '') === (description ?? ''))
          .map(({ id }) => identify(context.environment, apiId, id));
      },
      async create() {
        const reply = await context.send(new CreateApiKeyCommand({ apiId, description, expires }));
        return identify(context.environment, apiId, reply.apiKey?.id);
      },
    });
  },

  /** A key always expires, so it keeps its date when `Expires` is removed. */
  async update({ physicalId, properties: before }, after, context) {
    const [apiId, id] = idParts(physicalId, 2);
    const description = orReset(before.Description, after.Description, '');
    // AppSync refuses a date that is less than a day away, even the key's own.
    const expires = after.Expires === before.Expires ? undefined : after.Expires;
    await context.send(new UpdateApiKeyCommand({ apiId, id, description, expires }));
  },

  deleteIfExists({ physicalId }, { send }) {
    const [apiId, id] = idParts(physicalId, 2);
    return send(new DeleteApiKeyCommand({ apiId, id }));
  },

  readAttributes: async ({ physicalId }, context) =>
    identify(context.environment, ...idParts(physicalId, 2)).attributes,
});
