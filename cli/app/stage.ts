import { readFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { Readable } from 'node:stream';
import { readTemplate } from '../../functions/assembly/files';
import type { BuildableStack } from '../../functions/assembly/load-stack';
import { zipOf } from '../../functions/assembly/zip';
import { CdkplaneError } from '../../functions/core/errors';
import { same } from '../../functions/core/json';
import { isEmpty } from '../../functions/store/asset-marks';
import { resolveAssetStorage } from '../../functions/store/asset-storage';
import type { AssetStorage, Connection } from '../../functions/store/backend';
import { closePin, type Pin, pinAssets } from '../../functions/store/pins';
import { assetsOf, canPublishLate, marksOf, publishMissing } from './assets';
import { AppFolder } from './folder';
import { type App, byEnvironment } from './open-app';
import type { Upload } from './uploads';

export type ClientPin = Pick<Pin, 'id' | 'kind'>;

export interface Staging {
  upload: Upload;
  /** The assets are pinned under this name, for the command to publish. */
  pin?: ClientPin;
  /** The file assets go into the zip, for a run to publish. */
  withAssets?: boolean;
}

export interface Staged {
  uri: string;
  /** The assets, which are pinned. It is absent when there is nothing to publish. */
  assets?: {
    /** A deploy may start before `publish` has ended. */
    canBeLate: boolean;
    publish(): Promise<void>;
    /** It never fails, because a pin that stays open only keeps the assets longer. */
    unpin(): Promise<void>;
  };
}

/** The selected stacks of one environment. */
interface Group {
  connection: Connection;
  load(storage: AssetStorage): Promise<BuildableStack[]>;
  /** As they are with the installation's own asset storage. */
  stacks: BuildableStack[];
}

async function pinGroup(
  { connection, load, stacks }: Group,
  pin: ClientPin,
  directory: string,
): Promise<Omit<NonNullable<Staged['assets']>, 'canBeLate'>> {
  const { backend } = connection;
  const [storage, pinned] = await Promise.all([
    resolveAssetStorage(backend, { writeMarker: true }),
    pinAssets(backend, pin, marksOf(assetsOf(stacks))),
    backend.environments.assertReachable(backend.account),
  ]);
  const assets = assetsOf(same({ ...storage }, { ...backend.defaultAssetStorage }) ? stacks : await load(storage));
  return {
    publish: () => publishMissing(connection, directory, assets),
    unpin: () => closePin(backend, pin.id, pinned).catch(() => undefined),
  };
}

/** Uploads the manifests and the selected stacks' templates. The app is unlocked as soon as nothing more is read from it. */
export async function stageApp(home: Connection, app: App, { upload, pin, withAssets }: Staging): Promise<Staged> {
  const folder = new AppFolder(app.directory);
  // Neither the files nor the pin depend on where the assets go, so they need not wait for the region's marker.
  const groups = await Promise.all(
    byEnvironment(app).map(async ({ connection, stacks }): Promise<Group> => {
      const load: Group['load'] = (storage) => folder.load(stacks, connection.target.environment, storage);
      return { connection, load, stacks: await load(connection.backend.defaultAssetStorage) };
    }),
  );
  const stacks = groups.flatMap((group) => group.stacks);
  const members = await folder.members(withAssets ? assetsOf(stacks).files : []);
  const uploading = upload(home, 'assembly.zip', () => zipOf(members));
  if (withAssets) return { uri: await uploading };
  const toPin = groups.filter((group) => !isEmpty(marksOf(assetsOf(group.stacks))));
  if (!pin || toPin.length === 0) return { uri: (await Promise.all([uploading, app.unlock()]))[0] };

  const [uri, ...pinned] = await Promise.all([uploading, ...toPin.map((group) => pinGroup(group, pin, app.directory))]);
  // In turn, because environments share what the CDK's publisher builds, and Docker's output must stay readable.
  const publishAll = async (): Promise<void> => {
    for (const { publish } of pinned) await publish();
  };
  const publish = (): Promise<void> => publishAll().finally(app.unlock);
  const unpin = async (): Promise<void> => void (await Promise.all(pinned.map((one) => one.unpin())));
  return { uri, assets: { canBeLate: canPublishLate(app.directory, stacks), publish, unpin } };
}

/** Checks the template before the upload, so that an error can name the user's own file. */
export async function stageTemplate(connection: Connection, file: string, { upload }: Staging): Promise<string> {
  if (/^(s3|https):\/\//i.test(file)) return file;
  const folder = new AppFolder(dirname(file));
  const name = basename(file);
  if (!(await folder.find(name))) throw new CdkplaneError('INVALID_INPUT', `${file} is not a file. Check --template.`);
  await readTemplate(folder, name);
  const bytes = await readFile(file);
  return upload(connection, name, () => Readable.from(bytes));
}
