import { LocalCloud } from './cloud';
import { latenciesOf } from './gateway/latency';
import { type Moto, startMoto } from './moto/server';
import { type LocalCloudOptions, planeOf } from './options';
import { templatesFor } from './stack/template';

export type { Call } from './gateway/call-log';
export type { Template } from './stack/template';
export type { LocalCloud, LocalCloudOptions };

/** Starts AWS on loopback, by default with the control plane's synthesized stack installed in the home account. */
export async function startLocalCloud(options: LocalCloudOptions = {}, moto?: Promise<Moto>): Promise<LocalCloud> {
  // Bad options are refused before moto starts.
  latenciesOf(options);
  const plane = planeOf(options);
  const starting = moto ?? startMoto();
  const synthesizing = plane && templatesFor(plane);
  await Promise.allSettled([starting, synthesizing]);
  const cloud = new LocalCloud(await starting, { ...options, plane: plane ?? false });
  try {
    await cloud.open(await synthesizing);
    return cloud;
  } catch (error) {
    await cloud.stop();
    throw error;
  }
}
