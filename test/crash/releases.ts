import { collect } from '../../functions/core/collect';
import { parseReleaseKey, releasesFolder, sourcesFolder } from '../../functions/store/releases';
import type { StateBucket } from '../../functions/store/state-bucket';

/**
 * Requires that the deploys that succeeded are exactly the releases, and that each has its source. A run with no changes
 * writes its history and its release side by side and is never recovered, so a stop may leave either without the other.
 * A take-over deploys nothing, and is no release.
 */
export async function expectReleases(state: StateBucket, namePrefix: string): Promise<void> {
  const keysIn = async (folder: string) => (await collect(state.list(folder + namePrefix))).map(({ key }) => key);
  const [files, releaseKeys, sources] = await Promise.all(
    [state.keys.stacks, releasesFolder(state.keys), sourcesFolder(state.keys)].map(keysIn),
  );
  const releases = releaseKeys.map(parseReleaseKey);
  for (const key of files.filter((one) => one.endsWith('.jsonl'))) {
    const lines = (await state.get(key)).text.trim().split('\n');
    const events = lines.map((line) => JSON.parse(line));
    const isTakeOver = events.some(
      ({ provisionedBy, logicalId }) => provisionedBy === 'cloudformation' && logicalId === namePrefix,
    );
    const succeeded = events[0].command === 'deploy' && !isTakeOver && events.at(-1).result === 'SUCCEEDED';
    if (succeeded && events.length === 2) continue;
    const isRelease = releases.some(({ runId }) => key.endsWith(`/${runId}.jsonl`));
    expect({ key, isRelease }).toEqual({ key, isRelease: succeeded });
  }
  expect(releases.filter(({ sourceDigest }) => !sources.some((key) => key.includes(sourceDigest)))).toEqual([]);
}
