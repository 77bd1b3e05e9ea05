import { unlessMissing } from '../../functions/core/aws-errors';
import { CdkplaneError } from '../../functions/core/errors';
import { clean } from '../../functions/events/render';
import { DEFAULT_STATE_PREFIX } from '../../functions/store/keys';
import { listOpenRuns } from '../../functions/store/open-run';
import { listStatePrefixes } from '../../functions/store/prefixes/find';
import { stacksIn } from './environments';
import { connectAs, type InstallRecord } from './record';
import type { Site } from './site';
import { someOf } from './text';

const prefixOf = ({ settings }: InstallRecord): string => settings.statePrefix ?? DEFAULT_STATE_PREFIX;

/**
 * Refuses to take an installed control plane away from its stacks.
 * Returns a note for each other prefix of the bucket that holds stacks of this region.
 */
export async function checkStatePrefix(site: Site, record: InstallRecord, live?: InstallRecord): Promise<string[]> {
  const [wanted, current] = [prefixOf(record), prefixOf(live ?? record)];
  if (live && wanted === current) return [];
  const { region } = site.environment;
  const bucket = site.bucket(record.existing.stateBucket ?? site.names.stateBucket, current);
  // A first deploy has a marker before it has state, so the markers are read first.
  const openRuns = live ? await listOpenRuns(bucket, region) : [];
  const prefixes = (await unlessMissing(listStatePrefixes(bucket, region))) ?? new Map<string, string[]>();
  const others = live ? connectAs(site, live).backend.environments.all().slice(1) : [];
  const elsewhere = (await Promise.all(others.map(({ backend }) => stacksIn(backend)))).flat();
  const managed = new Set([
    ...(prefixes.get(current) ?? []),
    ...openRuns.map(({ stackName }) => stackName),
    ...elsewhere,
  ]);
  if (live && managed.size > 0) {
    throw new CdkplaneError(
      'INVALID_INPUT',
      `--state-prefix cannot change from ${current} while it holds stacks: ${someOf([...managed])}. Destroy them ` +
        'first, or install a second control plane with another --prefix and the new --state-prefix.',
    );
  }
  return [...prefixes]
    .filter(([prefix]) => prefix !== wanted)
    .map(
      ([prefix, stackNames]) =>
        `s3://${bucket.name}/${clean(prefix)}/ holds stacks that this control plane will not manage: ` +
        `${someOf(stackNames)}. To manage those instead, give that folder as --state-prefix.`,
    );
}
