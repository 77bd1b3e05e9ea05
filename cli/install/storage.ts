import { DescribeImagesCommand, DescribeRepositoriesCommand, ECRClient } from '@aws-sdk/client-ecr';
import { DescribeKeyCommand, KMSClient } from '@aws-sdk/client-kms';
import { GetBucketVersioningCommand } from '@aws-sdk/client-s3';
import { isAccessDenied, unlessMissing } from '../../functions/core/aws-errors';
import { CdkplaneError } from '../../functions/core/errors';
import { markerKey, readAssetStorage } from '../../functions/store/asset-storage';
import type { InstallRecord } from './record';
import { flagOf, type NamedStorage, STORAGE_FIELDS } from './settings';
import type { Site } from './site';

const invalid = (message: string): CdkplaneError => new CdkplaneError('INVALID_INPUT', message);

/** Returns `undefined` when there is no such bucket. */
export async function inspectBucket(site: Site, name: string): Promise<{ versioned: boolean } | undefined> {
  const { client, target } = site.bucket(name);
  try {
    const reply = await unlessMissing(client.send(new GetBucketVersioningCommand(target)));
    return reply && { versioned: reply.Status === 'Enabled' };
  } catch (cause) {
    if (!isAccessDenied(cause)) throw cause;
    const message = `The bucket ${name} belongs to another account, or you may not read it. Check your permissions, or choose another name or --prefix.`;
    throw new CdkplaneError('ACCESS_DENIED', message, { cause });
  }
}

export async function findRepository({ target }: Site, name: string): Promise<string | undefined> {
  const command = new DescribeRepositoriesCommand({ repositoryNames: [name] });
  return (await unlessMissing(target.client(ECRClient).send(command))) && name;
}

async function findKey({ target }: Site, KeyId: string): Promise<string | undefined> {
  const reply = await unlessMissing(target.client(KMSClient).send(new DescribeKeyCommand({ KeyId })));
  const key = reply?.KeyMetadata;
  if (!key || key.KeyState === 'Enabled') return key?.Arn;
  throw invalid(`The KMS key ${KeyId} is ${key.KeyState}, and encrypted values in state need it. Enable it again.`);
}

/** Runs use the asset storage that the marker names, so the roles must get access to that storage. */
async function followMarker(site: Site, stateBucket: string, wanted: NamedStorage): Promise<NamedStorage | undefined> {
  const marked = await readAssetStorage({ ...site.backend, state: site.bucket(stateBucket) });
  if (!marked) return undefined;
  const storage = { assetBucket: marked.bucket, assetRepository: marked.repository };
  for (const field of ['assetBucket', 'assetRepository'] as const) {
    if ((wanted[field] ?? storage[field]) === storage[field]) continue;
    const marker = `s3://${stateBucket}/${markerKey(site.backend)}`;
    throw invalid(`${marker} names ${storage[field]}, not ${wanted[field]}. Pass ${flagOf(field)} ${storage[field]}.`);
  }
  return storage;
}

async function holdsImages({ target }: Site, repositoryName: string): Promise<boolean> {
  const command = new DescribeImagesCommand({ repositoryName, maxResults: 1 });
  return Boolean((await target.client(ECRClient).send(command)).imageDetails?.length);
}

/** Assets without a marker belong to the state in some other bucket. */
function unmarkedAssets(name: string, field: keyof NamedStorage): CdkplaneError {
  return invalid(
    `${name} holds assets, but the state bucket has no marker for them, so gc would delete them. Name the ` +
      `earlier state bucket with --state-bucket, choose another --prefix, or accept it with ${flagOf(field)}.`,
  );
}

/** Finds the storage that a new stack reuses: named by a flag or the marker, or left by an earlier installation. */
export async function findExistingStorage(site: Site, wanted: NamedStorage): Promise<NamedStorage> {
  const { names } = site;
  const stateBucket = wanted.stateBucket ?? names.stateBucket;
  const state = await inspectBucket(site, stateBucket);
  if (state && !state.versioned) throw invalid(`The state bucket ${stateBucket} has no versioning. Turn it on.`);
  const marked = state && (await followMarker(site, stateBucket, wanted));
  const named = { ...wanted, ...marked };

  const findBucket = async (name: string): Promise<string | undefined> => (await inspectBucket(site, name)) && name;
  const [workBucket, assetBucket, assetRepository, sealingKey] = await Promise.all([
    findBucket(named.workBucket ?? names.workBucket),
    findBucket(named.assetBucket ?? names.assetBucket),
    findRepository(site, named.assetRepository ?? names.assetRepository),
    findKey(site, named.sealingKey ?? names.keyAlias),
  ]);
  const existing = { stateBucket: state && stateBucket, workBucket, assetBucket, assetRepository, sealingKey };

  for (const field of STORAGE_FIELDS) {
    const name = named[field];
    if (!name || existing[field] || name === ownName(site, field)) continue;
    const origin = wanted[field] ? flagOf(field) : "the state bucket's marker";
    throw invalid(`${name}, which ${origin} names, does not exist in this account and region. Create it first.`);
  }
  if (assetBucket && !named.assetBucket && !(await site.bucket(assetBucket).list('').next()).done) {
    throw unmarkedAssets(assetBucket, 'assetBucket');
  }
  if (assetRepository && !named.assetRepository && (await holdsImages(site, assetRepository))) {
    throw unmarkedAssets(assetRepository, 'assetRepository');
  }
  return existing;
}

export function ownName({ names }: Site, field: keyof NamedStorage): string {
  return field === 'sealingKey' ? names.keyAlias : names[field];
}

/** In an upgrade, the stack keeps managing the storage that it created, and no flag may name other storage. */
export function keepStorage(site: Site, { existing }: InstallRecord, given: NamedStorage): NamedStorage {
  for (const field of STORAGE_FIELDS) {
    const current = existing[field] ?? ownName(site, field);
    if ((given[field] ?? current) === current) continue;
    throw invalid(
      `${flagOf(field)} cannot change from ${current} while the control plane is installed. Run \`cdkplane uninstall\` first.`,
    );
  }
  return existing;
}
