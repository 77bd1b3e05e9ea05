import { clean } from '../../functions/events/render';
import { progress } from '../shared/output';
import type { Upload } from './layout';
import { progressMode } from './mode';

const uploads = new Set<Upload>();
let hide: (() => void) | undefined;

/** Shows that an asset is on its way, for as long as `work` takes. `name` is that of its construct. */
export async function uploading(name: string | undefined, uri: string, work: () => Promise<void>): Promise<void> {
  const mode = progressMode();
  if (mode === 'events') progress(`  Upload ${clean(name ? `${uri} (${name})` : uri)}`);
  if (mode !== 'bar') return work();

  const [{ showLive }, { layOutUploads }] = await Promise.all([import('./screen'), import('./layout')]);
  const upload = { name: name ?? uri, since: Date.now() };
  uploads.add(upload);
  hide ??= showLive((frame) => layOutUploads([...uploads], frame));
  try {
    await work();
  } finally {
    uploads.delete(upload);
    if (uploads.size === 0) {
      hide?.();
      hide = undefined;
    }
  }
}
