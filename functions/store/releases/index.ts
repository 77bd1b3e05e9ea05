import * as z from 'zod';
import { collect } from '../../core/collect';
import { provenanceSchema } from '../../protocol/input';
import { assetSetSchema } from '../asset-marks';
import { readDocument } from '../document';
import { RUN_ID, STATE_SUFFIX, type StackRef, type StateKeys } from '../keys';
import type { StateBucket } from '../state-bucket';

// A release is a small file that names its source by digest. The sources are in a folder of their own, so that releases
// can share one, and so that the API and gc can read releases without being able to read a parameter's value.
// Neither kind of file is ever deleted.

export const RELEASES_PREFIX = 'cdkplane/releases/';
const SOURCES_PREFIX = 'cdkplane/release-sources/';

export const releasesFolder = (keys: StateKeys): string => RELEASES_PREFIX + keys.stacks;
export const sourcesFolder = (keys: StateKeys): string => SOURCES_PREFIX + keys.stacks;

/** What a reader may see of a release. */
export const releaseSummarySchema = z.object({
  runId: z.string(),
  deployedAt: z.string(),
  ...provenanceSchema.shape,
  returnedTo: z.string().optional().describe('The release that this deploy returned to.'),
  counts: z.object({
    created: z.number(),
    updated: z.number(),
    deleted: z.number(),
    imported: z.number().optional(),
    moved: z.number().optional(),
    retained: z.number().optional(),
  }),
  changedOnly: z.array(z.string()).optional().describe('The deploy changed no resource, only `outputs` or `settings`.'),
  sourceDigest: z.string().describe('Releases with the same templates, parameters and tags have the same digest.'),
});
export type ReleaseSummary = z.output<typeof releaseSummarySchema>;

const releaseSchema = releaseSummarySchema.extend({ releaseVersion: z.literal(1), assets: assetSetSchema });
type Release = z.output<typeof releaseSchema>;

const folderOf = (keys: StateKeys, { stackName, region }: StackRef): string =>
  `${releasesFolder(keys)}${stackName}/${region}/`;

/** S3 lists in ascending order only, so a name starts with the run's time counted backwards. */
function keyStartOf(keys: StateKeys, stack: StackRef, runId: string): string {
  const countdown = runId.slice(0, runId.indexOf('Z')).replace(/\d/g, (digit) => String(9 - Number(digit)));
  return `${folderOf(keys, stack)}${countdown}_${runId}_`;
}

export function releaseSourceKey(keys: StateKeys, { stackName, region }: StackRef, sourceDigest: string): string {
  return `${sourcesFolder(keys)}${stackName}/${region}/${sourceDigest}.json`;
}

const RELEASE_KEY = new RegExp(`^${RELEASES_PREFIX}(.+)/\\d{8}T\\d{9}_([^/_]+)_([0-9a-f]{64})\\.json$`);

/** A key of any state prefix says this much, so gc chooses the releases to keep from its listing alone. */
export function parseReleaseKey(key: string): { stateKey: string; runId: string; sourceDigest: string } | undefined {
  const [, folder, runId, sourceDigest] = RELEASE_KEY.exec(key) ?? [];
  return runId && sourceDigest ? { stateKey: folder + STATE_SUFFIX, runId, sourceDigest } : undefined;
}

export async function writeRelease(bucket: StateBucket, stack: StackRef, release: Release): Promise<void> {
  const key = `${keyStartOf(bucket.keys, stack, release.runId)}${release.sourceDigest}.json`;
  await bucket.put(key, JSON.stringify(release));
}

async function readSummary(bucket: StateBucket, key: string): Promise<ReleaseSummary | undefined> {
  const stored = await readDocument(bucket, releaseSchema, key);
  return stored && releaseSummarySchema.parse(stored.document);
}

export async function findRelease(
  bucket: StateBucket,
  stack: StackRef,
  runId: string,
): Promise<ReleaseSummary | undefined> {
  if (!RUN_ID.test(runId)) return undefined;
  for await (const { key } of bucket.list(keyStartOf(bucket.keys, stack, runId))) return readSummary(bucket, key);
  return undefined;
}

export function listReleaseRegions(bucket: StateBucket, stackName: string): Promise<string[]> {
  return collect(bucket.folders(`${releasesFolder(bucket.keys)}${stackName}/`));
}

/** Newest first. The cursor is the run id of the previous page's last release. */
export async function listReleases(
  bucket: StateBucket,
  stack: StackRef,
  { limit, cursor }: { limit: number; cursor?: string },
): Promise<{ releases: ReleaseSummary[]; nextCursor?: string }> {
  // `~` sorts after every digest.
  const startAfter = cursor && `${keyStartOf(bucket.keys, stack, cursor)}~`;
  const keys: string[] = [];
  for await (const { key } of bucket.list(folderOf(bucket.keys, stack), { startAfter, shallow: true })) {
    if (parseReleaseKey(key) && keys.push(key) > limit) break;
  }
  const page = await Promise.all(keys.slice(0, limit).map((key) => readSummary(bucket, key)));
  const releases = page.filter((release) => release !== undefined);
  return { releases, nextCursor: keys.length > limit ? releases.at(-1)?.runId : undefined };
}
