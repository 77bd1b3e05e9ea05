import { Stack } from 'aws-cdk-lib';
import type { IRepository } from 'aws-cdk-lib/aws-ecr';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { assetStorageNames } from '../../functions/store/environments/names';
import { checkPrefix, DEFAULT_PREFIX } from '../names';
import { assetBucket, assetRepository } from '../retained';

export interface TargetStorageProps {
  /**
   * The control plane's prefix.
   * @default 'cdkplane'
   */
  readonly prefix?: string;

  /**
   * Whether an earlier stack left the bucket, which is then used as it is.
   * @default false
   */
  readonly bucketExists?: boolean;

  /**
   * The same for the repository.
   * @default false
   */
  readonly repositoryExists?: boolean;
}

/** The asset storage that each of a control plane's other environments needs. It is retained when it is removed. */
export class TargetStorage extends Construct {
  readonly assetBucket: IBucket;
  readonly assetRepository: IRepository;

  constructor(scope: Construct, id: string, props: TargetStorageProps = {}) {
    super(scope, id);
    const { prefix = DEFAULT_PREFIX, bucketExists, repositoryExists } = props;
    checkPrefix(prefix);
    const { bucket, repository } = assetStorageNames(prefix, Stack.of(this));
    this.assetBucket = assetBucket(this, bucket, bucketExists ? bucket : undefined);
    this.assetRepository = assetRepository(this, repository, repositoryExists ? repository : undefined);
  }
}
