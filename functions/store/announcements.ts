import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { collect } from '../core/collect';
import { tryParseJson } from '../core/json';
import { type AssetSet, isEmpty } from './asset-marks';
import type { Backend } from './backend';

export const ANNOUNCEMENTS_PREFIX = 'cdkplane/announcements/';

const announcementSchema = z.object({
  announcementVersion: z.literal(1),
  objects: z.array(z.string()),
  /** A push can put a new tag or index on any old image, so deleting any image affects every run that uses one. */
  images: z.boolean(),
});

/** An announcement lists what gc is about to delete. gc deletes none of it after the deadline. */
interface Announcement {
  key: string;
  deadline: number;
}

const folderOf = ({ state, region }: Backend): string => ANNOUNCEMENTS_PREFIX + state.keys.environmentFolder(region);

export async function announce(
  backend: Backend,
  toDelete: { objects: string[]; images: boolean },
  deadline: number,
): Promise<Announcement> {
  // With the deadline in the key, a listing is enough to skip expired announcements.
  const key = `${folderOf(backend)}${deadline}-${randomUUID()}.json`;
  await backend.state.put(key, JSON.stringify({ announcementVersion: 1, ...toDelete }));
  return { key, deadline };
}

export async function listAnnouncements(backend: Backend): Promise<Announcement[]> {
  const folder = folderOf(backend);
  const listed = await collect(backend.state.list(folder));
  return listed.map(({ key }) => ({ key, deadline: Number.parseInt(key.slice(folder.length), 10) }));
}

function affects(text: string, assets: AssetSet): boolean {
  const toDelete = announcementSchema.safeParse(tryParseJson(text)).data;
  if (!toDelete) return true;
  const wanted = new Set(assets.objects);
  return (toDelete.images && assets.images.length > 0) || toDelete.objects.some((mark) => wanted.has(mark));
}

/**
 * Returns the time until which gc may be deleting any of these assets. Pin them, then call this until it returns
 * `undefined`: only then is an existing asset safe. gc usually withdraws its announcement long before the deadline.
 */
export async function announcedUntil(backend: Backend, assets: AssetSet): Promise<number | undefined> {
  if (isEmpty(assets)) return undefined;
  const live = (await listAnnouncements(backend)).filter(({ deadline }) => deadline > Date.now());
  for (const { key, deadline } of live.sort((a, b) => b.deadline - a.deadline)) {
    const stored = await backend.state.get(key);
    if (stored && affects(stored.text, assets)) return deadline;
  }
  return undefined;
}
