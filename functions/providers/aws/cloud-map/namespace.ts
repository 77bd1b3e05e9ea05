import {
  CreateHttpNamespaceCommand,
  CreatePrivateDnsNamespaceCommand,
  CreatePublicDnsNamespaceCommand,
  DeleteNamespaceCommand,
  GetNamespaceCommand,
  type Namespace,
  paginateListNamespaces,
  ServiceDiscoveryClient,
  UpdateHttpNamespaceCommand,
  UpdatePrivateDnsNamespaceCommand,
  UpdatePublicDnsNamespaceCommand,
} from '@aws-sdk/client-servicediscovery';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import {
  type Existing,
  type Identity,
  type LiveProperties,
  type ProviderContext,
  ProvisioningError,
} from '../../contract';
import { changed, orReset } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { inShapeOf } from '../../kit/from-api';
import { type FullIdentity, returned } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { asDeclared, sameIgnoringCase } from '../../kit/spelling';
import { someTags, type TagCalls } from '../../kit/tags';
import { integer, tagList, text } from '../../kit/values';
import { retryTimeoutOf } from '../../runtime/retry-class';
import {
  cloudMapArn,
  cloudMapTags,
  IN_USE,
  IN_USE_SECONDS,
  liveTags,
  operationOf,
  runOperation,
  runUpdate,
  startOperation,
} from './common';

/** The TTL of the SOA record when the template gives none. */
const DEFAULT_TTL = { private: 15, public: 60 };

const httpProperties = { Description: text.optional(), Name: text, Tags: tagList.optional() };
const soa = z.object({ SOA: z.object({ TTL: integer.optional() }).optional() });
const dnsProperties = { ...httpProperties, Properties: z.object({ DnsProperties: soa.optional() }).optional() };

type Declared = PropertiesOf<typeof dnsProperties>;
type Resource = Pick<Identity, 'physicalId'>;

const ttlIn = ({ Properties }: Partial<Declared>): number | undefined => Properties?.DnsProperties?.SOA?.TTL;

const withTtl = (TTL: number | undefined): { Properties?: { DnsProperties: { SOA: { TTL: number } } } } =>
  TTL === undefined ? {} : { Properties: { DnsProperties: { SOA: { TTL } } } };

async function describe({ physicalId: Id }: Resource, context: ProviderContext): Promise<Namespace | undefined> {
  return (await context.client(ServiceDiscoveryClient).send(new GetNamespaceCommand({ Id }))).Namespace;
}

function identify({ Id, Arn, Type, Properties }: Namespace): FullIdentity {
  const zone = Type === 'HTTP' ? {} : { HostedZoneId: Properties?.DnsProperties?.HostedZoneId };
  return { physicalId: returned(Id, 'Id'), attributes: { Id, Arn, ...zone } };
}

/** A namespace keeps the id of the request that made it, which marks it as a tag would. */
async function findOwn(context: ProviderContext, name: string): Promise<Identity | undefined> {
  for await (const page of paginateListNamespaces({ client: context.client(ServiceDiscoveryClient) }, {})) {
    for (const { Id = '' } of page.Namespaces?.filter(({ Name }) => Name?.toLowerCase() === name.toLowerCase()) ?? []) {
      const live = await unlessMissing(describe({ physicalId: Id }, context));
      if (live?.CreatorRequestId === context.token) return { physicalId: Id };
    }
  }
  return undefined;
}

/** Cloud Map refuses a name that is taken by naming the operation that took it. Following that would adopt it. */
async function assertOwnCreate(context: ProviderContext, name: string, operationId: string): Promise<void> {
  const physicalId = (await operationOf(context, operationId)).Targets?.NAMESPACE;
  const live = physicalId && (await unlessMissing(describe({ physicalId }, context)));
  if (live && live.CreatorRequestId === context.token) return;
  const error = new ProvisioningError(
    `The namespace ${name} already exists (${physicalId ?? `operation ${operationId}`}), and this stack did not create it. ` +
      'Choose another name, or delete the existing namespace.',
    { awsErrorCode: 'AlreadyExists' },
  );
  if (!live) context.retryLater(error, retryTimeoutOf('busy', 0));
  throw error;
}

