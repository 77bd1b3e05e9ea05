import type { Change } from '@aws-sdk/client-route-53';
import { uniqBy } from 'es-toolkit/array';
import * as z from 'zod';
import { unlessMissing } from '../../../core/aws-errors';
import { same } from '../../../core/json';
import { zoneGiver } from '../../../resource-types/claims/route53';
import { type Existing, type ProviderContext, ProvisioningError } from '../../contract';
import { isHeld, lacking, mustStay } from '../../kit/claims';
import { defineProvider, type PropertiesOf } from '../../kit/define';
import { idParts } from '../../kit/identity';
import { retryOn } from '../../kit/refusals';
import { asDeclared } from '../../kit/spelling';
import { text } from '../../kit/values';
import { sendChanges, untilInSync } from './changes';
import { type DeclaredRecord, recordAsDeclared, recordOf, recordProperties } from './record-properties';
import { claimOn, hasKey, liveRecords, recordMadeElsewhere, zoneIdOf } from './records';

// Route 53 knows nothing of groups. A group is its records, which change together in one batch or not at all.

const properties = {
  Comment: text.optional(),
  HostedZoneId: text.optional(),
  HostedZoneName: text.optional(),
  RecordSets: z.array(z.object(recordProperties).omit({ AZAffinity: true, Comment: true })).optional(),
};

type Group = PropertiesOf<typeof properties>;

/** Someone else changed or deleted a record between our read and our batch. */
const CHANGED_MEANWHILE = /Tried to delete resource record set/;
const CHANGED_MEANWHILE_SECONDS = 30;

interface Member {
  claim: string;
  record: DeclaredRecord;
}

function membersOf(zoneId: string, group: Group): Member[] {
  return (group.RecordSets ?? []).map((record) => ({
    claim: claimOn(zoneId, zoneGiver(group, record).HostedZoneName, record),
    record,
  }));
}

const recordsOf = (members: readonly Member[]): DeclaredRecord[] => members.map(({ record }) => record);
const claimOf = ({ claim }: Member): string => claim;
const zoneOfRecorded = ({ physicalId }: Existing<Group>): string => idParts(physicalId, 2)[0];
const nameIn = (physicalId: string): string => physicalId.slice(physicalId.indexOf('|') + 1);

/** The zones that records name for themselves, each once. */
function ownZonesOf({ RecordSets = [] }: Group): DeclaredRecord[] {
  const zoneIn = ({ HostedZoneId, HostedZoneName }: DeclaredRecord): string | undefined =>
    HostedZoneId || HostedZoneName;
  return uniqBy(RecordSets.filter(zoneIn), zoneIn);
}

/**
 * Refuses a record of another zone, or one that someone else made. It comes before the first write, so that the cleanup
 * after a refusal deletes nothing.
 */
async function assertWritable(context: ProviderContext, zoneId: string, group: Group): Promise<void> {
  for (const record of ownZonesOf(group)) {
    if ((await zoneIdOf(context, record)) === zoneId) continue;
    throw new ProvisioningError(
      `The record ${record.Name} names another zone than ${zoneId}, which is its group's. Move it to a group of its own.`,
    );
  }
  const unowned = membersOf(zoneId, group).filter(({ claim }) => !isHeld(context, claim));
  if (unowned.length === 0) return;
  await context.displace('record sets', async () => {
    const [foreign] = await liveRecords(context, zoneId, recordsOf(unowned));
    if (foreign) throw recordMadeElsewhere(zoneId, foreign);
    return undefined;
  });
}

/** Gives the id of the change while it is pending. */
async function write(
  context: ProviderContext,
  zoneId: string,
  before: Group,
  after: Group,
): Promise<string | undefined> {
  const [old, wanted] = [membersOf(zoneId, before), membersOf(zoneId, after)];
  const dropped = lacking(old, wanted, claimOf).filter(({ claim }) => !mustStay(context, claim));
  const isInForce = ({ claim, record }: Member): boolean => {
    // After a failed update a record may be listed twice, with each of the values that it may have.
    const versions = old.filter((member) => member.claim === claim);
    return versions.length > 0 && versions.every((member) => same(member.record, record));
  };
  // Route 53 deletes a record only when every field matches, so the live record is sent.
  const stale = await liveRecords(context, zoneId, recordsOf(uniqBy(dropped, claimOf)));
  const fresh = recordsOf(wanted.filter((member) => !isInForce(member))).map(recordOf);
  const changes: Change[] = [
    ...stale.map((ResourceRecordSet) => ({ Action: 'DELETE' as const, ResourceRecordSet })),
    ...fresh.map((ResourceRecordSet) => ({ Action: 'UPSERT' as const, ResourceRecordSet })),
  ];
  if (changes.length === 0) return undefined;
  const call = sendChanges(context, zoneId, changes, after.Comment);
  return retryOn(context, CHANGED_MEANWHILE, CHANGED_MEANWHILE_SECONDS, call);
}

export const recordSetGroup = defineProvider({
  type: 'AWS::Route53::RecordSetGroup',
  properties,
  neverCloudControl: true,
  usualSeconds: 35,
  ref: ({ physicalId }) => nameIn(physicalId),
  attributes: ({ physicalId }) => ({ Id: nameIn(physicalId) }),
  // A comment belongs to a change, and the rest serve only to find the zone.
  writeOnly: ['Comment', 'HostedZoneName', 'RecordSets.HostedZoneId', 'RecordSets.HostedZoneName'],

  async describe(existing, context) {
    const { RecordSets = [] } = existing.properties;
    const live = await liveRecords(context, zoneOfRecorded(existing), RecordSets);
    return (live.length > 0 || RecordSets.length === 0) && live;
  },

  toProperties: (live, existing) => ({
    HostedZoneId: asDeclared(existing.properties.HostedZoneId, zoneOfRecorded(existing)),
    RecordSets: existing.properties.RecordSets?.flatMap((record) =>
      live.filter((found) => hasKey(found, record)).map((found) => recordAsDeclared(found, record)),
    ),
  }),

  async create(declared, context) {
    const zoneId = await zoneIdOf(context, zoneGiver(declared, ownZonesOf(declared)[0] ?? declared));
    const name = [context.stackName, context.logicalId, context.token.slice(-12)].join('-');
    const identity = { physicalId: `${zoneId}|${name}`, attributes: { Id: name } };
    await assertWritable(context, zoneId, declared);
    let changeId: string | undefined;
    await context.create({
      foundBy: 'overwrite',
      identity,
      async create() {
        changeId = await write(context, zoneId, {}, declared);
      },
    });
    context.reportIdentity(identity);
    await untilInSync(context, await context.once('change', async () => changeId));
    return identity;
  },

  async update(existing, after, context) {
    const zoneId = zoneOfRecorded(existing);
    await assertWritable(context, zoneId, after);
    await untilInSync(context, await context.once('change', () => write(context, zoneId, existing.properties, after)));
  },

  async delete(existing, context) {
    await unlessMissing(write(context, zoneOfRecorded(existing), existing.properties, {}));
  },
});
