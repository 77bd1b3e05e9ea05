import {
  APIGatewayClient,
  CreateResourceCommand,
  DeleteResourceCommand,
  GetResourceCommand,
  paginateGetResources,
  type Resource,
} from '@aws-sdk/client-api-gateway';
import type { Identity } from '../../contract';
import { defineProvider } from '../../kit/define';
import { identifiedBy, needed } from '../../kit/identity';
import { text } from '../../kit/values';
import { PAGE_SIZE, partOfApi } from './common';

const identify = ({ id }: Resource): Identity => identifiedBy('ResourceId', id);

export const resource = defineProvider({
  type: 'AWS::ApiGateway::Resource',
  client: APIGatewayClient,
  properties: { ParentId: text, PathPart: text, RestApiId: text },
  ...partOfApi,
  describe: ({ physicalId: resourceId, properties }, { send }) =>
    send(new GetResourceCommand({ restApiId: needed(properties.RestApiId, 'RestApiId'), resourceId })),
  toProperties: ({ parentId, pathPart }, { properties: { RestApiId } }) => ({
    ParentId: parentId,
    PathPart: pathPart,
    RestApiId,
  }),

  create({ ParentId: parentId, PathPart: pathPart, RestApiId: restApiId }, context) {
    const client = context.client(APIGatewayClient);
    return context.create({
      foundBy: 'name',
      async find() {
        for await (const { items } of paginateGetResources({ client, pageSize: PAGE_SIZE }, { restApiId })) {
          const found = items?.find((live) => live.parentId === parentId && live.pathPart === pathPart);
          if (found) return identify(found);
        }
        return undefined;
      },
      create: async () => identify(await client.send(new CreateResourceCommand({ restApiId, parentId, pathPart }))),
    });
  },

  deleteIfExists: ({ physicalId: resourceId, properties }, { send }) =>
    send(new DeleteResourceCommand({ restApiId: needed(properties.RestApiId, 'RestApiId'), resourceId })),

  readAttributes: async ({ physicalId }) => ({ ResourceId: physicalId }),
});
