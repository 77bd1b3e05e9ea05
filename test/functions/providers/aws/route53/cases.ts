import { CreateHostedZoneCommand, ListResourceRecordSetsCommand, Route53Client } from '@aws-sdk/client-route-53';
import { recordKey } from '../../../../../functions/resource-types/claims/route53';
import type { Case } from '../../harness/case';

const routing = {
  AliasTarget: { DNSName: 'example.com', EvaluateTargetHealth: true, HostedZoneId: 'Z2' },
  CidrRoutingConfig: { CollectionId: 'offices', LocationName: 'paris' },
  Failover: 'PRIMARY',
  GeoLocation: { ContinentCode: 'NA', CountryCode: 'US', SubdivisionCode: 'WA' },
  GeoProximityLocation: {
    AWSRegion: 'us-east-1',
    Bias: 5,
    Coordinates: { Latitude: '1', Longitude: '2' },
    LocalZoneGroup: 'us-west-2-den-1',
  },
  HealthCheckId: 'check',
  MultiValueAnswer: true,
  Region: 'us-east-1',
};

async function newZone({ name, client }) {
  const route53 = client(Route53Client);
  const HostedZoneName = `${name}.example.`;
  const { HostedZone } = await route53.send(
    new CreateHostedZoneCommand({ Name: HostedZoneName, CallerReference: name }),
  );
  const HostedZoneId = HostedZone.Id;
  const listRecords = async () =>
    (await route53.send(new ListResourceRecordSetsCommand({ HostedZoneId }))).ResourceRecordSets;
  return { HostedZoneId, HostedZoneName, listRecords };
}

const recordSet: Case = {
  type: 'AWS::Route53::RecordSet',
  physicalId: /^\w+\|www\.case\d+\.example\|(A|CNAME)$/,
  extraProperties: ['GeoProximityLocation'],
  async arrange({ name, client }) {
    const { HostedZoneName, listRecords } = await newZone({ name, client });
    const Name = `www.${name}.example`;
    const address = { HostedZoneName, Name, Type: 'A', TTL: '60', ResourceRecords: ['192.0.2.1'] };
    return {
      async observe() {
        const records = (await listRecords()).filter((live) => live.Name === `${Name}.`);
        return records.length > 0 ? { records } : undefined;
      },
      created: {
        properties: address,
        live: { records: [{ Type: 'A', TTL: 60, ResourceRecords: [{ Value: '192.0.2.1' }] }] },
      },
      updated: {
        properties: { ...address, Type: 'CNAME', ResourceRecords: ['example.com'], SetIdentifier: 'blue', Weight: 5 },
        live: { records: [{ Type: 'CNAME', SetIdentifier: 'blue', Weight: 5 }] },
      },
      drifted: { ...address, Type: 'CNAME', ResourceRecords: ['example.org'], SetIdentifier: 'blue', Weight: 0 },
      ours: [recordKey(HostedZoneName, Name, 'CNAME', 'blue'), recordKey(HostedZoneName, Name, 'A')],
      reduced: {
        properties: { ...address, TTL: 30 },
        live: { records: [{ Type: 'A', SetIdentifier: undefined, Weight: undefined }] },
      },
      offlineReplies: { ListHostedZonesByName: ({ DNSName }) => ({ HostedZones: [{ Id: 'Z1', Name: DNSName }] }) },
      variants: [
        {
          HostedZoneId: 'Z1',
          Name,
          Type: 'A',
          ...routing,
          AZAffinity: { LocationId: 'use1-az1', LocationType: 'AZ' },
          Comment: 'Web',
        },
      ],
    };
  },
};

const recordSetGroup: Case = {
  type: 'AWS::Route53::RecordSetGroup',
  physicalId: /^\w+\|.+-[0-9a-f]{12}$/,
  silentOnUpdate: { Comment: 'It describes a batch of changes, and is sent only with one.' },
  async arrange(world) {
    const { HostedZoneId, HostedZoneName, listRecords } = await newZone(world);
    const record = (host: string, value: string, rest = {}) => ({
      Name: `${host}.${HostedZoneName}`,
      Type: 'A',
      TTL: '60',
      ResourceRecords: [value],
      ...rest,
    });
    const weighted = (SetIdentifier: string, value: string) => record('api', value, { SetIdentifier, Weight: 1 });
    const first = [record('a', '192.0.2.1'), record('b', '192.0.2.2'), record('c', '192.0.2.3')];
    const second = [
      record('a', '192.0.2.9'),
      record('b', 'example.com', { Type: 'CNAME' }),
      weighted('blue', '192.0.2.4'),
      weighted('green', '192.0.2.5'),
      record('d', '192.0.2.6'),
    ];
    return {
      async observe() {
        const records = (await listRecords())
          .filter(({ Name }) => Name !== HostedZoneName)
          .map(({ Name, Type, ResourceRecords }) => `${Name.split('.')[0]} ${Type} ${ResourceRecords[0].Value}`);
        return records.length > 0 ? { records: records.sort() } : undefined;
      },
      created: {
        properties: { HostedZoneName, RecordSets: first },
        live: { records: ['a A 192.0.2.1', 'b A 192.0.2.2', 'c A 192.0.2.3'] },
      },
      updated: {
        properties: { HostedZoneName, Comment: 'Web', RecordSets: second },
        live: {
          records: ['a A 192.0.2.9', 'api A 192.0.2.4', 'api A 192.0.2.5', 'b CNAME example.com', 'd A 192.0.2.6'],
        },
      },
      ours: second.map(({ Name, Type, SetIdentifier }) => recordKey(HostedZoneName, Name, Type, SetIdentifier)),
      reduced: { properties: { HostedZoneName, RecordSets: [second[0]] }, live: { records: ['a A 192.0.2.9'] } },
      offlineReplies: {
        ListHostedZonesByName: ({ DNSName }) => ({ HostedZones: [{ Id: HostedZoneId, Name: DNSName }] }),
        ListResourceRecordSets: {},
      },
      variants: [
        { HostedZoneId, RecordSets: [{ Name: 'www.example', Type: 'A', ...routing }] },
        { RecordSets: [{ ...first[0], HostedZoneId }] },
        { RecordSets: [{ ...first[0], HostedZoneName }] },
      ],
    };
  },
};

export const cases = [recordSet, recordSetGroup];
