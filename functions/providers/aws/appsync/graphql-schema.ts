import {
  AppSyncClient,
  GetIntrospectionSchemaCommand,
  GetSchemaCreationStatusCommand,
  StartSchemaCreationCommand,
} from '@aws-sdk/client-appsync';
import { type ProviderContext, ProvisioningError } from '../../contract';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { returned } from '../../kit/identity';
import { text } from '../../kit/values';

const properties = { ApiId: text, Definition: text.optional(), DefinitionS3Location: text.optional() };
type Declared = PropertiesOf<typeof properties>;

const idOf = (apiId: string): string => `${apiId}GraphQLSchema`;

async function definitionOf(
  context: ProviderContext,
  { Definition, DefinitionS3Location = '' }: Declared,
): Promise<Uint8Array> {
  if (Definition !== undefined) return Buffer.from(Definition);
  const [, Bucket, Key] = /^s3:\/\/([^/]+)\/(.+)$/.exec(DefinitionS3Location) ?? [];
  if (!Key) throw new ProvisioningError('Set Definition, or DefinitionS3Location as s3://bucket/key.');
  const { GetObjectCommand, S3Client } = await import('@aws-sdk/client-s3');
  const { Body } = await context.client(S3Client).send(new GetObjectCommand({ Bucket, Key }));
  return returned(Body, 'Body').transformToByteArray();
}

async function start(context: ProviderContext, declared: Declared): Promise<void> {
  const definition = await definitionOf(context, declared);
  await context.client(AppSyncClient).send(new StartSchemaCreationCommand({ apiId: declared.ApiId, definition }));
}

async function untilAccepted(context: ProviderContext, apiId: string): Promise<void> {
  await context.until('accepted', async () => {
    const { status, details } = await context.client(AppSyncClient).send(new GetSchemaCreationStatusCommand({ apiId }));
    if (status === 'FAILED') throw new ProvisioningError(`AppSync refused the schema: ${details}`);
    return status === 'SUCCESS' || status === 'ACTIVE';
  });
}

export const graphqlSchema = defineProvider({
  type: 'AWS::AppSync::GraphQLSchema',
  client: AppSyncClient,
  properties,
  attachedBy: ['ApiId'],
  neverCloudControl: true,
  usualSeconds: 3,
  ref: ({ physicalId }) => idOf(physicalId),
  describe: ({ physicalId: apiId }, { send }) => send(new GetSchemaCreationStatusCommand({ apiId })),
  writeOnly: ['DefinitionS3Location'],

  async toProperties(_status, { physicalId: apiId, properties: { Definition } }, { send }) {
    if (Definition === undefined) return { ApiId: apiId };
    const { schema } = await send(new GetIntrospectionSchemaCommand({ apiId, format: 'SDL', includeDirectives: true }));
    const { liveDefinition } = await import('./live-definition');
    return { ApiId: apiId, Definition: liveDefinition(Definition, new TextDecoder().decode(schema)) };
  },

  async create(declared, context) {
    const identity = { physicalId: declared.ApiId, attributes: { Id: idOf(declared.ApiId) } };
    await context.create({ foundBy: 'overwrite', identity, create: () => start(context, declared) });
    await untilAccepted(context, declared.ApiId);
    return identity;
  },

  async update(_existing, declared, context) {
    await context.call('start', () => start(context, declared));
    await untilAccepted(context, declared.ApiId);
  },

  async delete() {
    // AppSync cannot delete a schema. It goes with its API.
  },

  readAttributes: async ({ physicalId }) => ({ Id: idOf(physicalId) }),
});
