import {
  DecreaseStreamRetentionPeriodCommand,
  DescribeStreamSummaryCommand,
  DisableEnhancedMonitoringCommand,
  EnableEnhancedMonitoringCommand,
  type EncryptionType,
  IncreaseStreamRetentionPeriodCommand,
  type KinesisClient,
  type MetricsName,
  StartStreamEncryptionCommand,
  StopStreamEncryptionCommand,
  type StreamDescriptionSummary,
  type StreamMode,
  UpdateShardCountCommand,
  UpdateStreamModeCommand,
} from '@aws-sdk/client-kinesis';
import * as z from 'zod';
import type { LiveProperties, ProviderContext } from '../../contract';
import type { Sync } from '../../kit/changes';
import { changed, difference } from '../../kit/changes';
import type { PropertiesOf } from '../../kit/define';
import { comparedIf, keyAsDeclared } from '../../kit/spelling';
import { Stabilizer } from '../../kit/stabilizer';
import { choice, integer, text } from '../../kit/values';
import { Http1KinesisClient } from './client';

export const streamSettings = {
  DesiredShardLevelMetrics: z.array(choice<MetricsName>()).optional(),
  RetentionPeriodHours: integer.optional(),
  ShardCount: integer.optional(),
  StreamEncryption: z.object({ EncryptionType: choice<EncryptionType>(), KeyId: text }).optional(),
  StreamModeDetails: z.object({ StreamMode: choice<StreamMode>() }).optional(),
};

type Settings = PropertiesOf<typeof streamSettings>;
type Live = StreamDescriptionSummary;
type Change = (kinesis: KinesisClient, live: Live, after: Settings) => Promise<unknown> | undefined;

const SHORTEST_RETENTION_HOURS = 24;

/** Kinesis reports `ALL` as these. */
const SHARD_METRICS: MetricsName[] = [
  'IncomingBytes',
  'IncomingRecords',
  'IteratorAgeMilliseconds',
  'OutgoingBytes',
  'OutgoingRecords',
  'ReadProvisionedThroughputExceeded',
  'WriteProvisionedThroughputExceeded',
];

export const modeOf = ({ StreamModeDetails }: Settings | Live): StreamMode =>
  StreamModeDetails?.StreamMode ?? 'PROVISIONED';

export async function describe(context: ProviderContext, StreamName: string): Promise<Live | undefined> {
  return (await context.client(Http1KinesisClient).send(new DescribeStreamSummaryCommand({ StreamName })))
    .StreamDescriptionSummary;
}

const changeMode: Change = (kinesis, live, after) => {
  const StreamMode = modeOf(after);
  if (StreamMode === modeOf(live)) return undefined;
  return kinesis.send(new UpdateStreamModeCommand({ StreamARN: live.StreamARN, StreamModeDetails: { StreamMode } }));
};

/** A stream with no declared count keeps the shards that it has, since fewer could drop writes. */
const changeShards: Change = (kinesis, { StreamName, OpenShardCount }, after) => {
  const { ShardCount: TargetShardCount = OpenShardCount } = after;
  if (modeOf(after) === 'ON_DEMAND' || TargetShardCount === OpenShardCount) return undefined;
  return kinesis.send(new UpdateShardCountCommand({ StreamName, TargetShardCount, ScalingType: 'UNIFORM_SCALING' }));
};

const changeRetention: Change = (kinesis, live, { RetentionPeriodHours = SHORTEST_RETENTION_HOURS }) => {
  const current = live.RetentionPeriodHours ?? SHORTEST_RETENTION_HOURS;
  if (RetentionPeriodHours === current) return undefined;
  const input = { StreamName: live.StreamName, RetentionPeriodHours };
  return RetentionPeriodHours > current
    ? kinesis.send(new IncreaseStreamRetentionPeriodCommand(input))
    : kinesis.send(new DecreaseStreamRetentionPeriodCommand(input));
};

const changeEncryption: Change = (kinesis, { StreamName, EncryptionType, KeyId }, { StreamEncryption: wanted }) => {
  const liveKey = EncryptionType === 'KMS' ? KeyId : undefined;
  if (wanted?.KeyId === liveKey) return undefined;
  return wanted
    ? kinesis.send(new StartStreamEncryptionCommand({ StreamName, ...wanted }))
    : kinesis.send(new StopStreamEncryptionCommand({ StreamName, EncryptionType, KeyId }));
};

const metricsOf = ({ EnhancedMonitoring = [] }: Live): MetricsName[] =>
  EnhancedMonitoring.flatMap(({ ShardLevelMetrics = [] }) => ShardLevelMetrics);

const dropMetrics: Change = (kinesis, live, { DesiredShardLevelMetrics: wanted = [] }) => {
  const { removed } = difference(metricsOf(live), wanted);
  if (removed.length === 0 || wanted.includes('ALL')) return undefined;
  return kinesis.send(
    new DisableEnhancedMonitoringCommand({ StreamName: live.StreamName, ShardLevelMetrics: removed }),
  );
};

const addMetrics: Change = (kinesis, live, { DesiredShardLevelMetrics: wanted }) => {
  const { added } = difference(metricsOf(live), wanted);
  if (added.length === 0) return undefined;
  return kinesis.send(new EnableEnhancedMonitoringCommand({ StreamName: live.StreamName, ShardLevelMetrics: added }));
};

const CHANGES: Record<string, [Change, ...(keyof Settings)[]]> = {
  mode: [changeMode, 'StreamModeDetails'],
  shards: [changeShards, 'ShardCount', 'StreamModeDetails'],
  retention: [changeRetention, 'RetentionPeriodHours'],
  encryption: [changeEncryption, 'StreamEncryption'],
  'drop metrics': [dropMetrics, 'DesiredShardLevelMetrics'],
  'add metrics': [addMetrics, 'DesiredShardLevelMetrics'],
};

/** A stream accepts a change only while it is active. This returns once it is active again. */
export const writeSettings: Sync<Settings> = async (context, name, before, after) => {
  const stream = new Stabilizer(context, async () => {
    const live = await describe(context, name);
    return live?.StreamStatus === 'ACTIVE' ? live : undefined;
  });
  for (const [step, [change, ...sources]] of Object.entries(CHANGES)) {
    if (changed(before, after, ...sources)) {
      await stream.step(step, (live) => change(context.client(Http1KinesisClient), live, after));
    }
  }
  await stream.step('active', () => undefined);
};

export function liveSettings(live: Live, declared: Settings): LiveProperties {
  const [metrics, wanted] = [metricsOf(live), declared.DesiredShardLevelMetrics];
  const hasAll = SHARD_METRICS.every((name) => metrics.includes(name));
  const { EncryptionType } = live;
  return {
    DesiredShardLevelMetrics: hasAll && wanted?.includes('ALL') ? wanted : metrics,
    RetentionPeriodHours: live.RetentionPeriodHours,
    ShardCount: comparedIf(modeOf(live) === 'PROVISIONED', live.OpenShardCount),
    StreamEncryption:
      EncryptionType === 'KMS'
        ? { EncryptionType, KeyId: keyAsDeclared(declared.StreamEncryption?.KeyId, live.KeyId) }
        : undefined,
    StreamModeDetails: { StreamMode: modeOf(live) },
  };
}
