import { S3Client } from '@aws-sdk/client-s3';
import { uniqBy } from 'es-toolkit/array';
import pLimit from 'p-limit';
import { imageName } from '../../assembly/missing';
import { assetsSurelyNamedIn } from '../../assembly/named-assets';
import { uriOf } from '../../assembly/s3-location';
import { isAccessDenied } from '../../core/aws-errors';
import { qualifiedName } from '../../core/environment';
import { NESTED_STACK } from '../../core/resource-types';
import type { Target } from '../../core/target';
import type { Run, Simulation } from '../../engine';
import type { AssetNames } from '../../protocol/assets';
import type { Refusal } from '../../protocol/change-set';
import { type AssetSet, keyMark, tagMark } from '../../store/asset-marks';
import type { AssetStorage, Connection } from '../../store/backend';
import { Bucket } from '../../store/bucket';
import { assetsNamedIn } from '../../store/references/scanner';
import type { StackRequest } from './request';

const CHECKS_AT_ONCE = 16;
const MOST_LISTED = 5;

interface Simulated {
  run: Run;
  certain: Simulation;
}

/** The marks of all that a deploy of this request may need, whatever the stack has now. */
export function assetsNeeded({ deploy }: StackRequest, { run, certain }: Simulated, storage: AssetStorage): AssetSet {
  const { files, images } = deploy?.assets ?? deploy?.releaseAssets ?? {};
  return assetsNamedIn([{ files, images }, run.spec.stacks, certain.end.state.stacks, deploy?.parameters], storage);
}

function assetsToCheck(listed: AssetNames, { run, certain }: Simulated, storage: AssetStorage): AssetNames {
  const properties = Object.entries(run.spec.stacks).flatMap(([stackName, { resources }]) =>
    Object.entries(resources)
      // A nested stack's template is part of the release, and was never uploaded.
      .filter(([, { type }]) => type !== NESTED_STACK)
      .flatMap(([id, planned]) => [
        planned.properties,
        certain.end.state.stacks[stackName]?.resources[id]?.properties ?? {},
      ]),
  );
  const named = assetsSurelyNamedIn(properties, storage);
  // A deploy with no changes publishes nothing, so a listed asset that no resource uses may never have existed.
  const used = assetsNamedIn([properties], storage);
  const files = listed.files.filter(
    ({ bucket, key }) => bucket !== storage.bucket || used.objects.includes(keyMark(key)),
  );
  const images = listed.images.filter(
    ({ repository, tag }) => repository !== storage.repository || used.images.includes(tagMark(tag)),
  );
  return { files: uniqBy([...files, ...named.files], uriOf), images: uniqBy([...images, ...named.images], imageName) };
}

/** What is in storage that this function may not read is left to the service that fetches it. */
async function namesOfMissing(target: Target, { files, images }: AssetNames): Promise<string[]> {
  const limit = pLimit(CHECKS_AT_ONCE);
  const check = async (name: string, find: () => Promise<unknown>): Promise<string[]> =>
    (await limit(find).catch((error: unknown) => isAccessDenied(error) || Promise.reject(error))) ? [] : [name];
  const missing = await Promise.all([
    ...files.map((file) =>
      check(uriOf(file), () =>
        new Bucket(target.client(S3Client), file.bucket, target.environment.account).head(file.key),
      ),
    ),
    ...images.map((image) =>
      check(imageName(image), async () => (await import('../../assembly/find-image')).hasImage(target, image)),
    ),
  ]);
  return missing.flat();
}

/** A release has no assembly to publish from, so it is refused unless all its assets still exist. */
export async function checkReleaseAssets(
  { backend, target }: Connection,
  { stackName, environment, options, deploy, markedStorage = backend.defaultAssetStorage }: StackRequest,
  simulated: Simulated,
): Promise<Refusal[]> {
  if (!deploy?.releaseAssets) return [];
  const missing = await namesOfMissing(target, assetsToCheck(deploy.releaseAssets, simulated, markedStorage));
  if (missing.length === 0) return [];
  const more = missing.length > MOST_LISTED ? `, and ${missing.length - MOST_LISTED} more` : '';
  const message =
    `Release ${options.release} of ${stackName} needs assets that are gone: ` +
    `${missing.slice(0, MOST_LISTED).join(', ')}${more}. ` +
    "gc keeps only those of a live stack's latest releases, which are ten unless keepReleases says otherwise. " +
    'Deploy that version from its source code, which publishes them again. ' +
    `\`cdkplane releases ${qualifiedName({ stackName, environment })}\` shows its git commit, and the newer releases.`;
  return [{ code: 'ASSET_MISSING', message }];
}
