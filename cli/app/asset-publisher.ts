import {
  type Account,
  AssetManifest,
  AssetPublishing,
  type ClientOptions,
  DefaultAwsClient,
  EventType,
  type IECRClient,
  type IPublishProgressListener,
  type IS3Client,
} from '@aws-cdk/cdk-assets-lib';
import type { DeclaredAssets } from '../../functions/assembly/asset-manifest';
import type { Environment } from '../../functions/core/environment';
import { CdkplaneError } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import type { Connection } from '../../functions/store/backend';
import { progress } from '../shared/output';

type ManifestContent = ConstructorParameters<typeof AssetManifest>[1];

/** Publishes only to buckets that the target's account owns, in another account through its role for assets. */
class TargetAccount extends DefaultAwsClient {
  constructor(
    private readonly environment: Environment,
    private readonly assumeRoleArn: string | undefined,
  ) {
    super();
  }

  override ecrClient(options: ClientOptions): Promise<IECRClient> {
    return super.ecrClient({ ...options, assumeRoleArn: this.assumeRoleArn });
  }

  override discoverTargetAccount(): Promise<Account> {
    return this.discoverCurrentAccount();
  }

  override async discoverDefaultRegion(): Promise<string> {
    return this.environment.region;
  }

  override async discoverCurrentAccount(): Promise<Account> {
    return { accountId: this.environment.account, partition: this.environment.partition };
  }

  override async s3Client(options: ClientOptions): Promise<IS3Client> {
    const s3 = await super.s3Client({ ...options, assumeRoleArn: this.assumeRoleArn });
    return { ...s3, upload: (input) => s3.upload({ ...input, ExpectedBucketOwner: this.environment.account }) };
  }
}

const progressListener: IPublishProgressListener = {
  onPublishEvent(type, { message }) {
    if (type === EventType.SHELL_STDOUT || type === EventType.SHELL_STDERR) process.stderr.write(message);
    else if (type === EventType.START || type === EventType.UPLOAD) progress(`  ${clean(message)}`);
  },
};

/** The destinations name no role, so the CDK's bootstrap roles are never assumed. */
export async function buildAndPush(
  { backend, target }: Connection,
  directory: string,
  assets: DeclaredAssets,
): Promise<void> {
  const { environment } = target;
  const { region } = environment;
  const aws = new TargetAccount(environment, backend.environments.roleArnIn(backend.account));
  const publish = async (content: object, publishInParallel: boolean): Promise<void> => {
    const manifest = new AssetManifest(directory, content as ManifestContent);
    const options = { aws, progressListener, publishInParallel, throwOnError: false };
    const publishing = new AssetPublishing(manifest, { ...options, subprocessOutputDestination: 'publish' });
    await publishing.publish();
    const [failure] = publishing.failures;
    if (!failure) return;
    const message = `The asset ${failure.asset.displayName(false)} cannot be published: ${failure.error.message}`;
    throw new CdkplaneError('ASSET_PUBLISH_FAILED', message, { cause: failure.error });
  };

  const files = byId(assets.files, ({ bucket, key }) => ({ bucketName: bucket, objectKey: key, region }));
  const dockerImages = byId(assets.images, ({ repository, tag }) => ({
    repositoryName: repository,
    imageTag: tag,
    region,
  }));
  await publish({ files }, true);
  // One build at a time keeps Docker's output readable.
  await publish({ dockerImages }, false);
}

/** Groups assets as a manifest does. The id names the cached zip or image, so it must stay the content's hash. */
function byId<Asset extends { id: string; displayName?: string; source: object }>(
  assets: readonly Asset[],
  destinationOf: (asset: Asset) => object,
): object {
  const destinationsOf = (id: string): object => ({ ...assets.filter((asset) => asset.id === id).map(destinationOf) });
  return Object.fromEntries(
    assets.map(({ id, displayName, source }) => [id, { displayName, source, destinations: destinationsOf(id) }]),
  );
}
