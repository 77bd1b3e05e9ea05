import { Duration, Stack } from 'aws-cdk-lib';
import { type IRepository, Repository } from 'aws-cdk-lib/aws-ecr';
import { type IKey, Key } from 'aws-cdk-lib/aws-kms';
import { Bucket, type IBucket } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { MARKER_PREFIX } from '../functions/store/asset-storage';
import type { Installation } from '../functions/store/backend';
import { accountFolder } from '../functions/store/environments/names';
import { DEFAULT_STATE_PREFIX, StateKeys, WORK_FOLDERS } from '../functions/store/keys';
import { parseStatePrefix } from '../functions/store/prefixes/parse';
import { storageNames } from './names';
import { under } from './permissions';
import type { ControlPlaneProps } from './props';
import { Reach } from './reach';
import { assetBucket, assetRepository, KEPT, keptBucket } from './retained';

/** A run's files are deleted once it has closed. This exceeds the longest execution, so only abandoned files expire. */
const STRAY_RUN_FILE_DAYS = 400;
const WORK_FILE_DAYS = 30;
const OLD_STATE_VERSION_DAYS = 90;
/** One pattern stands for every account's id, so that a role's policy does not grow with their number. */
const ANY_ACCOUNT = '?'.repeat(12);

/** Holds the buckets, the repository and the key. All of them are retained on uninstall. */
export class Storage extends Construct {
  readonly stateBucket: IBucket;
  readonly stateKeys: StateKeys;
  /** These patterns match this control plane's stacks and its open-run markers. */
  readonly stackPatterns: string[];
  /** These match the markers that name each environment's asset storage. */
  readonly markerPatterns: string[];
  readonly reach: Reach;
  readonly workBucket: IBucket;
  readonly assetBucket: IBucket;
  readonly assetRepository: IRepository;
  readonly sealingKey: IKey;
  readonly installation: Installation;
  /** These include cdkd's default asset storage, because `cdkd bootstrap` may have written a marker that names it. */
  readonly assetBuckets: IBucket[];
  readonly assetRepositoryArns: string[];

  constructor(scope: Construct, id: string, prefix: string, props: ControlPlaneProps) {
    super(scope, id);
    const stack = Stack.of(this);
    const { account, region, partition, urlSuffix } = stack;
    const names = storageNames(prefix, stack);

    this.stateBucket = keptBucket(this, 'State', props.stateBucketName, {
      bucketName: names.stateBucket,
      versioned: true,
      lifecycleRules: [
        { noncurrentVersionExpiration: Duration.days(OLD_STATE_VERSION_DAYS), expiredObjectDeleteMarker: true },
      ],
    });
    this.stateKeys = new StateKeys(parseStatePrefix(props.statePrefix ?? DEFAULT_STATE_PREFIX, 'statePrefix'));
    this.reach = new Reach(stack, prefix, props.environments);
    this.stackPatterns = [...this.inStacks('*'), ...under(this.stateKeys.openRuns('*'))];
    this.markerPatterns = this.inEachAccount((keys) => under(keys.accountFolder + MARKER_PREFIX));
    this.workBucket = keptBucket(this, 'Work', props.workBucketName, {
      bucketName: names.workBucket,
      lifecycleRules: Object.values(WORK_FOLDERS).map((folder) => ({
        prefix: folder,
        expiration: Duration.days(folder === WORK_FOLDERS.runs ? STRAY_RUN_FILE_DAYS : WORK_FILE_DAYS),
        abortIncompleteMultipartUploadAfter: Duration.days(1),
      })),
    });
    this.assetBucket = assetBucket(this, names.assetBucket, props.assetBucketName);
    this.assetRepository = assetRepository(this, names.assetRepository, props.assetRepositoryName);
    this.sealingKey = props.sealingKeyArn
      ? Key.fromKeyArn(this, 'SealingKey', props.sealingKeyArn)
      : this.key(names.keyAlias);

    const cdkd = storageNames('cdkd', stack);
    this.assetBuckets = [this.assetBucket, Bucket.fromBucketName(this, 'CdkdAssets', cdkd.assetBucket)];
    this.assetRepositoryArns = [
      this.assetRepository.repositoryArn,
      Repository.arnForLocalRepository(cdkd.assetRepository, this),
    ];
    this.installation = {
      place: { account, region, partition, urlSuffix },
      stateBucket: this.stateBucket.bucketName,
      statePrefix: this.stateKeys.prefix,
      workBucket: this.workBucket.bucketName,
      defaultAssetStorage: { bucket: this.assetBucket.bucketName, repository: this.assetRepository.repositoryName },
      prefix,
      ...(this.reach.uris.length > 0 && { environments: this.reach.uris }),
    };
  }

  /** The patterns for the home account's keys in the state bucket, and for those of other accounts if any is listed. */
  inEachAccount(patternsOf: (keys: StateKeys) => string[]): string[] {
    const elsewhere = new StateKeys(this.stateKeys.prefix, accountFolder(ANY_ACCOUNT));
    return [this.stateKeys, ...(this.reach.accounts.length > 0 ? [elsewhere] : [])].flatMap(patternsOf);
  }

  /** The same for a pattern inside the folder that holds the stacks. */
  inStacks(pattern: string): string[] {
    return this.inEachAccount(({ stacks }) => [stacks + pattern]);
  }

  private key(alias: string): IKey {
    const key = new Key(this, 'SealingKey', {
      description: 'Encrypts the NoEcho values in the state of stacks that cdkplane deploys',
      enableKeyRotation: true,
      removalPolicy: KEPT,
    });
    // A later installation finds the key by its alias.
    key.addAlias(alias).applyRemovalPolicy(KEPT);
    return key;
  }
}
