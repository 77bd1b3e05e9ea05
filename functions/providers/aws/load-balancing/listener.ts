import {
  type AdvertiseTrustStoreCaNamesEnum,
  CreateListenerCommand,
  DeleteListenerCommand,
  DescribeListenerAttributesCommand,
  DescribeListenersCommand,
  ElasticLoadBalancingV2Client,
  type Listener,
  ModifyListenerAttributesCommand,
  ModifyListenerCommand,
  type ProtocolEnum,
  paginateDescribeListeners,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import * as z from 'zod';
import type { Identity } from '../../contract';
import { changed } from '../../kit/changes';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { identifiedBy } from '../../kit/identity';
import { someTags, type Tag } from '../../kit/tags';
import { choice, flag, integer, tagList, text, texts } from '../../kit/values';
import { action, liveAction } from './actions';
import { attributesToSend, listenerDefaults, liveAttributes } from './attributes';
import { type Context, despiteLag, liveTags, tagCalls } from './common';

const mutualAuthentication = z.object({
  AdvertiseTrustStoreCaNames: choice<AdvertiseTrustStoreCaNamesEnum>(),
  IgnoreClientCertificateExpiry: flag,
  Mode: text,
  TrustStoreArn: text,
});

/** What `ModifyListener` changes. */
const settings = {
  AlpnPolicy: texts.optional(),
  Certificates: z.array(z.object({ CertificateArn: text })).optional(),
  DefaultActions: z.array(action),
  MutualAuthentication: mutualAuthentication.partial().optional(),
  Port: integer.optional(),
  Protocol: choice<ProtocolEnum>().optional(),
  SslPolicy: text.optional(),
};
type Settings = Partial<PropertiesOf<typeof settings>>;

const SslPolicy = 'ELBSecurityPolicy-2016-08';

/** A listener that changes to a protocol without TLS loses these settings by itself. */
const DEFAULTS: Partial<Record<ProtocolEnum, Settings>> = {
  HTTPS: { MutualAuthentication: { Mode: 'off' }, SslPolicy },
  TLS: { AlpnPolicy: ['None'], SslPolicy },
};

/** Unchanged actions are not sent, because CodeDeploy or ECS may have pointed them at another target group. */
function changesOf(before: Settings, after: Settings): Settings | undefined {
  const defaults = after.Protocol && DEFAULTS[after.Protocol];
  const changes = (Object.keys(settings) as (keyof Settings)[])
    .filter((name) => changed(before, after, name))
    .map((name) => [name, after[name] ?? defaults?.[name]])
    .filter(([, value]) => value !== undefined);
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

const identify = ({ ListenerArn }: Listener = {}): Identity => identifiedBy('ListenerArn', ListenerArn);

/** A gateway load balancer has one listener, which has no port. */
async function findOnPort(context: Context, LoadBalancerArn: string, port?: number): Promise<Identity | undefined> {
  const client = context.client(ElasticLoadBalancingV2Client);
  for await (const { Listeners } of paginateDescribeListeners({ client }, { LoadBalancerArn })) {
    const found = Listeners?.find(({ Port }) => (port === undefined ? !Port : Port === port));
    if (found) return identify(found);
  }
  return undefined;
}

async function syncAttributes(context: Context, ListenerArn: string, before?: Tag[], after?: Tag[]): Promise<void> {
  const Attributes = attributesToSend(before, after, listenerDefaults(before));
  if (!Attributes) return;
  await context.call('attributes', () =>
    context.send(new ModifyListenerAttributesCommand({ ListenerArn, Attributes })),
  );
}

export const listener = defineProvider({
  type: 'AWS::ElasticLoadBalancingV2::Listener',
  client: ElasticLoadBalancingV2Client,
  properties: { ...settings, ListenerAttributes: tagList.optional(), LoadBalancerArn: text, Tags: tagList.optional() },
  returnsFromCloudControl: 'on-change',
  describe: async ({ physicalId }, { send }) =>
    (await send(new DescribeListenersCommand({ ListenerArns: [physicalId] }))).Listeners?.[0],
  attributes: ({ physicalId }) => ({ ListenerArn: physicalId }),
  tags: tagCalls,
  writeOnly: [
    'DefaultActions.AuthenticateOidcConfig.ClientSecret',
    'DefaultActions.AuthenticateOidcConfig.UseExistingClientSecret',
  ],
  toProperties: async (live, { physicalId: ListenerArn, properties: declared }, context) => ({
    ...(live.Protocol && DEFAULTS[live.Protocol]),
    ...live,
    DefaultActions: live.DefaultActions?.map(liveAction),
    ListenerAttributes: await liveAttributes(declared.ListenerAttributes, () =>
      context.send(new DescribeListenerAttributesCommand({ ListenerArn })),
    ),
    Tags: declared.Tags && (await liveTags(context, ListenerArn)),
  }),

  async create({ ListenerAttributes, Tags, ...declared }, context) {
    const command = new CreateListenerCommand({ ...declared, Tags: someTags(Tags) });
    const identity = await context.create({
      foundBy: 'name',
      find: () => findOnPort(context, declared.LoadBalancerArn, declared.Port),
      create: async () => identify((await despiteLag(context, context.send(command))).Listeners?.[0]),
    });
    await despiteLag(context, syncAttributes(context, identity.physicalId, [], ListenerAttributes));
    return identity;
  },

  async update({ physicalId: ListenerArn, properties: before }, after, context) {
    const changes = changesOf(before, after);
    if (changes)
      await context.call('modify', () => context.send(new ModifyListenerCommand({ ...changes, ListenerArn })));
    await syncAttributes(context, ListenerArn, before.ListenerAttributes, after.ListenerAttributes);
  },

  deleteIfExists: ({ physicalId: ListenerArn }, { send }) => send(new DeleteListenerCommand({ ListenerArn })),
});
