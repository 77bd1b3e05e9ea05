import {
  type EventBridgeClient,
  ListTagsForResourceCommand,
  TagResourceCommand,
  UntagResourceCommand,
} from '@aws-sdk/client-eventbridge';
import type { ClientContext } from '../../kit/parts';
import type { TagCalls } from '../../kit/tags';

export const tagsAt = (ResourceARN: string, { send }: ClientContext<EventBridgeClient>): TagCalls => ({
  set: (Tags) => send(new TagResourceCommand({ ResourceARN, Tags })),
  remove: (TagKeys) => send(new UntagResourceCommand({ ResourceARN, TagKeys })),
});

export async function liveTags(ResourceARN: string, { send }: ClientContext<EventBridgeClient>): Promise<unknown> {
  return (await send(new ListTagsForResourceCommand({ ResourceARN }))).Tags;
}
