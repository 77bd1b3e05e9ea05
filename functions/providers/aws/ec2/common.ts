import {
  CreateTagsCommand,
  DeleteTagsCommand,
  type EC2Client,
  type Filter,
  type ResourceType,
  type TagSpecification,
} from '@aws-sdk/client-ec2';
import { canonicalCidr } from '../../../resource-types/claims/security-groups';
import type { Identity, ProviderContext } from '../../contract';
import type { ClientContext } from '../../kit/parts';
import { retryOn } from '../../kit/refusals';
import { sameOnce } from '../../kit/spelling';
import type { Tag, TagCalls } from '../../kit/tags';

/** This is long enough for EC2 to become consistent, and short enough that a mistyped id soon fails. */
export const LAG_SECONDS = 45;

/** Retries not-found errors, because EC2 may report for a moment that a new resource does not exist. */
export function despiteLag<T>(context: ProviderContext, call: Promise<T>): Promise<T> {
  return retryOn(context, /^[\w.]*NotFound:/, LAG_SECONDS, call);
}

export const filter = (Name: string, value: string): Filter => ({ Name, Values: [value] });

/** EC2 refuses a specification without tags. */
export function tagsOnCreate(ResourceType: ResourceType, Tags: Tag[] = []): TagSpecification[] | undefined {
  return Tags.length > 0 ? [{ ResourceType, Tags }] : undefined;
}

interface TaggedCreation<Live> {
  list(request: { Filters: Filter[] }): Promise<Live[] | undefined>;
  create(TagSpecifications: TagSpecification[] | undefined): Promise<Live>;
  identify(live: Live): Identity;
}

/** Creates a resource whose create call takes no token. It gets `context.tag`, by which `list` finds it again. */
export function createTagged<Live>(
  context: ProviderContext,
  type: ResourceType,
  tags: Tag[] | undefined,
  { list, create, identify }: TaggedCreation<Live>,
): Promise<Identity> {
  const { tag } = context;
  return context.create({
    foundBy: 'tag',
    find: async () => (await list({ Filters: [filter(`tag:${tag.Key}`, tag.Value)] }))?.map(identify)[0],
    create: async () => identify(await create(tagsOnCreate(type, [...(tags ?? []), tag]))),
  });
}

/** Creates a resource whose create call takes a client token. */
export function createWithToken(
  context: ProviderContext,
  type: ResourceType,
  tags: Tag[] | undefined,
  create: (request: { TagSpecifications?: TagSpecification[]; ClientToken: string }) => Promise<Identity>,
): Promise<Identity> {
  const request = { TagSpecifications: tagsOnCreate(type, tags), ClientToken: context.token };
  return context.create({ foundBy: 'token', create: () => despiteLag(context, create(request)) });
}

export const ec2Tags = ({ physicalId }: { physicalId: string }, { send }: ClientContext<EC2Client>): TagCalls => ({
  set: (Tags) => send(new CreateTagsCommand({ Resources: [physicalId], Tags })),
  remove: (keys) => send(new DeleteTagsCommand({ Resources: [physicalId], Tags: keys.map((Key) => ({ Key })) })),
});

export const isSameCidr = sameOnce(canonicalCidr);
