import type { Change, RRType } from '@aws-sdk/client-route-53';
import { unlessMissing } from '../../../core/aws-errors';
import type { Existing, Identity, ProviderContext } from '../../contract';
import { createOrTakeOver, displaceForeign, isHeld, mustStay } from '../../kit/claims';
import { defineProvider } from '../../kit/define';
import { idParts } from '../../kit/identity';
import { ignoreError } from '../../kit/refusals';
import { asDeclared } from '../../kit/spelling';
import { sendChanges, untilInSync } from './changes';
import { type DeclaredRecord, recordAsDeclared, recordOf, recordProperties } from './record-properties';
import { claimOn, liveRecord, type RecordKey, recordMadeElsewhere, zoneIdOf } from './records';

const identify = (zoneId: string, { Name, Type }: RecordKey): Identity => ({
  physicalId: [zoneId, Name, Type].join('|'),
});

/** After an update that failed, only the properties hold the type that was attempted. */
function addressOf({ physicalId, properties }: Existing<Partial<DeclaredRecord>>): [zoneId: string, key: RecordKey] {
  const [zoneId, Name, recordedType] = idParts(physicalId, 3);
  const { Type = recordedType as RRType, SetIdentifier } = properties;
  return [zoneId, { Name, Type, SetIdentifier }];
}

/** Even an identical record is refused, because the stack's delete would later remove it. */
async function refuseForeign(context: ProviderContext, zoneId: string, wanted: RecordKey): Promise<undefined> {
  if (await liveRecord(context, zoneId, wanted)) throw recordMadeElsewhere(zoneId, wanted);
}

export const recordSet = defineProvider({
  type: 'AWS::Route53::RecordSet',
  properties: recordProperties,
  neverCloudControl: true,
  usualSeconds: 35,
  /** A record with no `refValue` keeps any trailing dot, because a change of its `Ref` could replace its dependents. */
  ref: ({ physicalId }) => physicalId.split('|')[1] ?? physicalId,
  describe: (existing, context) => liveRecord(context, ...addressOf(existing)),
  // A comment belongs to a change, and a zone's name serves only to find its id.
  writeOnly: ['Comment', 'HostedZoneName'],
  toProperties: (live, existing) => ({
    ...recordAsDeclared(live, existing.properties),
    HostedZoneId: asDeclared(existing.properties.HostedZoneId, addressOf(existing)[0]),
  }),

  async create(declared, context) {
    const findZone = (): Promise<string> => zoneIdOf(context, declared);
    const zoneId = await (declared.HostedZoneName ? context.once('zone', findZone) : findZone());
    const identity = { ...identify(zoneId, declared), refValue: declared.Name.replace(/\.$/, '') };
    let changeId: string | undefined;
    const write = async (Action: 'CREATE' | 'UPSERT'): Promise<Identity> => {
      changeId = await sendChanges(
        context,
        zoneId,
        [{ Action, ResourceRecordSet: recordOf(declared) }],
        declared.Comment,
      );
      return identity;
    };
    await createOrTakeOver(context, claimOn(zoneId, declared.HostedZoneName, declared), {
      find: async () => (await liveRecord(context, zoneId, declared)) && identity,
      create: () => write('CREATE'),
      overwrite: () => write('UPSERT'),
    });
    context.reportIdentity(identity);
    await untilInSync(context, await context.once('change', async () => changeId));
    return identity;
  },

  async update(existing, after, context) {
    const [zoneId, old] = addressOf(existing);
    const moves = old.Type !== after.Type || old.SetIdentifier !== after.SetIdentifier;
    const key = claimOn(zoneId, after.HostedZoneName, after);
    if (moves) await displaceForeign(context, key, () => refuseForeign(context, zoneId, after));
    const changeId = await context.once('change', async () => {
      const leaves = moves && !mustStay(context, claimOn(zoneId, after.HostedZoneName, old));
      const stale = leaves ? await liveRecord(context, zoneId, old) : undefined;
      // The changes go in one batch, so the name always resolves. CREATE refuses to overwrite someone else's record.
      const changes: Change[] = [
        ...(stale ? [{ Action: 'DELETE' as const, ResourceRecordSet: stale }] : []),
        { Action: stale && !isHeld(context, key) ? 'CREATE' : 'UPSERT', ResourceRecordSet: recordOf(after) },
      ];
      return sendChanges(context, zoneId, changes, after.Comment);
    });
    await untilInSync(context, changeId);
    return identify(zoneId, after);
  },

  /** Route 53 deletes a record only when every field matches, so the live record is sent. */
  async delete(existing, context) {
    const [zoneId, key] = addressOf(existing);
    const ResourceRecordSet = await unlessMissing(liveRecord(context, zoneId, key));
    if (!ResourceRecordSet) return;
    await ignoreError(/but it was not found/, sendChanges(context, zoneId, [{ Action: 'DELETE', ResourceRecordSet }]));
  },
});
