import { type JsonObject, mapStrings, same } from '../../../core/json';
import { allHolders, isSetting, type ResourceToImport, type Run, settingsOf } from '../../../engine';
import { holdsMasked, MASKED } from '../../../protocol/masked';
import type { ResourceAddress } from '../../../protocol/operation';
import type { Reading, ResourceToRead } from '../../../protocol/reading';
import { claimRuleOf } from '../../../resource-types/claims';
import { withPathsOf } from '../../../resource-types/compare';
import { isGlobalService } from '../../../resource-types/services';
import type { GivenSecrets } from '../../../secrets/given';
import { HIDDEN } from '../../../secrets/tokens';
import { type Connection, inEnvironment } from '../../../store/backend';
import { type ResourceRecord, recordsOf } from '../../../store/state';
import { ClaimIndex } from '../../live/claim-index';
import { type ReadingContext, readLive } from '../../live/read-live';
import { readUnlessUnrelated } from '../lookups/other-stacks';
import { RegionStates } from '../lookups/region-states';

/** A run that is being planned, with the states of the other stacks in its environment. */
export interface LivePlanning {
  /** Only a read-only plan has `givenSecrets`. */
  context: ReadingContext & { givenSecrets?: GivenSecrets };
  others: RegionStates;
  run: Run;
}

export type RecordToRead = ResourceAddress &
  Pick<ResourceToRead, 'lookUp' | 'fromTemplate' | 'wantsAttributes'> & { record: ResourceRecord };

export type Found = Extract<Reading, { properties: JsonObject }>;

/** Such a resource is the same one in every region of its account. */
export const isGlobal = ({ record }: { record: ResourceRecord }): boolean => isGlobalService(record.resourceType);

/** The other regions of the run's account that the installation deploys to. */
export const otherRegions = (context: Connection): Connection[] =>
  context.backend.environments
    .all()
    .filter(({ backend }) => backend.account === context.backend.account && backend.region !== context.backend.region)
    .map(({ backend }) => inEnvironment(context, backend.environment));

/** A record of another stack, with that stack's environment unless it is the home one. */
export type ForeignRecord = ResourceToImport & { environment?: string };

/** The records of the stacks outside the run. A damaged state is an error only if it mentions one of `about`. */
export async function recordsElsewhere(
  { context, others, run }: LivePlanning,
  about: readonly { record: ResourceRecord }[],
): Promise<ForeignRecord[]> {
  const recordsIn = async (states: RegionStates, except: readonly string[]): Promise<ForeignRecord[]> => {
    const { environment } = states.backend;
    const read = async (stackName: string): Promise<ForeignRecord[]> => {
      const state = await readUnlessUnrelated(states, stackName, about);
      const leaving = (state?.outgoing ?? []).flatMap(({ from: { logicalId }, record }) =>
        record ? { logicalId, record } : [],
      );
      const held = [...(state ? recordsOf(state) : []), ...leaving];
      return held.map(({ logicalId, record }) => ({ stackName, logicalId, record, environment }));
    };
    return (await Promise.all((await states.names(except)).map(read))).flat();
  };
  const regions = about.some(isGlobal) ? otherRegions(context) : [];
  const [here, ...abroad] = await Promise.all([
    recordsIn(others, run.spec.locked),
    ...regions.map(({ backend }) => recordsIn(new RegionStates(backend), [])),
  ]);
  return [...here, ...abroad.flat().filter(isGlobal)];
}

/** What other records, of any stack, claim on a resource. */
async function claimedByOthers(
  planning: LivePlanning,
  resources: readonly RecordToRead[],
): Promise<(record: ResourceRecord) => string[]> {
  const { run } = planning;
  const hosts = resources.filter(
    ({ record: { resourceType } }) => claimRuleOf(resourceType) && !isSetting(resourceType),
  );
  const holders = [...allHolders(run), ...(hosts.length > 0 ? await recordsElsewhere(planning, hosts) : [])];
  const index = new ClaimIndex<ResourceRecord>();
  for (const { record } of holders) index.add(record, settingsOf(run.types, record));
  return (record) => index.ownedByOthers(record, record.physicalId, settingsOf(run.types, record));
}

/** Compares each record with its live resource. */
export async function readRecords<One extends RecordToRead>(
  planning: LivePlanning,
  resources: readonly One[],
): Promise<[One, Reading][]> {
  const { types } = planning.run;
  const ownedByOthers = await claimedByOthers(planning, resources);
  const requests = resources.map(({ stackName, logicalId, record, lookUp, fromTemplate, wantsAttributes }) => {
    const layer = types.layerFor(record);
    const subject = { stackName, logicalId, resourceType: record.resourceType, layer };
    const options = { lookUp, fromTemplate, wantsAttributes, ownedByOthers: ownedByOthers(record) };
    return { ...subject, existing: types.existingOn(layer, record), ...options };
  });
  const readings = await readLive(planning.context, requests);
  return resources.flatMap((resource, index) => (readings[index] ? [[resource, readings[index]]] : []));
}

/** A reading's properties as a record can hold them. A hidden value becomes a mask, which is never sent to AWS. */
export function livePropertiesOf({ types }: Run, record: ResourceRecord, { properties }: Found): JsonObject {
  const live = Object.fromEntries(
    Object.entries(properties).map(([name, value]) => [
      name,
      same(value, record.properties[name]) ? value : mapStrings(value, (text) => text.replaceAll(HIDDEN, MASKED)),
    ]),
  );
  // A member that only the read added would send the resource through Cloud Control.
  const provider = types.layerFor(record) === 'sdk' ? types.get(record.resourceType).provider : undefined;
  return withPathsOf(record.properties, live, provider?.unhandled(live) ?? []);
}

export const withMark = (properties: JsonObject): Pick<ResourceRecord, 'properties' | 'hasUnreadValues'> => ({
  properties,
  hasUnreadValues: holdsMasked(properties) || undefined,
});
