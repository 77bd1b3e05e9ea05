import * as z from 'zod';
import type { ErrorCode } from '../core/errors';
import { type AssetSet, assetSetSchema, isEmpty, Marks } from './asset-marks';
import type { Backend } from './backend';
import type { Expected, Stored } from './bucket';
import { parseDocument } from './document';

export const PINS_PREFIX = 'cdkplane/pins/';

/**
 * gc keeps a pin of the kind `publish` for at least this long, whatever its grace period. That leaves time to apply a
 * plan, or to paste the input that `cdkplane publish` printed.
 */
export const PUBLISH_PIN_MS = 7 * 86_400_000;

const pinSchema = z.object({
  pinVersion: z.literal(1),
  /** For a run, its run id. */
  id: z.string(),
  /** CloudFormation's stack may use an export's assets for any time, so that kind never expires. */
  kind: z.enum(['run', 'publish', 'export']),
  pinnedAt: z.number(),
  closedAt: z.number().optional(),
  assets: assetSetSchema,
});

/** A pin protects assets from gc while they are in use, and for the grace period after that. */
export type Pin = z.infer<typeof pinSchema>;

export const pinsFolder = ({ state, region }: Backend): string => PINS_PREFIX + state.keys.environmentFolder(region);
export const pinKey = (backend: Backend, id: string): string => `${pinsFolder(backend)}${id}.json`;

export function parsePin(text: string, key: string, code?: ErrorCode): Pin {
  return parseDocument(pinSchema, text, key, code);
}

/** Call this before `announcedUntil`, and before checking that an asset exists. Pinning again adds to the pin. */
export async function pinAssets(
  backend: Backend,
  owner: Pick<Pin, 'id' | 'kind'>,
  assets: AssetSet,
): Promise<Stored | undefined> {
  if (isEmpty(assets)) return undefined;
  const key = pinKey(backend, owner.id);
  const marks = new Marks().add(assets);
  let expected: Expected = 'absent';
  for (;;) {
    const pin: Pin = { pinVersion: 1, id: owner.id, kind: owner.kind, pinnedAt: Date.now(), assets: marks.toJSON() };
    const text = JSON.stringify(pin);
    const result = await backend.state.putIf(key, text, expected);
    if ('etag' in result) return { text, etag: result.etag };
    if (result.found) marks.add(parsePin(result.found.text, key).assets);
    expected = result.found ?? 'absent';
  }
}

/**
 * Starts the grace period of a run's assets. Call it before the run's open-run marker is deleted. What `pinAssets`
 * returned saves a read.
 */
export async function closePin(backend: Backend, runId: string, known?: Stored): Promise<void> {
  const key = pinKey(backend, runId);
  let stored = known ?? (await backend.state.get(key));
  while (stored) {
    const pin = parsePin(stored.text, key);
    if (pin.closedAt !== undefined) return;
    const result = await backend.state.putIf(key, JSON.stringify({ ...pin, closedAt: Date.now() }), stored);
    stored = 'found' in result ? result.found : undefined;
  }
}
