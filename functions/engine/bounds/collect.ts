import { uniq } from 'es-toolkit/array';
import { holdsUnknown } from '../../core/unknown';
import type { Bounds, ResourceBounds } from '../../protocol/bounds';
import type { ResourceAddress } from '../../protocol/operation';
import { hideEncrypted } from '../../secrets/tokens';
import type { Run } from '../model/run';
import { fullAddress } from '../state/addresses';
import { importsAndMoves } from '../state/edits';
import { recordOf } from '../state/working-state';

function knownId(end: Run, address: ResourceAddress): string | undefined {
  const { physicalId, refValue } = recordOf(end, address) ?? {};
  return holdsUnknown([physicalId, refValue]) ? undefined : physicalId;
}

/** What approving a change set allows. It takes the simulation that the change set was made from. */
export function boundsOf({ end }: { end: Run }): Bounds {
  const bounds = new Map<string, ResourceBounds>();
  for (const { movedFrom, physicalId, ...address } of importsAndMoves(end)) {
    bounds.set(fullAddress(address), movedFrom ? { movedFrom: fullAddress(movedFrom) } : { imports: physicalId });
  }
  for (const intent of end.intents ?? []) {
    const address = fullAddress(intent);
    const found = bounds.get(address) ?? {};
    if (intent.action === 'delete') {
      bounds.set(address, { ...found, deletes: uniq([...(found.deletes ?? []), intent.record.physicalId]) });
    } else {
      const { action, properties } = intent;
      bounds.set(address, {
        ...found,
        action,
        properties: hideEncrypted(properties),
        physicalId: knownId(end, intent),
      });
    }
  }
  return Object.fromEntries(bounds);
}
