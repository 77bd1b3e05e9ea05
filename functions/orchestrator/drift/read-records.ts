import { messageOf } from '../../core/errors';
import type { Reading, ResourceToRead } from '../../protocol/reading';
import type { TypeRegistry } from '../../resource-types/type-registry';
import { type ReadingContext, readLive } from '../live/read-live';
import type { Claims } from './claims';
import type { Recorded } from './records';

export interface RecordReader {
  context: ReadingContext;
  types: TypeRegistry;
  /** Those of the root stack and its nested stacks. */
  ownClaims: Claims;
  allClaims(): Promise<Claims>;
}

const unchecked = (reason: string): Reading => ({ status: 'UNCHECKED', reason });

/** Gives the reading itself when the record does not say what the live resource should be. */
function requestFor({ context, types }: RecordReader, resource: Recorded, claims: Claims): ResourceToRead | Reading {
  const { stackName, logicalId, record } = resource;
  if (record.attemptedProperties) {
    return unchecked(
      'Its last update failed, and may have been made in part. Deploy the stack again, or roll it back.',
    );
  }
  if (record.overwritten?.length) return unchecked('Another resource has written the same setting since.');
  try {
    const layer = types.layerFor(record);
    const existing = types.existingOn(layer, record);
    const ownedByOthers = claims.ownedByOthers(context, types, resource);
    return { stackName, logicalId, resourceType: record.resourceType, layer, existing, ownedByOthers };
  } catch (error) {
    return unchecked(`Its record does not say what to read: ${messageOf(error)}`);
  }
}

/** Reads the resources of a stack. Other stacks' states are read only if something differs, since they may claim it. */
export async function readRecords(
  reader: RecordReader,
  resources: readonly Recorded[],
): Promise<Map<Recorded, Reading>> {
  const readings = new Map<Recorded, Reading>();
  const claimed = new Map<Recorded, number | undefined>();

  async function read(some: readonly Recorded[], claims: Claims): Promise<void> {
    const asked = new Map<Recorded, ResourceToRead>();
    for (const resource of some) {
      const request = requestFor(reader, resource, claims);
      if ('status' in request) readings.set(resource, request);
      else if (request.ownedByOthers?.length !== claimed.get(resource)) asked.set(resource, request);
    }
    const answers = await readLive(reader.context, [...asked.values()]);
    for (const [index, [resource, { ownedByOthers }]] of [...asked].entries()) {
      readings.set(resource, answers[index] ?? unchecked('It got no answer.'));
      claimed.set(resource, ownedByOthers?.length);
    }
  }

  await read(resources, reader.ownClaims);
  const modified = resources.filter((resource) => readings.get(resource)?.status === 'MODIFIED');
  if (modified.length > 0) await read(modified, await reader.allClaims());
  return readings;
}
