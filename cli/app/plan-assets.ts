import { uniq } from 'es-toolkit/array';
import { findMissing, imageName } from '../../functions/assembly/missing';
import { type S3Location, uriOf } from '../../functions/assembly/s3-location';
import { CdkplaneError } from '../../functions/core/errors';
import type { ImageAsset } from '../../functions/protocol/assets';
import type { AssetsToBuild } from '../../functions/protocol/plan';
import { resolveAssetStorage } from '../../functions/store/asset-storage';
import { type Connection, inEnvironment } from '../../functions/store/backend';
import type { AppOptions } from '../shared/flags';
import { assetsOf, publishMissing } from './assets';
import { AppFolder } from './folder';
import { withApp } from './open-app';
import { readProject } from './project';

function namesOf({ files, images }: { files: S3Location[]; images: ImageAsset[] }): string[] {
  return [...files.map(uriOf), ...images.map(imageName)];
}

const lacking = (names: readonly string[], problem: string): CdkplaneError =>
  new CdkplaneError(
    'ASSET_MISSING',
    `The plan needs ${names.join(', ')}, which only the command line can build, and ${problem}. ` +
      'Check out the commit that was planned, or pass its cdk.out with --app.',
  );

/** The names of those that are not published, each looked for in its own environment. */
async function findAllMissing(
  home: Connection,
  { files, images }: AssetsToBuild,
): Promise<Map<string | undefined, string[]>> {
  const missing = new Map<string | undefined, string[]>();
  for (const uri of uniq([...files, ...images].map(({ environment }) => environment))) {
    const isHere = ({ environment }: { environment?: string }): boolean => environment === uri;
    const here = { files: files.filter(isHere), images: images.filter(isHere) };
    const names = namesOf(await findMissing(inEnvironment(home, uri).target, here));
    if (names.length > 0) missing.set(uri, names);
  }
  return missing;
}

/** Publishes, from the local app, what a plan needs and a run cannot provide. The plan has pinned it. */
export async function buildMissing(
  home: Connection,
  needed: AssetsToBuild,
  stackNames: readonly string[],
  options: AppOptions,
): Promise<void> {
  const missingIn = await findAllMissing(home, needed);
  if (missingIn.size === 0) return;
  if (!(options.app ?? readProject().app)) throw lacking([...missingIn.values()].flat(), 'there is no app here');

  const selection = { patterns: stackNames, withDependencies: false };
  await withApp(Promise.resolve(home), options, selection, async (app) => {
    for (const [uri, missing] of missingIn) {
      const connection = inEnvironment(home, uri);
      const stacks = app.stacks.filter((stack) => app.all.locate(stack).environment === uri);
      const storage = await resolveAssetStorage(connection.backend, { writeMarker: true });
      const declared = assetsOf(
        await new AppFolder(app.directory).load(stacks, connection.target.environment, storage),
      );
      // An asset's name holds the hash of its source, so an app that has changed since has other names.
      const assets = {
        files: declared.files.filter((file) => missing.includes(uriOf(file))),
        images: declared.images.filter((image) => missing.includes(imageName(image))),
      };
      const absent = missing.filter((name) => !namesOf(assets).includes(name));
      if (absent.length > 0) throw lacking(absent, 'this app is not the one that was planned');
      await publishMissing(connection, app.directory, assets);
    }
  });
}
