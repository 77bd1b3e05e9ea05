import * as z from 'zod';
import { CdkplaneError } from '../core/errors';
import { isObject, tryParseJson } from '../core/json';
import type { AssetStorage, Backend } from './backend';
import { formatDocument, parseDocument } from './document';

export const MARKER_PREFIX = 'cdkd-bootstrap/';
const MARKER_VERSION = 1;

const markerSchema = z.object({
  assetBucket: z.string().min(1),
  containerRepo: z.string().min(1),
  assetSupportVersion: z.number(),
});

/** The key comes from the backend's region, so that readers and writers of the marker always agree on it. */
export const markerKey = ({ state, region }: Backend): string =>
  `${state.keys.accountFolder}${MARKER_PREFIX}${region.toLowerCase()}.json`;

function parseMarker(text: string, key: string): AssetStorage {
  // The version comes first, because a newer marker may have other fields.
  const json = tryParseJson(text);
  const version = isObject(json) ? json.assetSupportVersion : undefined;
  if (typeof version === 'number' && version > MARKER_VERSION) {
    throw new CdkplaneError(
      'UNSUPPORTED_BOOTSTRAP_MARKER_VERSION',
      `${key} is version ${version}, and this cdkplane reads version ${MARKER_VERSION}. Upgrade cdkplane.`,
    );
  }
  const marker = parseDocument(markerSchema, text, key, 'INVALID_BOOTSTRAP_MARKER');
  return { bucket: marker.assetBucket, repository: marker.containerRepo };
}

/** The storage that the region's marker names, if there is a marker. */
export async function readAssetStorage(backend: Backend): Promise<AssetStorage | undefined> {
  const key = markerKey(backend);
  const stored = await backend.state.get(key);
  return stored && parseMarker(stored.text, key);
}

/** Returns the storage that the region's marker names, or else the installation's own. */
export async function resolveAssetStorage(backend: Backend, options: { writeMarker: boolean }): Promise<AssetStorage> {
  const marked = await readAssetStorage(backend);
  if (marked || !options.writeMarker) return marked ?? backend.defaultAssetStorage;

  const key = markerKey(backend);
  const marker = formatDocument({
    assetBucket: backend.defaultAssetStorage.bucket,
    containerRepo: backend.defaultAssetStorage.repository,
    assetSupportVersion: MARKER_VERSION,
    createdAt: new Date().toISOString(),
  });
  const result = await backend.state.putIf(key, marker, 'absent');
  return 'found' in result && result.found ? parseMarker(result.found.text, key) : backend.defaultAssetStorage;
}
