import type { Connection } from '../store/backend';
import type { Assembly } from './model';
import { parseS3Location } from './s3-location';
import { readStacks } from './stacks';
import { ZippedAssembly } from './zipped';

/** Opens a zipped cdk.out. */
export async function readAssembly({ backend, target }: Connection, uri: string): Promise<Assembly> {
  const zip = await ZippedAssembly.open(backend, parseS3Location(uri, target.environment));
  await zip.refuseLinksLeaving('.');
  const stacks = await readStacks(zip);
  return { source: zip.source, stacks, close: () => zip.close() };
}
