import { own } from '../../../core/json';
import { holdsUnknown } from '../../../core/unknown';
import { fullAddress, type Run, simulateBoth } from '../../../engine';
import type { Refusal } from '../../../protocol/change-set';
import type { ResourceToRead } from '../../../protocol/reading';
import { notFoundUnder, usesCloudFormationsId } from '../../../providers/take-over/physical-ids';
import type { ResourceRecord } from '../../../store/state';
import { type ReadingContext, readLive } from '../../live/read-live';
import { blocked } from './obstacles';

/** Planning lacks attributes, so it cannot look for a resource whose id or parent comes from one. */
function canLookFor(run: Run, { resourceType, provisionedBy, properties }: ResourceRecord): boolean {
  const info = run.types.get(resourceType);
  if (provisionedBy !== 'sdk' || !info.provider || !usesCloudFormationsId(resourceType)) return false;
  const placing = [...info.replacedOn('sdk').map(([name = '']) => name), ...(info.provider.attachedBy ?? [])];
  return !placing.some((name) => holdsUnknown(own(properties, name)));
}

/** Tells a dry run of the resources that were deleted by hand. A real run looks for every resource itself. */
export async function findMissing(context: ReadingContext, run: Run): Promise<Refusal[]> {
  const { stacks } = simulateBoth(run).possible.end.state;
  const wanted = Object.entries(stacks).flatMap(([stackName, { resources }]) =>
    Object.entries(resources).flatMap(([logicalId, record]): ResourceToRead[] => {
      const isGiven = own(run.spec.takeOver?.givenIds, fullAddress({ stackName, logicalId })) !== undefined;
      if (isGiven || !canLookFor(run, record)) return [];
      const { resourceType, physicalId, properties } = record;
      const existing = { physicalId, attributes: {}, properties };
      return [{ stackName, logicalId, resourceType, layer: 'sdk', existing, fromTemplate: true }];
    }),
  );
  const readings = await readLive(context, wanted);
  return wanted
    .filter((_resource, index) => readings[index]?.status === 'DELETED')
    .map(({ stackName, logicalId, resourceType, existing: { physicalId } }) => {
      const problem = notFoundUnder(physicalId, fullAddress({ stackName, logicalId }));
      return blocked(`${logicalId} (${resourceType}) cannot be imported: ${problem}`, stackName, logicalId);
    });
}