/** The reply names only an operation. That tells the namespace's id first, and ends when the hosted zone exists. */
async function create(
  context: ProviderContext,
  { Name, Description, Tags }: Declared,
  send: (input: Omit<Declared, 'Properties'> & { CreatorRequestId: string }) => Promise<{ OperationId?: string }>,
): Promise<Identity> {
  const request = { Name, Description, Tags: someTags(Tags), CreatorRequestId: context.token };
  const created = await context.create({
    foundBy: 'tag',
    find: () => findOwn(context, Name),
    async create() {
      const id = await context.once('operation', () =>
        startOperation(
          () => send(request),
          (earlier) => assertOwnCreate(context, Name, earlier),
        ),
      );
      return { physicalId: await context.until('id', async () => (await operationOf(context, id)).Targets?.NAMESPACE) };
    },
  });
  // When the reply was lost, the operation is unknown, and only the namespace can show that it is ready.
  const operationId = await context.once<string | undefined>('operation', async () => undefined);
  const attributes = await context.until('ready', async () => {
    if (operationId && (await operationOf(context, operationId)).Status !== 'SUCCESS') return false;
    const { attributes } = identify(returned(await describe(created, context), 'Namespace'));
    return Object.values(attributes).every(Boolean) && (attributes as Record<string, string>);
  });
  return { ...created, attributes };
}

async function toProperties(
  live: Namespace,
  { properties: declared }: Existing<Partial<Declared>>,
  context: ProviderContext,
): Promise<LiveProperties> {
  return {
    ...inShapeOf(dnsProperties, live),
    Name: asDeclared(declared.Name, live.Name, sameIgnoringCase),
    Tags: declared.Tags && (await liveTags(context, live.Arn)),
  };
}

/** The parts that the three types share. */
const namespace = {
  client: ServiceDiscoveryClient,
  describe,
  identify,
  toProperties,
  tags: ({ physicalId }: Resource, context: ProviderContext): TagCalls =>
    cloudMapTags(context, cloudMapArn(context, 'namespace', physicalId)),
  deleteIfExists: ({ physicalId: Id }: Resource, context: ProviderContext): Promise<void> =>
    runOperation(context, 'delete', () => {
      const call = context.client(ServiceDiscoveryClient).send(new DeleteNamespaceCommand({ Id }));
      return retryOn(context, IN_USE, IN_USE_SECONDS, call);
    }),
};

function dnsChange(
  before: Partial<Declared>,
  after: Declared,
  defaultTtl: number,
): ({ Description?: string } & ReturnType<typeof withTtl>) | undefined {
  if (!changed(before, after, 'Description') && ttlIn(before) === ttlIn(after)) return undefined;
  const Description = orReset(before.Description, after.Description, '');
  return { Description, ...withTtl(orReset(ttlIn(before), ttlIn(after), defaultTtl)) };
}

export const httpNamespace = defineProvider({
  ...namespace,
  type: 'AWS::ServiceDiscovery::HttpNamespace',
  properties: httpProperties,
  create: (declared, context) =>
    create(context, declared, (input) => context.send(new CreateHttpNamespaceCommand(input))),

  async update({ physicalId: Id, properties: before }, after, context) {
    if (!changed(before, after, 'Description')) return;
    const input = { Id, Namespace: { Description: after.Description ?? '' }, UpdaterRequestId: context.token };
    await runUpdate(context, () => context.send(new UpdateHttpNamespaceCommand(input)));
  },
});

export const privateDnsNamespace = defineProvider({
  ...namespace,
  type: 'AWS::ServiceDiscovery::PrivateDnsNamespace',
  properties: { ...dnsProperties, Vpc: text },
  // Only the hosted zone knows its VPCs, and others may add theirs.
  writeOnly: ['Vpc'],
  usualSeconds: 45,
  create: ({ Vpc, ...declared }, context) =>
    create(context, declared, (input) =>
      context.send(new CreatePrivateDnsNamespaceCommand({ ...input, Vpc, ...withTtl(ttlIn(declared)) })),
    ),

  async update({ physicalId: Id, properties: before }, after, context) {
    const Namespace = dnsChange(before, after, DEFAULT_TTL.private);
    const command = new UpdatePrivateDnsNamespaceCommand({ Id, Namespace, UpdaterRequestId: context.token });
    if (Namespace) await runUpdate(context, () => context.send(command));
  },
});

export const publicDnsNamespace = defineProvider({
  ...namespace,
  type: 'AWS::ServiceDiscovery::PublicDnsNamespace',
  properties: dnsProperties,
  usualSeconds: 45,
  create: (declared, context) =>
    create(context, declared, (input) =>
      context.send(new CreatePublicDnsNamespaceCommand({ ...input, ...withTtl(ttlIn(declared)) })),
    ),

  async update({ physicalId: Id, properties: before }, after, context) {
    const Namespace = dnsChange(before, after, DEFAULT_TTL.public);
    const command = new UpdatePublicDnsNamespaceCommand({ Id, Namespace, UpdaterRequestId: context.token });
    if (Namespace) await runUpdate(context, () => context.send(command));
  },
});
