import {
  ListHostedZonesByNameCommand,
  ListResourceRecordSetsCommand,
  type ListResourceRecordSetsRequest,
  type ResourceRecordSet,
  Route53Client,
  type RRType,
} from '@aws-sdk/client-route-53';
import { bareZoneId, canonical, recordKey } from '../../../resource-types/claims/route53';
import { type ProviderContext, ProvisioningError } from '../../contract';
import { madeElsewhere } from '../../kit/claims';

/** These fields identify a record set within its zone. */
export interface RecordKey {
  Name: string;
  Type: RRType;
  SetIdentifier?: string;
}

/** Route 53 takes five calls a second, so more records than this are looked for in a listing of the whole zone. */
const MOST_SINGLE_READS = 3;

export function claimOn(
  zoneId: string,
  zoneName: string | undefined,
  { Name, Type, SetIdentifier }: RecordKey,
): string {
  return recordKey(zoneName ? canonical(zoneName) : zoneId, Name, Type, SetIdentifier);
}

export function recordMadeElsewhere(zoneId: string, { Name, Type }: Partial<RecordKey>): ProvisioningError {
  return madeElsewhere(
    `The zone ${zoneId} already has the ${Type} record ${Name}`,
    'Choose another name, type or SetIdentifier, or delete that record.',
  );
}

async function zoneIdByName(context: ProviderContext, name: string): Promise<string> {
  const command = new ListHostedZonesByNameCommand({ DNSName: canonical(name), MaxItems: 2 });
  const { HostedZones = [] } = await context.client(Route53Client).send(command);
  const [zone, another] = HostedZones.filter(({ Name = '' }) => canonical(Name) === canonical(name));
  if (!zone?.Id) throw new ProvisioningError(`No hosted zone is named ${name}.`);
  if (another) throw new ProvisioningError(`Several hosted zones are named ${name}. Set HostedZoneId instead.`);
  return bareZoneId(zone.Id);
}

export async function zoneIdOf(
  context: ProviderContext,
  { HostedZoneId, HostedZoneName }: { HostedZoneId?: string; HostedZoneName?: string },
): Promise<string> {
  if (HostedZoneId && !HostedZoneName) return bareZoneId(HostedZoneId);
  if (HostedZoneName && !HostedZoneId) return zoneIdByName(context, HostedZoneName);
  throw new ProvisioningError('Set exactly one of HostedZoneId and HostedZoneName.');
}

export const hasKey = ({ Name = '', Type, SetIdentifier }: ResourceRecordSet, key: RecordKey): boolean =>
  Type === key.Type && SetIdentifier === key.SetIdentifier && canonical(Name) === canonical(key.Name);

export async function liveRecord(
  context: ProviderContext,
  HostedZoneId: string,
  key: RecordKey,
): Promise<ResourceRecordSet | undefined> {
  const name = canonical(key.Name);
  const command = new ListResourceRecordSetsCommand({
    HostedZoneId,
    // The listing is ordered by the escaped names.
    StartRecordName: name.replace(
      /[^\w.-]/g,
      (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`,
    ),
    StartRecordType: key.Type,
    StartRecordIdentifier: key.SetIdentifier,
    // At most this many record sets share a name and a type.
    MaxItems: 100,
  });
  const { ResourceRecordSets } = await context.client(Route53Client).send(command);
  return ResourceRecordSets?.find((live) => hasKey(live, key));
}

/** The SDK has no paginator for this listing. */
async function* recordsIn(context: ProviderContext, HostedZoneId: string): AsyncGenerator<ResourceRecordSet> {
  let input: ListResourceRecordSetsRequest | undefined = { HostedZoneId };
  while (input) {
    const command: ListResourceRecordSetsCommand = new ListResourceRecordSetsCommand(input);
    const page = await context.client(Route53Client).send(command);
    yield* page.ResourceRecordSets ?? [];
    const next = {
      StartRecordName: page.NextRecordName,
      StartRecordType: page.NextRecordType,
      StartRecordIdentifier: page.NextRecordIdentifier,
    };
    input = page.IsTruncated ? { HostedZoneId, ...next } : undefined;
  }
}

/** Gives those of the records that exist. */
export async function liveRecords(
  context: ProviderContext,
  zoneId: string,
  keys: readonly RecordKey[],
): Promise<ResourceRecordSet[]> {
  const found: (ResourceRecordSet | undefined)[] = [];
  if (keys.length <= MOST_SINGLE_READS) {
    for (const key of keys) found.push(await liveRecord(context, zoneId, key));
  } else {
    for await (const live of recordsIn(context, zoneId)) if (keys.some((key) => hasKey(live, key))) found.push(live);
  }
  return found.filter((live) => live !== undefined);
}
