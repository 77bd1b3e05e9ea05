import {
  AppSyncClient,
  CreateGraphqlApiCommand,
  GetIntrospectionSchemaCommand,
  ListApiKeysCommand,
} from '@aws-sdk/client-appsync';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import type { Case, World } from '../../harness/case';
import { missingOn500For } from '../../harness/moto-gaps';

async function makeApi({ name, client }: World) {
  const command = new CreateGraphqlApiCommand({ name, authenticationType: 'API_KEY' });
  return (await client(AppSyncClient).send(command)).graphqlApi.apiId;
}

const schema: Case = {
  type: 'AWS::AppSync::GraphQLSchema',
  physicalId: /^[\w-]+$/,
  keptOnDelete: 'AppSync cannot delete a schema',
  async arrange(world) {
    const ApiId = await makeApi(world);
    const [s3, Bucket] = [world.client(S3Client), world.name];
    await s3.send(new CreateBucketCommand({ Bucket }));
    await s3.send(new PutObjectCommand({ Bucket, Key: 'a/schema.graphql', Body: 'type Query { third: String }' }));
    return {
      async observe() {
        const command = new GetIntrospectionSchemaCommand({ apiId: ApiId, format: 'SDL' });
        return { sdl: Buffer.from((await world.client(AppSyncClient).send(command)).schema).toString() };
      },
      created: {
        properties: { ApiId, Definition: 'type Query { first: String }' },
        live: { sdl: expect.stringContaining('first') },
      },
      updated: {
        properties: {
          ApiId,
          Definition: '# A comment\ntype Query @aws_iam { second(id: ID!): String, first: String }',
        },
        live: { sdl: expect.stringContaining('second') },
      },
      reduced: {
        properties: { ApiId, DefinitionS3Location: `s3://${Bucket}/a/schema.graphql` },
        live: { sdl: expect.stringContaining('third') },
      },
      offlineReplies: { GetObject: ({ Key }) => ({ Body: { transformToByteArray: async () => Buffer.from(Key) } }) },
    };
  },
};

const apiKey: Case = {
  type: 'AWS::AppSync::ApiKey',
  physicalId: /^[\w-]+\|[\w-]+$/,
  async arrange(world) {
    const ApiId = await makeApi(world);
    // AppSync takes an expiry from one day to a year ahead, and rounds it down to the hour.
    const expires = (Math.floor(Date.now() / 3_600_000) + 48) * 3_600;
    const later = expires + 3_600;
    // Moto ignores an empty description.
    const sent = {};
    return {
      async observe({ attributes }) {
        const { apiKeys } = await world.client(AppSyncClient).send(new ListApiKeysCommand({ apiId: ApiId }));
        const live = apiKeys.find(({ id }) => id === attributes.ApiKey);
        return live && { ...live, ...sent };
      },
      replies: {
        ...missingOn500For('DeleteApiKey'),
        UpdateApiKey({ description }, send) {
          if (description === '') Object.assign(sent, { description });
          return send();
        },
      },
      created: {
        properties: { ApiId, Description: 'Web', Expires: expires + 0.5 },
        live: { description: 'Web', expires },
      },
      updated: {
        properties: { ApiId, Description: 'Mobile', Expires: later },
        live: { description: 'Mobile', expires: later },
      },
      reduced: { properties: { ApiId }, live: { description: '', expires: later } },
    };
  },
};

export const cases = [schema, apiKey];
