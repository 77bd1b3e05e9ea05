import {
  CreateServiceCommand,
  DeleteServiceAttributesCommand,
  DeleteServiceCommand,
  GetServiceAttributesCommand,
  GetServiceCommand,
  type HealthCheckType,
  paginateListServices,
  type RecordType,
  type RoutingPolicy,
  type Service,
  ServiceDiscoveryClient,
  type ServiceTypeOption,
  UpdateServiceAttributesCommand,
  UpdateServiceCommand,
} from '@aws-sdk/client-servicediscovery';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import type { Identity, ProviderContext } from '../../contract';
import { changed, difference, orReset, type Sync } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, named, returned } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { asDeclared, sameIgnoringCase } from '../../kit/spelling';
import { someTags } from '../../kit/tags';
import { choice, integer, tagList, text, textMap } from '../../kit/values';
import { cloudMapArn, cloudMapTags, IN_USE, IN_USE_SECONDS, liveTags, runUpdate } from './common';

async function describe(context: ProviderContext, Id: string): Promise<Service | undefined> {
  return (await context.client(ServiceDiscoveryClient).send(new GetServiceCommand({ Id }))).Service;
}

function identify({ Id, Arn, Name }: Service = {}): FullIdentity {
  return { physicalId: returned(Id, 'Id'), attributes: { Id, Arn, Name } };
}

/** A service keeps the id of the request that made it, which marks it as a tag would. */
async function findOwn(context: ProviderContext, name: string, namespaceId?: string): Promise<Identity | undefined> {
  const Filters = namespaceId ? [{ Name: 'NAMESPACE_ID' as const, Values: [namespaceId] }] : undefined;
  for await (const page of paginateListServices({ client: context.client(ServiceDiscoveryClient) }, { Filters })) {
    for (const { Id = '' } of page.Services?.filter(({ Name }) => Name?.toLowerCase() === name.toLowerCase()) ?? []) {
      const live = await unlessMissing(describe(context, Id));
      if (live?.CreatorRequestId === context.token) return identify(live);
    }
  }
  return undefined;
}

const syncAttributes: Sync<Record<string, string> | undefined> = async (
  context,
  ServiceId,
  before = {},
  after = {},
) => {
  const client = context.client(ServiceDiscoveryClient);
  const { removed } = difference(Object.keys(before), Object.keys(after));
  if (removed.length > 0) {
    const command = new DeleteServiceAttributesCommand({ ServiceId, Attributes: removed });
    await context.call('remove attributes', () => client.send(command));
  }
  if (difference(Object.entries(before), Object.entries(after)).added.length > 0) {
    const command = new UpdateServiceAttributesCommand({ ServiceId, Attributes: after });
    await context.call('attributes', () => client.send(command));
  }
};

export const service = defineProvider({
  type: 'AWS::ServiceDiscovery::Service',
  client: ServiceDiscoveryClient,
  properties: {
    Description: text.optional(),
    DnsConfig: z
      .object({
        DnsRecords: z.array(z.object({ TTL: integer, Type: choice<RecordType>() })),
        NamespaceId: text.optional(),
        RoutingPolicy: choice<RoutingPolicy>().optional(),
      })
      .optional(),
    HealthCheckConfig: z
      .object({ FailureThreshold: integer.optional(), ResourcePath: text.optional(), Type: choice<HealthCheckType>() })
      .optional(),
    HealthCheckCustomConfig: z.object({ FailureThreshold: integer.optional() }).optional(),
    Name: text.optional(),
    NamespaceId: text.optional(),
    ServiceAttributes: textMap.optional(),
    Tags: tagList.optional(),
    Type: choice<ServiceTypeOption>().optional(),
  },
  // Of a service's DNS settings, Cloud Map can change only the TTLs.
  replacedOn: ['DnsConfig.NamespaceId', 'DnsConfig.RoutingPolicy', 'DnsConfig.DnsRecords.*.Type'],
  describe: ({ physicalId }, context) => describe(context, physicalId),
  identify,
  tags: ({ physicalId }, context) => cloudMapTags(context, cloudMapArn(context, 'service', physicalId)),
  // Cloud Map sets this to 1, whatever it is given.
  writeOnly: ['HealthCheckCustomConfig.FailureThreshold'],

  async toProperties(live, { physicalId: ServiceId, properties: declared }, context) {
    const namespaceId = live.NamespaceId ?? live.DnsConfig?.NamespaceId;
    const attributes =
      declared.ServiceAttributes && (await context.send(new GetServiceAttributesCommand({ ServiceId })));
    return {
      ...live,
      DnsConfig: live.DnsConfig && {
        ...live.DnsConfig,
        NamespaceId: asDeclared(declared.DnsConfig?.NamespaceId, namespaceId),
      },
      Name: asDeclared(declared.Name, live.Name, sameIgnoringCase),
      NamespaceId: asDeclared(declared.NamespaceId, namespaceId),
      ServiceAttributes: attributes?.ServiceAttributes?.Attributes,
      Tags: declared.Tags && (await liveTags(context, live.Arn)),
    };
  },

  async create({ ServiceAttributes, Tags, ...declared }, context) {
    const Name = named(declared.Name, 'Name');
    const input = { ...declared, Name, Tags: someTags(Tags), CreatorRequestId: context.token };
    const identity = await context.create({
      foundBy: 'tag',
      find: () => findOwn(context, Name, declared.NamespaceId ?? declared.DnsConfig?.NamespaceId),
      create: async () => identify((await context.send(new CreateServiceCommand(input))).Service),
    });
    await syncAttributes(context, identity.physicalId, {}, ServiceAttributes);
    return identity;
  },

  async update({ physicalId: Id, properties: before }, after, context) {
    if (changed(before, after, 'Description', 'DnsConfig', 'HealthCheckConfig')) {
      // Cloud Map deletes the records and the health check that an update leaves out.
      const Service = {
        Description: orReset(before.Description, after.Description, ''),
        DnsConfig: after.DnsConfig && { DnsRecords: after.DnsConfig.DnsRecords },
        HealthCheckConfig: after.HealthCheckConfig,
      };
      await runUpdate(context, () => context.send(new UpdateServiceCommand({ Id, Service })));
    }
    await syncAttributes(context, Id, before.ServiceAttributes, after.ServiceAttributes);
  },

  deleteIfExists: ({ physicalId: Id }, context) =>
    retryOn(context, IN_USE, IN_USE_SECONDS, context.send(new DeleteServiceCommand({ Id }))),
});
