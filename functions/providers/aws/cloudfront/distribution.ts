import {
  CloudFrontClient,
  CreateDistributionWithTagsCommand,
  DeleteDistributionCommand,
  type Distribution,
  type DistributionConfig,
  GetDistributionCommand,
  ListTagsForResourceCommand,
  paginateListDistributions,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateDistributionCommand,
} from '@aws-sdk/client-cloudfront';
import { unlessMissing } from '../../../core/aws-errors';
import { nameOf } from '../../../core/errors';
import { same } from '../../../core/json';
import type { ProviderContext } from '../../contract';
import { orReset } from '../../kit/changes';
import { defineProvider } from '../../kit/define';
import { type FullIdentity, returned } from '../../kit/identity';
import { ignoreError, retryOn } from '../../kit/refusals';
import type { Tag } from '../../kit/tags';
import { tagList } from '../../kit/values';
import { retryOnStaleETag } from './common';
import { type Config, distributionConfig, liveConfig } from './distribution-config';

/** CloudFront may not see a new certificate yet, or not list a new distribution. */
const LAGGING = /^(InvalidViewerCertificate|DistributionAlreadyExists)\b/;
const LAG_SECONDS = 60;
const STILL_SERVING = /^DistributionNotDisabled\b/;
const STILL_SERVING_SECONDS = 300;
/** Other errors that begin with "NoSuch" are about something that the distribution refers to. */
const GONE = /^NoSuchDistribution\b/;

interface Live extends Distribution {
  DistributionConfig: DistributionConfig;
  ETag: string | undefined;
}

async function describe(context: ProviderContext, Id: string | undefined): Promise<Live> {
  const reply = await context.client(CloudFrontClient).send(new GetDistributionCommand({ Id }));
  const live = returned(reply.Distribution, 'Distribution');
  return { ...live, DistributionConfig: returned(live.DistributionConfig, 'DistributionConfig'), ETag: reply.ETag };
}

function identify({ Id, DomainName }: Distribution): FullIdentity {
  return { physicalId: returned(Id, 'Id'), attributes: { Id, DomainName } };
}

/** A listing has no caller references, so each distribution that has one of our origins is read. */
async function createdEarlier(context: ProviderContext, config: Config): Promise<Distribution | undefined> {
  const originId = config.Origins?.Items?.[0]?.Id;
  for await (const page of paginateListDistributions({ client: context.client(CloudFrontClient) }, {})) {
    for (const { Id, Origins } of page.DistributionList?.Items ?? []) {
      if (!Origins?.Items?.some((origin) => origin.Id === originId)) continue;
      const live = await unlessMissing(describe(context, Id));
      if (live?.DistributionConfig.CallerReference === context.token) return live;
    }
  }
  return undefined;
}

/** CloudFront refuses a create that is sent again, for its caller reference or for its aliases. */
async function createOnce(context: ProviderContext, config: Config, Items: Tag[]): Promise<Distribution> {
  const DistributionConfig = { ...config, CallerReference: context.token };
  const command = new CreateDistributionWithTagsCommand({
    DistributionConfigWithTags: { DistributionConfig, Tags: { Items } },
  });
  try {
    return returned((await context.client(CloudFrontClient).send(command)).Distribution, 'Distribution');
  } catch (error) {
    const earlier = nameOf(error).endsWith('AlreadyExists') && (await createdEarlier(context, config));
    if (!earlier) throw error;
    return earlier;
  }
}

/** Members that `changes` lacks keep their live values, as the caller reference must. */
async function configure(context: ProviderContext, live: Live, changes: Partial<Config>): Promise<void> {
  const DistributionConfig = { ...live.DistributionConfig, ...changes };
  const command = new UpdateDistributionCommand({ Id: live.Id, IfMatch: live.ETag, DistributionConfig });
  await retryOnStaleETag(context, context.client(CloudFrontClient).send(command));
}

/** Takes the next step of a delete, and says whether the distribution is gone. */
async function disableThenDelete(context: ProviderContext, Id: string): Promise<boolean> {
  let live = await describe(context, Id);
  if (live.DistributionConfig.Enabled) {
    await configure(context, live, { Enabled: false });
    live = await describe(context, Id);
  }
  if (live.DistributionConfig.Enabled || live.Status !== 'Deployed') return false;
  const call = context.client(CloudFrontClient).send(new DeleteDistributionCommand({ Id, IfMatch: live.ETag }));
  await retryOn(context, STILL_SERVING, STILL_SERVING_SECONDS, retryOnStaleETag(context, call));
  return true;
}

export const distribution = defineProvider({
  type: 'AWS::CloudFront::Distribution',
  client: CloudFrontClient,
  properties: { DistributionConfig: distributionConfig, Tags: tagList.optional() },
  usualSeconds: 180,
  ordered: ['DistributionConfig.CacheBehaviors', 'DistributionConfig.OriginGroups.Items.Members.Items'],
  describe: ({ physicalId }, context) => describe(context, physicalId),
  identify,

  tags({ physicalId }, { send, environment: { partition, account } }) {
    const Resource = `arn:${partition}:cloudfront::${account}:distribution/${physicalId}`;
    return {
      set: (Items) => send(new TagResourceCommand({ Resource, Tags: { Items } })),
      remove: (Items) => send(new UntagResourceCommand({ Resource, TagKeys: { Items } })),
    };
  },

  async toProperties({ ARN: Resource, DistributionConfig }, { properties: declared }, { send }) {
    return {
      DistributionConfig: liveConfig(DistributionConfig, declared.DistributionConfig),
      Tags: declared.Tags && (await send(new ListTagsForResourceCommand({ Resource }))).Tags?.Items,
    };
  },

  async create({ DistributionConfig: config, Tags = [] }, context) {
    const identity = await context.create({
      foundBy: 'token',
      create: async () => identify(await retryOn(context, LAGGING, LAG_SECONDS, createOnce(context, config, Tags))),
    });
    context.reportIdentity(identity);
    await context.until('deployed', async () => {
      const live = await retryOn(context, GONE, LAG_SECONDS, describe(context, identity.physicalId));
      return live.Status === 'Deployed';
    });
    return identity;
  },

  async update({ physicalId, properties: { DistributionConfig: before } }, { DistributionConfig: after }, context) {
    if (same(before, after)) return;
    await context.call('configure', async () => {
      const live = await describe(context, physicalId);
      // A web ACL that the template never declared, such as Firewall Manager's, stays in force.
      const WebACLId = orReset(before?.WebACLId, after.WebACLId, '') ?? live.DistributionConfig.WebACLId ?? '';
      await retryOn(context, LAGGING, LAG_SECONDS, configure(context, live, { ...after, WebACLId }));
    });
    await context.until('deployed', async () => (await describe(context, physicalId)).Status === 'Deployed');
  },

  async delete({ physicalId }, context) {
    await context.until(
      'deleted',
      async () => (await ignoreError(GONE, disableThenDelete(context, physicalId))) ?? true,
    );
  },
});
