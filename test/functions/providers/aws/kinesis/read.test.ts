import { MetricsName } from '@aws-sdk/client-kinesis';
import { writes } from '../../harness/mocked';
import { readingsOf } from '../../harness/readings';

const stream = readingsOf('AWS::Kinesis::Stream', 'clicks');
const live = (fields: object) => ({
  DescribeStreamSummary: { StreamDescriptionSummary: { StreamName: 'clicks', StreamStatus: 'ACTIVE', ...fields } },
});

test('ALL stands for every metric, and for no fewer', async () => {
  const every = Object.values(MetricsName).filter((name) => name !== 'ALL');
  const having = (ShardLevelMetrics: string[]) => live({ EnhancedMonitoring: [{ ShardLevelMetrics }] });
  expect(await stream.status({ DesiredShardLevelMetrics: ['ALL'] }, having(every))).toBe('IN_SYNC');
  expect(await stream.status({ DesiredShardLevelMetrics: ['ALL'] }, having(every.slice(1)))).toBe('MODIFIED');
});

test('encryption that was turned off is turned on again', async () => {
  const StreamEncryption = { EncryptionType: 'KMS', KeyId: 'alias/aws/kinesis' };
  expect(await stream.status({ StreamEncryption }, live(StreamEncryption))).toBe('IN_SYNC');
  const outcome = await stream.revert({ StreamEncryption }, live({ EncryptionType: 'NONE' }));
  expect(writes(outcome)).toEqual([{ StreamName: 'clicks', ...StreamEncryption }]);
});
