import {
  APIGatewayClient,
  type ApiKeySourceType,
  CreateRestApiCommand,
  DeleteRestApiCommand,
  type EndpointType,
  GetRestApiCommand,
  type IpAddressType,
  type PatchOperation,
  paginateGetRestApis,
  type RestApi,
  UpdateRestApiCommand,
} from '@aws-sdk/client-api-gateway';
import * as z from 'zod';
import { changed } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { type FullIdentity, named, returned } from '../../kit/identity';
import { eachAsDeclared, sameOnce } from '../../kit/spelling';
import { tagsFromMap, tagsToMap } from '../../kit/tags';
import { choice, document, flag, integer, tagList, text, texts } from '../../kit/values';
import { entryPath, missingFrom, PAGE_SIZE, patchList, replace, replaceChanged, staleIn, tagsAt } from './common';
import { livePolicy } from './live-policy';

const settings = {
  ApiKeySourceType: choice<ApiKeySourceType>().optional(),
  BinaryMediaTypes: texts.optional(),
  Description: text.optional(),
  DisableExecuteApiEndpoint: flag.optional(),
  EndpointConfiguration: z
    .object({ IpAddressType: choice<IpAddressType>(), Types: z.array(choice<EndpointType>()), VpcEndpointIds: texts })
    .partial()
    .optional(),
  MinimumCompressionSize: integer.optional(),
  Name: text.optional(),
  Policy: document.optional(),
};

type Settings = PropertiesOf<typeof settings>;

function identify({ id, rootResourceId }: RestApi): FullIdentity {
  return { physicalId: returned(id, 'id'), attributes: { RestApiId: id, RootResourceId: rootResourceId } };
}

const policyOf = ({ Policy }: Settings): string | undefined => Policy && JSON.stringify(Policy);

/** Templates may spell a media type's slash as `~1`. */
const unescaped = (type: string): string => type.replaceAll('~1', '/');
const mediaTypesOf = ({ BinaryMediaTypes }: Settings): string[] | undefined => BinaryMediaTypes?.map(unescaped);

/** API Gateway refuses an empty description of an API. */
function patchDescription(before = '', after = ''): PatchOperation[] {
  if (before === after) return [];
  return [after ? replace('/description', after) : { op: 'remove', path: '/description' }];
}

function patchScalars(before: Settings, after: Settings): PatchOperation[] {
  const { MinimumCompressionSize: size } = after;
  return [
    ...(after.Name ? replaceChanged('/name', before.Name, after.Name, '') : []),
    ...replaceChanged('/apiKeySource', before.ApiKeySourceType, after.ApiKeySourceType, 'HEADER'),
    ...patchDescription(before.Description, after.Description),
    ...replaceChanged(
      '/disableExecuteApiEndpoint',
      before.DisableExecuteApiEndpoint,
      after.DisableExecuteApiEndpoint,
      false,
    ),
    ...replaceChanged('/policy', policyOf(before), policyOf(after), ''),
    // Leaving the value out is what turns compression off.
    ...(size === before.MinimumCompressionSize
      ? []
      : [{ op: 'replace' as const, path: '/minimumCompressionSize', value: size?.toString() }]),
  ];
}

function patchMediaTypes({ binaryMediaTypes: live }: RestApi, before: Settings, after: Settings): PatchOperation[] {
  const patch = (op: 'add' | 'remove', types: string[]): PatchOperation[] =>
    types.map((type) => ({ op, path: entryPath('/binaryMediaTypes', type) }));
  const wanted = mediaTypesOf(after);
  return [...patch('remove', staleIn(live, mediaTypesOf(before), wanted)), ...patch('add', missingFrom(live, wanted))];
}

function patchEndpoint(
  { endpointConfiguration: live }: RestApi,
  { EndpointConfiguration: before }: Settings,
  { EndpointConfiguration: after }: Settings,
): PatchOperation[] {
  const path = '/endpointConfiguration';
  const liveType = live?.types?.[0] ?? 'EDGE';
  const type = after?.Types?.[0] ?? (before?.Types ? 'EDGE' : liveType);
  const usualAddresses = type === 'PRIVATE' ? 'dualstack' : 'ipv4';
  const endpoints = patchList(
    `${path}/vpcEndpointIds`,
    live?.vpcEndpointIds,
    before?.VpcEndpointIds,
    after?.VpcEndpointIds,
  );
  // Only a private API has VPC endpoints, so they are removed before the type changes and added after it.
  return [
    ...endpoints.filter(({ op }) => op === 'remove'),
    ...(type === liveType ? [] : [replace(`${path}/types/${liveType}`, type)]),
    ...replaceChanged(`${path}/ipAddressType`, before?.IpAddressType, after?.IpAddressType, usualAddresses),
    ...endpoints.filter(({ op }) => op === 'add'),
  ];
}

export const restApi = defineProvider({
  type: 'AWS::ApiGateway::RestApi',
  client: APIGatewayClient,
  properties: { ...settings, Tags: tagList.optional() },
  returnsFromCloudControl: 'on-change',
  describe: ({ physicalId: restApiId }, { send }) => send(new GetRestApiCommand({ restApiId })),
  identify,
  tags: ({ physicalId }, context) => tagsAt(`/restapis/${physicalId}`, context),
  toProperties: (live, { properties: declared }, { environment }) => ({
    ...inShapeOf(settings, live, { renamed: { ApiKeySourceType: 'apiKeySource' } }),
    BinaryMediaTypes: eachAsDeclared(declared.BinaryMediaTypes, live.binaryMediaTypes, sameOnce(unescaped)),
    Policy: livePolicy(live, declared.Policy, environment),
    Tags: tagsFromMap(live.tags),
  }),

  create(properties, context) {
    const client = context.client(APIGatewayClient);
    const { EndpointConfiguration: endpoint, Tags = [] } = properties;
    const command = new CreateRestApiCommand({
      name: named(properties.Name, 'Name'),
      apiKeySource: properties.ApiKeySourceType,
      binaryMediaTypes: mediaTypesOf(properties),
      description: properties.Description || undefined,
      disableExecuteApiEndpoint: properties.DisableExecuteApiEndpoint,
      endpointConfiguration: endpoint && {
        ipAddressType: endpoint.IpAddressType,
        types: endpoint.Types,
        vpcEndpointIds: endpoint.VpcEndpointIds,
      },
      minimumCompressionSize: properties.MinimumCompressionSize,
      policy: policyOf(properties),
      tags: tagsToMap([...Tags, context.tag]),
    });
    return context.create({
      foundBy: 'tag',
      async find() {
        for await (const { items } of paginateGetRestApis({ client, pageSize: PAGE_SIZE }, {})) {
          const found = items?.find(({ tags }) => tags?.[context.tag.Key] === context.tag.Value);
          if (found) return identify(found);
        }
        return undefined;
      },
      create: async () => identify(await client.send(command)),
    });
  },

  async update({ physicalId: restApiId, properties: before }, after, context) {
    await context.call('settings', async () => {
      const patchOperations = patchScalars(before, after);
      if (changed<Settings>(before, after, 'BinaryMediaTypes', 'EndpointConfiguration')) {
        const live = await context.send(new GetRestApiCommand({ restApiId }));
        patchOperations.push(...patchMediaTypes(live, before, after), ...patchEndpoint(live, before, after));
      }
      if (patchOperations.length > 0) await context.send(new UpdateRestApiCommand({ restApiId, patchOperations }));
    });
  },

  deleteIfExists: ({ physicalId: restApiId }, { send }) => send(new DeleteRestApiCommand({ restApiId })),
});
