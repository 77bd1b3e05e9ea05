import {
  APIGatewayClient,
  type Authorizer,
  type AuthorizerType,
  CreateAuthorizerCommand,
  DeleteAuthorizerCommand,
  GetAuthorizerCommand,
  GetAuthorizersCommand,
  type PatchOperation,
  UpdateAuthorizerCommand,
} from '@aws-sdk/client-api-gateway';
import type { Identity } from '../../contract';
import { changed } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { identifiedBy, needed } from '../../kit/identity';
import { choice, integer, text, texts } from '../../kit/values';
import { PAGE_SIZE, partOfApi, patchList, replaceChanged } from './common';
import { findInPages } from './pages';

const DEFAULT_CACHE_SECONDS = 300;

const properties = {
  AuthorizerCredentials: text.optional(),
  AuthorizerResultTtlInSeconds: integer.optional(),
  AuthorizerUri: text.optional(),
  AuthType: text.optional(),
  IdentitySource: text.optional(),
  IdentityValidationExpression: text.optional(),
  Name: text,
  ProviderARNs: texts.optional(),
  RestApiId: text,
  Type: choice<AuthorizerType>(),
};
type Properties = PropertiesOf<typeof properties>;

const identify = ({ id }: Authorizer): Identity => identifiedBy('AuthorizerId', id);

function patchSettings(before: Partial<Properties>, after: Properties): PatchOperation[] {
  const patch = (name: Exclude<keyof Properties, 'ProviderARNs'>, path: string, initial: string | number = '') =>
    replaceChanged(path, before[name], after[name], initial);
  return [
    ...patch('Name', '/name'),
    ...patch('Type', '/type'),
    ...patch('AuthType', '/authType', after.Type === 'COGNITO_USER_POOLS' ? 'cognito_user_pools' : 'custom'),
    ...patch('AuthorizerUri', '/authorizerUri'),
    ...patch('AuthorizerCredentials', '/authorizerCredentials'),
    ...patch('AuthorizerResultTtlInSeconds', '/authorizerResultTtlInSeconds', DEFAULT_CACHE_SECONDS),
    ...patch('IdentitySource', '/identitySource'),
    ...patch('IdentityValidationExpression', '/identityValidationExpression'),
  ];
}

export const authorizer = defineProvider({
  type: 'AWS::ApiGateway::Authorizer',
  client: APIGatewayClient,
  properties,
  ...partOfApi,
  describe: ({ physicalId: authorizerId, properties: { RestApiId } }, { send }) =>
    send(new GetAuthorizerCommand({ restApiId: needed(RestApiId, 'RestApiId'), authorizerId })),
  attributes: ({ physicalId }) => ({ AuthorizerId: physicalId }),
  toProperties: (live, { properties: { RestApiId } }) => ({
    AuthorizerResultTtlInSeconds: DEFAULT_CACHE_SECONDS,
    ...inShapeOf(properties, live),
    RestApiId,
  }),

  create(declared, context) {
    const { Name: name, RestApiId: restApiId } = declared;
    const command = new CreateAuthorizerCommand({
      restApiId,
      name,
      type: declared.Type,
      authType: declared.AuthType,
      authorizerUri: declared.AuthorizerUri,
      authorizerCredentials: declared.AuthorizerCredentials,
      authorizerResultTtlInSeconds: declared.AuthorizerResultTtlInSeconds,
      identitySource: declared.IdentitySource,
      identityValidationExpression: declared.IdentityValidationExpression,
      providerARNs: declared.ProviderARNs,
    });
    return context.create({
      foundBy: 'name',
      find: findInPages(
        async (position) => {
          const page = await context.send(new GetAuthorizersCommand({ restApiId, position, limit: PAGE_SIZE }));
          return { Items: page.items, NextToken: page.position };
        },
        (live) => live.name === name,
        identify,
      ),
      create: async () => identify(await context.send(command)),
    });
  },

  async update({ physicalId: authorizerId, properties: before }, after, { send }) {
    const address = { restApiId: after.RestApiId, authorizerId };
    const patchOperations = patchSettings(before, after);
    if (changed(before, after, 'ProviderARNs')) {
      const { providerARNs } = await send(new GetAuthorizerCommand(address));
      // The additions go first, because the list of user pools may never be empty.
      patchOperations.push(
        ...patchList('/providerARNs', providerARNs, before.ProviderARNs, after.ProviderARNs).reverse(),
      );
    }
    if (patchOperations.length > 0) await send(new UpdateAuthorizerCommand({ ...address, patchOperations }));
  },

  deleteIfExists: ({ physicalId: authorizerId, properties: { RestApiId } }, { send }) =>
    send(new DeleteAuthorizerCommand({ restApiId: needed(RestApiId, 'RestApiId'), authorizerId })),
});
