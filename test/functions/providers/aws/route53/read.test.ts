import { recordKey } from '../../../../../functions/resource-types/claims/route53';
import { writes } from '../../harness/mocked';
import { readingsOf } from '../../harness/readings';

const record = (Type: string) => readingsOf('AWS::Route53::RecordSet', `Z1|*.Example.com|${Type}`);
const listing = (...ResourceRecordSets: object[]) => ({ ListResourceRecordSets: { ResourceRecordSets } });
const address = { HostedZoneId: '/hostedzone/Z1', Name: '*.Example.com' };
const Name = '\\052.example.com.';

test('names are compared whatever their case, escapes and final dot', async () => {
  const alias = (DNSName: string) => ({
    Type: 'A',
    AliasTarget: { DNSName, HostedZoneId: 'Z2', EvaluateTargetHealth: false },
  });
  const replies = listing({ Name, ...alias('web-1.elb.amazonaws.com.') });
  expect(await record('A').differences({ ...address, ...alias('Web-1.elb.amazonaws.com') }, replies)).toEqual({});
  expect(await record('A').status({ ...address, ...alias('web-2.elb.amazonaws.com') }, replies)).toBe('MODIFIED');
});

test.each([
  ['CNAME', 'IN_SYNC'],
  ['TXT', 'MODIFIED'],
])('a %s record whose value has another case is %s', async (Type, status) => {
  const replies = listing({ Name, Type, ResourceRecords: [{ Value: 'value' }] });
  expect(await record(Type).status({ ...address, Type, ResourceRecords: ['Value'] }, replies)).toBe(status);
});

test('a group writes only the record that was deleted', async () => {
  const host = (name: string) => ({ Name: `${name}.example.com.`, Type: 'A', TTL: 60 });
  const declared = {
    HostedZoneId: 'Z1',
    RecordSets: ['a', 'b'].map((name) => ({ ...host(name), ResourceRecords: ['192.0.2.1'] })),
  };
  const live = (name: string) => ({ ...host(name), ResourceRecords: [{ Value: '192.0.2.1' }] });
  const ours = [recordKey('Z1', host('a').Name, 'A')];
  const outcome = await readingsOf('AWS::Route53::RecordSetGroup', 'Z1|group').revert(declared, listing(live('a')), {
    ours,
  });
  expect(writes(outcome).map(({ ChangeBatch }) => ChangeBatch.Changes)).toEqual([
    [{ Action: 'UPSERT', ResourceRecordSet: live('b') }],
  ]);
});
