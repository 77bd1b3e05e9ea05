import {
  AddTagsCommand,
  DescribeTagsCommand,
  type ElasticLoadBalancingV2Client,
  RemoveTagsCommand,
  type Tag,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type { ProviderContext } from '../../contract';
import type { ClientContext } from '../../kit/parts';
import { retryOn } from '../../kit/refusals';
import type { TagCalls } from '../../kit/tags';

// The creates of this service answer a repeated request with the resource that exists, whoever made it. So each
// provider looks for the name first, with `foundBy: 'name'`.

export type Context = ClientContext<ElasticLoadBalancingV2Client>;

const VISIBLE_SECONDS = 60;

/** The service may report for a while that a new resource, or a new certificate, does not exist. */
export const despiteLag = <T>(context: ProviderContext, call: Promise<T>): Promise<T> =>
  retryOn(context, /^\w+NotFound/, VISIBLE_SECONDS, call);

export function tagCalls({ physicalId }: { physicalId: string }, { send }: Context): TagCalls {
  const ResourceArns = [physicalId];
  return {
    set: (Tags) => send(new AddTagsCommand({ ResourceArns, Tags })),
    remove: (TagKeys) => send(new RemoveTagsCommand({ ResourceArns, TagKeys })),
  };
}

export async function liveTags({ send }: Context, arn: string): Promise<Tag[] | undefined> {
  return (await send(new DescribeTagsCommand({ ResourceArns: [arn] }))).TagDescriptions?.[0]?.Tags;
}
