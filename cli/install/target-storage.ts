import { CdkplaneError } from '../../functions/core/errors';
import { stringsOf } from '../../functions/core/json';
import { targetStackNames } from '../../infra/names';
import { targetStorageStack } from '../../infra/targets/stacks';
import { deleteStack, type FoundStack, readStack, refuseWhileChanging } from './cloudformation';
import { deployStack } from './deploy';
import { hasControlPlane } from './record';
import { describeSite, type Site } from './site';
import { findRepository, inspectBucket } from './storage';
import { row } from './text';

/** A target's asset storage in one region. What exists already, outside the stack, is left as it is. */
export interface StoragePlan {
  site: Site;
  /** CloudFormation would not create again what was deleted by hand, so such a stack is replaced. */
  damaged?: FoundStack;
  bucketExists: boolean;
  repositoryExists: boolean;
  lines: string[];
}

export async function planStorage(site: Site): Promise<StoragePlan> {
  if (await hasControlPlane(site)) {
    throw new CdkplaneError(
      'INVALID_INPUT',
      `There is a control plane ${describeSite(site)}. A second one with that prefix would share its asset storage, ` +
        "and each one's gc would delete the other's assets. Uninstall it, or give one of them another --prefix.",
    );
  }
  const { assetBucket, assetRepository } = site.names;
  const [stack, bucket, repository] = await Promise.all([
    readStack(site, targetStackNames(site.prefix).storage),
    inspectBucket(site, assetBucket),
    findRepository(site, assetRepository),
  ]);
  if (stack) refuseWhileChanging(stack);
  const types = stack?.isLive ? [...stringsOf(stack.template ?? [])] : [];
  const [hasBucket, hasRepository] = ['AWS::S3::Bucket', 'AWS::ECR::Repository'].map((type) => types.includes(type));
  const isDamaged = (hasBucket && !bucket) || (hasRepository && !repository);
  return {
    site,
    damaged: isDamaged ? stack : undefined,
    bucketExists: Boolean(bucket) && (isDamaged || !hasBucket),
    repositoryExists: Boolean(repository) && (isDamaged || !hasRepository),
    lines: [
      row('Asset bucket', assetBucket + (bucket ? '' : ' (new)')),
      row('Image repository', assetRepository + (repository ? '' : ' (new)')),
    ],
  };
}

export async function deployStorage({ site, damaged, bucketExists, repositoryExists }: StoragePlan): Promise<void> {
  if (damaged) await deleteStack(site, damaged);
  if (bucketExists && repositoryExists) return;
  const { prefix, environment } = site;
  await deployStack(site, (app) => targetStorageStack(app, environment, { prefix, bucketExists, repositoryExists }));
}
