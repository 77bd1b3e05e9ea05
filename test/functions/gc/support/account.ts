import { ECRClient } from '@aws-sdk/client-ecr';
import { S3Client } from '@aws-sdk/client-s3';
import { collectorFor, SIZES } from '../../../../functions/gc/shared/job';
import { connect } from '../../../../functions/store/environments/connect';
import { MemoryRepository, sha256 } from './memory-ecr';
import { awsError, MemoryBucket } from './memory-s3';

export const ACCOUNT = '123456789012';
export const STORAGE = { bucket: 'team-assets', repository: 'team-images' };
export const HOST = `${ACCOUNT}.dkr.ecr.us-east-1.amazonaws.com`;
export const DAY = 86_400_000;

export const daysAgo = (days) => Date.now() - days * DAY;
export const assetKey = (name) => `${sha256(name)}.zip`;
export const codeAt = (key) => ({ Code: { S3Bucket: STORAGE.bucket, S3Key: key } });
export const stateWith = (properties) => ({
  version: 8,
  resources: { R: { physicalId: 'r', resourceType: 'AWS::Lambda::Function', properties } },
  outputs: {},
});

/** The real clients, with `send` handing each command to `call` and never to the network. */
export function collectorOn(call, { sizes = {}, region = 'us-east-1', statePrefix = undefined } = {}) {
  const collector = collectorFor(
    connect({
      place: { account: ACCOUNT, region, partition: 'aws', urlSuffix: 'amazonaws.com' },
      stateBucket: 'state',
      statePrefix,
      workBucket: 'work',
      defaultAssetStorage: { bucket: 'default-assets', repository: 'default-images' },
    }),
  );
  const send = async (command, options) => {
    const name = command.constructor.name.replace(/^_|Command$/g, '');
    const { text, ...reply } = await call({ name, input: command.input, signal: options?.abortSignal });
    return { $metadata: {}, ...reply, Body: { transformToString: async () => String(text) } };
  };
  collector.backend.s3.send = send;
  for (const Client of [S3Client, ECRClient]) collector.target.client(Client).send = send;
  return { ...collector, sizes: { ...SIZES, ...sizes } };
}

/** An account in memory, for what moto cannot show: old objects, paging, refusals and a million keys. */
export class Account {
  state = new MemoryBucket(true);
  assets = new MemoryBucket();
  repository = new MemoryRepository();
  buckets = { state: this.state, work: new MemoryBucket(), [STORAGE.bucket]: this.assets };
  repositories = { [STORAGE.repository]: this.repository };
  calls = [];
  /** Runs before each call takes effect, and may delay it or throw. */
  before = async (_call) => {};

  constructor() {
    this.putMarker('us-east-1');
  }

  putMarker(region, fields = {}) {
    const marker = { assetBucket: STORAGE.bucket, containerRepo: STORAGE.repository, assetSupportVersion: 1 };
    this.state.put(`cdkd-bootstrap/${region}.json`, JSON.stringify({ ...marker, ...fields }));
  }

  /** These were uploaded a year ago. */
  upload(...keys) {
    for (const key of keys) this.assets.put(key, '', { at: daysAgo(365), size: 10 });
  }

  putJson(key, document, at = daysAgo(365)) {
    this.state.put(key, JSON.stringify(document), { at });
  }

  putState(stackName, properties, at) {
    this.putJson(`cdkd/${stackName}/us-east-1/state.json`, stateWith(properties), at);
  }

  openRun(runId, { stackName = 'Shop', region = 'us-east-1', startedAt = Date.now() } = {}) {
    const run = { runId, stackName, region, startedAt, command: 'deploy', executionArn: 'e', driverArn: 'd' };
    this.putJson(`cdkplane/open/${region}/${stackName}.json`, { openRunVersion: 1, ...run });
  }

  /** Does something once, just before the first call that matches. */
  once(matches, action) {
    const earlier = this.before;
    let done = false;
    this.before = async (call) => {
      await earlier(call);
      if (done || !matches(call)) return;
      done = true;
      await action(call);
    };
  }

  deny(matches) {
    this.before = async (call) => {
      if (matches(call)) throw awsError('AccessDenied', 403, 'Access Denied');
    };
  }

  apply({ name, input }) {
    if (input.Bucket && input.ExpectedBucketOwner !== ACCOUNT) throw new Error(`${name} does not pin the owner`);
    const target = input.Bucket ? this.buckets[input.Bucket] : this.repositories[input.repositoryName];
    if (!target) throw awsError(input.Bucket ? 'NoSuchBucket' : 'RepositoryNotFoundException', 404);
    return target[name](input);
  }

  collector(options) {
    return collectorOn(async (call) => {
      this.calls.push(call);
      await this.before(call);
      return this.apply(call);
    }, options);
  }

  get backend() {
    return this.collector().backend;
  }
}
